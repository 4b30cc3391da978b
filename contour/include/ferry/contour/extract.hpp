// The isosurface filter: pick cells, make their triangles, merge the corners, place the points.
#pragma once

#include <cstdint>
#include <ferry/contour/detail/merge.hpp>
#include <ferry/contour/detail/triangles.hpp>
#include <ferry/contour/surface.hpp>
#include <string>
#include <type_traits>
#include <utility>

namespace ferry::contour {
namespace detail {

/// Makes the triangles of the picked polyhedra in scratch memory, and sets their `counts`.
template <class Backend, class Grid, class Values, class Level>
auto make_sections(const Backend& backend, const Grid& grid, const Values& values, const Level& iso,
                   const array<id_type, Backend>& picked, array<index_t, Backend>& counts) {
  using node = loop_node<decltype(coordinate_of(grid))>;
  auto starts = allocate<index_t>(backend, picked.size());
  launch(measure_polyhedra, picked.size(), grid, values, iso, picked, std::as_const(counts),
         starts);
  const index_t room = exclusive_scan(starts, starts);
  section_memory<array<node, Backend>, array<polygon_slot, Backend>, array<cut, Backend>,
                 array<index_t, Backend>>
      memory{allocate<node>(backend, room), allocate<polygon_slot>(backend, room),
             allocate<cut>(backend, 3 * room), starts};
  launch(cut_polyhedra, picked.size(), grid, values, iso, picked, memory, counts);
  return std::pair{memory.corners, starts};
}

/// Fills in the result's cells and counts, and returns the corners of its triangles.
template <class Backend, class Grid, class Values, class Level, class Surface>
array<cut, Backend> make_triangles(const Backend& backend, const Grid& grid, const Values& values,
                                   const Level& iso, Surface& result) {
  const auto tables = adapt(backend, host_case_tables());
  const auto picked = pick_cells(backend, grid, values, iso);
  auto plans = allocate<std::uint16_t>(backend, picked.size());
  auto starts = allocate<index_t>(backend, picked.size());
  auto skips = zeros<id_type>(backend, skipped::kinds);
  launch(count_triangles, picked.size(), tuning_for<Backend>{}, grid, values, iso, tables, picked,
         plans, starts, skips);

  const auto counts = to_host(skips);
  if (counts[skipped::unsupported] > 0) {
    throw error(std::to_string(counts[skipped::unsupported]) +
                " cells have too few points, or a type that is not in ferry::contour::cell_type");
  }
  result.non_finite_cells = counts[skipped::non_finite];
  result.flat_cells = counts[skipped::flat];
  if constexpr (structured<Grid>) result.flat_cells = flat_cell_count(lattice_of(grid));

  [[maybe_unused]] std::pair<array<cut, Backend>, array<index_t, Backend>> sections;
  if constexpr (unstructured<Grid>) {
    if (counts[skipped::polyhedra] > 0) {
      sections = make_sections(backend, grid, values, iso, picked, starts);
    }
  }
  const index_t triangles = exclusive_scan(starts, starts);
  if (3 * triangles >= largest<id_type>) {
    throw error("a surface of " + std::to_string(triangles) + " triangles is too large");
  }
  loose_triangles<array<cut, Backend>, array<id_type, Backend>> loose{
      allocate<cut>(backend, 3 * triangles), allocate<id_type>(backend, triangles)};
  launch(emit_triangles, picked.size(), tuning_for<Backend>{}, grid, values, iso, tables, picked,
         std::as_const(plans), std::as_const(starts), loose);
  if constexpr (unstructured<Grid>) {
    launch(emit_sections, sections.second.size(), grid.types, picked, std::as_const(sections.first),
           std::as_const(sections.second), std::as_const(starts), loose);
  }
  result.cells = loose.cells;
  return loose.corners;
}

}  // namespace detail

/// The `surface` on which `values`, a `float` or `double` for each point of `grid`, equal `iso`. It
/// is made where they live, and is the same for any number of threads. Ids are taken on trust.
/// Throws `shape_mismatch` if sizes disagree, and `error` for a cell of an unsupported type, an
/// isovalue that is not finite, or a surface of 2^31 / 3 triangles or more.
template <class Grid, class Values>
requires detail::unstructured<Grid> || detail::structured<Grid>
auto extract(const Grid& grid, const Values& values, double iso) {
  const auto level = detail::checked_level(grid, values, iso);
  const auto backend = get_backend(values);
  using backend_type = std::remove_const_t<decltype(backend)>;
  using real = decltype(detail::coordinate_of(grid));

  surface<array<real, backend_type>, array<std::int32_t, backend_type>> result{};
  const auto corners = detail::make_triangles(backend, grid, values, level, result);
  const auto firsts = detail::merge_corners(backend, corners, result.triangles);
  detail::make_points(backend, grid, values, level, corners, firsts, result);
  return result;
}

}  // namespace ferry::contour
