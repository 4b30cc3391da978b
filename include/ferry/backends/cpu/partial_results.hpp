// A reduction within one item, in partial results that a compiler can keep in a vector's lanes.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <ferry/core/compiler/loops.hpp>
#include <ferry/core/types/index.hpp>
#include <type_traits>

namespace ferry::detail {

// The results lie word by word, so that each field of a struct fills vectors of its own.
template <class T>
class partial_results {
  using narrow = std::conditional_t<alignof(T) == 2, std::uint16_t, unsigned char>;
  using word = std::conditional_t<alignof(T) >= 8, std::uint64_t,
                                  std::conditional_t<alignof(T) == 4, std::uint32_t, narrow>>;
  static constexpr std::size_t words = sizeof(T) / sizeof(word);

 public:
  // This is the same for every instruction set, and so is the grouping.
  static constexpr index_t count = 16;

  FERRY_DETAIL_LOOP_INLINE FERRY_FN T get(index_t lane) const {
    std::array<word, words> parts;
    FERRY_UNROLL(32)
    for (std::size_t i = 0; i < words; ++i) parts[i] = words_[i][lane];
    return std::bit_cast<T>(parts);
  }

  FERRY_DETAIL_LOOP_INLINE FERRY_FN void set(index_t lane, const T& value) {
    const auto parts = std::bit_cast<std::array<word, words>>(value);
    FERRY_UNROLL(32)
    for (std::size_t i = 0; i < words; ++i) words_[i][lane] = parts[i];
  }

 private:
  alignas(64) word words_[words][count];
};

template <class T, class Op, class F>
FERRY_DETAIL_LOOP_INLINE FERRY_FN T reduce_in_lanes(index_t count, T total, const Op& op,
                                                    const F& f) {
  index_t k = 0;
  if constexpr (sizeof(T) <= 128) {
    constexpr index_t lanes = partial_results<T>::count;
    if (count >= 2 * lanes) {
      partial_results<T> partial;
      // g++ would unroll these loops before it could vectorise them.
      FERRY_DETAIL_UNROLL(1)
      FERRY_DETAIL_ITEM_LOOP
      for (index_t lane = 0; lane < lanes; ++lane) partial.set(lane, f(lane));
      for (k = lanes; k <= count - lanes; k += lanes) {
        FERRY_DETAIL_UNROLL(1)
        FERRY_DETAIL_ITEM_LOOP
        for (index_t lane = 0; lane < lanes; ++lane) {
          partial.set(lane, static_cast<T>(op(partial.get(lane), f(k + lane))));
        }
      }
      FERRY_DETAIL_UNROLL(1)
      for (index_t lane = 0; lane < lanes; ++lane) {
        total = static_cast<T>(op(total, partial.get(lane)));
      }
    }
  }
  FERRY_DETAIL_ITEM_LOOP
  for (; k < count; ++k) total = static_cast<T>(op(total, f(k)));
  return total;
}

}  // namespace ferry::detail
