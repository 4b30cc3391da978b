// Large blocks of host memory: on huge pages, and reused, because touching a page for the first
// time costs more than filling it.
#pragma once

#include <cstddef>
#include <ferry/core/compiler/compiled.hpp>
#include <ferry/core/types/index.hpp>
#include <new>
#include <utility>

namespace ferry::detail {

inline constexpr std::size_t cache_line = 64;
inline constexpr std::size_t huge_page = std::size_t{2} << 20;

// Asks for huge pages under the whole pages in a range. A refusal costs only speed.
void prefer_huge_pages(void* data, std::size_t bytes);

// Allocates, reusing a freed block of the same size if one is kept. Throws out_of_memory.
void* allocate_on_host(std::size_t bytes, std::size_t alignment);
void release_on_host(void* data, std::size_t bytes, std::size_t alignment) noexcept;
// Frees the blocks that are kept for reuse.
void trim_host_heap() noexcept;

// Unset host bytes with one owner.
class host_buffer {
 public:
  host_buffer() = default;
  [[gnu::noinline]] explicit host_buffer(std::size_t bytes, std::size_t alignment = cache_line)
      : data_(allocate_on_host(bytes, alignment)), bytes_(bytes), alignment_(alignment) {}
  host_buffer(host_buffer&& other) noexcept { *this = std::move(other); }
  host_buffer& operator=(host_buffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    std::swap(alignment_, other.alignment_);
    return *this;
  }
  [[gnu::noinline]] ~host_buffer() {
    if (data_ != nullptr) release_on_host(data_, bytes_, alignment_);
  }

  std::byte* data() const { return static_cast<std::byte*>(data_); }

 private:
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
  std::size_t alignment_ = 0;
};

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/core/host/host_memory_impl.hpp>
#endif
