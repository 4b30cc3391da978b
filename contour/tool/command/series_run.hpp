// Contours the steps of a time series, one at a time.
#pragma once

#include <string>
#include <vector>

#include "io/read/collection.hpp"
#include "tool/command/options.hpp"
#include "tool/report/progress.hpp"

namespace ferry::contour::detail {

/// The steps that --steps names, in order. Throws if it names a step that does not exist.
std::vector<time_step> choose_steps(const options& chosen, const std::vector<time_step>& steps);

/// Writes an output for each chosen step and a `.pvd` that lists them, all or none, and returns the
/// text for standard output. Without `steps`, the input is the one step.
std::string run_series(const options& chosen, const std::vector<time_step>& steps,
                       std::vector<std::string>& warnings, progress_line& progress);

}  // namespace ferry::contour::detail
