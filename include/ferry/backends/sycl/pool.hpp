// Device memory that is kept for reuse. sycl::free is not in the order of any queue, so a block
// could otherwise be given back only after a wait.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <ferry/backends/sycl/queue.hpp>
#include <ferry/core/types/index.hpp>
#include <map>
#include <sycl/sycl.hpp>
#include <utility>
#include <vector>

namespace ferry::detail::on_sycl {

// Not thread-safe: the device's mutex guards the pool.
class pool {
 public:
  pool(sycl::context context, sycl::device device, std::size_t largest_block)
      : context_(std::move(context)), device_(std::move(device)), largest_block_(largest_block) {}

  // The smallest size of a block that holds these bytes at this alignment.
  static std::size_t padded(std::size_t bytes, std::size_t alignment) {
    return bytes + (alignment > natural_alignment ? alignment : 0);
  }

  std::size_t idle_bytes() const { return idle_bytes_; }

  // Returns null if the device has no room.
  void* take(std::size_t bytes, std::size_t alignment) {
    const std::size_t size = size_for(bytes, alignment);
    void* block = take_idle(size);
    if (block == nullptr) block = take_new(size);
    if (block == nullptr || alignment <= natural_alignment) return block;
    const auto address = reinterpret_cast<std::size_t>(block);
    void* const data = static_cast<std::byte*>(block) + (round_up(address, alignment) - address);
    padded_.emplace(data, block);
    return data;
  }

  // The block is handed out again only when all of `users` are complete.
  void put(void* data, std::size_t bytes, std::size_t alignment, std::vector<sycl::event> users) {
    void* const block = alignment > natural_alignment ? padded_.extract(data).mapped() : data;
    const std::size_t size = size_for(bytes, alignment);
    idle_.emplace(size, idle_block{block, std::move(users)});
    idle_bytes_ += size;
  }

  // Frees the idle blocks. No work may be running on the device.
  void free_idle() {
    while (!idle_.empty()) {
      const auto oldest = idle_.extract(idle_.begin());
      idle_bytes_ -= oldest.key();
      sycl::free(oldest.mapped().start, context_);
    }
  }

 private:
  // Runtimes refuse alignments above their largest vector type's.
  static constexpr std::size_t natural_alignment = 64;

  struct idle_block {
    void* start;
    std::vector<sycl::event> users;
  };

  // Rounds to one of sixteen sizes per power of two, so that arrays of similar size share blocks.
  // Rounding must not take a block that the device allows beyond its limit.
  std::size_t size_for(std::size_t bytes, std::size_t alignment) const {
    const std::size_t least = padded(bytes, alignment);
    const std::size_t size =
        round_up(least, std::max(std::bit_floor(least) / 16, std::size_t{256}));
    return least <= largest_block_ ? std::min(size, largest_block_) : size;
  }

  void* take_idle(std::size_t size) {
    for (auto [each, end] = idle_.equal_range(size); each != end; ++each) {
      const auto& [start, users] = each->second;
      if (!std::all_of(users.begin(), users.end(), is_complete)) continue;
      void* const block = start;
      idle_.erase(each);
      idle_bytes_ -= size;
      return block;
    }
    return nullptr;
  }

  // Some runtimes throw where the standard asks for null.
  void* take_new(std::size_t size) const {
    try {
      return sycl::aligned_alloc_device(natural_alignment, size, device_, context_);
    } catch (const sycl::exception&) {
      return nullptr;
    }
  }

  sycl::context context_;
  sycl::device device_;
  std::size_t largest_block_;
  std::multimap<std::size_t, idle_block> idle_;
  std::size_t idle_bytes_ = 0;
  std::map<void*, void*> padded_;  // from an over-aligned address to the start of its block
};

}  // namespace ferry::detail::on_sycl
