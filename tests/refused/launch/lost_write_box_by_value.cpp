// The errors must mention: box reference
#include <ferry/ferry.hpp>

FERRY_KERNEL(by_value, ferry::index_t, double total) { (void)total; }
FERRY_KERNEL(by_reference, ferry::index_t, float& total) { total = 1; }

int main() {
  ferry::box total{ferry::cpu_backend{}, 0.0F};
#ifdef CORRECTED
  ferry::launch(by_reference, 1, total);
#else
  ferry::launch(by_value, 1, total);
#endif
}
