#include "peers.hpp"

#include <algorithm>
#include <cmath>

namespace ferry_benchmark::peer {

void polynomial(index_t n, out y, in x) {
#pragma omp parallel for simd
  for (index_t i = 0; i < n; ++i) {
    const float t = x[i];
    y[i] = ((((((0.1F * t + 0.2F) * t + 0.3F) * t + 0.4F) * t + 0.5F) * t + 0.6F) * t + 0.7F) * t +
           0.8F;
  }
}

void gravity(index_t n, out ax, out ay, out az, in x, in y, in z, in mass) {
#pragma omp parallel for
  for (index_t i = 0; i < n; ++i) {
    float sx = 0;
    float sy = 0;
    float sz = 0;
#pragma omp simd reduction(+ : sx, sy, sz)
    for (index_t j = 0; j < n; ++j) {
      const float dx = x[j] - x[i];
      const float dy = y[j] - y[i];
      const float dz = z[j] - z[i];
      const float inverse = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + 0.01F);
      const float pull = mass[j] * inverse * inverse * inverse;
      sx += pull * dx;
      sy += pull * dy;
      sz += pull * dz;
    }
    ax[i] = sx;
    ay[i] = sy;
    az[i] = sz;
  }
}

void lattice_step(index_t side, out next, in now, float omega) {
  static constexpr int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
  static constexpr int cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  static constexpr float share[9] = {16, 4, 4, 4, 4, 1, 1, 1, 1};
#pragma omp parallel for
  for (index_t y = 1; y < side - 1; ++y) {
#pragma omp simd
    for (index_t x = 1; x < side - 1; ++x) {
      const auto arriving = [=](int q) { return now[(q * side + y - cy[q]) * side + x - cx[q]]; };
      float density = 0;
      float u = 0;
      float v = 0;
#pragma GCC unroll 9
      for (int q = 0; q < 9; ++q) {
        density += arriving(q);
        u += arriving(q) * static_cast<float>(cx[q]);
        v += arriving(q) * static_cast<float>(cy[q]);
      }
      u /= density;
      v /= density;
#pragma GCC unroll 9
      for (int q = 0; q < 9; ++q) {
        const float along = 3 * (u * static_cast<float>(cx[q]) + v * static_cast<float>(cy[q]));
        const float calm =
            share[q] / 36 * density * (1 + along + 0.5F * along * along - 1.5F * (u * u + v * v));
        next[(q * side + y) * side + x] = arriving(q) + omega * (calm - arriving(q));
      }
    }
  }
}

void black_scholes(index_t n, out call, in spot, in strike, in years, float rate, float sigma) {
#pragma omp parallel for simd
  for (index_t i = 0; i < n; ++i) {
    const float spread = sigma * std::sqrt(years[i]);
    const float d =
        (std::log(spot[i] / strike[i]) + (rate + 0.5F * sigma * sigma) * years[i]) / spread;
    call[i] =
        0.5F * (spot[i] * std::erfc(-0.70710678F * d) -
                strike[i] * std::exp(-rate * years[i]) * std::erfc(-0.70710678F * (d - spread)));
  }
}

void push(index_t n, out x, out y, out z, out u, out v, out w, float dt, float field) {
#pragma omp parallel for simd
  for (index_t i = 0; i < n; ++i) {
    const float t = 0.5F * dt * field * (1 + z[i] * z[i]);
    const float s = 2 * t / (1 + t * t);
    const float half_u = u[i] + v[i] * t;
    const float half_v = v[i] - u[i] * t;
    u[i] += half_v * s;
    v[i] -= half_u * s;
    w[i] -= dt * z[i];
    x[i] += dt * u[i];
    y[i] += dt * v[i];
    z[i] += dt * w[i];
  }
}

void smooth(index_t n, out next, in now, const index_t* starts, const int* neighbours) {
#pragma omp parallel for
  for (index_t i = 0; i < n; ++i) {
    float sum = 0;
    for (index_t at = starts[i]; at < starts[i + 1]; ++at) sum += now[neighbours[at]] - now[i];
    next[i] = now[i] + 0.01F * sum;
  }
}

// The same generator, Philox4x32-10, with a batch of paths side by side in the vectors.
void monte_carlo(index_t n, out payoff, int steps) {
  constexpr index_t batch = 256;
#pragma omp parallel for
  for (index_t first = 0; first < n; first += batch) {
    const index_t size = std::min(batch, n - first);
    float walk[batch] = {};
    for (int step = 0; step < steps; step += 2) {
#pragma omp simd
      for (index_t k = 0; k < size; ++k) {
        auto a = static_cast<std::uint32_t>(step / 2);
        auto c = static_cast<std::uint32_t>(first + k);
        std::uint32_t b = 0;
        std::uint32_t d = 0;
#pragma GCC unroll 10
        for (std::uint32_t round = 0; round < 10; ++round) {
          const std::uint64_t p = std::uint64_t{0xD2511F53} * a;
          const std::uint64_t q = std::uint64_t{0xCD9E8D57} * c;
          a = static_cast<std::uint32_t>(q >> 32) ^ b ^ (1 + round * 0x9E3779B9);
          c = static_cast<std::uint32_t>(p >> 32) ^ d ^ (round * 0xBB67AE85);
          b = static_cast<std::uint32_t>(q);
          d = static_cast<std::uint32_t>(p);
        }
        const auto normal = [](std::uint32_t radius, std::uint32_t angle) {
          const auto unit = [](std::uint32_t bits) {
            return static_cast<float>(static_cast<int>(bits >> 8)) * 0x1p-24F;
          };
          return std::sqrt(-2 * std::log(1 - unit(radius))) * std::cos(6.2831853F * unit(angle));
        };
        walk[k] += 0.05F * (normal(a, b) + normal(c, d));
      }
    }
#pragma omp simd
    for (index_t k = 0; k < size; ++k) payoff[first + k] = std::max(std::exp(walk[k]) - 1, 0.0F);
  }
}

void blur(index_t side, out next, in now, in weights) {
#pragma omp parallel for
  for (index_t y = 0; y < side - 4; ++y) {
#pragma omp simd
    for (index_t x = 0; x < side - 4; ++x) {
      float sum = 0;
#pragma GCC unroll 25
      for (int k = 0; k < 25; ++k) sum += weights[k] * now[(y + k / 5) * side + x + k % 5];
      next[(y + 2) * side + x + 2] = sum;
    }
  }
}

void mandelbrot(index_t side, out steps) {
#pragma omp parallel for schedule(dynamic)
  for (index_t row = 0; row < side; ++row) {
    for (index_t column = 0; column < side; ++column) {
      const double a = 3.0 * static_cast<double>(column) / static_cast<double>(side) - 2;
      const double b = 3.0 * static_cast<double>(row) / static_cast<double>(side) - 1.5;
      double x = 0;
      double y = 0;
      int step = 0;
      for (; step < 100 && x * x + y * y < 4; ++step) {
        const double next = x * x - y * y + a;
        y = 2 * x * y + b;
        x = next;
      }
      steps[row * side + column] = static_cast<float>(step);
    }
  }
}

void nearest(index_t n, out label, in x, in y, in centres, index_t count) {
#pragma omp parallel for simd
  for (index_t i = 0; i < n; ++i) {
    float least = 1e30F;
    int best = 0;
    for (int c = 0; c < static_cast<int>(count); ++c) {
      const float dx = x[i] - centres[2 * c];
      const float dy = y[i] - centres[2 * c + 1];
      const float distance = dx * dx + dy * dy;
      best = distance < least ? c : best;
      least = std::min(distance, least);
    }
    label[i] = static_cast<float>(best);
  }
}

double energy(index_t n, in u, in v, in w, in mass) {
  double total = 0;
#pragma omp parallel for simd reduction(+ : total)
  for (index_t i = 0; i < n; ++i)
    total += 0.5F * mass[i] * (u[i] * u[i] + v[i] * v[i] + w[i] * w[i]);
  return total;
}

}  // namespace ferry_benchmark::peer
