// The errors must mention: wrap adapt
#include <ferry/ferry.hpp>
#include <vector>

int main() {
  std::vector<int> row;
#ifdef CORRECTED
  (void)ferry::wrap(ferry::cpu_backend{}, row.data(), 0);
#else
  (void)ferry::wrap(ferry::cpu_backend{}, &row, 1);
#endif
}
