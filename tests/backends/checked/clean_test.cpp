// Correct programs that a careless checker would stop, or would give a wrong result.
#include <cstring>
#include <optional>
#include <thread>
#include <variant>
#include <vector>

#include "support.hpp"

namespace {

using ferry::index_t;
using ferry_test::checked;
using ferry_test::fault_in;
using ferry_test::has;

struct Halves {
  char left;
  char right;
};

FERRY_KERNEL(write_halves, index_t i, auto& pairs) {
  (i % 2 == 0 ? pairs[i / 2].left : pairs[i / 2].right) = static_cast<char>(i + 1);
}

TEST(CheckedClean, ItemsMayWriteDifferentFieldsOfOneElement) {
  auto pairs = ferry::allocate<Halves>(checked, 3);
  EXPECT_EQ(fault_in(write_halves, 6, pairs), "");
  EXPECT_EQ(ferry::to_host(pairs)[2].right, 6);
}

struct Gappy {
  char tag;
  double value;
};

struct Listed {
  char tag;
  std::optional<double> weight;
  std::variant<char, double> either;
  double value;
};
FERRY_STRUCT(Listed, tag, weight, either, value);

struct Hidden {
  char tag;
  std::optional<double> weight;
  double value;
};

// Stands in for the stack, which differs from one run to the next.
int litter = 0;

FERRY_KERNEL(store_with_litter, index_t i, auto& out, auto& in) {
  using element = typename std::remove_cvref_t<decltype(out)>::value_type;
  std::memset(static_cast<void*>(&out[i]), ++litter, sizeof(element));
  auto& target = out[i];
  target.tag = 1;
  target.value = in[i];
  if constexpr (requires { target.weight; }) ::new (&target.weight) decltype(target.weight);
  if constexpr (requires { target.either; }) ::new (&target.either) decltype(target.either)('x');
}

template <class T>
std::string fault_with_litter(const ferry::array<int, ferry::checked_backend>& in) {
  return fault_in(store_with_litter, in.size(), ferry::allocate<T>(checked, in.size()), in);
}

TEST(CheckedClean, PaddingAndThePayloadOfAnEmptyOptionalAreNotResults) {
  const auto in = ferry::ones<int>(checked, 5);
  EXPECT_EQ(fault_with_litter<Gappy>(in), "");
  EXPECT_EQ(fault_with_litter<Listed>(in), "");
  EXPECT_EQ(fault_with_litter<Hidden>(in), "");
}

TEST(CheckedClean, TheFieldsBetweenThePaddingAreStillCompared) {
  EXPECT_TRUE(has(fault_with_litter<Listed>(ferry::allocate<int>(checked, 5)),
                  "argument 1[0].value depends on argument 2[0]"));
}

FERRY_KERNEL(set_to, index_t i, auto& out, int value) { out[i] = value; }
FERRY_KERNEL(add_one, index_t i, auto& x) { x[i] += 1; }

TEST(CheckedClean, AValueThatLooksLikePoisonCountsAsSet) {
  for (const int value : {-1, 0x01010101, 0}) {
    auto x = ferry::allocate<int>(checked, 4);
    ferry::launch(set_to, 3, x, value);
    EXPECT_EQ(fault_in(add_one, 3, x), "");
    EXPECT_EQ(ferry::to_host(x.slice(0, 3)), std::vector(3, value + 1));
  }
}

FERRY_KERNEL(add_behind_the_view, index_t i, auto& x) { (&x[0])[i] += 1; }

TEST(CheckedClean, AWriteThatPassesNoViewHappensOnce) {
  auto x = ferry::zeros<int>(checked, 5000);
  ferry::launch(add_behind_the_view, x.size(), x);
  ferry::launch(checked, [data = x.data()](index_t i) { data[i] += 1; }, x.size());
  ferry::launch(checked, [view = ferry::view_of(x)](index_t i) { view[i] += 1; }, x.size());
  ferry::launch(add_one, x.size(), ferry::wrap(checked, x.data(), x.size()));
  EXPECT_EQ(ferry::to_host(x), std::vector(5000, 4));
}

TEST(CheckedClean, AnOldAddressInACapturedEmptyOptionalIsNoCapture) {
  int on_stack = 0;
  std::optional<const void*> stale(&on_stack);
  stale.reset();
  auto x = ferry::zeros<int>(checked, 1);
  EXPECT_EQ(fault_in([stale](index_t i, auto& out) { out[i] = stale.has_value(); }, 1, x), "");
}

FERRY_KERNEL(append, index_t i, auto& list, auto& length) {
  list[ferry::atomic_add(length, 1)] = static_cast<int>(i);
}

TEST(CheckedClean, AKernelWithAtomicsMayDependOnOrder) {
  auto list = ferry::allocate<int>(checked, 9);
  int length = 0;
  EXPECT_EQ(fault_in(append, 7, list, ferry::inout(length)), "");
  EXPECT_EQ(length, 7);
}

FERRY_KERNEL(double_into, index_t i, auto& out, auto& in) { out[i] = 2 * in[i]; }

TEST(CheckedClean, OnePartOfAnArrayMayBeConstWhileAnotherIsWritten) {
  auto x = ferry::ones<int>(checked, 4);
  EXPECT_EQ(fault_in(double_into, 2, x.slice(0, 2), std::as_const(x).slice(2, 2)), "");
  EXPECT_EQ(ferry::to_host(x), (std::vector{2, 2, 1, 1}));
}

FERRY_KERNEL(sum_serially, index_t, auto& x, int rounds) {
  auto& total = x[0];
  for (int round = 0; round < rounds; ++round) total += x[1];
}

TEST(CheckedClean, OneItemMayMakeAnyNumberOfAccesses) {
  auto x = ferry::ones<int>(checked, 2);
  ferry::launch(sum_serially, 1, x, 300000);
  EXPECT_EQ(ferry::to_host(x)[0], 300001);
}

FERRY_KERNEL(take_turns, auto& group, auto& totals, auto& tile) {
  auto& total = totals[group.index()];
  int* const slots = tile.data();
  for (index_t turn = 0; turn < group.size(); ++turn) {
    ferry::for_each_item(group, [&](auto item) {
      if (item.local == turn) slots[0] = turn == 0 ? 1 : slots[0] + 1;
      if (item.local == turn) total += slots[0];
    });
  }
}

TEST(CheckedClean, ABarrierOrdersTheWritesOfOneGroup) {
  auto totals = ferry::zeros<int>(checked, 3);
  EXPECT_EQ(fault_in(take_turns, ferry::groups(12, 4), totals, ferry::local<int>(2)), "");
  EXPECT_EQ(ferry::to_host(totals), std::vector(3, 10));
}

FERRY_KERNEL(announce, index_t i) { ferry::print("item {}\n", i); }

TEST(CheckedClean, PrintSpeaksOnceAlthoughTheLaunchIsRepeated) {
  testing::internal::CaptureStdout();
  const std::string fault = fault_in(announce, 2);
  EXPECT_EQ(testing::internal::GetCapturedStdout() + fault, "item 0\nitem 1\n");
}

TEST(CheckedClean, ALaunchWaitsInTheQueueAndKeepsItsMemory) {
  auto out = ferry::zeros<int>(checked, 2);
  ferry::synchronize(checked);
  ferry::launch(double_into, 2, out, ferry::adapt(checked, std::vector{3, 4}));
  EXPECT_EQ(out.data()[1], 0);
  ferry::synchronize(checked);
  EXPECT_EQ(out.data()[1], 8);
}

TEST(CheckedClean, AnUploadDoesNotOvertakeTheLaunchesBeforeIt) {
  auto x = ferry::ones<int>(checked, 2);
  auto out = ferry::allocate<int>(checked, 2);
  ferry::launch(double_into, 2, out, x);
  ferry::copy(x, std::vector{5, 5});
  EXPECT_EQ(ferry::to_host(out), (std::vector{2, 2}));
  EXPECT_EQ(ferry::to_host(x), (std::vector{5, 5}));
}

TEST(CheckedClean, ThreadsShareTheQueue) {
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([] {
      auto x = ferry::zeros<int>(checked, 8);
      for (int round = 0; round < 300; ++round) ferry::launch(add_one, 8, x);
      EXPECT_EQ(ferry::to_host(x), std::vector(8, 300));
    });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace
