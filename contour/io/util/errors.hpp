// The tool's errors about its input. A message is a cause with its places in front, outermost
// first.
#pragma once

#include <stdexcept>
#include <string_view>

#include "io/util/text.hpp"

namespace ferry::contour::detail {

struct input_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn]] void fail(const auto&... parts) { throw input_error(join(parts...)); }

/// The warning for an array that is longer than needed.
std::string surplus_text(std::string_view place, auto found, auto needed) {
  return join(place, ": it has ", found, " values, but needs ", needed,
              ". The first ones are used");
}

/// Calls `work`, and puts `place` in front of any `input_error` that it throws.
decltype(auto) within(std::string_view place, const auto& work) {
  try {
    return work();
  } catch (const input_error& error) {
    fail(place, ": ", error.what());
  }
}

}  // namespace ferry::contour::detail
