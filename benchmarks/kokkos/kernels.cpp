// Kernels on structs beside Kokkos on OpenMP.
//
// Kokkos works on the same memory through Restrict views. The faster of its two stencils counts.
#include <Kokkos_Core.hpp>
#include <ferry/interop/kokkos.hpp>
#include <utility>

#include "../structs/on_cpu.hpp"

namespace ferry_benchmark {

using Policy = Kokkos::RangePolicy<Kokkos::OpenMP, Kokkos::IndexType<index_t>>;

// With no reference count, and known not to alias.
template <class Array>
auto fast_view(Array& x) {
  const auto view = ferry::to_kokkos(x);
  return Kokkos::View<typename decltype(view)::data_type, Kokkos::LayoutRight, Kokkos::HostSpace,
                      Kokkos::MemoryTraits<Kokkos::Unmanaged | Kokkos::Restrict>>(view);
}

void stream_update(benchmark::State& state) {
  update_problem p{state.range(0)};
  const auto item = [x = fast_view(std::as_const(p.update.x)), y = fast_view(p.update.y),
                     scale = p.update.scale](index_t i) { y(i) += scale * x(i); };
  p.against(state, {{"kokkos", [&] { Kokkos::parallel_for(Policy(0, p.n), item); }}});
}
FERRY_RACE(21, stream_update)->Arg(40'000)->Arg(10'000'000);

// Kokkos runs it two ways, and the ratio is to the faster.
void stencil(benchmark::State& state) {
  const index_t n = state.range(0);
  stencil_problem p{n};
  const auto item = [u = fast_view(p.field.values), to = fast_view(p.out), centre = p.field.centre,
                     side = p.field.side](index_t i, index_t j, index_t k) {
    to(i, j, k) = smoothed(u, centre, side, i, j, k);
  };
  const auto plane = [item, n](index_t i) {
    for (index_t j = 1; j < n - 1; ++j) {
#pragma omp simd
      for (index_t k = 1; k < n - 1; ++k) item(i, j, k);
    }
  };
  const Kokkos::MDRangePolicy<Kokkos::OpenMP, Kokkos::Rank<3>, Kokkos::IndexType<index_t>> box(
      {1, 1, 1}, {n - 1, n - 1, n - 1});
  p.against(state, {{"kokkos_mdrange", [&] { Kokkos::parallel_for(box, item); }},
                    {"kokkos_planes", [&] { Kokkos::parallel_for(Policy(1, n - 1), plane); }}});
}
FERRY_RACE(21, stencil)->Arg(36)->Arg(220);

void sparse_product(benchmark::State& state) {
  product_problem p{state.range(0)};
  const auto item = [offsets = fast_view(p.a.offsets), columns = fast_view(p.a.columns),
                     values = fast_view(p.a.values), x = fast_view(p.x),
                     y = fast_view(p.y)](index_t row) {
    double sum = 0;
    for (int k = offsets(row); k < offsets(row + 1); ++k) sum += values(k) * x(columns(k));
    y(row) = sum;
  };
  p.against(state, {{"kokkos", [&] { Kokkos::parallel_for(Policy(0, p.rows), item); }}});
}
FERRY_RACE(21, sparse_product)->Arg(7'000)->Arg(2'000'000);

}  // namespace ferry_benchmark

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const Kokkos::ScopeGuard runtime(argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
