// The problems in ISPC. It is compiled once for each target, whose name is PEER.
#include "problems.h"

#define JOINED(a, b) a##_##b
#define NAMED(a, b) JOINED(a, b)
#define PROBLEM(name)                                                                        \
  export void NAMED(PEER, name)(uniform int first, uniform int last, uniform int n,          \
                                uniform float out[], const uniform float x[],                \
                                const uniform float y[], const uniform int table[])

PROBLEM(docking) {
  foreach (i = first ... last) {
    float s, c;
    sincos(x[i], &s, &c);
    const float shift = x[i + n];
    float energy = 0;
    for (uniform int l = 0; l < LIGAND_ATOMS; ++l) {
      const uniform float* uniform a = y + 5 * l;
      const float px = c * a[0] - s * a[1] + shift, py = s * a[0] + c * a[1], pz = a[2] - shift;
      for (uniform int p = 0; p < PROTEIN_ATOMS; ++p) {
        const uniform float* uniform b = y + 5 * (LIGAND_ATOMS + p);
        const uniform float radius = 3 + 0.1f * (a[3] + b[3]);
        const uniform float inverse = 1 / radius;
        const uniform float charge = a[4] * b[4];
        const float dx = px - b[0], dy = py - b[1], dz = pz - b[2];
        const float distance = sqrt(dx * dx + dy * dy + dz * dz);
        const float gap = distance - radius;
        const bool touches = gap < 0;
        energy += (1 - distance * inverse) * select(touches, 76.f, 0.f);
        float pull = charge * select(touches, 1.f, 1 - gap * 0.25f) * select(gap < 4, 1.f, 0.f);
        energy += 45 * (table[p] % 2 == 0 ? -abs(pull) : pull);
        energy += select(gap < 5.5f, b[3] * select(touches, 1.f, 1 - gap * (1 / 5.5f)), 0.f);
      }
    }
    out[i] = energy;
  }
}

PROBLEM(mandelbrot) {
  foreach (i = first ... last) {
    const float a = -2 + (i & (IMAGE_WIDTH - 1)) * (3.f / IMAGE_WIDTH);
    const float b = -1 + (i / IMAGE_WIDTH) * (2.f * IMAGE_WIDTH / n);
    float re = a, im = b;
    int count = 0;
    for (; count < ESCAPE_STEPS; ++count) {
      if (re * re + im * im > 4) break;
      const float next_re = a + (re * re - im * im), next_im = b + 2 * re * im;
      unmasked { re = next_re; im = next_im; }
    }
    out[i] = count;
  }
}

PROBLEM(binomial_tree) {
  foreach (i = first ... last) {
    const float rise = 0.02f * y[i];
    const float up = exp(rise);
    const float down = 1 / up;
    const float chance = (1.001f - down) / (up - down);
    const float high = chance / 1.001f, low = (1 - chance) / 1.001f;
    float value[TREE_STEPS];
    for (uniform int j = 0; j < TREE_STEPS; ++j)
      value[j] = max(5 - x[i] * exp(rise * (2 * j - TREE_STEPS)), 0.f);
    for (uniform int j = TREE_STEPS - 1; j > 0; --j)
      for (uniform int k = 0; k < j; ++k) value[k] = low * value[k] + high * value[k + 1];
    out[i] = value[0];
  }
}

static inline float slope(const uniform int table[], int column, int row, float u, float v) {
#pragma ignore warning(perf)
  const int hash = table[table[column] + row];
  return select((hash & 1) == 0, u, -u) + select((hash & 2) == 0, v, -v);
}

static inline float fade(float t) { return t * t * t * (t * (t * 6 - 15) + 10); }

PROBLEM(noise) {
  foreach (i = first ... last) {
    float sum = 0;
    uniform float scale = 1;
    for (uniform int octave = 0; octave < OCTAVES; ++octave, scale *= 2) {
      const float a = x[i] * scale, b = y[i] * scale;
      const float u = a - floor(a), v = b - floor(b);
      const int column = (int)floor(a) & 255, row = (int)floor(b) & 255;
      const float s00 = slope(table, column, row, u, v), s10 = slope(table, column + 1, row, u - 1, v);
      const float s01 = slope(table, column, row + 1, u, v - 1);
      const float s11 = slope(table, column + 1, row + 1, u - 1, v - 1);
      const float low = s00 + fade(u) * (s10 - s00), high = s01 + fade(u) * (s11 - s01);
      sum += (low + fade(v) * (high - low)) * (1 / scale);
    }
    out[i] = sum;
  }
}

static inline float normal(uint32 a, uint32 b) {
  const float u = (int)(a >> 8) * 0x1p-24f, v = (int)(b >> 8) * 0x1p-24f;
  return sqrt(-2 * log(1 - u)) * cos(6.2831853f * v);
}

PROBLEM(monte_carlo) {
  foreach (i = first ... last) {
    float walk = 0;
    for (uniform int step = 0; step < PATH_STEPS / 2; ++step) {
      uint32 a = step, b = 0, c = i, d = 0;
#pragma unroll
      for (uniform uint32 r = 0; r < 10; ++r) {
        const uint64 p = (uint64)a * 0xD2511F53u, q = (uint64)c * 0xCD9E8D57u;
        a = (uint32)(q >> 32) ^ b ^ (1 + r * 0x9E3779B9u);
        c = (uint32)(p >> 32) ^ d ^ (r * 0xBB67AE85u);
        b = (uint32)q;
        d = (uint32)p;
      }
      walk += 0.05f * (normal(a, b) + normal(c, d));
    }
    out[i] = max(exp(walk) - 1, 0.f);
  }
}

PROBLEM(n_body) {
  foreach (i = first ... last) {
    const float px = x[i], py = x[i + n], pz = y[i];
    float ax = 0, ay = 0, az = 0;
    for (uniform int j = 0; j < n; ++j) {
      const float dx = x[j] - px, dy = x[j + n] - py, dz = y[j] - pz;
      const float r = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
      const float pull = y[j + n] * r * (r * r);
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    out[i] = ax + 2 * ay + 3 * az;
  }
}

static inline float cumulative(float d) {
  const float k = 1 / (1 + 0.2316419f * abs(d));
  float tail = 0.39894228f * exp(-0.5f * d * d) * k *
      (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
  if (d > 0) tail = 1 - tail;
  return tail;
}

PROBLEM(black_scholes) {
  foreach (i = first ... last) {
    const float spread = 0.3f * sqrt(y[i]);
    const float d = (log(x[i] * 0.2f) + 0.065f * y[i]) / spread;
    out[i] = x[i] * cumulative(d) - 5 * exp(-0.02f * y[i]) * cumulative(d - spread);
  }
}

PROBLEM(limiter) {
  foreach (i = first ... last) {
    const float left = x[i + 1] - x[i], right = x[i + 2] - x[i + 1];
    out[i] = select(left * right > 0, 2 * left * right / (left + right), 0.f);
  }
}

PROBLEM(exponential) { foreach (i = first ... last) out[i] = exp(x[i]); }
PROBLEM(logarithm) { foreach (i = first ... last) out[i] = log(x[i]); }
PROBLEM(sine) { foreach (i = first ... last) out[i] = sin(x[i]); }
PROBLEM(power) { foreach (i = first ... last) out[i] = pow(x[i], y[i]); }
