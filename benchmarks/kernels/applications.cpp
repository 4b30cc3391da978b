// What whole applications use, on the CPU: any_backend, lists and summed.
//
// The list's peer appends to a vector for each thread and joins them afterwards. Those vectors keep
// their memory from run to run.
#include <omp.h>

#include <cstdint>
#include <ferry/ferry.hpp>
#include <random>

#include "race.hpp"

namespace {

using ferry::index_t;
using ferry_benchmark::race;

constexpr ferry::cpu_backend cpu{};
constexpr index_t items = 4'000'000;

std::vector<int> random_below(int limit) {
  std::mt19937 random(1);
  std::vector<int> values(items);
  for (int& value : values) value = static_cast<int>(random() % limit);
  return values;
}

FERRY_KERNEL(increment, index_t i, auto& values) { values[i] += 1; }

// Times are for 1000 launches.
void any_backend_64_items(benchmark::State& state) {
  auto chosen = ferry::zeros<int>(ferry::any_backend("cpu"), 64);
  auto typed = ferry::zeros<int>(cpu, 64);
  const auto thousand = [](auto& values) {
    return [&values] {
      for (int k = 0; k < 1000; ++k) ferry::launch(increment, values.size(), values);
    };
  };
  race(state,
       {9, [&] { ferry::fill(chosen, 0), ferry::fill(typed, 0); },
        [&] { return ferry::sum(chosen) + ferry::sum(typed) == 64'000; }},
       {{"ferry", thousand(chosen)}, {"typed", thousand(typed)}});
}
FERRY_RACE(41, any_backend_64_items);

FERRY_KERNEL(keep_below, index_t i, auto& kept, const auto& values, int limit) {
  if (values[i] < limit) kept.push_back(values[i]);
}

// Each thread's vector and the joined array keep their memory from run to run, as the list does.
[[gnu::noinline]] index_t keep_by_hand(int* joined, std::vector<std::vector<int>>& spares,
                                       const int* values, int limit) {
  index_t size = 0;
#pragma omp parallel
  {
    std::vector<int> own = std::move(spares[omp_get_thread_num()]);
    own.clear();
#pragma omp for nowait
    for (index_t i = 0; i < items; ++i) {
      if (values[i] < limit) own.push_back(values[i]);
    }
    index_t start = 0;
#pragma omp atomic capture
    {
      start = size;
      size += std::ssize(own);
    }
    std::copy(own.begin(), own.end(), joined + start);
    spares[omp_get_thread_num()] = std::move(own);
  }
  return size;
}

// The argument is the percentage of items that append.
void append(benchmark::State& state) {
  const std::vector<int> values = random_below(100);
  const auto limit = static_cast<int>(state.range(0));
  const auto expected = std::ranges::count_if(values, [&](int value) { return value < limit; });
  auto list = ferry::make_list<int>(cpu, items);
  std::vector<int> joined(items);
  std::vector<std::vector<int>> spares(omp_get_max_threads());
  index_t size = 0;
  race(state, {5, [&] { list.clear(), size = 0; }, [&] { return list.size() + size == expected; }},
       {{"ferry", [&] { ferry::launch(keep_below, items, list, values, limit); }},
        {"vectors", [&] { size = keep_by_hand(joined.data(), spares, values.data(), limit); }}});
}
FERRY_RACE(21, append)->Arg(1)->Arg(50)->Arg(100);

constexpr int bins = 4096;

FERRY_KERNEL(deposit, index_t i, auto& sums, const auto& places, const auto& weights) {
  ferry::atomic_add(sums[places[i]], weights[i]);
}

[[gnu::noinline]] void deposit_by_hand(float* sums, const int* places, const float* weights) {
#pragma omp parallel for reduction(+ : sums[ : bins])
  for (index_t i = 0; i < items; ++i) sums[places[i]] += weights[i];
}

void summed(benchmark::State& state) {
  const std::vector<int> places = random_below(bins);
  const std::vector<float> weights(items, 0.5F);
  std::vector<float> sums(bins);
  race(state, {9, [&] { ferry::fill(sums, 0.0F); }, [&] { return 2 * ferry::sum(sums) == items; }},
       {{"ferry", [&] { ferry::launch(deposit, items, ferry::summed(sums), places, weights); }},
        {"openmp", [&] { deposit_by_hand(sums.data(), places.data(), weights.data()); }}});
}
FERRY_RACE(21, summed);

}  // namespace
