// What a vendor's runtime tells about a device and about a kernel.
#pragma once

#include <array>
#include <cstddef>
#include <ferry/core/types/index.hpp>
#include <string>

namespace ferry::detail {

struct device_facts {
  std::string model;
  index_t memory = 0;
  int multiprocessors = 0;
  int lanes = 0;
  index_t group_size = 0;
  std::array<index_t, 3> grid_extents{};
  std::size_t shared_bytes = 0;  // without asking for more
  std::size_t most_shared_bytes = 0;
  bool has_pools = false;
};

struct kernel_facts {
  index_t group_size = 0;  // lower than the device's if the kernel needs many registers
  std::size_t own_shared_bytes = 0;
  std::size_t frame_bytes = 0;  // of stack, with the functions that it calls unless they recurse
};

}  // namespace ferry::detail
