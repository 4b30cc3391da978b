// Ranges of several dimensions on the CPU. Threads share the items out in row-major order, and cut
// their shares into tiles that fit the cache, which run as nested loops.
#pragma once

#include <ferry/backends/cpu/schedule.hpp>
#include <ferry/core/backend/sort_items.hpp>
#include <ferry/core/simd/one_width.hpp>
#include <ferry/core/types/range.hpp>

namespace ferry::detail {

// The items from `from` up to but not including `to`, along each dimension.
template <int N>
struct item_box {
  coord<N> from;
  coord<N> to;
};

// Runs a job, whose type is erased, on a box.
template <int N>
struct box_work {
  const void* job;
  void (*call)(const void* job, const item_box<N>& box);
};

// Rows stay long, for the prefetcher and the vector units. The other dimensions are short, so that
// the neighbouring rows and planes that a stencil reads are still in the cache.
template <int N>
void run_in_tiles(const item_box<N>& box, box_work<N> work) {
  constexpr index_t longest_row = 2048;
  constexpr index_t items_per_plane = 16384;
  constexpr index_t planes = 32;
  coord<N> tile{};
  extents<N> counts{};
  index_t items = 1;
  index_t tiles = 1;
  for (int d = N - 1; d >= 0; --d) {
    const index_t most = d == N - 1 ? longest_row : (d == N - 2 ? 1 : planes) * items_per_plane;
    const index_t extent = box.to[d] - box.from[d];
    const index_t parts = extent * items <= most ? 1 : ceil_div(extent, ceil_div(most, items));
    tile[d] = parts == 1 ? extent : ceil_div(extent, parts);
    counts[static_cast<std::size_t>(d)] = parts;
    items *= tile[d];
    tiles *= parts;
  }
  for (coord<N> place{}; tiles > 0; --tiles, advance(range<N>(counts), place)) {
    item_box<N> part{};
    for (int d = 0; d < N; ++d) {
      part.from[d] = box.from[d] + place[d] * tile[d];
      part.to[d] = part.from[d] + at_most(tile[d], box.to[d] - part.from[d]);
    }
    work.call(work.job, part);
  }
}

// Runs the items [first, last) of a range. They make up fewer than 2 * N boxes.
template <int N>
[[gnu::noinline]] void run_in_boxes(const range<N>& whole, index_t first, index_t last,
                                    box_work<N> work) {
  while (first < last) {
    item_box<N> box{coord_at(whole, first), {}};
    int d = N - 1;
    index_t step = 1;  // the items in one step along `d`
    for (; d > 0 && box.from[d] == 0 && step * whole.extent(d) <= last - first; --d) {
      step *= box.to[d] = whole.extent(d);
    }
    const index_t steps = at_most((last - first) / step, whole.extent(d) - box.from[d]);
    box.to[d] = box.from[d] + steps;
    while (d-- > 0) box.to[d] = box.from[d] + 1;
    run_in_tiles(box, work);
    first += steps * step;
  }
}

// A Length above 0 says that the box has whole rows of that many items.
template <int D, index_t Length, int N, class Job>
FERRY_DETAIL_LOOP_INLINE void run_rows(const Job& job, const item_box<N>& box, coord<N> outer) {
  const index_t first = D == N - 1 && Length > 0 ? 0 : box.from[D];
  const index_t count = D == N - 1 && Length > 0 ? Length : box.to[D] - first;
  FERRY_DETAIL_ITEM_LOOP
  for (index_t i = 0; i < count; ++i) {
    coord<N> place = outer;
    place[D] = first + i;
    if constexpr (D == N - 1) {
      job.on_host(place);
    } else {
      run_rows<D + 1, Length>(job, box, place);
    }
  }
}

template <int N, class Job>
FERRY_DETAIL_LOOP_INLINE void run_box(const Job& shared_job, const item_box<N> box) {
  loop_copy<Job> job = for_this_thread(shared_job);
  run_rows<0, 0>(job, box, box.from);
}

// Rows of this length, as of points and colours, get a loop of their own. Each further length would
// be one more copy of every kernel on a range.
inline constexpr index_t short_row = 3;

// launch/short_rows.hpp specialises this for the jobs that get that loop.
template <class Job>
struct short_rows_of {};

template <int N, class Job>
FERRY_DETAIL_LOOP_INLINE void run_short_rows(const Job& shared_job, const item_box<N> box) {
  Job job = for_this_thread(shared_job);
  short_rows_of<Job>::template restate<N>(job);
  run_rows<0, short_row>(job, box, box.from);
}

template <int N, class Job>
void run_range_on_cpu(const range<N>& whole, const Job& job, run_settings settings) {
  const auto call = [](const void* erased, const item_box<N>& box) {
    const Job& work = *static_cast<const Job*>(erased);
    if constexpr (requires { typename short_rows_of<Job>::job_type; }) {
      if (box.from[N - 1] == 0 && box.to[N - 1] == short_row &&
          short_rows_of<Job>::template all_are_short<N>(work) &&
          run_at_usual_width<run_short_rows<N, Job>>(work, box))
        return;
    }
    run_at_full_width<run_box<N, Job>>(work, box);
  };
  // Rows stay whole if there are enough of them for the shares to be nearly equal.
  const index_t row = whole.extent(N - 1);
  const index_t unit = whole.size() / row >= index_t{32} * thread_limit() ? row : 1;
  const auto run = [whole, unit, &job, call](index_t first, index_t last) {
    run_in_boxes<N>(whole, first * unit, last * unit, {&job, call});
  };
  share_out(whole.size() / unit, settings.dynamic, 0, run, whole.size());
}

}  // namespace ferry::detail
