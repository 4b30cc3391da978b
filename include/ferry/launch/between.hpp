// between: a range that starts anywhere.
#pragma once

#include <concepts>
#include <ferry/core/compiler/loops.hpp>
#include <ferry/launch/range.hpp>

namespace ferry {
namespace detail {

struct any_integer {
  constexpr any_integer(std::integral auto given) : value(static_cast<index_t>(given)) {}
  index_t value;
};

// What `between` returns. With `Scalar`, an item's position is an index_t and not a coord.
template <int N, bool Scalar>
struct item_bounds {
  coord<N> first;
  coord<N> last;
};

// Range is an index_t or a range<N>.
template <class Range, int N>
struct shifted_range {
  Range items;
  coord<N> first;
};

template <int N, bool Scalar>
auto checked_range(std::string_view kernel, const item_bounds<N, Scalar>& bounds) {
  coord<N> size{};
  for (int d = 0; d < N; ++d) {
    const bool is_negative = bounds.last[d] < bounds.first[d];
    if (is_negative || __builtin_sub_overflow(bounds.last[d], bounds.first[d], &size[d])) {
      refuse_launch(kernel, {"a range from ", bounds.first[d], " to ", bounds.last[d], " is ",
                             is_negative ? "negative" : "too large"});
    }
  }
  if constexpr (Scalar) {
    return shifted_range<index_t, 1>{size[0], bounds.first};
  } else {
    return shifted_range<range<N>, N>{checked_range(kernel, range<N>(size.indices)), bounds.first};
  }
}

// Adds the range's start to each position. Deriving keeps the job's name and arguments for drivers.
template <class Job, int N>
struct shifted_job : Job {
  coord<N> first_item;

  FERRY_FN index_t shifted(index_t i) const { return i + first_item[0]; }
  FERRY_FN coord<N> shifted(coord<N> place) const {
    for (int d = 0; d < N; ++d) place[d] += first_item[d];
    return place;
  }

  template <class Position>
  FERRY_DETAIL_LOOP_INLINE decltype(auto) on_host(const Position& position) const {
    return Job::on_host(shifted(position));
  }
  template <class Position>
  FERRY_DETAIL_DEVICE_FN decltype(auto) operator()(const Position& position) const {
    return Job::operator()(shifted(position));
  }
};

}  // namespace detail

/// The items from `first` up to but not including `last`, as a launch's range. Either may be
/// negative. If `last` is less, the launch throws `invalid_launch`.
template <std::integral First, std::integral Last>
[[nodiscard]] detail::item_bounds<1, true> between(First first, Last last) {
  return {{{static_cast<index_t>(first)}}, {{static_cast<index_t>(last)}}};
}

/// The same in several dimensions, where an item's position is a `coord<N>`.
template <int N>
[[nodiscard]] detail::item_bounds<N, false> between(const coord<N>& first, const coord<N>& last) {
  return {first, last};
}

/// The same from braces: `between({1, 1}, {rows - 1, columns - 1})`.
template <std::size_t N>
[[nodiscard]] auto between(const detail::any_integer (&first)[N],
                           const detail::any_integer (&last)[N]) {
  detail::item_bounds<static_cast<int>(N), false> bounds{};
  for (std::size_t d = 0; d < N; ++d) {
    bounds.first.indices[d] = first[d].value;
    bounds.last.indices[d] = last[d].value;
  }
  return bounds;
}

}  // namespace ferry
