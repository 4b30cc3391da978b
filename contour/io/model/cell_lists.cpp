// Builds cell lists from the sections of a PolyData, and from polyhedra that share a list of faces.
#include "io/model/cell_lists.hpp"

#include "io/model/cells.hpp"
#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

void check_lists(const number_lists& lists) {
  if (!lists.offsets.empty()) check_offsets(lists.offsets.as<std::int32_t>(), lists.values.size());
}

int poly_type(std::size_t kind, std::size_t size) {
  if (kind == 0) return size == 1 ? 1 : 2;
  if (kind == 1) return size == 2 ? 3 : 4;
  if (kind == 3) return cell_type::triangle_strip;
  return size == 3   ? cell_type::triangle
         : size == 4 ? cell_type::quadrilateral
                     : cell_type::polygon;
}

}  // namespace

void set_poly_cells(dataset& grid, const std::array<number_lists, 4>& kinds) {
  cell_list cells;
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    check_lists(kinds[kind]);
    for (count_t i = 0; i < kinds[kind].size(); ++i) {
      cells.add(poly_type(kind, kinds[kind][i].size()), kinds[kind][i]);
    }
  }
  cells.move_into(grid);
}

void set_shared_faces(dataset& grid, const number_lists& uses, const number_lists& faces) {
  check_lists(uses);
  check_lists(faces);
  cell_list cells;
  std::vector<std::int32_t> list;
  count_t copied = 0;
  for (count_t cell = 0; cell < grid.cell_count; ++cell) {
    if (grid.cell_type(cell) != cell_type::polyhedron) {
      cells.add(grid.cell_type(cell), grid.cell_ids(cell));
      continue;
    }
    list = {static_cast<std::int32_t>(uses[cell].size())};
    for (const std::int32_t face : uses[cell]) {
      if (face < 0 || face >= faces.size()) {
        fail("cell ", cell, " names face ", face, ", but there are ", faces.size());
      }
      if ((copied += std::ssize(faces[face])) > 2 * faces.values.size()) {
        fail("cell ", cell, ": faces are shared by more than two polyhedra");
      }
      list.push_back(static_cast<std::int32_t>(faces[face].size()));
      list.insert(list.end(), faces[face].begin(), faces[face].end());
    }
    cells.add(cell_type::polyhedron, list);
  }
  cells.move_into(grid);
}

}  // namespace ferry::contour::detail
