// A column or a block of an array, a tensor or a view.
#pragma once

#include <concepts>
#include <ferry/core/types/errors.hpp>
#include <ferry/core/types/index.hpp>
#include <ferry/rules/kinds/stand_ins.hpp>
#include <iterator>
#include <type_traits>
#include <vector>

namespace ferry {

template <class T, int N>
class tensor;

namespace detail {

// The host container for N dimensions.
template <class T, int N>
using host_sequence = std::conditional_t<N == 1, std::vector<T>, tensor<T, N>>;

inline void check_slice(index_t first, index_t count, index_t extent) {
  if (first < 0 || count < 0 || first > extent || count > extent - first) {
    throw shape_mismatch(
        join({"a slice of ", count, " from ", first, " on does not fit an extent of ", extent}));
  }
}

// Extents as a parameter. The braces may hold integers of any types.
template <int N>
struct given_extents : extents<N> {
  constexpr given_extents(const extents<N>& all) : extents<N>(all) {}
  template <std::integral... Each>
    requires(sizeof...(Each) == N)
  constexpr given_extents(Each... each) : extents<N>{static_cast<index_t>(each)...} {}
};

// Strides are in elements, and none is negative.
template <int N>
struct strided_layout {
  extents<N> shape;
  extents<N> strides;

  static constexpr strided_layout dense(const extents<N>& shape) {
    strided_layout made{shape, {}};
    std::uint64_t stride = 1;  // the extents of an empty array may have any product
    for (std::size_t d = N; d-- > 0; stride *= static_cast<std::uint64_t>(shape[d]))
      made.strides[d] = static_cast<index_t>(stride);
    return made;
  }

  // How many elements lie from the first to the last, the gaps included.
  constexpr index_t reach() const {
    for (std::size_t d = 0; d < N; ++d) {
      if (shape[d] <= 0) return 0;
    }
    index_t last = 0;
    for (std::size_t d = 0; d < N; ++d) last += (shape[d] - 1) * strides[d];
    return last + 1;
  }

  // The offset of the element that comes `i`th in row-major order.
  constexpr index_t offset_at(index_t i) const {
    index_t offset = 0;
    for (std::size_t d = N - 1; d > 0; i /= shape[d--]) offset += i % shape[d] * strides[d];
    return offset + i * strides[0];
  }

  constexpr auto without(std::size_t dimension) const {
    strided_layout<N - 1> rest{};
    for (std::size_t d = 0; d + 1 < N; ++d) {
      rest.shape[d] = shape[d < dimension ? d : d + 1];
      rest.strides[d] = strides[d < dimension ? d : d + 1];
    }
    return rest;
  }
};

template <int N>
struct rule<strided_layout<N>> : leaf_rule {};

// Goes through a strided part in row-major order.
template <class Part>
struct strided_iterator {
  using value_type = typename Part::value_type;
  using difference_type = index_t;
  using iterator_category = std::forward_iterator_tag;

  Part* part = nullptr;
  index_t position = 0;

  constexpr auto& operator*() const { return (*part)[position]; }
  constexpr auto* operator->() const { return &**this; }
  constexpr strided_iterator& operator++() { return ++position, *this; }
  constexpr strided_iterator operator++(int) { return {part, position++}; }
  constexpr bool operator==(const strided_iterator& other) const {
    return position == other.position;
  }
};

// Storage is a view or an array of one dimension, over the layout's reach. Kernels call the members
// as constexpr functions: as FERRY_FN they would make nvcc compile arrays for the device.
template <class Storage, int N>
struct strided {
  static_assert(N <= 8, "ferry: a column or a block has at most eight dimensions.");

  using value_type = typename Storage::value_type;
  using element_type = std::remove_pointer_t<decltype(std::declval<Storage&>().data())>;
  using size_type = index_t;

  Storage storage;
  strided_layout<N> bookkeeping;

  constexpr index_t size() const { return element_count(bookkeeping.shape); }
  constexpr bool empty() const { return size() == 0; }
  constexpr index_t extent(int d) const { return bookkeeping.shape[static_cast<std::size_t>(d)]; }
  constexpr index_t stride(int d) const { return bookkeeping.strides[static_cast<std::size_t>(d)]; }
  auto backend() const
    requires is_handle<Storage>
  {
    return storage.backend();
  }

  constexpr auto& operator[](index_t i) { return at_rank(*this, i); }
  constexpr auto& operator[](index_t i) const { return at_rank(*this, i); }
  template <std::integral... Index>
    requires(sizeof...(Index) == N)
  constexpr auto& operator()(Index... index) {
    return at_place(*this, {static_cast<index_t>(index)...});
  }
  template <std::integral... Index>
    requires(sizeof...(Index) == N)
  constexpr auto& operator()(Index... index) const {
    return at_place(*this, {static_cast<index_t>(index)...});
  }

  // An iterator points at this object, and is valid only while it lasts.
  constexpr auto begin() { return strided_iterator<strided>{this, 0}; }
  constexpr auto begin() const { return strided_iterator<const strided>{this, 0}; }
  constexpr auto end() { return strided_iterator<strided>{this, size()}; }
  constexpr auto end() const { return strided_iterator<const strided>{this, size()}; }

  constexpr auto row(index_t i)
    requires(N > 1)
  {
    return at_index_along(*this, 0, i);
  }
  constexpr auto row(index_t i) const
    requires(N > 1)
  {
    return at_index_along(*this, 0, i);
  }
  constexpr auto column(index_t j)
    requires(N > 1)
  {
    return at_index_along(*this, N - 1, j);
  }
  constexpr auto column(index_t j) const
    requires(N > 1)
  {
    return at_index_along(*this, N - 1, j);
  }
  constexpr auto block(const given_extents<N>& first, const given_extents<N>& shape) {
    return block_of(*this, first, shape);
  }
  constexpr auto block(const given_extents<N>& first, const given_extents<N>& shape) const {
    return block_of(*this, first, shape);
  }
  constexpr auto slice(index_t first, index_t count) {
    return block_of(*this, {first}, with_rows(count));
  }
  constexpr auto slice(index_t first, index_t count) const {
    return block_of(*this, {first}, with_rows(count));
  }

 private:
  constexpr extents<N> with_rows(index_t count) const {
    extents<N> shape = bookkeeping.shape;
    shape[0] = count;
    return shape;
  }

  constexpr void check_index([[maybe_unused]] int dimension, [[maybe_unused]] index_t i,
                             [[maybe_unused]] index_t limit) const {
    if constexpr (is_view<Storage>) {
      using rule = rule_of<Storage>;
      rule::access::check_index(this, rule::begin(storage), dimension, i, limit);
    }
  }

  constexpr void check_part(int dimension, index_t first, index_t count) const {
    if constexpr (!is_view<Storage>) {
      check_slice(first, count, extent(dimension));
    } else if (count != 0) {
      check_index(dimension, first, extent(dimension));
      check_index(dimension, count < 0 ? count : first + count - 1, extent(dimension));
    }
  }

  template <class Self>
  static constexpr auto& at_rank(Self& self, index_t i) {
    self.check_index(N == 1 ? 0 : -1, i, self.size());
    return self.storage[self.bookkeeping.offset_at(i)];
  }

  template <class Self>
  static constexpr auto& at_place(Self& self, const extents<N>& place) {
    index_t offset = 0;
    for (int d = 0; d < N; ++d) {
      self.check_index(d, place[static_cast<std::size_t>(d)], self.extent(d));
      offset += place[static_cast<std::size_t>(d)] * self.stride(d);
    }
    return self.storage[offset];
  }

  template <class Self, int M>
  static constexpr auto part(Self& self, index_t offset, const strided_layout<M>& layout) {
    const index_t reach = layout.reach();
    return strided<decltype(self.storage.slice(0, 0)), M>{
        self.storage.slice(reach > 0 ? offset : 0, reach), layout};
  }

  template <class Self>
  static constexpr auto at_index_along(Self& self, int dimension, index_t i) {
    self.check_part(dimension, i, 1);
    return part(self, i * self.stride(dimension),
                self.bookkeeping.without(static_cast<std::size_t>(dimension)));
  }

  template <class Self>
  static constexpr auto block_of(Self& self, const extents<N>& first, const extents<N>& shape) {
    index_t offset = 0;
    for (std::size_t d = 0; d < N; ++d) {
      self.check_part(static_cast<int>(d), first[d], shape[d]);
      offset += first[d] * self.bookkeeping.strides[d];
    }
    return part(self, offset, strided_layout<N>{shape, self.bookkeeping.strides});
  }
};

template <class Storage, int N>
struct rule<strided<Storage, N>> : stand_in_rule<Storage, strided_layout<N>> {
  static constexpr bool interleaved = true;
  static constexpr int rank = N;
  using shown = type_list<typename Storage::value_type>;
  static constexpr std::string_view shown_name = "ferry::strided_array";

  static std::string size_in_words(const strided<Storage, N>& x) {
    return join({", shape ", shape_text(x.bookkeeping.shape)});
  }

  template <class Form>
  using on_host = host_sequence<form_t<Form, typename Storage::value_type>, N>;
  template <class Form, class Self>
  using rebind = strided<part_form_t<Form, Self, Storage>, N>;

  static constexpr extents<N> shape(const strided<Storage, N>& x) { return x.bookkeeping.shape; }
};

template <class T>
concept is_strided = requires { requires rule_of<T>::interleaved; };

}  // namespace detail
}  // namespace ferry
