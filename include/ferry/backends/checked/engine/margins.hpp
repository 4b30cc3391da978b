// The bytes on both sides of each array that a kernel uses through a pointer, which tests no index.
//
// One more run fills them with a pattern. If that run changes a byte of it, the kernel writes out
// of range, and if it has another result, the kernel reads out of range.
#pragma once

#include <algorithm>
#include <cstring>
#include <ferry/backends/checked/engine/runner.hpp>
#include <string>

namespace ferry::detail::checked {

class margins {
 public:
  static constexpr byte pattern = 0x41;  // as any type of number, large enough to show in a sum

  // Whether the kernel has asked for all of an argument's plain elements at once, as data() does.
  static bool is_lent(const region_map::region& r, const runner& runs) {
    if (r.holder == nullptr || r.rank == 0 || r.count == 0 || r.element->refers) return false;
    const footprint* const place = runs.footprint_at(r.data, r.bytes());
    return place != nullptr && !place->local && place->widest_use >= r.bytes();
  }

  // A margin ends where the memory does, and where other elements that the kernel may use begin.
  FERRY_DETAIL_RARE margins(const region_map& direct, const region_map& whole, const runner& runs) {
    for (const region_map::region& r : direct.regions()) {
      if (!is_lent(r, runs)) continue;
      const footprint& place = *runs.footprint_at(r.data, r.bytes());
      const allocation& block = place.block;
      const std::uintptr_t first = to_uintptr(r.data);
      const std::uintptr_t end = first + r.bytes();
      const std::span<std::byte> open = block.storage.between_guards();
      std::uintptr_t low = to_uintptr(open.empty() ? block.storage.data() : open.data());
      std::uintptr_t high = std::min(low + std::max(open.size(), block.bytes), end + most_bytes);
      low = std::max(low, first - most_bytes);
      const auto keep_clear = [&](const void* data, std::size_t bytes) {
        const std::uintptr_t start = to_uintptr(data);
        if (bytes > 0 && start < first) low = std::max(low, std::min(first, start + bytes));
        if (bytes > 0 && start + bytes > end) high = std::min(high, std::max(end, start));
      };
      for (const region_map::region& other : whole.regions()) keep_clear(other.data, other.bytes());
      if (place.has_other_pointers) keep_clear(block.data, block.bytes);
      add(r, end, high);
      add(r, low, first);
    }
  }

  std::size_t bytes() const { return saved_.size(); }

  // Fills the first `count` bytes of all the margins, taken end to end, until `restore`.
  FERRY_DETAIL_RARE void fill(std::size_t count) {
    for (const margin& m : all_) std::memcpy(&saved_[m.position], m.first, m.bytes);
    for (const margin& m : all_)
      std::memset(m.first, pattern, std::min(m.bytes, count - std::min(count, m.position)));
  }

  FERRY_DETAIL_RARE void restore() {
    for (const margin& m : all_) std::memcpy(m.first, &saved_[m.position], m.bytes);
  }

  // The position of the first byte that has lost the pattern, or bytes().
  FERRY_DETAIL_RARE std::size_t first_written() const {
    for (const margin& m : all_) {
      for (std::size_t i = 0; i < m.bytes; ++i) {
        if (m.first[i] != pattern) return m.position + i;
      }
    }
    return bytes();
  }

  const byte* address_of(std::size_t position) const {
    const margin& m = around(position);
    return m.first + (position - m.position);
  }

  FERRY_DETAIL_RARE std::string name(const region_map& direct, std::size_t position) const {
    return direct.name_outside(*around(position).array, address_of(position));
  }

 private:
  static constexpr std::size_t most_bytes = 256;

  struct margin {
    const region_map::region* array;
    byte* first;
    std::size_t bytes;
    std::size_t position;
  };

  FERRY_DETAIL_RARE void add(const region_map::region& array, std::uintptr_t first,
                             std::uintptr_t end) {
    if (first >= end) return;
    all_.push_back({&array, std::bit_cast<byte*>(first), end - first, bytes()});
    saved_.extend(end - first);
  }

  const margin& around(std::size_t position) const {
    const margin* m = all_.begin();
    while (position >= m->position + m->bytes) ++m;
    return *m;
  }

  growable<margin> all_;
  growable<byte> saved_;
};

}  // namespace ferry::detail::checked
