// Times Ferry and its peer in turn, on the first GPU, and reports the ratio of their medians.
//
// Each side is timed on the host, from an idle device to an idle device. A kernel's time is a
// twentieth of twenty launches.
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
// Returns Ferry's time in seconds.
template <class Ours, class Peer, class Reset = void (*)()>
double compare(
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
  return median(our_times);
}

// Reports a bandwidth, of bytes read and bytes written, as a share of a device-to-device copy's.
inline void report_bandwidth(benchmark::State& state, std::size_t bytes, double seconds) {
  static const double of_copy = [] {
    const std::size_t size = sized(1 << 29, 4096);
    const auto from = ferry::zeros<char>(gpu, size);
    auto to = ferry::allocate<char>(gpu, size);
    std::vector<double> times(11);
    for (double& time : times) {
      time = seconds_for([&] {
        check(cudaMemcpyAsync(to.data(), from.data(), size, cudaMemcpyDeviceToDevice,
                              ferry::native_stream(gpu)));
      });
    }
    return 2.0 * static_cast<double>(size) / median(times);
  }();
  state.counters["GB_per_s"] = static_cast<double>(bytes) / seconds / 1e9;
  state.counters["share_of_copy"] = static_cast<double>(bytes) / seconds / of_copy;
}

// A call of CUB's, as call(scratch, bytes, stream), with the scratch memory that it asks for.
template <class Call>
auto prepared(const Call& call) {
  const cudaStream_t stream = ferry::native_stream(gpu);
  std::size_t bytes = 0;
  check(call(nullptr, bytes, stream));
  return [call, stream, scratch = ferry::allocate<char>(gpu, bytes)]() {
    auto size = static_cast<std::size_t>(scratch.size());
    check(call(const_cast<char*>(scratch.data()), size, stream));
  };
}

// Reads one number from the device in the quickest way.
template <class T>
class pinned_result {
 public:
  pinned_result() { check(cudaMallocHost(&value_, sizeof(T))); }
  pinned_result(const pinned_result&) = delete;
  pinned_result& operator=(const pinned_result&) = delete;
  ~pinned_result() { cudaFreeHost(value_); }

  T read(const T* on_device) const {
    check(cudaMemcpyAsync(value_, on_device, sizeof(T), cudaMemcpyDeviceToHost, stream_));
    check(cudaStreamSynchronize(stream_));
    return *value_;
  }

 private:
  cudaStream_t stream_ = ferry::native_stream(gpu);
  T* value_ = nullptr;
};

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
