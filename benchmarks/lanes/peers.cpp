// The problems for OpenMP, with -ffast-math, once for each PEER. Where an item has a loop of its
// own, that loop is outside one over a block of items, which the compiler can vectorise.
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "problems.h"

#define JOINED(a, b) a##_##b
#define NAMED(a, b) JOINED(a, b)
#define PROBLEM(name)                                                                       \
  extern "C" void NAMED(PEER, name)(int first, int last, [[maybe_unused]] int n,            \
                                    float* __restrict out, [[maybe_unused]] const float* x, \
                                    [[maybe_unused]] const float* y,                        \
                                    [[maybe_unused]] const int* table)
#define EACH_ITEM _Pragma("omp simd") for (int i = first; i < last; ++i)
#define EACH_BLOCK for (int i = first; i < last; i += block)
#define EACH_LANE _Pragma("omp simd") for (int k = 0; k < block; ++k)

namespace {

constexpr int block = 64;

inline float slope(const int* table, int column, int row, float u, float v) {
  const int hash = table[table[column] + row];
  return ((hash & 1) == 0 ? u : -u) + ((hash & 2) == 0 ? v : -v);
}

inline float fade(float t) { return t * t * t * (t * (t * 6 - 15) + 10); }

inline float normal(std::uint32_t a, std::uint32_t b) {
  const auto uniform = [](std::uint32_t bits) { return float(int(bits >> 8)) * 0x1p-24F; };
  return std::sqrt(-2 * std::log(1 - uniform(a))) * std::cos(6.2831853F * uniform(b));
}

inline float cumulative(float d) {
  const float k = 1 / (1 + 0.2316419F * std::abs(d));
  const float tail =
      0.39894228F * std::exp(-0.5F * d * d) * k *
      (0.31938153F + k * (-0.35656378F + k * (1.7814779F + k * (-1.821256F + k * 1.3302744F))));
  return d > 0 ? 1 - tail : tail;
}

}  // namespace

PROBLEM(docking) {
  EACH_BLOCK {
    float s[block], c[block], px[block], py[block], pz[block], energy[block] = {};
    EACH_LANE s[k] = std::sin(x[i + k]);
    EACH_LANE c[k] = std::cos(x[i + k]);
    for (int l = 0; l < LIGAND_ATOMS; ++l) {
      const float* const a = y + 5 * l;
      EACH_LANE {
        px[k] = c[k] * a[0] - s[k] * a[1] + x[i + k + n];
        py[k] = s[k] * a[0] + c[k] * a[1];
        pz[k] = a[2] - x[i + k + n];
      }
      for (int p = 0; p < PROTEIN_ATOMS; ++p) {
        const float* const b = y + 5 * (LIGAND_ATOMS + p);
        const float radius = 3 + 0.1F * (a[3] + b[3]), inverse = 1 / radius, charge = a[4] * b[4];
        const float signed_charge = table[p] % 2 == 0 ? -std::abs(charge) : charge;
        const float burial = b[3];
        EACH_LANE {
          const float dx = px[k] - b[0], dy = py[k] - b[1], dz = pz[k] - b[2];
          const float distance = std::sqrt(dx * dx + dy * dy + dz * dz), gap = distance - radius;
          const float pull =
              signed_charge * (gap < 0 ? 1 : 1 - gap * 0.25F) * (gap < 4 ? 1.F : 0.F);
          energy[k] += (1 - distance * inverse) * (gap < 0 ? 76.F : 0.F) + 45 * pull +
                       (gap < 5.5F ? burial * (gap < 0 ? 1 : 1 - gap * (1 / 5.5F)) : 0);
        }
      }
    }
    std::copy_n(energy, block, out + i);
  }
}

PROBLEM(mandelbrot) {
  EACH_BLOCK {
    const int row = i / IMAGE_WIDTH;
    const float b = -1 + float(row) * (2.F * IMAGE_WIDTH / float(n));
    float a[block], re[block], im[block], count[block] = {};
    EACH_LANE re[k] = a[k] = -2 + float(i % IMAGE_WIDTH + k) * (3.F / IMAGE_WIDTH), im[k] = b;
    for (int step = 0, going = 1; step < ESCAPE_STEPS && going != 0; ++step) {
      going = 0;
#pragma omp simd reduction(| : going)
      for (int k = 0; k < block; ++k) {
        const float square = re[k] * re[k], other = im[k] * im[k];
        const bool inside = square + other <= 4;
        im[k] = inside ? b + 2 * re[k] * im[k] : 4;
        re[k] = inside ? a[k] + (square - other) : 4;
        count[k] += inside ? 1.F : 0.F;
        going |= inside ? 1 : 0;
      }
    }
    std::copy_n(count, block, out + i);
  }
}

PROBLEM(binomial_tree) {
  EACH_BLOCK {
    float high[block], low[block], value[TREE_STEPS][block];
    EACH_LANE {
      const float up = std::exp(0.02F * y[i + k]), chance = (1.001F - 1 / up) / (up - 1 / up);
      high[k] = chance / 1.001F;
      low[k] = (1 - chance) / 1.001F;
    }
    for (int j = 0; j < TREE_STEPS; ++j) {
      EACH_LANE value[j][k] =
          std::fmax(5 - x[i + k] * std::exp(0.02F * y[i + k] * float(2 * j - TREE_STEPS)), 0.F);
    }
    for (int j = TREE_STEPS - 1; j > 0; --j) {
      for (int m = 0; m < j; ++m) {
        EACH_LANE value[m][k] = low[k] * value[m][k] + high[k] * value[m + 1][k];
      }
    }
    std::copy_n(value[0], block, out + i);
  }
}

PROBLEM(noise) {
  std::fill(out + first, out + last, 0.F);
  for (int octave = 0; octave < OCTAVES; ++octave) {
    const auto scale = float(1 << octave);
    EACH_ITEM {
      const float a = x[i] * scale, b = y[i] * scale, u = a - std::floor(a), v = b - std::floor(b);
      const int column = int(std::floor(a)) & 255, row = int(std::floor(b)) & 255;
      const float s00 = slope(table, column, row, u, v),
                  s10 = slope(table, column + 1, row, u - 1, v);
      const float s01 = slope(table, column, row + 1, u, v - 1);
      const float s11 = slope(table, column + 1, row + 1, u - 1, v - 1);
      const float low = s00 + fade(u) * (s10 - s00), high = s01 + fade(u) * (s11 - s01);
      out[i] += (low + fade(v) * (high - low)) / scale;
    }
  }
}

PROBLEM(monte_carlo) {
  EACH_BLOCK {
    float walk[block] = {};
    for (int step = 0; step < PATH_STEPS / 2; ++step) {
      std::uint32_t a[block], b[block] = {}, c[block], d[block] = {};
      EACH_LANE a[k] = std::uint32_t(step), c[k] = std::uint32_t(i + k);
      for (std::uint32_t r = 0; r < 10; ++r) {
        EACH_LANE {
          const std::uint64_t p = std::uint64_t{a[k]} * 0xD2511F53,
                              q = std::uint64_t{c[k]} * 0xCD9E8D57;
          a[k] = std::uint32_t(q >> 32) ^ b[k] ^ (1 + r * 0x9E3779B9);
          c[k] = std::uint32_t(p >> 32) ^ d[k] ^ (r * 0xBB67AE85);
          b[k] = std::uint32_t(q);
          d[k] = std::uint32_t(p);
        }
      }
      EACH_LANE walk[k] += 0.05F * (normal(a[k], b[k]) + normal(c[k], d[k]));
    }
    EACH_LANE out[i + k] = std::fmax(std::exp(walk[k]) - 1, 0.F);
  }
}

PROBLEM(n_body) {
  for (int i = first; i < last; ++i) {
    float ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
    for (int j = 0; j < n; ++j) {
      const float dx = x[j] - x[i], dy = x[j + n] - x[i + n], dz = y[j] - y[i];
      const float r = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + 0.01F),
                  pull = y[j + n] * r * (r * r);
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    out[i] = ax + 2 * ay + 3 * az;
  }
}

PROBLEM(black_scholes) {
  EACH_ITEM {
    const float spread = 0.3F * std::sqrt(y[i]),
                d = (std::log(x[i] * 0.2F) + 0.065F * y[i]) / spread;
    out[i] = x[i] * cumulative(d) - 5 * std::exp(-0.02F * y[i]) * cumulative(d - spread);
  }
}

PROBLEM(limiter) {
  EACH_ITEM {
    const float left = x[i + 1] - x[i], right = x[i + 2] - x[i + 1];
    out[i] = left * right > 0 ? 2 * left * right / (left + right) : 0;
  }
}

PROBLEM(exponential) { EACH_ITEM out[i] = std::exp(x[i]); }
PROBLEM(logarithm) { EACH_ITEM out[i] = std::log(x[i]); }
PROBLEM(sine) { EACH_ITEM out[i] = std::sin(x[i]); }
PROBLEM(power) { EACH_ITEM out[i] = std::pow(x[i], y[i]); }
