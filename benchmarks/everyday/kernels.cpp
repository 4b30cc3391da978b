// Ten kernels as a user would first write them, with no thought for the vectoriser.
//
// The bodies and the Monte Carlo paths lose the most, because each item has a scalar loop of its
// own. Their peers reorder the sum, estimate the roots and draw for eight paths at once. The
// Mandelbrot set's peer is scalar too. All three are faster on lanes, in benchmarks/lanes.
//
// The lattice step is vectorised. It loses because it tests each row for overlap, and keeps its
// divisions and its products with zero.
#include "contest.hpp"

namespace ferry_benchmark {

struct Bodies {
  floats x, y, z, mass;
};
FERRY_STRUCT(Bodies, x, y, z, mass);

struct Options {
  floats spot, strike, years;
  float rate, sigma;
};
FERRY_STRUCT(Options, spot, strike, years, rate, sigma);

struct Charge {
  float x, y, z, u, v, w;
};
FERRY_STRUCT(Charge, x, y, z, u, v, w);

namespace {

FERRY_KERNEL(attract, index_t i, auto& pulls, const auto& bodies) {
  float sx = 0;
  float sy = 0;
  float sz = 0;
  for (index_t j = 0; j < bodies.x.size(); ++j) {
    const float dx = bodies.x[j] - bodies.x[i];
    const float dy = bodies.y[j] - bodies.y[i];
    const float dz = bodies.z[j] - bodies.z[i];
    const float inverse = ferry::rsqrt(dx * dx + dy * dy + dz * dz + 0.01F);
    const float pull = bodies.mass[j] * inverse * inverse * inverse;
    sx += pull * dx;
    sy += pull * dy;
    sz += pull * dz;
  }
  pulls(0, i) = sx;
  pulls(1, i) = sy;
  pulls(2, i) = sz;
}

void gravity(benchmark::State& state) {
  constexpr index_t n = 2048;
  const Bodies b{uniform_floats(n, 0, 1), uniform_floats(n, 0, 1), uniform_floats(n, 0, 1),
                 uniform_floats(n, 1, 2)};
  auto pulls = ferry::zeros<float>(ferry::cpu_backend{}, 3, n);
  float* const a = pulls.data();
  contest(
      state, {a, 3 * n}, 5, [&] { ferry::launch(attract, n, pulls, b); },
      [&] {
        peer::gravity(n, a, a + n, a + 2 * n, b.x.data(), b.y.data(), b.z.data(), b.mass.data());
      });
}
FERRY_RACE(9, gravity);

FERRY_KERNEL(stream_and_collide, ferry::coord<2> at, auto& next, const auto& now, float omega) {
  constexpr int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
  constexpr int cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  constexpr float share[9] = {16, 4, 4, 4, 4, 1, 1, 1, 1};
  const index_t y = at[0] + 1;
  const index_t x = at[1] + 1;
  float f[9];
  float density = 0;
  float u = 0;
  float v = 0;
  for (int q = 0; q < 9; ++q) {
    f[q] = now(q, y - cy[q], x - cx[q]);
    density += f[q];
    u += f[q] * static_cast<float>(cx[q]);
    v += f[q] * static_cast<float>(cy[q]);
  }
  u /= density;
  v /= density;
  for (int q = 0; q < 9; ++q) {
    const float along = 3 * (u * static_cast<float>(cx[q]) + v * static_cast<float>(cy[q]));
    const float calm =
        share[q] / 36 * density * (1 + along + 0.5F * along * along - 1.5F * (u * u + v * v));
    next(q, y, x) = f[q] + omega * (calm - f[q]);
  }
}

void lattice_boltzmann(benchmark::State& state) {
  constexpr index_t side = 500;
  floats start = uniform_floats(9 * side * side, 0.1F, 0.12F);
  const auto now = ferry::wrap(ferry::cpu_backend{}, start.data(), 9, side, side);
  auto next = ferry::zeros<float>(ferry::cpu_backend{}, 9, side, side);
  contest(
      state, {next.data(), start.size()}, 11,
      [&] { ferry::launch(stream_and_collide, ferry::range{side - 2, side - 2}, next, now, 1.2F); },
      [&] { peer::lattice_step(side, next.data(), start.data(), 1.2F); });
}
FERRY_RACE(9, lattice_boltzmann);

FERRY_FN inline float normal_below(float x) { return 0.5F * ferry::erfc(-0.70710678F * x); }

FERRY_KERNEL(price, index_t i, auto& call, const auto& o) {
  const float spread = o.sigma * ferry::sqrt(o.years[i]);
  const float d =
      (ferry::log(o.spot[i] / o.strike[i]) + (o.rate + 0.5F * o.sigma * o.sigma) * o.years[i]) /
      spread;
  call[i] = o.spot[i] * normal_below(d) -
            o.strike[i] * ferry::exp(-o.rate * o.years[i]) * normal_below(d - spread);
}

void black_scholes(benchmark::State& state) {
  constexpr index_t n = 100'000;
  const Options o{uniform_floats(n, 80, 120), uniform_floats(n, 80, 120),
                  uniform_floats(n, 0.25F, 2), 0.02F, 0.3F};
  floats call(n);
  contest(
      state, call, 21, [&] { ferry::launch(price, n, call, o); },
      [&] {
        peer::black_scholes(n, call.data(), o.spot.data(), o.strike.data(), o.years.data(), o.rate,
                            o.sigma);
      });
}
FERRY_RACE(9, black_scholes);

FERRY_KERNEL(boris, index_t i, auto& charges, float dt, float field) {
  auto&& p = charges[i];
  const float t = 0.5F * dt * field * (1 + p.z * p.z);
  const float s = 2 * t / (1 + t * t);
  const float half_u = p.u + p.v * t;
  const float half_v = p.v - p.u * t;
  p.u += half_v * s;
  p.v -= half_u * s;
  p.w -= dt * p.z;
  p.x += dt * p.u;
  p.y += dt * p.v;
  p.z += dt * p.w;
}

void particle_push(benchmark::State& state) {
  constexpr index_t n = 200'000;
  ferry::soa<Charge> host;
  for (index_t i = 0; i < n; ++i) host.push_back({});
  auto charges = ferry::adapt(ferry::cpu_backend{}, host);
  float* const c[] = {ferry::get<"x">(charges).data(), ferry::get<"y">(charges).data(),
                      ferry::get<"z">(charges).data(), ferry::get<"u">(charges).data(),
                      ferry::get<"v">(charges).data(), ferry::get<"w">(charges).data()};
  const auto restart = [&] {
#pragma omp parallel for
    for (index_t i = 0; i < n; ++i) {
      for (float* column : c) column[i] = static_cast<float>(i % 100);
    }
  };
  contest(
      state, {c[0], n}, 21, [&] { ferry::launch(boris, n, charges, 0.01F, 2.0F); },
      [&] { peer::push(n, c[0], c[1], c[2], c[3], c[4], c[5], 0.01F, 2); }, restart);
}
FERRY_RACE(9, particle_push);

FERRY_KERNEL(smooth, index_t i, auto& next, const auto& now, const auto& neighbours) {
  float sum = 0;
  for (const int j : neighbours[i]) sum += now[j] - now[i];
  next[i] = now[i] + 0.01F * sum;
}

void ragged_neighbours(benchmark::State& state) {
  constexpr index_t n = 200'000;
  std::mt19937 random(2);
  std::vector<std::vector<int>> lists(n);
  std::vector<index_t> starts{0};
  std::vector<int> joined;
  for (index_t i = 0; i < n; ++i) {
    lists[i].resize(4 + random() % 20);
    for (int& j : lists[i]) j = static_cast<int>((i + random() % 2000) % n);
    joined.insert(joined.end(), lists[i].begin(), lists[i].end());
    starts.push_back(std::ssize(joined));
  }
  const auto neighbours = ferry::adapt(ferry::cpu_backend{}, lists);
  const floats now = uniform_floats(n, 0, 1);
  floats next(n);
  contest(
      state, next, 11, [&] { ferry::launch(smooth, n, next, now, neighbours); },
      [&] { peer::smooth(n, next.data(), now.data(), starts.data(), joined.data()); });
}
FERRY_RACE(9, ragged_neighbours);

FERRY_KERNEL(walk_a_path, index_t i, auto& payoff, int steps) {
  ferry::random_stream random(1, i);
  float walk = 0;
  for (int step = 0; step < steps; ++step) walk += 0.05F * random.normal();
  payoff[i] = ferry::max(ferry::exp(walk) - 1, 0);
}

void monte_carlo(benchmark::State& state) {
  constexpr index_t n = 8192;
  floats payoff(n);
  contest(
      state, payoff, 5, [&] { ferry::launch(walk_a_path, n, payoff, 50); },
      [&] { peer::monte_carlo(n, payoff.data(), 50); });
}
FERRY_RACE(9, monte_carlo);

FERRY_KERNEL(convolve, ferry::coord<2> at, auto& next, const auto& now, const auto& weights) {
  float sum = 0;
  for (int j = 0; j < 5; ++j) {
    for (int k = 0; k < 5; ++k) sum += weights[5 * j + k] * now(at[0] + j, at[1] + k);
  }
  next(at[0] + 2, at[1] + 2) = sum;
}

void blur(benchmark::State& state) {
  constexpr index_t side = 1000;
  floats pixels = uniform_floats(side * side, 0, 1);
  const floats weights = uniform_floats(25, 0, 0.08F);
  const auto now = ferry::wrap(ferry::cpu_backend{}, pixels.data(), side, side);
  auto next = ferry::zeros<float>(ferry::cpu_backend{}, side, side);
  contest(
      state, {next.data(), pixels.size()}, 11,
      [&] { ferry::launch(convolve, ferry::range{side - 4, side - 4}, next, now, weights); },
      [&] { peer::blur(side, next.data(), pixels.data(), weights.data()); });
}
FERRY_RACE(9, blur);

FERRY_KERNEL(escape, ferry::coord<2> at, auto& steps) {
  const auto side = static_cast<double>(steps.extent(0));
  const double a = 3.0 * static_cast<double>(at[1]) / side - 2;
  const double b = 3.0 * static_cast<double>(at[0]) / side - 1.5;
  double x = 0;
  double y = 0;
  int step = 0;
  for (; step < 100 && x * x + y * y < 4; ++step) {
    const double next = x * x - y * y + a;
    y = 2 * x * y + b;
    x = next;
  }
  steps(at[0], at[1]) = static_cast<float>(step);
}

void mandelbrot(benchmark::State& state) {
  constexpr index_t side = 400;
  auto steps = ferry::zeros<float>(ferry::cpu_backend{}, side, side);
  contest(
      state, {steps.data(), side * side}, 5,
      [&] { ferry::launch(escape, ferry::range{side, side}, steps); },
      [&] { peer::mandelbrot(side, steps.data()); });
}
FERRY_RACE(9, mandelbrot);

FERRY_KERNEL(assign, index_t i, auto& label, const auto& x, const auto& y, const auto& centres) {
  float least = 1e30F;
  int best = 0;
  for (int c = 0; c < centres.size() / 2; ++c) {
    const float dx = x[i] - centres[2 * c];
    const float dy = y[i] - centres[2 * c + 1];
    if (dx * dx + dy * dy < least) {
      least = dx * dx + dy * dy;
      best = c;
    }
  }
  label[i] = static_cast<float>(best);
}

void nearest_centre(benchmark::State& state) {
  constexpr index_t n = 100'000;
  const floats x = uniform_floats(n, 0, 1);
  const floats y = uniform_floats(n, 0, 1);
  const floats centres = uniform_floats(2 * 20, 0, 1);
  floats label(n);
  contest(
      state, label, 11, [&] { ferry::launch(assign, n, label, x, y, centres); },
      [&] { peer::nearest(n, label.data(), x.data(), y.data(), centres.data(), 20); });
}
FERRY_RACE(9, nearest_centre);

FERRY_KERNEL(kinetic, index_t i, const auto& b) {
  return 0.5F * b.mass[i] * (b.x[i] * b.x[i] + b.y[i] * b.y[i] + b.z[i] * b.z[i]);
}

void kinetic_energy(benchmark::State& state) {
  constexpr index_t n = 200'000;
  const Bodies b{uniform_floats(n, 0, 1), uniform_floats(n, 0, 1), uniform_floats(n, 0, 1),
                 uniform_floats(n, 1, 2)};
  float total = 0;
  contest(
      state, {&total, 1}, 51,
      [&] { total = static_cast<float>(ferry::launch_reduce(kinetic, n, 0.0, std::plus<>{}, b)); },
      [&] {
        total =
            static_cast<float>(peer::energy(n, b.x.data(), b.y.data(), b.z.data(), b.mass.data()));
      });
}
FERRY_RACE(9, kinetic_energy);

}  // namespace
}  // namespace ferry_benchmark
