// Compares the maths functions with the host's in long double.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <ferry/ferry.hpp>
#include <limits>
#include <vector>

// clang-format off
#define EACH_MATHS_FUNCTION(f)                                                                    \
  f(sqrt, x) f(exp, x) f(exp2, x) f(expm1, x) f(log, x) f(log2, x) f(log10, x) f(log1p, x)        \
  f(sin, x) f(cos, x) f(tan, x) f(asin, x) f(acos, x) f(atan, x) f(sinh, x) f(cosh, x) f(tanh, x) \
  f(asinh, x) f(acosh, x) f(atanh, x) f(erf, x) f(erfc, x) f(atan2, x, y) f(hypot, x, y) f(pow, x, y)
// clang-format on

#define EXACTLY(name, ...) \
  [](long double x, [[maybe_unused]] long double y) { return std::name(__VA_ARGS__); }

namespace accuracy {

using ferry::index_t;

template <class T>
bool same(T a, T b) {
  return (a == b && std::signbit(a) == std::signbit(b)) || (std::isnan(a) && std::isnan(b));
}

// Numbers near 1 and of every size, and each kind of special one among them.
template <class T>
std::vector<T> arguments(int seed) {
  using limits = std::numeric_limits<T>;
  ferry::random_stream random(seed, 0);
  const T special[] = {0,
                       -T{0},
                       1,
                       -1,
                       2,
                       -3,
                       limits::infinity(),
                       -limits::infinity(),
                       limits::quiet_NaN(),
                       limits::denorm_min(),
                       limits::max()};
  std::vector<T> all(4001);
  for (T& x : all) {
    const index_t kind = random.below(8);
    const index_t exponent = kind < 6
                                 ? random.below(12) - 5
                                 : random.below(2 * limits::max_exponent) - limits::max_exponent;
    x = kind == 7 ? special[random.below(std::ssize(special))]
                  : std::ldexp(2 * random.uniform<T>() - 1, static_cast<int>(exponent));
  }
  // Powers of these need the most of a logarithm, and this angle the most digits of pi.
  for (std::size_t k = 0; k < 200; ++k)
    all[k] = (seed == 1 ? T(1.42) : 250) - random.uniform<T>() / 50;
  if constexpr (sizeof(T) == 8) all[200] = 6381956970095103 * 0x1p797;
  return all;
}

template <class T>
void expect_accurate(const char* name, const T* found, const std::vector<T>& x,
                     const std::vector<T>& y, long double (*standard)(long double, long double)) {
  for (std::size_t i = 0; i < x.size(); ++i) {
    const long double exact = standard(x[i], y[i]);
    const auto wanted = static_cast<T>(exact);
    const T unit =
        std::nextafter(std::abs(wanted), std::numeric_limits<T>::max()) - std::abs(wanted);
    const bool right = same(found[i], wanted) || (exact != 0 && std::isfinite(wanted) &&
                                                  std::abs(found[i] - exact) <= 4 * unit);
    ASSERT_TRUE(right) << name << " of " << x[i] << " and " << y[i] << " is " << found[i]
                       << ", not " << wanted;
  }
}

}  // namespace accuracy
