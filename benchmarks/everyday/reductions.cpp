// Reductions of 16 million floats, beside the loops that a user would write in their place.
//
// The peer of argmin keeps a minimum for each thread. The peers of launch_reduce and of axis 1 are
// simd reductions, which may reorder their operands. Those of axis 0 and of the histogram are array
// reductions, and that of reduce_by_key has one thread.
#include <algorithm>

#include "contest.hpp"
#include "reduction_peers.hpp"

namespace ferry_benchmark::reductions {

constexpr index_t side = 4096;
constexpr index_t count = side * side;
constexpr int runs = 5;

const floats& samples() {
  static const floats values = uniform_floats(count, 0, 1);
  return values;
}

auto as_table(const floats& values, index_t columns) {
  return ferry::wrap(ferry::cpu_backend{}, values.data(), count / columns, columns);
}

void argmin(benchmark::State& state) {
  floats result(1);
  contest(
      state, result, runs, [&] { result[0] = samples().data()[ferry::argmin(samples())] + 1; },
      [&] { result[0] = samples().data()[peer::argmin(count, samples().data())] + 1; });
}

FERRY_KERNEL(summary_of, index_t i, const auto& x) {
  return peer::summary{x[i], x[i], x[i], double{x[i]} * x[i]};
}

void summary(benchmark::State& state) {
  const auto merge = [](const peer::summary& a, const peer::summary& b) {
    return peer::summary{std::min(a.least, b.least), std::max(a.most, b.most), a.sum + b.sum,
                         a.squares + b.squares};
  };
  floats result(3);
  const auto note = [&](const peer::summary& found) {
    result[0] = found.most - found.least;
    result[1] = static_cast<float>(found.sum / count);
    result[2] = static_cast<float>(found.squares / count);
  };
  const peer::summary none{1, 0, 0, 0};
  contest(
      state, result, runs,
      [&] { note(ferry::launch_reduce(summary_of, count, none, merge, samples())); },
      [&] { note(peer::summarise(count, samples().data())); });
}

FERRY_KERNEL(change_at, ferry::coord<2> p, const auto& next, const auto& now) {
  return std::abs(next(p[0], p[1]) - now(p[0], p[1]));
}

void maximum_2d(benchmark::State& state) {
  const floats next = uniform_floats(count, 0, 1);
  const auto larger = [](float a, float b) { return std::max(a, b); };
  floats result(1);
  contest(
      state, result, runs,
      [&] {
        result[0] = ferry::launch_reduce(change_at, ferry::range{side, side}, 0.0F, larger,
                                         as_table(next, side), as_table(samples(), side));
      },
      [&] { result[0] = peer::largest_change(side, side, next.data(), samples().data()); });
}

// The arguments are the axis and the number of columns.
void along_axis(benchmark::State& state) {
  const ferry::axis along{static_cast<int>(state.range(0))};
  const index_t columns = state.range(1);
  const auto table = as_table(samples(), columns);
  floats expected(static_cast<std::size_t>(table.extent(1 - along.dimension)));
  const auto loop = [&] {
    (along.dimension == 0 ? peer::sum_columns : peer::sum_rows)(count / columns, columns,
                                                                expected.data(), samples().data());
  };
  loop();
  ferry::array<float, ferry::cpu_backend> sums;
  const auto is_near = [](float a, float b) { return std::abs(a - b) <= 1e-3F * b; };
  const auto is_right = [&] {
    return std::equal(expected.begin(), expected.end(), sums.data(), is_near);
  };
  race(state, {.runs_per_turn = runs, .is_right = is_right},
       {{"ferry", [&] { sums = {}, sums = ferry::reduce(table, along, 0.0F); }}, {"openmp", loop}});
}

void histogram(benchmark::State& state) {
  constexpr int bins = 100;
  floats result(bins);
  std::vector<index_t> counts(bins);
  contest(
      state, result, runs,
      [&] {
        const auto found = ferry::histogram(samples(), bins, 0.0F, 1.0F);
        std::copy_n(found.data(), bins, result.begin());
      },
      [&] {
        peer::histogram(count, counts.data(), samples().data(), bins, 0, 1);
        std::copy(counts.begin(), counts.end(), result.begin());
      });
}

// The argument is the mean length of a run.
void reduce_by_key(benchmark::State& state) {
  std::vector<int> keys;
  int key = 0;
  for (const float draw : samples())
    keys.push_back(key += draw * static_cast<float>(state.range(0)) < 1 ? 1 : 0);
  std::vector<int> first_keys(keys.size());
  floats sums(keys.size());
  floats result(2);
  const auto note = [&](const float* totals, index_t size) {
    result[0] = totals[size / 2];
    result[1] = totals[size - 1];
  };
  contest(
      state, result, runs,
      [&] {
        const auto found = ferry::reduce_by_key(keys, samples());
        note(found.values.data(), found.values.size());
      },
      [&] {
        note(sums.data(), peer::sum_by_key(count, first_keys.data(), sums.data(), keys.data(),
                                           samples().data()));
      });
}

FERRY_RACE(5, argmin);
FERRY_RACE(5, summary);
FERRY_RACE(5, maximum_2d);
FERRY_RACE(5, along_axis)->ArgsProduct({{0, 1}, {16, side}});
FERRY_RACE(5, histogram);
FERRY_RACE(5, reduce_by_key)->Arg(10)->Arg(1000);

}  // namespace ferry_benchmark::reductions
