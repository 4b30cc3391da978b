// What the races of everyday kernels share.
#pragma once

#include <cmath>
#include <ferry/ferry.hpp>
#include <random>
#include <span>

#include "../kernels/race.hpp"
#include "peers.hpp"

namespace ferry_benchmark {

using ferry::index_t;
using floats = std::vector<float>;

inline floats uniform_floats(index_t count, float low, float high) {
  static std::mt19937 random(1);
  floats values(static_cast<std::size_t>(count));
  for (float& value : values) value = std::uniform_real_distribution(low, high)(random);
  return values;
}

// Both write `result`, and must agree on it but for rounding. `restart` undoes a run.
inline void contest(
    benchmark::State& state, std::span<float> result, int runs, const std::function<void()>& ours,
    const std::function<void()>& theirs, const std::function<void()>& restart = [] {}) {
  restart();
  theirs();
  const floats expected(result.begin(), result.end());
  std::fill(result.begin(), result.end(), 0.0F);
  const auto is_right = [&] {
    double difference = 0;
    double size = 0;
    for (std::size_t i = 0; i < result.size(); ++i) {
      difference += std::abs(result[i] - expected[i]);
      size += std::abs(expected[i]);
    }
    return difference < 1e-3 * size;
  };
  race(state, {runs, restart, is_right}, {{"ferry", ours}, {"openmp", theirs}});
}

}  // namespace ferry_benchmark
