// The errors must mention: summed writable
#include <ferry/ferry.hpp>
#include <utility>
#include <vector>

FERRY_KERNEL(count, ferry::index_t i, auto& bins) { ferry::atomic_add(bins[i % 2], 1); }

int main() {
  std::vector<float> bins(2);
#ifdef CORRECTED
  ferry::launch(count, 9, ferry::summed(bins));
#else
  ferry::launch(count, 9, ferry::summed(std::as_const(bins)));
#endif
}
