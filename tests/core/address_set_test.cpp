// The set of addresses with which copy finds out that its two sides overlap.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <ferry/core/util/address_set.hpp>
#include <random>

namespace address_set_test {

TEST(AddressSet, MeetsExactlyTheStretchesThatShareAByteWithIt) {
  std::mt19937 random(7);
  for (int round = 0; round < 200; ++round) {
    std::array<bool, 80> marked{};
    ferry::detail::address_set set;
    for (int added = 0; added < round % 12; ++added) {
      bool* const first = &marked[random() % 64];
      const std::size_t bytes = random() % 9;
      std::fill_n(first, bytes, true);
      set.add(first, bytes);
    }
    for (std::size_t first = 0; first < 72; ++first) {
      for (const std::size_t bytes : {0U, 1U, 3U, 8U}) {
        const bool* const start = &marked[first];
        ASSERT_EQ(set.meets(start, bytes), std::count(start, start + bytes, true) > 0) << round;
      }
    }
  }
}

}  // namespace address_set_test
