// Turns a file's grid and fields into what the kernels take.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/model/dataset.hpp"
#include "tool/command/options.hpp"

namespace ferry::contour::detail {

struct prepared_input {
  dataset grid;  // linear cells and polyhedra, with only the fields to carry over
  std::string name;
  column values;                      // of the coordinates' type, unless `can_stay_small`
  std::vector<std::int32_t> parents;  // after subdivision, each cell's number in the file
  std::vector<bool> dropped;          // the file's ghost cells, if it has any
  bool has_hidden_points = false;
};

prepared_input prepare(dataset grid, const options& chosen);

}  // namespace ferry::contour::detail
