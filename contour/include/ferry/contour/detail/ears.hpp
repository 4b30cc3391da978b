// Cuts a polygon in space, which need not be convex, into triangles by ear clipping.
#pragma once

#include <ferry/contour/detail/math.hpp>

namespace ferry::contour::detail {

/// Angles with a smaller sine count as straight, so that rounding does not make a corner of them.
inline constexpr float straight_sine = 1e-5F;

template <class Real>
FERRY_FN vector3<Real> with_norm1(const vector3<Real>& v) {
  const Real size = norm1(v);
  return size > 0 ? v * (1 / size) : v;
}

/// 1 if the path from `a` through `b` to `c` turns left, -1 if it turns right, and 0 if it is
/// straight, as seen from the side that `normal` points to.
template <class Real>
FERRY_FN int turn_of(const vector3<Real>& a, const vector3<Real>& b, const vector3<Real>& c,
                     const vector3<Real>& normal) {
  const Real turn = determinant(b - a, c - b, normal);
  const Real least = Real(straight_sine) * norm1(b - a) * norm1(c - b);
  return static_cast<int>(turn > least) - static_cast<int>(turn < -least);
}

/// Twice the vector area of a ring of corners. Corner `k` lies at `at(k)`, and `next(k)` follows
/// it.
template <class Next, class At>
FERRY_FN auto ring_area(id_type first, const Next& next, const At& at) {
  const auto origin = at(first);
  auto sum = origin * 0;
  for (id_type k = next(first); k != first; k = next(k)) {
    sum = sum + cross(at(k) - origin, at(next(k)) - origin);
  }
  return sum;
}

/// Whether the triangle of `corner` and the two after it lies inside the ring.
template <class Next, class At, class Normal>
FERRY_FN bool is_ear(id_type corner, const Next& next, const At& at, const Normal& normal) {
  const id_type last = next(next(corner));
  const auto a = at(corner);
  const auto b = at(next(corner));
  const auto c = at(last);
  if (const int turn = turn_of(a, b, c, normal); turn <= 0) {
    return turn == 0 && dot(b - a, c - b) >= 0;
  }
  for (id_type k = next(last); k != corner; k = next(k)) {
    const auto p = at(k);
    if (norm1(p - a) == 0 || norm1(p - b) == 0 || norm1(p - c) == 0) continue;
    if (turn_of(a, b, p, normal) >= 0 && turn_of(b, c, p, normal) >= 0 &&
        turn_of(c, a, p, normal) >= 0) {
      return false;
    }
  }
  return true;
}

/// Calls `clip(a, b, c)` for each triangle. `clip` must take `b` out of the ring by making `c`
/// follow `a`. A convex ring gives the fan around `first`. A ring that crosses itself can run out
/// of ears, and a corner is then clipped anyway so that the loop ends.
template <class Next, class At, class Clip>
FERRY_FN void clip_ears(id_type first, const Next& next, const At& at, const Clip& clip) {
  const auto normal = with_norm1(ring_area(first, next, at));
  id_type left = 1;
  for (id_type k = next(first); k != first; k = next(k)) ++left;
  for (id_type corner = first, misses = 0; left >= 3;) {
    if (left == 3 || misses >= left || is_ear(corner, next, at, normal)) {
      clip(corner, next(corner), next(next(corner)));
      --left;
      misses = 0;
    } else {
      corner = next(corner);
      ++misses;
    }
  }
}

}  // namespace ferry::contour::detail
