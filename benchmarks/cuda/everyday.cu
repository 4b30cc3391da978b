// Streaming kernels and small calls beside hand-written CUDA, and the histogram beside CUB. The
// five streaming kernels are the ones that BabelStream times.
#include <cstdint>
#include <cub/device/device_histogram.cuh>
#include <functional>

#include "compare.hpp"

namespace gpu_benchmarks {

using ferry::index_t;

// Whole numbers and halves, so that sums are exact in any order.
FERRY_KERNEL(count_round, index_t i, auto& out, int period) { out[i] = i * 7 % period; }

enum class streaming { copy, multiply, add, triad };

template <streaming Kind>
FERRY_FN double streamed(index_t i, const auto& a, const auto& b) {
  if constexpr (Kind == streaming::copy) return a[i];
  if constexpr (Kind == streaming::multiply) return 0.5 * a[i];
  if constexpr (Kind == streaming::add) return a[i] + b[i];
  if constexpr (Kind == streaming::triad) return a[i] + 0.5 * b[i];
}

template <streaming Kind>
struct streaming_kernel {
  FERRY_FN void operator()(index_t i, auto& out, const auto& a, const auto& b) const {
    out[i] = streamed<Kind>(i, a, b);
  }
};

template <streaming Kind>
__global__ void streaming_by_hand(index_t n, double* __restrict__ out, const double* __restrict__ a,
                                  const double* __restrict__ b) {
  const index_t i = index_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = streamed<Kind>(i, a, b);
}

FERRY_KERNEL(product, index_t i, const auto& a, const auto& b) { return a[i] * b[i]; }

constexpr int block_threads = 256;

// Each block stores the sum of its products, or with no `b` that of its elements.
__global__ void __launch_bounds__(block_threads)
    dot_by_hand(index_t n, double* __restrict__ sums, const double* __restrict__ a,
                const double* __restrict__ b) {
  __shared__ double of_warps[block_threads / 32];
  double sum = 0;
  const index_t step = index_t{gridDim.x} * block_threads;
#pragma unroll 4
  for (index_t i = index_t{blockIdx.x} * block_threads + threadIdx.x; i < n; i += step) {
    sum += b != nullptr ? a[i] * b[i] : a[i];
  }
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < block_threads / 32; ++warp) sum += of_warps[warp];
  sums[blockIdx.x] = sum;
}

namespace {

template <class T = double>
auto round_numbers(index_t count, int period) {
  auto numbers = ferry::allocate<T>(gpu, count);
  ferry::launch(count_round, count, numbers, period);
  return numbers;
}

// Returns the time of one of the `launches`, which are queued together.
template <streaming Kind>
double compare_streaming(benchmark::State& state, double target, int launches) {
  const index_t count = state.range(0);
  const auto a = round_numbers(count, 13);
  const auto b = round_numbers(count, 17);
  auto out = ferry::allocate<double>(gpu, count);
  const cudaStream_t stream = ferry::native_stream(gpu);
  const auto blocks = static_cast<unsigned>((count + block_threads - 1) / block_threads);
  const auto ours = [&] {
    for (int k = 0; k < launches; ++k) ferry::launch(streaming_kernel<Kind>{}, count, out, a, b);
  };
  const auto peer = [&, to = out.data(), x = a.data(), y = b.data()] {
    for (int k = 0; k < launches; ++k) {
      streaming_by_hand<Kind><<<blocks, block_threads, 0, stream>>>(count, to, x, y);
    }
    check(cudaGetLastError());
  };
  peer();
  const auto expected = ferry::to_host(out);
  ferry::fill(out, -1.0);
  ours();
  require_same_results(ferry::to_host(out) == expected);
  return compare(state, target, ours, peer) / launches;
}

template <streaming Kind, int Arrays>
void stream(benchmark::State& state) {
  report_bandwidth(state, Arrays * state.range(0) * sizeof(double),
                   compare_streaming<Kind>(state, 1.02, sized(20, 1)));
}
void stream_copy(benchmark::State& state) { stream<streaming::copy, 2>(state); }
void stream_multiply(benchmark::State& state) { stream<streaming::multiply, 2>(state); }
void stream_add(benchmark::State& state) { stream<streaming::add, 3>(state); }
void stream_triad(benchmark::State& state) { stream<streaming::triad, 3>(state); }

// The kernels are so short that the host sets the pace.
void small_launch(benchmark::State& state) {
  state.counters["us_each"] = 1e6 * compare_streaming<streaming::triad>(state, 1.2, sized(1000, 2));
}

// Returns the time of one of the `calls`. The peer fills the device once with blocks, and needs no
// second kernel if one block is enough.
double compare_dot(benchmark::State& state, double target, int calls) {
  const index_t count = state.range(0);
  const auto a = round_numbers(count, 13);
  const auto b = round_numbers(count, 17);
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, gpu.ordinal()));
  const auto blocks = static_cast<unsigned>(
      std::min<index_t>((count + 1023) / 1024, 8 * device.multiProcessorCount));
  auto sums = ferry::allocate<double>(gpu, blocks + 1);
  const pinned_result<double> result;
  const cudaStream_t stream = ferry::native_stream(gpu);
  double our_sum = 0;
  double peer_sum = 0;
  const auto ours = [&] {
    for (int k = 0; k < calls; ++k) {
      our_sum = ferry::launch_reduce(product, count, 0.0, std::plus<>{}, a, b);
    }
  };
  const auto peer = [&, to = sums.data(), x = a.data(), y = b.data()] {
    for (int k = 0; k < calls; ++k) {
      dot_by_hand<<<blocks, block_threads, 0, stream>>>(count, to, x, y);
      if (blocks > 1)
        dot_by_hand<<<1, block_threads, 0, stream>>>(blocks, to + blocks, to, nullptr);
      peer_sum = result.read(blocks > 1 ? to + blocks : to);
    }
  };
  ours();
  peer();
  require_same_results(our_sum == peer_sum && our_sum > 0);
  return compare(state, target, ours, peer) / calls;
}

void stream_dot(benchmark::State& state) {
  report_bandwidth(state, 2 * state.range(0) * sizeof(double), compare_dot(state, 1.02, 1));
}

void small_reduction(benchmark::State& state) {
  state.counters["us_each"] = 1e6 * compare_dot(state, 1.2, sized(200, 2));
}

// CUB gets 32-bit counters, with which it is fastest. Ferry's have 64 bits.
void histogram(benchmark::State& state) {
  const index_t count = sized(1 << 27, 5000);
  const auto bins = static_cast<int>(state.range(0));
  const auto samples = round_numbers<int>(count, bins);
  auto counts = ferry::allocate<unsigned>(gpu, bins);
  const auto peer = prepared([&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, samples.data(), counts.data(),
                                               bins + 1, 0, bins, static_cast<int>(count), stream);
  });
  const auto ours = [&] { return ferry::histogram(samples, bins); };
  peer();
  require_same_results(std::ranges::equal(ferry::to_host(ours()), ferry::to_host(counts)));
  report_bandwidth(state, count * sizeof(int), compare(state, 1.1, ours, peer));
}

GPU_BENCHMARK(stream_copy, 31)->Arg(sized(1 << 26, 1000));
GPU_BENCHMARK(stream_multiply, 31)->Arg(sized(1 << 26, 1000));
GPU_BENCHMARK(stream_add, 31)->Arg(sized(1 << 26, 1000));
GPU_BENCHMARK(stream_triad, 31)->Arg(sized(1 << 26, 1000));
GPU_BENCHMARK(stream_dot, 51)->Arg(sized(1 << 27, 5000));
GPU_BENCHMARK(small_launch, 31)->Arg(64);
GPU_BENCHMARK(small_reduction, 31)->Arg(1000);
GPU_BENCHMARK(histogram, 31)->Arg(16)->Arg(256);

}  // namespace
}  // namespace gpu_benchmarks
