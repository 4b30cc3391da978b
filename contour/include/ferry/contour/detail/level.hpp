// An isovalue, in a form that kernels compare exactly without `double`.
#pragma once

#include <cmath>
#include <cstdint>
#include <ferry/contour/detail/math.hpp>
#include <limits>

namespace ferry::contour::detail {

/// The edge of the grid that a surface point lies on. A cut exactly at a grid point has both ends
/// there, so that all edges through that point give the same cut.
struct alignas(8) cut {
  id_type above;
  id_type below;

  FERRY_FN bool operator==(const cut& other) const {
    return ((above ^ other.above) | (below ^ other.below)) == 0;
  }
};

FERRY_FN inline bool is_collapsed(const cut& a, const cut& b, const cut& c) {
  return a == b || b == c || c == a;
}

// The flags say on which side of the isovalue a point lies. A value that is not finite gets both,
// so that its cells are picked and can be counted as skipped.
inline constexpr unsigned below_flag = 1;
inline constexpr unsigned above_flag = 2;
inline constexpr unsigned both_flags = below_flag | above_flag;

// A point's marks are its flags and these two.
inline constexpr unsigned tie_mark = 4;
inline constexpr unsigned non_finite_mark = 8;

template <class Value>
struct level {
  Value threshold;  // the least `Value` that is not below the isovalue
  Value gap;        // from the isovalue up to the threshold

  FERRY_FN bool is_above(Value value) const { return value >= threshold; }
  template <class Stored>
  FERRY_FN unsigned flags_of(Stored value) const {
    return (is_above(value) ? above_flag : below_flag) | (is_finite(value) ? 0 : both_flags);
  }
  FERRY_FN bool is_tie(Value value) const {
    // A tie is a value that equals the isovalue. Unlike ==, >= and <= compile without a branch.
    return (int{value >= threshold} & int{value <= threshold} & int{gap == 0}) != 0;
  }
  template <class Stored>
  FERRY_FN unsigned marks_of(Stored value) const {
    return (below_flag + unsigned{is_above(value)}) | tie_mark * unsigned{is_tie(value)} |
           (both_flags | non_finite_mark) * unsigned{!is_finite(value)};
  }

  /// The fraction of the distance from `above` to `below` at which the isovalue lies.
  FERRY_FN Value weight(Value above, Value below) const {
    if (above == below) return 0;
    const Value scale = is_finite(above - below) ? 1 : Value(0.5);
    return ((above * scale - threshold * scale) + gap * scale) / (above * scale - below * scale);
  }
};

/// Stands in for a `level` where the points' marks are given in place of their values.
struct stored_marks {
  FERRY_FN unsigned marks_of(std::uint8_t marks) const { return marks; }
};

template <class Value>
level<Value> make_level(double iso) {
  constexpr Value infinity = std::numeric_limits<Value>::infinity();
  if (iso > largest<Value>) return {infinity, 1};
  if (iso < -largest<Value>) return {-infinity, 1};
  auto threshold = static_cast<Value>(iso);
  if (threshold < iso) threshold = std::nextafter(threshold, infinity);
  return {threshold, static_cast<Value>(threshold - iso)};
}

}  // namespace ferry::contour::detail
