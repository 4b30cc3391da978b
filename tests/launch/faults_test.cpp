// A fault reaches the caller from wherever a kernel's code runs.
#include <numeric>
#include <thread>
#include <vector>

#include "support/backends.hpp"

// NOLINTBEGIN(bugprone-exception-escape): in a launch, a fault is no exception
namespace faults_test {

using namespace ferry_test;
using ferry::index_t;

FERRY_FN inline int not_seven(int x) noexcept {
  FERRY_ASSERT(x != 7);
  return x;
}

FERRY_KERNEL(in_items, index_t i, auto& a) { a[i] = not_seven(a[i]); }
FERRY_KERNEL(in_range, ferry::coord<2> p, auto& a) { not_seven(a[p[0] * 10 + p[1]]); }
FERRY_KERNEL(in_groups, auto& group, auto& a) {
  ferry::for_each_item(group, [&](auto item) noexcept { not_seven(a[item.global]); });
}
FERRY_KERNEL(in_terms, index_t i, const auto& a) { return not_seven(a[i]); }

TEST(Faults, ANoexceptFunctionDoesNotEndTheProcess) {
  std::vector<int> counting(100);
  std::iota(counting.begin(), counting.end(), 0);
  on_each_backend([&](auto backend) {
    const auto expect_fault = [&](const char* where, const auto& f) {
      auto a = ferry::adapt(backend, counting);
      const std::string message = message_of<ferry::kernel_fault>([&] {
        f(a);
        ferry::synchronize(backend);
      });
      EXPECT_TRUE(mentions(message, "x != 7")) << where;
    };
    expect_fault("items", [](auto& a) { ferry::launch(in_items, 100, a); });
    expect_fault("range", [](auto& a) { ferry::launch(in_range, ferry::range{10, 10}, a); });
    expect_fault("groups", [](auto& a) { ferry::launch(in_groups, ferry::groups(100, 20), a); });
    expect_fault("terms",
                 [](auto& a) { (void)ferry::launch_reduce(in_terms, 100, 0, std::plus<>{}, a); });
  });
}

FERRY_KERNEL(locate, index_t i, auto& cells, const auto& a) { cells[i] = not_seven(a[i]) % 4; }
FERRY_KERNEL(tally, index_t i, auto& counts, const auto& cells) {
  ferry::atomic_add(counts[cells[i]], 1);
}
FERRY_KERNEL(tally_in_range, ferry::coord<2> p, auto& counts) { counts[p[1]] = 1; }
FERRY_KERNEL(tally_in_groups, auto& group, auto& counts) {
  ferry::for_each_item(group, [&](auto item) { counts[item.rank] = 1; });
}
FERRY_KERNEL(overfill, index_t i, auto& list) { list.push_back(static_cast<int>(i)); }

TEST(Faults, ALaunchThatIsQueuedBehindAFailedOneNeverRuns) {
  on_each_choice([](const ferry::any_backend& backend) {
    auto cells = ferry::full(backend, 1 << 30, 3);
    auto counts = ferry::zeros<int>(backend, 4);
    const auto expect_skipped = [&](const auto& fail) {
      EXPECT_THROW(
          {
            fail();
            ferry::launch(tally, 3, counts, std::as_const(cells));
            ferry::launch(tally_in_range, ferry::range{1, 4}, counts);
            ferry::launch(tally_in_groups, ferry::groups(4, 4), counts);
            ferry::synchronize(backend);
          },
          ferry::kernel_fault);
      EXPECT_EQ(ferry::to_host(counts), std::vector(4, 0));
    };
    const auto a = ferry::adapt(backend, std::vector{1, 7, 2});
    expect_skipped([&] { ferry::launch(locate, 3, cells, a); });
    auto list = ferry::make_list<int>(backend, 2);
    expect_skipped([&] { ferry::launch(overfill, 1000, list); });
    EXPECT_EQ(list.wanted(), 1000) << "every item of the launch that overflows runs";
    EXPECT_EQ(ferry::to_host(ferry::ones<int>(backend, 1))[0], 1);
  });
}

TEST(Faults, AThreadLearnsOfItsFaultAlthoughAnotherHasWaitedFirst) {
  on_each_choice([](const ferry::any_backend& backend) {
    auto a = ferry::adapt(backend, std::vector{7});
    EXPECT_THROW(
        {
          ferry::launch(in_items, 1, a);
          std::thread([&] {
            (void)message_of<ferry::kernel_fault>([&] { ferry::synchronize(backend); });
          }).join();
          ferry::synchronize(backend);
        },
        ferry::kernel_fault);
  });
}

FERRY_KERNEL(compact, auto& group, auto& out, const auto& a, auto& places) {
  auto place = ferry::per_item(group, 0);
  ferry::for_each_item(group, [&](auto item) {
    place[item] = not_seven(a[item.rank]) % 2;
    places[item.rank] = static_cast<int>(item.rank);
  });
  ferry::group_exclusive_scan(group, place, 0);
  ferry::for_each_item(group, [&](auto item) {
    const int next = places[(item.rank + 1) % group.size()];
    out[place[item]] = a[next] / 8;
  });
}

TEST(Faults, AGroupDoesNotGoOnWithTheValuesThatAFailedItemLacks) {
  std::vector<int> odd(128, 1);
  odd[31] = 7;  // the lane that holds its warp's total
  on_each_choice([&](const ferry::any_backend& backend) {
    auto out = ferry::zeros<int>(backend, 128);
    EXPECT_THROW(
        {
          ferry::launch(compact, ferry::groups(128, 128), out, ferry::adapt(backend, odd),
                        ferry::full(backend, 1 << 30, 128));
          ferry::synchronize(backend);
        },
        ferry::kernel_fault);
    EXPECT_EQ(ferry::to_host(out), std::vector(128, 0));
  });
}

}  // namespace faults_test
// NOLINTEND(bugprone-exception-escape)
