// The errors must mention: read-only inout
#include <ferry/ferry.hpp>
#include <vector>

int main() {
  int count = 0;
  const auto kernel = [](ferry::index_t, auto& n) { ferry::atomic_add(n, 1); };
#ifdef CORRECTED
  ferry::launch(ferry::cpu_backend{}, kernel, 1, ferry::inout(count));
#else
  ferry::launch(ferry::cpu_backend{}, kernel, 1, count);
#endif
}
