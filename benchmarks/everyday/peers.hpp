// The everyday kernels in OpenMP, as an expert would write and build them: for this processor, on
// pointers that do not overlap, and with -ffast-math.
//
// The peers are built by the same compiler as Ferry's side, and use glibc's vector maths.
#pragma once

#include <cstdint>

namespace ferry_benchmark::peer {

using index_t = std::int64_t;
using in = const float* __restrict;
using out = float* __restrict;

void inverse_length(index_t n, out z, in x, in y);  // with an exact root and division
void polynomial(index_t n, out y, in x);

void gravity(index_t n, out ax, out ay, out az, in x, in y, in z, in mass);
void lattice_step(index_t side, out next, in now, float omega);
void black_scholes(index_t n, out call, in spot, in strike, in years, float rate, float sigma);
void push(index_t n, out x, out y, out z, out u, out v, out w, float dt, float field);
void smooth(index_t n, out next, in now, const index_t* starts, const int* neighbours);
void monte_carlo(index_t n, out payoff, int steps);
void blur(index_t side, out next, in now, in weights);
void mandelbrot(index_t side, out steps);
void nearest(index_t n, out label, in x, in y, in centres, index_t count);
double energy(index_t n, in u, in v, in w, in mass);

}  // namespace ferry_benchmark::peer
