// random_lanes: a random_stream for each item of a kernel on lanes.
#pragma once

#include <ferry/kernel/math.hpp>
#include <ferry/kernel/random.hpp>

namespace ferry {
namespace detail::simd {

template <class Pack>
class lane_streams {
  using word = varying<std::uint32_t, Pack>;
  using long_word = varying<std::uint64_t, Pack>;

 public:
  template <class Stream>
  FERRY_DETAIL_LANE_FN lane_streams(std::uint64_t seed, const Stream& stream)
      : low_(stream), high_(long_word(stream) >> 32), seed_(seed) {}

  FERRY_DETAIL_LANE_FN word operator()() {
    if (have_parted_) return draw_apart();
    if (position_ % 4 == 0) refill();
    return next_word();
  }

  FERRY_DETAIL_LANE_FN void discard(std::uint64_t draws) {
    const std::uint64_t wanted = position_ + draws;
    position_ = wanted - wanted % 4;
    if (position_ != wanted) refill();
    while (position_ != wanted) next_word();
  }

  template <std::floating_point T = float>
  FERRY_DETAIL_LANE_FN varying<T, Pack> uniform() {
    if constexpr (sizeof(T) == 4) {
      return cast<T>(cast<int>((*this)() >> 8)) * 0x1p-24F;
    } else {
      return cast<T>(wide() >> 11) * 0x1p-53;
    }
  }

  template <std::floating_point T = float>
  FERRY_DETAIL_LANE_FN varying<T, Pack> normal() {
    const auto radius = ferry::sqrt(-2 * ferry::log(1 - uniform<T>()));
    return radius * ferry::cos(static_cast<T>(4 * right_angle) * uniform<T>());
  }

  // An item draws until a number fits, so the items' positions in their streams part here.
  FERRY_DETAIL_LANE_FN varying<index_t, Pack> below(index_t bound) {
    if (bound < 1) return value_after_fault("random_lanes: below needs a bound of at least 1", 0);
    const std::uint64_t bits = bits_below(bound);
    have_parted_ = true;
    varying<index_t, Pack> value = bound;
    for (auto drawing = value >= bound; may_hold(drawing); drawing = value >= bound) {
      const long_word drawn = bits > UINT32_MAX ? wide() : long_word((*this)());
      value = choose(drawing, cast<index_t>(drawn & bits), value);
      behind_ += choose(drawing, 0U, bits > UINT32_MAX ? 2U : 1U);
    }
    return value;
  }

 private:
  FERRY_DETAIL_LANE_FN long_word wide() {
    const long_word high = (*this)();
    return high << 32 | (*this)();
  }

  FERRY_DETAIL_LANE_FN void refill() { block_ = block_at(position_ / 4); }

  template <class Counter>
  FERRY_DETAIL_LANE_FN philox_words<word> block_at(const Counter& counter) const {
    return philox<word>({counter, counter >> 32, low_, high_}, seed_);
  }

  FERRY_DETAIL_LANE_FN word next_word() {
    word first = block_.a;
    block_.a = block_.b;
    block_.b = block_.c;
    block_.c = block_.d;
    ++position_;
    return first;
  }

  FERRY_DETAIL_LANE_FN word draw_apart() {
    const long_word position = position_++ - behind_;
    const philox_words<word> block = block_at(position >> 2);
    const word place = position & 3U;
    return choose(place < 2U, choose(place == 0U, block.a, block.b),
                  choose(place == 2U, block.c, block.d));
  }

  word low_;
  word high_;
  philox_words<word> block_{0, 0, 0, 0};
  long_word behind_ = 0;  // the draws by which each item is behind `position_`
  std::uint64_t seed_;
  std::uint64_t position_ = 0;
  bool have_parted_ = false;
};

}  // namespace detail::simd

/// For each item, the numbers of `random_stream(seed, stream)`, through the same members. `stream`
/// is a kernel's `i`, or any integers on lanes.
template <std::integral Seed, class Stream>
  requires detail::simd::integer_operands<Stream>
FERRY_DETAIL_LANE_FN auto random_lanes(Seed seed, const Stream& stream) {
  return detail::simd::lane_streams<detail::simd::pack_of<Stream>>(static_cast<std::uint64_t>(seed),
                                                                   stream);
}

}  // namespace ferry
