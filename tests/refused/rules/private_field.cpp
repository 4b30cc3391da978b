// The errors must mention: values_ FERRY_MEMBERS
#include <ferry/ferry.hpp>
#include <vector>

class Mesh {
#ifdef CORRECTED
 public:
#endif
  std::vector<int> values_;
};
FERRY_STRUCT(Mesh, values_);

int main() { (void)ferry::adapt(ferry::cpu_backend{}, Mesh()); }
