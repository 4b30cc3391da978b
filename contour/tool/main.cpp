// The entry point of ferry-contour.
#include <unistd.h>

#include <iostream>

#include "io/util/signals.hpp"
#include "tool/command/run.hpp"

int main(int argc, char** argv) {
  ferry::contour::detail::handle_fatal_signals();
  return ferry::contour::detail::run({argv + 1, argv + argc}, std::cout, std::cerr,
                                     isatty(STDERR_FILENO) != 0);
}
