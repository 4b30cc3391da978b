// A user's kernels, which .ci/options compiles with and without Ferry's macros.
#include <ferry/ferry.hpp>
#include <span>

FERRY_KERNEL(multiply_add, ferry::index_t i, auto& x) { x[i] = x[i] * x[i] + 1; }
FERRY_KERNEL(sine, ferry::index_t i, auto& x) { x[i] = ferry::sin(x[i]); }

void run(std::span<float> x) { ferry::launch(multiply_add, x.size(), x); }
void run_maths(std::span<float> x) { ferry::launch(sine, x.size(), x); }
