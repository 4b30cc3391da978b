// Kernels on groups. sparse.cu times the first, and .ci/machine-code reads the code of all.
#pragma once

#include <ferry/ferry.hpp>
#include <functional>

namespace gpu_benchmarks {

FERRY_KERNEL(sparse_in_warps, auto& group, const auto& matrix, const auto& x, auto& y) {
  const ferry::index_t row = group.index();
  const int first = matrix.offsets[row];
  const double sum = ferry::reduce_over(
      group, matrix.offsets[row + 1] - first, 0.0, std::plus<>{},
      [&](ferry::index_t k) { return matrix.values[first + k] * x[matrix.columns[first + k]]; });
  ferry::once(group, [&] { y[row] = sum; });
}

FERRY_KERNEL(reverse_in_tiles, auto& group, auto& out, const auto& in, auto& tile) {
  ferry::for_each_item(group, [&](auto item) { tile[item.local] = in[item.global]; });
  ferry::for_each_item(group, [&](auto item) { out[item.global] = tile[255 - item.local]; });
}

FERRY_KERNEL(sum_in_groups, auto& group, auto& out, const auto& in) {
  auto values = ferry::per_item(group, 0.0);
  ferry::for_each_item(group, [&](auto item) { values[item] = in[item.global]; });
  const double sum = ferry::group_reduce(group, values);
  ferry::once(group, [&] { out[group.index()] = sum; });
}

}  // namespace gpu_benchmarks
