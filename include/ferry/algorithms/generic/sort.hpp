// A stable merge sort written on groups, for a back end that has no sort of its own.
#pragma once

#include <ferry/algorithms/generic/tools.hpp>
#include <utility>

namespace ferry::detail {

// How many outputs one item writes in each pass.
inline constexpr index_t sort_run = 8;

// Puts NaNs where a radix sort does, so that every back end gives the same order.
template <key_order Order>
struct by_radix_code {
  template <class Key>
  FERRY_FN bool operator()(Key a, Key b) const {
    return radix_code<Order>(a) < radix_code<Order>(b);
  }
};

template <class Items, class Less>
struct merge_step {
  Items to;
  Items from;
  index_t count;
  index_t width;  // of the sorted runs in `from`; a power of two
  Less less;

  FERRY_FN void operator()(index_t item) const { merge(item, to, from, width); }

  FERRY_FN void merge(index_t item, const Items out, const Items in, index_t runs) const {
    const index_t start = item * sort_run;
    if (start >= count) return;
    const index_t first = start & ~(2 * runs - 1);
    const index_t middle = at_most(first + runs, count);
    const index_t last = at_most(middle + runs, count);
    index_t left = first + merge_split(in.keys + first, middle - first, in.keys + middle,
                                       last - middle, start - first, less);
    index_t right = middle + start - left;
    for (index_t i = start; i < at_most(start + sort_run, count); ++i) {
      const bool take_right =
          left == middle || (right < last && less(in.keys[right], in.keys[left]));
      out.set(i, in, take_right ? right++ : left++);
    }
  }
};

// The passes that stay within a group's tile need only a barrier between them, not a launch.
template <class Items, class Less>
struct sort_in_group {
  Items data;
  merge_step<Items, Less> first_step;

  template <class Group>
  FERRY_FN void operator()(Group& group) const {
    const auto& s = first_step;
    group.for_each_item([&](const item<1>& it) {
      const index_t start = it.global * sort_run;
      if (start >= s.count) return;
      insertion_sort(s.from + start, data + start, at_most(sort_run, s.count - start), s.less);
    });
    bool forward = true;
    for (index_t width = sort_run; width < at_most(s.count, sort_run * tile_items); width *= 2) {
      group.for_each_item([&](const item<1>& it) {
        s.merge(it.global, forward ? s.to : s.from, forward ? s.from : s.to, width);
      });
      forward = !forward;
    }
  }
};

template <class Backend, class Key, class Value, class Less>
void generic_sort(const Backend& backend, index_t count, Key* keys, Value* values,
                  const Less& less) {
  using items = sort_items<Key, Value>;
  if constexpr (std::is_floating_point_v<Key> && radix_order<Less, Key> != key_order::none) {
    generic_sort(backend, count, keys, values, by_radix_code<radix_order<Less, Key>>{});
  } else {
    const scratch<Key, Backend> spare_keys(backend, count);
    const scratch<Value, Backend> spare_values(backend, items::has_values ? count : 0);
    const items data{keys, values};
    merge_step<items, Less> step{
        {spare_keys.data(), spare_values.data()}, data, count, sort_run, less};
    // Start on the side from which the last pass lands in `data`.
    for (index_t width = sort_run; width < count; width *= 2) std::swap(step.from, step.to);
    run_tiles_of_items(backend, ceil_div(count, sort_run * tile_items),
                       sort_in_group<items, Less>{data, step});
    for (; step.width < count; step.width *= 2, std::swap(step.from, step.to)) {
      if (step.width >= sort_run * tile_items) run_each(backend, ceil_div(count, sort_run), step);
    }
  }
}

}  // namespace ferry::detail
