// Kernels whose items have loops of their own, written on lanes.
//
// ISPC's pow is exp(y * log(x)), which loses bits for large results, while Ferry keeps the
// logarithm in two floats. With AVX2, Ferry's rsqrt takes about three instructions more than
// ISPC's, for its accuracy and for 0 and infinity.
#include "compete.hpp"

namespace ferry_benchmark {
namespace {

using ferry::convert;
using ferry::index_t;
using ferry::load;
using ferry::store;
using ferry::where;

#define ON_LANES(name, ...)                                                        \
  void name(benchmark::State& state) {                                             \
    compete(state, {__VA_ARGS__}, name##_peers, name##_kernel, ferry::lanes<int>); \
  }                                                                                \
  FERRY_RACE(5, name)

// The energy of each pose of a ligand beside a protein, in the shape of miniBUDE. An atom is five
// numbers.
FERRY_KERNEL(docking_kernel, auto i, auto& out, const auto& poses, const auto& atoms,
             const auto& kinds) {
  const auto angle = load(poses, i);
  const auto s = ferry::sin(angle);
  const auto c = ferry::cos(angle);
  const auto shift = load(poses, i + out.size());
  auto energy = ferry::broadcast(i, 0.F);
  for (int l = 0; l < LIGAND_ATOMS; ++l) {
    const float* const a = atoms.data() + 5 * l;
    const auto px = c * a[0] - s * a[1] + shift, py = s * a[0] + c * a[1], pz = a[2] - shift;
    for (int p = 0; p < PROTEIN_ATOMS; ++p) {
      const float* const b = atoms.data() + 5 * (LIGAND_ATOMS + p);
      const float radius = 3 + 0.1F * (a[3] + b[3]), inverse = 1 / radius, charge = a[4] * b[4];
      const auto dx = px - b[0], dy = py - b[1], dz = pz - b[2];
      const auto distance = ferry::sqrt(dx * dx + dy * dy + dz * dz), gap = distance - radius;
      const auto touches = gap < 0;
      energy += (1 - distance * inverse) * where(touches, 76.F, 0.F);
      const auto pull = charge * where(touches, 1, 1 - gap * 0.25F) * where(gap < 4, 1.F, 0.F);
      energy += 45 * (kinds[p] % 2 == 0 ? -ferry::abs(pull) : pull);
      energy += where(gap < 5.5F, b[3] * where(touches, 1, 1 - gap * (1 / 5.5F)), 0);
    }
  }
  store(out, i, energy);
}
ON_LANES(docking, .n = 2048);

FERRY_KERNEL(mandelbrot_kernel, auto i, auto& out, const auto&, const auto&, const auto&) {
  const auto a = -2 + convert<int>(i) % IMAGE_WIDTH * (3.F / IMAGE_WIDTH);
  const auto b = -1 + convert<int>(i) / IMAGE_WIDTH * (2.F * IMAGE_WIDTH / float(out.size()));
  auto re = a, im = b;
  auto count = ferry::broadcast(i, 0);
  auto inside = ferry::broadcast(i, true);
  for (int step = 0; step < ESCAPE_STEPS; ++step) {
    inside = inside && re * re + im * im <= 4;
    if (!ferry::any(inside)) break;
    count += where(inside, 1, 0);
    const auto next = a + (re * re - im * im);
    im = b + 2 * re * im;
    re = next;
  }
  store(out, i, count);
}
ON_LANES(mandelbrot, .n = IMAGE_WIDTH * 384, .uneven = true);

FERRY_KERNEL(binomial_tree_kernel, auto i, auto& out, const auto& x, const auto& y, const auto&) {
  const auto price = load(x, i);
  const auto rise = 0.02F * load(y, i), up = ferry::exp(rise), down = 1 / up;
  const auto chance = (1.001F - down) / (up - down);
  const auto high = chance / 1.001F, low = (1 - chance) / 1.001F;
  decltype(+price) value[TREE_STEPS];
  for (int j = 0; j < TREE_STEPS; ++j) {
    value[j] = ferry::max(5 - price * ferry::exp(rise * (2 * j - TREE_STEPS)), 0);
  }
  for (int j = TREE_STEPS - 1; j > 0; --j) {
    for (int k = 0; k < j; ++k) value[k] = low * value[k] + high * value[k + 1];
  }
  store(out, i, value[0]);
}
ON_LANES(binomial_tree, .n = 16384);

FERRY_INLINE auto slope(const auto& table, const auto& column, const auto& row, const auto& u,
                        const auto& v) {
  const auto hash = load(table, load(table, column) + row);
  return where((hash & 1) == 0, u, -u) + where((hash & 2) == 0, v, -v);
}

FERRY_INLINE auto fade(const auto& t) { return t * t * t * (t * (t * 6 - 15) + 10); }

FERRY_KERNEL(noise_kernel, auto i, auto& out, const auto& x, const auto& y, const auto& table) {
  const auto across = load(x, i), up = load(y, i);
  auto sum = ferry::broadcast(i, 0.F);
  float scale = 1;
  for (int octave = 0; octave < OCTAVES; ++octave, scale *= 2) {
    const auto a = across * scale, b = up * scale, u = a - ferry::floor(a), v = b - ferry::floor(b);
    const auto column = convert<int>(ferry::floor(a)) & 255,
               row = convert<int>(ferry::floor(b)) & 255;
    const auto s00 = slope(table, column, row, u, v), s10 = slope(table, column + 1, row, u - 1, v);
    const auto s01 = slope(table, column, row + 1, u, v - 1);
    const auto s11 = slope(table, column + 1, row + 1, u - 1, v - 1);
    const auto low = s00 + fade(u) * (s10 - s00), high = s01 + fade(u) * (s11 - s01);
    sum += (low + fade(v) * (high - low)) * (1 / scale);
  }
  store(out, i, sum);
}
ON_LANES(noise, .n = 65536);

FERRY_KERNEL(monte_carlo_kernel, auto i, auto& out, const auto&, const auto&, const auto&) {
  auto random = ferry::random_lanes(1, i);
  auto walk = ferry::broadcast(i, 0.F);
  for (int step = 0; step < PATH_STEPS; ++step) walk += 0.05F * random.normal();
  store(out, i, ferry::max(ferry::exp(walk) - 1, 0));
}
ON_LANES(monte_carlo, .n = 16384);

FERRY_KERNEL(n_body_kernel, auto i, auto& out, const auto& x, const auto& y, const auto&) {
  const index_t n = out.size();
  const auto px = load(x, i), py = load(x, i + n), pz = load(y, i);
  auto ax = ferry::broadcast(i, 0.F), ay = ax, az = ax;
  for (index_t j = 0; j < n; ++j) {
    const auto dx = x[j] - px, dy = x[j + n] - py, dz = y[j] - pz;
    const auto r = ferry::rsqrt(dx * dx + dy * dy + dz * dz + 0.01F), pull = y[j + n] * r * (r * r);
    ax += pull * dx;
    ay += pull * dy;
    az += pull * dz;
  }
  store(out, i, ax + 2 * ay + 3 * az);
}
ON_LANES(n_body, .n = 2048);

#define FORMULA(name, ...)                                                                      \
  FERRY_KERNEL(name##_kernel, auto i, auto& out, const auto& x, [[maybe_unused]] const auto& y, \
               const auto&) {                                                                   \
    store(out, i, __VA_ARGS__);                                                                 \
  }                                                                                             \
  ON_LANES(name, .n = 65536, .runs = 51)->Name(#name "_on_lanes")
FORMULA(exponential, ferry::exp(load(x, i)));
FORMULA(logarithm, ferry::log(load(x, i)));
FORMULA(sine, ferry::sin(load(x, i)));
FORMULA(power, ferry::pow(load(x, i), load(y, i)));

}  // namespace
}  // namespace ferry_benchmark
