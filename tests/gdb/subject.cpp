// Something for gdb to print.
#include <ferry/memory/adapt/adapt.hpp>
#include <vector>

[[gnu::noinline]] void stop_here() { __asm__ __volatile__(""); }

int main() {
  auto table = ferry::adapt(ferry::cpu_backend{}, ferry::matrix<int>{{1, 2}, {3, 4}});
  auto rows = ferry::adapt(ferry::cpu_backend{}, std::vector<std::vector<int>>{{5}, {6, 7}});
  const auto view = ferry::view_of(rows);
  stop_here();
  return table.empty() || view.empty() ? 1 : 0;
}
