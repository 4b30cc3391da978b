// The processes that run one command together.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/join/layout.hpp"

namespace ferry::contour::detail {

/// What a rank has found out so far about its share of the pieces.
struct rank_report {
  std::string failure;
  std::vector<std::string> warnings;
  interval range;                    // on the cells of the highest dimension
  int dimension = 0;                 // the highest dimension of any cell
  std::vector<mesh_layout> layouts;  // one for each piece that has points
  std::vector<count_t> triangles;    // for each isovalue
  measures surface;
  count_t cells = 0;
  double read_seconds = 0;
  double adapt_seconds = 0;
  double contour_seconds = 0;
  double write_seconds = 0;
};

/// The ranks that run the command. The default is one process alone.
struct rank_group {
  int rank = 0;
  int size = 1;

  /// Returns every rank's report, in the order of the ranks. All ranks must call it.
  std::function<std::vector<rank_report>(const rank_report&)> exchange =
      [](const rank_report& own) { return std::vector{own}; };
};

}  // namespace ferry::contour::detail
