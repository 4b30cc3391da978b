// Counts the different keys that a full hash map has dropped, in a fixed number of words.
//
// The first keys are listed by their hashes, so they are counted exactly. For the others each
// bucket keeps the largest hash that fell into it, and the more keys there are, the closer those
// get to the largest possible one.
#pragma once

#include <cstdint>
#include <ferry/backends/kernel_support.hpp>
#include <ferry/core/types/index.hpp>

namespace ferry::detail {

struct dropped_keys {
  static constexpr index_t buckets = 256;
  // Offsets, in words, of the list of hashes, the maxima, and the count of unlisted insertions.
  static constexpr index_t list = 0;
  static constexpr index_t maxima = list + buckets;
  static constexpr index_t unlisted = maxima + buckets;
  static constexpr index_t size = unlisted + 1;

  // Records a dropped key's hash. This struct's words start at `first` in the view `numbers`.
  template <class Numbers>
  FERRY_FN static void note(const Numbers& numbers, index_t first, std::uint64_t hash) {
    const auto bucket = static_cast<index_t>(hash >> rest_bits);
    const auto mark = static_cast<index_t>(hash | 1U);
    for (index_t i = bucket; i < bucket + longest_search; ++i) {
      index_t* const entry = &numbers[first + list + i % buckets];
      observe_atomic(entry, false);
      index_t held = relaxed_load(entry);
      if (held == 0) held = relaxed_compare_swap(entry, index_t{0}, mark);
      if (held == 0 || held == mark) return;
    }
    atomic_update<atomic_op::add>(&numbers[first + unlisted], index_t{1});
    const index_t rest = mark & (rest_range - 1);
    index_t* const largest = &numbers[first + maxima + bucket];
    if (relaxed_load(largest) < rest) atomic_update<atomic_op::maximum>(largest, rest);
  }

  // The estimate has a standard error of 1/16, and the margin is about six times that.
  static index_t upper_bound(const index_t* words) {
    index_t listed = 0;
    double used = 0;
    double gaps = 0;
    for (index_t i = 0; i < buckets; ++i) {
      listed += words[list + i] != 0 ? 1 : 0;
      used += words[maxima + i] != 0 ? 1 : 0;
      gaps += static_cast<double>(rest_range - words[maxima + i]) / static_cast<double>(rest_range);
    }
    const double most = 1.5 * buckets * used / gaps + 8;
    return listed + (most < static_cast<double>(words[unlisted]) ? static_cast<index_t>(most)
                                                                 : words[unlisted]);
  }

 private:
  static constexpr int rest_bits = 56;  // of a hash, below those that choose its bucket
  static constexpr index_t rest_range = index_t{1} << rest_bits;
  static constexpr index_t longest_search = 32;
};

}  // namespace ferry::detail
