// launch_reduce over lanes.
#pragma once

#include <ferry/algorithms/launch_reduce.hpp>
#include <ferry/launch/lanes.hpp>

namespace ferry::detail {

// On the CPU a block of neighbouring items is one item of an ordinary reduction. The blocks depend
// on the range alone, so the grouping is the same for any threads and vectors.
template <class T, class Job, class Blocks, class Op>
struct job_reducing_blocks {
  static constexpr index_t longest = 2048;
  using returned = decltype(std::declval<job_on_one_lane<Job, true>>().on_host(
      std::declval<Blocks>().item_at({})));
  using number = std::conditional_t<std::is_arithmetic_v<T> && sizeof(T) >= 4, T,
                                    std::common_type_t<int, returned>>;

  struct converted {
    const number* values;
    T operator[](index_t i) const { return static_cast<T>(values[i]); }
  };

  const Job* job;
  Blocks blocks;
  Op op;

  [[gnu::noinline]] T on_host(index_t block) const {
    alignas(64) number values[longest];
    const auto place = coord_at(blocks.grid(), block);
    const index_t count = blocks.size_at(place);
    simd::with_widest_vectors([&]<class Vectors>(Vectors set) {
      const Blocks packs{blocks.items, blocks.origin, decltype(pack_for<Job, Vectors>())::width};
      auto start = place;
      start.indices.back() *= blocks.length / packs.length;
      const index_t first = rank_of(packs.grid(), start);
      simd::run_packs(set, pack_loop<Job, Blocks, number>{
                               *job, packs, first, first + ceil_div(count, packs.length), values});
    });
    if constexpr (std::is_same_v<number, T>) {
      return reduce_span<T>(static_cast<const T*>(values), 0, count, op);
    } else {
      return reduce_span<T>(converted{values}, 0, count, op);
    }
  }
};

template <class T, class Backend, class Range, class Job, class Reduce>
void reduce_job(const Backend& backend, const lane_range<Range>& items, const Job& job,
                run_settings settings, const Reduce& reduce) {
  if constexpr (std::is_same_v<Backend, cpu_backend>) {
    using block_job =
        job_reducing_blocks<T, Job, decltype(blocks_of(items.inner, 1)), decltype(reduce.op)>;
    // Even a small range has several blocks, as its items may be slow.
    constexpr index_t widest_pack = 32;
    const index_t count = item_count(items);
    const index_t length =
        at_most((count / (64 * widest_pack) + 1) * widest_pack, block_job::longest);
    const auto blocks = blocks_of(items.inner, length);
    reduce_job<T>(backend, count > 0 ? blocks.grid().size() : 0, block_job{&job, blocks, reduce.op},
                  settings, reduce);
  } else {
    reduce_job<T>(backend, items.inner, job_on_one_lane<Job, true>{job}, settings, reduce);
  }
}

}  // namespace ferry::detail
