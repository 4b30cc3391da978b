// What a launch's arguments cost on a GPU, counted by the emulator.
//
// On one device and once warm, a launch with an inout argument makes 4 runtime calls and waits
// once, whatever queues exist. Few summed bins take one global atomic for each bin and block.
#include <vector>

#include "cuda_stand_in/include/stand_in.hpp"
#include "emulator/traffic.hpp"
#include "support/backends.hpp"

namespace launch_counts_test {

using ferry::index_t;

FERRY_KERNEL(count_items, index_t /*i*/, int& count) { ferry::atomic_add(count, 1); }

TEST(LaunchCounts, InoutTakesFourRuntimeCallsAndOneWaitWhateverQueuesExist) {
  const ferry::cuda_backend gpu;
  const auto expect_counts = [](const ferry::cuda_backend& backend) {
    int count = 0;
    ferry::launch(backend, count_items, 10, ferry::inout(count));
    const std::size_t waits = emulator::waits();
    stand_in::fail_after(4);
    EXPECT_NO_THROW(ferry::launch(backend, count_items, 10, ferry::inout(count)));
    EXPECT_EQ(stand_in::stop_failing(), "");
    EXPECT_EQ(emulator::waits() - waits, 1U);
    EXPECT_EQ(count, 20);
  };
  expect_counts(gpu);
  const auto other = ferry::make_queue(gpu);
  expect_counts(gpu);
  expect_counts(other);
}

constexpr index_t side = 256;

FERRY_KERNEL(tally, index_t i, auto& bins, auto& weights) {
  ferry::atomic_add(bins[i % 63], 1);
  ferry::atomic_sub(weights[i % 2], 0.5);
}
FERRY_KERNEL(tally_columns, ferry::coord<2> p, auto& bins) {
  ferry::atomic_add(bins[p[1] % 63], 1);
}

TEST(LaunchCounts, FewSummedBinsTakeOneGlobalAtomicForEachBlock) {
  const ferry::cuda_backend gpu;
  auto bins = ferry::zeros<int>(gpu, 63);
  auto weights = ferry::ones<double>(gpu, 2);
  std::vector<emulator::launch_traffic> launches;
  ferry::synchronize(gpu);
  emulator::record_traffic(&launches);
  ferry::launch(tally, ferry::between(63, 63 * side), ferry::summed(bins), ferry::summed(weights));
  ferry::launch(tally_columns, ferry::range{side, 63}, ferry::summed(bins));
  ferry::synchronize(gpu);
  emulator::record_traffic(nullptr);
  EXPECT_EQ(ferry::to_host(bins), std::vector<int>(63, 2 * side - 1));
  EXPECT_EQ(ferry::to_host(weights), (std::vector{-4015.0, -4015.5}));
  // The emulated device holds eight blocks, and the bins fill eight sectors.
  ASSERT_EQ(launches.size(), 2U);
  for (auto& launch : launches) EXPECT_EQ(launch.allocations[bins.data()].touched, 64U);
}

FERRY_KERNEL(tally_and_fail, index_t i, auto& bins) {
  ferry::atomic_add(bins[0], 1);
  FERRY_ASSERT(i > 0);
}

TEST(LaunchCounts, AKernelThatCanFaultKeepsItsSums) {
  auto bins = ferry::zeros<int>(ferry::cuda_backend{}, 1);
  ferry::launch(tally_and_fail, 1, ferry::summed(bins));
  EXPECT_THROW(ferry::synchronize(bins.backend()), ferry::kernel_fault);
  EXPECT_EQ(ferry::to_host(bins)[0], 1);
}

}  // namespace launch_counts_test
