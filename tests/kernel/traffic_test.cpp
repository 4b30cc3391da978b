// What shared loops and hash maps ask of a GPU's memory, as the emulator counts it.
//
// A sparse product through reduce_over, on rows of 0 to 100 floats, touches at most 1.25 of the
// fewest sectors in each array. A probe that misses takes no fence, even in a hash map that is not
// const. Inserting a key that no other item competes with takes one compare-and-swap and one fence.
#include <gtest/gtest.h>

#include <cstdint>
#include <ferry/ferry.hpp>
#include <functional>
#include <vector>

#include "emulator/traffic.hpp"

namespace kernel_traffic_test {

using ferry::index_t;

FERRY_KERNEL(multiply, auto& group, auto& y, const auto& offsets, const auto& columns,
             const auto& values, const auto& x) {
  const index_t row = group.index();
  const index_t first = offsets[row];
  const float sum =
      ferry::reduce_over(group, offsets[row + 1] - first, 0.0F, std::plus<>{},
                         [&](index_t k) { return values[first + k] * x[columns[first + k]]; });
  ferry::once(group, [&] { y[row] = sum; });
}

TEST(KernelTraffic, ASparseProductReadsItsRaggedRowsSideBySide) {
  const ferry::cuda_backend gpu;
  std::vector<int> offsets{0};
  std::vector<int> columns;
  std::vector<float> expected;
  for (int row = 0; row < 101; ++row) {
    const int length = row * 37 % 101;
    for (int k = 0; k < length; ++k) columns.push_back(row + k);
    offsets.push_back(offsets.back() + length);
    expected.push_back(static_cast<float>(6 * length));
  }
  const auto values = ferry::full(gpu, 2.0F, columns.size());
  const auto x = ferry::full(gpu, 3.0F, 202);
  const auto sent_offsets = ferry::adapt(gpu, offsets);
  const auto sent_columns = ferry::adapt(gpu, columns);
  auto y = ferry::allocate<float>(gpu, 101);
  ferry::synchronize(gpu);
  std::vector<emulator::launch_traffic> launches;
  emulator::record_traffic(&launches);
  ferry::launch(multiply, ferry::one_group_each(101), y, sent_offsets, sent_columns, values, x);
  EXPECT_EQ(ferry::to_host(y), expected);
  emulator::record_traffic(nullptr);
  ASSERT_EQ(launches.size(), 1U);
  for (const auto& [start, count] : launches[0].allocations) {
    EXPECT_LE(4 * count.touched, 5 * count.fewest) << count.touched << " of " << count.fewest;
  }
}

FERRY_KERNEL(insert_or_miss, index_t i, auto& map, index_t first, bool inserts) {
  if (inserts ? !map.insert(first + i, 1) : map.contains(first + i)) map[first + i] = 2;
}

TEST(KernelTraffic, AHashMapHasNoFenceForAProbeThatMisses) {
  const ferry::cuda_backend gpu;
  auto map = ferry::make_hash_map<index_t, int>(gpu, 170);
  const auto count = [&](index_t items, index_t first, bool inserts) {
    ferry::synchronize(gpu);
    emulator::executed() = {};
    ferry::launch(insert_or_miss, items, map, first, inserts);
    ferry::synchronize(gpu);
    return emulator::executed();
  };
  // One at a time, so that no two keys compete for a slot. The fence publishes the value.
  for (index_t key = 0; key < 170; ++key) {
    const emulator::executions one = count(1, key * key * key, true);
    ASSERT_TRUE(one.compare_swaps == 1 && one.fences == 1) << key;
  }
  EXPECT_EQ(count(1000, -1000, false).fences, 0U);
}

}  // namespace kernel_traffic_test
