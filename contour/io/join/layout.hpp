// Gives the surfaces of several pieces the same arrays, and joins them.
#pragma once

#include <string>
#include <vector>

#include "io/model/mesh.hpp"

namespace ferry::contour::detail {

/// An array of a surface, without its values.
struct array_layout {
  std::string name;
  count_t components = 1;
  number_type type = number_type::float32;
};

/// What the pieces of a `.pvtp` must have in common.
struct mesh_layout {
  number_type points = number_type::float32;
  std::vector<array_layout> point_fields;
  std::vector<array_layout> cell_fields;
};

mesh_layout layout_of(const mesh& surface);

/// The arrays that all of `layouts` have, in types that hold each one's values. Others are dropped
/// with a warning. Throws if the contoured fields differ.
mesh_layout common_layout(const std::vector<mesh_layout>& layouts,
                          std::vector<std::string>& warnings);

/// Concatenates one or more `parts`, keeping the arrays of `layout`. No points are merged.
mesh join_meshes(std::vector<mesh> parts, const mesh_layout& layout);

}  // namespace ferry::contour::detail
