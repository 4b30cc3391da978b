// Large blocks of host memory: on huge pages, and reused, because touching a page for the first
// time costs more than filling it.
#pragma once

#include <array>
#include <cstddef>
#include <ferry/core/errors.hpp>
#include <ferry/core/index.hpp>
#include <ferry/core/process.hpp>
#include <ferry/core/rare.hpp>
#include <mutex>
#include <new>
#include <string>
#include <utility>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace ferry::detail {

inline constexpr std::size_t cache_line = 64;
inline constexpr std::size_t huge_page = std::size_t{2} << 20;

// Asks for huge pages under the whole pages in a range. A refusal costs only speed.
inline void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#if defined(MADV_HUGEPAGE)
  const auto address = reinterpret_cast<std::size_t>(data);
  const std::size_t skipped = round_up(address, huge_page) - address;
  if (bytes < skipped + huge_page) return;
  madvise(static_cast<char*>(data) + skipped, (bytes - skipped) / huge_page * huge_page,
          MADV_HUGEPAGE);
#endif
}

class host_heap {
 public:
  static constexpr const char* process_name = "host heap";
  static host_heap& instance() { return process_wide<host_heap>(); }

  [[gnu::noinline]] void* allocate(std::size_t bytes, std::size_t alignment) {
    const request wanted = request_for(bytes, alignment);
    if (void* reused = take(wanted)) return reused;
    void* data = try_allocate(wanted);
    if (data == nullptr) {
      trim();
      data = try_allocate(wanted);
    }
    if (data == nullptr) {
      throw out_of_memory(join({"cannot allocate ", bytes, " bytes of host memory"}));
    }
    prefer_huge_pages(data, wanted.bytes);
    return data;
  }

  [[gnu::noinline]] void release(void* data, std::size_t bytes, std::size_t alignment) noexcept {
    const kept_block block{data, request_for(bytes, alignment)};
    if (!worth_keeping(block.size)) return discard(block);
    const std::lock_guard lock(mutex_);
    while (kept_count_ == kept_.size() || kept_bytes_ + block.size.bytes > kept_limit) {
      discard(remove(0));
    }
    kept_[kept_count_++] = block;
    kept_bytes_ += block.size.bytes;
  }

  FERRY_DETAIL_RARE void trim() noexcept {
    const std::lock_guard lock(mutex_);
    while (kept_count_ > 0) discard(remove(0));
  }

 private:
  struct request {
    std::size_t bytes;
    std::size_t alignment;
    bool operator==(const request&) const = default;
  };
  struct kept_block {
    void* data;
    request size;
  };

  static constexpr std::size_t kept_from = std::size_t{128} << 10;
  static constexpr std::size_t kept_limit = std::size_t{512} << 20;
  request request_for(std::size_t bytes, std::size_t alignment) const {
    const std::size_t unit = !exact_ && bytes >= huge_page ? huge_page : cache_line;
    return {exact_ ? bytes : round_up(bytes, unit), alignment > unit ? alignment : unit};
  }

  bool worth_keeping(request size) const {
    return !exact_ && size.bytes >= kept_from && size.bytes <= kept_limit;
  }

  static void* try_allocate(request size) {
    constexpr std::size_t beyond_any_machine = std::size_t{1} << 47;
    if (size.bytes >= beyond_any_machine) return nullptr;
    return ::operator new (size.bytes, std::align_val_t{size.alignment}, std::nothrow);
  }

  static void discard(kept_block block) noexcept {
    ::operator delete (block.data, std::align_val_t{block.size.alignment});
  }

  void* take(request size) {
    if (!worth_keeping(size)) return nullptr;
    const std::lock_guard lock(mutex_);
    for (std::size_t i = kept_count_; i-- > 0;) {
      if (kept_[i].size == size) return remove(i).data;
    }
    return nullptr;
  }

  [[gnu::noinline]] kept_block remove(std::size_t position) {
    const kept_block block = kept_[position];
    for (std::size_t i = position + 1; i < kept_count_; ++i) kept_[i - 1] = kept_[i];
    --kept_count_;
    kept_bytes_ -= block.size.bytes;
    return block;
  }

  // Reuse and rounding would hide overruns and use after free from AddressSanitizer. It is no
  // constant, because a program's files may differ in that.
#if defined(__SANITIZE_ADDRESS__)
  bool exact_ = true;
#elif defined(__has_feature)
  bool exact_ = __has_feature(address_sanitizer);
#else
  bool exact_ = false;
#endif
  std::mutex mutex_;
  std::array<kept_block, 32> kept_{};  // oldest first
  std::size_t kept_count_ = 0;
  std::size_t kept_bytes_ = 0;
};

// Unset host bytes with one owner.
class host_buffer {
 public:
  host_buffer() = default;
  [[gnu::noinline]] explicit host_buffer(std::size_t bytes, std::size_t alignment = cache_line)
      : data_(host_heap::instance().allocate(bytes, alignment)),
        bytes_(bytes),
        alignment_(alignment) {}
  host_buffer(host_buffer&& other) noexcept { *this = std::move(other); }
  host_buffer& operator=(host_buffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    std::swap(alignment_, other.alignment_);
    return *this;
  }
  [[gnu::noinline]] ~host_buffer() {
    if (data_ != nullptr) host_heap::instance().release(data_, bytes_, alignment_);
  }

  std::byte* data() const { return static_cast<std::byte*>(data_); }

 private:
  void* data_ = nullptr;
  std::size_t bytes_ = 0;
  std::size_t alignment_ = 0;
};

}  // namespace ferry::detail
