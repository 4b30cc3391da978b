// hdf5_tool save|load FILE: Ferry's side of hdf5_test.py.
#include <cstdio>
#include <string_view>

#include "interop/hdf5_samples.hpp"

int main(int count, char** arguments) try {
  if (count != 3) return 2;
  if (std::string_view(arguments[1]) == "save") {
    ferry::hdf5::save(arguments[2], ferry_test::pinned());
    return 0;
  }
  std::puts(is_pinned(ferry::hdf5::load<ferry_test::Pinned>(arguments[2])) ? "same" : "different");
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
