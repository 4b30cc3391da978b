// Makes one mesh, with its fields, of the isovalues' surfaces.
#pragma once

#include <vector>

#include "io/model/mesh.hpp"
#include "tool/engine/engine.hpp"
#include "tool/prepare/prepare.hpp"

namespace ferry::contour::detail {

/// Joins the level sets, leaving out the triangles of ghost cells. Point fields are interpolated,
/// and cell fields are copied.
mesh assemble(const prepared_input& input, std::vector<level_set> level_sets);

}  // namespace ferry::contour::detail
