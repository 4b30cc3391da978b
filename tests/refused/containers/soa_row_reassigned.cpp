// The errors must mention: min_element
#include <ferry/ferry.hpp>

struct Particle {
  int id;
  float mass;
};
FERRY_STRUCT(Particle, id, mass);

int main() {
  ferry::soa<Particle> particles{{1, 5}, {2, 1}};
#ifdef CORRECTED
  Particle held = particles[0];
#else
  auto held = particles[0];
#endif
  if (particles[1].mass < held.mass) held = particles[1];
  return held.id;
}
