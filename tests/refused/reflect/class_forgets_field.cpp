// The errors must mention: after_field values_ FERRY_MEMBERS skip
#include <ferry/ferry.hpp>
#include <vector>

class Mesh {
  std::vector<int> values_;
  [[maybe_unused]] int steps_ = 0;
#ifdef CORRECTED
  FERRY_MEMBERS(Mesh, values_, steps_);
#else
  FERRY_MEMBERS(Mesh, values_);
#endif
};

int main() { (void)ferry::adapt(ferry::cpu_backend{}, Mesh()); }
