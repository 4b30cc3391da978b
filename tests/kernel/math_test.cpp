// Each maths function, in both precisions, beside the host's in long double.
#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "support/backends.hpp"

namespace math_test {

using namespace ferry_test;
using ferry::index_t;

#define EACH_UNARY(f)                                                                           \
  f(sqrt) f(cbrt) f(exp) f(exp2) f(expm1) f(log) f(log2) f(log10) f(log1p) f(sin) f(cos) f(tan) \
      f(asin) f(acos) f(atan) f(sinh) f(cosh) f(tanh) f(asinh) f(acosh) f(atanh) f(erf) f(erfc) \
          f(tgamma) f(floor) f(ceil) f(trunc) f(round) f(isnan) f(isinf) f(isfinite) f(signbit) \
              f(abs)
#define EACH_BINARY(f) f(pow) f(atan2) f(hypot) f(fmod) f(copysign) f(fmin) f(fmax)

FERRY_KERNEL(evaluate, index_t i, auto& out, const auto& xs, const auto& ys) {
  const auto x = xs[i];
  const auto y = ys[i];
  int k = 0;
#define UNARY(name) out(i, k++) = ferry::name(x);
#define BINARY(name) out(i, k++) = ferry::name(x, y);
  EACH_UNARY(UNARY)
  EACH_BINARY(BINARY)
#undef UNARY
#undef BINARY
  out(i, k++) = ferry::rsqrt(x);
  out(i, k++) = ferry::fma(x, y, 1);
  out(i, k++) = ferry::min(x, 1);
  out(i, k++) = ferry::max(x, 1);
  out(i, k++) = ferry::clamp(x, 0, 2);
}

struct answer {
  const char* name;
  long double value;
};

std::vector<answer> answers(long double x, long double y) {
#define UNARY(name) {#name, static_cast<long double>(std::name(x))},
#define BINARY(name) {#name, std::name(x, y)},
  return {EACH_UNARY(UNARY) EACH_BINARY(BINARY){"rsqrt", 1 / std::sqrt(x)},
          {"fma", x * y + 1},
          {"min", std::min(x, 1.0L)},
          {"max", std::max(x, 1.0L)},
          {"clamp", std::clamp(x, 0.0L, 2.0L)}};
#undef UNARY
#undef BINARY
}

template <class T, class Backend>
void expect_usual_values(const Backend& backend) {
  using limits = std::numeric_limits<T>;
  const std::vector<T> xs{
      0.3125, -0.625, 1.5, 2.5, -3.75, 0, limits::infinity(), limits::quiet_NaN()};
  const std::vector<T> ys{1.75, 2, -0.375, 0.75, 3, 2, 2, 1};
  auto out = ferry::zeros<T>(backend, xs.size(), answers(0, 0).size());
  ferry::launch(evaluate, xs.size(), out, ferry::adapt(backend, xs), ferry::adapt(backend, ys));
  const auto found = ferry::to_host(out);
  for (std::size_t i = 0; i < xs.size(); ++i) {
    int k = 0;
    for (const auto [name, exact] : answers(xs[i], ys[i])) {
      const T value = found(i, k++);
      const auto wanted = static_cast<T>(exact);
      // 16 units in the last place is the most that OpenCL allows for any of them.
      const bool right = std::isfinite(wanted)
                             ? std::abs(value - wanted) <= 16 * limits::epsilon() * std::abs(wanted)
                             : value == wanted || (std::isnan(value) && std::isnan(wanted));
      EXPECT_TRUE(right) << name << " of " << xs[i] << " is " << value << ", not " << wanted;
    }
  }
}

TEST(Maths, EveryFunctionGivesItsUsualValues) {
  on_each_backend([](auto backend) {
    expect_usual_values<float>(backend);
    expect_usual_values<double>(backend);
  });
}

TEST(Maths, AFloatStaysAFloatAndAnIntegerBecomesADouble) {
  static_assert(std::is_same_v<decltype(ferry::pow(1.0F, 2)), float>);
  static_assert(std::is_same_v<decltype(ferry::sqrt(2)), double>);
  EXPECT_EQ(ferry::sqrt(2), std::sqrt(2.0));
  EXPECT_EQ(ferry::abs(-3), 3);
}

}  // namespace math_test
