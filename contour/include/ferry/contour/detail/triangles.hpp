// Makes the triangles of the picked cells, as three cuts each.
#pragma once

#include <cstdint>
#include <ferry/contour/detail/points.hpp>
#include <ferry/contour/detail/section.hpp>

namespace ferry::contour::detail {

/// Where the counts of cells that were passed over are kept.
struct skipped {
  static constexpr int flat = 0;
  static constexpr int non_finite = 1;
  static constexpr int unsupported = 2;
  static constexpr int polyhedra = 3;  // not 0 if any are left for later
  static constexpr int kinds = 4;
};

// A cell's plan is the number of its case, and these flags.
inline constexpr int may_collapse = 1 << 14;  // it has a tie or a repeated point
inline constexpr int inverted = 1 << 15;
inline constexpr int case_bits = may_collapse - 1;

/// Calls `visit` with each triangle of a cell that has a case table.
template <class Grid, class Values, class Level, class Visit>
FERRY_FN void for_each_triangle(const Grid& grid, const cell& c, const cell_case& entry,
                                bool careful, const Values& values, const Level& iso,
                                const Visit& visit) {
  const auto cut_at = [&](int at) {
    const int edge = entry.edges[at];
    return cut{corner(grid, c, edge >> 4), corner(grid, c, edge & 15)};
  };
  for (int first = 0, end = 3 * entry.triangles; first < end; first += 3) {
    cut a = cut_at(first);
    cut b = cut_at(first + 1);
    cut d = cut_at(first + 2);
    if (careful) {
      if (iso.is_tie(values[a.above])) a.below = a.above;
      if (iso.is_tie(values[b.above])) b.below = b.above;
      if (iso.is_tie(values[d.above])) d.below = d.above;
      if (is_collapsed(a, b, d)) continue;
    }
    visit(a, b, d);
  }
}

/// 1 for a polyhedron that may have triangles, or else 0.
template <class Grid, class Values, class Skips>
FERRY_FN int count_without_table(const Grid& grid, const cell& c, const Values& values,
                                 Skips& skips) {
  if (c.type != cell_type::polyhedron) {
    atomic_add(skips[is_flat(c.type) ? skipped::flat : skipped::unsupported], 1);
    return 0;
  }
  const auto faces = faces_of(grid, c.number);
  for (auto s = faces.begin(); faces.holds(s); s = faces.following(s)) {
    if (is_finite(values[faces.from(s)])) continue;
    atomic_add(skips[skipped::non_finite], 1);
    return 0;
  }
  raise_flag(skips, skipped::polyhedra);
  return 1;
}

/// Loops of a fixed length with no branch in them let the processor wait for the memory of several
/// cells at once. So a wedge or a pyramid takes 8 slots too, and fills them up with its first
/// point.
template <int Slots, class Grid, class Values, class Level, class Arms, class Skips>
FERRY_FN int plan_cell(const Grid& grid, const cell& c, const Values& values, const Level& iso,
                       const Arms& arms, Skips& skips) {
  const int corners = Slots == 4 ? 4 : corner_count(c.type);
  id_type ids[Slots];
  for (int k = 0; k < Slots; ++k) ids[k] = corner(grid, c, k < corners ? k : 0);
  int pattern = 0;
  int doubtful = 0;            // a bit for each corner that is a tie or a repeat
  element_t<Values> zero = 0;  // which a NaN or an infinity turns into NaN
  for (int k = 0; k < Slots; ++k) {
    const auto value = values[ids[k]];
    pattern |= static_cast<int>(iso.is_above(value)) << k;
    doubtful |= static_cast<int>(iso.is_tie(value)) << k;
    zero *= value;
  }
  if constexpr (unstructured<Grid>) {
    for (int k = 1; k < Slots; ++k) {
      for (int earlier = 0; earlier < k; ++earlier) {
        doubtful |= static_cast<int>(ids[k] == ids[earlier]) << k;
      }
    }
  }
  if (zero != 0) {
    atomic_add(skips[skipped::non_finite], 1);
    return 0;
  }
  const int real_corners = (1 << corners) - 1;
  return first_case(c.type) | (pattern & real_corners) |
         ((doubtful & real_corners) != 0 ? may_collapse : 0) |
         (is_inverted(grid, c.type, ids, arms) ? inverted : 0);
}

/// Picked cells lie far apart. This asks for the ids of one that is two steps ahead, and
/// `with_points` for the points of one that is one step ahead.
template <class Tuning, class Grid, class Values, class Ids>
FERRY_FN void prefetch_cells(const Grid& grid, const Values& values, const Ids& picked, index_t i,
                             bool with_points) {
  if (Tuning::ahead == 0 || i + 2 * Tuning::ahead >= picked.size()) return;
  if constexpr (unstructured<Grid>) {
    Tuning::prefetch(grid.connectivity, cell_at(grid, picked[i + 2 * Tuning::ahead]).first);
  }
  if (!with_points) return;
  const cell c = cell_at(grid, picked[i + Tuning::ahead]);
  const int corners = has_table(c.type) ? corner_count(c.type) : 0;
  for (int k = 0; k < corners; k += structured<Grid> ? 2 : 1) {
    prefetch_point<Tuning>(grid, values, corner(grid, c, k));
  }
}

FERRY_KERNEL(count_triangles, index_t i, auto tune, auto& grid, auto& values, auto& iso,
             auto& tables, auto& picked, auto& plans, auto& counts, auto& skips) {
  prefetch_cells<decltype(tune)>(grid, values, picked, i, true);
  const cell c = cell_at(grid, picked[i]);
  int plan = 0;
  int count = 0;
  if constexpr (unstructured<std::remove_cvref_t<decltype(grid)>>) {
    if (c.type == cell_type::tetrahedron)
      plan = plan_cell<4>(grid, c, values, iso, tables.arms, skips);
    if (!has_table(c.type)) count = count_without_table(grid, c, values, skips);
  }
  if (has_table(c.type) && c.type != cell_type::tetrahedron) {
    plan = plan_cell<8>(grid, c, values, iso, tables.arms, skips);
  }
  const cell_case& entry = tables.cases[plan & case_bits];
  if ((plan & may_collapse) == 0) {
    count += entry.triangles;
  } else {
    for_each_triangle(grid, c, entry, true, values, iso, [&](cut, cut, cut) { ++count; });
  }
  plans[i] = static_cast<std::uint16_t>(plan);
  counts[i] = count;
}

/// One argument for two arrays, as nvcc 13 crashes on a function with ten `auto` parameters.
template <class Cuts, class Ids>
struct loose_triangles {
  Cuts corners;
  Ids cells;
};

FERRY_KERNEL(emit_triangles, index_t i, auto tune, auto& grid, auto& values, auto& iso,
             auto& tables, auto& picked, auto& plans, auto& starts, auto& out) {
  prefetch_cells<decltype(tune)>(grid, values, picked, i, false);
  const int plan = plans[i];
  const cell c = cell_at(grid, picked[i]);
  index_t triangle = starts[i];
  const int turn = (plan & inverted) != 0 ? 1 : 0;
  const auto emit = [&](const cut& a, const cut& b, const cut& d) {
    out.corners[3 * triangle] = a;
    out.corners[3 * triangle + 1 + turn] = b;
    out.corners[3 * triangle + 2 - turn] = d;
    out.cells[triangle++] = c.number;
  };
  for_each_triangle(grid, c, tables.cases[plan & case_bits], (plan & may_collapse) != 0, values,
                    iso, emit);
}

FERRY_KERNEL(measure_polyhedra, index_t i, auto& grid, auto& values, auto& iso, auto& picked,
             auto& counts, auto& rooms) {
  const bool wanted = grid.types[picked[i]] == cell_type::polyhedron && counts[i] > 0;
  rooms[i] = wanted ? section_room(faces_of(grid, picked[i]), values, iso) : 0;
}

FERRY_KERNEL(cut_polyhedra, index_t i, auto& grid, auto& values, auto& iso, auto& picked,
             auto& memory, auto& counts) {
  if (grid.types[picked[i]] != cell_type::polyhedron) return;
  const index_t base = memory.starts[i];
  const index_t end = i + 1 < picked.size() ? memory.starts[i + 1] : memory.nodes.size();
  counts[i] = base == end ? 0
                          : cut_polyhedron(faces_of(grid, picked[i]), grid.points, values, iso,
                                           memory, base);
}

FERRY_KERNEL(emit_sections, index_t i, auto& types, auto& picked, auto& corners, auto& bases,
             auto& starts, auto& out) {
  if (types[picked[i]] != cell_type::polyhedron) return;
  const index_t end = i + 1 < starts.size() ? starts[i + 1] : out.cells.size();
  for (index_t triangle = starts[i], from = bases[i]; triangle < end; ++triangle, ++from) {
    for (int k = 0; k < 3; ++k) out.corners[3 * triangle + k] = corners[3 * from + k];
    out.cells[triangle] = picked[i];
  }
}

}  // namespace ferry::contour::detail
