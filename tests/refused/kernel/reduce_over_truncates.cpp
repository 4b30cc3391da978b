// The errors must mention: truncate
#include <ferry/ferry.hpp>
#include <functional>
#include <vector>

#ifdef CORRECTED
constexpr float zero = 0;
#else
constexpr int zero = 0;
#endif

FERRY_KERNEL(sum_halves, auto& group, auto& out) {
  const auto sum = ferry::reduce_over(group, 2, zero, std::plus<>{}, [](auto) { return 0.5F; });
  ferry::once(group, [&] { out[0] = sum; });
}

int main() {
  std::vector<float> out(1);
  ferry::launch(sum_halves, ferry::one_group_each(1), out);
  return out[0] == 1 ? 0 : 1;
}
