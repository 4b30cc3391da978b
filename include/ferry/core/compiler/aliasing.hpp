// How to tell each compiler that an object may be read as another struct of the same layout.
#pragma once

#include <ferry/core/compiler/macros.hpp>

namespace ferry::detail {

// g++ lets any struct that holds an array of bytes, at any depth, overlap any other struct, and
// still tells their numbers apart by type. `may_alias` would give up on those too, and so keep a
// loop over a nested row from being vectorised.
class untyped_address {
 public:
  FERRY_FN constexpr untyped_address() : address_(nullptr) {}
  FERRY_FN constexpr explicit untyped_address(const void* address)
      : address_(const_cast<void*>(address)) {}

  [[gnu::always_inline]] FERRY_FN constexpr void* get() const { return read(address_); }

 private:
  // Read as a member of the union, the address could be changed by any store.
  [[gnu::always_inline]] FERRY_FN static constexpr void* read(void* const& address) {
    return address;
  }

  union {
    void* address_;
    unsigned char may_overlap_[1];
  };
};

// g++ 12 forgets the rule above for an alias that was declared before its class was complete.
// Naming the class through this template completes it first.
template <class T>
struct completed {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer
  static_assert(sizeof(T) != 0);
  using type = T;
};

// clang has no such rule: it decides aliasing by the innermost struct that an expression names.
// Where neither compiler's rule is enough, this barrier stops accesses from being moved across it.
[[gnu::always_inline]] FERRY_FN inline void compiler_barrier() {
#if !FERRY_DETAIL_DEVICE_PASS && !FERRY_DETAIL_SYCL_DEVICE_CODE
  __asm__ __volatile__("" ::: "memory");
#endif
}

}  // namespace ferry::detail
