// The heap that keeps freed blocks for reuse.
#pragma once

#include <array>
#include <ferry/core/host/host_memory.hpp>
#include <ferry/core/host/process.hpp>
#include <ferry/core/types/errors.hpp>
#include <mutex>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace ferry::detail {

FERRY_DETAIL_COMPILED void prefer_huge_pages([[maybe_unused]] void* data,
                                             [[maybe_unused]] std::size_t bytes) {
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

  void* allocate(std::size_t bytes, std::size_t alignment) {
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

  void release(void* data, std::size_t bytes, std::size_t alignment) noexcept {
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
    return ::operator new(size.bytes, std::align_val_t{size.alignment}, std::nothrow);
  }

  static void discard(kept_block block) noexcept {
    ::operator delete(block.data, std::align_val_t{block.size.alignment});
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

  // Turns off reuse and rounding, which would hide overruns and use after free from
  // AddressSanitizer. It is not a constant, because only some of a program's files may be
  // instrumented.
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

[[gnu::noinline]] FERRY_DETAIL_COMPILED void* allocate_on_host(std::size_t bytes,
                                                               std::size_t alignment) {
  return host_heap::instance().allocate(bytes, alignment);
}
[[gnu::noinline]] FERRY_DETAIL_COMPILED void release_on_host(void* data, std::size_t bytes,
                                                             std::size_t alignment) noexcept {
  host_heap::instance().release(data, bytes, alignment);
}
FERRY_DETAIL_COMPILED void trim_host_heap() noexcept { host_heap::instance().trim(); }

}  // namespace ferry::detail
