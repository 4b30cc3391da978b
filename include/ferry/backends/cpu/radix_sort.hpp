// A stable radix sort on the CPU. Keys are split into buckets of about equal size until one fits
// the cache. There it is ordered by just enough of its top bits to tell nearly all keys apart. Most
// inputs cross main memory in one pass only.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <ferry/backends/cpu/bucket_table.hpp>
#include <ferry/backends/cpu/schedule.hpp>
#include <ferry/backends/cpu/scratch.hpp>
#include <ferry/core/backend/native_algorithms.hpp>
#include <ferry/core/backend/sort_items.hpp>
#include <utility>
#include <vector>

namespace ferry::detail {

template <key_order Order, class Key, class Value>
class radix_sorter {
  using items = sort_items<Key, Value>;
  using word = radix_word<Key>;
  static constexpr int buckets = bucket_table::buckets;
  static constexpr int most_digit_bits = 11;
  static constexpr index_t fits_cache = 1 + (index_t{1} << 20) / items::item_bytes;
  static constexpr index_t worth_threads = 1 << 15;
  static constexpr index_t few = 24;
  using histogram = std::array<index_t, buckets>;

 public:
  // Items to sort. They are in `here`, `there` is as large, and `ends_here` says where they end.
  struct part {
    items here;
    items there;
    index_t count;
    bool ends_here;

    part moved(index_t first, index_t last) const {
      return {there + first, here + first, last - first, !ends_here};
    }
  };

  static void sort_with_threads(const part& all) { sort(all, thread_limit(), 0); }

 private:
  struct survey {
    word least;
    word greatest;
    bool unsorted;

    int bits() const { return static_cast<int>(std::bit_width(word{greatest - least})); }
  };

  static word code(Key key) { return radix_code<Order>(key); }

  // Calls f with a function that gives a key's distance from the least. For floating-point keys of
  // one sign, that distance is much cheaper to compute than the radix code.
  template <class F>
  static void with_distance(const survey& found, [[maybe_unused]] Key any, const F& f) {
    if constexpr (std::is_floating_point_v<Key>) {
      if (found.least > code(0) || found.greatest < code(0)) {
        const word flip = (found.least > code(0)) ? 0 : ~word{0};
        const word base = (same_bits<word>(any) ^ flip) - (code(any) - found.least);
        return f([flip, base](Key key) -> word { return (same_bits<word>(key) ^ flip) - base; });
      }
    }
    f([least = found.least](Key key) -> word { return code(key) - least; });
  }

  static void copy_items(const items to, const items from, index_t count) {
    const auto size = static_cast<std::size_t>(count);
    std::memcpy(to.keys, from.keys, size * sizeof(Key));
    if constexpr (items::has_values) {
      std::memcpy(static_cast<void*>(to.values), from.values, size * sizeof(Value));
    }
  }

  FERRY_DETAIL_LOOP_INLINE static survey survey_loop(const Key* keys, index_t count) {
    word least = code(keys[0]);
    word greatest = least;
    word descents = 0;
    for (index_t i = 1; i < count; ++i) {
      const word own = code(keys[i]);
      least = own < least ? own : least;
      greatest = own > greatest ? own : greatest;
      descents |= own < code(keys[i - 1]) ? 1 : 0;
    }
    return {least, greatest, descents != 0};
  }

  static survey survey_keys(const Key* keys, index_t count) {
    return run_at_full_width<survey_loop>(keys, count);
  }

  // Calls f(i, digit) for each key. Several digits are found before the first call, as loads
  // may wait until the addresses of earlier stores are known.
  template <class Digit, class F>
  [[gnu::always_inline]] static void for_each_digit(const Key* keys, index_t count,
                                                    const Digit& digit, const F& f) {
    constexpr int step = 4;
    index_t i = 0;
    for (; i + step <= count; i += step) {
      std::uint32_t digits[step];
      FERRY_DETAIL_UNROLL(4)
      for (int k = 0; k < step; ++k) digits[k] = digit(keys[i + k]);
      FERRY_DETAIL_UNROLL(4)
      for (int k = 0; k < step; ++k) f(i + k, digits[k]);
    }
    for (; i < count; ++i) f(i, digit(keys[i]));
  }

  template <class Place, class Digit>
  [[gnu::always_inline]] static void distribute(const items to, const items from, index_t count,
                                                Place* places, const Digit digit) {
    const auto move = [&](index_t i, Key key, index_t place) {
      to.keys[place] = key;
      // Only a part that does not fit the cache has 64-bit places, and only it needs prefetching.
      if constexpr (sizeof(Place) == sizeof(index_t)) prefetch_ahead<64>(to.keys + place);
      if constexpr (items::has_values) put(to.values[place], from.values[i]);
    };
    constexpr int step = 4;
    index_t i = 0;
    for (; i + step <= count; i += step) {
      Key some[step];
      index_t at[step];
      FERRY_DETAIL_UNROLL(4)
      for (int k = 0; k < step; ++k) at[k] = digit(some[k] = from.keys[i + k]);
      FERRY_DETAIL_UNROLL(4)
      for (int k = 0; k < step; ++k) at[k] = places[at[k]]++;
      FERRY_DETAIL_UNROLL(4)
      for (int k = 0; k < step; ++k) move(i + k, some[k], at[k]);
    }
    for (; i < count; ++i) move(i, from.keys[i], places[digit(from.keys[i])]++);
  }

  // `depth` counts the splits that led to this part.
  static void sort(const part& all, index_t threads, int depth) {
    if (all.count < worth_threads) threads = 1;
    if (threads == 1 && all.count <= fits_cache) return sort_in_cache(all);
    const index_t size = ceil_div(all.count, threads);
    const index_t slices = ceil_div(all.count, size);
    const auto for_each_slice = [&](const auto& f) {
      share_out(slices, false, 0, [&](index_t first, index_t last) {
        for (index_t s = first; s < last; ++s) f(s, s * size, at_most(size, all.count - s * size));
      });
    };

    std::vector<survey> surveys(static_cast<std::size_t>(slices));
    for_each_slice([&](index_t s, index_t first, index_t count) {
      const index_t overlap = first > 0 ? 1 : 0;
      surveys.data()[s] = survey_keys(all.here.keys + first - overlap, count + overlap);
    });
    survey found = surveys[0];
    for (const survey& each : surveys) {
      found = {each.least < found.least ? each.least : found.least,
               each.greatest > found.greatest ? each.greatest : found.greatest,
               each.unsorted || found.unsorted};
    }
    if (!found.unsorted) {
      if (all.ends_here) return;
      return for_each_slice([&](index_t, index_t first, index_t count) {
        copy_items(all.there + first, all.here + first, count);
      });
    }

    const bucket_table table(found.greatest - found.least, all.count, depth,
                             [&](index_t i) { return word{code(all.here.keys[i]) - found.least}; });
    const auto bucket_of = [least = found.least, shift = table.shift(), of = table.data()](
                               Key key) { return of[word{code(key) - least} >> shift]; };
    growable<histogram> places;
    places.extend(static_cast<std::size_t>(slices));
    for_each_slice([&](index_t s, index_t first, index_t count) {
      places.begin()[s] = count_buckets(all.here.keys + first, count, bucket_of);
    });
    index_t starts[buckets + 1] = {};
    for (std::size_t b = 0; b < buckets; ++b) {
      starts[b + 1] = starts[b];
      for (histogram& slice : places) starts[b + 1] += std::exchange(slice[b], starts[b + 1]);
    }
    for_each_slice([&](index_t s, index_t first, index_t count) {
      histogram own = places.begin()[s];
      distribute(all.there, all.here + first, count, own.data(), bucket_of);
    });

    // A bucket that would hold up the other threads is split by all of them in turn.
    const index_t large = threads == 1 ? 0 : worth_threads + all.count / (4 * threads);
    if (threads > 1) {
      share_out(buckets, true, 1, [&](index_t b, index_t /*next*/) {
        const part bucket = all.moved(starts[b], starts[b + 1]);
        if (bucket.count < large) sort(bucket, 1, depth + 1);
      });
    }
    for (index_t b = 0; b < buckets; ++b) {
      const part bucket = all.moved(starts[b], starts[b + 1]);
      if (bucket.count >= large) sort(bucket, threads, depth + 1);
    }
  }

  // Uses two sets of counters, so that a run of keys for one bucket does not stall on one counter.
  template <class Digit>
  static histogram count_buckets(const Key* keys, index_t count, const Digit bucket_of) {
    histogram even{};
    histogram odd{};
    for_each_digit(keys, count, bucket_of,
                   [&](index_t i, std::uint32_t b) { ++(i % 2 == 0 ? even : odd)[b]; });
    for (std::size_t b = 0; b < buckets; ++b) even[b] += odd[b];
    return even;
  }

  static void sort_in_cache(part all) {
    const items result = all.ends_here ? all.here : all.there;
    if (all.count <= few) {
      return insertion_sort(result, all.here, all.count,
                            [](Key a, Key b) { return code(a) < code(b); });
    }
    if (const survey found = survey_keys(all.here.keys, all.count); found.unsorted) {
      if (all.count >= 1024 && found.bits() > 16 && found.bits() <= 24)
        return sort_by_three_bytes(all, found.least);
      const auto width = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(all.count)));
      const int wanted = width + (all.count < 128 ? 1 : 5);
      const auto used =
          static_cast<int>(at_most(found.bits(), at_most(wanted, 2 * most_digit_bits)));
      const int shift = found.bits() - used;
      with_distance(found, all.here.keys[0], [&](const auto distance) {
        const auto top_of = [=](Key key) {
          return static_cast<std::uint32_t>(distance(key) >> shift);
        };
        order_by(top_of, used, all);
        if (shift > 0) order_ties(distance, top_of, all);
      });
    }
    if (!all.ends_here) copy_items(all.there, all.here, all.count);
  }

  // Sorts keys that span 17 to 24 bits. Digits at fixed positions cost fewer instructions.
  [[gnu::noinline]] static void sort_by_three_bytes(part all, word least) {
    const auto distance = [least](Key key) {
      return static_cast<std::uint32_t>(code(key) - least);
    };
    std::uint32_t places[3][256] = {};
    for_each_digit(all.here.keys, all.count, distance,
                   [&, spare = all.there.keys](index_t i, std::uint32_t bits) {
                     if (i % 4 == 0) __builtin_prefetch(spare + i, 1);
                     ++places[0][bits & 255];
                     ++places[1][bits >> 8 & 255];
                     ++places[2][bits >> 16];
                   });
    FERRY_DETAIL_UNROLL(3)
    for (int d = 0; d < 3; ++d) {
      std::uint32_t total = 0;
      for (std::uint32_t& place : places[d]) total += std::exchange(place, total);
      distribute(all.there, all.here, all.count, places[d],
                 [=](Key key) { return distance(key) >> 8 * d & 255; });
      all = all.moved(0, all.count);
    }
    if (!all.ends_here) copy_items(all.there, all.here, all.count);
  }

  // Orders the items by top_of(key), which has `bits` bits, in one pass or two, low digit first.
  template <class Top>
  [[gnu::noinline]] static void order_by(const Top top_of, int bits, part& all) {
    const int low_bits = bits <= 8 ? bits : bits / 2;
    const std::uint32_t mask = (1U << low_bits) - 1;
    const std::uint32_t high_count = 1U << (bits - low_bits);
    std::uint32_t low[1 << most_digit_bits];
    std::uint32_t high[1 << most_digit_bits];
    std::memset(low, 0, (mask + 1) * sizeof(*low));
    std::memset(high, 0, high_count * sizeof(*high));
    for_each_digit(all.here.keys, all.count, top_of,
                   [&, spare = all.there.keys](index_t i, std::uint32_t top) {
                     if (i % 4 == 0) __builtin_prefetch(spare + i, 1);
                     ++low[top & mask];
                     ++high[top >> low_bits];
                   });
    for (std::uint32_t d = 0, total = 0; d <= mask; ++d) total += std::exchange(low[d], total);
    distribute(all.there, all.here, all.count, low, [=](Key key) { return top_of(key) & mask; });
    all = all.moved(0, all.count);
    if (high_count == 1) return;
    for (std::uint32_t d = 0, total = 0; d < high_count; ++d)
      total += std::exchange(high[d], total);
    distribute(all.there, all.here, all.count, high,
               [=](Key key) { return top_of(key) >> low_bits; });
    all = all.moved(0, all.count);
  }

  // After order_by, sorts each run of keys with equal top bits that is still out of order.
  template <class Distance, class Top>
  static void order_ties(const Distance distance, const Top top_of, const part all) {
    const Key* const keys = all.here.keys;
    word before = distance(keys[0]);
    for (index_t i = 1; i < all.count; ++i) {
      word own = distance(keys[i]);
      if (own < before) [[unlikely]] {
        const std::uint32_t top = top_of(keys[i]);
        index_t first = i - 1;
        while (first > 0 && top_of(keys[first - 1]) == top) --first;
        while (i + 1 < all.count && top_of(keys[i + 1]) == top) ++i;
        sort_in_cache({all.here + first, all.there + first, i + 1 - first, true});
        own = distance(keys[i]);
      }
      before = own;
    }
  }
};

}  // namespace ferry::detail
