// A chain of unit masses on unit springs, as a soa with ragged neighbour lists. Started in one of
// its normal modes it swings at a known frequency, which the result is checked against.
#include <cmath>
#include <cstdio>
#include <ferry/ferry.hpp>
#include <numbers>
#include <vector>

struct Particle {
  float shift = 0;
  float velocity = 0;
  std::vector<int> neighbours;
};
FERRY_STRUCT(Particle, shift, velocity, neighbours);

FERRY_KERNEL(kick, ferry::index_t i, auto& particles, float dt) {
  auto& particle = particles[i];
  for (int other : particle.neighbours) {
    particle.velocity += dt * (particles[other].shift - particle.shift);
  }
}

FERRY_KERNEL(drift, ferry::index_t i, auto& particles, float dt) {
  particles[i].shift += dt * particles[i].velocity;
}

int main() {
  constexpr int count = 64;
  constexpr int steps = 200;
  constexpr float dt = 0.05F;
  constexpr double wave_number = 5 * std::numbers::pi / count;
  const auto mode = [&](int i) { return std::cos(wave_number * (i + 0.5)); };

  ferry::soa<Particle> chain;
  for (int i = 0; i < count; ++i) {
    chain.push_back({static_cast<float>(mode(i)), 0, {}});
    if (i > 0) chain[i].neighbours.push_back(i - 1);
    if (i < count - 1) chain[i].neighbours.push_back(i + 1);
  }

  ferry::with_backend("auto", [&](auto backend) {
    auto particles = ferry::adapt(backend, chain);
    for (int step = 0; step < steps; ++step) {
      ferry::launch(kick, count, particles, step == 0 ? dt / 2 : dt);
      ferry::launch(drift, count, particles, dt);
    }
    ferry::copy(ferry::get<"shift">(chain), ferry::get<"shift">(particles));
  });

  const double amplitude = std::cos(2 * std::sin(wave_number / 2) * dt * steps);
  int wrong = 0;
  for (int i = 0; i < count; ++i) wrong += !(std::abs(chain[i].shift - amplitude * mode(i)) < 1e-3);
  std::printf("first particle: %.4f, exactly %.4f\n", chain[0].shift, amplitude * mode(0));
  return wrong == 0 ? 0 : 1;
}
