// What the checked back end knows of fences, and of the loops that a group shares.
#include <functional>

#include "support.hpp"

namespace order_test {

using namespace ferry_test;
using ferry::index_t;

struct tree_node {
  int arrived;
  int sum;
};
FERRY_STRUCT(tree_node, arrived, sum);

FERRY_KERNEL(refit, index_t leaf, auto& nodes, bool publishes, bool acquires) {
  nodes[8 + leaf].sum = 1;
  for (index_t node = (8 + leaf) / 2; node > 0; node /= 2) {
    if (publishes) ferry::atomic_fence();
    if (ferry::atomic_add(nodes[node].arrived, 1) == 0) return;
    if (acquires) ferry::atomic_fence();
    nodes[node].sum = nodes[2 * node].sum + nodes[2 * node + 1].sum;
  }
}

TEST(CheckedFences, ATreePassNeedsAFenceOnEachSideOfItsAtomic) {
  const auto fault = [](bool publishes, bool acquires) {
    return fault_in(refit, 8, ferry::full(checked, tree_node{}, 16), publishes, acquires);
  };
  const char* const stale = "item 1: argument 1[8].sum is read after item 0 writes it";
  EXPECT_EQ(fault(true, true), "");
  EXPECT_TRUE(has(fault(false, false), stale));
  EXPECT_TRUE(has(fault(true, false), stale));
  EXPECT_TRUE(has(fault(false, true), stale));
}

FERRY_KERNEL(add_under_lock, index_t i, auto& lock, auto& cells, bool fences) {
  auto& total = cells[0];
  while (ferry::atomic_cas(lock[0], 0, 1) != 0) continue;
  if (fences) ferry::atomic_fence();
  total = i == 0 ? 1 : total + 1;
  if (fences) ferry::atomic_fence();
  ferry::atomic_store(lock[0], 0);
}

FERRY_KERNEL(take_address, index_t i, auto& count, auto& cells) {
  ferry::atomic_add(count[0], 1);
  cells[i] = static_cast<int>(1 + (&cells[i] - &cells[0]));
}

TEST(CheckedFences, ALockOrdersWritesAndAnAddressIsNoRead) {
  auto word = ferry::zeros<int>(checked, 1);
  EXPECT_EQ(fault_in(add_under_lock, 4, word, ferry::allocate<int>(checked, 2), true), "");
  EXPECT_TRUE(has(fault_in(add_under_lock, 4, word, ferry::zeros<int>(checked, 1), false), "race"));
  EXPECT_EQ(fault_in(take_address, 4, word, ferry::zeros<int>(checked, 4)), "");
}

enum class sin { none, no_fence, captured_sum, one_slot, neighbour, nested };

// The last group to arrive adds up the results of all.
FERRY_KERNEL(sum_in_one_launch, auto& group, auto& sums, auto& count, auto& ticket, sin which) {
  const index_t own = group.index();
  int sum = 0;
  ferry::for_each_index(group, 64, [&](index_t k) {
    sums[own * 64 + (which == sin::one_slot ? k % 32 : k)] = static_cast<int>(k + 1);
    if (which == sin::captured_sum) ++sum;
    if (which == sin::neighbour && k > 0) sums[own * 64 + k] += sums[own * 64 + k - 1];
    if (which == sin::nested) ferry::once(group, [] {});
  });
  if (which != sin::no_fence) ferry::atomic_fence();
  ferry::once(group, [&] { ticket[0] = ferry::atomic_add(count[0], 1); });
  if (ticket[0] + 1 < group.count()) return;
  ferry::atomic_fence();
  sum += ferry::reduce_over(group, 128, 0, std::plus<>{}, [&](index_t k) { return sums[k]; });
  ferry::once(group, [&] { sums[0] = sum; });
}

TEST(CheckedFences, ABarrierSharesAFenceAndSharedLoopsKeepTheRulesOfGroups) {
  const auto fault = [](sin which) {
    return fault_in(sum_in_one_launch, ferry::one_group_each(2), ferry::zeros<int>(checked, 128),
                    ferry::zeros<int>(checked, 1), ferry::local<int>(1), which);
  };
  EXPECT_EQ(fault(sin::none), "");
  EXPECT_TRUE(has(fault(sin::no_fence), "argument 1[0] is also written by group 0"));
  EXPECT_TRUE(has(fault(sin::captured_sum), "writes a variable that it captured"));
  EXPECT_TRUE(has(fault(sin::one_slot), "which is a race"));
  EXPECT_TRUE(has(fault(sin::neighbour), "is read after"));
  EXPECT_TRUE(has(fault(sin::nested), "is inside for_each_item"));
}

}  // namespace order_test
