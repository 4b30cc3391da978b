// The errors must mention: different adapt
#include <ferry/ferry.hpp>
#include <vector>

int main() {
  auto out = ferry::zeros<int>(ferry::checked_backend{}, 2);
  const std::vector<int> in(2);
#ifdef CORRECTED
  ferry::exclusive_scan(out, ferry::adapt(out.backend(), in));
#else
  ferry::exclusive_scan(out, in);
#endif
}
