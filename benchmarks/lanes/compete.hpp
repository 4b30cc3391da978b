// Races a kernel against OpenMP and against each of ISPC's targets that the instruction set allows.
//
// ISPC runs with --opt=fast-math on 8 and 16 lanes. The published OpenMP peers were built by g++
// 12, with -O3 -ffast-math and glibc's vector maths.
#pragma once

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <ferry/ferry.hpp>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "../kernels/race.hpp"
#include "problems.h"

namespace ferry_benchmark {

// Computes the items from `first` to `last`, of `n`.
using peer_function = void(int first, int last, int n, float* out, const float* x, const float* y,
                           const int* table);

struct peers {
  peer_function* openmp;
  peer_function* ispc_8;
  peer_function* ispc_16;
  peer_function* openmp_512;
  peer_function* ispc_512;
};

#define DECLARE_PEERS(name)                                                                 \
  extern "C" peer_function openmp_##name, ispc_8_##name, ispc_16_##name, openmp_512_##name, \
      ispc_512_##name;                                                                      \
  inline constexpr peers name##_peers{openmp_##name, ispc_8_##name, ispc_16_##name,         \
                                      openmp_512_##name, ispc_512_##name};
EACH_PROBLEM(DECLARE_PEERS)
#undef DECLARE_PEERS

struct problem {
  int n = 0;
  int runs = 7;  // in each turn
  bool uneven = false;
  std::vector<float> out = std::vector<float>(static_cast<std::size_t>(n));
  std::vector<float> x = numbers(1);
  std::vector<float> y = numbers(2);
  std::vector<int> table = permutation();

  std::vector<float> numbers(unsigned seed) const {
    std::mt19937 random(seed);
    std::vector<float> values(2 * out.size());
    for (float& value : values) value = std::uniform_real_distribution(0.1F, 10.F)(random);
    return values;
  }

  // The numbers below 256, twice.
  static std::vector<int> permutation() {
    std::vector<int> values(512);
    std::iota(values.begin(), values.begin() + 256, 0);
    std::shuffle(values.begin(), values.begin() + 256, std::mt19937(3));
    std::copy_n(values.begin(), 256, values.begin() + 256);
    return values;
  }

  void run(peer_function* peer) {
    const int step =
        uneven ? 2048 : (n / 64 + omp_get_max_threads() - 1) / omp_get_max_threads() * 64;
    const auto part = [&](int first) {
      peer(first, std::min(first + step, n), n, out.data(), x.data(), y.data(), table.data());
    };
    if (uneven) {
#pragma omp parallel for schedule(dynamic)
      for (int first = 0; first < n; first += step) part(first);
    } else {
#pragma omp parallel for
      for (int first = 0; first < n; first += step) part(first);
    }
  }
};

// `range` makes the launch's range from the number of items.
template <class Kernel, class MakeRange>
void compete(benchmark::State& state, problem given, const peers& others, Kernel kernel,
             MakeRange range) {
  if (ferry::cpu_instruction_set() == "baseline") return state.SkipWithError("the peers need AVX2");
  const auto ours = [&] {
    ferry::launch(kernel, ferry::with_settings(range(given.n), {.dynamic = given.uneven}),
                  given.out, given.x, given.y, given.table);
  };
  std::vector<contender> all{{"ferry", ours},
                             {"openmp", [&] { given.run(others.openmp); }},
                             {"ispc_8", [&] { given.run(others.ispc_8); }},
                             {"ispc_16", [&] { given.run(others.ispc_16); }}};
  if (ferry::cpu_instruction_set() == "avx512") {
    all.push_back({"openmp_512", [&] { given.run(others.openmp_512); }});
    all.push_back({"ispc_512", [&] { given.run(others.ispc_512); }});
  }
  given.run(others.openmp);
  const std::vector<float> expected = given.out;
  std::fill(given.out.begin(), given.out.end(), 0.F);
  const auto is_right = [&] {
    double difference = 0;
    double size = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      difference += std::abs(std::exchange(given.out[i], 0.F) - expected[i]);
      size += std::abs(expected[i]);
    }
    return difference < 2e-3 * size;
  };
  race(state, {.runs_per_turn = given.runs, .is_right = is_right}, all);
}

}  // namespace ferry_benchmark
