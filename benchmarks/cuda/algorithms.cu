// Reduce, scan and sort beside CUB called directly, with its scratch memory allocated beforehand.
// Where Ferry returns a value to the host, CUB's is copied back too. CUB chooses its kernels by
// the type of the count, so it gets the index_t that Ferry gives it.
#include <cstdint>
#include <cub/cub.cuh>
#include <functional>

#include "compare.hpp"

namespace gpu_benchmarks {

using ferry::index_t;
using key = std::uint32_t;

FERRY_KERNEL(scramble, index_t i, auto& keys) {
  const auto mixed = static_cast<std::uint64_t>(i + 1) * 0x9E3779B97F4A7C15U;
  keys[i] = static_cast<key>((mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9U >> 32);
}

namespace {

constexpr double target = 1.03;

auto scrambled_keys(index_t count) {
  auto keys = ferry::allocate<key>(gpu, count);
  ferry::launch(scramble, count, keys);
  return keys;
}

void reduce(benchmark::State& state) {
  const index_t count = state.range(0);
  auto keys = scrambled_keys(count);
  auto total = ferry::allocate<key>(gpu, 1);
  const pinned_result<key> result;
  const auto sum = prepared([&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceReduce::Sum(scratch, bytes, keys.data(), total.data(), count, stream);
  });
  const auto ours = [&] { return ferry::reduce(keys, key{0}, std::plus<>{}); };
  const auto peer = [&] { return sum(), result.read(total.data()); };
  require_same_results(ours() == peer());
  report_bandwidth(state, count * sizeof(key), compare(state, target, ours, peer));
}

void scan(benchmark::State& state) {
  const index_t count = state.range(0);
  auto keys = scrambled_keys(count);
  auto our_sums = ferry::allocate<key>(gpu, count);
  auto sums = ferry::allocate<key>(gpu, count);
  const pinned_result<key> result;
  const auto scan = prepared([&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, keys.data(), sums.data(), count, stream);
  });
  const auto ours = [&] { ferry::exclusive_scan(our_sums, keys); };
  const auto peer = [&] { scan(), result.read(sums.data() + count - 1); };
  ours();
  peer();
  require_same_results(ferry::to_host(our_sums) == ferry::to_host(sums));
  report_bandwidth(state, 2 * count * sizeof(key), compare(state, target, ours, peer));
}

void sort(benchmark::State& state) {
  const index_t count = state.range(0);
  auto keys = scrambled_keys(count);
  auto spare = ferry::allocate<key>(gpu, count);
  bool ended_in_spare = false;
  const auto peer = prepared([&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    cub::DoubleBuffer<key> both(keys.data(), spare.data());
    const cudaError_t result =
        cub::DeviceRadixSort::SortKeys(scratch, bytes, both, count, 0, 32, stream);
    ended_in_spare = both.Current() == spare.data();
    return result;
  });
  const auto ours = [&] { ferry::sort(keys); };
  const auto reset = [&] { ferry::launch(scramble, count, keys); };
  peer();
  const auto expected = ferry::to_host(ended_in_spare ? spare : keys);
  reset();
  ours();
  require_same_results(ferry::to_host(keys) == expected);
  compare(state, target, ours, peer, reset);
}

GPU_BENCHMARK(reduce, 51)->Arg(sized(1 << 28, 50000));
GPU_BENCHMARK(scan, 51)->Arg(sized(1 << 28, 50000));
GPU_BENCHMARK(sort, 21)->Arg(sized(10000000, 1000))->Arg(sized(1 << 27, 20000));

}  // namespace
}  // namespace gpu_benchmarks
