// Makes one grid of blocks, which may differ in their kinds and their fields.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/model/dataset.hpp"

namespace ferry::contour::detail {

struct block {
  std::string name;  // for messages
  dataset grid;
  count_t hierarchy = 0;  // above 0 and the same for all boxes of one AMR hierarchy
};

/// Several blocks become the pieces of an unstructured grid. Those without the `needed` field are
/// left out with a warning, unless all are. Any other field is NaN where a block lacks it. The
/// cells of an AMR box that a finer box covers are left out.
dataset join_blocks(std::vector<block> blocks, const std::optional<std::string>& needed);

}  // namespace ferry::contour::detail
