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

// A loop's Length is that of its box's whole rows, which are then unrolled, or one of these.
inline constexpr index_t any_rows = 0;
inline constexpr index_t joined_rows = -1;  // whole short rows, which run as one long row

// An item's row is its rank over the length, and its column the rest. A view with rows of that
// length multiplies the row out again, so the compiler sees the rank itself, and drops the
// division.
template <int N, class Job>
FERRY_DETAIL_LOOP_INLINE void run_joined_rows(const Job& job, const item_box<N>& box,
                                              coord<N> outer) {
  const index_t length = box.to[N - 1];
  const index_t first = box.from[N - 2] * length;
  const index_t count = box.to[N - 2] * length - first;
  const index_t reciprocal = (index_t{1} << 32) / length + 1;  // exact for the items of a tile
  FERRY_DETAIL_UNROLL(1)
  FERRY_DETAIL_ITEM_LOOP
  for (index_t i = 0; i < count; ++i) {
    coord<N> place = outer;
    place[N - 2] = box.from[N - 2] + (i * reciprocal >> 32);
    place[N - 1] = first + i - place[N - 2] * length;
    job.on_host(place);
  }
}

template <int D, index_t Length, int N, class Job>
FERRY_DETAIL_LOOP_INLINE void run_rows(const Job& job, const item_box<N>& box, coord<N> outer) {
  if constexpr (D == N - 2 && Length == joined_rows) {
    run_joined_rows(job, box, outer);
  } else if constexpr (D == N - 1 && Length > 0) {
    FERRY_DETAIL_ITEM_LOOP
    for (index_t i = 0; i < Length; ++i) {
      coord<N> place = outer;
      place[D] = i;
      job.on_host(place);
    }
  } else {
    const index_t first = box.from[D];
    const index_t count = box.to[D] - first;
    // Unrolling the remainders of the vector loops would only lengthen the build.
    FERRY_DETAIL_UNROLL(1)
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
}

template <int N, class Job>
FERRY_DETAIL_LOOP_INLINE void run_box(const Job& shared_job, const item_box<N> box) {
  loop_copy<Job> job = for_this_thread(shared_job);
  run_rows<0, any_rows>(job, box, box.from);
}

// launch/short_rows.hpp specialises this for the jobs that get the loops for short rows.
template <class Job>
struct short_rows_of {};

template <index_t Length, int N, class Job>
FERRY_DETAIL_LOOP_INLINE void run_short_rows(const Job& shared_job, const item_box<N> box) {
  Job job = for_this_thread(shared_job);
  short_rows_of<Job>::template restate<N>(job, Length > 0 ? Length : box.to[N - 1]);
  run_rows<0, Length>(job, box, box.from);
}

// Returns false, having run nothing, if the job has no loop for the box's rows. Each such loop is
// one more copy of the kernel, so there are few.
template <int N, class Job>
bool runs_as_short_rows(const Job& job, const item_box<N>& box) {
  using views = short_rows_of<Job>;
  const index_t length = box.to[N - 1];
  if (box.from[N - 1] > 0 || length > 8 || !views::template all_have_length<N>(job, length))
    return false;
  if (length == 3) return run_at_usual_width<run_short_rows<3, N, Job>>(job, box);
  if constexpr (views::template all_have_rank<N>) {
    return run_at_usual_width<run_short_rows<joined_rows, N, Job>>(job, box);
  } else {  // in joined rows, a look-up by the row or the column alone would not vectorise
    if (length == 2) return run_at_usual_width<run_short_rows<2, N, Job>>(job, box);
    return length == 4 && run_at_usual_width<run_short_rows<4, N, Job>>(job, box);
  }
}

template <int N, class Job>
void run_range_on_cpu(const range<N>& whole, const Job& job, run_settings settings) {
  const auto call = [](const void* erased, const item_box<N>& box) {
    const Job& work = *static_cast<const Job*>(erased);
    if constexpr (requires { typename short_rows_of<Job>::job_type; }) {
      if (runs_as_short_rows(work, box)) return;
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
