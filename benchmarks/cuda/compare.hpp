// Times Ferry and its peer in turn, on the first GPU, and reports the ratio of their medians.
#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <ferry/ferry.hpp>
#include <stdexcept>
#include <vector>

namespace gpu_benchmarks {

inline const ferry::cuda_backend gpu;

// With FERRY_BENCHMARK_SMALL set, each benchmark runs once at a size that the emulator can manage.
// Its answer is checked, and its time means nothing.
inline bool is_small() { return std::getenv("FERRY_BENCHMARK_SMALL") != nullptr; }
inline int sized(int full, int small) { return is_small() ? small : full; }

inline void check(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

inline void require_same_results(bool same) {
  if (!same) throw std::runtime_error("WRONG ANSWER: Ferry and its peer disagree");
}

// By the host's clock from an idle device to an idle device, so the host's own work counts.
template <class Work>
double seconds_for(const Work& work) {
  check(cudaDeviceSynchronize());
  const auto start = std::chrono::steady_clock::now();
  work();
  check(cudaDeviceSynchronize());
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

// `target` is the most that Ferry's time over the peer's may be. `reset` is not timed.
template <class Ours, class Peer, class Reset = void (*)()>
void compare(
    benchmark::State& state, double target, const Ours& ours, const Peer& peer,
    const Reset& reset = [] {}) {
  std::vector<double> our_times;
  std::vector<double> peer_times;
  reset();
  ours();
  for (auto _ : state) {
    reset();
    peer_times.push_back(seconds_for(peer));
    reset();
    our_times.push_back(seconds_for(ours));
    state.SetIterationTime(our_times.back());
  }
  const double ratio = median(our_times) / median(peer_times);
  state.counters["peer_ms"] = 1000 * median(peer_times);
  state.counters["ratio"] = ratio;
  state.counters["target"] = target;
  state.SetLabel(is_small() ? "unjudged" : ratio <= target ? "met" : "MISSED");
}

// With no GPU, or a wrong result, the benchmark reports the reason and no time.
template <void (*Body)(benchmark::State&)>
void guarded(benchmark::State& state) {
  try {
    ferry::synchronize(gpu);
    Body(state);
  } catch (const std::exception& error) {
    state.SkipWithError(error.what());
  }
}

}  // namespace gpu_benchmarks

#define GPU_BENCHMARK(body, rounds)                  \
  BENCHMARK(gpu_benchmarks::guarded<body>)           \
      ->Name(#body)                                  \
      ->UseManualTime()                              \
      ->Iterations(gpu_benchmarks::sized(rounds, 1)) \
      ->Unit(benchmark::kMillisecond)
