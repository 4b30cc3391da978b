// Data that is long enough for the paths that work by batches and on several threads.
#include <ferry/ferry.hpp>
#include <map>
#include <memory>
#include <random>
#include <unordered_map>
#include <vector>

#include "support/backends.hpp"

namespace bulk_test {
using namespace ferry_test;
using ferry::index_t;
using ints = std::vector<int>;

// Some rows are empty, and one is too long to be packed beside its neighbours.
std::vector<ints> rows_from(int start) {
  std::vector<ints> rows(7000);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t k = 0; k < (i == 3000 ? 1500 : i % 4); ++k) rows[i].push_back(start++);
  }
  return rows;
}

TEST(Bulk, RowsAreCopiedBothWaysOrNotAtAll) {
  on_each_choice([](ferry::any_backend backend) {
    auto sent = ferry::adapt(backend, rows_from(0));
    ferry::copy(sent, rows_from(5));
    auto other = rows_from(9);
    other[6001].swap(other[6002]);  // which keeps the sum of the lengths
    EXPECT_TRUE(mentions(message_of<ferry::shape_mismatch>([&] { ferry::copy(sent, other); }),
                         "[6001] has the shape 1, but the source has 2"));
    const int* const storage = other[1].data();
    other.pop_back();
    ferry::copy(other, sent);
    EXPECT_TRUE(other == rows_from(5));
    EXPECT_EQ(other[1].data(), storage);
  });
}

TEST(Bulk, RowsAreAllReadBeforeAnyIsWritten) {
  std::vector<ints> rows(5000, ints(2));
  for (int i = 0; i < 5000; ++i) rows[i] = {i, -i};
  std::vector<ints> expected(rows.begin(), rows.end() - 1);
  expected.insert(expected.begin(), rows[0]);
  auto sent = ferry::adapt(ferry::cpu_backend{}, rows);
  ferry::copy(sent.slice(1, 4999), sent.slice(0, 4999));
  EXPECT_TRUE(ferry::to_host(sent) == expected);
  std::vector<std::span<const int>> shifted(rows.begin(), rows.end() - 1);
  shifted.insert(shifted.begin(), rows[0]);
  ferry::copy(rows, shifted);
  EXPECT_TRUE(rows == expected);
}

struct Node {
  std::string name;
  std::vector<Node*> edges;
  const char* letter = nullptr;
  const int* end = nullptr;
};
FERRY_CLASS(Node, name, edges, letter, end);

struct Graph {
  std::vector<std::unique_ptr<Node>> nodes;
  ints numbers;
};
FERRY_CLASS(Graph, nodes, numbers);

TEST(Bulk, EveryPointerOfALargeGraphFindsItsTarget) {
  constexpr std::size_t count = 3000;
  Graph graph{std::vector<std::unique_ptr<Node>>(count), ints(9)};
  for (std::size_t i = 0; i < count; ++i) graph.nodes[i * 7 % count] = std::make_unique<Node>();
  const auto edge_of = [](const Graph& in, std::size_t i, std::size_t k) {
    return k == 1 ? nullptr : in.nodes[(i * 31 + k) % count].get();
  };
  for (std::size_t i = 0; i < count; ++i) {
    Node& node = *graph.nodes[i];
    for (std::size_t k = 0; k < i % 5; ++k) node.edges.push_back(edge_of(graph, i, k));
    node.name.assign(2 + i % 30, 'a');
    node.letter = &node.name[1];
    node.end = graph.numbers.data() + i % 10;
  }
  on_each_choice([&](ferry::any_backend backend) {
    const Graph back = ferry::to_host(ferry::adapt(backend, graph));
    int wrong = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const Node& node = *back.nodes[i];
      for (std::size_t k = 0; k < i % 5; ++k) wrong += node.edges[k] != edge_of(back, i, k);
      wrong += node.letter != &node.name[1] || node.end != back.numbers.data() + i % 10;
    }
    EXPECT_EQ(wrong, 0);
    Node stranger;
    Node* const edge = std::exchange(graph.nodes[2904]->edges[2], &stranger);
    EXPECT_TRUE(mentions(message_of<ferry::error>([&] { (void)ferry::adapt(backend, graph); }),
                         "nodes[2904].edges[2] points to memory that does not travel"));
    graph.nodes[2904]->edges[2] = edge;
  });
}

FERRY_KERNEL(first_value, index_t i, const auto& map, const auto& keys, auto& values) {
  const auto entry = map.find(keys[i]);
  values[i] = entry == map.end() ? -1 : entry->second;
}

// The keys are spread over all values, dense, or crowded around zero.
template <class Map>
void expect_all_found() {
  for (const int spread : {0, 1, 2}) {
    std::mt19937_64 random(1);
    Map map;
    std::vector<std::int64_t> keys{INT64_MIN, INT64_MAX};
    for (int i = 0; i < 1500; ++i) {
      const auto bits = static_cast<std::int64_t>(random());
      keys.push_back(spread == 0 ? bits : spread == 1 ? bits % 400 : bits >> (i % 64));
      if (i % 3 != 0) map.emplace(keys.back(), i);
    }
    ints expected;
    for (const std::int64_t key : keys)
      expected.push_back(map.contains(key) ? map.equal_range(key).first->second : -1);
    on_each_choice([&](ferry::any_backend backend) {
      auto values = ferry::zeros<int>(backend, keys.size());
      ferry::launch(first_value, keys.size(), ferry::adapt(backend, map),
                    ferry::adapt(backend, keys), values);
      EXPECT_TRUE(ferry::to_host(values) == expected) << spread;
    });
  }
}

TEST(Bulk, IntegerKeysAreFoundHoweverTheyAreSpread) {
  expect_all_found<std::unordered_map<std::int64_t, int>>();
  expect_all_found<std::multimap<std::int64_t, int>>();
}

}  // namespace bulk_test
