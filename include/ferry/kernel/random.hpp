// Random numbers that depend only on a seed and a stream number, not on the back end or schedule.
#pragma once

#include <concepts>
#include <cstdint>
#include <ferry/backends/kernel_support.hpp>
#include <ferry/core/types/index.hpp>
#include <ferry/kernel/math.hpp>

namespace ferry {
namespace detail {

// Word is a 32-bit number, or one for each lane.
template <class Word>
struct philox_words {
  Word a, b, c, d;
};
using philox_block = philox_words<std::uint32_t>;

// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".
template <class Word = std::uint32_t>
FERRY_DETAIL_LANE_FN constexpr philox_words<Word> philox(philox_words<Word> x, std::uint64_t key) {
  auto low = static_cast<std::uint32_t>(key);
  auto high = static_cast<std::uint32_t>(key >> 32);
  for (int step = 0; step < 10; ++step) {
    using simd::wide_product;
    const auto p = wide_product(x.a, 0xD2511F53U);
    const auto q = wide_product(x.c, 0xCD9E8D57U);
    x = {q.high ^ x.b ^ low, q.low, p.high ^ x.d ^ high, p.low};
    low += 0x9E3779B9;
    high += 0xBB67AE85;
  }
  return x;
}

// The bits that the numbers below a positive bound can have.
FERRY_FN constexpr std::uint64_t bits_below(index_t bound) {
  auto bits = static_cast<std::uint64_t>(bound - 1);
  for (int shift = 1; shift < 64; shift *= 2) bits |= bits >> shift;
  return bits;
}

}  // namespace detail

/// One of 2^64 independent streams for a seed. It costs nothing to make, so each item makes its
/// own: `ferry::random_stream random(seed, i)`. It is plain data, and a standard random bit
/// generator.
class random_stream {
 public:
  using result_type = std::uint32_t;

  constexpr random_stream() = default;
  template <std::integral Seed, std::integral Stream>
  FERRY_FN constexpr random_stream(Seed seed, Stream stream)
      : seed_(static_cast<std::uint64_t>(seed)), stream_(static_cast<std::uint64_t>(stream)) {}

  FERRY_FN static constexpr result_type min() { return 0; }
  FERRY_FN static constexpr result_type max() { return UINT32_MAX; }

  /// The next 32 bits.
  FERRY_FN constexpr result_type operator()() {
    if (position_ % 4 == 0) refill();
    const std::uint64_t word = position_++ % 4;
    return word == 0 ? block_.a : word == 1 ? block_.b : word == 2 ? block_.c : block_.d;
  }

  /// Skips that many 32-bit draws, in constant time.
  FERRY_FN constexpr void discard(std::uint64_t draws) {
    position_ += draws;
    if (position_ % 4 != 0) refill();
  }

  /// Uniform in [0, 1). A float takes one draw, a double two.
  template <std::floating_point T = float>
  FERRY_FN constexpr T uniform() {
    if constexpr (sizeof(T) == 4) {
      return static_cast<T>((*this)() >> 8) * 0x1p-24F;
    } else {
      return static_cast<T>(wide() >> 11) * 0x1p-53;
    }
  }

  /// A uniform integer in [0, bound), without bias. A bound below 1 is a kernel fault.
  FERRY_FN index_t below(index_t bound) {
    if (bound < 1) {
      return detail::value_after_fault("random_stream::below needs a bound of at least 1", 0);
    }
    const std::uint64_t mask = detail::bits_below(bound);
    while (true) {
      const auto value = static_cast<index_t>((mask > UINT32_MAX ? wide() : (*this)()) & mask);
      if (value < bound) return value;
    }
  }

  /// Normal, with mean 0 and variance 1. Back ends agree up to the rounding of `log` and `cos`.
  template <std::floating_point T = float>
  FERRY_FN T normal() {
    constexpr auto full_turn = static_cast<T>(6.283185307179586);
    // A loop that draws is not vectorised, and for one number the standard functions are faster.
    const T radius = ferry::sqrt(-2 * std::log(1 - uniform<T>()));
    return radius * std::cos(full_turn * uniform<T>());
  }

 private:
  FERRY_FN constexpr std::uint64_t wide() {
    const std::uint64_t high = (*this)();
    return high << 32 | (*this)();
  }

  FERRY_FN constexpr void refill() {
    const std::uint64_t counter = position_ / 4;
    block_ = detail::philox(
        {static_cast<std::uint32_t>(counter), static_cast<std::uint32_t>(counter >> 32),
         static_cast<std::uint32_t>(stream_), static_cast<std::uint32_t>(stream_ >> 32)},
        seed_);
  }

  std::uint64_t seed_ = 0;
  std::uint64_t stream_ = 0;
  std::uint64_t position_ = 0;
  detail::philox_block block_{};
};

}  // namespace ferry
