// Short formulas over 40,000 floats, which stay in the cache.
//
// The inverse length is 1 / sqrt(x * x + y * y + 1), with an exact root and division on both sides.
//
// Waking the threads takes more than half of the polynomial's time. Its loop alone takes 1.65 of
// the peer's time on a Zen 3, because g++ does not fuse Ferry's products and sums.
#include "contest.hpp"

namespace ferry_benchmark {
namespace {

constexpr index_t items = 40'000;

template <class Kernel, class Peer>
void formula(benchmark::State& state, Kernel kernel, Peer by_hand) {
  const floats x = uniform_floats(items, 0.1F, 10);
  floats y(items);
  contest(
      state, y, 201, [&] { ferry::launch(kernel, items, y, x); },
      [&] { by_hand(items, y.data(), x.data()); });
}

FERRY_KERNEL(horner, index_t i, auto& y, const auto& x) {
  const float t = x[i];
  y[i] =
      ((((((0.1F * t + 0.2F) * t + 0.3F) * t + 0.4F) * t + 0.5F) * t + 0.6F) * t + 0.7F) * t + 0.8F;
}
void polynomial(benchmark::State& state) { formula(state, horner, peer::polynomial); }
FERRY_RACE(15, polynomial);

FERRY_KERNEL(horner_with_fma, index_t i, auto& y, const auto& x) {
  const float t = x[i];
  const float high = ferry::fma(ferry::fma(ferry::fma(0.1F, t, 0.2F), t, 0.3F), t, 0.4F);
  y[i] = ferry::fma(ferry::fma(ferry::fma(ferry::fma(high, t, 0.5F), t, 0.6F), t, 0.7F), t, 0.8F);
}
void polynomial_with_fma(benchmark::State& state) {
  formula(state, horner_with_fma, peer::polynomial);
}
FERRY_RACE(15, polynomial_with_fma);

FERRY_KERNEL(invert_length, index_t i, auto& z, const auto& x, const auto& y) {
  z[i] = 1 / ferry::sqrt(x[i] * x[i] + y[i] * y[i] + 1);
}
void inverse_length(benchmark::State& state) {
  const floats x = uniform_floats(items, -10, 10);
  const floats y = uniform_floats(items, -10, 10);
  floats z(items);
  contest(
      state, z, 201, [&] { ferry::launch(invert_length, items, z, x, y); },
      [&] { peer::inverse_length(items, z.data(), x.data(), y.data()); });
}
FERRY_RACE(15, inverse_length);

}  // namespace
}  // namespace ferry_benchmark
