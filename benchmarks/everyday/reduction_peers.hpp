// The obvious loops for reductions, in OpenMP, built for this processor.
#pragma once

#include "peers.hpp"

namespace ferry_benchmark::peer {

struct summary {
  float least;
  float most;
  double sum;
  double squares;
};

index_t argmin(index_t n, in x);
summary summarise(index_t n, in x);
float largest_change(index_t rows, index_t columns, in next, in now);
void sum_rows(index_t rows, index_t columns, out sums, in x);
void sum_columns(index_t rows, index_t columns, out sums, in x);
void histogram(index_t n, index_t* counts, in x, int bins, float low, float high);
// Runs on one thread, and returns the number of runs.
index_t sum_by_key(index_t n, int* first_keys, out sums, const int* keys, in x);

}  // namespace ferry_benchmark::peer
