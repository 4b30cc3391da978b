// Triangulates the section of one polyhedron by the surface. The section's loops need not be
// convex, and one may be a hole in another.
#pragma once

#include <ferry/contour/detail/loops.hpp>
#include <ferry/contour/detail/polygon.hpp>

namespace ferry::contour::detail {

/// A corner of a loop.
template <class Real>
struct loop_node {
  cut edge;
  vector3<Real> at;  // from the cell's first point, with the cell scaled to a size of about 1
  id_type next;
  id_type loop;  // the loop's first node
  bool is_hole;  // valid only in a loop's first node
};

/// Scratch memory for all polyhedra. A cell's range in `nodes` and in `slots` begins at its entry
/// in `starts`. Its range in `corners` has three times that start and length.
template <class Nodes, class Slots, class Cuts, class Starts>
struct section_memory {
  Nodes nodes;
  Slots slots;
  Cuts corners;
  Starts starts;
};

/// Calls `visit(size, id_of)` for each face.
template <class Faces, class Visit>
FERRY_FN void for_each_polygon(const Faces& faces, const Visit& visit) {
  for (index_t face = faces.first + 1; face < faces.last; face += 1 + faces.ids[face]) {
    visit(static_cast<int>(faces.ids[face]),
          [&](int k) { return static_cast<id_type>(faces.ids[face + 1 + k]); });
  }
}

/// The number of nodes and slots that a cell needs, which is 0 if the cell is not cut.
template <class Faces, class Values, class Level>
FERRY_FN int section_scratch_size(const Faces& faces, const Values& values, const Level& iso) {
  int cuts = 0;
  int widest = 0;
  for_each_polygon(faces, [&](int size, const auto& id_of) {
    const int rising = rising_sides(size, [&](int k) { return iso.is_above(values[id_of(k)]); });
    cuts += rising;
    if (shape_matters(size, rising)) widest = ferry::max(widest, size);
  });
  return ferry::max(2 * cuts, widest);  // a hole has at least two nodes, and adds two
}

template <class Real, class Memory>
struct section {
  Memory& memory;
  index_t base;
  id_type count = 0;

  FERRY_FN auto& node(id_type k) const { return memory.nodes[base + k]; }
  FERRY_FN vector3<Real> area(id_type loop) const {
    return ring_area(
        loop, [&](id_type k) { return node(k).next; }, [&](id_type k) { return node(k).at; });
  }

  /// Makes a node of each rising side, and sets its `next` to the node on the edge through which
  /// the contour leaves that face.
  template <class Faces, class Reals, class Values, class Level, class Place>
  FERRY_FN void trace(const Faces& faces, const Reals& points, const Values& values,
                      const Level& iso, const Place& place) {
    // Until all nodes exist, `corners` holds the edge that each node leads to.
    for_each_polygon(faces, [&](int size, const auto& id_of) {
      const auto is_above = [&](int k) { return iso.is_above(values[id_of(k)]); };
      const auto add = [&](int rising, int falling) {
        const cut edge{id_of((rising + 1) % size), id_of(rising)};
        const auto weight = static_cast<Real>(iso.weight(values[edge.above], values[edge.below]));
        const vector3<Real> from = place(edge.above);
        memory.corners[3 * base + count] = cut{id_of(falling), id_of((falling + 1) % size)};
        node(count++) = {edge, from + (place(edge.below) - from) * weight, -1, -1, false};
      };
      if (shape_matters(size, rising_sides(size, is_above))) {
        pair_by_shape(size, id_of, is_above, points, memory.slots, base, add);
      } else {
        pair_by_runs(size, is_above, add);
      }
    });
    for (id_type k = 0; k < count; ++k) {
      const cut wanted = memory.corners[3 * base + k];
      id_type other = 0;
      while (other < count && !(node(other).edge == wanted)) ++other;
      node(k).next = other < count ? other : k;
    }
  }

  /// Labels each node with its loop. A loop is a hole if it winds the wrong way round the direction
  /// in which the values fall.
  template <class Place>
  FERRY_FN void find_loops(const Place& place, bool inward) {
    for (id_type first = 0; first < count; ++first) {
      if (node(first).loop >= 0) continue;
      vector3<Real> downhill{};
      id_type k = first;
      for (; node(k).loop < 0; k = node(k).next) {
        node(k).loop = first;
        downhill = downhill + with_norm1(place(node(k).edge.below) - place(node(k).edge.above));
      }
      if (k != first) node(first).next = first;  // faulty faces, which give no triangles
      const Real facing = dot(area(first), downhill);
      node(first).is_hole = inward ? facing > 0 : facing < 0;
    }
  }

  FERRY_FN bool encloses(id_type loop, const vector3<Real>& point) const {
    const vector3<Real> normal = with_norm1(area(loop));
    const vector3<Real> ray = node(loop).at - point;
    bool inside = false;
    id_type k = loop;
    do {
      const vector3<Real> a = node(k).at - point;
      const vector3<Real> b = node(k = node(k).next).at - point;
      const bool left = determinant(ray, b, normal) > 0;
      const bool before = determinant(ray, a, normal) > 0;
      if (left != before && left == (determinant(a, b, normal) < 0)) inside = !inside;
    } while (k != loop);
    return inside;
  }

  /// The smallest loop around a hole, or -1.
  FERRY_FN id_type rim_of(id_type hole) const {
    id_type best = -1;
    for (id_type loop = 0; loop < count; ++loop) {
      if (node(loop).loop != loop || node(loop).is_hole) continue;
      if (!(dot(area(loop), area(hole)) < 0) || !encloses(loop, node(hole).at)) continue;
      if (best < 0 || norm1(area(loop)) < norm1(area(best))) best = loop;
    }
    return best;
  }

  /// Whether the chord from the node after `before` to `target` starts inward and crosses no loop.
  FERRY_FN bool sees(id_type before, const vector3<Real>& target,
                     const vector3<Real>& normal) const {
    const id_type corner = node(before).next;
    const vector3<Real> from = node(corner).at;
    const vector3<Real> after = node(node(corner).next).at;
    const int inner_sides = static_cast<int>(turn_of(node(before).at, from, target, normal) > 0) +
                            static_cast<int>(turn_of(from, after, target, normal) > 0);
    if (inner_sides < (turn_of(node(before).at, from, after, normal) > 0 ? 2 : 1)) return false;
    for (id_type k = 0; k < count; ++k) {
      const vector3<Real> a = node(k).at;
      const vector3<Real> b = node(node(k).next).at;
      if (turn_of(from, target, a, normal) * turn_of(from, target, b, normal) < 0 &&
          turn_of(a, b, from, normal) * turn_of(a, b, target, normal) < 0) {
        return false;
      }
    }
    return true;
  }

  /// Joins a hole to the loop around it by going there and back along the shortest chord that
  /// crosses nothing. Returns whether there was such a chord.
  FERRY_FN bool bridge(id_type hole) {
    const id_type rim = rim_of(hole);
    if (rim < 0) return false;
    const vector3<Real> normal = with_norm1(area(rim));
    Real shortest = largest<Real>;
    id_type outer = -1;
    id_type inner = -1;
    for (id_type before = 0; before < count; ++before) {
      for (id_type k = 0; k < count && node(before).loop == rim; ++k) {
        const vector3<Real> chord = node(k).at - node(node(before).next).at;
        if (node(k).loop != hole || !(dot(chord, chord) < shortest)) continue;
        if (!sees(before, node(k).at, normal)) continue;
        shortest = dot(chord, chord);
        outer = node(before).next;
        inner = k;
      }
    }
    if (outer < 0) return false;
    for (id_type k = 0; k < count; ++k) node(k).loop = node(k).loop == hole ? rim : node(k).loop;
    node(count) = node(inner);
    node(count + 1) = node(outer);
    id_type last = inner;
    while (node(last).next != inner) last = node(last).next;
    node(last).next = count;
    node(count).next = count + 1;
    node(outer).next = inner;
    count += 2;
    return true;
  }

  /// Writes the triangles to `corners`, and returns their number.
  template <class Values, class Level>
  FERRY_FN int triangulate(const Values& values, const Level& iso, bool inward) {
    // One hole may hide another from the outer loop until it is joined to that loop, so the
    // bridging is repeated.
    for (bool changed = true; changed;) {
      changed = false;
      for (id_type k = 0; k < count; ++k) {
        if (node(k).loop == k && node(k).is_hole && bridge(k)) changed = true;
      }
    }
    int triangles = 0;
    const auto cut_at = [&](id_type k) {
      const cut edge = node(k).edge;
      return iso.is_tie(values[edge.above]) ? cut{edge.above, edge.above} : edge;
    };
    for (id_type loop = 0; loop < count; ++loop) {
      if (node(loop).loop != loop) continue;
      clip_ears(
          loop, [&](id_type k) { return node(k).next; }, [&](id_type k) { return node(k).at; },
          [&](id_type a, id_type b, id_type c) {
            node(a).next = c;
            if (is_collapsed(cut_at(a), cut_at(b), cut_at(c))) return;
            const index_t at = 3 * (base + triangles++);
            memory.corners[at] = cut_at(a);
            memory.corners[at + 1] = cut_at(inward ? c : b);
            memory.corners[at + 2] = cut_at(inward ? b : c);
          });
    }
    return triangles;
  }
};

/// Puts a polyhedron's triangles in its range of `memory`, and returns their number.
template <class Faces, class Reals, class Values, class Level, class Memory>
FERRY_FN int cut_polyhedron(const Faces& faces, const Reals& points, const Values& values,
                            const Level& iso, Memory& memory, index_t base) {
  using real = element_t<Reals>;
  const auto origin = load3(points, faces.from(faces.begin()));
  real size = 0;
  for (auto s = faces.begin(); faces.holds(s); s = faces.following(s)) {
    size = ferry::max(size, norm1(load3(points, faces.from(s)) - origin));
  }
  const auto place = [&](id_type point) { return (load3(points, point) - origin) * (1 / size); };
  real volume = 0;
  for (auto s = faces.begin(); faces.holds(s); s = faces.following(s)) {
    volume += determinant(place(static_cast<id_type>(faces.ids[s.face + 1])), place(faces.from(s)),
                          place(faces.to(s)));
  }
  section<real, Memory> made{memory, base};
  made.trace(faces, points, values, iso, place);
  made.find_loops(place, volume < 0);
  return made.triangulate(values, iso, volume < 0);
}

}  // namespace ferry::contour::detail
