// Built without OpenMP and the checked back end, and with NDEBUG. It is first on the link line, so
// its copies of inline functions win.
#include "shared.hpp"

FERRY_KERNEL(init, ferry::index_t i, auto& a) { a[i] = 300; }

float first_after_plain_init() {
  std::vector<float> a(8);
  ferry::launch(init, 8, a);
  return a[0];
}

cpu_ints counted_once(int size) {
  cpu_ints a = ferry::zeros<int>(ferry::cpu_backend{}, size);
  ferry::launch(add, size, a, 1);
  return a;
}

int count_plain_backends() { return static_cast<int>(ferry::devices().size()); }
