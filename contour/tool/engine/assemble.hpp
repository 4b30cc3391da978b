// Makes one mesh, with its fields, of the isovalues' surfaces.
#pragma once

#include <vector>

#include "io/model/mesh.hpp"
#include "tool/engine/engine.hpp"
#include "tool/prepare/prepare.hpp"

namespace ferry::contour::detail {

/// Leaves out the triangles of ghost cells. Point fields are interpolated, and cell fields copied.
mesh assemble(const problem& input, std::vector<sheet> sheets);

}  // namespace ferry::contour::detail
