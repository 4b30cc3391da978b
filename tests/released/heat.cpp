// The heat equation on the unit square with cold edges. A sine wave keeps its shape there and
// decays as exp(-2 pi^2 diffusivity t), which the result is checked against.
#include <cmath>
#include <cstdio>
#include <ferry/ferry.hpp>
#include <numbers>
#include <utility>

struct Plate {
  ferry::matrix<float> temperature;
  ferry::matrix<float> next;
  float diffusivity;
  float spacing;
};
FERRY_STRUCT(Plate, temperature, next, diffusivity, spacing);

FERRY_KERNEL(diffuse, ferry::coord<2> p, auto& plate, float dt) {
  const ferry::index_t i = p[0] + 1;
  const ferry::index_t j = p[1] + 1;
  const auto& t = plate.temperature;
  const float curvature = t(i - 1, j) + t(i + 1, j) + t(i, j - 1) + t(i, j + 1) - 4 * t(i, j);
  plate.next(i, j) = t(i, j) + dt * plate.diffusivity * curvature / (plate.spacing * plate.spacing);
}

Plate simulate(const Plate& start, int steps, float dt) {
  return ferry::with_backend("auto", [&](auto backend) {
    auto plate = ferry::adapt(backend, start);
    const ferry::range interior{plate.next.extent(0) - 2, plate.next.extent(1) - 2};
    for (int step = 0; step < steps; ++step) {
      ferry::launch(diffuse, interior, plate, dt);
      std::swap(plate.temperature, plate.next);  // swaps two handles
    }
    return ferry::to_host(plate);
  });
}

int main() {
  constexpr int n = 33;
  constexpr int steps = 200;
  constexpr double pi = std::numbers::pi;
  const auto wave = [](int i, int j) {
    return std::sin(pi * i / (n - 1)) * std::sin(pi * j / (n - 1));
  };

  Plate plate{ferry::matrix<float>(n, n), ferry::matrix<float>(n, n), 0.5F, 1.0F / (n - 1)};
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) plate.temperature(i, j) = static_cast<float>(wave(i, j));
  }
  const float dt = 0.2F * plate.spacing * plate.spacing / plate.diffusivity;
  plate = simulate(plate, steps, dt);

  const double decay = std::exp(-2 * pi * pi * plate.diffusivity * dt * steps);
  int wrong = 0;
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j)
      wrong += !(std::abs(plate.temperature(i, j) - decay * wave(i, j)) < 1e-3);
  }
  std::printf("centre: %.4f, exactly %.4f\n", plate.temperature(n / 2, n / 2), decay);
  return wrong == 0 ? 0 : 1;
}
