// Memory between pages that nothing may touch. A kernel that runs off an array crashes there, where
// that can be reported, before it damages the host's heap.
#pragma once

#include <cstddef>
#include <ferry/core/compiler/compiled.hpp>
#include <ferry/core/host/host_memory.hpp>
#include <ferry/core/system/pages.hpp>
#include <span>
#include <utility>

namespace ferry::detail::checked {

class guarded_buffer {
 public:
  static constexpr std::size_t guard_bytes = std::size_t{256} << 10;

  // There are no guards unless `guarded` is set, nor if the system refuses them, nor under a
  // sanitizer, which has its own.
  FERRY_DETAIL_RARE guarded_buffer(std::size_t bytes, std::size_t alignment, bool guarded) {
    if (guarded && !FERRY_DETAIL_SANITIZES) map(bytes, alignment);
    if (data_ != nullptr) return;
    unguarded_ = host_buffer(bytes, alignment);
    data_ = unguarded_.data();
  }
  guarded_buffer(guarded_buffer&& other) noexcept
      : unguarded_(std::move(other.unguarded_)),
        data_(other.data_),
        mapping_(std::exchange(other.mapping_, nullptr)),
        mapped_bytes_(other.mapped_bytes_) {}
  guarded_buffer& operator=(guarded_buffer&&) = delete;
  ~guarded_buffer() {
    if (mapping_ != nullptr) release_pages(mapping_, mapped_bytes_);
  }

  std::byte* data() const { return data_; }
  bool has_guards() const { return mapping_ != nullptr; }
  // The buffer and the spare bytes around it. Empty if it has no guards.
  std::span<std::byte> between_guards() const {
    if (!has_guards()) return {};
    return {static_cast<std::byte*>(mapping_) + guard_bytes, mapped_bytes_ - 2 * guard_bytes};
  }
  // True for an address in the buffer or in one of its guards.
  bool covers(const void* address) const {
    return has_guards() && to_uintptr(address) - to_uintptr(mapping_) < mapped_bytes_;
  }

 private:
  FERRY_DETAIL_RARE void map(std::size_t bytes, std::size_t alignment) {
    const std::size_t page = page_bytes();
    if (alignment > page || bytes > SIZE_MAX / 2) return;
    const std::size_t used = round_up(bytes, alignment > cache_line ? alignment : cache_line);
    const std::size_t open = round_up(used, page);
    mapped_bytes_ = open + 2 * guard_bytes;
    void* const all = reserve_pages(mapped_bytes_);
    if (all == nullptr) return;
    std::byte* const first = static_cast<std::byte*>(all) + guard_bytes;
    if (!open_pages(first, open)) return release_pages(all, mapped_bytes_);
    prefer_huge_pages(first, open);
    mapping_ = all;
    data_ = first + open - used;
  }

  host_buffer unguarded_;
  std::byte* data_ = nullptr;
  void* mapping_ = nullptr;
  std::size_t mapped_bytes_ = 0;
};

}  // namespace ferry::detail::checked
