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

template <class Backend, class Grid, class Values, class Level>
corners_on<Backend> make_triangles(const Backend& backend, const Grid& grid, const Values& values,
                                   const Level& iso, array<id_type, Backend>& report) {
  using tuned = tuning_for<Backend>;
  const auto tables = tables_for(backend);
  const auto picked = pick_cells(backend, grid, values, iso, report);
  const index_t count = picked.numbers.size();
  planned_cells<array<id_type, Backend>, array<std::uint16_t, Backend>, tally_on<Backend>> cells{
      picked.numbers, allocate<std::uint16_t>(backend, count), make_tally(backend, count),
      tuned::emitted(backend, count)};
  launch(count_triangles, tuned::tiles(count), tuned{}, grid, values, iso, tables, cells, report);
  [[maybe_unused]] std::pair<array<cut, Backend>, array<index_t, Backend>> sections;
  if constexpr (unstructured<Grid>) {
    if (picked.report[reported::polyhedra] > 0)
      sections = make_sections(backend, grid, values, iso, cells);
  }
  finish_tally<Backend>(cells.triangles, report, reported::primitives);

  const index_t capacity = triangle_capacity<Backend>(picked.report, report);
  auto corners = make_corners(backend, allocate<cut>(backend, 3 * capacity),
                              allocate<id_type>(backend, capacity), picked.spare);
  if constexpr (unstructured<Grid>) {
    launch(emit_sections, sections.second.size(), grid.types, std::as_const(cells),
           std::as_const(sections.first), std::as_const(sections.second), corners);
  }
  launch(emit_triangles, divide_up(count, cells.emitted), tuned{}, grid, values, iso, tables,
         std::as_const(cells), corners);
  return corners;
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
