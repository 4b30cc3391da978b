// The isosurface filter: pick cells, make their triangles, merge the corners, place the points.
#pragma once

#include <cstdint>
#include <ferry/contour/detail/kept_tables.hpp>
#include <ferry/contour/detail/merge.hpp>
#include <ferry/contour/detail/triangles.hpp>
#include <ferry/contour/surface.hpp>
#include <string>
#include <type_traits>
#include <utility>

namespace ferry::contour {
namespace detail {

/// Makes the triangles of the picked polyhedra in scratch memory, and adds their counts to `cells`.
template <class Backend, class Grid, class Values, class Level, class Cells>
auto make_sections(const Backend& backend, const Grid& grid, const Values& values, const Level& iso,
                   Cells& cells) {
  using node = loop_node<decltype(coordinate_of(grid))>;
  auto starts = allocate<index_t>(backend, cells.picked.size());
  launch(measure_polyhedra, starts.size(), grid, values, iso, std::as_const(cells), starts);
  const index_t capacity = exclusive_scan(starts, starts);
  section_memory<array<node, Backend>, array<polygon_slot, Backend>, array<cut, Backend>,
                 array<index_t, Backend>>
      memory{allocate<node>(backend, capacity), allocate<polygon_slot>(backend, capacity),
             allocate<cut>(backend, 3 * capacity), starts};
  launch(cut_polyhedra, tuning_for<Backend>::tiles(starts.size()), grid, values, iso, cells,
         memory);
  return std::pair{memory.corners, starts};
}

/// An upper bound on the number of triangles. On a GPU, allocating too much is cheaper than waiting
/// for the exact count, up to a limit.
template <class Backend>
index_t triangle_capacity(const std::vector<id_type>& after_picking,
                          const array<id_type, Backend>& report) {
  const bool tetrahedra = after_picking[reported::type] == cell_type::tetrahedron;
  const index_t most = index_t{after_picking[reported::picked]} * (tetrahedra ? 2 : max_triangles);
  if (is_gpu<Backend> && after_picking[reported::polyhedra] == 0 && most <= 1 << 24) return most;
  const index_t triangles = to_host(report)[reported::primitives];
  if (3 * triangles >= largest<id_type>)
    throw error("a surface of 2^31 / 3 triangles or more is too large");
  return triangles;
}

/// Picks the cells and counts their triangles. Leaves a host copy of the report in `seen`.
template <class Backend, class Grid, class Values, class Level>
cells_on<Backend> plan_cells(const Backend& backend, const Grid& grid, const Values& values,
                             const Level& iso, array<id_type, Backend>& report,
                             std::vector<id_type>& seen) {
  using tuned = tuning_for<Backend>;
  const auto tables = tables_for(backend);
  const auto picked = pick_cells(backend, grid, values, iso, report);
  seen = picked.report;
  const index_t count = picked.numbers.size();
  cells_on<Backend> cells{picked.numbers, allocate<id_type>(backend, count),
                          make_tally(backend, count), tuned::emitted(backend, count),
                          seen[reported::polyhedra] > 0};
  launch(count_triangles, tuned::tiles(count), tuned{}, grid, values, iso, tables, cells, report);
  return cells;
}

template <class Backend>
using sections_on = std::pair<array<cut, Backend>, array<index_t, Backend>>;

/// Only the grid's connections matter here, so all structured grids share the code of a `lattice`.
template <class Backend, class Grid>
corners_on<Backend> emit_corners(const Backend& backend, const Grid& grid, cells_on<Backend>& cells,
                                 [[maybe_unused]] const sections_on<Backend>& sections,
                                 const std::vector<id_type>& seen,
                                 array<id_type, Backend>& report) {
  finish_tally<Backend>(cells.triangles, report, reported::primitives);
  const index_t capacity = triangle_capacity<Backend>(seen, report);
  const index_t batches = divide_up(cells.picked.size(), cells.emitted);
  auto corners = make_corners(backend, allocate<cut>(backend, 3 * capacity),
                              allocate<id_type>(backend, capacity), batches);
  if constexpr (unstructured<Grid>) {
    launch(emit_sections, sections.second.size(), grid.types, std::as_const(cells), sections.first,
           sections.second, corners);
  }
  const auto tables = tables_for(backend);
  launch(emit_triangles, batches, tuning_for<Backend>{}, grid, tables, std::as_const(cells),
         corners);
  return corners;
}

template <class Backend, class Grid, class Values, class Level>
corners_on<Backend> make_triangles(const Backend& backend, const Grid& grid, const Values& values,
                                   const Level& iso, array<id_type, Backend>& report) {
  std::vector<id_type> seen;
  sections_on<Backend> sections;
  if constexpr (unstructured<Grid>) {
    auto cells =
        plan_cells(backend, grid, make_marks(backend, values, iso), stored_marks{}, report, seen);
    if (cells.has_polyhedra) sections = make_sections(backend, grid, values, iso, cells);
    return emit_corners(backend, grid, cells, sections, seen, report);
  } else {
    auto cells = plan_cells(backend, grid, values, iso, report, seen);
    return emit_corners(backend, lattice_of(grid), cells, sections, seen, report);
  }
}

}  // namespace detail

/// The `surface` on which `values`, one for each point of `grid`, equal `iso`. They are `float`,
/// `double`, or integers of 8 or 16 bits. It is made where they live, and is the same for any
/// number of threads. Ids are not checked. Throws `shape_mismatch` if sizes disagree, and `error`
/// for a cell of an unsupported type, an isovalue that is not finite, or a surface of 2^31 / 3
/// triangles or more.
template <class Grid, class Values>
  requires detail::unstructured<Grid> || detail::structured<Grid>
auto extract(const Grid& grid, const Values& values, double iso) {
  const auto level = detail::checked_level(grid, values, iso);
  const auto backend = get_backend(values);
  using backend_type = std::remove_const_t<decltype(backend)>;
  using real = decltype(detail::coordinate_of(grid));

  surface<array<real, backend_type>, array<std::int32_t, backend_type>> result{};
  auto report = detail::make_report(backend);
  auto corners = detail::make_triangles(backend, grid, values, level, report);
  const auto seen = detail::make_points(backend, grid, values, level, corners, 3, report, result,
                                        result.triangles);
  using detail::reported;
  if (const index_t count = seen[reported::unsupported]; count > 0) {
    throw error(std::to_string(count) +
                " cells have too few points, or a type that is not in ferry::contour::cell_type");
  }

  result.non_finite_cells = seen[reported::non_finite];
  result.flat_cells = seen[reported::flat];
  if constexpr (detail::structured<Grid>)
    result.flat_cells = detail::flat_cell_count(detail::lattice_of(grid));

  return result;
}

}  // namespace ferry::contour
