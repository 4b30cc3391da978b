// Groups on the CPU: one thread runs a whole group, and the code between two barriers is a loop.
#pragma once

#include <cstddef>
#include <ferry/backends/cpu/partial_results.hpp>
#include <ferry/backends/cpu/schedule.hpp>
#include <ferry/backends/group_support.hpp>
#include <ferry/core/host/host_memory.hpp>
#include <new>
#include <type_traits>

namespace ferry::detail {

// A group may have as many items as CUDA allows, and more local memory than any GPU has.
inline constexpr group_limits cpu_group_limits{1024, 256 << 10};

// Small per_item values lie on the stack, where the compiler knows that nothing aliases them.
template <class T>
class cpu_item_values {
 public:
  using value_type = T;

  FERRY_FN cpu_item_values(index_t count, const T& initial) {
    if constexpr (!on_stack) {
      FERRY_DETAIL_ON_HOST(slots_ =
                               static_cast<std::byte*>(this_thread().hooks.catcher->memory.allocate(
                                   static_cast<std::size_t>(count) * sizeof(T), alignof(T)));)
    }
    for (index_t rank = 0; rank < count; ++rank)
      ::new (static_cast<void*>(all() + rank)) T(initial);
  }
  cpu_item_values(const cpu_item_values&) = delete;
  cpu_item_values& operator=(const cpu_item_values&) = delete;
  FERRY_FN ~cpu_item_values() {
    if constexpr (!on_stack) {
      FERRY_DETAIL_ON_HOST(this_thread().hooks.catcher->memory.take_back(slots_);)
    }
  }

  template <int N>
  FERRY_FN T& operator[](const item<N>& owner) {
    return all()[owner.rank];
  }
  template <int N>
  FERRY_FN const T& operator[](const item<N>& owner) const {
    return all()[owner.rank];
  }

  FERRY_FN T* all() { return reinterpret_cast<T*>(+slots_); }
  FERRY_FN const T* all() const { return reinterpret_cast<const T*>(+slots_); }

 private:
  static constexpr bool on_stack = sizeof(T) <= 256;

  // The slots are bytes, because g++ does not vectorise a loop that updates an array of unions.
  alignas(cache_line) alignas(T) std::conditional_t<
      on_stack, std::byte[cpu_group_limits.items * sizeof(T)], std::byte*> slots_;
};

template <int N, bool FixedSize = false>
class cpu_group : public loop_group<N> {
 public:
  using access = host_access;

  using loop_group<N>::loop_group;

  // In a full group `in_range` is a constant, which leaves the loop with no branch.
  template <class F>
  FERRY_DETAIL_LOOP_INLINE FERRY_FN void for_each_item(const F& f) const {
    if (this->full()) {
      loop<0, true>(f, coord<N>{});
    } else {
      loop<0, false>(f, coord<N>{});
    }
  }

  template <class T>
  FERRY_FN cpu_item_values<T> per_item(const T& initial) const {
    return {this->size(), initial};
  }

  // One thread has no use for the items, when they would only share a loop.
  static constexpr bool runs_shared_loops = true;

  template <class F>
  FERRY_DETAIL_LOOP_INLINE FERRY_FN static void for_each_index(index_t count, const F& f) {
    FERRY_DETAIL_ITEM_LOOP
    for (index_t k = 0; k < count; ++k) f(+k);
  }

  template <class T, class Op, class F>
  FERRY_DETAIL_LOOP_INLINE FERRY_FN static T reduce_over(index_t count, const T& init, const Op& op,
                                                         const F& f) {
    return reduce_in_lanes(count, init, op, f);
  }

 private:
  template <bool Full, class F>
  FERRY_DETAIL_LOOP_INLINE FERRY_FN void visit(const F& f, coord<N> local, index_t column) const {
    local[N - 1] = column;
    item<N> current = this->item_at(local);
    if constexpr (Full) current.in_range = true;
    f(current);
  }

  template <int D, bool Full, class F>
  FERRY_DETAIL_LOOP_INLINE FERRY_FN void loop(const F& f, coord<N> outer) const {
    const index_t extent = this->extent(D);
    if constexpr (D == N - 1 && FixedSize) {
      // Left alone, g++ unrolls a short loop wholly before it can vectorise it.
      FERRY_DETAIL_UNROLL(8)
      FERRY_DETAIL_ITEM_LOOP
      for (index_t i = 0; i < extent; ++i) visit<Full>(f, outer, i);
    } else if constexpr (D == N - 1) {
      FERRY_DETAIL_ITEM_LOOP
      for (index_t i = 0; i < extent; ++i) visit<Full>(f, outer, i);
    } else {
      for (outer[D] = 0; outer[D] < extent; ++outer[D]) loop<D + 1, Full>(f, outer);
    }
  }
};

template <int N, class Job>
FERRY_DETAIL_LOOP_INLINE void run_each_group(std::byte* local, const Job& shared_job,
                                             const groups<N> shape, index_t first, index_t last) {
  loop_copy<Job> job = for_this_thread(shared_job);
  const range<N> grid = shape.grid();
  coord<N> place = coord_at(grid, first);
  for (index_t rank = first; rank < last; ++rank, advance(grid, place)) {
    cpu_group<N, of_fixed_size<Job>> group(shape, place, local);
    if constexpr (of_any_size<Job>) restate_size(group, range<1>(1));
    job.on_host(group);
  }
}

template <int N, class Job>
void run_groups_on_cpu(const groups<N>& shape, const Job& job, run_settings settings) {
  share_out(shape.grid().size(), settings.dynamic, 0, [&](index_t first, index_t last) {
    // Local memory is on the stack, so a launch allocates nothing. Only used pages are touched.
    alignas(cache_line) std::byte local[cpu_group_limits.local_bytes];
    // The loops over a fixed group's items, and over reduce_over's partial results, unroll wholly.
    constexpr bool unrolls = of_fixed_size<Job> || of_any_size<Job>;
    run_at_full_width<run_each_group<N, Job>>(with_own_memory<unrolls>{}, +local, job, shape, first,
                                              last);
  });
}

}  // namespace ferry::detail
