// The errors must mention: local groups
#include <ferry/ferry.hpp>
#include <vector>

int main() {
  const auto kernel = [](auto&&, auto&) {};
#ifdef CORRECTED
  ferry::launch(ferry::cpu_backend{}, kernel, ferry::groups(4, 2), ferry::local<int>(2));
#else
  ferry::launch(ferry::cpu_backend{}, kernel, 4, ferry::local<int>(2));
#endif
}
