// The errors must mention: list plain index
#include <ferry/ferry.hpp>
#include <vector>

int main() {
#ifdef CORRECTED
  using element = int;
#else
  using element = std::vector<int>;
#endif
  return static_cast<int>(ferry::make_list<element>(ferry::cpu_backend{}, 4).capacity());
}
