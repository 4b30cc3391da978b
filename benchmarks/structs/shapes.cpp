// Moving data that is not flat, on the CPU: raw pointers, columns, blocks, ragged rows and maps.
//
// The table of pointers is a class with a `sized` array of them. The graph has singly allocated
// nodes, each with eight pointers to random others, and each of those costs a look-up at a random
// place in memory. Its peak memory includes the graph itself.
//
// The map has 64-bit keys, and half of those looked up are there. The host's find and the loops by
// hand use both threads. An adapted map holds sorted keys. It finds evenly spread integers by
// interpolation, and others, such as keys that crowd towards zero, by a binary search. A
// ferry::hash_map finds any plain key in constant time.
#include <malloc.h>

#include <ferry/ferry.hpp>
#include <fstream>
#include <memory>
#include <optional>
#include <random>
#include <unordered_map>
#include <vector>

#include "../kernels/race.hpp"

namespace shapes {

using ferry::index_t;
using ferry_benchmark::race;
constexpr ferry::cpu_backend cpu{};

// A Link is a raw pointer, or an offset of the same size.
template <class Link, class T>
Link link_to(T* target, index_t offset) {
  if constexpr (std::is_pointer_v<Link>) {
    return target;
  } else {
    return offset;
  }
}

// A class in the style of C, with one link to each value.
template <class Link>
struct Table {
  index_t count = 0;
  double* values = nullptr;
  Link* links = nullptr;
};
FERRY_CLASS(Table, count, sized(values, count), sized(links, count));

template <class Link>
struct TableData {
  std::vector<double> values;
  std::vector<Link> links;
  Table<Link> sent;

  explicit TableData(index_t count) : values(count), links(count) {
    for (index_t i = 0; i < count; ++i) links[i] = link_to<Link>(&values[i * 7 % count], i);
    sent = {count, values.data(), links.data()};
  }
};

// A graph whose nodes are allocated singly, and have eight edges each to random others.
template <class Pointers>
struct Node {
  double weight = 0;
  std::vector<std::conditional_t<Pointers::value, Node*, index_t>> edges;
};
FERRY_CLASS(Node, weight, edges);

template <class Pointers>
struct Graph {
  std::vector<std::unique_ptr<Node<Pointers>>> nodes;
};
FERRY_CLASS(Graph, nodes);

template <class Pointers>
struct GraphData {
  Graph<Pointers> sent;

  explicit GraphData(index_t edges) {
    std::mt19937 random(1);
    sent.nodes.resize(edges / 8);
    for (auto& node : sent.nodes) node = std::make_unique<Node<Pointers>>();
    for (auto& node : sent.nodes) {
      node->edges.resize(8);
      for (auto& edge : node->edges) {
        const auto other = static_cast<index_t>(random() % sent.nodes.size());
        edge = link_to<std::remove_cvref_t<decltype(edge)>>(sent.nodes[other].get(), other);
      }
    }
  }
};

template <class WithPointers, class WithOffsets>
void race_links(benchmark::State& state) {
  const WithPointers pointers(state.range(0));
  const WithOffsets offsets(state.range(0));
  std::optional<decltype(ferry::adapt(cpu, pointers.sent))> first;
  std::optional<decltype(ferry::adapt(cpu, offsets.sent))> second;
  race(state, {2, [&] { first.reset(), second.reset(); }, [&] { return first || second; }},
       {{"pointers", [&] { first = ferry::adapt(cpu, pointers.sent); }},
        {"offsets", [&] { second = ferry::adapt(cpu, offsets.sent); }}});
}

void table_of_pointers(benchmark::State& state) {
  race_links<TableData<double*>, TableData<index_t>>(state);
}
FERRY_RACE(5, table_of_pointers)->Arg(1'000'000)->Arg(10'000'000);

void graph_of_pointers(benchmark::State& state) {
  race_links<GraphData<std::true_type>, GraphData<std::false_type>>(state);
}
FERRY_RACE(3, graph_of_pointers)->Arg(1'000'000)->Arg(10'000'000);

double megabytes_in_status(const std::string& field) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != field) continue;
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024 / 1e6;
}

// The peak of the resident memory, with the host's graph in it, over that graph's size.
void graph_memory(benchmark::State& state) {
  while (state.KeepRunning()) {
    ferry::release_cached_memory(cpu);
    malloc_trim(0);
    std::ofstream("/proc/self/clear_refs") << "5";  // resets the peak
    const double before = megabytes_in_status("VmRSS:");
    const GraphData<std::true_type> graph(state.range(0));
    const double size = megabytes_in_status("VmRSS:") - before;
    const auto sent = ferry::adapt(cpu, graph.sent);
    state.counters["graph_MB"] = size;
    state.counters["ratio"] = (megabytes_in_status("VmHWM:") - before) / size;
  }
}
BENCHMARK(graph_memory)->Iterations(1)->Arg(1'200'000)->Arg(12'000'000);

// Copies `columns` columns of each row between two matrices, beside the same loop in OpenMP.
template <index_t Rows, index_t Width, index_t Columns>
void part_of_matrix(benchmark::State& state) {
  auto from = ferry::ones<float>(cpu, Rows, Width);
  auto to = ferry::zeros<float>(cpu, Rows, Width);
  float* const out = to.data();
  const float* const in = from.data();
  float& last = out[(Rows - 1) * Width + Columns];
  const auto with_ferry = [&] {
    if constexpr (Columns == 1) {
      ferry::copy(to.column(1), from.column(2));
    } else {
      ferry::copy(to.block({0, 1}, {Rows, Columns}), from.block({0, 2}, {Rows, Columns}));
    }
  };
  const auto by_hand = [&] {
#pragma omp parallel for
    for (index_t i = 0; i < Rows; ++i) {
      for (index_t j = 0; j < Columns; ++j) out[i * Width + j + 1] = in[i * Width + j + 2];
    }
  };
  race(state, {5, [&] { last = 0; }, [&] { return last == 1; }},
       {{"ferry", with_ferry}, {"openmp", by_hand}});
}
FERRY_RACE(7, part_of_matrix<1'000'000, 4, 1>);
FERRY_RACE(7, part_of_matrix<4000, 1000, 1>);
FERRY_RACE(7, part_of_matrix<2000, 2000, 1000>);
FERRY_RACE(7, part_of_matrix<500'000, 8, 3>);

using ragged = std::vector<std::vector<int>>;

void million_rows_in(benchmark::State& state) {
  ragged rows(1'000'000);
  for (int i = 0; i < 1'000'000; ++i) rows[i].assign(1 + i % 7, i);
  auto kept = ferry::adapt(cpu, rows);
  decltype(kept) fresh;
  race(state,
       {3, [&] { fresh = {}, kept[999'999][0] = 0; },
        [&] { return (fresh.empty() ? kept : fresh)[999'999][0] == 999'999; }},
       {{"copy", [&] { ferry::copy(kept, rows); }},
        {"adapt", [&] { fresh = ferry::adapt(cpu, rows); }}});
}
FERRY_RACE(7, million_rows_in);

using number_map = std::unordered_map<std::uint64_t, int>;

// The keys are random bits, shifted right by up to `skew` places. Half of them enter the map.
std::vector<std::uint64_t> fill_with_half(number_map& map, index_t count, index_t skew) {
  std::mt19937_64 random(1);
  std::vector<std::uint64_t> keys(2 * count);
  for (std::uint64_t& key : keys) key = random(), key >>= random() % (skew + 1);
  for (index_t i = 0; i < count; ++i) map[keys[i]] = 1;
  std::shuffle(keys.begin(), keys.end(), random);
  return keys;
}

void adapt_map(benchmark::State& state) {
  number_map map;
  fill_with_half(map, state.range(0), 0);
  std::optional<decltype(ferry::adapt(cpu, map))> sent;
  std::optional<number_map> copied;
  race(state, {2, [&] { sent.reset(), copied.reset(); }, [&] { return sent || copied; }},
       {{"ferry", [&] { sent = ferry::adapt(cpu, map); }}, {"copy", [&] { copied = map; }}});
}
FERRY_RACE(3, adapt_map)->Arg(20'000)->Arg(1'000'000);

FERRY_KERNEL(look_up, index_t i, const auto& map, const auto& keys, auto& found) {
  const auto entry = map.find(keys[i]);
  found[i] = entry != map.end() ? entry->second : 0;
}

void find_in_map(benchmark::State& state) {
  number_map map;
  const auto keys = fill_with_half(map, state.range(0), state.range(1));
  const index_t count = std::ssize(keys);
  const auto sent = ferry::adapt(cpu, map);
  const auto sent_keys = ferry::adapt(cpu, keys);
  auto found = ferry::zeros<int>(cpu, count);
  const auto by_hand = [&] {
#pragma omp parallel for
    for (index_t i = 0; i < count; ++i) look_up(i, map, keys, found);
  };
  by_hand();
  const std::vector<int> expected = ferry::to_host(found);
  race(state,
       {3, [&] { std::fill(found.begin(), found.end(), 2); },
        [&] { return ferry::to_host(found) == expected; }},
       {{"ferry", [&] { ferry::launch(look_up, count, sent, sent_keys, found); }},
        {"unordered_map", by_hand}});
}
FERRY_RACE(3, find_in_map)->ArgNames({"", "skew"})->ArgsProduct({{20'000, 1'000'000}, {0, 32}});

}  // namespace shapes
