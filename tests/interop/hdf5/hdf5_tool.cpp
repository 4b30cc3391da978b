// hdf5_tool save|load|save-run|load-run FILE: Ferry's side of hdf5_test.py.
#include <cstdio>
#include <string_view>

#include "interop/hdf5/classes.hpp"
#include "interop/hdf5/samples.hpp"

int main(int count, char** arguments) try {
  namespace hdf5 = ferry::hdf5;
  namespace stored = ferry_test::stored;
  if (count != 3) return 2;
  const std::string_view command = arguments[1];
  const char* const path = arguments[2];
  if (command == "save") {
    hdf5::save(path, ferry_test::pinned());
  } else if (command == "save-run") {
    hdf5::save(path, stored::run());
  } else {
    const bool same = command == "load" ? is_pinned(hdf5::load<ferry_test::Pinned>(path))
                                        : is_run(hdf5::load<stored::Run>(path));
    std::puts(same ? "same" : "different");
  }
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
