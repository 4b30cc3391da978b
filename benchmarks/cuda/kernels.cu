// The pairs of kernels. Both halves of a pair use 64-bit indices and the same block.
#include "kernels.hpp"

#include <cub/block/block_reduce.cuh>

#include "groups.hpp"

namespace gpu_benchmarks {

FERRY_KERNEL(stream_on_struct, index_t i, auto& update, auto& out) {
  out[i] = update.x[i] + update.scale * update.y[i];
}

__global__ void stream_by_hand(index_t n, const double* __restrict__ x,
                               const double* __restrict__ y, double scale,
                               double* __restrict__ out) {
  const index_t i = index_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = x[i] + scale * y[i];
}

// `out` is the interior of the field.
FERRY_KERNEL(stencil_on_struct, ferry::coord<3> p, auto& field, auto& out) {
  const auto& u = field.values;
  const index_t i = p[0] + 1, j = p[1] + 1, k = p[2] + 1;
  out(p[0], p[1], p[2]) =
      field.centre * u(i, j, k) + field.side * (u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) +
                                                u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1));
}

__global__ void stencil_by_hand(index_t planes, index_t rows, index_t columns,
                                const double* __restrict__ u, double centre, double side,
                                double* __restrict__ out) {
  const index_t k = index_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const index_t j = index_t{blockIdx.y} * blockDim.y + threadIdx.y;
  const index_t i = index_t{blockIdx.z} * blockDim.z + threadIdx.z;
  if (i >= planes || j >= rows || k >= columns) return;
  const index_t row = columns + 2;
  const index_t plane = (rows + 2) * row;
  const index_t at = (i + 1) * plane + (j + 1) * row + k + 1;
  out[(i * rows + j) * columns + k] =
      centre * u[at] +
      side * (u[at - plane] + u[at + plane] + u[at - row] + u[at + row] + u[at - 1] + u[at + 1]);
}

FERRY_KERNEL(sparse_on_struct, index_t row, auto& matrix, auto& x, auto& y) {
  double sum = 0;
  for (int k = matrix.offsets[row]; k < matrix.offsets[row + 1]; ++k) {
    sum += matrix.values[k] * x[matrix.columns[k]];
  }
  y[row] = sum;
}

__global__ void sparse_by_hand(index_t rows, const int* __restrict__ offsets,
                               const int* __restrict__ columns, const double* __restrict__ values,
                               const double* __restrict__ x, double* __restrict__ y) {
  const index_t row = index_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  double sum = 0;
  for (int k = offsets[row]; k < offsets[row + 1]; ++k) sum += values[k] * x[columns[k]];
  y[row] = sum;
}

// Classes have the same twins. A kernel's name tells whether its class is const.
FERRY_KERNEL(stream_on_const_class, index_t i, const ferry_benchmark::UpdateClass& update,
             auto& out) {
  out[i] = update.x(i) + update.scale() * update.y(i);
}

FERRY_KERNEL(stream_on_writable_class, index_t i, ferry_benchmark::UpdateClass& update, auto& out) {
  out[i] = update.x(i) + update.scale() * update.y(i);
}

FERRY_KERNEL(sparse_on_const_class, index_t row, const ferry_benchmark::MatrixClass& matrix,
             auto& x, auto& y) {
  y[row] = matrix.row_times(row, x);
}

FERRY_KERNEL(sparse_on_writable_class, index_t row, ferry_benchmark::MatrixClass& matrix, auto& x,
             auto& y) {
  y[row] = matrix.row_times(row, x);
}

// Only its machine code is used.
void launch_on_classes(on_gpu<ferry_benchmark::UpdateClass>& update,
                       on_gpu<ferry_benchmark::MatrixClass>& matrix, const numbers<1>& x,
                       numbers<1>& y) {
  ferry::launch(stream_on_const_class, y.size(), std::as_const(update), y);
  ferry::launch(stream_on_writable_class, y.size(), update, y);
  ferry::launch(sparse_on_const_class, y.size(), std::as_const(matrix), x, y);
  ferry::launch(sparse_on_writable_class, y.size(), matrix, x, y);
}

// The same goes for these two.
void launch_on_groups(const on_gpu<SparseMatrix>& matrix, const numbers<1>& x, numbers<1>& y) {
  const ferry::groups tiles(x.size(), ferry::fixed<256>);
  ferry::launch(sparse_in_warps, ferry::one_group_each(y.size()), matrix, x, y);
  ferry::launch(reverse_in_tiles, tiles, y, x, ferry::local<double>(ferry::fixed<256>));
  ferry::launch(sum_in_groups, tiles, y, x);
}

__global__ void __launch_bounds__(256)
    sum_by_cub(double* __restrict__ out, const double* __restrict__ in) {
  __shared__ cub::BlockReduce<double, 256>::TempStorage storage;
  const double sum =
      cub::BlockReduce<double, 256>(storage).Sum(in[index_t{blockIdx.x} * 256 + threadIdx.x]);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

namespace {

unsigned blocks(index_t items, index_t block) {
  return static_cast<unsigned>((items + block - 1) / block);
}

cudaStream_t stream() {
  static const cudaStream_t main_queue = ferry::native_stream(ferry::cuda_backend{});
  return main_queue;
}

}  // namespace

void stream_update(version which, const on_gpu<Update>& update, numbers<1>& out) {
  if (which == version::ferry) return ferry::launch(stream_on_struct, out.size(), update, out);
  const auto in = ferry::view_of(update);
  stream_by_hand<<<blocks(out.size(), 256), 256, 0, stream()>>>(
      out.size(), in.x.data(), in.y.data(), in.scale, ferry::view_of(out).data());
}

void stencil(version which, const on_gpu<Field>& field, numbers<3>& out) {
  const index_t planes = out.extent(0), rows = out.extent(1), columns = out.extent(2);
  if (which == version::ferry) {
    return ferry::launch(stencil_on_struct, ferry::range{planes, rows, columns}, field, out);
  }
  const auto in = ferry::view_of(field);
  const dim3 grid(blocks(columns, 64), blocks(rows, 4), blocks(planes, 1));
  stencil_by_hand<<<grid, dim3(64, 4, 1), 0, stream()>>>(
      planes, rows, columns, in.values.data(), in.centre, in.side, ferry::view_of(out).data());
}

void sparse_product(version which, const on_gpu<SparseMatrix>& matrix, const numbers<1>& x,
                    numbers<1>& y) {
  if (which == version::ferry) return ferry::launch(sparse_on_struct, y.size(), matrix, x, y);
  const auto in = ferry::view_of(matrix);
  sparse_by_hand<<<blocks(y.size(), 256), 256, 0, stream()>>>(
      y.size(), in.offsets.data(), in.columns.data(), in.values.data(), ferry::view_of(x).data(),
      ferry::view_of(y).data());
}

}  // namespace gpu_benchmarks
