#include "global_memory.hpp"

#include "../fault.hpp"

namespace ptx {

std::size_t global_memory::find(u64 address, std::size_t bytes) {
  auto found = by_start_.lower_bound(address);
  if (found == by_start_.end() || !known_[found->second].holds(address, 1)) {
    const device::allocation fresh = device::find(address);
    // calloc leaves the pages of a large array untouched until they are used.
    void* const history = keeps_history_ ? std::calloc(fresh.bytes, 1) : nullptr;
    known_.push_back({fresh, {static_cast<u8*>(history), &std::free}});
    found = by_start_.insert_or_assign(reinterpret_cast<u64>(fresh.start), known_.size() - 1).first;
  }
  const allocation& around = known_[found->second];
  if (!around.holds(address, bytes)) {
    fail("out of range: ", bytes, " bytes at offset ", address - found->first,
         " of an allocation of ", around.bytes);
  }
  return found->second;
}

void global_memory::forget(const void* start) {
  const auto found = by_start_.find(reinterpret_cast<u64>(start));
  if (found == by_start_.end()) return;
  known_[found->second].bytes = 0;
  by_start_.erase(found);
}

void global_memory::refuse_read_only() {
  fail("a read-only load (ld.global.nc) of memory that the same launch writes");
}

}  // namespace ptx
