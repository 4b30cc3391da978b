// Moving data on the CPU, beside the standard library's copies. Freeing a result is not timed.
//
// A short row holds 1 to 7 ints. memcpy writes to memory that has been touched, and adapt reuses
// freed memory unless the benchmark's `reuse` is 0. ferry::copy lists and checks every write before
// it makes one, so that a failure changes nothing.
#include <malloc.h>

#include <cstring>
#include <ferry/ferry.hpp>
#include <optional>
#include <vector>

#include "../kernels/race.hpp"

namespace {

using ferry::index_t;
using ferry_benchmark::race;
using ragged = std::vector<std::vector<int>>;
constexpr ferry::cpu_backend cpu{};

ragged short_rows(int count) {
  ragged rows(count);
  for (int i = 0; i < count; ++i) rows[i].assign(1 + i % 7, i);
  return rows;
}

// With the argument 0, both give their freed memory back before each run, as in a first call.
void million_rows(benchmark::State& state) {
  const ragged rows = short_rows(1'000'000);
  ferry::adapted_t<ragged, ferry::cpu_backend> packed;
  std::optional<ragged> copied;
  const auto release = [&] {
    packed = {};
    copied.reset();
    if (state.range(0) == 0) {
      ferry::release_cached_memory(cpu);
      malloc_trim(0);
    }
  };
  race(state,
       {3, release, [&] { return (copied ? copied->back()[0] : packed[999'999][0]) == 999'999; }},
       {{"ferry", [&] { packed = ferry::adapt(cpu, rows); }}, {"vector", [&] { copied = rows; }}});
}
FERRY_RACE(9, million_rows)->ArgName("reuse")->Arg(0)->Arg(1);

// Into rows that have their shapes, as the peer's assignment is.
void million_rows_back(benchmark::State& state) {
  const ragged rows = short_rows(1'000'000);
  const auto packed = ferry::adapt(cpu, rows);
  ragged target = rows;
  race(state, {3, [&] { target.back()[0] = 0; }, [&] { return target.back()[0] == 999'999; }},
       {{"ferry", [&] { ferry::copy(target, packed); }}, {"vector", [&] { target = rows; }}});
}
FERRY_RACE(9, million_rows_back);

void million_rows_to_host(benchmark::State& state) {
  const ragged rows = short_rows(1'000'000);
  const auto packed = ferry::adapt(cpu, rows);
  ragged target;
  race(state, {3, [&] { target = ragged(); }, [&] { return target.back()[0] == 999'999; }},
       {{"ferry", [&] { target = ferry::to_host(packed); }}, {"vector", [&] { target = rows; }}});
}
FERRY_RACE(9, million_rows_to_host);

void clone_of_rows(benchmark::State& state) {
  const ragged rows = short_rows(300'000);
  std::vector<int> offsets{0}, values;
  for (const auto& row : rows) {
    values.insert(values.end(), row.begin(), row.end());
    offsets.push_back(static_cast<int>(values.size()));
  }
  const auto packed = ferry::adapt(cpu, rows);
  const auto flat = ferry::adapt(cpu, std::pair{offsets, values});
  ferry::adapted_t<ragged, ferry::cpu_backend> cloned;
  ferry::array<int, ferry::cpu_backend> cloned_offsets, cloned_values;
  const auto last = [&] { return cloned.empty() ? cloned_values.end()[-1] : cloned[299'999][0]; };
  race(state,
       {3, [&] { cloned = {}, cloned_offsets = cloned_values = {}; },
        [&] { return last() == 299'999; }},
       {{"ferry", [&] { cloned = ferry::clone(packed); }},
        {"offsets", [&] {
           cloned_offsets = ferry::clone(flat.first), cloned_values = ferry::clone(flat.second);
         }}});
}
FERRY_RACE(15, clone_of_rows);

void ten_times_the_rows(benchmark::State& state) {
  const ragged few = short_rows(1'000'000);
  const ragged many = short_rows(10'000'000);
  ferry::adapted_t<ragged, ferry::cpu_backend> packed;
  const auto bytes = [&](const ragged& rows) {
    packed = ferry::adapt(cpu, rows);
    return static_cast<double>(ferry::stats(cpu).live_bytes);
  };
  state.counters["bytes_ratio"] = bytes(many) / bytes(few);
  race(state, {3, [&] { packed = {}; }, [&] { return packed[999'999][0] == 999'999; }},
       {{"many", [&] { packed = ferry::adapt(cpu, many); }},
        {"few", [&] { packed = ferry::adapt(cpu, few); }}});
}
FERRY_RACE(7, ten_times_the_rows);

enum class direction { adapt, copy_back, to_host };

// 128 MiB. The peer is memcpy into memory that is already touched, except beside to_host, which
// must make a new vector: there it is the vector's copy constructor.
template <direction Direction>
void flat(benchmark::State& state) {
  const std::vector<float> source(std::size_t{32} << 20, 1);
  const auto adapted = ferry::adapt(cpu, source);
  std::vector<float> target(source.size());
  ferry::array<float, ferry::cpu_backend> result;
  const auto reset = [&] {
    result = {};
    if (Direction == direction::to_host) {
      target = std::vector<float>();
    } else {
      target.back() = 0;
    }
  };
  const auto with_ferry = [&] {
    if (Direction == direction::adapt) result = ferry::adapt(cpu, source);
    if (Direction == direction::copy_back) ferry::copy(target, adapted);
    if (Direction == direction::to_host) target = ferry::to_host(adapted);
  };
  const auto with_memcpy = [&] {
    if (Direction == direction::to_host) {
      target = source;
    } else {
      std::memcpy(target.data(), source.data(), source.size() * sizeof(float));
    }
  };
  race(state, {3, reset, [&] { return (result.empty() ? target.back() : result.end()[-1]) == 1; }},
       {{"ferry", with_ferry}, {"memcpy", with_memcpy}});
}
FERRY_RACE(7, flat<direction::adapt>);
FERRY_RACE(7, flat<direction::copy_back>);
FERRY_RACE(7, flat<direction::to_host>);

}  // namespace
