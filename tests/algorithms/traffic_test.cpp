// The algorithms' calls, launches, waits and sectors on the emulator, which stand in for a GPU's
// times.
//
// These are the counts without CUB, once warm, on some thousands of elements. No call allocates
// anything but its result. Random indices or values take more sectors in gather, scatter, a search,
// and a histogram whose bins do not fit local memory.
//
//   call                                               launches  waits  sectors over the fewest
//   launch_reduce with +                                      2      1  1.00
//   fill, iota, transform, reverse                            1      0  1.00
//   gather and scatter with ascending indices                 1      0  1.00
//   minimum, argmax, count_if                                 2      1  1.01
//   inclusive_scan, or exclusive_scan into, of floats         3      0  1.00
//   histogram with 14 bins                                    3      0  1.00
//   reduce along the last axis, of length 45                  2      0  1.02
//   reduce along the first axis, of 200 rows of 45            2      0  1.23
//   sort_rows of a matrix                                     1      0  1.02
//   sort_rows of 150 ragged rows                              3      2  1.10
//   argsort of 2,000 keys, which calls sort_by_key            5      0  1.00
//   scatter of 2,000 values that keeps their order            9      0  1.06
//   lower_bound of ascending values                           1      0  1.46
//   copy_if and unique, which keep about half                 3      1  1.17
//   reduce_by_key of 8-byte structs, in runs of about 2       3      1  1.10
//
// On a machine with one device, launch_reduce makes 4 runtime calls whatever queues exist. Over
// several dimensions its kernel has no division, unless there are 2^31 items or more.
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <numeric>
#include <sstream>
#include <vector>

#include "cuda_stand_in/include/stand_in.hpp"
#include "emulator/traffic.hpp"
#include "samples.hpp"
#include "support/backends.hpp"

namespace algorithm_traffic_test {

using ferry::index_t;
using ferry::to_host;
using ints = std::vector<int>;

const ferry::cuda_backend backend{};

// What the second of two runs of some work costs.
struct cost {
  template <class Work>
  explicit cost(const Work& work) {
    work();
    ferry::synchronize(backend);
    emulator::record_traffic(&launches);
    const std::size_t waits_before = emulator::waits();
    const std::size_t bytes_before = stand_in::pool_bytes();
    work();
    waits = emulator::waits() - waits_before;
    new_bytes = stand_in::pool_bytes() - bytes_before;
    ferry::synchronize(backend);
    emulator::record_traffic(nullptr);
    for (const auto& launch : launches) {
      for (const auto& [start, count] : launch.allocations)
        sectors = {sectors.touched + count.touched, sectors.fewest + count.fewest};
    }
    std::printf("%zu launches, %zu waits, %zu new bytes, %.2f of the fewest sectors\n",
                launches.size(), waits, new_bytes, excess());
  }

  double excess() const {
    return static_cast<double>(sectors.touched) / static_cast<double>(sectors.fewest);
  }

  bool is_within(std::size_t most_launches, std::size_t wanted_waits) const {
    return launches.size() <= most_launches && waits == wanted_waits && excess() <= 1.25;
  }

  // Whether a launch's PTX has this text. This program's file holds the PTX.
  bool code_has(std::size_t launch, const std::string& text) const {
    std::ostringstream file;
    file << std::ifstream("/proc/self/exe").rdbuf();
    const std::string all = file.str();
    const std::size_t start = all.find(".entry " + launches.at(launch).kernel + "(");
    return all.substr(start, all.find(".entry ", start + 1) - start).find(text) !=
           std::string::npos;
  }

  std::vector<emulator::launch_traffic> launches;
  emulator::sectors sectors;
  std::size_t waits = 0;
  std::size_t new_bytes = 0;
};

FERRY_KERNEL(digits, ferry::coord<3> p) { return p[0] * p[0] * 10000 + p[1] * 100 + p[2]; }

TEST(AlgorithmTraffic, ASumOverThreeDimensionsTakesFourCallsAndNeverDivides) {
  const ferry::cuda_backend queue = ferry::make_queue(backend);
  const auto sum = [](const ferry::cuda_backend& on) {
    EXPECT_EQ(ferry::launch_reduce(on, digits, ferry::range{3, 64, 7}, index_t{0}, std::plus<>{}),
              5 * 448 * 10000 + 2016 * 21 * 100 + 21 * 192);
  };
  for (const ferry::cuda_backend& on : {backend, queue}) {
    const cost seen([&] { sum(on); });
    EXPECT_TRUE(seen.waits == 1 && seen.new_bytes == 0);
    EXPECT_FALSE(seen.code_has(0, "div.") || seen.code_has(0, "rem."));
    stand_in::fail_after(4);
    sum(on);
    EXPECT_EQ(stand_in::stop_failing(), "");
  }
}

TEST(AlgorithmTraffic, AScanOfFloatsTakesThreeLaunchesAndNeedNotWait) {
  const auto ones = ferry::ones<float>(backend, 7'000);
  auto sums = ferry::allocate<float>(backend, ones.size());
  ferry::box total(backend, 0.0F);
  const cost seen([&] {
    ferry::inclusive_scan(sums, ones);
    ferry::exclusive_scan(ferry::into(total), sums, ones);
  });
  EXPECT_TRUE(seen.launches.size() == 6 && seen.waits == 0 && seen.new_bytes == 0);
  EXPECT_TRUE(to_host(total) == 7'000 && to_host(sums).back() == 6'999);
}

TEST(AlgorithmTraffic, AHistogramOfFewBinsCountsInSharedMemory) {
  const ints given = samples::numbers(20'000, 14);
  const auto in = ferry::adapt(backend, given);
  EXPECT_EQ(to_host(ferry::histogram(in, 5))[4], std::count(given.begin(), given.end(), 4));
  const cost seen([&] { (void)ferry::histogram(in, 14); });
  EXPECT_TRUE(seen.launches.size() == 3 && seen.code_has(1, "atom.shared"));
  // The samples alone have 2,500 sectors.
  EXPECT_LE(seen.sectors.touched, 2'500 * 1.35);
}

TEST(AlgorithmTraffic, RowsAreSummedAndSortedSideBySide) {
  const ints given = samples::numbers(9'000);
  for (const index_t length : {3, 45, 1'500}) {
    auto table = ferry::adapt(backend, ferry::matrix<int>({9'000 / length, length}, given));
    EXPECT_LE(cost([&] { (void)ferry::reduce(table, ferry::axis{1}, 0); }).excess(), 1.25);
    EXPECT_EQ(to_host(ferry::reduce(table, ferry::axis{1}, 0)).back(),
              std::accumulate(given.end() - length, given.end(), 0));
    EXPECT_LE(cost([&] { ferry::sort_rows(table); }).excess(), 1.25);
    const auto sorted = to_host(table);
    EXPECT_TRUE(std::is_sorted(sorted.end() - length, sorted.end()));
  }
  const auto columns = ferry::adapt(backend, ferry::matrix<int>({200, 45}, given));
  EXPECT_LE(cost([&] { (void)ferry::reduce(columns, ferry::axis{0}, 0); }).excess(), 1.25);
  std::vector<ints> rows;
  for (const int size : samples::numbers(150, 90)) rows.push_back(samples::numbers(size));
  auto ragged = ferry::adapt(backend, rows);
  EXPECT_LE(cost([&] { ferry::sort_rows(ragged); }).excess(), 1.25);
  for (ints& row : rows) std::sort(row.begin(), row.end());
  EXPECT_TRUE(to_host(ragged) == rows);
}

// The work waits so often, makes at most so many launches, and touches at most 1.25 of the fewest
// sectors.
#define EXPECT_COST(most_launches, wanted_waits, ...) \
  EXPECT_TRUE(cost([&] { (void)ferry::__VA_ARGS__; }).is_within(most_launches, wanted_waits))

TEST(AlgorithmTraffic, ElementwiseCallsTakeOneLaunch) {
  auto in = ferry::allocate<int>(backend, 3'000);
  auto out = ferry::allocate<int>(backend, in.size());
  EXPECT_COST(1, 0, fill(out, 1));
  EXPECT_COST(1, 0, iota(in));
  EXPECT_COST(1, 0, transform(out, in, std::negate<>{}));
  EXPECT_COST(1, 0, gather(out, in, in));
  EXPECT_COST(1, 0, scatter(out, in, in));
  EXPECT_COST(1, 0, reverse(out));
  // A search reads where the data leads it.
  const cost search([&] { (void)ferry::lower_bound(in, in); });
  EXPECT_TRUE(search.launches.size() == 1 && search.waits == 0 && search.excess() <= 1.5);
}

TEST(AlgorithmTraffic, ReductionsAndSelectionsWaitOnce) {
  const auto keys = ferry::adapt(backend, samples::numbers(3'000, 2));
  const auto values = ferry::adapt(backend, samples::maps(3'000));
  EXPECT_COST(2, 1, minimum(keys));
  EXPECT_COST(2, 1, argmax(keys));
  EXPECT_COST(2, 1, count_if(keys, samples::is_odd{}));
  EXPECT_COST(3, 1, copy_if(values, keys));
  EXPECT_COST(3, 1, unique(keys));
  EXPECT_COST(3, 1, reduce_by_key(keys, values, samples::compose{}));
}

TEST(AlgorithmTraffic, StructsThatAreNotAlignedToTheirSizeAreMovedToo) {
  const auto given = samples::maps(301);
  auto memory = ferry::allocate<std::uint32_t>(backend, 2 * 301 + 1);
  auto aligned = ferry::adapt(backend, given);
  auto* const odd = reinterpret_cast<samples::affine*>(memory.data() + 1);
  const auto scan = [&](const samples::affine* in, samples::affine* out) {
    ferry::detail::run_inclusive_scan(backend, 301, in, out, samples::compose{});
  };
  scan(aligned.data(), odd);
  scan(odd, aligned.data());
  auto expected = given;
  for (int pass = 0; pass < 2; ++pass)
    std::inclusive_scan(expected.begin(), expected.end(), expected.begin(), samples::compose{});
  EXPECT_TRUE(to_host(aligned) == expected);
}

TEST(AlgorithmTraffic, TheGenericSortMovesKeysAndValuesSideBySide) {
  const ints given = samples::numbers(2'000);
  const auto keys = ferry::adapt(backend, std::vector<index_t>(given.begin(), given.end()));
  auto out = ferry::zeros<index_t>(backend, 1'000);
  EXPECT_COST(5, 0, argsort(keys));
  EXPECT_COST(9, 0, scatter(out, keys, keys, std::bit_xor<>{}));
  EXPECT_TRUE(std::ranges::is_sorted(to_host(ferry::argsort(keys)), {}, [&](index_t i) {
    return given[static_cast<std::size_t>(i)];
  }));
}

#undef EXPECT_COST

}  // namespace algorithm_traffic_test
