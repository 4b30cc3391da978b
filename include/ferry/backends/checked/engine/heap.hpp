// The checked back end's memory: which blocks exist, which were freed, and which bytes are unset.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ferry/backends/checked/engine/guarded_buffer.hpp>
#include <ferry/backends/checked/engine/launch.hpp>
#include <ferry/core/host/growable.hpp>
#include <ferry/core/host/host_memory.hpp>
#include <ferry/core/util/address_map.hpp>

namespace ferry::detail::checked {

// What unset bytes hold between launches: -1 as an integer, and NaN as a float.
inline constexpr byte unset_poison = 0xff;
inline constexpr byte freed_poison = 0xdd;

struct allocation {
  allocation(std::size_t size, std::size_t alignment, bool guarded)
      : storage(size, alignment, guarded),
        data(reinterpret_cast<byte*>(storage.data())),
        bytes(size),
        unset_count(size) {
    std::memset(data, unset_poison, bytes);
    std::memset(unset.extend(bytes), unset_poison, bytes);
  }

  std::size_t offset_of(const void* address) const {
    return to_uintptr(address) - to_uintptr(data);
  }

  bool holds(const void* address, std::size_t size) const {
    return offset_of(address) < bytes && size <= bytes - offset_of(address);
  }

  // Copies `flags` into `unset`. Null `flags` marks all `size` bytes as set.
  void assign_unset(std::size_t offset, std::size_t size, const byte* flags) {
    if (flags == nullptr && (size == bytes || unset.empty())) return set_all();
    if (unset.empty()) unset.extend(bytes);
    for (std::size_t i = 0; i < size; ++i) {
      const byte flag = flags != nullptr ? flags[i] : 0;
      unset_count = unset_count - (unset[offset + i] & 1U) + (flag & 1U);
      unset[offset + i] = flag;
    }
    if (unset_count == 0) set_all();
  }

  FERRY_DETAIL_RARE void set_all() {
    unset = growable<byte>();
    unset_count = 0;
  }

  guarded_buffer storage;
  byte* data;
  std::size_t bytes;
  growable<byte> unset;  // 0xff for each byte that was never set, else 0; empty if there is none
  std::size_t unset_count;
  bool freed = false;
  growable<redzone> redzones;
};

// Not thread-safe: the queue's lock guards it.
class heap {
 public:
  FERRY_DETAIL_RARE void* allocate(std::size_t bytes, std::size_t alignment) {
    allocation fresh(bytes, alignment, guarded_count_ < most_guarded);
    byte* const data = fresh.data;
    if (blocks_.add(to_uintptr(data), std::move(fresh)).storage.has_guards()) ++guarded_count_;
    return data;
  }

  // The block stays known for a while, so that a late use is recognised and harms nothing.
  FERRY_DETAIL_RARE void release(void* data) noexcept {
    allocation& block = *around(data);
    if (block.bytes > quarantine_bytes) return erase(block);
    while (freed_count_ == quarantine_blocks || freed_bytes_ + block.bytes > quarantine_bytes) {
      forget_oldest();
    }
    block.freed = true;
    block.set_all();
    std::memset(data, freed_poison, block.bytes);
    freed_[(oldest_ + freed_count_++) % quarantine_blocks] = to_uintptr(data);
    freed_bytes_ += block.bytes;
  }

  void forget_freed() noexcept {
    while (freed_count_ > 0) forget_oldest();
  }

  // The block, live or freed, in which an address lies. Null for the host's memory.
  [[gnu::noinline]] allocation* around(std::uintptr_t address) {
    allocation* const block = blocks_.at_or_before(address);
    return block != nullptr && address - to_uintptr(block->data) < block->bytes ? block : nullptr;
  }
  allocation* around(const void* address) { return around(to_uintptr(address)); }

  // Returns the block in whose guard pages a crash at this address lies, or null.
  const allocation* overrun_at(const void* address) {
    const allocation* const block = blocks_.at_or_before(to_uintptr(address));
    return block != nullptr && block->storage.covers(address) ? block : nullptr;
  }

  // Returns the reason why a kernel may not use these bytes, or null if it may.
  [[gnu::noinline]] const char* objection(const void* address, std::size_t bytes) {
    const allocation* block = around(address);
    if (block == nullptr) {
      return "is host memory, which a GPU cannot reach. Move it with ferry::adapt";
    }
    if (block->freed) return "is memory that was freed";
    return block->holds(address, bytes) ? nullptr : "runs past the end of its allocation";
  }

 private:
  static constexpr std::size_t quarantine_bytes = std::size_t{32} << 20;
  static constexpr std::size_t quarantine_blocks = 256;
  // A guarded block takes up to three of the process's mappings, of which Linux allows 65,530.
  static constexpr std::size_t most_guarded = 4096;

  FERRY_DETAIL_RARE void erase(const allocation& block) noexcept {
    if (block.storage.has_guards()) --guarded_count_;
    blocks_.erase(to_uintptr(block.data));
  }

  FERRY_DETAIL_RARE void forget_oldest() noexcept {
    freed_bytes_ -= around(freed_[oldest_])->bytes;
    erase(*around(freed_[oldest_]));
    oldest_ = (oldest_ + 1) % quarantine_blocks;
    --freed_count_;
  }

  address_map<allocation> blocks_;
  std::uintptr_t freed_[quarantine_blocks] = {};  // a ring buffer
  std::size_t oldest_ = 0;
  std::size_t freed_count_ = 0;
  std::size_t freed_bytes_ = 0;
  std::size_t guarded_count_ = 0;
};

}  // namespace ferry::detail::checked
