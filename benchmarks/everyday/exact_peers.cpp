// The peer that is built without -ffast-math, which would estimate its root and its division.
#include <cmath>

#include "peers.hpp"

void ferry_benchmark::peer::inverse_length(index_t n, out z, in x, in y) {
#pragma omp parallel for simd
  for (index_t i = 0; i < n; ++i) z[i] = 1 / std::sqrt(x[i] * x[i] + y[i] * y[i] + 1);
}
