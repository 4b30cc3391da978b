// Contours one grid in one process: a whole file, or a step of a series.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/read/collection.hpp"
#include "io/write/output_file.hpp"
#include "io/write/write.hpp"
#include "tool/command/options.hpp"
#include "tool/report/report.hpp"

namespace ferry::contour::detail {

struct single_run {
  const options& chosen;
  const time_step* step;  // or null for a file that is no series
  std::vector<std::string>& warnings;
  std::function<void(const std::string& activity)> show;

  /// The range of the field that would be contoured.
  interval field_range() const;

  /// Contours the grid and completes `record`, in which the caller has set the back end and any
  /// isovalues that are already chosen. Writes to `file` if there is one, and leaves the commit to
  /// the caller.
  measures operator()(run_record& record, output_file* file, output_format format) const;
};

}  // namespace ferry::contour::detail
