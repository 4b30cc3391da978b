// A block's shared memory: its bounds, and the races on it.
#pragma once

#include <array>
#include <vector>

#include "thread.hpp"

namespace ptx {

// Two threads race if they touch one byte with no barrier between, one of them writes, and not both
// accesses are atomic or volatile. Block and warp barriers give order; fences and shuffles do not.
class shared_memory {
 public:
  shared_memory(const program& kernel, std::size_t launch_bytes, u32 threads);

  // For a new block: fills it with garbage, and forgets all accesses.
  void reset();

  // Throws `fault`.
  std::byte* reach(u32 address, std::size_t bytes, u32 rank, bool writes, bool atomic);

  void pass_block_barrier() { barrier_time_ = ++time_; }
  void pass_warp_barrier(u32 warp, u32 lanes);

 private:
  struct access {
    u32 time = 0;
    u16 rank = 0;
    bool atomic = false;

    bool operator==(const access&) const = default;
  };

  // Of many readers it keeps the last, and the one that a later writer is least likely to follow.
  struct history {
    access write;
    access read;
    access other_read;
  };

  struct region {
    std::size_t offset;
    std::vector<std::byte> bytes;
    std::vector<history> histories;
  };

  bool precedes(const access& earlier, u32 rank) const;
  void check(const access& earlier, const char* what, const access& now, bool writes) const;

  std::vector<region> regions_;
  u32 time_ = 0;
  u32 barrier_time_ = 0;
  // For each thread and each lane of its warp: the time before which that lane's accesses are done.
  std::vector<std::array<u32, warp_lanes>> synchronised_;
};

}  // namespace ptx
