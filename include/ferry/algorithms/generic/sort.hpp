// A stable merge sort written on groups, for a back end that has no sort of its own.
//
// Each group sorts a tile, and each later launch merges pairs of sorted runs. Small items pass
// through local memory, so that they are read and written side by side.
#pragma once

#include <ferry/algorithms/generic/tools.hpp>
#include <utility>

namespace ferry::detail {

// Puts NaNs where a radix sort does, so that every back end gives the same order.
template <key_order Order>
struct by_radix_code {
  template <class Key>
  FERRY_FN bool operator()(Key a, Key b) const {
    return radix_code<Order>(a) < radix_code<Order>(b);
  }
};

template <class Key, class Value>
struct sorting_tile {
  using items = sort_items<Key, Value>;
  static constexpr index_t bytes = items::item_bytes;
  static constexpr bool is_staged = bytes <= 32 && alignof(Key) <= local_memory_alignment &&
                                    std::alignment_of_v<Value> <= local_memory_alignment;
  // How many outputs one item writes in each pass.
  static constexpr index_t run = !is_staged || bytes <= 4 ? 8
                                 : bytes <= 8             ? 4
                                 : bytes <= 16            ? 2
                                                          : 1;
  static constexpr index_t size = run * tile_items;
  static constexpr std::size_t local_bytes = is_staged ? 2 * size * bytes : 0;

  // One of the two copies of a tile in local memory.
  template <class Group>
  FERRY_FN static items buffer(Group& group, index_t side) {
    std::byte* const start = group.local_memory() + side * size * bytes;
    return {reinterpret_cast<Key*>(start),
            reinterpret_cast<Value*>(start + size * index_t{sizeof(Key)})};
  }

  // The accesses are aligned on the side that is not in local memory.
  template <bool ToLocal, class Group>
  FERRY_FN static void copy(Group& group, const items to, const items from, index_t count) {
    side_by_side(
        group, 0, count, [&](index_t i) { to.set(i, from, i); },
        skew_of(ToLocal ? from.keys : to.keys));
  }

  // Writes one item's outputs, from `start` on, of merging in[0, middle) with in[middle, last).
  template <class Less>
  FERRY_FN static void merge(const items out, const items in, index_t middle, index_t last,
                             index_t start, const Less& less) {
    if (start >= last) return;
    index_t left = merge_split(in.keys, middle, in.keys + middle, last - middle, start, less);
    index_t right = middle + start - left;
    for (index_t i = start; i < at_most(start + run, last); ++i) {
      const bool take_right =
          left == middle || (right < last && less(in.keys[right], in.keys[left]));
      out.set(i, in, take_right ? right++ : left++);
    }
  }

  // The same where `count` items lie in sorted runs of `width`, which are merged in pairs.
  template <class Less>
  FERRY_FN static void merge_pairs(const items out, const items in, index_t count, index_t width,
                                   index_t start, const Less& less) {
    if (start >= count) return;
    const index_t first = start & ~(2 * width - 1);
    merge(out + first, in + first, at_most(width, count - first), at_most(2 * width, count - first),
          start - first, less);
  }
};

template <class Key, class Value, class Less>
struct sort_in_group {
  using tile = sorting_tile<Key, Value>;
  using items = sort_items<Key, Value>;

  items data;
  items spare;
  items out;  // one of those two
  index_t count;
  Less less;

  template <class Group>
  FERRY_FN void operator()(Group& group) const {
    const index_t start = group.index() * tile::size;
    const index_t size = at_most(tile::size, count - start);
    items from = data + start;
    items to = spare + start;
    if constexpr (tile::is_staged) {
      from = tile::buffer(group, 0);
      to = tile::buffer(group, 1);
      tile::template copy<true>(group, from, data + start, size);
    }
    group.for_each_item([&](const item<1>& it) {
      const index_t own = it.rank * tile::run;
      if (own < size) insertion_sort(from + own, from + own, at_most(tile::run, size - own), less);
    });
    for (index_t width = tile::run; width < size; width *= 2) {
      group.for_each_item([&](const item<1>& it) {
        tile::merge_pairs(to, from, size, width, it.rank * tile::run, less);
      });
      std::swap(from, to);
    }
    if (from.keys != out.keys + start) tile::template copy<false>(group, out + start, from, size);
  }
};

// A group writes one tile of the merge of two runs.
template <class Key, class Value, class Less>
struct merge_step {
  using tile = sorting_tile<Key, Value>;
  using items = sort_items<Key, Value>;

  items to;
  items from;
  index_t count;
  index_t width;  // of the sorted runs in `from`; a power of two
  Less less;

  template <class Group>
  FERRY_FN void operator()(Group& group) const {
    if constexpr (tile::is_staged) {
      const index_t first = (group.index() * tile::size) & ~(2 * width - 1);
      const items in = from + first;
      const index_t start = group.index() * tile::size - first;
      const index_t middle = at_most(width, count - first);
      const index_t last = at_most(2 * width, count - first);
      const index_t size = at_most(tile::size, last - start);
      // The first and the last item find how much of the left run comes before the tile's two ends.
      auto split = group.per_item(index_t{0});
      group.for_each_item([&](const item<1>& it) {
        if (it.rank != 0 && it.rank != tile_items - 1) return;
        split[it] = merge_split(in.keys, middle, in.keys + middle, last - middle,
                                it.rank == 0 ? start : start + size, less);
      });
      const index_t left = group.broadcast(split, 0);
      const index_t left_end = group.broadcast(split, tile_items - 1);
      // The limits keep an inconsistent order from leading outside the tile.
      const index_t lefts = left_end < left ? 0 : at_most(left_end - left, size);
      const items parts = tile::buffer(group, 0);
      const items merged = tile::buffer(group, 1);
      tile::template copy<true>(group, parts, in + left, lefts);
      tile::template copy<true>(group, parts + lefts, in + (middle + start - left), size - lefts);
      group.for_each_item([&](const item<1>& it) {
        tile::merge(merged, parts, lefts, size, it.rank * tile::run, less);
      });
      tile::template copy<false>(group, to + (first + start), merged, size);
    } else {
      group.for_each_item([&](const item<1>& it) {
        tile::merge_pairs(to, from, count, width, it.global * tile::run, less);
      });
    }
  }
};

template <class Backend, class Key, class Value, class Less>
void generic_sort(const Backend& backend, index_t count, Key* keys, Value* values,
                  const Less& less) {
  using items = sort_items<Key, Value>;
  using tile = sorting_tile<Key, Value>;
  if constexpr (std::is_floating_point_v<Key> && radix_order<Less, Key> != key_order::none) {
    generic_sort(backend, count, keys, values, by_radix_code<radix_order<Less, Key>>{});
  } else {
    const scratch<Key, Backend> spare_keys(backend, count);
    const scratch<Value, Backend> spare_values(backend, items::has_values ? count : 0);
    const items data{keys, values};
    const items spare{spare_keys.data(), spare_values.data()};
    merge_step<Key, Value, Less> step{spare, data, count, tile::size, less};
    // Start on the side from which the last pass lands in `data`.
    for (index_t width = tile::size; width < count; width *= 2) std::swap(step.from, step.to);
    const index_t tiles = ceil_div(count, tile::size);
    run_tiles_of_items(backend, tiles,
                       sort_in_group<Key, Value, Less>{data, spare, step.from, count, less},
                       tile::local_bytes);
    for (; step.width < count; step.width *= 2, std::swap(step.from, step.to))
      run_tiles_of_items(backend, tiles, step, tile::local_bytes);
  }
}

}  // namespace ferry::detail
