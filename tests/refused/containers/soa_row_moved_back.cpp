// The errors must mention: min_element
#include <ferry/ferry.hpp>
#include <utility>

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
  particles[0] = particles[1];
  particles[1] = std::move(held);  // NOLINT(performance-move-const-arg)
}
