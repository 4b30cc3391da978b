// Decides which of a polygon's cut sides the contour connects. Side `k` starts at corner `k`.
#pragma once

#include <ferry/contour/detail/ears.hpp>

namespace ferry::contour::detail {

/// Scratch memory for one corner of a polygon that is not convex.
struct polygon_slot {
  id_type next;
  id_type side;  // the side where the contour crossing the chord to `next` entered, or -1
};

/// The number of sides that lead from below to above, which is that of the contour's segments.
template <class IsAbove>
FERRY_FN int rising_sides(int size, const IsAbove& is_above) {
  int count = 0;
  bool before = is_above(size - 1);
  for (int k = 0; k < size; ++k) {
    const bool here = is_above(k);
    count += static_cast<int>(here && !before);
    before = here;
  }
  return count;
}

/// Whether the polygon's shape decides which sides are connected. A quadrilateral's shape never
/// does, because it may be the face of a cell with a case table, which ignores shape.
FERRY_FN inline bool shape_matters(int size, int rising) { return size > 4 && rising > 1; }

/// Calls `visit(rising side, falling side)` so that each run of corners above is cut off by itself.
template <class IsAbove, class Visit>
FERRY_FN void pair_by_runs(int size, const IsAbove& is_above, const Visit& visit) {
  const auto after = [&](int k) { return k + 1 < size ? k + 1 : 0; };
  for (int rising = 0; rising < size; ++rising) {
    if (is_above(rising) || !is_above(after(rising))) continue;
    int falling = after(rising);
    while (is_above(after(falling))) falling = after(falling);
    visit(rising, falling);
  }
}

/// Pairs the sides as `pair_by_runs` does if the polygon is convex. Otherwise the contour is
/// followed through the polygon's triangles, with a slot for each corner from `slots[base]`. The
/// walk starts at the lowest id and goes toward its lower neighbour, so two cells that share the
/// polygon do the very same arithmetic.
template <class IdOf, class IsAbove, class Reals, class Slots, class Visit>
FERRY_FN void pair_by_shape(int size, const IdOf& id_of, const IsAbove& is_above,
                            const Reals& points, Slots& slots, index_t base, const Visit& visit) {
  int start = 0;
  for (int k = 1; k < size; ++k) start = id_of(k) < id_of(start) ? k : start;
  const bool forward = id_of((start + 1) % size) < id_of((start + size - 1) % size);
  const auto corner_at = [&](int m) { return (start + (forward ? m : size - m)) % size; };
  const auto origin = load3(points, id_of(start));
  element_t<Reals> extent = 0;
  for (int k = 0; k < size; ++k) {
    extent = ferry::max(extent, norm1(load3(points, id_of(k)) - origin));
  }
  const auto at = [&](int m) {
    return (load3(points, id_of(corner_at(m))) - origin) * (1 / extent);
  };
  for (int m = 0; m < size; ++m) {
    const bool is_cut = is_above(corner_at(m)) != is_above(corner_at(m + 1));
    slots[base + m] = polygon_slot{(m + 1) % size, is_cut ? corner_at(forward ? m : m + 1) : -1};
  }
  const auto next = [&](id_type m) -> id_type { return slots[base + m].next; };
  const auto normal = with_norm1(ring_area(0, next, at));
  bool convex = true;
  for (int m = 0; m < size && convex; ++m) {
    convex = turn_of(at(m), at(next(m)), at(next(next(m))), normal) >= 0;
  }
  if (convex) return pair_by_runs(size, is_above, visit);

  const auto meet = [&](id_type one, id_type other) -> id_type {
    if (one < 0 || other < 0) return ferry::max(one, other);
    const bool falls = is_above(one);
    visit(falls ? other : one, falls ? one : other);
    return -1;
  };
  clip_ears(0, next, at, [&](id_type a, id_type b, id_type c) {
    const id_type side = meet(slots[base + a].side, slots[base + b].side);
    if (next(c) == a) meet(side, slots[base + c].side);
    slots[base + a] = polygon_slot{c, side};
  });
}

}  // namespace ferry::contour::detail
