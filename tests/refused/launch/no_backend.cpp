// The errors must mention: launch(backend,
#include <ferry/ferry.hpp>

FERRY_KERNEL(idle, ferry::index_t, int) {}

int main() {
#ifdef CORRECTED
  ferry::launch(ferry::cpu_backend{}, idle, 1, 2);
#else
  ferry::launch(idle, 1, 2);
#endif
}
