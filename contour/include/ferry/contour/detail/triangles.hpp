// Makes the triangles of the picked cells, as three cuts each.
#pragma once

#include <cstdint>
#include <ferry/contour/detail/merge.hpp>
#include <ferry/contour/detail/points.hpp>
#include <ferry/contour/detail/section.hpp>

namespace ferry::contour::detail {

// A cell's plan is a word that holds the number of its case, its count of triangles, two flags, and
// a bit for each corner that is a tie.
inline constexpr int count_shift = 11;
inline constexpr int case_bits = (1 << count_shift) - 1;
inline constexpr int may_collapse = 1 << 14;  // the cell has a tie or a repeated point
inline constexpr int inverted = 1 << 15;
inline constexpr int ties_shift = 16;

FERRY_FN inline int planned_count(int plan) { return plan >> count_shift & 7; }

/// Calls `visit` with each triangle of a cell that has a case table.
template <class Grid, class Visit>
FERRY_FN void for_each_triangle(const Grid& grid, const cell& c, const cell_case& entry, int plan,
                                const Visit& visit) {
  [[maybe_unused]] id_type ids[max_corners];
  if constexpr (structured<Grid>) {
    for (int k = 0; k < max_corners; ++k) ids[k] = corner(grid, c, k);
  }
  const auto cut_at = [&](int at) {
    const unsigned edge = entry.edges[at];
    if constexpr (structured<Grid>) {
      return cut{ids[edge >> 4], ids[edge & 15]};
    } else {
      return cut{corner(grid, c, static_cast<int>(edge >> 4)),
                 corner(grid, c, static_cast<int>(edge & 15))};
    }
  };
  const auto is_tie = [&](int at) {
    return (plan >> ties_shift >> (entry.edges[at] >> 4) & 1) != 0;
  };
  for (int first = 0, end = 3 * entry.triangles; first < end; first += 3) {
    cut a = cut_at(first);
    cut b = cut_at(first + 1);
    cut d = cut_at(first + 2);
    if ((plan & may_collapse) != 0) {
      if (is_tie(first)) a.below = a.above;
      if (is_tie(first + 1)) b.below = b.above;
      if (is_tie(first + 2)) d.below = d.above;
      if (is_collapsed(a, b, d)) continue;
    }
    visit(a, b, d);
  }
}

/// Returns 1 for a polyhedron that may have triangles. Any other cell without a table gives 0, and
/// is counted in the report as skipped or unsupported.
template <class Grid, class Marks, class Report>
FERRY_FN int count_without_table(const Grid& grid, const cell& c, const Marks& marks,
                                 Report& report) {
  if (c.type != cell_type::polyhedron) {
    atomic_add(report[is_flat(c.type) ? reported::flat : reported::unsupported], 1);
    return 0;
  }
  const auto faces = faces_of(grid, c.number);
  for (auto s = faces.begin(); faces.holds(s); s = faces.following(s)) {
    if ((marks[faces.from(s)] & non_finite_mark) == 0) continue;
    atomic_add(report[reported::non_finite], 1);
    return 0;
  }

  return 1;
}

struct sides_of_cell {
  int above;       // a bit for each slot
  bool has_marks;  // a value is a tie or is not finite
};

template <int Slots, class Marks>
FERRY_FN sides_of_cell sides_of(const id_type (&ids)[Slots], const Marks& marks,
                                stored_marks /*iso*/) {
  static_assert(below_flag == 1 && above_flag == 2);
  int sum = 0;  // the bits for the slots above, plus a 1 in each slot's place
  unsigned seen = 0;
  for (int k = Slots - 1; k >= 0; --k) {
    const unsigned own = marks[ids[k]];
    sum = 2 * sum + static_cast<int>(own & both_flags);
    seen |= own;
  }
  return {sum + 1 - (1 << Slots), seen > both_flags};
}

template <int Slots, class Values, class Real>
FERRY_FN sides_of_cell sides_of(const id_type (&ids)[Slots], const Values& values,
                                const level<Real>& iso) {
  int above = 0;
  Real nearest = largest<Real>;  // the least distance of a value from the threshold
  Real zero = 0;                 // becomes NaN if a value is not finite
  for (int k = Slots - 1; k >= 0; --k) {
    const Real value = values[ids[k]];
    above = 2 * above + static_cast<int>(iso.is_above(value));
    nearest = ferry::min(ferry::abs(value - iso.threshold), nearest);
    if constexpr (std::is_floating_point_v<element_t<Values>>) zero *= value;
  }
  return {above, (nearest == 0 && iso.gap == 0) || zero != 0};
}

/// Finds a cell's case and flags. Loops of a fixed length with no branch in them let the processor
/// wait for the memory of several cells at once. So a wedge or a pyramid takes 8 slots too, padded
/// with its first point.
template <int Slots, class Grid, class Values, class Level, class Offsets, class Report>
FERRY_FN int plan_cell(const Grid& grid, const cell& c, const Values& values, const Level& iso,
                       const Offsets& corner_offsets, Report& report) {
  const int corners = Slots == 4 ? 4 : corner_count(c.type);
  id_type ids[Slots];
  for (int k = 0; k < Slots; ++k) ids[k] = corner(grid, c, k < corners ? k : 0);
  const sides_of_cell sides = sides_of(ids, values, iso);
  int plan = first_case(c.type) | (sides.above & ((1 << corners) - 1));
  if (sides.has_marks) {
    plan |= may_collapse;
    FERRY_UNROLL(1)
    for (int k = 0; k < corners; ++k) {
      const unsigned marks = iso.marks_of(values[corner(grid, c, k)]);
      if ((marks & non_finite_mark) != 0) {
        atomic_add(report[reported::non_finite], 1);
        return 0;
      }
      if ((marks & tie_mark) != 0) plan |= 1 << ties_shift << k;
    }
  }
  if constexpr (unstructured<Grid>) {
    auto closest = ~std::uint32_t{0};  // 0 if two ids are the same
    for (int k = 1; k < Slots; ++k) {
      if (k >= corners) break;
      for (int earlier = 0; earlier < k; ++earlier) {
        closest = ferry::min(closest, static_cast<std::uint32_t>(ids[k] ^ ids[earlier]));
      }
    }
    if (closest == 0) plan |= may_collapse;
  }
  return plan | (is_inverted(grid, c.type, ids, corner_offsets) ? inverted : 0);
}

/// Calls `work(find)`, where find(number) is a `cell`. For the CPU, the usual grids of one type get
/// a copy of the work in which that type is a constant.
template <class Tuning, class Grid, class Work>
FERRY_FN void with_cells_of(const Grid& grid, const Work& work) {
  if constexpr (unstructured<Grid> && Tuning::ahead > 0) {
    const int type = grid.offsets.size() == 0 ? grid.types[0] : 0;
    if (type == cell_type::tetrahedron) {
      return work(
          [](id_type number) { return cell{number, cell_type::tetrahedron, index_t{4} * number}; });
    }
    if (type == cell_type::hexahedron) {
      return work(
          [](id_type number) { return cell{number, cell_type::hexahedron, index_t{8} * number}; });
    }
  }
  work([&grid](id_type number) { return cell_at(grid, number); });
}

/// Picked cells lie far apart in memory. This function prefetches the ids of the cell `2 * ahead`
/// places on.
template <class Tuning, class Grid, class Find, class Ids>
FERRY_FN void prefetch_ids([[maybe_unused]] const Grid& grid, [[maybe_unused]] const Find& find,
                           [[maybe_unused]] const Ids& picked, [[maybe_unused]] index_t i) {
  if constexpr (unstructured<Grid> && Tuning::ahead > 0) {
    if (i + 2 * Tuning::ahead < picked.size())
      Tuning::prefetch(grid.connectivity, find(picked[i + 2 * Tuning::ahead]).first);
  }
}

/// Prefetches the points of the cell `ahead` places on.
template <class Tuning, class Grid, class Find, class Values, class Ids>
FERRY_FN void prefetch_corners(const Grid& grid, const Find& find, const Values& values,
                               const Ids& picked, index_t i) {
  if (Tuning::ahead == 0 || i + 2 * Tuning::ahead >= picked.size()) return;
  const cell c = find(picked[i + Tuning::ahead]);
  const int corners = has_table(c.type) ? corner_count(c.type) : 0;
  for (int k = 0; k < corners; k += structured<Grid> || corners == 8 ? 2 : 1) {
    prefetch_point<Tuning>(grid, values, corner(grid, c, k));
  }
}

template <class Grid, class Values, class Level, class Tables, class Offsets, class Report>
FERRY_FN int plan_triangles(const Grid& grid, const cell& c, const Values& values, const Level& iso,
                            const Tables& tables, const Offsets& corner_offsets, Report& report) {
  int plan = 0;
  if constexpr (unstructured<Grid>) {
    if (!has_table(c.type)) return count_without_table(grid, c, values, report) << count_shift;
    if (c.type == cell_type::tetrahedron)
      plan = plan_cell<4>(grid, c, values, iso, corner_offsets, report);
  }
  if (c.type != cell_type::tetrahedron)
    plan = plan_cell<8>(grid, c, values, iso, corner_offsets, report);
  const cell_case& entry = tables.cases[plan & case_bits];
  if ((plan & may_collapse) == 0) return plan | entry.triangles << count_shift;
  for_each_triangle(grid, c, entry, plan, [&](cut, cut, cut) { plan += 1 << count_shift; });
  return plan;
}

template <class Ids, class Tally>
struct planned_cells {
  Ids picked;
  Ids plans;
  Tally triangles;
  index_t emitted;  // the number of cells that one item of `emit_triangles` takes
  bool has_polyhedra;
};

template <class Backend>
using cells_on = planned_cells<array<id_type, Backend>, tally_on<Backend>>;

FERRY_KERNEL(count_triangles, auto&& tile, auto tune, auto& grid, auto& values, auto& iso,
             auto& tables, auto& cells, auto& report) {
  using tuned = decltype(tune);
  const auto corner_offsets = handedness_hint(grid, tables.corner_offsets);
  with_cells_of<tuned>(grid, [&](const auto& find) {
    count_tile(tile, cells.triangles, [&](index_t i) {
      prefetch_ids<tuned>(grid, find, cells.picked, i);
      prefetch_corners<tuned>(grid, find, values, cells.picked, i);
      const int plan =
          plan_triangles(grid, find(cells.picked[i]), values, iso, tables, corner_offsets, report);
      cells.plans[i] = plan;
      return planned_count(plan);
    });
  });
}

// The cuts of a few cells at a time are written just after the list's end, which is in the cache.
// Those of polyhedra already lie at their corners' places, and then the others must too.
FERRY_KERNEL(emit_triangles, index_t batch, auto tune, auto& grid, auto& tables, auto& cells,
             auto& out) {
  using tuned = decltype(tune);
  const index_t count = cells.picked.size();
  const index_t last = ferry::min((batch + 1) * cells.emitted, count);
  cut_lister<tuned> lister(3 * cells.triangles.before(batch * cells.emitted));
  for (index_t first = batch * cells.emitted; first < last; first += tuned::chunk) {
    const index_t end = ferry::min(first + tuned::chunk, last);
    const index_t from = 3 * cells.triangles.before(first);
    const index_t shift = cells.has_polyhedra ? 0 : from - lister.end();
    with_cells_of<tuned>(grid, [&](const auto& find) {
      for (index_t i = first; i < end; ++i) {
        prefetch_ids<tuned>(grid, find, cells.picked, i);
        const int plan = cells.plans[i];
        const cell c = find(cells.picked[i]);
        index_t triangle = cells.triangles.before(i);
        const int turn = (plan & inverted) != 0 ? 1 : 0;
        const auto emit = [&](const cut& a, const cut& b, const cut& d) {
          out.cuts[3 * triangle - shift] = a;
          out.cuts[3 * triangle - shift + 1 + turn] = b;
          out.cuts[3 * triangle - shift + 2 - turn] = d;
          out.cells[triangle++] = c.number;
        };
        for_each_triangle(grid, c, tables.cases[plan & case_bits], plan, emit);
      }
    });
    lister.take(out, from - shift, 3 * cells.triangles.up_to(end) - shift);
  }
  lister.finish(out, batch, count, 3 * cells.triangles.up_to(count));
}

FERRY_KERNEL(measure_polyhedra, index_t i, auto& grid, auto& values, auto& iso, auto& cells,
             auto& sizes) {
  const id_type number = cells.picked[i];
  const bool wanted =
      grid.types[number] == cell_type::polyhedron && planned_count(cells.plans[i]) > 0;
  sizes[i] = wanted ? section_scratch_size(faces_of(grid, number), values, iso) : 0;
}

// Triangulates the polyhedra. Their counts change the running totals, so all cells are tallied
// again.
FERRY_KERNEL(cut_polyhedra, auto&& tile, auto& grid, auto& values, auto& iso, auto& cells,
             auto& memory) {
  count_tile(tile, cells.triangles, [&](index_t i) -> id_type {
    const id_type number = cells.picked[i];
    if (grid.types[number] != cell_type::polyhedron) return planned_count(cells.plans[i]);
    const index_t base = memory.starts[i];
    const index_t end = i + 1 < cells.picked.size() ? memory.starts[i + 1] : memory.nodes.size();
    if (base == end) return 0;
    return static_cast<id_type>(
        cut_polyhedron(faces_of(grid, number), grid.points, values, iso, memory, base));
  });
}

FERRY_KERNEL(emit_sections, index_t i, auto& types, auto& cells, auto& corners, auto& bases,
             auto& out) {
  if (types[cells.picked[i]] != cell_type::polyhedron) return;
  const index_t end = cells.triangles.up_to(i + 1);
  for (index_t triangle = cells.triangles.before(i), from = bases[i]; triangle < end;
       ++triangle, ++from) {
    for (int k = 0; k < 3; ++k) out.cuts[3 * triangle + k] = corners[3 * from + k];
    out.cells[triangle] = cells.picked[i];
  }
}

}  // namespace ferry::contour::detail
