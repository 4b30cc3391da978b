#include "reduction_peers.hpp"

#include <algorithm>
#include <cmath>

namespace ferry_benchmark::peer {

index_t argmin(index_t n, in x) {
  index_t best = 0;
#pragma omp parallel
  {
    index_t own = 0;
    float least = x[0];
#pragma omp for nowait
    for (index_t i = 0; i < n; ++i) {
      if (x[i] < least) {
        least = x[i];
        own = i;
      }
    }
#pragma omp critical
    if (least < x[best] || (least == x[best] && own < best)) best = own;
  }
  return best;
}

summary summarise(index_t n, in x) {
  float least = x[0];
  float most = x[0];
  double sum = 0;
  double squares = 0;
#pragma omp parallel for simd reduction(min : least) reduction(max : most) \
    reduction(+ : sum, squares)
  for (index_t i = 0; i < n; ++i) {
    least = x[i] < least ? x[i] : least;
    most = most < x[i] ? x[i] : most;
    sum += x[i];
    squares += double{x[i]} * x[i];
  }
  return {least, most, sum, squares};
}

float largest_change(index_t rows, index_t columns, in next, in now) {
  float most = 0;
#pragma omp parallel for reduction(max : most)
  for (index_t i = 0; i < rows; ++i) {
#pragma omp simd reduction(max : most)
    for (index_t j = 0; j < columns; ++j) {
      const float change = std::abs(next[i * columns + j] - now[i * columns + j]);
      most = most < change ? change : most;
    }
  }
  return most;
}

void sum_rows(index_t rows, index_t columns, out sums, in x) {
#pragma omp parallel for
  for (index_t i = 0; i < rows; ++i) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (index_t j = 0; j < columns; ++j) sum += x[i * columns + j];
    sums[i] = sum;
  }
}

void sum_columns(index_t rows, index_t columns, out sums, in x) {
  float* const totals = sums;
  std::fill_n(totals, columns, 0.0F);
#pragma omp parallel for reduction(+ : totals[ : columns])
  for (index_t i = 0; i < rows; ++i) {
    for (index_t j = 0; j < columns; ++j) totals[j] += x[i * columns + j];
  }
}

void histogram(index_t n, index_t* counts, in x, int bins, float low, float high) {
  const float scale = static_cast<float>(bins) / (high - low);
  std::fill_n(counts, bins, 0);
#pragma omp parallel for reduction(+ : counts[ : bins])
  for (index_t i = 0; i < n; ++i) {
    if (x[i] >= low && x[i] < high)
      ++counts[std::min(static_cast<int>((x[i] - low) * scale), bins - 1)];
  }
}

index_t sum_by_key(index_t n, int* first_keys, out sums, const int* keys, in x) {
  index_t runs = 0;
  for (index_t i = 0; i < n; ++runs) {
    const int key = keys[i];
    float sum = 0;
    for (; i < n && keys[i] == key; ++i) sum += x[i];
    first_keys[runs] = key;
    sums[runs] = sum;
  }
  return runs;
}

}  // namespace ferry_benchmark::peer
