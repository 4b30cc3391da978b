// Runs the whole ferry-contour command, from its arguments to its exit status.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "tool/command/rank_group.hpp"

namespace ferry::contour::detail {

/// Runs ferry-contour and returns its exit status. Progress shows only if `err` is a terminal.
/// All of `ranks` call it with the same arguments, and only rank 0 prints.
int run(std::vector<std::string> arguments, std::ostream& out, std::ostream& err,
        bool err_is_terminal = false, const rank_group& ranks = {});

}  // namespace ferry::contour::detail
