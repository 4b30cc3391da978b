// array and device_handle: shared handles to data on a back end.
#pragma once

#include <bit>
#include <concepts>
#include <ferry/memory/blocks/block.hpp>
#include <ferry/memory/forms/forms.hpp>
#include <memory>
#include <type_traits>
#include <utility>

namespace ferry {
namespace detail {
template <class Backend>
struct handle_rule;
}

/// Elements in a back end's memory. It is a shared handle: a copy refers to the same elements, and
/// the memory lasts until the last copy is gone and the work that uses it has finished.
template <class T, class Backend, int N>
class array {
  static constexpr bool on_host = detail::access_of<Backend>::host_memory;

 public:
  using value_type = std::remove_const_t<T>;
  using size_type = index_t;

  array() = default;
  array(const array&) = default;
  array& operator=(const array&) = default;
  // An inlined destructor would make a struct of many arrays slow to compile.
  [[gnu::noinline]] ~array() = default;

  /// An array that was moved from is empty.
  array(array&& other) noexcept { *this = std::move(other); }
  array& operator=(array&& other) noexcept {
    owner_ = std::exchange(other.owner_, nullptr);
    data_ = std::exchange(other.data_, nullptr);
    shape_ = std::exchange(other.shape_, {});
    backend_ = other.backend_;
    return *this;
  }

  Backend backend() const { return backend_; }
  constexpr index_t size() const { return detail::element_count(shape_); }
  constexpr bool empty() const { return size() == 0; }
  constexpr index_t extent(int dimension) const {
    return shape_[static_cast<std::size_t>(dimension)];
  }

  /// The first element's address on the back end, as the type that a kernel sees.
  constexpr auto* data() { return elements_as<T>(); }
  constexpr auto* data() const { return elements_as<const T>(); }

  /// Only an array on the CPU can be indexed by the host.
  constexpr auto* begin()
    requires on_host
  {
    return data();
  }
  constexpr auto* begin() const
    requires on_host
  {
    return data();
  }
  constexpr auto* end()
    requires on_host
  {
    return data() + size();
  }
  constexpr auto* end() const
    requires on_host
  {
    return data() + size();
  }
  constexpr auto& operator[](index_t i)
    requires on_host
  {
    return data()[i];
  }
  constexpr auto& operator[](index_t i) const
    requires on_host
  {
    return data()[i];
  }
  template <std::integral... Index>
    requires on_host
  constexpr auto& operator()(Index... index) {
    return at(data(), index...);
  }
  template <std::integral... Index>
    requires on_host
  constexpr auto& operator()(Index... index) const {
    return at(data(), index...);
  }

  /// `count` elements from `first` on, or as many rows if N > 1, sharing this array's memory. A
  /// const array gives read-only elements. Throws `shape_mismatch` if they are not all there.
  array slice(index_t first, index_t count) { return part<T, N>(first, count); }
  array<const T, Backend, N> slice(index_t first, index_t count) const {
    return part<const T, N>(first, count);
  }

  /// The elements at `i` along the first dimension. It shares and throws as `slice` does.
  auto row(index_t i)
    requires(N > 1)
  {
    return part<T, N - 1>(i, 1);
  }
  auto row(index_t i) const
    requires(N > 1)
  {
    return part<const T, N - 1>(i, 1);
  }

  /// The elements at `j` along the last dimension, as a `strided_array` that shares this memory.
  auto column(index_t j)
    requires(N > 1)
  {
    return whole<T>().column(j);
  }
  auto column(index_t j) const
    requires(N > 1)
  {
    return whole<const T>().column(j);
  }

  /// The elements from `first` on, with those extents, as a `strided_array` that shares this
  /// memory.
  auto block(const detail::given_extents<N>& first, const detail::given_extents<N>& extents) {
    return whole<T>().block(first, extents);
  }
  auto block(const detail::given_extents<N>& first, const detail::given_extents<N>& extents) const {
    return whole<const T>().block(first, extents);
  }

 private:
  template <class, class, int>
  friend class array;
  friend struct detail::rule<array>;
  friend struct detail::handle_rule<Backend>;

  template <class Element>
  constexpr auto* elements_as() const {
    using stored = detail::stored_t<Element, Backend>;
    if constexpr (on_host && std::is_const_v<Element> && !detail::is_plain<Element>) {
      using writable = detail::stored_t<std::remove_const_t<T>, Backend>;
      return detail::as_elements<detail::host_const_variant<writable, stored>>(data_);
    } else {
      return detail::as_elements<stored>(data_);
    }
  }

  template <class Stored, class... Index>
  constexpr Stored& at(Stored* data, Index... index) const {
    return view<Stored, N>(data, shape_)(index...);
  }

  template <class Element>
  auto whole() const {
    detail::strided<array<Element, Backend, 1>, N> all{{},
                                                       detail::strided_layout<N>::dense(shape_)};
    all.storage.owner_ = owner_;
    all.storage.data_ = data_;
    all.storage.shape_ = {size()};
    all.storage.backend_ = backend_;
    return all;
  }

  template <class Element, int Rank>
  array<Element, Backend, Rank> part(index_t first, index_t count) const {
    detail::check_slice(first, count, shape_[0]);
    array<Element, Backend, Rank> result;
    result.owner_ = owner_;
    result.backend_ = backend_;
    for (std::size_t d = 0; d < Rank; ++d) result.shape_[d] = shape_[d + (N - Rank)];
    if constexpr (Rank == N) result.shape_[0] = count;
    if (!result.empty()) {
      result.data_ =
          const_cast<void*>(static_cast<const void*>(data() + first * (size() / shape_[0])));
    }
    return result;
  }

  std::shared_ptr<detail::block> owner_;
  void* data_ = nullptr;  // untyped, because T may still be incomplete here
  detail::extents<N> shape_{};
  Backend backend_{};
};

/// A column or a block of an array: a shared handle like it, with `size`, `extent`, `stride`,
/// `row`, `column`, `block` and `slice`, for kernels, `copy`, the algorithms and MPI.
template <class T, class Backend, int N = 1>
using strided_array = detail::strided<array<T, Backend, 1>, N>;

namespace detail {

// The base of the rules of all handles. Each adds `root` (the type of the view that the handle
// owns), `contents` (a host type with the same data), `on<Backend>` (the same handle elsewhere),
// `root_of(x)` and `make(backend, owner, root)`.
template <class Backend>
struct handle_rule : proxy_shape {
  static constexpr bool holds_one_object = false;
  using parts = type_list<>;
  using backend = Backend;
  static constexpr unsigned facts() { return fact::has_handle; }

  static const std::shared_ptr<block>& owner_of(const auto& x) { return x.owner_; }
  static const Backend& backend_of(const auto& x) { return x.backend_; }
};

template <class T, class Backend, int N>
struct rule<array<T, Backend, N>> : handle_rule<Backend> {
  using handle = array<T, Backend, N>;
  using root = view<stored_t<T, Backend>, N, access_of<Backend>>;
  using contents = host_sequence<std::remove_const_t<T>, N>;
  using shown = type_list<T>;
  template <class Other>
  using on = array<T, Other, N>;

  static root root_of(const handle& x) {
    if constexpr (is_plain<T>) expect_current(x.owner_);
    return {static_cast<stored_t<T, Backend>*>(x.data_), x.shape_};
  }

  static handle make(const Backend& backend, std::shared_ptr<block> owner, const root& elements) {
    handle x;
    x.owner_ = std::move(owner);
    x.data_ = const_cast<void*>(static_cast<const void*>(rule<root>::begin(elements)));
    x.shape_ = rule<root>::shape(elements);
    x.backend_ = backend;
    return x;
  }
};

// The state of every handle but `array`: a view, the block that it points into, and the back end.
template <class Root, class Backend>
class handle_base {
 public:
  // There is no move constructor, so a handle that was moved from still owns what it points at.
  handle_base() = default;
  handle_base(const handle_base&) = default;
  handle_base& operator=(const handle_base&) = default;
  ~handle_base() = default;

  Backend backend() const { return backend_; }

 protected:
  template <class, class, class>
  friend struct handle_base_rule;
  friend struct handle_rule<Backend>;

  std::shared_ptr<block> owner_;
  Root root_{};
  Backend backend_{};
};

template <class Handle, class Root, class Backend>
struct handle_base_rule : handle_rule<Backend> {
  using root = Root;

  static root root_of(const Handle& x) { return std::bit_cast<root>(x.root_); }
  static Handle make(const Backend& backend, std::shared_ptr<block> owner, const root& value) {
    Handle x;
    x.owner_ = std::move(owner);
    x.root_ = std::bit_cast<decltype(x.root_)>(value);
    x.backend_ = backend;
    return x;
  }
};

// The adapted form of a smart pointer, a map or a set.
template <class Host, class Backend>
class device_handle : public handle_base<stored_t<Host, Backend>, Backend> {
 public:
  explicit operator bool() const
    requires(is_pointer_like<Host>)
  {
    return bool(this->root_);
  }
  index_t size() const
    requires(is_map<Host>)
  {
    return this->root_.size();
  }
  bool empty() const
    requires(is_map<Host>)
  {
    return this->root_.empty();
  }
};

template <class Host, class Backend>
struct rule<device_handle<Host, Backend>>
    : handle_base_rule<device_handle<Host, Backend>, stored_t<Host, Backend>, Backend> {
  using contents = Host;
  template <class Other>
  using on = device_handle<Host, Other>;
};

// An array whose elements hold no pointers.
template <class T>
inline constexpr bool is_flat_array = false;
template <class T, class Backend, int N>
inline constexpr bool is_flat_array<array<T, Backend, N>> = is_plain<T>;

}  // namespace detail
}  // namespace ferry
