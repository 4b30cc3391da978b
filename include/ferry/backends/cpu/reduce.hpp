// Reduction on the CPU. Its tree depends on the count alone, so any number of threads gives the
// same bits, and rounding errors grow with the logarithm of the count.
#pragma once

#include <ferry/backends/cpu/schedule.hpp>
#include <ferry/backends/cpu/scratch.hpp>
#include <ferry/core/backend/native_algorithms.hpp>
#include <ferry/core/backend/sort_items.hpp>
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

// The most items that are combined without a tree. Integers have no rounding to limit.
template <class Source, class Op, class T>
inline constexpr index_t reduction_leaf =
    std::is_integral_v<T>             ? index_t{1} << 30
    : reduces_in_lanes<Source, Op, T> ? 256 * reduction_lanes<T>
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
  for (index_t k = 0; k < width; ++k) low[k] = static_cast<T>(op(low[k], high[k]));
  for (index_t rest = width / 2; rest > 0; rest /= 2) {
    for (index_t k = 0; k < rest; ++k) low[k] = static_cast<T>(op(low[k], low[k + rest]));
  }
  return low[0];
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
  FERRY_DETAIL_ITEM_LOOP
  for (index_t i = first + (steps > 0 ? steps * reduction_lanes<T> : 1); i < last; ++i) {
    total = static_cast<T>(op(total, source[i]));
  }
  return total;
}

// A source over a range of several dimensions is read row by row.
template <class T, class Source, class Op>
T reduce_span(const Source& source, index_t first, index_t last, const Op& op) {
  if constexpr (requires { typename Source::row; }) {
    auto place = coord_at(source.items, first);
    index_t& column = place.indices.back();
    const auto next_row = [&] {
      const index_t size = at_most(last - first, source.items.extents().back() - column);
      const T total = run_at_full_width<reduce_leaf<T, decltype(source.row_through(place)), Op>>(
          source.row_through(place), column, column + size, op);
      first += size;
      column += size - 1;
      advance(source.items, place);
      return total;
    };
    T total = next_row();
    while (first < last) total = static_cast<T>(op(total, next_row()));
    return total;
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

template <class T, class Source, class Op>
T reduce_on_cpu(index_t count, const Source& source, const T& init, const Op& op) {
  constexpr index_t most_chunks = 1024;
  index_t chunk = 16384;
  bool dynamic = false;
  // A user's kernel may be slow, so even a few items are spread over the threads.
  if constexpr (requires { source.settings.dynamic; }) {
    if (count < 128 * chunk) chunk = ceil_div(count, 128);
    dynamic = source.settings.dynamic;
  }
  if (count / most_chunks > chunk) chunk = ceil_div(count, most_chunks);
  const index_t chunks = ceil_div(count, chunk);
  host_scratch<T> partials(chunks);
  const auto leaf = [&](index_t from, index_t to) { return reduce_span<T>(source, from, to, op); };
  share_out(chunks, dynamic, 1, [&](index_t first, index_t last) {
    for (index_t c = first; c < last; ++c) {
      const index_t end = c + 1 == chunks ? count : (c + 1) * chunk;
      ::new (&partials[c])
          T(reduce_pairwise<T>(c * chunk, end, reduction_leaf<Source, Op, T>, leaf, op));
    }
  });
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

}  // namespace ferry::detail
