// Stream compaction on the CPU. One pass turns the predicate into bits and counts them, and a
// second copies the elements whose bits are set. Neither branches on an element. reduce_by_key
// marks the starts of its runs in the same way.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <ferry/backends/cpu/reduce.hpp>
#include <ferry/backends/cpu/schedule.hpp>
#include <ferry/backends/cpu/scratch.hpp>
#include <ferry/core/backend/sort_items.hpp>
#include <ferry/core/types/maybe.hpp>
#include <new>

namespace ferry::detail {

// Writes a word of flags for each 64 items from `first`, and returns how many flags are set.
template <class Keep>
FERRY_DETAIL_LOOP_INLINE index_t mark_kept(const Keep& shared_keep, index_t first, index_t last,
                                           std::uint64_t* words) {
  // Multiplying eight flag bytes by these leaves their bits, or their sum, in the top byte.
  constexpr std::uint64_t as_bits =
      std::endian::native == std::endian::little ? 0x0102040810204080 : 0x8040201008040201;
  constexpr std::uint64_t as_sum = 0x0101010101010101;
  constexpr index_t batch = 512;
  loop_copy<Keep> keep = shared_keep;
  index_t kept = 0;
  for (; first < last; first += batch) {
    const index_t size = last - first < batch ? last - first : batch;
    unsigned char flags[batch];
    if (size < batch) std::memset(flags, 0, sizeof(flags));
    for (index_t k = 0; k < size; ++k) flags[k] = keep[first + k] ? 1 : 0;
    for (index_t k = 0; k < size; k += 64) {
      std::uint64_t word = 0;
      std::uint64_t sums = 0;
      FERRY_DETAIL_UNROLL(8)
      for (int bit = 0; bit < 64; bit += 8) {
        std::uint64_t eight = 0;
        std::memcpy(&eight, flags + k + bit, sizeof(eight));
        word |= (eight * as_bits >> 56) << bit;
        sums += eight;
      }
      *words++ = word;
      kept += static_cast<index_t>(sums * as_sum >> 56);
    }
  }
  return kept;
}

template <class Source, class T>
FERRY_DETAIL_HOT_LOOP void copy_marked(const Source& shared_source, index_t first, index_t last,
                                       const std::uint64_t* words, T* out) {
  loop_copy<Source> source = shared_source;
  for (; first < last; first += 64) {
    std::uint64_t word = *words++;
    if (word == ~std::uint64_t{0}) {
      for (index_t k = 0; k < 64; ++k) put(out[k], source[first + k]);
      out += 64;
    } else {
      for (; word != 0; word &= word - 1) put(*out++, source[first + std::countr_zero(word)]);
    }
  }
}

inline constexpr index_t marked_block = 16384;

// Writes the key and the total of each run that a mark starts, as far as it lies in [first, last).
// Returns the total of the items before the first mark. It is no hot loop, since vectorising the
// short runs only adds branches.
template <class Keys, class Values, class Op, class Key, class T>
maybe<T> fold_marked(const Keys& shared_keys, const Values& shared_values, index_t first,
                     index_t last, const std::uint64_t* words, const Op& op,
                     sort_items<Key, T> out) {
  loop_copy<Keys> keys = shared_keys;
  loop_copy<Values> values = shared_values;
  const auto fold = [&](index_t from, index_t to) -> T {
    if constexpr (reduces_in_lanes<Values, Op, T>) {
      if (to - from >= 2 * reduction_lanes<T>) return reduce_span<T>(values, from, to, op);
    }
    T total = values[from];
    while (++from < to) total = static_cast<T>(op(total, values[from]));
    return total;
  };
  // The marks are listed first, so that the end of a run is known early.
  std::uint16_t marks[marked_block + 1];
  index_t count = 0;
  for (index_t start = 0; start < last - first; start += 64) {
    for (std::uint64_t word = *words++; word != 0; word &= word - 1)
      marks[count++] = static_cast<std::uint16_t>(start + std::countr_zero(word));
  }
  marks[count] = static_cast<std::uint16_t>(last - first);
  for (index_t run = 0; run < count; ++run) {
    put(out.keys[run], keys[first + marks[run]]);
    put(out.values[run], fold(first + marks[run], first + marks[run + 1]));
  }
  return marks[0] > 0 ? maybe<T>(fold(first, first + marks[0])) : maybe<T>();
}

// The items for which a predicate holds. Blocks have a fixed size, so any number of threads gives
// the same totals.
class marked_items {
 public:
  template <class Keep>
  marked_items(index_t count, const Keep& keep)
      : count_(count),
        blocks_(ceil_div(count, block)),
        words_(ceil_div(count, 64)),
        before_(blocks_ + 1) {
    share_out(blocks_, false, 0, [&](index_t first, index_t last) {
      for (index_t b = first; b < last; ++b) {
        before_[b + 1] =
            run_at_full_width<mark_kept<Keep>>(keep, start_of(b), start_of(b + 1), words_of(b));
      }
    });
    before_[0] = 0;
    for (index_t b = 0; b < blocks_; ++b) before_[b + 1] += before_[b];
  }

  index_t size() { return before_[blocks_]; }

  template <class Source, class T>
  void copy(const Source& source, T* out) {
    if (size() == 0) return;
    share_out(blocks_, true, 0, [&](index_t first, index_t last) {
      copy_marked(source, start_of(first), start_of(last), words_of(first), out + before_[first]);
    });
  }

  // Combines the items from each mark up to the next. The first item must be marked.
  template <class Keys, class Values, class Op, class Key, class T>
  void reduce_runs(const Keys& keys, const Values& values, const Op& op, sort_items<Key, T> out) {
    host_scratch<maybe<T>> heads(blocks_);
    share_out(blocks_, true, 0, [&](index_t first, index_t last) {
      for (index_t b = first; b < last; ++b) {
        ::new (&heads[b]) maybe<T>(fold_marked(keys, values, start_of(b), start_of(b + 1),
                                               words_of(b), op, out + before_[b]));
      }
    });
    run_kernel_code([&] {
      for (index_t b = 1; b < blocks_; ++b) {
        T& total = out.values[before_[b] - 1];
        if (heads[b].present) put(total, static_cast<T>(op(total, heads[b].value())));
      }
    });
  }

 private:
  static constexpr index_t block = marked_block;

  index_t start_of(index_t b) const { return b == blocks_ ? count_ : b * block; }
  std::uint64_t* words_of(index_t b) { return &words_[b * (block / 64)]; }

  index_t count_;
  index_t blocks_;
  host_scratch<std::uint64_t> words_;
  host_scratch<index_t> before_;  // how many marks the blocks before each have
};

}  // namespace ferry::detail
