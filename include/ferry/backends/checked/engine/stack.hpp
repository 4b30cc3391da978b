// Notices that the frames of a group kernel change while its items run, which is how a write to a
// captured local variable shows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ferry/backends/checked/engine/heap.hpp>

namespace ferry::detail::checked {

class stack_guard {
 public:
  // The stack grows down, from the frame that calls the kernel.
  const void* top = nullptr;

  void save(const void* bottom) {
    words_.clear();
    words_.extend((to_uintptr(top) - to_uintptr(bottom)) / sizeof(std::uintptr_t));
    exchange(bottom);
  }

  bool changed(const void* bottom) { return exchange(bottom); }

  // True for a variable of the running kernel.
  [[gnu::noinline]] bool holds(const void* address) const {
    return to_uintptr(address) >= to_uintptr(__builtin_frame_address(0)) &&
           to_uintptr(address) < to_uintptr(top);
  }

 private:
  // Saves the frames, and returns true if they changed. They contain a sanitizer's redzones, so
  // `volatile` keeps the loop from becoming a call of memcpy, which the sanitizer would check.
  [[gnu::noinline, gnu::no_sanitize_address]] bool exchange(const void* bottom) {
    const auto* frames = static_cast<const volatile std::uintptr_t*>(bottom);
    std::uintptr_t differences = 0;
    for (std::uintptr_t& word : words_) {
      const std::uintptr_t now = *frames++;
      differences |= now ^ word;
      word = now;
    }
    return differences != 0;
  }

  growable<std::uintptr_t> words_;
};

// Overwrites the unused stack. A kernel copies what earlier calls left there into the padding of
// its results, and into the fields that it does not set.
[[gnu::noinline, gnu::no_sanitize_address]] inline void fill_stack(byte value) {
  [[maybe_unused]] volatile std::uint64_t below[1024];
  for (volatile std::uint64_t& word : below) word = value * 0x0101010101010101U;
}

}  // namespace ferry::detail::checked
