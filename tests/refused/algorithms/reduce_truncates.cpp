// The errors must mention: truncates
#include <ferry/ferry.hpp>
#include <vector>

int main() {
  const std::vector<float> halves{0.5F, 0.5F};
#ifdef CORRECTED
  return ferry::reduce(halves, 0.0F) == 1 ? 0 : 1;
#else
  return ferry::reduce(halves, 0) == 1 ? 0 : 1;
#endif
}
