// What any kernel may call: atomics, print and random numbers.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "support/backends.hpp"

namespace {

using namespace ferry_test;
using ferry::index_t;

template <class T>
struct tally {
  T added = 0, subtracted = 0, least = 50, most = 50, swapped = 0, last = 0, given_back = 0;
  T all = 127, any = 0, parity = 0, stored = 0;
};

FERRY_KERNEL(contend, index_t i, auto& t, auto& tickets) {
  using number = decltype(t.added);
  const auto own = static_cast<number>(i % 100 + 1);
  tickets[i] = static_cast<int>(ferry::atomic_add(t.added, 1));
  ferry::atomic_sub(t.subtracted, 2);
  ferry::atomic_min(t.least, std::is_signed_v<number> ? 0 - own : own);
  ferry::atomic_max(t.most, own);
  ferry::atomic_add(t.given_back, ferry::atomic_exchange(t.last, own));
  ferry::atomic_store(t.stored, 9);
  for (number seen = ferry::atomic_load(t.swapped);;) {
    const number old = ferry::atomic_cas(t.swapped, seen, seen + 3);
    if (old == seen) break;
    seen = old;
  }
  if constexpr (std::is_integral_v<number>) {
    ferry::atomic_and(t.all, own | 64);
    ferry::atomic_or(t.any, own);
    ferry::atomic_xor(t.parity, static_cast<number>(i + 1));
  }
}

template <class T, class Backend>
void expect_atomics_work(const Backend& backend) {
  constexpr int items = 2000;
  tally<T> t;
  auto tickets = ferry::zeros<int>(backend, items);
  ferry::launch(contend, items, ferry::inout(t), tickets);
  std::vector<int> expected(items);
  std::iota(expected.begin(), expected.end(), 0);
  std::vector<int> drawn = ferry::to_host(tickets);
  std::sort(drawn.begin(), drawn.end());
  EXPECT_TRUE(drawn == expected);
  const std::vector<T> found{t.added,   t.subtracted,          t.least, t.most,
                             t.swapped, t.given_back + t.last, t.stored};
  const auto least = static_cast<T>(std::is_signed_v<T> ? -100 : 1);
  EXPECT_TRUE(found == (std::vector<T>{items, static_cast<T>(-2 * items), least, 100, 3 * items,
                                       5050 * 20, 9}));
  if (std::is_integral_v<T>) {
    EXPECT_TRUE(t.all == 64 && t.any == 127 && t.parity == items);
  }
}

TEST(Atomics, NoUpdateIsLostOnIntegersOrFloats) {
  on_each_backend([](auto backend) {
    expect_atomics_work<int>(backend);
    expect_atomics_work<std::uint64_t>(backend);
    expect_atomics_work<float>(backend);
    expect_atomics_work<double>(backend);
  });
}

FERRY_KERNEL(widen, index_t, auto& values) {
  values[2] = ferry::atomic_min(values[0], 1);
  values[3] = ferry::atomic_max(values[1], 9);
}

TEST(Atomics, AMinimumOrMaximumThatStoresReturnsTheOldValue) {
  on_each_backend([](auto backend) {
    auto values = ferry::adapt(backend, std::vector{4, 6, 0, 0});
    ferry::launch(widen, 1, values);
    EXPECT_EQ(ferry::to_host(values), (std::vector{1, 9, 4, 6}));
  });
}

TEST(Atomics, AddingToANanEnds) {
  float value = std::nanf("");
  EXPECT_TRUE(std::isnan(ferry::atomic_add(value, 1)));
}

enum class colour : char { red = 2 };

FERRY_KERNEL(report, index_t i, float x) {
  ferry::print("item {}: {} {} {} {} {} {{100%}} {}\n", i, x, true, 'c', "text", colour::red,
               UINT64_MAX);
}

TEST(Print, FillsInEachKindOfArgument) {
  on_each_backend([](auto backend) {
    testing::internal::CaptureStdout();
    ferry::launch(backend, report, 1, 0.1F);
    ferry::synchronize(backend);
    EXPECT_EQ(testing::internal::GetCapturedStdout(),
              "item 0: 0.1 true c text 2 {100%} 18446744073709551615\n");
  });
}

// More than one printf of CUDA's takes, once the text between the values is counted.
FERRY_KERNEL(report_many, index_t i) {
  ferry::print("{}{} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {}", i, 1, 2, 3, 4, 5, 6, 7, 8, 9,
               10, 11, 12, 13, 14, "%d", false, 0.5);
  ferry::print("");
  ferry::print(" %s\n");
}

TEST(Print, TakesManyArgumentsOrNone) {
  on_each_backend([](auto backend) {
    testing::internal::CaptureStdout();
    ferry::launch(backend, report_many, 1);
    ferry::synchronize(backend);
    EXPECT_EQ(testing::internal::GetCapturedStdout(),
              "01 2 3 4 5 6 7 8 9 10 11 12 13 14 %d false 0.5 %s\n");
  });
}

struct draws {
  std::uint32_t bits;
  float single;
  double wide;
  index_t die;
  bool operator==(const draws&) const = default;
};

FERRY_KERNEL(draw, index_t i, auto& out) {
  ferry::random_stream random(42, i);
  out[i] = {random(), random.uniform(), random.uniform<double>(), random.below(6)};
}

TEST(Random, EveryBackEndDrawsTheSameNumbers) {
  std::vector<draws> expected(500);
  for (index_t i = 0; i < 500; ++i) draw(i, expected);
  on_each_backend([&](auto backend) {
    auto out = ferry::allocate<draws>(backend, 500);
    ferry::launch(draw, 500, out);
    EXPECT_TRUE(ferry::to_host(out) == expected);
  });
}

// The C++26 standard requires this of a default std::philox4x32, whose seed this is.
TEST(Random, TheTenThousandthDrawIsThatOfPhilox) {
  ferry::random_stream stepped(20111115, 0);
  ferry::random_stream jumped = stepped;
  for (int k = 1; k < 10000; ++k) stepped();
  jumped.discard(9999);
  EXPECT_EQ(stepped(), 1955073260U);
  EXPECT_EQ(jumped(), 1955073260U);
}

TEST(Random, DistributionsHaveTheirMoments) {
  constexpr int count = 60000;
  double uniform = 0, normal = 0, squares = 0, large = 0;
  int faces[6] = {};
  for (int i = 0; i < count; ++i) {
    ferry::random_stream random(7, i);
    uniform += random.uniform();
    const double z = random.normal();
    normal += z;
    squares += z * z;
    ++faces[random.below(6)];
    large += static_cast<double>(random.below(3'000'000'000'000));
  }
  EXPECT_NEAR(uniform / count, 0.5, 0.005);
  EXPECT_NEAR(normal / count, 0, 0.02);
  EXPECT_NEAR(squares / count, 1, 0.03);
  EXPECT_NEAR(large / count, 1.5e12, 2e10);
  for (const int face : faces) EXPECT_NEAR(face, 10000, 400);
  EXPECT_THROW(ferry::random_stream().below(0), ferry::kernel_fault);
}

}  // namespace
