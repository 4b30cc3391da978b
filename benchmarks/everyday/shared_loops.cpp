// Sums within an item through reduce_over: long ones beside tuned OpenMP, and short ones beside a
// plain loop.
//
// The tuned peer approximates the root and the division, and the plain loop has Ferry's flags. The
// published ratio with AVX2 is the median of seven runs, which ranged from 1.14 to 1.28.
#include <functional>

#include "contest.hpp"

namespace ferry_benchmark {
namespace {

struct Pull {
  float x, y, z;

  Pull operator+(const Pull& other) const { return {x + other.x, y + other.y, z + other.z}; }
};

FERRY_KERNEL(attract_in_group, auto& group, auto& pulls, const auto& x, const auto& y,
             const auto& z, const auto& mass) {
  const index_t i = group.index();
  const Pull sum = ferry::reduce_over(group, x.size(), Pull{}, std::plus<>{}, [&](index_t j) {
    const float dx = x[j] - x[i];
    const float dy = y[j] - y[i];
    const float dz = z[j] - z[i];
    const float inverse = ferry::rsqrt(dx * dx + dy * dy + dz * dz + 0.01F);
    const float pull = mass[j] * inverse * inverse * inverse;
    return Pull{pull * dx, pull * dy, pull * dz};
  });
  ferry::once(group, [&] {
    pulls(0, i) = sum.x;
    pulls(1, i) = sum.y;
    pulls(2, i) = sum.z;
  });
}

void gravity_by_reduce_over(benchmark::State& state) {
  constexpr index_t n = 2048;
  const floats x = uniform_floats(n, 0, 1);
  const floats y = uniform_floats(n, 0, 1);
  const floats z = uniform_floats(n, 0, 1);
  const floats mass = uniform_floats(n, 1, 2);
  auto pulls = ferry::zeros<float>(ferry::cpu_backend{}, 3, n);
  float* const a = pulls.data();
  contest(
      state, {a, 3 * n}, 5,
      [&] { ferry::launch(attract_in_group, ferry::one_group_each(n), pulls, x, y, z, mass); },
      [&] { peer::gravity(n, a, a + n, a + 2 * n, x.data(), y.data(), z.data(), mass.data()); });
}
FERRY_RACE(9, gravity_by_reduce_over);

FERRY_KERNEL(sum_row, auto& group, auto& sums, const auto& starts, const auto& values) {
  const index_t row = group.index();
  const index_t first = starts[row];
  const float sum = ferry::reduce_over(group, starts[row + 1] - first, 0.0F, std::plus<>{},
                                       [&](index_t k) { return values[first + k]; });
  ferry::once(group, [&] { sums[row] = sum; });
}

[[gnu::noinline]] void sum_rows_plainly(index_t rows, peer::out sums, const index_t* starts,
                                        peer::in values) {
#pragma omp parallel for
  for (index_t row = 0; row < rows; ++row) {
    float sum = 0;
    for (index_t k = starts[row]; k < starts[row + 1]; ++k) sum += values[k];
    sums[row] = sum;
  }
}

void rows_of_seven(benchmark::State& state) {
  constexpr index_t rows = 200'000;
  const floats values = uniform_floats(7 * rows, 0, 1);
  std::vector<index_t> starts;
  for (index_t row = 0; row <= rows; ++row) starts.push_back(7 * row);
  floats sums(rows);
  contest(
      state, sums, 9,
      [&] { ferry::launch(sum_row, ferry::one_group_each(rows), sums, starts, values); },
      [&] { sum_rows_plainly(rows, sums.data(), starts.data(), values.data()); });
}
FERRY_RACE(15, rows_of_seven);

}  // namespace
}  // namespace ferry_benchmark
