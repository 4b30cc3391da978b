// What VTK's cell types are, and the checks that make a file's cells safe to index with.
#pragma once

#include <cstdint>
#include <ferry/contour/grids.hpp>
#include <span>
#include <string>

#include "io/model/dataset.hpp"

namespace ferry::contour::detail {

/// The limit on a polyhedron's list of faces, as tracing them takes more than linear time.
inline constexpr count_t max_polyhedron_ids = 1 << 12;

/// A name such as "quadratic wedge".
std::string cell_type_name(int type);

inline constexpr int convex_set_type = 41;

/// 3 for a volume or an unknown type, 2 for a surface, and 1 for a curve or a point.
int cell_dimension(int type);

/// Whether cells of this type can be contoured, in a grid whose cells have no more dimensions.
bool can_contour(int type);

/// Calls `visit` with the point ids of each face in a polyhedron's list. The list must have passed
/// `check_cells`.
template <class Id>
void for_each_face(std::span<Id> list, const auto& visit) {
  for (std::size_t at = 1; at < list.size(); at += 1 + list[at]) {
    visit(list.subspan(at + 1, list[at]));
  }
}

/// Calls `visit` with each point id of a cell; for a polyhedron, once for each face that has it.
template <class Id>
void for_each_point(int type, std::span<Id> ids, const auto& visit) {
  const auto visit_all = [&](std::span<Id> some) {
    for (Id& id : some) visit(id);
  };
  if (type == cell_type::polyhedron) return for_each_face(ids, visit_all);
  visit_all(ids);
}

/// Like `for_each_point`, for a cell of any grid. A structured cell's points are in the order of a
/// pixel or a voxel.
void for_each_cell_point(const dataset& grid, count_t cell, const auto& visit) {
  if (grid.kind == grid_kind::unstructured) {
    return for_each_point(grid.cell_type(cell), grid.cell_ids(cell), visit);
  }
  const triple& size = grid.dimensions;
  const triple cells = grid.cell_dimensions();
  const count_t row = cell / cells[0];
  const count_t lowest = cell % cells[0] + size[0] * (row % cells[1] + size[1] * (row / cells[1]));
  for (int k = 0; k < 8; ++k) {
    if (k % 2 < size[0] && k / 2 % 2 < size[1] && k / 4 < size[2]) {
      visit(static_cast<std::int32_t>(lowest + k % 2 + size[0] * (k / 2 % 2 + size[1] * (k / 4))));
    }
  }
}

/// Whether a cell has the `dimension` of its grid.
inline bool is_full_cell(const dataset& grid, count_t cell, int dimension) {
  return grid.kind != grid_kind::unstructured || cell_dimension(grid.cell_type(cell)) == dimension;
}

/// Reverses a polyhedron's faces until the two that share an edge run along it in opposite
/// directions. Throws unless they close it.
void wind_faces_alike(std::span<std::int32_t> list);

/// Throws unless the offsets rise from 0 to the number of point ids.
void check_offsets(std::span<const std::int32_t> offsets, count_t id_count);

/// Throws unless every cell has enough points, all of which exist. Drops surplus ids, and winds the
/// faces of each polyhedron alike. The first cell that cannot be contoured sets the grid's
/// `refusal`.
void check_cells(dataset& grid);

/// Throws unless every two-dimensional cell has a supported type and size. Only a grid without a
/// volume needs this check, as any other grid skips those cells.
void check_flat_cells(const dataset& grid);

/// "cell 3 (wedge)", for a message.
std::string cell_place(const dataset& grid, count_t cell);

/// If all cells have one type of a fixed size, drops the offsets and keeps a single type.
void compact_cells(dataset& grid);

}  // namespace ferry::contour::detail
