// Stream compaction on the CPU. One pass turns the predicate into bits and counts them, and a
// second copies the elements whose bits are set. Neither branches on an element.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <ferry/backends/cpu/schedule.hpp>
#include <ferry/backends/cpu/scratch.hpp>
#include <ferry/core/backend/sort_items.hpp>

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

template <class Source, class Keep, class MakeOutput>
void select_on_cpu(index_t count, const Source& source, const Keep& keep,
                   const MakeOutput& make_output) {
  constexpr index_t block = 16384;
  const index_t blocks = ceil_div(count, block);
  const auto end_of = [&](index_t b) { return b + 1 == blocks ? count : (b + 1) * block; };
  host_scratch<std::uint64_t> words(ceil_div(count, 64));
  host_scratch<index_t> starts(blocks + 1);
  share_out(blocks, false, 0, [&](index_t first, index_t last) {
    for (index_t b = first; b < last; ++b) {
      starts[b + 1] =
          run_at_full_width<mark_kept<Keep>>(keep, b * block, end_of(b), &words[b * block / 64]);
    }
  });
  starts[0] = 0;
  for (index_t b = 0; b < blocks; ++b) starts[b + 1] += starts[b];
  auto* const out = make_output(starts[blocks]);
  if (starts[blocks] == 0) return;
  share_out(blocks, true, 0, [&](index_t first, index_t last) {
    copy_marked(source, first * block, end_of(last - 1), &words[first * block / 64],
                out + starts[first]);
  });
}

}  // namespace ferry::detail
