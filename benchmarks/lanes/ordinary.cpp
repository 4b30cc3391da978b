// Ordinary kernels with branches and maths, which the compiler vectorises.
//
// Such a kernel cannot branch for a huge angle or for the special cases of a power. Under clang
// each item pays for them: about 50 of a sine's 65 operations reduce the angle. Under g++ each
// register takes a call, which loads its constants again.
#include <functional>

#include "compete.hpp"

namespace ferry_benchmark {
namespace {

// The last argument gives the result for item `i` of `x` and `y`.
#define ORDINARY(name, ...)                                                                 \
  FERRY_KERNEL(name##_kernel, ferry::index_t i, auto& out, const auto& x,                   \
               [[maybe_unused]] const auto& y, const auto&) {                               \
    out[i] = __VA_ARGS__;                                                                   \
  }                                                                                         \
  void name(benchmark::State& state) {                                                      \
    compete(state, {.n = 65536, .runs = 51}, name##_peers, name##_kernel, std::identity{}); \
  }                                                                                         \
  FERRY_RACE(5, name)

FERRY_INLINE float cumulative(float d) {
  const float k = 1 / (1 + 0.2316419F * ferry::abs(d));
  float tail =
      0.39894228F * ferry::exp(-0.5F * d * d) * k *
      (0.31938153F + k * (-0.35656378F + k * (1.7814779F + k * (-1.821256F + k * 1.3302744F))));
  if (d > 0) tail = 1 - tail;
  return tail;
}

FERRY_INLINE float call_price(float price, float years) {
  const float spread = 0.3F * ferry::sqrt(years);
  const float d = (ferry::log(price * 0.2F) + 0.065F * years) / spread;
  return price * cumulative(d) - 5 * ferry::exp(-0.02F * years) * cumulative(d - spread);
}

FERRY_INLINE float van_leer(float left, float right) {
  if (left * right > 0) return 2 * left * right / (left + right);
  return 0;
}

ORDINARY(black_scholes, call_price(x[i], y[i]));
ORDINARY(limiter, van_leer(x[i + 1] - x[i], x[i + 2] - x[i + 1]));
ORDINARY(exponential, ferry::exp(x[i]));
ORDINARY(logarithm, ferry::log(x[i]));
ORDINARY(sine, ferry::sin(x[i]));
ORDINARY(power, ferry::pow(x[i], y[i]));

}  // namespace
}  // namespace ferry_benchmark
