// Collectives within a warp, by shuffles. Values may have any size, and operands keep their order.
#pragma once

#include <cstdint>
#include <cstring>
#include <ferry/core/backend/native_algorithms.hpp>
#include <ferry/core/compiler/macros.hpp>

namespace ferry::detail {

// One thread's part in operations that its whole warp calls. `Warp` has the device's side:
//   most_lanes, size, lane                 the last is this thread's
//   word_below(word, distance)             the word of the lane that lies so far below
//   word_of(word, lane)                    the word of that lane
//   barrier(), barrier_unless_faulted()    the second ends the warp if a lane has faulted
template <class Warp>
struct warp_member : Warp {
  template <class T>
  FERRY_FN T broadcast(const T& own, int source) const {
    this->barrier_unless_faulted();
    return of_lane(own, source);
  }

  template <class T, class Op>
  FERRY_FN T reduce(int count, const T& own, const Op& op) const {
    return broadcast(scan(count, own, op), count - 1);
  }

  template <class T, class Op>
  FERRY_FN T inclusive_scan(T& own, const Op& op) const {
    own = scan(this->size, own, op);
    return broadcast(own, this->size - 1);
  }

  template <class T, class Op>
  FERRY_FN T exclusive_scan(T& own, const T& init, const Op& op) const {
    const T total = inclusive_scan(own, op);
    const T before = below(own, 1);
    own = this->lane == 0 ? init : static_cast<T>(op(init, before));
    return static_cast<T>(op(init, total));
  }

  // Each of the first `count` lanes gets the combination of the values up to its own.
  template <class T, class Op>
  FERRY_FN T scan(int count, T value, const Op& op) const {
    const int reach = this->lane < count ? this->lane : 0;
    for (int distance = 1; distance < Warp::most_lanes; distance *= 2) {
      if (distance >= count) break;
      const T other = below(value, distance);
      if (distance <= reach) value = static_cast<T>(op(other, value));
    }
    return value;
  }

  // The last of the first `count` lanes gets their combination, with the grouping of `scan`. Where
  // the other lanes may swap their operands, a full warp needs no test at each step.
  template <class T, class Op>
  FERRY_FN T total_in_last(int count, T value, const Op& op) const {
    if constexpr (is_commutative<Op, T>) {
      if (count == Warp::most_lanes) {
        for (int distance = 1; distance < Warp::most_lanes; distance *= 2) {
          value = static_cast<T>(op(of_lane(value, this->lane ^ distance), value));
        }
        return value;
      }
    }
    return scan(count, value, op);
  }

  template <class T>
  FERRY_FN T below(const T& own, int distance) const {
    return shuffled(own, [&](std::uint32_t word) { return this->word_below(word, distance); });
  }

 private:
  template <class T>
  FERRY_FN T of_lane(const T& own, int source) const {
    return shuffled(own, [&](std::uint32_t word) { return this->word_of(word, source); });
  }

  template <class T, class Shuffle>
  FERRY_FN static T shuffled(T value, const Shuffle& shuffle) {
    std::uint32_t words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof(T));
    for (std::uint32_t& word : words) word = shuffle(word);
    memcpy(static_cast<void*>(&value), words, sizeof(T));
    return value;
  }
};

}  // namespace ferry::detail
