// Turns a file's grid and fields into what the kernels take.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/model/mesh.hpp"
#include "tool/command/options.hpp"

namespace ferry::contour::detail {

struct prepared_input {
  dataset grid;  // linear cells and polyhedra, with only the fields to carry over
  std::string name;
  column values;                      // of the coordinates' type, unless `can_stay_small`
  std::vector<std::int32_t> parents;  // after subdivision, each cell's number in the file
  std::vector<bool> dropped;          // the file's ghost cells, if it has any
  bool has_hidden_points = false;

  bool is_dropped(count_t cell) const {
    return !dropped.empty() && dropped[parents.empty() ? cell : parents[cell]];
  }
};

prepared_input prepare(dataset grid, const options& chosen);

/// The range of the values on the cells that are contoured: not those that are ghosts, have too few
/// dimensions or touch a NaN.
interval contoured_range(const prepared_input& input);

}  // namespace ferry::contour::detail
