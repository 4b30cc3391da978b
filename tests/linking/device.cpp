// Built by nvcc, where there is one.
#include "shared.hpp"

FERRY_KERNEL(init, ferry::index_t i, auto& a) { a[i] = 20; }

float first_after_device_init() {
  std::vector<float> a(8);
  ferry::launch(init, 8, a);
  return a[0];
}

void add_in_device_file(checked_ints& a, int amount) { ferry::launch(add, a.size(), a, amount); }
