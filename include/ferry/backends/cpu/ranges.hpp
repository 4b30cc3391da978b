// Ranges of several dimensions on the CPU: tiles that fit the cache, run as nested loops.
#pragma once

#include <ferry/backends/cpu/schedule.hpp>
#include <ferry/core/backend/groups.hpp>
#include <ferry/core/types/range.hpp>

namespace ferry::detail {

// Chooses the tiles. Rows stay long, for the prefetcher and the vector units. The other dimensions
// are short, so that the neighbouring rows and planes that a stencil reads are still in the cache.
template <int N>
groups<N> cache_tiles(const range<N>& whole, index_t least_tiles) {
  constexpr index_t longest_row = 2048;
  constexpr index_t items_per_plane = 16384;
  constexpr index_t planes = 32;
  const auto even_part = [&](int d, index_t most) {
    return ceil_div(whole.extent(d), ceil_div(whole.extent(d), most));
  };
  coord<N> tile{};
  tile[N - 1] = even_part(N - 1, longest_row);
  tile[N - 2] = even_part(N - 2, items_per_plane / tile[N - 1]);
  index_t items = tile[N - 1] * tile[N - 2];
  for (int d = N - 3; d >= 0; --d) {
    tile[d] = even_part(d, ceil_div(planes * items_per_plane, items));
    items *= tile[d];
  }
  const auto tiles = [&] { return groups<N>(whole, range<N>(tile.indices)); };
  for (int d = 0; d < N; ++d) {
    const index_t shortest = d == N - 1 && whole.size() >= 64 * least_tiles ? 64 : 1;
    while (tile[d] > shortest && tiles().grid().size() < least_tiles) {
      tile[d] = ceil_div(tile[d], 2);
    }
  }
  return tiles();
}

template <int D, int N, class Job>
FERRY_DETAIL_LOOP_INLINE void run_box(const Job& job, const coord<N>& from, const coord<N>& to,
                                      coord<N> outer) {
  const index_t last = to[D];
  if constexpr (D == N - 1) {
    const index_t length = last - from[D];
    FERRY_DETAIL_ITEM_LOOP
    for (index_t i = 0; i < length; ++i) {
      coord<N> place = outer;
      place[D] = from[D] + i;
      job.on_host(place);
    }
  } else {
    for (outer[D] = from[D]; outer[D] < last; ++outer[D]) run_box<D + 1>(job, from, to, outer);
  }
}

template <int N, class Job>
FERRY_DETAIL_LOOP_INLINE void run_each_tile(const Job& shared_job, const groups<N>& tiles,
                                            index_t first, index_t last) {
  loop_copy<Job> job = for_this_thread(shared_job);
  const range<N> grid = tiles.grid();
  coord<N> tile = coord_at(grid, first);
  for (index_t rank = first; rank < last; ++rank, advance(grid, tile)) {
    coord<N> from{};
    coord<N> to{};
    for (int d = 0; d < N; ++d) {
      const index_t size = tiles.group_size().extent(d);
      from[d] = tile[d] * size;
      to[d] = tiles.items().extent(d) - from[d] < size ? tiles.items().extent(d) : from[d] + size;
    }
    run_box<0>(job, from, to, from);
  }
}

template <int N, class Job>
void run_range_on_cpu(const range<N>& whole, const Job& job, run_settings settings) {
  // Threads get whole tiles, so each needs several for the shares to be nearly equal.
  const index_t tiles_per_thread = settings.dynamic ? 64 : 16;
  const groups<N> tiles = cache_tiles(whole, tiles_per_thread * thread_limit());
  share_out(tiles.grid().size(), settings.dynamic, 1, [&](index_t first, index_t last) {
    run_at_full_width<run_each_tile<N, Job>>(job, tiles, first, last);
  });
}

}  // namespace ferry::detail
