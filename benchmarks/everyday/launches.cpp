// Launches of every size and shape, beside the better of a plain loop and OpenMP.
//
// A cheap item is a product and a sum, and a costly one is 16 divisions. Where a kernel is costly
// only in some launches, the peer knows in which. The ranges of 400 x 400 apply a gain to each
// channel, and the one with 5 channels is slow because that length has no loop of its own.
//
// The plain loop counts 1,000 floats in 55 ns on an EPYC with AVX-512. Ferry's sums of 1,000 and
// 8,000 squares are slow because they store their terms first.
#include "survey.hpp"

namespace ferry_benchmark {
namespace {

template <int Steps>
FERRY_FN float relax(float x) {
  FERRY_UNROLL(16)
  for (int step = 0; step < Steps; ++step) x = 1 + 1 / (x + 1);
  return Steps == 0 ? 0.5F * x + 1 : x;
}

FERRY_KERNEL_TEMPLATE(update, (int Steps), (Steps), index_t i, auto& out, const auto& in) {
  out[i] = relax<Steps>(in[i]);
}

template <int Steps>
void repeated_launch(benchmark::State& state) {
  const index_t n = state.range(0);
  const auto in = ferry::full(cpu, 2.0F, n);
  auto out = ferry::clone(in);
  beside_loops(
      state, n * (1 + Steps), out, [&] { ferry::launch(update<Steps>, n, out, in); }, n,
      [to = out.data(), from = in.data()](index_t i) { to[i] = relax<Steps>(from[i]); });
}
constexpr auto sizes = [](auto* race) {
  for (const int n : {100, 500, 2000, 8000, 32'000, 128'000, 1'000'000}) race->Arg(n);
};
FERRY_RACE(5, repeated_launch<0>)->Apply(sizes);
FERRY_RACE(5, repeated_launch<16>)->Apply(sizes);

FERRY_FN inline float relax_for(int steps, float x) {
  for (int step = 0; step < steps; ++step) x = relax<1>(x);
  return x;
}
FERRY_KERNEL(update_for, index_t i, auto& out, int steps) { out[i] = relax_for(steps, 2); }

// One launch in state.range(0) is costly. The peer knows which, and uses threads for that alone.
void changing_cost(benchmark::State& state) {
  constexpr index_t n = 500;
  auto out = ferry::zeros<float>(cpu, n);
  const auto cycle = [&](const auto& run) {
    return [&state, run] {
      for (index_t k = 1; k <= state.range(0); ++k) run(k == state.range(0) ? 100 : 0);
    };
  };
  const auto by_hand = [to = out.data()](int steps) {
    loop(steps > 0, n, [=](index_t i) { to[i] = relax_for(steps, 2); });
  };
  beside(state, 50'000, out, cycle([&](int steps) { ferry::launch(update_for, n, out, steps); }),
         {{"informed", cycle(by_hand)}});
}
FERRY_RACE(5, changing_cost)->Arg(2)->Arg(20)->Arg(200);

FERRY_KERNEL(tint, ferry::coord<3> p, auto& out, const auto& in, const auto& gain) {
  const auto [i, j, k] = p;
  out(i, j, k) = gain[k] * in(i, j, k);
}

template <index_t Channels>
void channels(benchmark::State& state) {
  const index_t side = state.range(0);
  const auto in = ferry::full(cpu, 2.0F, side, side, Channels);
  const auto gain = ferry::adapt(cpu, uniform_floats(Channels, 1, 2));
  auto out = ferry::clone(in);
  beside_loops(
      state, in.size(), out,
      [&] { ferry::launch(tint, ferry::range{side, side, Channels}, out, in, gain); }, side * side,
      [to = out.data(), from = in.data(), by = gain.data()](index_t i) {
        for (index_t k = 0; k < Channels; ++k)
          to[Channels * i + k] = by[k] * from[Channels * i + k];
      });
}
FERRY_RACE(5, channels<3>)->Arg(16)->Arg(400);
FERRY_RACE(5, channels<2>)->Arg(400);
FERRY_RACE(5, channels<4>)->Arg(400);
FERRY_RACE(5, channels<5>)->Arg(400);

FERRY_KERNEL(drift, ferry::coord<2> p, auto& out, const auto& in) {
  out(p[0], p[1]) = 0.5F * in(p[0], p[1]) + 1;
}

template <index_t Columns>
void rows_of(benchmark::State& state) {
  const index_t n = state.range(0);
  const auto in = ferry::full(cpu, 2.0F, n, Columns);
  auto out = ferry::clone(in);
  beside_loops(
      state, in.size(), out, [&] { ferry::launch(drift, ferry::range{n, Columns}, out, in); }, n,
      [to = out.data(), from = in.data()](index_t i) {
        for (index_t k = 0; k < Columns; ++k) to[Columns * i + k] = relax<0>(from[Columns * i + k]);
      });
}
FERRY_RACE(5, rows_of<2>)->Arg(100'000);
FERRY_RACE(5, rows_of<3>)->Arg(300)->Arg(1'000'000);
FERRY_RACE(5, rows_of<4>)->Arg(100'000);
FERRY_RACE(5, rows_of<5>)->Arg(100'000);
FERRY_RACE(5, rows_of<8>)->Arg(100'000);
FERRY_RACE(5, rows_of<64>)->Arg(16)->Arg(10'000);

FERRY_KERNEL(count_hot, index_t i, const auto& heat) { return heat[i] > 100 ? 1 : 0; }

void hot_cells(benchmark::State& state) {
  const index_t n = state.range(0);
  const floats heat = uniform_floats(n, 0, 200);
  int count = 0;
  const auto by_hand = [&](bool threads) {
    count = sum_of<int>(threads, n, [at = heat.data()](index_t i) { return at[i] > 100 ? 1 : 0; });
  };
  beside_both(
      state, n, count, [&] { count = ferry::launch_reduce(count_hot, n, 0, std::plus<>{}, heat); },
      by_hand);
}
FERRY_RACE(5, hot_cells)->Apply(small_and_large);

FERRY_KERNEL(square, index_t i, const auto& x) { return x[i] * x[i]; }

void sum_of_squares(benchmark::State& state) {
  const index_t n = state.range(0);
  const floats x = uniform_floats(n, 0, 1);
  float sum = 0;
  const auto by_hand = [&](bool threads) {
    sum = sum_of<float>(threads, n, [at = x.data()](index_t i) { return square(i, at); });
  };
  beside_both(
      state, n, sum, [&] { sum = ferry::launch_reduce(square, n, 0.0F, std::plus<>{}, x); },
      by_hand);
}
FERRY_RACE(5, sum_of_squares)->Arg(1000)->Arg(8000)->Arg(128'000);

}  // namespace
}  // namespace ferry_benchmark
