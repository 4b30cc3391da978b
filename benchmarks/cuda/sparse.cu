// The sparse product with a warp for each ragged row, beside cuSPARSE.
#if defined(FERRY_BENCHMARK_CUSPARSE)
#include <cusparse.h>
#endif

#include <vector>

#include "compare.hpp"
#include "groups.hpp"
#include "kernels.hpp"

namespace gpu_benchmarks {
namespace {

// The rows have between 1 and twice `mean` entries, which lie near the diagonal.
SparseMatrix ragged_matrix(int rows, int mean) {
  SparseMatrix matrix{{0}, {}, {}};
  for (int row = 0; row < rows; ++row) {
    const int length = 1 + row % (2 * mean) * 37 % (2 * mean);
    const int first = std::min(row, rows - 2 * length);
    for (int k = 0; k < length; ++k) {
      matrix.columns.push_back(first + 2 * k);
      matrix.values.push_back((row + k) % 5 - 1);
    }
    matrix.offsets.push_back(static_cast<int>(matrix.columns.size()));
  }
  return matrix;
}

#if defined(FERRY_BENCHMARK_CUSPARSE)
void check_status(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

// Calls f(product). cuSPARSE gets its buffer beforehand, and may analyse the matrix.
template <class F>
void with_cusparse(const on_gpu<SparseMatrix>& matrix, const numbers<1>& x, numbers<1>& y,
                   const F& f) {
  const auto in = ferry::view_of(matrix);
  cusparseHandle_t handle{};
  cusparseConstSpMatDescr_t a{};
  cusparseConstDnVecDescr_t from{};
  cusparseDnVecDescr_t to{};
  check_status(cusparseCreate(&handle));
  check_status(cusparseSetStream(handle, ferry::native_stream(gpu)));
  check_status(cusparseCreateConstCsr(&a, y.size(), x.size(), in.values.size(), in.offsets.data(),
                                      in.columns.data(), in.values.data(), CUSPARSE_INDEX_32I,
                                      CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
  check_status(cusparseCreateConstDnVec(&from, x.size(), x.data(), CUDA_R_64F));
  check_status(cusparseCreateDnVec(&to, y.size(), y.data(), CUDA_R_64F));
  const double one = 1;
  const double zero = 0;
  const auto call = [&](auto* function, auto* buffer) {
    check_status(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, from, &zero, to,
                          CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, buffer));
  };
  std::size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  auto buffer = ferry::allocate<char>(gpu, bytes + 1);
#if CUSPARSE_VERSION >= 12300
  call(cusparseSpMV_preprocess, buffer.data());
#endif
  f([&] { call(cusparseSpMV, buffer.data()); });
  cusparseDestroyDnVec(to);
  cusparseDestroyDnVec(from);
  cusparseDestroySpMat(a);
  cusparseDestroy(handle);
}
#endif

void ragged_product(benchmark::State& state) {
  const auto mean = static_cast<int>(state.range(0));
  const int rows = sized((1 << 25) / mean, 4 * mean + 3);
  const SparseMatrix host = ragged_matrix(rows, mean);
  const std::vector<double> given = ferry_benchmark::pattern(rows, 13);
  std::vector<double> expected(rows);
  for (int row = 0; row < rows; ++row) {
    for (int k = host.offsets[row]; k < host.offsets[row + 1]; ++k) {
      expected[row] += host.values[k] * given[host.columns[k]];
    }
  }
  const auto matrix = ferry::adapt(gpu, host);
  const auto x = ferry::adapt(gpu, given);
  auto y = ferry::allocate<double>(gpu, rows);
  const int launches = sized(20, 1);
  const auto checked_repeats = [&](const auto& product) {
    ferry::fill(y, -1.0);
    product();
    require_same_results(ferry::to_host(y) == expected);
    return [launches, product] {
      for (int k = 0; k < launches; ++k) product();
    };
  };
  const auto ours = checked_repeats(
      [&] { ferry::launch(sparse_in_warps, ferry::one_group_each(rows), matrix, x, y); });
  const auto beside = [&](const auto& peer) {
    const std::size_t bytes = 12 * host.values.size() + 20 * expected.size();
    report_bandwidth(state, launches * bytes, compare(state, 1.1, ours, checked_repeats(peer)));
  };
#if defined(FERRY_BENCHMARK_CUSPARSE)
  // The library's machine code cannot run on the emulator.
  if (!is_small()) return with_cusparse(matrix, x, y, beside);
#endif
  beside([&] { sparse_product(version::by_hand, matrix, x, y); });
  state.SetLabel("unjudged, as the peer is not cuSPARSE");
}

GPU_BENCHMARK(ragged_product, 31)->Arg(32)->Arg(sized(256, 50));

}  // namespace
}  // namespace gpu_benchmarks
