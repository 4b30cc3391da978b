// Global memory as one launch sees it: bounds, and the rule for read-only loads.
#pragma once

#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <vector>

#include "../parsing/module.hpp"

namespace ptx {

enum class use : u8 { read = 0, read_only = 1, write = 2 };

class global_memory {
 public:
  explicit global_memory(bool has_read_only_loads) : keeps_history_(has_read_only_loads) {}

  // `guess` is the caller's to keep between calls. Throws `fault`.
  std::byte* reach(u64 address, std::size_t bytes, use kind, std::size_t& guess) {
    if (guess >= known_.size() || !known_[guess].holds(address, bytes))
      guess = find(address, bytes);
    const allocation& found = known_[guess];
    const std::size_t offset = address - reinterpret_cast<u64>(found.start);
    if (keeps_history_ && kind != use::read) {
      u8* const history = found.history.get() + offset;
      u8 all = 0;
      for (std::size_t i = 0; i < bytes; ++i) all |= history[i] |= static_cast<u8>(kind);
      if (all == (static_cast<u8>(use::read_only) | static_cast<u8>(use::write)))
        refuse_read_only();
    }
    return found.start + offset;
  }

  const void* start_of(std::size_t guess) const { return known_[guess].start; }

  // After the kernel itself has freed memory.
  void forget(const void* start);

 private:
  struct allocation : device::allocation {
    std::unique_ptr<u8, decltype(&std::free)> history;  // each byte's uses, or'ed together

    bool holds(u64 address, std::size_t length) const {
      const u64 offset = address - reinterpret_cast<u64>(start);
      return offset < bytes && offset + length <= bytes;
    }
  };

  std::size_t find(u64 address, std::size_t bytes);
  [[noreturn]] static void refuse_read_only();

  bool keeps_history_;
  std::vector<allocation> known_;
  std::map<u64, std::size_t, std::greater<>> by_start_;
};

}  // namespace ptx
