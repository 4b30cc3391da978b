// A stable merge sort on the CPU, for any ordering.
#pragma once

#include <ferry/backends/cpu/schedule.hpp>
#include <ferry/backends/cpu/scratch.hpp>
#include <ferry/core/backend/sort_items.hpp>
#include <utility>

namespace ferry::detail {

inline constexpr index_t insertion_run = 4;

// Merges two runs of `width` items from both ends at once: the two chains of comparisons overlap in
// the processor, and neither can leave the runs. Returns false if the ends did not meet, which
// happens only when `less` is not a strict weak order.
template <class Items, class Less>
bool merge_from_both_ends(const Items to, const Items from, index_t width, const Less& less) {
  index_t left = 0;
  index_t right = width;
  index_t left_back = width - 1;
  index_t right_back = 2 * width - 1;
  for (index_t out = 0; out < width; ++out) {
    const index_t take_right = less(from.keys[right], from.keys[left]) ? 1 : 0;
    to.set(out, from, left + ((right - left) & -take_right));
    right += take_right;
    left += 1 - take_right;
    const index_t take_left = less(from.keys[right_back], from.keys[left_back]) ? 1 : 0;
    to.set(2 * width - 1 - out, from, right_back + ((left_back - right_back) & -take_left));
    left_back -= take_left;
    right_back -= 1 - take_left;
  }
  return left == left_back + 1;
}

// Sorts one tile from `source`. Even a short tile takes the passes of `tile` items, so that all end
// in the same buffer. The runs start in `from`, and change buffers with each pass.
template <class Items, class Less>
FERRY_DETAIL_HOT_LOOP void sort_tile(const Items source, Items from, Items to, index_t count,
                                     index_t tile, const Less& less) {
  for (index_t first = 0; first < count; first += insertion_run) {
    insertion_sort(from + first, source + first, at_most(insertion_run, count - first), less);
  }
  for (index_t width = insertion_run; width < tile; width *= 2, std::swap(from, to)) {
    for (index_t first = 0; first < count; first += 2 * width) {
      if (count - first >= 2 * width &&
          merge_from_both_ends(to + first, from + first, width, less)) {
        continue;
      }
      const index_t middle = at_most(first + width, count);
      merge_runs(to + first, from, first, middle, middle, at_most(middle + width, count), less);
    }
  }
}

// Merges neighbouring runs of `width` items. Each task makes one tile of the output.
template <class Items, class Less>
void merge_pass(const Items to, const Items from, index_t count, index_t width, index_t tile,
                const Less& less) {
  const index_t tiles = ceil_div(count, tile);
  const auto runs_at = [&](index_t t) {
    const index_t first = t * tile / (2 * width) * (2 * width);
    return extents<3>{first, at_most(first + width, count), at_most(first + 2 * width, count)};
  };
  // ends[t] is where tile t stops in its left run. Clamping it to within a tile of the previous end
  // keeps every element even if `less` is not a strict weak order.
  host_scratch<index_t> ends(tiles);
  run_kernel_code([&] {
    for (index_t t = 0; t < tiles; ++t) {
      const auto [first, middle, last] = runs_at(t);
      const index_t start = t * tile == first ? first : ends[t - 1];
      const index_t size = at_most(tile, count - t * tile);
      const index_t end = first + merge_split(from.keys + first, middle - first, from.keys + middle,
                                              last - middle, t * tile + size - first, less);
      ends[t] = end < start ? start : at_most(end, start + size);
    }
  });
  share_out(tiles, true, 1, [&](index_t t, index_t /*next*/) {
    const extents<3> runs = runs_at(t);
    const index_t left = t * tile == runs[0] ? runs[0] : ends[t - 1];
    merge_runs(to + t * tile, from, left, ends[t], runs[1] + t * tile - left,
               runs[1] + at_most((t + 1) * tile, count) - ends[t], less);
  });
}

template <class Items, class Less>
void merge_sort_on_cpu(Items data, Items spare, index_t count, const Less& less) {
  constexpr index_t cache_bytes = 256 << 10;
  index_t tile = insertion_run;
  const index_t share = count < 2048 ? count : ceil_div(count, 2 * thread_limit());
  while (tile < share && tile * Items::item_bytes < cache_bytes) tile *= 2;
  // Start in the buffer that makes the last pass write to `data`.
  Items from = data;
  Items to = spare;
  for (index_t width = insertion_run; width < count; width *= 2) std::swap(from, to);
  share_out(ceil_div(count, tile), true, 1, [&](index_t t, index_t /*next*/) {
    const index_t first = t * tile;
    sort_tile(data + first, from + first, to + first, at_most(tile, count - first), tile, less);
  });
  for (index_t width = insertion_run; width < count; width *= 2, std::swap(from, to)) {
    if (width >= tile) merge_pass(to, from, count, width, tile, less);
  }
}

}  // namespace ferry::detail
