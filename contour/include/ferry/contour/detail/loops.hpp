// Traces the closed loops in which the surface meets the faces of a cell. All case tables are
// derived from these loops, so any two cells agree on a face that they share.
#pragma once

#include <ferry/contour/detail/level.hpp>

namespace ferry::contour::detail {

/// A cell's faces, as in `unstructured_grid`, between `first` and `last` of `ids`.
template <class Ids>
struct face_list {
  const Ids& ids;
  index_t first;
  index_t last;

  /// One edge of one face: from the id at `at` to the next one round the face.
  struct side {
    index_t face;  // where the face's count stands
    index_t at;
  };

  FERRY_FN side begin() const { return {first + 1, first + 2}; }
  FERRY_FN bool holds(const side& s) const { return s.at < last; }

  /// The next side in the list. After a face's last side comes the next face's first.
  FERRY_FN side following(const side& s) const {
    return s.at < s.face + ids[s.face] ? side{s.face, s.at + 1} : side{s.at + 1, s.at + 2};
  }
  FERRY_FN side around(const side& s) const {
    return {s.face, s.at < s.face + ids[s.face] ? s.at + 1 : s.face + 1};
  }
  FERRY_FN id_type from(const side& s) const { return ids[s.at]; }
  FERRY_FN id_type to(const side& s) const { return from(around(s)); }

  /// The same edge in the neighbouring face, where it runs the other way.
  FERRY_FN side opposite(const side& s) const {
    const id_type start = to(s);
    const id_type end = from(s);
    side other = begin();
    while (holds(other) && !(from(other) == start && to(other) == end)) other = following(other);
    return other;
  }
};

/// Calls `visit(place, cut)` for the cuts of each loop in turn, with `place` counting from 0 in
/// each. If the faces are wound outward, a loop's normal points toward the points below. Where a
/// face has several runs of points above, each run is cut off by itself.
template <class Ids, class IsAbove, class Visit>
FERRY_FN void trace_loops(const face_list<Ids>& faces, const IsAbove& is_above,
                          const Visit& visit) {
  using side = typename face_list<Ids>::side;
  const auto next_rising = [&](side s) {
    while (is_above(faces.to(s))) s = faces.around(s);
    return faces.opposite(s);
  };
  for (side start = faces.begin(); faces.holds(start); start = faces.following(start)) {
    if (is_above(faces.from(start)) || !is_above(faces.to(start))) continue;
    // Each loop is visited once, from the side of it that comes first in the list. The bound on
    // `length` ends the walk if the faces do not close the cell.
    side s = next_rising(start);
    index_t length = 1;
    for (; s.at > start.at && faces.holds(s) && length < faces.last - faces.first; ++length) {
      s = next_rising(s);
    }
    if (s.at != start.at) continue;
    for (index_t place = 0; place < length; ++place) {
      visit(place, cut{faces.to(s), faces.from(s)});
      s = next_rising(s);
    }
  }
}

}  // namespace ferry::contour::detail
