// A kernel on lanes gives each item what the same code gives a plain number, in a full pack and in
// the rest. Only an optimised build has several lanes, so the program lanes_test holds these tests
// too.
#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

#include "support/backends.hpp"

namespace lanes_test {

using namespace ferry_test;
using ferry::convert;
using ferry::index_t;
using ferry::load;
using ferry::store;
using ferry::where;

struct collector {
  double* next;
  FERRY_FN void operator()(auto value) { *next++ = static_cast<double>(value); }
};

// Every result is exact, so fusing cannot change it. The code serves numbers and lanes.
template <class Int, class Real, class Put>
FERRY_INLINE void compute(const Int& a, const Int& b, const Real& x, int uniform, Put put) {
  const auto wide = convert<std::int64_t>(a) * 100'003 + b;
  const auto positive = convert<unsigned>(a);
  const auto divisor = where(b == 0, 7, b);
  // NOLINTBEGIN(bugprone-integer-division): that division is what is tested
  put(a / divisor + a % divisor * 0.5);
  put(a / uniform + positive % 10 * 0.5 + a / 8 * 0.25);
  put(positive / convert<unsigned>(divisor));
  put(wide / divisor + convert<std::int64_t>(b & 255) % 7 * 0.5);
  // NOLINTEND(bugprone-integer-division)
  put(((a >> (b & 31)) ^ (~b << 3)) + convert<double>(positive << (b & 7) >> 2));
  put((wide >> 9) + convert<int>(wide) + convert<std::int64_t>(positive));
  put(where((x > 0.25 && a < b) || !(wide != 5 || uniform > 0), x, -wide));
  put(convert<int>(x * 3) + convert<std::int64_t>(x * 1e10) + convert<int>(positive >= 1U << 31));
  put(convert<float>(wide) + convert<double>(convert<float>(positive)));
  put(ferry::floor(x) + 8 * ferry::ceil(x) + 64 * ferry::round(x) + 512 * ferry::trunc(x * 0.5));
  put(ferry::clamp(x, -1, 2) + ferry::max(a, b) * 0.5 + ferry::abs(b) + ferry::min(wide, 9));
  put(ferry::fma(x, x, 1) + ferry::copysign(2.0, x) + ferry::fmod(x, 2) + ferry::fmax(x, NAN));
}
constexpr int results = 12;

FERRY_KERNEL(operate, auto i, auto& out, const auto& a, const auto& b, const auto& x, int uniform) {
  int row = 0;
  compute(load(a, i), load(b, i), load(x, i), uniform,
          [&](const auto& value) { store(out.row(row++), i, value); });
}

TEST(Lanes, OperatorsAndConversionsAreThoseOfNumbers) {
  constexpr int n = 77;
  std::vector<int> a(n);
  std::vector<int> b(n);
  std::vector<float> x(n);
  ferry::random_stream random(1, 0);
  for (int i = 0; i < n; ++i) {
    a[i] = i % 3 == 0 ? 49 * (i - 30) : static_cast<int>(random()) >> i % 20;
    b[i] = i % 5 == 0 ? 0 : static_cast<int>(random()) >> (i % 26 + 5);
    x[i] = static_cast<float>(i - 38) / 8;
  }
  on_each_backend([&](auto backend) {
    auto out = ferry::zeros<double>(backend, results, n);
    ferry::launch(operate, ferry::lanes(n), out, ferry::adapt(backend, a), ferry::adapt(backend, b),
                  ferry::adapt(backend, x), 49);
    const auto found = ferry::to_host(out);
    for (int i = 0; i < n; ++i) {
      double expected[results];
      compute(a[i], b[i], x[i], 49, collector{expected});
      for (int k = 0; k < results; ++k)
        EXPECT_EQ(found(k, i), expected[k]) << k << " of item " << i;
    }
  });
}

// Item i adds up i % 5 values from i on. A spare lane that took part would never leave the loop.
FERRY_KERNEL(walk, auto i, auto& sums, auto& reversed, const auto& values) {
  auto sum = load(values, i - 1, i > 0) * 0.5;
  auto next = convert<int>(i);
  const auto end = ferry::min(next + next % 5, values.size());
  for (; !ferry::all(next >= end); ++next) sum += load(values, next, next < end);
  store(sums, i, sum, i % 3 != 1);
  store(reversed, values.size() - 1 - i, load(values.data(), i) / (end - i), end > i);
}

TEST(Lanes, LoadsAndStoresTouchOnlyTheRealAndWantedItems) {
  on_each_backend([](auto backend) {
    for (const int n : {0, 1, 7, 32, 70}) {
      std::vector<int> values(n);
      for (int i = 0; i < n; ++i) values[i] = 12 * (i + 1);
      std::vector<double> sums(n + 40, -1);
      std::vector<int> reversed(n, -1);
      auto found_sums = ferry::adapt(backend, sums);
      auto found_reversed = ferry::adapt(backend, reversed);
      ferry::launch(walk, ferry::with_settings(ferry::lanes(n), {.dynamic = n == 70}), found_sums,
                    found_reversed, ferry::adapt(backend, values));
      for (int i = 0; i < n; ++i) {
        const int count = std::min(i % 5, n - i);
        if (i % 3 != 1) sums[i] = 6 * i + 6 * count * (2 * i + count + 1);
        if (count > 0) reversed[n - 1 - i] = values[i] / count;
      }
      EXPECT_EQ(ferry::to_host(found_sums), sums);
      EXPECT_EQ(ferry::to_host(found_reversed), reversed);
    }
  });
}

FERRY_KERNEL(mark, auto p, auto& grid) {
  const auto [row, column] = p;
  store(grid, p, load(grid.row(row), column) + 100 * row + convert<double>(column));
  return row * column;
}

TEST(Lanes, TheLastCoordinateVariesAndAReductionCountsEachItemOnce) {
  on_each_backend([](auto backend) {
    auto grid = ferry::full(backend, 1.0, 4, 80);
    const auto inner = ferry::lanes(ferry::between({1, 2}, {4, 75}));
    EXPECT_EQ(ferry::launch_reduce(mark, inner, 5.0, std::plus<>{}, grid), 5 + 6 * 38 * 73);
    const auto found = ferry::to_host(grid);
    for (int row = 0; row < 4; ++row) {
      for (int column = 0; column < 80; ++column) {
        const bool inside = row >= 1 && column >= 2 && column < 75;
        ASSERT_EQ(found(row, column), inside ? 1 + 100 * row + column : 1);
      }
    }
  });
}

template <class Random, class Put>
FERRY_INLINE void draw_each_kind(Random& random, Put put) {
  for (int round = 0; round < 2; ++round) {
    put(random.template uniform<double>());
    random.discard(5);
    put(random.uniform());
    put(random.below(5));
  }
}

FERRY_KERNEL(draw, auto i, auto& out) {
  auto random = ferry::random_lanes(7, i + 4'294'967'290);
  int row = 0;
  draw_each_kind(random, [&](const auto& value) { store(out.row(row++), i, value); });
}

TEST(Lanes, EachItemDrawsTheNumbersOfItsOwnStream) {
  on_each_backend([](auto backend) {
    auto out = ferry::zeros<double>(backend, 6, 35);
    ferry::launch(draw, ferry::lanes(35), out);
    const auto found = ferry::to_host(out);
    for (index_t i = 0; i < 35; ++i) {
      ferry::random_stream random(7, i + 4'294'967'290);
      double expected[6];
      draw_each_kind(random, collector{expected});
      for (int k = 0; k < 6; ++k) EXPECT_EQ(found(k, i), expected[k]) << k << " of item " << i;
    }
  });
}

#if !defined(FERRY_NO_CHECKED)
FERRY_KERNEL(shift_down, auto i, auto& x) { store(x, i, load(x, i + 1) + 1); }

TEST(Lanes, TheCheckedBackEndFindsABadIndexAndARaceBetweenNeighbours) {
  const auto fault_with = [](int items) {
    auto x = ferry::zeros<int>(ferry::checked_backend{}, 3);
    return message_of<ferry::kernel_fault>([&] {
      ferry::launch(shift_down, ferry::lanes(ferry::between(items - 2, items)), x);
      ferry::synchronize(x.backend());
    });
  };
  EXPECT_TRUE(mentions(fault_with(3), "[3] is out of range"));
  EXPECT_TRUE(mentions(fault_with(2), "item 0 reads argument 1[1], which item 1 writes"));
}

// Item i counts i % 3 steps. Alone, each is right without a mask.
FERRY_KERNEL(count_steps, auto i, const auto& ones) {
  auto count = ferry::broadcast(i, 0);
  for (int step = 0; ferry::any(step < i % 3); ++step) count += load(ones, i + step);
  return count;
}

TEST(Lanes, TheCheckedBackEndFindsWhatGoesWrongOnlyBesideOtherItems) {
  const auto fault_with = [](int size) {
    const auto ones = ferry::full(ferry::checked_backend{}, 1, size);
    return message_of<ferry::kernel_fault>(
        [&] { (void)ferry::launch_reduce(count_steps, ferry::lanes(4), 0, std::plus<>{}, ones); });
  };
  EXPECT_TRUE(mentions(fault_with(4), "[4] is out of range"));
  EXPECT_TRUE(mentions(fault_with(5), "depends on which items run together"));
}
#endif

}  // namespace lanes_test
