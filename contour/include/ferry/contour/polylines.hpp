// Joins segments into polylines, on the host.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace ferry::contour {

/// Polyline `p` has the point ids from `connectivity[offsets[p]]` up to
/// `connectivity[offsets[p + 1]]`. A closed one ends with its first point.
struct polylines {
  std::vector<std::int32_t> connectivity;
  std::vector<std::int32_t> offsets{0};
  std::vector<std::int32_t> segments;  ///< the numbers of the segments, in the order of their use
};

/// Joins the `segments` of `lines` wherever exactly two meet, whichever way they point. A polyline
/// has the direction of its lowest-numbered segment. Ids are not checked.
inline polylines join_segments(std::span<const std::int32_t> segments) {
  // An end is an index into `segments`, so `end ^ 1` is the other end of the same segment.
  constexpr std::int32_t none = -1;
  constexpr std::int32_t crowded = -2;
  const auto ends = static_cast<std::int32_t>(segments.size() / 2 * 2);
  const std::size_t points =
      ends == 0 ? 0 : *std::max_element(segments.begin(), segments.end()) + 1;
  std::vector<std::int32_t> first_end(points, none);
  std::vector<std::int32_t> partner(ends, none);
  for (std::int32_t end = 0; end < ends; ++end) {
    std::int32_t& first = first_end[segments[end]];
    if (first == none) {
      first = end;
    } else if (first != crowded && partner[first] == none) {
      partner[first] = end;
      partner[end] = first;
    } else if (first != crowded) {
      partner[partner[first]] = none;
      partner[first] = none;
      first = crowded;
    }
  }

  polylines result;
  std::vector<bool> used(ends / 2);
  for (std::int32_t seed = 0; seed < ends; seed += 2) {
    if (used[seed / 2]) continue;
    std::int32_t end = seed;
    while (partner[end] != none && (partner[end] ^ 1) != seed) end = partner[end] ^ 1;
    if (partner[end] != none) end = seed;
    result.connectivity.push_back(segments[end]);
    for (; end != none && !used[end / 2]; end = partner[end ^ 1]) {
      used[end / 2] = true;
      result.segments.push_back(end / 2);
      result.connectivity.push_back(segments[end ^ 1]);
    }
    result.offsets.push_back(static_cast<std::int32_t>(result.connectivity.size()));
  }
  return result;
}

}  // namespace ferry::contour
