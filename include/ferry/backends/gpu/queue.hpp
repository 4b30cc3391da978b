// One in-order queue on a device: a stream and what goes with it.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <ferry/backends/fault_ledger.hpp>
#include <ferry/backends/gpu/handles.hpp>
#include <ferry/backends/gpu/staging.hpp>
#include <memory>
#include <string_view>
#include <utility>

namespace ferry::detail::FERRY_DETAIL_GPU {

using name_function = std::string_view (*)();

// Small blocks that a queue keeps between temporaries. Its stream orders their uses, so handing one
// on takes no call to the runtime and no wait, whatever other queues there are.
class spare_blocks {
 public:
  // The size of the block for a temporary, or 0 if such a block is not kept.
  static std::size_t size_for(std::size_t bytes, std::size_t alignment) {
    if (bytes > largest || alignment > natural_alignment) return 0;
    return std::bit_ceil(std::max(bytes, smallest));
  }

  // Returns null if there is no block of this size.
  void* take(std::size_t size) {
    for (std::atomic<void*>& slot : slots_for(size)) {
      if (void* const block = slot.exchange(nullptr)) return block;
    }
    return nullptr;
  }

  // Returns false if there are enough blocks of this size.
  bool keep(void* block, std::size_t size) {
    for (std::atomic<void*>& slot : slots_for(size)) {
      void* empty = nullptr;
      if (slot.compare_exchange_strong(empty, block)) return true;
    }
    return false;
  }

  // Calls release(block, size) for each block.
  template <class Release>
  void clear(const Release& release) {
    for (std::size_t size = smallest; size <= largest; size *= 2) {
      while (void* const block = take(size)) release(block, size);
    }
  }

 private:
  static constexpr std::size_t smallest = 256;
  static constexpr std::size_t sizes = 13;
  static constexpr std::size_t largest = smallest << (sizes - 1);
  using slots = std::array<std::atomic<void*>, 8>;

  slots& slots_for(std::size_t size) {
    return slots_[static_cast<std::size_t>(std::countr_zero(size / smallest))];
  }

  std::array<slots, sizes> slots_{};
};

struct queue : std::enable_shared_from_this<queue> {
  explicit queue(owned_stream own) : owned(std::move(own)), stream(owned.get()) {}
  explicit queue(stream_handle borrowed) : stream(borrowed) {}

  owned_stream owned;  // null for a caller's stream
  stream_handle stream;
  staging transfers{stream};
  spare_blocks spares;

  // The device's mutex guards the rest.
  owned_event marker = new_event();
  fault_ledger ledger;
  name_function last_kernel = nullptr;
};

}  // namespace ferry::detail::FERRY_DETAIL_GPU
