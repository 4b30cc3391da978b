// Reductions into a box, sums that are scattered, positions of extremes, and sorted rows.
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <ferry/ferry.hpp>
#include <random>
#include <vector>

#include "support/backends.hpp"

namespace results_test {
using namespace ferry_test;
using ferry::index_t;
using ints = std::vector<int>;

struct is_odd {
  FERRY_FN bool operator()(int value) const { return value % 2 != 0; }
};

FERRY_KERNEL(scaled, index_t i, const auto& values, const auto& factor) {
  return values[i] * factor;
}

TEST(Into, AResultStaysInItsBox) {
  on_each_backend([](auto backend) {
    const auto values = ferry::adapt(backend, ints{4, 1, 7, 1, 7});
    ferry::box total(backend, index_t{2});
    ferry::box flag(backend, false);
    const index_t transfers = ferry::stats(backend).transfers;
    ferry::launch_reduce(ferry::into(total), scaled, 5, index_t{1}, std::plus<>{}, values, total);
    ferry::any_of(ferry::into(flag), values, is_odd{});
    EXPECT_EQ(ferry::stats(backend).transfers, transfers);
    EXPECT_TRUE(ferry::to_host(total) == 41 && ferry::to_host(flag));

    const auto result = [&] { return ferry::to_host(total); };
    ferry::all_of(ferry::into(flag), values, is_odd{});
    EXPECT_FALSE(ferry::to_host(flag));
    EXPECT_EQ((ferry::count_if(ferry::into(total), values, is_odd{}), result()), 4);
    EXPECT_EQ((ferry::maximum(ferry::into(total), values), result()), 7);
    EXPECT_EQ((ferry::argmin(ferry::into(total), values), result()), 1);
    EXPECT_EQ((ferry::reduce(ferry::into(total), values.slice(0, 0), 9), result()), 9);
    auto starts = ferry::allocate<index_t>(backend, 5);
    EXPECT_EQ((ferry::exclusive_scan(ferry::into(total), starts, values, 3), result()), 23);
    EXPECT_EQ(ferry::to_host(starts), (std::vector<index_t>{3, 7, 8, 15, 16}));
    ferry::exclusive_scan(ferry::into(total), starts.slice(0, 0), values.slice(0, 0), 6);
    EXPECT_EQ(result(), 6);
  });
}

FERRY_KERNEL(fail, index_t i) { FERRY_ASSERT(i > 0); }

// On the checked back end a call that waits would throw the fault before it.
TEST(Into, DoesNotWait) {
  const ferry::checked_backend checked;
  const auto values = ferry::ones<int>(checked, 1000);
  ferry::box total(checked, index_t{0});
  auto starts = ferry::allocate<index_t>(checked, 1000);
  const auto queue_all = [&] {
    ferry::inclusive_scan(starts, values);
    ferry::exclusive_scan(ferry::into(total), starts, values);
    ferry::launch_reduce(ferry::into(total), scaled, 1000, index_t{1}, std::plus<>{}, values,
                         total);
    ferry::maximum(ferry::into(total), values);
    ferry::count_if(ferry::into(total), values, is_odd{});
  };
  ferry::launch(checked, fail, 1);
  queue_all();
  EXPECT_THROW(ferry::synchronize(checked), ferry::kernel_fault);
  queue_all();
  EXPECT_EQ(ferry::to_host(total), 1000);
}

TEST(Extremes, TheFirstOneOrANanGivesItsPosition) {
  on_each_backend([](auto backend) {
    std::vector<float> host(3000, 1);
    host[700] = host[2500] = 5;
    host[2999] = -1;
    EXPECT_EQ(ferry::argmax(ferry::adapt(backend, host)), 700);
    EXPECT_EQ(ferry::argmin(ferry::adapt(backend, host)), 2999);
    host[1500] = host[1600] = NAN;
    EXPECT_EQ(ferry::argmin(ferry::adapt(backend, host)), 1500);
    EXPECT_THROW((void)ferry::argmax(ferry::zeros<float>(backend, 0)), ferry::shape_mismatch);
  });
}

FERRY_KERNEL(deposit, index_t i, auto& grid, auto& waves, auto& forces) {
  ferry::atomic_add(grid(i % 2, i % 3), 0.5F);
  ferry::atomic_add(waves[i % 2], {1, -2});
  ferry::atomic_add(forces[0], {1, 2, 3});
  ferry::atomic_sub(forces[0][2], 1);
}

TEST(Summed, GivesWhatAtomicsGive) {
  on_each_backend([](auto backend) {
    auto grid = ferry::ones<float>(backend, 2, 3);
    auto waves = ferry::zeros<std::complex<float>>(backend, 2);
    auto forces = ferry::zeros<std::array<int, 3>>(backend, 1);
    ferry::launch(deposit, 600, grid, waves, forces);
    ferry::launch(deposit, ferry::with_settings(600, {.dynamic = true}), ferry::summed(grid),
                  ferry::summed(waves), ferry::summed(forces.slice(0, 1)));
    EXPECT_TRUE(ferry::to_host(grid) == (ferry::matrix<float>{{101, 101, 101}, {101, 101, 101}}));
    EXPECT_EQ(ferry::to_host(waves)[1], std::complex<float>(600, -1200));
    EXPECT_EQ(ferry::to_host(forces)[0], (std::array{1200, 2400, 2400}));
  });
}

TEST(Summed, WorksInEveryKindOfLaunchAndKeepsWhatCameBeforeAFault) {
  ints bins(2);
  ferry::launch([](ferry::coord<2> p, auto& to) { ferry::atomic_add(to[p[0]], 1); },
                ferry::range{2, 50}, ferry::summed(bins));
  const auto in_groups = [](auto& group, auto& to) {
    ferry::for_each_item(group, [&](auto /*item*/) { ferry::atomic_add(to[0], 1); });
  };
  ferry::launch(in_groups, ferry::groups(64, 16), ferry::summed(bins));
  const auto counted = [](index_t /*i*/, auto& to) { return ferry::atomic_add(to[1], 2), 1; };
  EXPECT_EQ(ferry::launch_reduce(counted, 500, 0, std::plus<>{}, ferry::summed(bins)), 500);
  const auto failing = [](index_t i, auto& to) {
    ferry::atomic_add(to[0], 1);
    FERRY_ASSERT(i > 0);
  };
  EXPECT_THROW(ferry::launch(failing, 1, ferry::summed(bins)), ferry::kernel_fault);
  EXPECT_EQ(bins, (ints{115, 1050}));
}

TEST(Summed, ALargeTargetGetsNoCopies) {
  using sums = ferry::detail::private_sums<float>;
  float target = 0;
  EXPECT_EQ(sums(&target, sums::most_bytes / 4 + 1, INT32_MAX).of_this_thread(), nullptr);
  EXPECT_EQ(sums(&target, 1'000'000, 10).of_this_thread(), nullptr);
  EXPECT_NE(sums(&target, 1, 10).of_this_thread(), nullptr);
}

// Associative, and not commutative.
struct take_second {
  FERRY_FN int operator()(int /*first*/, int second) const { return second; }
};

TEST(Scatter, WithAnOperatorCombinesRepeatedIndices) {
  on_each_backend([](auto backend) {
    const auto indices = ferry::adapt(backend, ints{2, 0, 2, 2});
    auto values = ferry::adapt(backend, ints{1, 2, 3, 4});
    ferry::scatter(values, values, indices, std::plus<>{});
    EXPECT_EQ(ferry::to_host(values), (ints{3, 2, 11, 4}));
    ferry::scatter(values, values, indices, take_second{});
    EXPECT_EQ(ferry::to_host(values), (ints{2, 2, 4, 4}));
    const auto fault = [&](const auto& op) {
      return message_of<ferry::kernel_fault>([&] {
        ferry::scatter(values.slice(0, 2), values, indices, op);
        ferry::synchronize(backend);
      });
    };
    EXPECT_TRUE(mentions(fault(std::plus<>{}), "outside the output"));
    EXPECT_TRUE(mentions(fault(take_second{}), "outside the output"));
  });
}

struct by_tens {
  FERRY_FN bool operator()(int a, int b) const { return a / 10 < b / 10; }
};

TEST(SortRows, SortsRowsOfEveryLengthStably) {
  on_each_backend([](auto backend) {
    std::mt19937 random(15);
    std::vector<ints> rows;
    for (const std::size_t length : {0, 1, 16, 17, 33, 100, 8200, 5, 0, 2100}) {
      for (int& value : rows.emplace_back(length)) value = static_cast<int>(random() % 100);
    }
    auto ragged = ferry::adapt(backend, rows);
    auto table = ferry::adapt(backend, ferry::matrix<int>({4, 25}, rows[5]));
    ferry::sort_rows(ragged, by_tens{});
    ferry::sort_rows(table, by_tens{});
    ints flat = rows[5];
    for (auto row = flat.begin(); row != flat.end(); row += 25)
      std::stable_sort(row, row + 25, by_tens{});
    for (ints& row : rows) std::stable_sort(row.begin(), row.end(), by_tens{});
    EXPECT_TRUE(ferry::to_host(ragged) == rows);
    EXPECT_TRUE(ferry::to_host(table) == ferry::matrix<int>({4, 25}, flat));
  });
}

struct multiply_add {
  FERRY_FN int operator()(int a, int b, int c) const { return a * b + c; }
};

FERRY_KERNEL_TEMPLATE(power, (int Power, class Number), (Power, Number), index_t i, auto& values) {
  Number product = 1;
  for (int k = 0; k < Power; ++k) product *= values[i];
  values[i] = product;
}

TEST(SmallerNeeds, TransformTakesManyInputsAndAKernelTemplateParameters) {
  on_each_backend([](auto backend) {
    auto values = ferry::adapt(backend, ints{1, 2, 3, 4});
    ferry::launch(power<2, int>, 4, values);
    ferry::transform(values.slice(1, 3), values.slice(0, 3), values.slice(1, 3), values.slice(0, 3),
                     multiply_add{});
    EXPECT_EQ(ferry::to_host(values), (ints{1, 5, 40, 153}));
    EXPECT_TRUE(mentions(message_of<ferry::shape_mismatch>([&] {
                           ferry::transform(values, values, values, values.slice(0, 1),
                                            multiply_add{});
                         }),
                         "the third input has 1"));
  });
}

}  // namespace results_test
