// The CPU's primitives and the generic ones, at sizes too large for the checked back end.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <ferry/algorithms/primitives.hpp>
#include <ferry/backends/cpu/backend.hpp>
#include <limits>
#include <numeric>
#include <utility>

#include "../support/openmp_leaks.hpp"
#include "samples.hpp"

namespace {

using namespace ferry::detail;
using namespace samples;

constexpr ferry::cpu_backend cpu{};
constexpr affine start{3, 5};

struct thread_count {
  explicit thread_count(int count) { ferry::set_cpu_threads(count); }
  ~thread_count() { ferry::set_cpu_threads(0); }  // NOLINT(bugprone-exception-escape): 0 is valid
};

index_t length(const auto& values) { return std::ssize(values); }

struct tenths {
  FERRY_FN float operator[](index_t /*i*/) const { return 0.1F; }
};

struct odd_at {
  const int* values;
  FERRY_FN bool operator[](index_t i) const { return values[i] % 2 != 0; }
};

// Compares keys and their order of arrival with std::stable_sort.
template <class Key, class Less = std::less<>>
void expect_stable_sort(const std::vector<Key>& given, Less less = {}) {
  std::vector<int> order(given.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<int> expected = order;
  const Key* const key = given.data();
  std::stable_sort(expected.begin(), expected.end(),
                   [&](int a, int b) { return less(key[a], key[b]); });
  std::vector<Key> keys = given;
  run_sort_by_key(cpu, length(keys), keys.data(), order.data(), less);
  EXPECT_TRUE(order == expected) << given.size() << " keys";
  EXPECT_TRUE(std::equal(keys.begin(), keys.end(), order.begin(),
                         [&](Key k, int i) { return k == key[i]; }));
}

TEST(Primitives, ReduceAndScanKeepTheOrderOfOperandsAcrossEveryBoundary) {
  const thread_count threads(3);
  for (const index_t count : sizes_around({2, 128, 256, 8192, 16384, 65536, 262144})) {
    if (count == 0) continue;
    const std::vector<affine> in = maps(count);
    const affine total = std::accumulate(in.begin(), in.end(), start, compose{});
    std::vector<affine> expected(in.size());
    std::exclusive_scan(in.begin(), in.end(), expected.begin(), start, compose{});

    EXPECT_TRUE(run_reduce(cpu, count, in.data(), start, compose{}) == total) << count;
    affine found{};
    generic_reduce(cpu, count, in.data(), start, compose{}, &found);
    EXPECT_TRUE(std::exchange(found, {}) == total) << count;
    std::vector<affine> own = in;
    std::vector<affine> generic = in;
    const affine* source = own.data();
    EXPECT_TRUE(run_exclusive_scan(cpu, count, source, own.data(), start, compose{}) == total);
    source = generic.data();
    generic_scan(cpu, count, source, generic.data(), maybe(start), compose{}, &found);
    EXPECT_TRUE(own == expected && generic == expected && found == total) << count;

    std::partial_sum(in.begin(), in.end(), expected.begin(), compose{});
    run_inclusive_scan(cpu, count, in.data(), own.data(), compose{});
    generic_scan(cpu, count, in.data(), generic.data(), maybe<affine>(), compose{}, nullptr);
    EXPECT_TRUE(own == expected && generic == expected) << count;
  }
}

TEST(Primitives, SumsAndSelectionsAreRightAcrossEveryBoundary) {
  for (const index_t count : sizes_around({32, 64, 512, 8192, 16384, 32768, 262144})) {
    std::vector<int> in = numbers(count, 50);
    // A stretch that is kept whole takes a path of its own.
    std::fill_n(in.begin(), count / 3, 1);
    const int total = std::accumulate(in.begin(), in.end(), 7);
    EXPECT_EQ(run_reduce(cpu, count, std::as_const(in).data(), 7, std::plus<>{}), total);
    const std::vector<float> floats(in.begin(), in.end());
    EXPECT_EQ(run_reduce(cpu, count, floats.data(), 7.0F, std::plus<>{}),
              static_cast<float>(total));

    std::vector<int> expected;
    std::copy_if(in.begin(), in.end(), std::back_inserter(expected), is_odd{});
    std::vector<int> out;
    const auto make_output = [&](index_t size) {
      out.assign(static_cast<std::size_t>(size), 0);
      return out.data();
    };
    run_select(cpu, count, in.data(), odd_at{in.data()}, make_output);
    EXPECT_TRUE(out == expected) << count;
    if (count > 0) generic_select(cpu, count, in.data(), odd_at{in.data()}, make_output);
    EXPECT_TRUE(out == expected) << count;
  }
}

TEST(Primitives, RunsOfKeysAndTheFirstExtremeAreFoundAcrossBlocks) {
  const thread_count threads(3);
  constexpr index_t count = 5 * 16384 + 1;
  const std::vector<affine> values = maps(count);
  // One run covers whole blocks, and another starts with a block.
  std::vector<int> starts = numbers(count, 2);
  std::fill_n(starts.begin() + 100, 3 * 16384 - 100, 0);
  starts[0] = starts[3 * 16384] = 1;
  std::vector<affine> expected;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (starts[i] != 0) expected.push_back({1, 0});
    expected.back() = compose{}(expected.back(), values[i]);
  }
  std::vector<int> keys(expected.size());
  std::vector<affine> totals(expected.size());
  run_reduce_by_key(cpu, count, odd_at{starts.data()}, starts.data(), values.data(), compose{},
                    [&](index_t) { return sort_items<int, affine>{keys.data(), totals.data()}; });
  EXPECT_TRUE(totals == expected);

  starts[70'001] = starts[70'002] = starts[80'000] = 2;
  const with_positions<int, const int*> source{starts.data()};
  const located<int> none{0, count};
  EXPECT_EQ(run_reduce(cpu, count, source, none, take_located<take_larger>{}).position, 70'001);
}

TEST(Primitives, AFloatSumOfAHundredMillionTermsStaysAccurate) {
  EXPECT_NEAR(run_reduce(cpu, 100'000'000, tenths{}, 0.0F, std::plus<>{}), 1e7, 50);
  std::vector<float> out(2'000'000);
  EXPECT_NEAR(run_exclusive_scan(cpu, length(out), tenths{}, out.data(), 0.0F, std::plus<>{}), 2e5,
              0.05);
  EXPECT_TRUE(std::is_sorted(out.begin(), out.end()));
}

TEST(Primitives, FloatSumsAndScansHaveTheSameBitsForAnyThreadCount) {
  const auto in = drawn(200'001, [](auto& random) { return random.normal(); });
  const auto results = [&](int count) {
    const thread_count threads(count);
    std::vector<float> out(in.size());
    run_inclusive_scan(cpu, length(in), in.data(), out.data(), std::plus<>{});
    out.push_back(run_reduce(cpu, length(in), in.data(), 0.0F, std::plus<>{}));
    return out;
  };
  for (const int count : {2, 3, 7}) EXPECT_TRUE(results(count) == results(1)) << count;
}

TEST(Primitives, AFaultInOneBlockOfAScanDoesNotLeaveTheOthersWaiting) {
  struct failing {
    int operator[](index_t i) const {
      if (i == 20'000) throw ferry::kernel_fault("item 20000");
      return 1;
    }
  };
  std::vector<int> out(200'000);
  EXPECT_THROW(run_inclusive_scan(cpu, length(out), failing{}, out.data(), std::plus<>{}),
               ferry::kernel_fault);
}

TEST(Primitives, TheRadixSortIsStableForAnySpreadOfKeys) {
  for (const int team : {1, 3}) {
    const thread_count threads(team);
    for (const index_t count : sizes_around({2, 24, 128, 256, 32768})) {
      expect_stable_sort(drawn(count, [](auto& random) { return static_cast<int>(random()); }));
    }
    constexpr index_t count = 140'000;
    expect_stable_sort(numbers(count, 3));
    expect_stable_sort(
        drawn(count, [](auto& random) { return static_cast<int>(random.below(99)) - 50; }));
    expect_stable_sort(drawn(count, [](auto& random) {
      const auto shift = 1 + random.below(31);
      return static_cast<int>(random() >> shift);
    }));
    expect_stable_sort(drawn(count, [](auto& random) { return random.template normal<double>(); }),
                       std::greater<>{});
    std::vector<int> sorted(count);
    std::iota(sorted.begin(), sorted.end(), -5);
    expect_stable_sort(sorted);
    std::rotate(sorted.begin(), sorted.begin() + count / 3, sorted.end());
    expect_stable_sort(sorted);
  }
  expect_stable_sort(drawn(999, [](auto& random) { return static_cast<std::int8_t>(random()); }));
  constexpr double infinity = std::numeric_limits<double>::infinity();
  expect_stable_sort<double>({0.0, -0.0, infinity, 0.0, -infinity, -5e-324, -0.0, 5e-324},
                             std::greater<>{});
}

// Enough keys for their buckets to come from a sample.
TEST(Primitives, TheRadixSortIsStableForSkewedKeysAndFewValues) {
  constexpr index_t count = 270'000;
  const auto skewed = [](auto& random) {
    const auto shift = random.below(63);
    return static_cast<std::int64_t>((std::uint64_t{random()} << 31 | random() >> 1) >> shift);
  };
  // Zeros of both signs tie, and the other keys have one sign in some buckets and both in one.
  const auto near_zero = [](auto& random) {
    const auto size = static_cast<double>(random.below(4)) *
                      std::ldexp(1.0, -static_cast<int>(random.below(1075)));
    return random() % 2 == 0 ? size : -size;
  };
  for (const int team : {1, 3}) {
    const thread_count threads(team);
    expect_stable_sort(drawn(count, skewed));
    expect_stable_sort(drawn(count, near_zero), std::greater<>{});
    expect_stable_sort(drawn(count, [](auto& random) { return random.normal(); }));
    std::vector<int> outliers = numbers(count, 2);
    outliers[12345] = std::numeric_limits<int>::min();
    outliers[54321] = std::numeric_limits<int>::max();
    expect_stable_sort(outliers);
  }
}

struct wide_affine {
  affine map;
  std::uint32_t unused[3];
};

TEST(Primitives, TheGenericScanKeepsItsOrderInLongRunsAndForLargeElements) {
  const std::vector<affine> in = maps(1'400'000);
  std::vector<affine> expected(in.size());
  std::vector<affine> found(in.size());
  std::exclusive_scan(in.begin(), in.end(), expected.begin(), start, compose{});
  affine total{};
  generic_scan(cpu, length(in), in.data(), found.data(), maybe(start), compose{}, &total);
  EXPECT_TRUE(found == expected);

  // A tile of these has one element for each item, so each group takes two tiles.
  std::vector<wide_affine> wide(in.size());
  for (std::size_t i = 0; i < wide.size(); ++i) wide[i].map = in[i];
  const auto op = [](const wide_affine& a, const wide_affine& b) {
    return wide_affine{compose{}(a.map, b.map), {}};
  };
  wide_affine wide_total{};
  generic_reduce(cpu, length(wide), wide.data(), wide_affine{start, {}}, op, &wide_total);
  EXPECT_TRUE(wide_total.map == total);
  generic_scan(cpu, length(wide), wide.data(), wide.data(), maybe(wide_affine{start, {}}), op,
               &wide_total);
  for (std::size_t i = 0; i < wide.size(); ++i) ASSERT_TRUE(wide[i].map == expected[i]) << i;
}

TEST(Primitives, TheMergeSortsAreStableAcrossEveryBoundary) {
  for (const index_t count : sizes_around({2, 4, 8, 2048, 4096, 3 * 32768})) {
    std::vector<int> keys = numbers(count);
    expect_stable_sort(keys, by_last_digit{});
    std::vector<int> expected = keys;
    std::stable_sort(expected.begin(), expected.end(), by_last_digit{});
    if (count > 0)
      generic_sort(cpu, count, keys.data(), static_cast<no_values*>(nullptr), by_last_digit{});
    EXPECT_TRUE(keys == expected) << count;
  }
}

TEST(Primitives, AnInconsistentOrderLosesNoElementOnTheCpu) {
  std::vector<int> keys = numbers(50'000);
  std::vector<int> expected = keys;
  run_sort(cpu, length(keys), keys.data(), [](int a, int b) { return (a * 7 + b * 3) % 5 < 2; });
  std::sort(keys.begin(), keys.end());
  std::sort(expected.begin(), expected.end());
  EXPECT_TRUE(keys == expected);
}

}  // namespace
