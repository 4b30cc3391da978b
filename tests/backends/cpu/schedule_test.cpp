// How the CPU shares a launch out: on one thread or on all, and in boxes.
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include "support/backends.hpp"

namespace schedule_test {

using ferry::index_t;
constexpr ferry::cpu_backend cpu{};

// Launches that are repeated come to this: 1 ns an item, and 1,000 ns to wake two threads.
ferry::detail::loop_costs learnt_costs() {
  ferry::detail::loop_costs costs;
  EXPECT_FALSE(costs.suits_one_thread(1, 2));
  for (int run = 0; run < 3; ++run) costs.note_threaded(100, 2, 1050, 100);
  return costs;
}

TEST(Schedule, OneThreadRunsWhatIsNotWorthAWakeUp) {
  auto costs = learnt_costs();
  EXPECT_TRUE(costs.suits_one_thread(1900, 2));
  EXPECT_FALSE(costs.suits_one_thread(2100, 2));
  EXPECT_FALSE(costs.suits_one_thread(1900, 16));
  costs.note_alone(100, 3000, 0);  // a cold cache
  EXPECT_TRUE(costs.suits_one_thread(100, 2));
  costs.note_threaded(100, 2, 1e7, 100);  // a thread that had no core
  EXPECT_FALSE(costs.suits_one_thread(4100, 2));
}

TEST(Schedule, TheThreadsGetACostlyBodyBackAndAreTriedAgain) {
  auto costs = learnt_costs();
  costs.note_alone(100, 20'000, 0);
  EXPECT_FALSE(costs.suits_one_thread(100, 2));
  int untimed = 0;
  while (!costs.times_this_run()) ++untimed;
  EXPECT_EQ(untimed, 10);

  costs = learnt_costs();
  for (int run = 0; run < 1000; ++run) costs.note_alone(1800, 1800, 0);
  EXPECT_FALSE(costs.suits_one_thread(1800, 2));
}

TEST(Schedule, ALaunchThatTurnsCostlyMovesToTheThreadsAndKeepsItsPromises) {
  const auto caller = std::this_thread::get_id();
  bool helped = false;
  const auto work = [&](index_t i, auto& seen, bool costly, index_t failing) {
    if (costly && i == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (costly && i == 99) helped = std::this_thread::get_id() != caller;
    FERRY_ASSERT(i != failing);
    seen[i] += 1;
  };
  for (const index_t failing : {-1, 0, 99}) {
    std::vector<int> seen(100);
    // Arguments of other types would make another job, with costs of its own.
    const auto launch = [&](bool costly, index_t at) {
      ferry::launch(work, 100, seen, costly, at);
    };
    for (int run = 0; run < 600; ++run) launch(false, -1);
    if (failing >= 0) {
      EXPECT_THROW(launch(true, failing), ferry::kernel_fault);
    } else {
      launch(true, failing);
      EXPECT_EQ(seen, std::vector<int>(100, 601));
      EXPECT_EQ(helped, ferry::detail::thread_limit() > 1);
    }
  }
}

TEST(Schedule, AnAlgorithmsLongInputGoesToTheThreadsAfterShortOnes) {
  using ferry::detail::settings_for;
  if (ferry::detail::thread_limit() == 1) return;
  std::atomic<int> started{0};
  bool met = false;
  int patience = 0;  // milliseconds for which the first item waits for the second
  const auto meet = [&](index_t i, index_t /*last*/) {
    ++started;
    for (; i == 0 && started < 2 && patience > 0; --patience)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    if (i == 0) met = started == 2;
  };
  const auto run = [&](index_t elements) {
    const auto settings = settings_for(elements);
    started = 0;
    ferry::detail::share_out(2, settings.dynamic, settings.group_size, meet);
  };
  for (int repeat = 0; repeat < 600; ++repeat) run(100);
  patience = 5000;
  run(1 << 20);
  EXPECT_TRUE(met);
}

FERRY_KERNEL(append_index, index_t i, auto& list) { list.push_back(static_cast<int>(i)); }

TEST(Schedule, ARepeatedLaunchThatOverflowsRunsEveryItem) {
  auto list = ferry::make_list<int>(cpu, 100);
  for (const bool dynamic : {false, true}) {
    const auto items = ferry::with_settings(100, {.dynamic = dynamic});
    for (int run = 0; run < 50; ++run) {
      list.clear();
      ferry::launch(append_index, items, list);
    }
    EXPECT_THROW(ferry::launch(append_index, items, list), ferry::kernel_fault);
    EXPECT_EQ(list.wanted(), 200);
  }
}

TEST(Schedule, AKernelThatLaunchesAnotherKeepsWhatItAppended) {
  auto inner = ferry::make_list<int>(cpu, 10);
  auto outer = ferry::make_list<int>(cpu, 10);
  const auto nest = [others = &inner](index_t /*i*/, auto& list) {
    list.push_back(7);
    ferry::launch(append_index, 1, *others);
    list.push_back(8);
  };
  ferry::launch(nest, 1, outer);
  EXPECT_EQ(ferry::to_host(outer), (std::vector{7, 8}));
  EXPECT_EQ(ferry::to_host(inner), std::vector{0});
}

struct Image {
  ferry::tensor<index_t, 3> pixels;
};
FERRY_STRUCT(Image, pixels);

FERRY_KERNEL(add_rank, ferry::coord<3> p, auto& image, ferry::range<3> whole) {
  image.pixels(p[0], p[1], p[2]) += ferry::detail::rank_of(whole, p) + 1;
}

// An array of another rank gives short rows other loops.
FERRY_KERNEL(add_rank_beside, ferry::coord<3> p, auto& image, ferry::range<3> whole, const auto&) {
  add_rank(p, image, whole);
}

TEST(Schedule, EachItemOfARangeRunsOnceWhateverItsRows) {
  using shape = ferry::range<3>;
  for (const shape whole :
       {shape{1, 1, 1}, shape{7, 5, 3}, shape{3, 6001, 3}, shape{35, 33, 4}, shape{3, 3, 7},
        shape{1, 5003, 7}, shape{2, 9, 2}, shape{1, 19, 2051}}) {
    for (const index_t spare : {0, 1}) {
      for (const bool dynamic : {false, true}) {
        const auto [planes, rows, columns] = whole.extents();
        Image image{ferry::tensor<index_t, 3>(planes, rows, columns + spare)};
        ferry::launch(add_rank, ferry::with_settings(whole, {.dynamic = dynamic}), image, whole);
        ferry::launch(add_rank_beside, whole, image, whole, std::vector<int>());
        index_t wrong = 0;
        for (index_t rank = 0; rank < whole.size(); ++rank) {
          wrong += image.pixels.data()[rank + rank / columns * spare] != 2 * (rank + 1) ? 1 : 0;
        }
        EXPECT_EQ(wrong, 0) << planes << " x " << rows << " x " << columns;
      }
    }
  }
}

TEST(Schedule, EvenTwoItemsOfAReductionGoToTwoThreads) {
  if (ferry::detail::thread_limit() == 1) return;
  const auto is_elsewhere = [caller = std::this_thread::get_id()](index_t /*i*/) {
    return std::this_thread::get_id() != caller;
  };
  EXPECT_EQ(ferry::launch_reduce(cpu, is_elsewhere, 2, 10, std::plus<>{}), 11);
  EXPECT_EQ(ferry::launch_reduce(cpu, is_elsewhere, 2, 10.0, std::plus<>{}), 11);
}

TEST(Schedule, AReductionOfAnySizeKeepsItsOrder) {
  struct run {
    index_t first, last;
  };
  const auto join = [](run a, run b) { return run{a.first, a.last == b.first ? b.last : -1}; };
  const auto step = [](ferry::coord<2> p) { return run{5 * p[0] + p[1], 5 * p[0] + p[1] + 1}; };
  for (const index_t rows : {1, 41, 3276, 3277}) {
    EXPECT_EQ(ferry::launch_reduce(cpu, step, ferry::range{rows, 5}, run{0, 0}, join).last,
              5 * rows);
  }
}

TEST(Schedule, AShortRowsSumHasTheBitsOfAColumns) {
  for (const index_t length : {1, 32, 33, 127}) {
    ferry::matrix<float> rows(2, length), columns(length, 2);
    for (index_t i = 0; i < rows.size(); ++i)
      rows[i] = columns(i % length, i / length) = 1 / static_cast<float>(i + 3);
    EXPECT_EQ(ferry::to_host(ferry::reduce(rows, ferry::axis{1}, 0.1F)),
              ferry::to_host(ferry::reduce(columns, ferry::axis{0}, 0.1F)));
  }
  const ferry::matrix<int> numbers{{1, 2, 3}, {4, 5, 6}};
  EXPECT_EQ(ferry::to_host(ferry::reduce(numbers, ferry::axis{1}, 1)), (std::vector{7, 16}));
}

TEST(Schedule, ALongScatterKeepsItsOrderAndFindsEachBadIndex) {
  const auto mix = [](unsigned a, unsigned b) { return 3 * a + b; };
  std::vector<unsigned> out(4099), expected(4099), in(70'001);
  std::vector<int> indices(in.size());
  for (unsigned i = 0; i < in.size(); ++i) {
    const unsigned index = i * 7919 % 4099;
    indices[i] = static_cast<int>(index);
    expected[index] = mix(expected[index], in[i] = i);
  }
  ferry::scatter(out, in, indices, mix);
  EXPECT_TRUE(out == expected);
  for (const int bad : {-1, 4099}) {
    indices.back() = bad;
    EXPECT_THROW(ferry::scatter(out, in, indices, mix), ferry::kernel_fault);
  }
}

}  // namespace schedule_test
