// The whole command.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "tool/command/team.hpp"

namespace ferry::contour::detail {

/// Runs ferry-contour and returns its exit status. Progress shows only if `err` is a terminal.
/// All of `ranks` call it with the same arguments, and only rank 0 prints.
int run(std::vector<std::string> arguments, std::ostream& out, std::ostream& err,
        bool err_is_terminal = false, const team& ranks = {});

}  // namespace ferry::contour::detail
