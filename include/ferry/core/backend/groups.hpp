// Work-groups: their shape, their items, and what a driver provides to run them.
//
// A driver has
//   limits()                                       its group_limits
//   run_groups(groups<N>, local_bytes, job, settings)
// The second calls job(group), or job.on_host(group) if the back end runs on the host, with an
// lvalue of the driver's own group type. The layers above have checked the shape against limits(),
// and there is at least one group. A driver may make that call once per group (the CPU) or once per
// item (a GPU); kernels that keep to the rules cannot tell. A job that is `of_any_size` comes in
// groups of one item, and the driver may give each of them more.
//
// The group type derives from group_base<N> and adds these, all FERRY_FN:
//   using access                  the back end's access policy, for views of local memory
//   local_memory()                a std::byte* to the group's local_bytes, unset, aligned to
//                                 local_memory_alignment
//   for_each_item(f)              calls f(item<N>) for each item, padding too, between two barriers
//   per_item(initial)             a prvalue `values` with a copy of `initial` for each item:
//                                 `value_type`, and `values[item]`, a reference, const or not
// and the collectives. Each is called outside for_each_item, by the whole group, combines the
// values of all items in the order of their ranks (`op` is associative, but may not be
// commutative), and returns the same result to every caller. The values are trivially copyable, of
// any size, and may lack a default constructor.
//   reduce(values, op)                 returns v0 op v1 op ...
//   reduce_first(count, values, op)    the same for the first items; 0 < count <= size()
//   inclusive_scan(values, op)         in place; returns the total
//   exclusive_scan(values, init, op)   in place; returns init op v0 op v1 ...
//   broadcast(values, rank)            returns that item's value; 0 <= rank < size()
#pragma once

#include <concepts>
#include <cstddef>
#include <ferry/core/types/range.hpp>
#include <type_traits>

namespace ferry {

/// What one group may use on a back end.
struct group_limits {
  index_t items = 0;        ///< at least 256, over all dimensions and along any one
  index_t local_bytes = 0;  ///< at least 16 KiB
};

/// A range cut into groups of equal size: `groups(n, 256)`, `groups(range{m, n}, range{16, 16})`.
/// `Fixed` holds the group's extents if they were given as `fixed<...>`.
template <int N, index_t... Fixed>
class groups {
  using size_type = std::conditional_t<sizeof...(Fixed) == 0, range<N>, fixed_range<Fixed...>>;

  static_assert(N <= 3, "ferry: groups have one to three dimensions.");

 public:
  FERRY_FN constexpr groups(const range<N>& items, const size_type& group_size)
      : items_(items), group_size_(group_size) {}

  FERRY_FN constexpr const range<N>& items() const { return items_; }
  FERRY_FN constexpr const range<N>& group_size() const { return group_size_; }

  /// How many groups lie along each dimension.
  FERRY_FN constexpr range<N> grid() const {
    detail::extents<N> counts{};
    for (int d = 0; d < N; ++d) {
      counts[static_cast<std::size_t>(d)] =
          detail::ceil_div(items_.extent(d), group_size_.extent(d));
    }
    return range<N>(counts);
  }

 private:
  range<N> items_;
  range<N> group_size_;
};

template <std::integral Count, std::integral Size>
groups(Count, Size) -> groups<1>;
template <std::integral Size>
groups(range<1>, Size) -> groups<1>;
template <int N>
groups(range<N>, range<N>) -> groups<N>;
template <int N, index_t... Fixed>
groups(range<N>, fixed_range<Fixed...>) -> groups<N, Fixed...>;
template <std::integral Count, index_t Fixed>
groups(Count, fixed_range<Fixed>) -> groups<1, Fixed>;

namespace detail {

inline constexpr std::size_t local_memory_alignment = 16;

template <int N>
using position = std::conditional_t<N == 1, index_t, coord<N>>;

template <int N>
FERRY_FN constexpr position<N> as_position(const coord<N>& place) {
  if constexpr (N == 1) {
    return place[0];
  } else {
    return place;
  }
}

}  // namespace detail

/// One item of a group. Its positions are an `index_t` in one dimension, else a `coord<N>`.
template <int N>
struct item {
  detail::position<N> global;  ///< in the whole range
  detail::position<N> local;   ///< in its group
  index_t rank;                ///< `local`, counted row by row
  bool in_range;               ///< false for the padding of a partial group
};

namespace detail {

template <int N>
class group_base {
 public:
  static constexpr int dimensions = N;

  FERRY_FN constexpr group_base(const groups<N>& shape, const coord<N>& place)
      : shape_(shape), place_(place) {}

  /// The group's position among the groups.
  FERRY_FN constexpr position<N> index() const { return as_position(place_); }
  /// The number of its items, padding included.
  FERRY_FN constexpr index_t size() const { return shape_.group_size().size(); }
  /// The number of its items along one dimension.
  FERRY_FN constexpr index_t extent(int d) const { return shape_.group_size().extent(d); }
  /// The number of groups along one dimension.
  FERRY_FN constexpr index_t count(int d = 0) const {
    return ceil_div(shape_.items().extent(d), extent(d));
  }

  // Overwrites the size with the same numbers as constants, which the optimiser then carries into
  // every loop. This keeps fixed sizes out of the drivers' types.
  FERRY_FN friend constexpr void restate_size(group_base& group, const range<N>& size) {
    group.shape_ = groups<N>(group.shape_.items(), size);
  }

 protected:
  FERRY_FN constexpr const groups<N>& shape() const { return shape_; }

  // True if no item is padding.
  FERRY_FN constexpr bool full() const {
    bool inside = true;
    for (int d = 0; d < N; ++d) inside &= (place_[d] + 1) * extent(d) <= shape_.items().extent(d);
    return inside;
  }

  FERRY_FN constexpr item<N> item_at(const coord<N>& local) const {
    coord<N> global{};
    bool inside = true;
    for (int d = 0; d < N; ++d) {
      global[d] = place_[d] * extent(d) + local[d];
      inside &= global[d] < shape_.items().extent(d);
    }
    return {as_position(global), as_position(local), rank_of(shape_.group_size(), local), inside};
  }

 private:
  groups<N> shape_;
  coord<N> place_;
};

}  // namespace detail
}  // namespace ferry
