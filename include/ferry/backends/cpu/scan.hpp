// Scans on the CPU, in one trip through memory. A thread scans a block on its own, takes the carry
// from the block before, and applies it while the block is still in the cache. Blocks have a fixed
// size, so any number of threads gives the same bits.
#pragma once

#include <sched.h>

#include <atomic>
#include <ferry/backends/cpu/schedule.hpp>
#include <ferry/core/backend/native_algorithms.hpp>
#include <ferry/core/types/maybe.hpp>
#include <type_traits>

namespace ferry::detail {

// Lets blocks through one at a time, in order.
class turnstile {
 public:
  // Waits for this block's turn. Returns false if an earlier block failed and will never pass.
  bool await(index_t block) const {
    for (int spins = 0; turn_.load(std::memory_order_acquire) != block; ++spins) {
      if (broken_.load(std::memory_order_relaxed)) return false;
      // The thread that has the previous block may be waiting for this very core.
      if (spins > 2000) {
        sched_yield();
        spins = 0;
      }
    }
    return true;
  }
  void pass(index_t block) { turn_.store(block + 1, std::memory_order_release); }
  void abandon() { broken_ = true; }

 private:
  std::atomic<index_t> turn_{0};
  std::atomic<bool> broken_{false};
};

// Scans one block and returns its total. An exclusive scan leaves out[first] to apply_carry.
template <bool Inclusive, class Sum, class T, class Source, class Op>
FERRY_DETAIL_HOT_LOOP T scan_block(const Source& shared_source, T* out, index_t first, index_t last,
                                   const Op& op) {
  loop_copy<Source> source = shared_source;
  Sum total = source[first];
  if constexpr (Inclusive) out[first] = static_cast<T>(total);
  FERRY_DETAIL_UNROLL(4)
  for (index_t i = first + 1; i < last; ++i) {
    const Sum own = source[i];
    if constexpr (!Inclusive) out[i] = static_cast<T>(total);
    total = static_cast<Sum>(op(total, own));
    if constexpr (Inclusive) out[i] = static_cast<T>(total);
  }
  return static_cast<T>(total);
}

template <bool Inclusive, class Sum, class T, class Op>
FERRY_DETAIL_LOOP_INLINE void apply_carry(const Sum carry, T* out, index_t first, index_t last,
                                          const Op& op) {
  if constexpr (!Inclusive) out[first++] = static_cast<T>(carry);
  for (index_t i = first; i < last; ++i) out[i] = static_cast<T>(op(carry, out[i]));
}

// `carry` starts as the initial value, which only an inclusive scan may lack.
template <bool Inclusive, class Sum, class T, class Source, class Op>
T scan_in_blocks(index_t count, const Source& source, T* out, maybe<Sum> carry, const Op& op) {
  constexpr index_t block = sizeof(T) <= 1024 ? 65536 / sizeof(T) : 64;
  turnstile order;
  parallel_tasks(ceil_div(count, block), [&](index_t b) {
    try {
      run_kernel_code([&] {
        const index_t first = b * block;
        const index_t last = count - first < block ? count : first + block;
        const Sum own = scan_block<Inclusive, Sum>(source, out, first, last, op);
        if (!order.await(b)) return;
        const maybe<Sum> before = carry;
        carry = maybe<Sum>(before.present ? static_cast<Sum>(op(before.value(), own)) : own);
        order.pass(b);
        if (!before.present) return;
        run_at_full_width<apply_carry<Inclusive, Sum, T, Op>>(before.value(), out, first, last, op);
      });
    } catch (...) {
      order.abandon();
      throw;
    }
  });
  return static_cast<T>(carry.value());
}

template <bool Inclusive, class T, class Source, class Op>
T scan_on_cpu(index_t count, const Source& source, T* out, const maybe<T>& init, const Op& op) {
  // A running sum cannot be pairwise, so floats get their accuracy from a wider accumulator.
  if constexpr (std::is_same_v<T, float> && is_standard_op<Op, std::plus, T>) {
    const auto wide = init.present ? maybe<double>(init.value()) : maybe<double>();
    return scan_in_blocks<Inclusive, double>(count, source, out, wide, std::plus<double>{});
  } else {
    return scan_in_blocks<Inclusive, T>(count, source, out, init, op);
  }
}

}  // namespace ferry::detail
