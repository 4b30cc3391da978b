// The errors must mention: destination lost
#include <ferry/ferry.hpp>
#include <vector>

int main() {
  std::vector<int> values{2, 1};
#ifdef CORRECTED
  ferry::sort(values);
#else
  ferry::sort(std::as_const(values));
#endif
}
