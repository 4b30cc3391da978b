// Shares out the range of a sort's keys among buckets that hold about equally many.
#pragma once

#include <bit>
#include <cstdint>
#include <ferry/core/host/growable.hpp>
#include <ferry/core/types/index.hpp>

namespace ferry::detail {

// A key's bucket is data()[distance >> shift()], where the distance is from the least key. The
// least and the greatest key are in different buckets.
class bucket_table {
 public:
  static constexpr int buckets = 256;

  // distance_of(i) is key i's distance from the least key, and `range` the greatest distance. A
  // sample can mislead at every level, so deep splits use equal widths, which bounds the depth.
  template <class Distance>
  bucket_table(std::uint64_t range, index_t count, int depth, const Distance& distance_of) {
    growable<std::uint64_t> sample;
    if (count >= 64 * sample_size && depth < 6) {
      const index_t stride = count / sample_size;
      for (std::uint32_t k = 0; k < sample_size; ++k) {
        sample.push_back(distance_of(k * stride + (k * 0x9e3779b1U >> 8) % stride));
      }
    }
    fit(range, sample);
  }

  int shift() const { return shift_; }
  const std::uint8_t* data() const { return table_.begin(); }

 private:
  static constexpr index_t sample_size = 4096;

  growable<std::uint16_t> count_prefixes(std::uint64_t range, int bits,
                                         const growable<std::uint64_t>& sample) {
    const auto width = static_cast<int>(std::bit_width(range));
    shift_ = width > bits ? width - bits : 0;
    growable<std::uint16_t> counts;
    counts.extend((range >> shift_) + 1);
    for (const std::uint64_t distance : sample) ++counts[distance >> shift_];
    table_.clear();
    table_.extend(counts.size());
    return counts;
  }

  void fit(std::uint64_t range, const growable<std::uint64_t>& sample) {
    growable<std::uint16_t> counts = count_prefixes(range, 8, sample);
    bool even = true;
    for (std::size_t prefix = 0; prefix < counts.size(); ++prefix) {
      table_[prefix] = static_cast<std::uint8_t>(prefix);
      even = even && counts[prefix] <= 4 * sample_size / buckets;
    }
    if (even) return;

    // The rank of a prefix's middle sample picks its bucket, so a frequent prefix gets its own.
    counts = count_prefixes(range, 16, sample);
    ++counts[0];
    ++counts.back();
    index_t before = 0;
    for (std::size_t prefix = 0; prefix < counts.size(); before += counts[prefix++]) {
      table_[prefix] = static_cast<std::uint8_t>((2 * before + counts[prefix]) * buckets /
                                                 (2 * sample_size + 4));
    }
  }

  int shift_ = 0;
  growable<std::uint8_t> table_;
};

}  // namespace ferry::detail
