// Whatever instructions a loop runs with, an item's bits do not depend on its place in the loop.
// CTest runs this once for each instruction set.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <ferry/ferry.hpp>
#include <limits>
#include <vector>

#include "optimised/accuracy.hpp"

namespace width_test {

using namespace accuracy;
using ferry::index_t;

FERRY_KERNEL(evaluate, index_t i, auto f, auto& out, const auto& x, const auto& y) {
  out[i] = f(x[i], y[i]);
}

// The results of one long launch, after comparing them with those of many of each short length.
template <class T, class F>
std::vector<T> in_any_lane(const char* name, F f, const std::vector<T>& x,
                           const std::vector<T>& y) {
  std::vector<T> whole(x.size());
  std::vector<T> parts(x.size());
  const auto launch_part = [&](std::vector<T>& out, std::size_t first, std::size_t count) {
    std::span<T> part(&out[first], count);
    ferry::launch(evaluate, count, f, part, std::span(&x[first], count),
                  std::span(&y[first], count));
  };
  launch_part(whole, 0, x.size());
  for (std::size_t first = 0, size = 1; first < x.size(); first += size, size = size % 41 + 1) {
    launch_part(parts, first, std::min(size, x.size() - first));
  }
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (same(whole[i], parts[i])) continue;
    ADD_FAILURE() << name << " of " << x[i] << std::hexfloat << " is " << whole[i] << " or "
                  << parts[i];
    break;
  }
  return whole;
}

template <class T>
void expect_all_accurate() {
  const std::vector<T> xs = arguments<T>(1);
  const std::vector<T> ys = arguments<T>(2);
#define WIDTH_TEST(name, ...)                                                                \
  expect_accurate(                                                                           \
      #name,                                                                                 \
      in_any_lane(                                                                           \
          #name, [](T x, [[maybe_unused]] T y) { return ferry::name(__VA_ARGS__); }, xs, ys) \
          .data(),                                                                           \
      xs, ys, EXACTLY(name, __VA_ARGS__));
  EACH_MATHS_FUNCTION(WIDTH_TEST)
#undef WIDTH_TEST
}

TEST(Width, MathsOfFloatsIsWithinFourUnitsInAnyLane) { expect_all_accurate<float>(); }
TEST(Width, MathsOfDoublesIsWithinFourUnitsInAnyLane) { expect_all_accurate<double>(); }

template <class T>
void expect_exact_values() {
  for (int k = -20; k <= 20; ++k) {
    EXPECT_EQ(ferry::log2(std::ldexp(T{1}, k)), k);
    EXPECT_EQ(ferry::exp2(static_cast<T>(k)), std::ldexp(T{1}, k));
    EXPECT_EQ(ferry::hypot(static_cast<T>(3 * k), static_cast<T>(4 * k)), 5 * std::abs(k));
  }
  for (int k = 0, power = 1; k < 9; ++k, power *= 10) {
    EXPECT_EQ(ferry::log10(static_cast<T>(power)), k);
    EXPECT_EQ(ferry::pow(T{-10}, k), k % 2 == 0 ? power : -power);
  }
  EXPECT_EQ(ferry::exp(T{0}), 1);
  EXPECT_EQ(ferry::cos(T{0}), 1);
  for (int quarter = 0; quarter < 8; ++quarter) {
    for (int step = -2000; step < 2000; ++step) {
      const T x = static_cast<T>(quarter * 1.5707963267948966 +
                                 step * std::sqrt(std::numeric_limits<T>::epsilon()) / 1000);
      ASSERT_LE(std::max(std::abs(ferry::sin(x)), std::abs(ferry::cos(x))), 1) << x;
    }
  }
}

TEST(Width, ExactValuesStayExactAndASineStaysWithinOne) {
  expect_exact_values<float>();
  expect_exact_values<double>();
}

// Left to itself, g++ fuses this product and sum in a vector, and not in the remainder.
TEST(Width, AProductAndASumAcrossABranchAreRoundedAlikeInAnyLane) {
  const auto f = [](float x, float y) {
    const float product = x * y;
    float term = 0.3F;
    if (x > y) term = 0.7F;
    return product + term;
  };
  in_any_lane("the formula", f, arguments<float>(3), arguments<float>(4));
}

[[noreturn]] void launch_pinned_to(const char* name) {
  setenv("FERRY_INSTRUCTION_SET", name, 1);
  std::vector<float> x(100);
  try {
    ferry::launch(evaluate, x.size(), std::plus<>{}, x, x, x);
  } catch (const ferry::backend_unavailable& refusal) {
    std::fputs(refusal.what(), stderr);
    std::_Exit(1);
  }
  std::fputs(ferry::cpu_instruction_set().data(), stderr);
  std::_Exit(0);
}

TEST(Width, TheVariablePinsASetOrTheLaunchNamesWhatIsWrongWithIt) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // in a fresh process
  EXPECT_EXIT(launch_pinned_to("baseline"), testing::ExitedWithCode(0), "^baseline$");
  EXPECT_EXIT(launch_pinned_to("AVX 2"), testing::ExitedWithCode(1),
              "FERRY_INSTRUCTION_SET is \"AVX 2\". This processor has: baseline");
}

}  // namespace width_test
