// The algorithms on the CPU, beside Thrust on OpenMP and on TBB, and beside std::sort.
//
// Thrust has an allocator that reuses its temporary memory. The inputs partly stay in a cache of 32
// MB, and the values of sort_by_key have 32 bits.
#include <thrust/copy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/system/omp/execution_policy.h>
#include <thrust/system/tbb/execution_policy.h>
#include <thrust/unique.h>

#include <tbb/global_control.h>
#include <algorithm>
#include <cstdint>
#include <ferry/ferry.hpp>
#include <numeric>

#include "race.hpp"

namespace {

using ferry::index_t;
using ferry_benchmark::contender;
using ferry_benchmark::race;
using key = std::uint32_t;

constexpr ferry::cpu_backend cpu{};
constexpr index_t count = 10'000'000;

// Thrust's temporary arrays come from Ferry's heap too, which spares it their page faults.
struct reusing_allocator {
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) {
    return static_cast<char*>(ferry::detail::allocate_on_host(static_cast<std::size_t>(bytes), 64));
  }
  void deallocate(char* data, std::size_t bytes) {
    ferry::detail::release_on_host(data, bytes, 64);
  }
};

template <class WithThrust>
std::vector<contender> against_thrust(const std::function<void()>& with_ferry,
                                      WithThrust with_thrust) {
  static const tbb::global_control same_threads(
      tbb::global_control::max_allowed_parallelism,
      static_cast<std::size_t>(ferry::detail::thread_limit()));
  static reusing_allocator allocator;
  return {{"ferry", with_ferry},
          {"thrust_omp", [=] { with_thrust(thrust::omp::par(allocator)); }},
          {"thrust_tbb", [=] { with_thrust(thrust::tbb::par(allocator)); }}};
}

FERRY_KERNEL(draw, index_t i, auto& keys, key mask) {
  keys[i] = ferry::random_stream(1, i)() & mask;
}

auto random_keys(key mask = UINT32_MAX) {
  auto keys = ferry::allocate<key>(cpu, count);
  ferry::launch(draw, count, keys, mask);
  return keys;
}

void reduce_keys(benchmark::State& state) {
  const auto in = random_keys();
  const key expected = std::accumulate(in.begin(), in.end(), key{0});
  key total = 0;
  race(state, {15, [&] { total = 0; }, [&] { return total == expected; }},
       against_thrust([&] { total = ferry::reduce(in, key{0}); },
                      [&](auto policy) { total = thrust::reduce(policy, in.begin(), in.end()); }));
}
FERRY_RACE(15, reduce_keys);

void reduce_floats(benchmark::State& state) {
  const auto in = ferry::ones<float>(cpu, count);
  float total = 0;
  race(state, {9, [&] { total = 0; }, [&] { return total == count; }},
       against_thrust([&] { total = ferry::sum(in); },
                      [&](auto policy) { total = thrust::reduce(policy, in.begin(), in.end()); }));
}
FERRY_RACE(9, reduce_floats);

void scan_keys(benchmark::State& state) {
  const auto in = random_keys();
  const key expected = std::accumulate(in.begin(), in.end() - 1, key{0});
  auto out = ferry::zeros<key>(cpu, count);
  race(state, {7, [&] { out[count - 1] = 0; }, [&] { return out[count - 1] == expected; }},
       against_thrust([&] { ferry::exclusive_scan(out, in); },
                      [&](auto policy) {
                        thrust::exclusive_scan(policy, in.begin(), in.end(), out.begin());
                      }));
}
FERRY_RACE(11, scan_keys);

// Here and in `unique` half the keys stay. Ferry allocates its result; Thrust is given one.
void copy_if_keys(benchmark::State& state) {
  const auto in = random_keys();
  const auto is_odd = [](key k) { return k % 2 != 0; };
  const index_t expected = std::count_if(in.begin(), in.end(), is_odd);
  auto out = ferry::zeros<key>(cpu, count);
  index_t kept = 0;
  race(state, {3, [&] { kept = 0; }, [&] { return kept == expected; }},
       against_thrust([&] { kept = ferry::copy_if(in, is_odd).size(); },
                      [&](auto policy) {
                        kept = thrust::copy_if(policy, in.begin(), in.end(), out.begin(), is_odd) -
                               out.begin();
                      }));
}
FERRY_RACE(5, copy_if_keys);

void unique_keys(benchmark::State& state) {
  const auto in = random_keys(1);
  auto out = ferry::zeros<key>(cpu, count);
  const index_t expected = std::unique_copy(in.begin(), in.end(), out.begin()) - out.begin();
  index_t kept = 0;
  race(state, {3, [&] { kept = 0; }, [&] { return kept == expected; }},
       against_thrust([&] { kept = ferry::unique(in).size(); },
                      [&](auto policy) {
                        kept = thrust::unique_copy(policy, in.begin(), in.end(), out.begin()) -
                               out.begin();
                      }));
}
FERRY_RACE(5, unique_keys);

struct sort_input {
  ferry::array<key, ferry::cpu_backend> given = random_keys();
  ferry::array<key, ferry::cpu_backend> keys = ferry::clone(given);

  ferry_benchmark::race_rules rules() {
    return {1, [this] { ferry::copy(keys, given); },
            [this] { return std::is_sorted(keys.begin(), keys.end()); }};
  }
};

void sort_keys(benchmark::State& state) {
  sort_input in;
  race(state, in.rules(),
       against_thrust([&] { ferry::sort(in.keys); },
                      [&](auto policy) { thrust::sort(policy, in.keys.begin(), in.keys.end()); }));
}
FERRY_RACE(5, sort_keys);

void sort_pairs(benchmark::State& state) {
  sort_input in;
  auto values = ferry::zeros<key>(cpu, count);
  race(state, in.rules(),
       against_thrust([&] { ferry::sort_by_key(in.keys, values); },
                      [&](auto policy) {
                        thrust::sort_by_key(policy, in.keys.begin(), in.keys.end(), values.begin());
                      }));
}
FERRY_RACE(5, sort_pairs);

void sort_with_comparison(benchmark::State& state) {
  sort_input in;
  const auto less = [](key a, key b) { return a < b; };
  race(state, in.rules(),
       against_thrust(
           [&] { ferry::sort(in.keys, less); },
           [&](auto policy) { thrust::sort(policy, in.keys.begin(), in.keys.end(), less); }));
}
FERRY_RACE(3, sort_with_comparison);

void sort_keys_beside_std(benchmark::State& state) {
  sort_input in;
  race(state, in.rules(),
       {{"ferry", [&] { ferry::sort(in.keys); }},
        {"std", [&] { std::sort(in.keys.begin(), in.keys.end()); }}});
}
FERRY_RACE(3, sort_keys_beside_std);

}  // namespace
