// Reduction on the CPU. Its tree depends on the count alone, so any number of threads gives the
// same bits, and rounding errors grow with the logarithm of the count.
#pragma once

#include <atomic>
#include <ferry/backends/cpu/schedule.hpp>
#include <ferry/backends/cpu/scratch.hpp>
#include <ferry/core/backend/native_algorithms.hpp>
#include <ferry/core/backend/sort_items.hpp>
#include <ferry/core/types/maybe.hpp>
#include <ferry/core/types/range.hpp>
#include <new>
#include <type_traits>

namespace ferry::detail {

// The number of independent partial results, enough to keep the vector units busy.
template <class T>
inline constexpr index_t reduction_lanes = sizeof(T) < 4 ? 32 : 128 / sizeof(T);

// A compiler vectorises a sum of integers by itself, but may not reorder one of floats.
template <class Source, class Op, class T>
inline constexpr bool reduces_in_lanes =
    is_commutative<Op, T> && (std::is_floating_point_v<T> || std::is_pointer_v<Source>);

// Other operators keep their operands' order, so their short runs are combined side by side.
template <class Source, class Op, class T>
inline constexpr bool reduces_in_runs =
    !reduces_in_lanes<Source, Op, T> && !std::is_integral_v<T> && sizeof(T) <= 64;

// The most items that are combined without a tree. Integers have no rounding to limit.
template <class Source, class Op, class T>
inline constexpr index_t reduction_leaf =
    std::is_integral_v<T>             ? index_t{1} << 30
    : reduces_in_lanes<Source, Op, T> ? 256 * reduction_lanes<T>
    : reduces_in_runs<Source, Op, T>  ? 8192
                                      : 128;

// Reduces `steps` items per lane. Half of the lanes read the second half of the items, because one
// core draws more from memory with two streams than with one.
template <class T, class Source, class Op>
FERRY_DETAIL_LOOP_INLINE T reduce_in_lanes(const Source& source, index_t first, index_t steps,
                                           const Op& op) {
  constexpr index_t width = reduction_lanes<T> / 2;
  const index_t half = steps * width;
  T low[width];
  T high[width];
  FERRY_DETAIL_ITEM_LOOP
  for (index_t k = 0; k < width; ++k) {
    low[k] = source[first + k];
    high[k] = source[first + half + k];
  }
  for (index_t i = first + width; i < first + half; i += width) {
    if constexpr (std::is_pointer_v<Source>) {
      prefetch_ahead(source + i);
      prefetch_ahead(source + half + i);
    }
    FERRY_DETAIL_UNROLL(4)
    FERRY_DETAIL_ITEM_LOOP
    for (index_t k = 0; k < width; ++k) {
      low[k] = static_cast<T>(op(low[k], source[i + k]));
      high[k] = static_cast<T>(op(high[k], source[half + i + k]));
    }
  }
  T tree[width];
  for (index_t k = 0; k < width; ++k) tree[k] = static_cast<T>(op(low[k], high[k]));
  // If clang saw through this, the tree's last step would narrow the vectors above to two lanes.
  __asm__("" : "+m"(tree));
  for (index_t rest = width / 2; rest > 0; rest /= 2) {
    for (index_t k = 0; k < rest; ++k) tree[k] = static_cast<T>(op(tree[k], tree[k + rest]));
  }
  return tree[0];
}

inline constexpr index_t short_run = 8;

template <class T, class Source, class Op>
FERRY_DETAIL_LOOP_INLINE T reduce_run(const Source& source, index_t first, const Op& op) {
  T total = source[first];
  for (index_t k = 1; k < short_run; ++k) total = static_cast<T>(op(total, source[first + k]));
  return total;
}

// Adds `runs` short runs to the total. The loop over a batch of them has no chain, and vectorises.
template <class T, class Source, class Op>
FERRY_DETAIL_LOOP_INLINE T reduce_in_runs(T total, const Source& source, index_t first,
                                          index_t runs, const Op& op) {
  constexpr index_t batch = 32;
  alignas(T) std::byte room[batch * sizeof(T)];
  T* const totals = reinterpret_cast<T*>(room);
  for (; runs > 0; runs -= batch, first += batch * short_run) {
    const index_t size = at_most(runs, batch);
    FERRY_DETAIL_ITEM_LOOP
    for (index_t k = 0; k < size; ++k)
      ::new (static_cast<void*>(totals + k)) T(reduce_run<T>(source, first + k * short_run, op));
    index_t k = 0;
    for (; k + short_run <= size; k += short_run)
      total = static_cast<T>(op(total, reduce_run<T>(totals, k, op)));
    for (; k < size; ++k) total = static_cast<T>(op(total, totals[k]));
  }
  return total;
}

template <class T, class Source, class Op>
FERRY_DETAIL_LOOP_INLINE T reduce_leaf(const Source& shared_source, index_t first, index_t last,
                                       const Op& op) {
  loop_copy<Source> source = for_this_thread(shared_source);
  index_t steps = 0;
  if constexpr (reduces_in_lanes<Source, Op, T>) steps = (last - first) / reduction_lanes<T>;
  T total = [&]() -> T {
    if constexpr (reduces_in_lanes<Source, Op, T>) {
      if (steps > 0) return reduce_in_lanes<T>(source, first, steps, op);
    }
    return source[first];
  }();
  first += steps > 0 ? steps * reduction_lanes<T> : 1;
  if constexpr (reduces_in_runs<Source, Op, T>) {
    const index_t runs = (last - first) / short_run;
    total = reduce_in_runs(total, source, first, runs, op);
    first += runs * short_run;
  }
  FERRY_DETAIL_ITEM_LOOP
  for (index_t i = first; i < last; ++i) total = static_cast<T>(op(total, source[i]));
  return total;
}

// A source over a range of several dimensions is read row by row.
template <class Source>
concept has_rows = requires { &Source::row_through; };

// Calls f(row, first column, last column) for each row of the items [first, last).
template <class Source, class F>
FERRY_DETAIL_LOOP_INLINE void for_each_row(const Source& source, index_t first, index_t last,
                                           const F& f) {
  for (auto place = coord_at(source.items, first); first < last; advance(source.items, place)) {
    index_t& column = place.indices.back();
    const index_t size = at_most(last - first, source.items.extents().back() - column);
    f(source.row_through(place), column, column + size);
    first += size;
    column += size - 1;
  }
}

template <class T, class Source, class Op>
FERRY_DETAIL_LOOP_INLINE T reduce_rows(const Source& source, index_t first, index_t last,
                                       const Op& op) {
  maybe<T> total;
  for_each_row(source, first, last,
               [&](const auto& row, index_t from, index_t to) FERRY_DETAIL_LOOP_INLINE {
                 const T part = reduce_leaf<T>(row, from, to, op);
                 total = maybe<T>(total.present ? static_cast<T>(op(total.value(), part)) : part);
               });
  return total.value();
}

template <class T, class Source, class Op>
T reduce_span(const Source& source, index_t first, index_t last, const Op& op) {
  if constexpr (has_rows<Source>) {
    return run_at_full_width<reduce_rows<T, Source, Op>>(source, first, last, op);
  } else {
    return run_at_full_width<reduce_leaf<T, Source, Op>>(source, first, last, op);
  }
}

// Reduces [first, last) as a binary tree that splits at multiples of `leaf` items.
template <class T, class Leaf, class Op>
T reduce_pairwise(index_t first, index_t last, index_t leaf, const Leaf& reduce_one, const Op& op) {
  if (last - first <= leaf) return reduce_one(first, last);
  const index_t middle = first + ceil_div(last - first, leaf) / 2 * leaf;
  const T left = reduce_pairwise<T>(first, middle, leaf, reduce_one, op);
  return static_cast<T>(op(left, reduce_pairwise<T>(middle, last, leaf, reduce_one, op)));
}

// Writes the items [first, last) from `out` on.
template <class T, class Source>
FERRY_DETAIL_LOOP_INLINE void store_items(const Source& shared_source, index_t first, index_t last,
                                          T* out) {
  if constexpr (has_rows<Source>) {
    for_each_row(shared_source, first, last,
                 [&out](const auto& row, index_t from, index_t to) FERRY_DETAIL_LOOP_INLINE {
                   store_items(row, from, to, out);
                   out += to - from;
                 });
  } else {
    loop_copy<Source> source = for_this_thread(shared_source);
    FERRY_DETAIL_ITEM_LOOP
    for (index_t i = first; i < last; ++i) ::new (static_cast<void*>(out++)) T(source[i]);
  }
}

// The items run as those of a launch do, and this thread then combines their values.
template <class T, class Source, class Op>
T reduce_stored(index_t count, const Source& source, const T& init, const Op& op) {
  host_scratch<T> values(count);
  share_out(count, source.settings.dynamic, 0, [&](index_t first, index_t last) {
    run_at_full_width<store_items<T, Source>>(source, first, last, values.data() + first);
  });
  T total = init;
  run_kernel_code([&] {
    const T* const stored = values.data();
    if constexpr (is_commutative<Op, T>) {
      total = static_cast<T>(op(init, reduce_span<T>(stored, 0, count, op)));
    } else {  // a user's operator is compiled here only once
      put(total, static_cast<T>(op(
                     init, as_compiled::run<reduce_leaf<T, const T*, Op>>(stored, 0, count, op))));
    }
  });
  return total;
}

// A source that runs a user's kernel may be slow, so even a few of its items may go to all threads.
template <class Source>
concept runs_kernel = requires(const Source& source) { source.settings.dynamic; };

// Every grouping of integers gives the same result, so each thread's share is one run.
template <class T, runs_kernel Source, class Op>
  requires(std::is_integral_v<T> && sizeof(T) <= 8 && is_commutative<Op, T>)
T reduce_on_cpu(index_t count, const Source& source, const T& init, const Op& op) {
  std::atomic<T> total{init};
  share_out(count, source.settings.dynamic, 0, [&](index_t first, index_t last) {
    const T part = reduce_span<T>(source, first, last, op);
    T seen = total;
    while (!total.compare_exchange_weak(seen, static_cast<T>(op(seen, part)))) {
    }
  });
  return total;
}

template <class T, class Source, class Op>
T reduce_on_cpu(index_t count, const Source& source, const T& init, const Op& op) {
  constexpr index_t most_chunks = 1024;
  index_t chunk = 16384;
  bool dynamic = false;
  if constexpr (runs_kernel<Source>) {
    dynamic = source.settings.dynamic;
    if (count < 128 * chunk) chunk = ceil_div(count, 128);
    // Starting a chunk costs as much as a few hundred cheap items.
    if constexpr (sizeof(T) <= 64) {
      constexpr index_t least_chunk = 256;
      if (count <= 64 * least_chunk) return reduce_stored(count, source, init, op);
      chunk = ceil_div(chunk, least_chunk) * least_chunk;
    }
  }
  if (count / most_chunks > chunk) chunk = ceil_div(count, most_chunks);
  const index_t chunks = ceil_div(count, chunk);
  host_scratch<T> partials(chunks);
  const auto leaf = [&](index_t from, index_t to) { return reduce_span<T>(source, from, to, op); };
  const auto each_chunk = [&](index_t first, index_t last) {
    for (index_t c = first; c < last; ++c) {
      const index_t end = c + 1 == chunks ? count : (c + 1) * chunk;
      ::new (&partials[c])
          T(reduce_pairwise<T>(c * chunk, end, reduction_leaf<Source, Op, T>, leaf, op));
    }
  };
  share_out(chunks, dynamic, 1, each_chunk, count);
  run_kernel_code([&] {
    for (index_t step = 1; step < chunks; step *= 2) {
      for (index_t c = 0; c + step < chunks; c += 2 * step) {
        partials[c] = static_cast<T>(op(partials[c], partials[c + step]));
      }
    }
    partials[0] = static_cast<T>(op(init, partials[0]));
  });
  return partials[0];
}

// Finds each block's extreme with vectors, and then looks through the one block that has won.
template <class T, class Source, class Take>
located<T> locate_on_cpu(index_t count, const Source& source, const Take& take) {
  const index_t block = count < 1 << 16 ? 512 : count < 1 << 22 ? 2048 : 16384;
  const index_t blocks = ceil_div(count, block);
  host_scratch<T> extremes(blocks);
  const auto each_block = [&](index_t first, index_t last) {
    for (index_t b = first; b < last; ++b)
      extremes[b] = reduce_span<T>(source, b * block, at_most((b + 1) * block, count), take);
  };
  share_out(blocks, false, 0, each_block, count);
  T best = extremes[0];
  for (index_t b = 1; b < blocks; ++b) best = take(best, extremes[b]);
  const auto find = [&](const auto& numbers, index_t first, index_t last) {
    while (first + 1 < last && take_located<Take>::beats(best, T(numbers[first]))) ++first;
    return first;
  };
  const index_t start = find(extremes.data(), 0, blocks) * block;
  return {best, find(source, start, at_most(start + block, count))};
}

}  // namespace ferry::detail
