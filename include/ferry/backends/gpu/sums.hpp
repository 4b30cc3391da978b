// Gives each block its own copy of a launch's summed arrays, in shared memory. A bin then takes one
// global atomic for each block, and not one for each item.
//
// A job that has such arrays offers move_summed(job, f), which calls f(numbers, count) for each of
// them and points the array at the address that f returns.
#pragma once

#include <cstddef>
#include <ferry/backends/gpu/block.hpp>
#include <ferry/backends/kernel_support.hpp>
#include <ferry/core/types/range.hpp>
#include <type_traits>

namespace ferry::detail::FERRY_DETAIL_GPU {

// Eight blocks with this much fit a multiprocessor of recent cards, and three fit any.
inline constexpr std::size_t most_shared_sum_bytes = 16 << 10;

// Lays the copies out one after another.
struct shared_sum_layout {
  std::size_t bytes = 0;

  template <class Number>
  FERRY_FN Number* operator()(Number* numbers, index_t count) {
    bytes += round_up(static_cast<std::size_t>(count) * sizeof(Number), sizeof(double));
    return numbers;
  }
};

// Clears the block's copies, or with Finish adds them to the arrays.
template <bool Finish>
struct shared_sum_pass {
  std::byte* memory;
  unsigned thread;
  unsigned threads;
  shared_sum_layout layout{};

  template <class Number>
  FERRY_FN Number* operator()(Number* numbers, index_t count) {
    auto* const copy = reinterpret_cast<Number*>(memory + layout.bytes);
    for (unsigned k = thread; k < static_cast<unsigned>(count); k += threads) {
      if constexpr (Finish) {
        if (copy[k] != 0) atomic_update<atomic_op::add>(numbers + k, copy[k]);
      } else {
        copy[k] = 0;
      }
    }
    layout(numbers, count);
    return copy;
  }
};

// Each thread copies the job, so that has to be cheap.
template <class Job>
concept may_share_sums = requires(Job& job, shared_sum_layout& layout) {
  move_summed(job, layout);
} && sizeof(Job) <= 1024 && std::is_trivially_copy_constructible_v<Job>;

FERRY_FN inline index_t position_at(index_t /*count*/, index_t rank) { return rank; }
template <int N>
FERRY_FN coord<N> position_at(const range<N>& whole, index_t rank) {
  return coord_at(whole, rank);
}

// Runs this thread's share of the first `count` items. Every thread of the block must call it.
template <class Job, class Items>
__device__ void run_with_shared_sums(const Job& job, const Items& items, index_t count) {
  Job own = job;
  shared_sum_pass<false> start{launch_shared_memory, threadIdx.x, blockDim.x};
  move_summed(own, start);
  block_barrier();
  const index_t step = index_t{gridDim.x} * blockDim.x;
  for (index_t i = index_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += step) {
    own(position_at(items, i));
  }
  block_barrier();
  Job original = job;
  shared_sum_pass<true> finish{launch_shared_memory, threadIdx.x, blockDim.x};
  move_summed(original, finish);
}

}  // namespace ferry::detail::FERRY_DETAIL_GPU
