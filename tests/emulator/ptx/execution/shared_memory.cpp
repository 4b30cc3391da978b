#include "shared_memory.hpp"

#include <algorithm>

#include "../fault.hpp"

namespace ptx {

shared_memory::shared_memory(const program& kernel, std::size_t launch_bytes, u32 threads) {
  const auto add = [&](extent place) {
    regions_.push_back(
        {place.offset, std::vector<std::byte>(place.bytes), std::vector<history>(place.bytes)});
  };
  for (const auto& [name, place] : kernel.shared_variables) add(place);
  if (launch_bytes > 0) add({program::launch_shared_offset, launch_bytes});
  if (!regions_.empty()) synchronised_.resize(threads);
}

void shared_memory::reset() {
  for (region& each : regions_) std::ranges::fill(each.bytes, std::byte{0xCD});
  pass_block_barrier();
}

void shared_memory::pass_warp_barrier(u32 warp, u32 lanes) {
  if (regions_.empty()) return;
  const auto for_each_lane = [&](const auto& f) {
    for (u32 rest = lanes; rest != 0; rest &= rest - 1) f(static_cast<u32>(std::countr_zero(rest)));
  };
  ++time_;
  std::array<u32, warp_lanes> joined{};
  for_each_lane([&](u32 lane) {
    const auto& known = synchronised_[warp * warp_lanes + lane];
    for (u32 other = 0; other < warp_lanes; ++other)
      joined[other] = std::max(joined[other], known[other]);
    joined[lane] = time_;
  });
  for_each_lane([&](u32 lane) { synchronised_[warp * warp_lanes + lane] = joined; });
}

inline bool shared_memory::precedes(const access& earlier, u32 rank) const {
  return earlier.time < barrier_time_ || earlier.rank == rank ||
         (earlier.rank / warp_lanes == rank / warp_lanes &&
          earlier.time < synchronised_[rank][earlier.rank % warp_lanes]);
}

inline void shared_memory::check(const access& earlier, const char* what, const access& now,
                                 bool writes) const {
  if (precedes(earlier, now.rank) || (earlier.atomic && now.atomic)) return;
  fail("a race on shared memory: this thread ", writes ? "writes" : "reads", " what thread ",
       earlier.rank, ' ', what, ", with no barrier between");
}

std::byte* shared_memory::reach(u32 address, std::size_t bytes, u32 rank, bool writes,
                                bool atomic) {
  const auto found = std::ranges::find_if(regions_, [&](const region& each) {
    return address >= each.offset && address + bytes <= each.offset + each.bytes.size();
  });
  if (found == regions_.end()) fail("out of range: the address is in no shared variable");
  const std::size_t offset = address - found->offset;
  const access now{time_, static_cast<u16>(rank), atomic};
  for (std::size_t i = 0; i < bytes; ++i) {
    history& past = found->histories[offset + i];
    check(past.write, "wrote", now, writes);
    if (writes) {
      check(past.read, "read", now, writes);
      check(past.other_read, "read", now, writes);
      past.write = now;
      continue;
    }
    if (!precedes(past.read, rank) &&
        (precedes(past.other_read, rank) || past.read.rank / warp_lanes != rank / warp_lanes)) {
      past.other_read = past.read;
    }
    past.read = now;
  }
  return &found->bytes[offset];
}

}  // namespace ptx
