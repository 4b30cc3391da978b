// Host arrays of several dimensions.
#pragma once

#include <array>
#include <concepts>
#include <ferry/core/types/errors.hpp>
#include <ferry/memory/forms/view.hpp>
#include <ferry/rules/kinds/sequences.hpp>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

namespace ferry {
namespace detail {

// std::vector<bool> has no bools to point at.
struct stored_bool {
  bool value;
  constexpr stored_bool(bool value = false) : value(value) {}
  bool operator==(const stored_bool&) const = default;
};

}  // namespace detail

/// A host value like `std::vector`, with N dimensions in row-major order. A negative extent throws
/// `shape_mismatch`, an impossible size `out_of_memory`.
template <class T, int N>
class tensor {
  static_assert(N >= 1, "ferry: a tensor has at least one dimension.");
  using shape_type = detail::extents<N>;

 public:
  using value_type = T;
  using size_type = index_t;

  tensor() = default;

  /// Value-initialised elements.
  template <std::integral... Extent>
    requires(sizeof...(Extent) == N)
  explicit tensor(Extent... extent)
      : shape_{static_cast<index_t>(extent)...}, elements_(checked_size(shape_)) {}

  /// Takes the elements over. Throws `shape_mismatch` unless they fill the shape.
  tensor(const shape_type& shape, std::vector<T> elements) : shape_(shape) {
    if (elements.size() != checked_size(shape)) {
      throw shape_mismatch(std::to_string(elements.size()) + " elements do not fill the shape " +
                           detail::shape_text(shape));
    }
    if constexpr (std::is_same_v<T, bool>) {
      elements_.reserve(elements.size());
      for (const bool element : elements) elements_.push_back(element);  // libc++ gives proxies
    } else {
      elements_ = std::move(elements);
    }
  }

  /// A matrix from its rows. Throws `shape_mismatch` if their lengths differ.
  tensor(std::initializer_list<std::initializer_list<T>> rows)
    requires(N == 2)
      : shape_{std::ssize(rows), rows.size() == 0 ? 0 : std::ssize(*rows.begin())} {
    for (const auto& row : rows) {
      if (std::ssize(row) != shape_[1]) throw shape_mismatch("a matrix's rows differ in length");
      for (const T& element : row) elements_.push_back(element);
    }
  }

  tensor(const tensor&) = default;
  tensor(tensor&& other) noexcept { *this = std::move(other); }
  tensor& operator=(const tensor& other) { return *this = tensor(other); }
  tensor& operator=(tensor&& other) noexcept {
    shape_ = std::exchange(other.shape_, {});
    elements_ = std::exchange(other.elements_, {});
    return *this;
  }
  ~tensor() = default;

  bool operator==(const tensor& other) const {
    return shape_ == other.shape_ && elements_ == other.elements_;
  }

  // These are constexpr so that a FERRY_FN template may be given a tensor on the host.
  constexpr index_t size() const { return std::ssize(elements_); }
  constexpr bool empty() const { return elements_.empty(); }
  constexpr index_t extent(int dimension) const {
    return shape_[static_cast<std::size_t>(dimension)];
  }

  constexpr T* data() { return static_cast<T*>(static_cast<void*>(elements_.data())); }
  constexpr const T* data() const { return const_cast<tensor&>(*this).data(); }
  constexpr T* begin() { return data(); }
  constexpr const T* begin() const { return data(); }
  constexpr T* end() { return data() + size(); }
  constexpr const T* end() const { return data() + size(); }
  constexpr T& front() { return data()[0]; }
  constexpr const T& front() const { return data()[0]; }
  constexpr T& back() { return end()[-1]; }
  constexpr const T& back() const { return end()[-1]; }

  constexpr T& operator[](index_t i) { return data()[i]; }
  constexpr const T& operator[](index_t i) const { return data()[i]; }
  constexpr T& operator()(std::integral auto... index) { return all()(index...); }
  constexpr const T& operator()(std::integral auto... index) const { return all()(index...); }

  /// Views, as `view::slice` and `view::row` give them.
  constexpr auto slice(index_t first, index_t count) { return all().slice(first, count); }
  constexpr auto slice(index_t first, index_t count) const { return all().slice(first, count); }
  constexpr auto row(index_t i) { return all().row(i); }
  constexpr auto row(index_t i) const { return all().row(i); }

  /// Views, as `view` gives them. These throw `shape_mismatch` for a part that is not all there.
  auto column(index_t j) { return all().column(checked_column(j)); }
  auto column(index_t j) const { return all().column(checked_column(j)); }
  auto block(const detail::given_extents<N>& first, const detail::given_extents<N>& shape) {
    return all().block(checked_corner(first, shape), shape);
  }
  auto block(const detail::given_extents<N>& first, const detail::given_extents<N>& shape) const {
    return all().block(checked_corner(first, shape), shape);
  }

 private:
  friend struct detail::rule<tensor>;

  static std::size_t checked_size(const shape_type& shape) {
    return detail::checked_bytes(shape, sizeof(T)) / sizeof(T);
  }

  index_t checked_column(index_t j) const { return detail::check_slice(j, 1, shape_[N - 1]), j; }
  const shape_type& checked_corner(const shape_type& first, const shape_type& shape) const {
    for (std::size_t d = 0; d < N; ++d) detail::check_slice(first[d], shape[d], shape_[d]);
    return first;
  }

  constexpr view<T, N, detail::host_access> all() { return {data(), shape_}; }
  constexpr view<const T, N, detail::host_access> all() const { return {data(), shape_}; }

  shape_type shape_{};
  std::vector<std::conditional_t<std::is_same_v<T, bool>, detail::stored_bool, T>> elements_;
};

template <class T>
using matrix = tensor<T, 2>;

namespace detail {

template <class T, int N>
struct rule<tensor<T, N>> : range_rule<T, holding::owned, N> {
  static constexpr bool contiguous = true;

  static extents<N> shape(const tensor<T, N>& x) { return x.shape_; }
  static T* begin(const tensor<T, N>& x) { return const_cast<T*>(x.data()); }

  using list = std::vector<T>;
  static const auto& storage_of(const tensor<T, N>& x) { return x.elements_; }
  static tensor<T, N> assemble(const extents<N>& shape, list&& elements) {
    return {shape, std::move(elements)};
  }

  template <class Form, class Self>
  using rebind = tensor<form_t<Form, T>, N>;

  template <class Result, class F>
  static Result rebuild(const tensor<T, N>& x, const F& f) {
    return list_rule<tensor<T, N>, T, holding::owned>::template rebuild<Result>(x, f);
  }
};

}  // namespace detail
}  // namespace ferry
