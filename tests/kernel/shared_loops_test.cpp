// Loops that a group shares, groups whose size the back end chooses, and fences.
#include <functional>
#include <vector>

#include "support/backends.hpp"

namespace shared_loops_test {

using namespace ferry_test;
using ferry::index_t;

FERRY_KERNEL(subtract_total, auto& group, auto& totals, auto& rows) {
  auto& row = rows[group.index()];
  const int total =
      ferry::reduce_over(group, row.size(), 1, std::plus<>{}, [&](index_t k) { return row[k]; });
  ferry::for_each_index(group, row.size(), [&](index_t k) { row[k] -= total; });
  ferry::once(group, [&] { totals[group.index()] += total; });
}

TEST(SharedLoops, AGroupOfAnySizeSharesARowOfAnyLength) {
  std::vector<std::vector<int>> rows;
  std::vector<int> totals;
  for (const int length : {0, 1, 7, 31, 32, 33, 47, 48, 64, 65, 0, 300, 2, 3, 4, 5, 6, 8, 9}) {
    totals.push_back(1 + length * (length - 1) / 2);
    rows.emplace_back();
    for (int k = 0; k < length; ++k) rows.back().push_back(k);
  }
  auto expected = rows;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (int& value : expected[i]) value -= totals[i];
  }
  on_each_backend([&](auto backend) {
    const auto check = [&](const auto& shape) {
      auto sent = ferry::adapt(backend, rows);
      auto found = ferry::zeros<int>(backend, sent.size());
      ferry::launch(subtract_total, shape, found, sent);
      EXPECT_EQ(ferry::to_host(found), totals);
      EXPECT_TRUE(ferry::to_host(sent) == expected);
    };
    check(ferry::one_group_each(rows.size()));
    for (const index_t size : {1, 70}) check(ferry::groups(size * std::ssize(rows), size));
  });
}

// It has padding, and no value that leaves another unchanged is given.
struct lowest {
  index_t value;
  int place;
};

FERRY_KERNEL(use_whole_group, auto& group, auto& out, auto& scratch, index_t bad) {
  const index_t own = group.index();
  ferry::for_each_index(group, 50, [&](index_t k) { scratch[k] = own + (k - 41) * (k - 41); });
  const lowest found = ferry::reduce_over(
      group, 50, lowest{1000, -1}, [](lowest a, lowest b) { return b.value < a.value ? b : a; },
      [&](index_t k) {
        FERRY_ASSERT(own * 100 + k != bad);
        return lowest{scratch[49 - k], static_cast<int>(k)};
      });
  auto before = ferry::per_item(group, index_t{2});
  const index_t total = ferry::group_exclusive_scan(group, before, 5);
  ferry::for_each_item(group, [&](auto item) {
    FERRY_ASSERT(item.in_range && item.global == own * group.size() + item.rank);
    FERRY_ASSERT(before[item] == 5 + 2 * item.rank && total == 5 + 2 * group.size());
  });
  ferry::once(group, [&] { out[own] = 100 * found.value + found.place + 1000 * group.count(); });
}

TEST(SharedLoops, OneGroupEachHasLocalMemoryCollectivesAndFaults) {
  on_each_backend([](auto backend) {
    auto out = ferry::zeros<index_t>(backend, 5);
    const auto run = [&](index_t count, index_t local_elements, index_t bad) {
      ferry::launch(use_whole_group, ferry::one_group_each(count), out,
                    ferry::local<index_t>(local_elements), bad);
      return ferry::to_host(out);
    };
    EXPECT_EQ(run(0, 50, -1), std::vector<index_t>(5));
    EXPECT_EQ(run(3, 50, -1), (std::vector<index_t>{3008, 3108, 3208, 0, 0}));
    EXPECT_EQ(run(5, 2048, -1), (std::vector<index_t>{5008, 5108, 5208, 5308, 5408}));
    EXPECT_TRUE(mentions(message_of<ferry::kernel_fault>([&] { run(5, 50, 208); }), "!= bad"));
    EXPECT_TRUE(mentions(message_of<ferry::invalid_launch>([&] { run(-1, 50, -1); }), "negative"));
  });
}

FERRY_KERNEL(sum_tree, index_t leaf, auto& sum, auto& arrived, index_t leaves) {
  sum[leaves + leaf] = static_cast<int>(leaf);
  for (index_t node = (leaves + leaf) / 2; node > 0; node /= 2) {
    ferry::atomic_fence();
    if (ferry::atomic_add(arrived[node], 1) == 0) return;  // the second child goes on
    ferry::atomic_fence();
    sum[node] = sum[2 * node] + sum[2 * node + 1];
  }
}

TEST(Fences, TheSecondChildOfANodeSeesWhatTheFirstWrote) {
  on_each_backend([](auto backend) {
    auto sum = ferry::allocate<int>(backend, 1024);
    ferry::launch(sum_tree, 512, sum, ferry::zeros<int>(backend, 512), index_t{512});
    EXPECT_EQ(ferry::to_host(sum)[1], 511 * 256);
  });
}

}  // namespace shared_loops_test
