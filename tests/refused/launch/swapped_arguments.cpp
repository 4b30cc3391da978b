// The errors must mention: comes first
#include <ferry/ferry.hpp>
#include <vector>

int main() {
  const std::vector<int> values(3);
#ifdef CORRECTED
  const auto adapted = ferry::adapt(ferry::cpu_backend{}, values);
#else
  (void)ferry::adapt(values, ferry::cpu_backend{});
#endif
}
