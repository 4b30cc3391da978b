// Contour lines of two-dimensional grids.
#pragma once

#include <cstdint>
#include <ferry/contour/detail/merge.hpp>
#include <ferry/contour/detail/plane.hpp>
#include <ferry/contour/detail/points.hpp>
#include <ferry/contour/detail/segments.hpp>
#include <type_traits>

namespace ferry::contour {

/// Segments with shared points. `extract_lines` returns the arrays on the back end of its input,
/// and `ferry::to_host` turns them into vectors.
template <class Reals, class Ids>
struct lines {
  Reals points;   ///< x, y and z of each point
  Ids segments;   ///< two point ids each; in an anticlockwise cell, higher values lie to the left
  Ids edges;      ///< as in `surface`
  Reals weights;  ///< as in `surface`
  Ids cells;      ///< for each segment, the cell that it lies in

  index_t thin_cells = 0;        ///< cells of an unstructured grid skipped as points or curves
  index_t non_finite_cells = 0;  ///< cells skipped because they touch a NaN or an infinity
};

/// The `lines` on which `values` equal `iso`, for a grid of two-dimensional cells or a structured
/// grid that is one point thick. The grid need not be flat. Promises and throws what `extract`
/// does, and throws `error` for a grid with a volume.
template <class Grid, class Values>
  requires detail::unstructured<Grid> || detail::structured<Grid>
auto extract_lines(const Grid& grid, const Values& values, double iso) {
  const auto level = detail::checked_level(grid, values, iso);
  const auto backend = get_backend(values);
  using backend_type = std::remove_const_t<decltype(backend)>;
  using real = decltype(detail::coordinate_of(grid));

  lines<array<real, backend_type>, array<std::int32_t, backend_type>> result{};
  if constexpr (detail::structured<Grid>) {
    detail::make_plane_lines(backend, grid, values, level, result);
  } else {
    auto ends = detail::make_segments(backend, grid, values, level, result);
    auto report = detail::make_report(backend, ends.cells.size());
    detail::make_points(backend, grid, values, level, ends, 2, report, result, result.segments);
  }
  return result;
}

}  // namespace ferry::contour
