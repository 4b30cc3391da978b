// The program whose profile tests/core/profile reads.
#include <ferry/ferry.hpp>
#include <vector>

FERRY_KERNEL(add_one, ferry::index_t i, auto& values) { values[i] += 1; }
FERRY_KERNEL(element, ferry::index_t i, const auto& values) { return values[i]; }

// NOLINTNEXTLINE(bugprone-exception-escape)
int main() {
  auto values = ferry::adapt(ferry::any_backend("checked"), std::vector<int>(100));
  for (int round = 0; round < 3; ++round) ferry::launch(add_one, 100, values);
  std::vector<int> on_host = ferry::to_host(values.slice(0, 10));
  ferry::launch(add_one, 10, on_host);
  return ferry::launch_reduce(element, 100, 0, std::plus<>{}, values) == 300 ? 0 : 1;
}
