// Structs on a GPU: kernels beside hand-written CUDA, and nested data beside a copy per row.
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "compare.hpp"
#include "kernels.hpp"

namespace gpu_benchmarks {
namespace {

// A time step queues many launches and waits once, so this does too.
template <class Out, class Launch>
void compare_kernels(benchmark::State& state, Out& out, const Launch& launch) {
  launch(version::by_hand);
  check(cudaGetLastError());
  const auto expected = ferry::to_host(out);
  ferry::fill(out, -1.0);
  launch(version::ferry);
  require_same_results(ferry::to_host(out) == expected);
  const auto twenty = [&](version which) {
    for (int step = 0; step < 20; ++step) launch(which);
  };
  compare(state, 1.02, [&] { twenty(version::ferry); }, [&] { twenty(version::by_hand); });
}

void stream_kernel(benchmark::State& state) {
  const index_t count = state.range(0);
  const auto update = ferry::adapt(gpu, ferry_benchmark::sample_update(count));
  auto out = ferry::allocate<double>(gpu, count);
  compare_kernels(state, out, [&](version which) { stream_update(which, update, out); });
}

void stencil_kernel(benchmark::State& state) {
  const index_t side = state.range(0);
  const auto field = ferry::adapt(gpu, ferry_benchmark::sample_field(side + 2));
  auto out = ferry::allocate<double>(gpu, side, side, side);
  compare_kernels(state, out, [&](version which) { stencil(which, field, out); });
}

// A five-point stencil on a square grid, as a matrix.
void sparse_kernel(benchmark::State& state) {
  const auto side = static_cast<int>(state.range(0));
  const int rows = side * side;
  const auto matrix =
      ferry::adapt(gpu, ferry_benchmark::banded_matrix(rows, {-side, -1, 0, 1, side}));
  const auto x = ferry::adapt(gpu, ferry_benchmark::pattern(rows, 13));
  auto y = ferry::allocate<double>(gpu, rows);
  compare_kernels(state, y, [&](version which) { sparse_product(which, matrix, x, y); });
}

// The peer allocates from the runtime's pool, warm, and never waits, which is the fastest way to
// give each row an allocation and a copy of its own.
void million_rows(benchmark::State& state) {
  std::vector<std::vector<int>> rows(sized(1000000, 1000));
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].assign(1 + i % 8, static_cast<int>(i));
  require_same_results(ferry::to_host(ferry::adapt(gpu, rows)) == rows);

  const cudaStream_t stream = ferry::native_stream(gpu);
  cudaMemPool_t pool{};
  std::uint64_t keep_everything = UINT64_MAX;
  check(cudaDeviceGetDefaultMemPool(&pool, gpu.ordinal()));
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_everything));

  std::vector<void*> blocks;
  decltype(ferry::adapt(gpu, rows)) packed;
  const auto copy_to_new_block = [&](const void* data, std::size_t bytes) {
    void* block = nullptr;
    check(cudaMallocAsync(&block, bytes, stream));
    check(cudaMemcpyAsync(block, data, bytes, cudaMemcpyHostToDevice, stream));
    blocks.push_back(block);
  };
  const auto row_by_row = [&] {
    for (const auto& row : rows) copy_to_new_block(row.data(), row.size() * sizeof(int));
    copy_to_new_block(blocks.data(), rows.size() * sizeof(void*));
  };
  const auto free_all = [&] {
    for (void* block : blocks) check(cudaFreeAsync(block, stream));
    blocks.clear();
    packed = {};
  };
  row_by_row();
  compare(state, 0.01, [&] { packed = ferry::adapt(gpu, rows); }, row_by_row, free_all);
  free_all();
}

// Flat data should move at 90% or more of the speed of the runtime's own copy of pageable memory.
void flat_upload(benchmark::State& state) {
  std::vector<double> host(sized(1 << 25, 1 << 20));
  std::iota(host.begin(), host.end(), 0.0);
  auto there = ferry::allocate<double>(gpu, host.size());
  ferry::copy(there, host);
  require_same_results(ferry::to_host(there) == host);
  const auto by_runtime = [&] {
    check(cudaMemcpy(there.data(), host.data(), host.size() * sizeof(double), cudaMemcpyDefault));
  };
  compare(state, 1 / 0.9, [&] { ferry::copy(there, host); }, by_runtime);
}

// The smaller size of each kernel fits an H100's second-level cache.
GPU_BENCHMARK(stream_kernel, 31)->Arg(sized(1 << 20, 100))->Arg(sized(1 << 26, 5000));
GPU_BENCHMARK(stencil_kernel, 31)->Arg(sized(128, 5))->Arg(sized(384, 18));
GPU_BENCHMARK(sparse_kernel, 31)->Arg(sized(640, 10))->Arg(sized(4096, 50));
GPU_BENCHMARK(million_rows, 3);
GPU_BENCHMARK(flat_upload, 11);

}  // namespace
}  // namespace gpu_benchmarks
