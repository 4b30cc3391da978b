// Converts the other cell layouts that files use to the layout of `unstructured_grid`.
#pragma once

#include <array>

#include "io/model/dataset.hpp"

namespace ferry::contour::detail {

/// Lists of numbers, as int32. List `i` runs from `offsets[i]` up to `offsets[i + 1]`.
struct number_lists {
  column offsets;
  column values;

  count_t size() const { return std::max<count_t>(0, offsets.size() - 1); }
  std::span<const std::int32_t> operator[](count_t i) const {
    const auto starts = offsets.as<std::int32_t>();
    return values.as<std::int32_t>().subspan(starts[i], starts[i + 1] - starts[i]);
  }
};

/// Sets the cells of a PolyData from its vertices, lines, polygons and strips.
void set_poly_cells(dataset& grid, const std::array<number_lists, 4>& kinds);

/// Replaces each polyhedron's ids by its faces. `uses[cell]` lists their indices in `faces`.
void set_shared_faces(dataset& grid, const number_lists& uses, const number_lists& faces);

}  // namespace ferry::contour::detail
