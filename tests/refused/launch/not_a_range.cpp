// The errors must mention: range integer
#include <ferry/ferry.hpp>
#include <vector>

int main() {
  const auto kernel = [](auto, auto&) {};
  std::vector<int> values(2);
#ifdef CORRECTED
  ferry::launch(kernel, 2, values);
#else
  ferry::launch(kernel, values, 2);
#endif
}
