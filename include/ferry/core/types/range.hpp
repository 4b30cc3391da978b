// Ranges of several dimensions, and positions in them.
//
// A driver runs one with
//   run_range(range<N>, job, settings)
// which calls job(coord<N>) once for each position, or job.on_host(coord<N>) if the back end runs
// on the host. N is at least 2, every extent is positive and their product fits an index_t. Data is
// row-major, so neighbouring items should differ in the last dimension.
#pragma once

#include <concepts>
#include <cstddef>
#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/types/index.hpp>
#include <type_traits>
#include <utility>

namespace ferry {

/// A position in a range: `auto [i, j] = p`, or `p[d]`.
template <int N>
struct coord {
  detail::extents<N> indices;

  FERRY_FN constexpr index_t& operator[](int d) { return indices[static_cast<std::size_t>(d)]; }
  FERRY_FN constexpr index_t operator[](int d) const {
    return indices[static_cast<std::size_t>(d)];
  }

  /// For structured bindings.
  template <std::size_t D>
  FERRY_FN constexpr index_t get() const {
    return indices[D];
  }

  FERRY_FN constexpr bool operator==(const coord& other) const {
    bool same = true;
    for (int d = 0; d < N; ++d) same = same && (*this)[d] == other[d];
    return same;
  }
};

/// The items of a launch: `range{rows, columns}`. The last dimension varies fastest.
template <int N>
class range {
  static_assert(N >= 1, "ferry: a range needs at least one extent.");

 public:
  template <std::integral... Extent>
    requires(sizeof...(Extent) == N)
  FERRY_FN constexpr range(Extent... extent) : shape_{static_cast<index_t>(extent)...} {}
  FERRY_FN constexpr explicit range(const detail::extents<N>& shape) : shape_(shape) {}

  FERRY_FN constexpr index_t extent(int d) const { return shape_[static_cast<std::size_t>(d)]; }
  /// All the extents, as a `std::array`.
  FERRY_FN constexpr const detail::extents<N>& extents() const { return shape_; }
  /// The number of items.
  FERRY_FN constexpr index_t size() const { return detail::element_count(shape_); }

 private:
  detail::extents<N> shape_;
};

template <std::integral... Extent>
range(Extent...) -> range<static_cast<int>(sizeof...(Extent))>;

/// A range whose extents the compiler knows.
template <index_t... Extent>
struct fixed_range : range<sizeof...(Extent)> {
  FERRY_FN constexpr fixed_range() : range<sizeof...(Extent)>(Extent...) {}
};

/// `fixed<16, 16>` as the size of a group or of local memory lets loops over it be unrolled.
template <index_t... Extent>
inline constexpr fixed_range<Extent...> fixed{};

namespace detail {

// The position that comes `rank`th in row-major order. It divides, so loops avoid it.
template <int N>
FERRY_FN constexpr coord<N> coord_at(const range<N>& whole, index_t rank) {
  coord<N> position{};
  for (int d = N - 1; d > 0; --d) {
    position[d] = rank % whole.extent(d);
    rank /= whole.extent(d);
  }
  position[0] = rank;
  return position;
}

template <int N>
FERRY_FN constexpr index_t rank_of(const range<N>& whole, const coord<N>& position) {
  index_t rank = position[0];
  for (int d = 1; d < N; ++d) rank = rank * whole.extent(d) + position[d];
  return rank;
}

// Steps to the next position in row-major order.
template <int N>
FERRY_FN constexpr void advance(const range<N>& whole, coord<N>& position) {
  for (int d = N - 1; d > 0; --d) {
    if (++position[d] < whole.extent(d)) return;
    position[d] = 0;
  }
  ++position[0];
}

}  // namespace detail
}  // namespace ferry

template <int N>
struct std::tuple_size<ferry::coord<N>>
    : std::integral_constant<std::size_t, static_cast<std::size_t>(N)> {};

template <std::size_t D, int N>
struct std::tuple_element<D, ferry::coord<N>> {
  using type = ferry::index_t;
};
