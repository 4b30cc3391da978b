// ferry::hash_map beside Kokkos::UnorderedMap on OpenMP.
//
// The maps have room for just their 64-bit keys, and half of the keys that are looked up are there.
#include <Kokkos_Core.hpp>
#include <Kokkos_UnorderedMap.hpp>
#include <cstdint>
#include <ferry/ferry.hpp>
#include <random>

#include "../kernels/race.hpp"

namespace ferry_benchmark {
namespace {

using ferry::index_t;
using Policy = Kokkos::RangePolicy<Kokkos::OpenMP, Kokkos::IndexType<index_t>>;
using key = std::uint64_t;

FERRY_KERNEL(insert, index_t i, auto& map, const auto& keys) { map.insert(keys[i], 1); }

FERRY_KERNEL(look_up, index_t i, const auto& map, const auto& keys) {
  const auto found = map.find(keys[i]);
  return found ? found->second : 0;
}

// Both maps have room for the first half of the keys, which are distinct.
struct map_problem {
  index_t count;
  std::vector<key> keys = std::vector<key>(2 * count);
  ferry::hash_map<key, int, ferry::cpu_backend> ours =
      ferry::make_hash_map<key, int>(ferry::cpu_backend{}, count);
  Kokkos::UnorderedMap<key, int, Kokkos::OpenMP> theirs{static_cast<std::uint32_t>(count)};

  explicit map_problem(index_t inserted) : count(inserted) {
    std::ranges::generate(keys, std::mt19937_64(1));
  }

  void fill_ours() { ferry::launch(insert, count, ours, keys); }
  void fill_theirs() {
    Kokkos::parallel_for(Policy(0, count),
                         [map = theirs, all = keys.data()](index_t i) { map.insert(all[i], 1); });
  }
};

void hash_insert(benchmark::State& state) {
  map_problem p(state.range(0));
  race(state,
       {5, [&] { p.ours.clear(), p.theirs.clear(); },
        [&] { return p.ours.size() + p.theirs.size() == p.count; }},
       {{"ferry", [&] { p.fill_ours(); }}, {"kokkos", [&] { p.fill_theirs(); }}});
}
FERRY_RACE(11, hash_insert)->Arg(20'000)->Arg(2'000'000);

// Half of the keys are there, in a random order.
void hash_find(benchmark::State& state) {
  map_problem p(state.range(0));
  p.fill_ours();
  p.fill_theirs();
  std::ranges::shuffle(p.keys, std::mt19937(2));
  const Kokkos::UnorderedMap<const key, const int, Kokkos::OpenMP> read_only = p.theirs;
  const auto item = [read_only, all = p.keys.data()](index_t i, int& sum) {
    const std::uint32_t place = read_only.find(all[i]);
    if (read_only.valid_at(place)) sum += read_only.value_at(place);
  };
  int found = 0;
  race(state, {5, [&] { found = 0; }, [&] { return found == p.count; }},
       {{"ferry",
         [&] {
           found = ferry::launch_reduce(look_up, 2 * p.count, 0, std::plus<>{}, p.ours, p.keys);
         }},
        {"kokkos", [&] { Kokkos::parallel_reduce(Policy(0, 2 * p.count), item, found); }}});
}
FERRY_RACE(11, hash_find)->Arg(20'000)->Arg(2'000'000);

}  // namespace
}  // namespace ferry_benchmark
