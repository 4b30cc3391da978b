// An in-place sort for Ferry's own long tables, which qsort would take several times as long for.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <ferry/core/host/threads.hpp>
#include <utility>

namespace ferry::detail {

// Sorts by `Number`, an unsigned member. `compare` is as for qsort, and orders equal numbers.
template <auto Number, class T>
void sort_by_number(T* all, std::size_t count, int (*compare)(const void*, const void*)) {
  if (count <= 32) {
    for (std::size_t i = 1; i < count; ++i) {
      const T next = all[i];
      T* place = all + i;
      for (; place != all && next.*Number <= place[-1].*Number; --place) {
        if (next.*Number == place[-1].*Number && compare(&next, place - 1) >= 0) break;
        *place = place[-1];
      }
      *place = next;
    }
    return;
  }
  std::uint64_t least = UINT64_MAX;
  std::uint64_t most = 0;
  bool is_sorted = true;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t number = all[i].*Number;
    is_sorted &= i == 0 || number > most;
    least = number < least ? number : least;
    most = number > most ? number : most;
  }
  if (is_sorted) return;
  if (least == most) return std::qsort(all, count, sizeof(T), compare);

  // Each entry is swapped into the bucket of its highest eight bits that vary.
  constexpr std::size_t buckets = 256;
  const auto shift = std::bit_width((most - least) / buckets);
  const auto bucket_of = [&](const T& entry) { return (entry.*Number - least) >> shift; };
  std::size_t starts[buckets + 1] = {};
  std::size_t filled[buckets] = {};
  for (std::size_t i = 0; i < count; ++i) ++starts[bucket_of(all[i]) + 1];
  bool is_worth_threads = count >= 1 << 15;
  for (std::size_t b = 0; b < buckets; ++b) {
    is_worth_threads &= starts[b + 1] <= count / 2;
    filled[b] = starts[b];
    starts[b + 1] += starts[b];
  }
  // A sweep does not follow the entry that a swap brings, so that its cache misses overlap.
  for (std::size_t left = count; left > 0;) {
    for (std::size_t b = 0; b < buckets; ++b) {
      for (std::size_t i = filled[b]; i < starts[b + 1]; ++i, --left)
        std::swap(all[i], all[filled[bucket_of(all[i])]++]);
    }
  }
  const auto sort_bucket = [&](index_t b) {
    sort_by_number<Number>(all + starts[b], starts[b + 1] - starts[b], compare);
  };
  if (is_worth_threads) return parallel_tasks(index_t{buckets}, sort_bucket);
  for (index_t b = 0; b < index_t{buckets}; ++b) sort_bucket(b);
}

}  // namespace ferry::detail
