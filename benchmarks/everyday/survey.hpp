// Races a call against the obvious loop, on one thread and on all. Times are for one call.
#pragma once

#include <numeric>

#include "contest.hpp"

namespace ferry_benchmark {

inline constexpr ferry::cpu_backend cpu{};

inline constexpr auto small_and_large = [](auto* race) { race->Arg(1000)->Arg(1'000'000); };

template <class F>
[[gnu::noinline]] void loop(bool threads, index_t count, const F f) {
  if (threads) {
#pragma omp parallel for simd firstprivate(f)
    for (index_t i = 0; i < count; ++i) f(i);
  } else {
#pragma omp simd
    for (index_t i = 0; i < count; ++i) f(i);
  }
}

template <class T, class F>
[[gnu::noinline]] T sum_of(bool threads, index_t count, const F f) {
  T sum = 0;
  if (threads) {
#pragma omp parallel for simd firstprivate(f) reduction(+ : sum)
    for (index_t i = 0; i < count; ++i) sum += f(i);
  } else {
#pragma omp simd reduction(+ : sum)
    for (index_t i = 0; i < count; ++i) sum += f(i);
  }
  return sum;
}

// A number, or an array of numbers, that every contender writes.
struct outcome {
  template <class T>
  outcome(T& x) {
    const auto numbers = [&x] {
      if constexpr (std::is_arithmetic_v<T>) {
        return std::span(&x, 1);
      } else {
        return std::span(x.data(), static_cast<std::size_t>(x.size()));
      }
    };
    clear = [numbers] { std::ranges::fill(numbers(), 0); };
    checksum = [numbers] {
      double sum = 0;
      index_t place = 0;
      for (const auto number : numbers()) sum += static_cast<double>(number * (1 + place++ % 7));
      return sum;
    };
  }

  std::function<void()> clear;
  std::function<double()> checksum;
};

// `work` counts a call's cheap steps, and sets how many calls are timed together.
inline void beside(benchmark::State& state, index_t work, const outcome& result,
                   const std::function<void()>& ours, std::vector<contender> contenders) {
  const index_t calls = std::clamp<index_t>(1'000'000 / work, 1, 200);
  contenders.insert(contenders.begin(), {"ferry", ours});
  result.clear();
  contenders.back().run();
  const double expected = result.checksum();
  result.clear();
  for (contender& each : contenders) {
    each.run = [calls, once = each.run] {
      for (index_t call = 0; call < calls; ++call) once();
    };
  }
  const auto is_right = [&] {
    const double found = result.checksum();
    result.clear();
    return expected != 0 && std::abs(found - expected) <= 1e-4 * std::abs(expected);
  };
  race(state, {9, [] {}, is_right}, contenders);
  for (const contender& each : contenders) {
    const double milliseconds = state.counters[each.name + "_ms"];
    state.counters.erase(each.name + "_ms");
    state.counters[each.name + "_ns"] = 1e6 * milliseconds / static_cast<double>(calls);
  }
}

// `by_hand(threads)` is the peer.
template <class Peer>
void beside_both(benchmark::State& state, index_t work, const outcome& result,
                 const std::function<void()>& ours, const Peer& by_hand) {
  beside(state, work, result, ours,
         {{"loop", [&] { by_hand(false); }}, {"openmp", [&] { by_hand(true); }}});
}

// The peer calls item(i) for each i below `count`.
template <class Item>
void beside_loops(benchmark::State& state, index_t work, const outcome& result,
                  const std::function<void()>& ours, index_t count, const Item& item) {
  beside_both(state, work, result, ours, [&](bool threads) { loop(threads, count, item); });
}

using ints = std::vector<int>;
using array = ferry::array<int, ferry::cpu_backend>;

// `in` is a random order of 0 to n - 1.
struct inputs {
  explicit inputs(benchmark::State& running) : state(running) {
    std::iota(host.begin(), host.end(), 0);
    std::shuffle(host.begin(), host.end(), std::mt19937(3));
    ferry::copy(in, host);
  }

  // `ours` writes `out`, as item(i, out, in) for each i does.
  void each(const std::function<void()>& ours, auto item) {
    beside_loops(state, n, out, ours, n, [item, to = to, at = at](index_t i) { item(i, to, at); });
  }
  // `ours` returns the sum of term(in[i]).
  void summing(const std::function<index_t()>& ours, auto term) {
    const auto by_hand = [&](bool threads) {
      total = sum_of<index_t>(threads, n, [term, at = at](index_t i) { return term(at[i]); });
    };
    beside_both(state, n, total, [&] { total = ours(); }, by_hand);
  }
  // The obvious peer has one thread.
  void serial(const outcome& result, const std::function<void()>& ours,
              const std::function<void()>& theirs, index_t steps = 1) {
    beside(state, steps * n, result, ours, {{"loop", theirs}});
  }

  benchmark::State& state;
  index_t n = state.range(0);
  ints host = ints(static_cast<std::size_t>(n));
  array in = ferry::allocate<int>(cpu, n);
  array out = ferry::allocate<int>(cpu, n);
  const int* at = in.data();
  int* to = out.data();
  index_t total = 0;
};

#define FERRY_SURVEY(name)                                         \
  struct name##_race : inputs {                                    \
    using inputs::inputs;                                          \
    void run();                                                    \
  };                                                               \
  void name(benchmark::State& state) { name##_race(state).run(); } \
  FERRY_RACE(5, name)->Apply(small_and_large);                     \
  void name##_race::run()

inline constexpr auto copied = [](index_t i, int* to, const int* at) { to[i] = at[i]; };

}  // namespace ferry_benchmark
