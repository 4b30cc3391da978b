// Runs one launch.
#pragma once

#include <array>
#include <memory>
#include <random>
#include <vector>

#include "global_memory.hpp"
#include "sectors.hpp"
#include "thread.hpp"

namespace ptx {

using xyz = std::array<u32, 3>;

inline u64 volume(const xyz& size) { return u64{size[0]} * size[1] * size[2]; }

inline xyz position_in(const xyz& size, u64 rank) {
  return {static_cast<u32>(rank % size[0]), static_cast<u32>(rank / size[0] % size[1]),
          static_cast<u32>(rank / size[0] / size[1])};
}

struct launch {
  program* kernel;
  xyz blocks;
  xyz threads;
  std::size_t shared_bytes;
  std::vector<std::byte> parameters;   // as the device lays them out
  sector_counts* sectors = nullptr;    // null unless they are wanted
  const resources* machine = nullptr;  // null if the kernel cannot recurse, as its stack then fits
  std::size_t stack_bytes = 0;
};

// What all blocks of a launch share.
struct grid {
  const launch& shape;
  std::minstd_rand& random;
  global_memory memory{shape.kernel->has_read_only_loads};
  std::vector<std::unique_ptr<thread>> spare_threads{};
};

// The order of blocks and threads comes from `random`. Throws `fault` and `trap`.
void run_grid(const launch& shape, std::minstd_rand& random);

}  // namespace ptx
