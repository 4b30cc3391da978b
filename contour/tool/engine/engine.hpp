// Contours a dataset on the back end of a given name. Its callers need no device compiler.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "io/model/dataset.hpp"

namespace ferry::contour::detail {

/// One isovalue's `surface` or `lines`, back on the host.
struct level_set {
  double iso = 0;
  column points;
  column corners;  // of triangles or segments
  column edges;
  column weights;
  column cells;
};

struct extraction {
  std::vector<level_set> level_sets;
  count_t flat_cells = 0;  // cells skipped for having too few dimensions
  count_t non_finite_cells = 0;
  double adapt_seconds = 0;    // to the back end and back
  double contour_seconds = 0;  // summed over the isovalues, in the best of the runs
};

/// The name of the back end that `name` stands for. Throws if that cannot be used.
std::string resolve_backend(const std::string& name);

/// Contours `repeat` times over, and calls `starting` with the number of each extraction.
extraction run_extraction(const std::string& backend, const dataset& grid, const column& values,
                          std::span<const double> isovalues, int repeat,
                          const std::function<void(count_t)>& starting);

}  // namespace ferry::contour::detail
