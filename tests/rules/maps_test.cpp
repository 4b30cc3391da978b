// A kernel meets and finds a map's keys by the map's own comparator.
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "support/backends.hpp"

namespace maps_test {
using ferry::index_t;
using namespace ferry_test;
using ints = std::vector<int>;

// It has no operators.
struct Cell {
  int x, y;
};
struct ByColumn {
  FERRY_FN bool operator()(const Cell& a, const Cell& b) const { return a.y < b.y; }
};
struct LastDigit {
  std::size_t operator()(int x) const { return static_cast<std::size_t>(x % 10); }
  FERRY_FN bool operator()(int a, int b) const { return a % 10 == b % 10; }
};
struct Direction {
  bool descending = false;
  bool operator()(int a, int b) const { return descending ? b < a : a < b; }
};

struct Tables {
  std::multimap<int, int, std::greater<>> bids;
  std::map<std::string, int, std::greater<>> names;
  std::map<Cell, int, ByColumn> cells;
  std::unordered_map<int, int, LastDigit, LastDigit> digits;
  std::map<int, int, Direction> directed;
};
FERRY_STRUCT(Tables, bids, names, cells, digits, directed);

FERRY_KERNEL(number_entries, index_t, auto& x) {
  int next = 0;
  for (auto& [key, value] : x.bids) value = next++;
  for (auto& [key, value] : x.names) value = next++;
  for (auto& [key, value] : x.directed) value = next++;
  x.cells.at({7, 2}) = x.names.at("a");
  x.digits.at(23) = static_cast<int>(x.bids.count(9));
}

template <class Map>
ints values_of(const Map& map) {
  ints values;
  for (const auto& entry : map) values.push_back(entry.second);
  return values;
}

TEST(Maps, KeepTheirOwnOrderAndEqualityInKernels) {
  on_each_backend([](auto backend) {
    Tables x{{{1, 0}, {9, 0}, {9, 0}},
             {{"a", 0}, {"b", 0}},
             {{{1, 2}, 0}, {{2, 1}, 0}},
             {{13, 0}, {4, 0}},
             std::map<int, int, Direction>({{1, 0}, {2, 0}}, Direction{true})};
    auto sent = ferry::adapt(backend, x);
    ferry::launch(number_entries, 1, sent);
    ferry::copy(x, sent);
    EXPECT_EQ(values_of(x.bids), (ints{0, 1, 2}));
    EXPECT_EQ(values_of(x.names), (ints{3, 4}));
    EXPECT_EQ(values_of(x.directed), (ints{5, 6}));
    EXPECT_EQ(values_of(x.cells), (ints{0, 4}));
    EXPECT_EQ(x.digits.at(3), 2);
  });
}

TEST(Maps, AreCopiedBetweenComparatorsWithEqualKeysInTheirOrder) {
  const std::multimap<std::string, int> rising{{"", 0}, {"a", 1}, {"a", 2}, {"b", 3}, {"b", 4}};
  std::multimap<std::string, int, std::greater<>> falling;
  ferry::copy(falling, ferry::adapt(ferry::checked_backend{}, rising));
  EXPECT_EQ(values_of(falling), (ints{3, 4, 1, 2, 0}));
}

}  // namespace maps_test
