// Ferry's stable sort beside Highway's vqsort, which is not stable and has no threads of its own.
//
// The peer splits the keys at the median of a sample on both threads, and gives each thread one
// side to sort. Each published figure is the median of three runs.
#include <hwy/contrib/sort/vqsort.h>
#include <omp.h>

#include <cstdint>
#include <ferry/ferry.hpp>
#include <random>

#include "../kernels/race.hpp"

namespace ferry_benchmark {
namespace {

constexpr std::size_t key_count = 4'000'000;

// Two threads each split their half in place, at the median of a sample. They then exchange what
// lies on the wrong side, and each sorts one side.
template <class Key>
void split_and_vqsort(Key* keys, const hwy::Sorter (&sorters)[2]) {
  constexpr std::size_t half = key_count / 2;
  std::vector<Key> sample;
  for (std::size_t i = 0; i < key_count; i += 997) sample.push_back(keys[i]);
  const auto middle = sample.begin() + std::ssize(sample) / 2;
  std::nth_element(sample.begin(), middle, sample.end());
  std::size_t lows[2];
#pragma omp parallel num_threads(2)
  {
    const auto side = static_cast<std::size_t>(omp_get_thread_num());
    Key* const own = keys + side * half;
    const Key pivot = *middle;
    std::size_t low = 0;
    for (std::size_t i = 0; i < half; ++i) {
      const Key key = own[i];
      own[i] = own[low];
      own[low] = key;
      low += key < pivot ? 1 : 0;
    }
    lows[side] = low;
#pragma omp barrier
    const std::size_t misplaced = std::min(half - lows[0], lows[1]);
#pragma omp for
    for (std::size_t i = 0; i < misplaced; ++i) {
      std::swap(keys[lows[0] + i], keys[half + lows[1] - misplaced + i]);
    }
    const std::size_t split = lows[0] + lows[1];
    sorters[side](keys + side * split, side == 0 ? split : key_count - split, hwy::SortAscending());
  }
}

template <class Make>
void sort_race(benchmark::State& state, Make make) {
  std::mt19937_64 random(1);
  std::vector<decltype(make(random, 0))> start(key_count);
  for (std::size_t i = 0; i < key_count; ++i) start[i] = make(random, i);
  auto keys = start;
  auto expected = start;
  std::sort(expected.begin(), expected.end());
  const hwy::Sorter sorters[2];
  race(state, {3, [&] { keys = start; }, [&] { return keys == expected; }},
       {{"ferry", [&] { ferry::sort(keys); }},
        {"vqsort", [&] { split_and_vqsort(keys.data(), sorters); }}});
}

#define FERRY_SORT_RACE(name, ...)                                                       \
  void sort_##name(benchmark::State& state) {                                            \
    sort_race(state, []([[maybe_unused]] auto& random, [[maybe_unused]] std::size_t i) { \
      return __VA_ARGS__;                                                                \
    });                                                                                  \
  }                                                                                      \
  FERRY_RACE(5, sort_##name)

FERRY_SORT_RACE(normal_doubles, std::normal_distribution<double>()(random));
FERRY_SORT_RACE(random_64_bits, std::uint64_t{random()});
FERRY_SORT_RACE(random_32_bits, static_cast<std::uint32_t>(random()));
FERRY_SORT_RACE(log_normal_doubles, std::lognormal_distribution<double>(0, 4)(random));
FERRY_SORT_RACE(skewed_64_bits, std::uint64_t{random()} >> random() % 64);
FERRY_SORT_RACE(nearly_sorted, static_cast<double>(random() % 100 == 0 ? random() % key_count : i));
FERRY_SORT_RACE(sixteen_values, static_cast<double>(random() % 16) / 3);

}  // namespace
}  // namespace ferry_benchmark
