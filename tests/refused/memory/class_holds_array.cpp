// The errors must mention: heights std::vector select
#include <ferry/ferry.hpp>
#include <vector>

class Terrain {
#ifdef CORRECTED
  std::vector<float> heights;
#else
  ferry::array<float, ferry::cpu_backend> heights;
#endif
  FERRY_MEMBERS(Terrain, heights);
};

int main() { (void)ferry::adapt(ferry::cpu_backend{}, Terrain()); }
