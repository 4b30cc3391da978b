// What a program can learn from the emulator about its launches, where counts stand in for times.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace emulator {

// Of 32 bytes, summed over all warps' loads, stores and atomics.
struct sectors {
  std::uint64_t touched = 0;
  std::uint64_t fewest = 0;  // that could hold the bytes which each of those asked for
};

struct launch_traffic {
  std::string kernel;                          // mangled
  std::map<const void*, sectors> allocations;  // by their first address
};

// Launches are appended as they run, until this is called with null. It slows them down.
void record_traffic(std::vector<launch_traffic>* launches);

// How often the host has had to wait for work that had not run.
std::size_t waits();

// How often threads have executed these, in all launches so far.
struct executions {
  std::uint64_t fences = 0;
  std::uint64_t compare_swaps = 0;
};
executions& executed();

}  // namespace emulator
