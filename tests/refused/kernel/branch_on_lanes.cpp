// The errors must mention: lane ferry::where
#include <ferry/ferry.hpp>
#include <vector>

FERRY_KERNEL(clip, auto i, auto& x) {
  const auto value = ferry::load(x, i);
#ifdef CORRECTED
  ferry::store(x, i, ferry::where(value > 0, 0, value));
#else
  if (value > 0) ferry::store(x, i, 0);
#endif
}

int main() {
  std::vector<float> x(8);
  ferry::launch(clip, ferry::lanes(x.size()), x);
}
