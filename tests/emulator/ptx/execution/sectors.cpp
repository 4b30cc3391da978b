#include "sectors.hpp"

#include <algorithm>

namespace ptx {

// An access is aligned to its size, so it lies in one sector and overlaps only its equals.
void warp_requests::move_to(sector_counts& totals) {
  constexpr u64 sector_bytes = 32;
  for (auto& [request, accesses] : requests_) {
    std::sort(accesses.begin(), accesses.end());
    accesses.erase(std::unique(accesses.begin(), accesses.end()), accesses.end());
    sector_count& total = totals[std::get<const void*>(request)];
    u64 last_sector = ~u64{0};
    u64 all_bytes = 0;
    for (const auto& [address, bytes] : accesses) {
      if (std::exchange(last_sector, address / sector_bytes) != address / sector_bytes)
        ++total.touched;
      all_bytes += bytes;
    }
    total.fewest += (all_bytes + sector_bytes - 1) / sector_bytes;
  }
  requests_.clear();
  turns_.clear();
}

}  // namespace ptx
