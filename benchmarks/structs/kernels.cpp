// Kernels on structs beside hand-written OpenMP on __restrict pointers.
//
// With -mavx2 on both sides the small stencil loses. The compiler tests each of Ferry's rows for
// overlapping arrays, which __restrict spares the peer, and a row of 36 is short.
#include "on_cpu.hpp"

namespace ferry_benchmark {

[[gnu::noinline]] void update_by_hand(const double* __restrict x, double* __restrict y,
                                      double scale, index_t n) {
#pragma omp parallel for simd
  for (index_t i = 0; i < n; ++i) y[i] += scale * x[i];
}

void stream_update(benchmark::State& state) {
  update_problem p{state.range(0)};
  const auto by_hand = [&] {
    update_by_hand(p.update.x.data(), p.update.y.data(), p.update.scale, p.n);
  };
  p.against(state, {{"openmp", by_hand}});
}
FERRY_RACE(21, stream_update)->Arg(40'000)->Arg(10'000'000);

[[gnu::noinline]] void stencil_by_hand(const double* __restrict u, double* __restrict out,
                                       double centre, double side, index_t n) {
#pragma omp parallel for collapse(2)
  for (index_t i = 1; i < n - 1; ++i) {
    for (index_t j = 1; j < n - 1; ++j) {
      const index_t row = (i * n + j) * n;
#pragma omp simd
      for (index_t at = row + 1; at < row + n - 1; ++at) {
        out[at] = centre * u[at] + side * (u[at - n * n] + u[at + n * n] + u[at - n] + u[at + n] +
                                           u[at - 1] + u[at + 1]);
      }
    }
  }
}

void stencil(benchmark::State& state) {
  stencil_problem p{state.range(0)};
  const auto by_hand = [&] {
    stencil_by_hand(p.field.values.data(), p.out.data(), p.field.centre, p.field.side, p.n);
  };
  p.against(state, {{"openmp", by_hand}});
}
FERRY_RACE(21, stencil)->Arg(36)->Arg(220);

[[gnu::noinline]] void product_by_hand(const int* __restrict offsets, const int* __restrict columns,
                                       const double* __restrict values, const double* __restrict x,
                                       double* __restrict y, index_t rows) {
#pragma omp parallel for
  for (index_t row = 0; row < rows; ++row) {
    double sum = 0;
    for (int k = offsets[row]; k < offsets[row + 1]; ++k) sum += values[k] * x[columns[k]];
    y[row] = sum;
  }
}

void sparse_product(benchmark::State& state) {
  product_problem p{state.range(0)};
  const auto by_hand = [&] {
    product_by_hand(p.a.offsets.data(), p.a.columns.data(), p.a.values.data(), p.x.data(),
                    p.y.data(), p.rows);
  };
  p.against(state, {{"openmp", by_hand}});
}
FERRY_RACE(21, sparse_product)->Arg(7'000)->Arg(2'000'000);

struct Particle {
  float x = 0;
  float velocity = 1;
  float drag = 0.5F;
  int id = 0;
};
FERRY_STRUCT(Particle, x, velocity, drag, id);

FERRY_KERNEL(drift_kernel, index_t i, auto& particles, float dt) {
  auto& particle = particles[i];
  particle.x += dt * particle.velocity * particle.drag;
}

[[gnu::noinline]] void drift_by_hand(float* __restrict x, const float* __restrict velocity,
                                     const float* __restrict drag, float dt, index_t n) {
#pragma omp parallel for simd
  for (index_t i = 0; i < n; ++i) x[i] += dt * velocity[i] * drag[i];
}

void soa_drift(benchmark::State& state) {
  const index_t n = state.range(0);
  auto particles = ferry::adapt(cpu, ferry::soa<Particle>(n));
  auto& x = ferry::get<"x">(particles);
  const auto with_ferry = [&] { ferry::launch(drift_kernel, n, particles, 0.5F); };
  const auto by_hand = [&] {
    drift_by_hand(x.data(), ferry::get<"velocity">(particles).data(),
                  ferry::get<"drag">(particles).data(), 0.5F, n);
  };
  compare(state, x, n, with_ferry, {{"openmp", by_hand}});
}
FERRY_RACE(21, soa_drift)->Arg(60'000)->Arg(10'000'000);

}  // namespace ferry_benchmark
