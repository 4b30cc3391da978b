// The errors must mention: __host__ function
#include <ferry/ferry.hpp>

#ifdef CORRECTED
FERRY_FN
#endif
int twice(int value) {
  return 2 * value;
}

FERRY_KERNEL(apply, ferry::index_t i, auto& values) { values[i] = twice(values[i]); }

int main() { ferry::launch(apply, 1, ferry::allocate<int>(ferry::cuda_backend{}, 1)); }
