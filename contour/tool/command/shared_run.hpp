// A run in which ranks share out the pieces of a .pvtu.
#pragma once

#include <string>
#include <vector>

#include "tool/command/options.hpp"
#include "tool/command/rank_group.hpp"

namespace ferry::contour::detail {

/// All ranks must call this function. It contours each piece by itself, writes the `.pvtp` if there
/// is an output, and returns the text for standard output. Any other input is one piece. If a rank
/// fails, all throw its message.
std::string run_shared(const options& chosen, const rank_group& ranks,
                       std::vector<std::string>& warnings);

}  // namespace ferry::contour::detail
