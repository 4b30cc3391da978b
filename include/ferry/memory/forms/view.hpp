// What a kernel receives in place of a vector, a tensor or an array.
#pragma once

#include <concepts>
#include <cstddef>
#include <ferry/backends/kernel_support.hpp>
#include <ferry/core/backend/access.hpp>
#include <ferry/core/types/index.hpp>
#include <ferry/core/types/strides.hpp>
#include <ferry/memory/forms/const_variant.hpp>
#include <ferry/memory/forms/strided.hpp>
#include <ferry/rules/kinds/range.hpp>
#include <ferry/rules/traversals/descriptor.hpp>
#include <type_traits>

namespace ferry {

/// Elements that something else owns, in row-major order. Like a span it may be copied bytewise,
/// and a const view of writable elements can write them. Every contiguous view converts to
/// `view<T, N>`; the last parameter is Ferry's own.
template <class T, int N = 1, class Access = detail::any_access>
class view {
  static_assert(N >= 1, "ferry: a view has at least one dimension.");

 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;
  using size_type = index_t;
  using iterator = T*;

  view() = default;

  FERRY_FN constexpr view(T* data, const detail::extents<N>& shape) : data_(data) {
    for (int d = 0; d < N; ++d) extents_[d] = shape[static_cast<std::size_t>(d)];
    strides_.set(extents_);
  }

  template <std::integral... Extent>
    requires(sizeof...(Extent) == N)
  FERRY_FN constexpr view(T* data, Extent... extent)
      : data_(data), extents_{static_cast<index_t>(extent)...} {
    strides_.set(extents_);
  }

  /// Adding const keeps the back end's checks; becoming a `view<T, N>` drops them.
  template <class U, class Other>
    requires(std::is_same_v<detail::const_like<T, U>, T> &&
             (std::is_same_v<Access, detail::any_access> ||
              (std::is_same_v<Access, Other> && !std::is_same_v<U, T>)))
  FERRY_FN constexpr view(const view<U, N, Other>& other)
      : view(std::is_same_v<Access, Other> ? other.start() : other.data(), other.shape()) {}

  /// A `T*` or `const T*` parameter takes a view. As a template, this adds no pointer arithmetic.
  /// Text does not become a `const char*`, whose reader would look for a terminator that it lacks.
  template <class Pointer>
    requires(std::is_same_v<Pointer, const T*> ? !detail::character<std::remove_const_t<T>>
                                               : std::is_same_v<Pointer, T*>)
  FERRY_FN constexpr operator Pointer() const {
    return Access::expose(static_cast<Pointer>(start()), size());
  }

  FERRY_FN constexpr index_t size() const { return extents_[0] * stride(); }
  FERRY_FN constexpr bool empty() const { return size() == 0; }
  FERRY_FN constexpr index_t extent(int dimension) const { return extents_[dimension]; }

  FERRY_FN constexpr T* data() const { return Access::expose(start(), size()); }
  FERRY_FN constexpr T* begin() const { return data(); }
  FERRY_FN constexpr T* end() const { return data() + size(); }
  FERRY_FN constexpr T& front() const { return (*this)[0]; }
  FERRY_FN constexpr T& back() const { return (*this)[size() - 1]; }

  /// The element at a position in row-major order, whatever N is.
  FERRY_FN constexpr T& operator[](index_t i) const {
    Access::check_index(this, start(), N == 1 ? 0 : -1, i, size());
    return Access::element(start(), i);
  }

  /// The same, and a position out of range is a kernel fault on every back end.
  FERRY_FN constexpr T& at(index_t i) const {
    Access::check_index(this, start(), N == 1 ? 0 : -1, i, size());
    if (i >= 0 && i < size()) return Access::element(start(), i);
    return detail::element_after_fault<T>("at() is given an index that is out of range", this,
                                          start(), detail::is_plain<T>);
  }

  template <std::integral... Index>
    requires(sizeof...(Index) == N)
  FERRY_FN constexpr T& operator()(Index... index) const {
    index_t offset = 0;
    int d = 0;
    ((Access::check_index(this, start(), d, static_cast<index_t>(index), extents_[d]),
      offset += static_cast<index_t>(index) * strides_.of(d, extents_), ++d),
     ...);
    return Access::element(start(), offset);
  }

  /// `count` elements from `first` on, or as many rows if N > 1.
  FERRY_FN constexpr view slice(index_t first, index_t count) const {
    if (count != 0) {
      Access::check_index(this, start(), 0, first, extents_[0]);
      Access::check_index(this, start(), 0, count < 0 ? count : first + count - 1, extents_[0]);
    }
    view part = *this;
    part.data_ = start() + first * stride();
    part.extents_[0] = count;
    return part;
  }

  /// What lies at `i` along the first dimension.
  FERRY_FN constexpr auto row(index_t i) const
    requires(N > 1)
  {
    Access::check_index(this, start(), 0, i, extents_[0]);
    view<T, N - 1, Access> part;
    part.data_ = start() + i * stride();
    for (int d = 1; d < N; ++d) part.extents_[d - 1] = extents_[d];
    part.strides_.set(part.extents_);
    return part;
  }

  /// What lies at `j` along the last dimension. It is indexed like a view, and has no `data()`.
  FERRY_FN constexpr auto column(index_t j) const
    requires(N > 1)
  {
    return whole().column(j);
  }

  /// The elements from `first` on, with those extents. Like a column, it has no `data()`.
  FERRY_FN constexpr auto block(const detail::given_extents<N>& first,
                                const detail::given_extents<N>& extents) const {
    return whole().block(first, extents);
  }

 private:
  template <class, int, class>
  friend class view;
  friend struct detail::rule<view>;

  [[gnu::always_inline]] FERRY_FN constexpr T* start() const { return data_; }
  FERRY_FN constexpr auto whole() const {
    return detail::strided<view<T, 1, Access>, N>{{start(), size()},
                                                  detail::strided_layout<N>::dense(shape())};
  }

  FERRY_FN constexpr index_t stride() const { return strides_.of(0, extents_); }

  FERRY_FN constexpr detail::extents<N> shape() const {
    detail::extents<N> result{};
    for (int d = 0; d < N; ++d) result[static_cast<std::size_t>(d)] = extents_[d];
    return result;
  }

  // This member comes first because it is empty for N <= 2: nvcc 12.9 and 13.0 give a class that
  // ends in an empty member another size on the device.
  [[no_unique_address]] detail::outer_strides<N> strides_;
  detail::view_pointer<T, Access> data_{};
  index_t extents_[N] = {};
};

namespace detail {

template <class T, int N, class Access>
struct rule<view<T, N, Access>> : range_rule<T, holding::viewed, N> {
  using access = Access;
  static constexpr bool contiguous = true;

  FERRY_FN static constexpr extents<N> shape(const view<T, N, Access>& x) { return x.shape(); }
  FERRY_FN static constexpr T* begin(const view<T, N, Access>& x) { return x.start(); }
  static view<T, N, Access> make(void* first, void* /*values*/, const extents<N>& shape) {
    return {static_cast<T*>(first), shape};
  }
};

}  // namespace detail
}  // namespace ferry
