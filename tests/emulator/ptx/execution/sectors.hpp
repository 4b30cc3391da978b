// Counts the 32-byte sectors of global memory that warps touch.
#pragma once

#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "thread.hpp"

namespace ptx {

struct sector_count {
  u64 touched = 0;
  u64 fewest = 0;  // that could hold the bytes asked for
};

// By the start of the allocation.
using sector_counts = std::map<const void*, sector_count>;

// Threads run one at a time here. So a warp's request is taken to be what its threads access when
// they execute one instruction for the same time: the first, the second, and so on.
class warp_requests {
 public:
  void note(const instruction& by, u32 rank, const void* allocation, u64 address,
            std::size_t bytes) {
    const u64 turn = turns_[{&by, rank}]++;
    requests_[{&by, rank / warp_lanes, turn, allocation}].emplace_back(address, bytes);
  }

  // When the block has ended.
  void move_to(sector_counts& totals);

 private:
  std::map<std::pair<const instruction*, u32>, u64> turns_;
  std::map<std::tuple<const instruction*, u32, u64, const void*>, std::vector<std::pair<u64, u64>>>
      requests_;
};

}  // namespace ptx
