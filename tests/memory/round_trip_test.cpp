// What a round trip keeps, and what everyday containers offer, on every back end.
#include <cmath>
#include <deque>
#include <list>
#include <map>
#include <span>
#include <thread>
#include <unordered_map>

#include "support/backends.hpp"

namespace round_trip_test {
using ferry::index_t;
using namespace ferry_test;
using ints = std::vector<int>;
using rows = std::vector<ints>;

struct Line {
  std::span<int> interior;
  ints cells;
};
FERRY_STRUCT(Line, interior, cells);

FERRY_KERNEL(paint, index_t i, auto& line) { line.interior[i] = 7; }

TEST(RoundTrip, KeepsASpanIntoASibling) {
  on_each_backend([](auto backend) {
    Line line{{}, ints(4)};
    line.interior = std::span(line.cells).subspan(1, 2);
    auto sent = ferry::clone(ferry::adapt(backend, line));
    ferry::launch(paint, 2, sent);
    ferry::copy(line, sent);
    EXPECT_EQ(line.cells, (ints{0, 7, 7, 0}));
  });
}

TEST(RoundTrip, CopiesIntoRowsFromTwoThreads) {
  on_each_backend([](auto backend) {
    const rows ones(1, ints(1 << 16, 1));
    for (int round = 0; round < 10; ++round) {
      auto both = ferry::adapt(backend, rows(2, ints(1 << 16)));
      std::thread other([&] { ferry::copy(both.slice(0, 1), ones); });
      ferry::copy(both.slice(1, 1), ones);
      other.join();
      ASSERT_TRUE(ferry::to_host(both) == rows(2, ones[0]));
    }
  });
}

TEST(RoundTrip, CopiesManyScatteredNumbersWithAFewTransfers) {
  using tagged = std::vector<std::pair<char, ints>>;
  on_each_backend([](auto backend) {
    auto sent = ferry::adapt(backend, tagged(100, {'a', ints(70)}));
    tagged changed;
    for (int i = 0; i < 100; ++i) changed.emplace_back(static_cast<char>(i), ints(70, i));
    const auto before = ferry::stats(backend).transfers;
    ferry::copy(sent, changed);
    if (backend.name() != "checked") {
      EXPECT_LE(ferry::stats(backend).transfers - before, 3);
    }
    EXPECT_TRUE(ferry::to_host(sent) == changed);
  });
}

struct Cell {
  int x, y;
  FERRY_FN bool operator==(const Cell& other) const { return x == other.x && y == other.y; }
};
struct CellHash {
  std::size_t operator()(Cell cell) const { return static_cast<std::size_t>(cell.x); }
};

struct Log {
  std::deque<ints> recent;
  std::list<float> levels;
  std::multimap<int, int> links;
  std::unordered_map<Cell, int, CellHash> cells;
  std::unordered_map<float, int> by_level;
  std::string name;
};
FERRY_STRUCT(Log, recent, levels, links, cells, by_level, name);

FERRY_KERNEL(note, index_t, auto& log, float nan) {
  for (auto& level : log.levels) level += 1;
  log.recent.at(1).at(0) = static_cast<int>(log.links.count(4));
  for (auto& [key, value] : log.links) value += key;
  log.cells.find(Cell{1, 2})->second = 9;
  FERRY_ASSERT(log.cells.find(Cell{1, 3}) == log.cells.end());
  FERRY_ASSERT(log.by_level.at(2) == 2 && log.by_level.at(1) == 1 && !log.by_level.contains(nan));
  FERRY_ASSERT(log.name == "red" && log.name != "re" && log.name < "rem" && log.name > "blue");
}

FERRY_KERNEL(read_past, index_t, auto& numbers) { numbers.at(2) = 1; }

TEST(Containers, OfEveryDayWorkInKernels) {
  on_each_backend([](auto backend) {
    auto sent = ferry::adapt(backend, Log{{{1}, {0, 3}},
                                          {0.5F},
                                          {{4, 1}, {4, 2}, {5, 0}},
                                          {{{1, 1}, 0}, {{1, 2}, 0}, {{0, 2}, 0}},
                                          {{2, 2}, {NAN, 0}, {1, 1}, {NAN, 5}},
                                          "red"});
    ferry::launch(note, 1, sent, NAN);
    const Log log = ferry::to_host(sent);
    EXPECT_EQ(log.recent, (std::deque<ints>{{1}, {2, 3}}));
    EXPECT_EQ(log.levels, std::list{1.5F});
    EXPECT_EQ(log.links, (std::multimap<int, int>{{4, 5}, {4, 6}, {5, 5}}));
    EXPECT_TRUE(log.cells.at({1, 2}) == 9 && log.cells.at({1, 1}) == 0 && log.by_level.size() == 4);
    const auto run = [&] { ferry::launch(read_past, 1, sent.levels), ferry::synchronize(backend); };
    EXPECT_TRUE(mentions(message_of<ferry::kernel_fault>(run), "out of range"));
  });
}

TEST(Containers, OfStringsSort) {
  using words = std::vector<std::string>;
  on_each_backend([](auto backend) {
    auto sent = ferry::adapt(backend, words{"pear", "\xc3\xa9", "fig", "", "figs"});
    ferry::sort(sent);
    EXPECT_EQ(ferry::to_host(sent), (words{"", "fig", "figs", "pear", "\xc3\xa9"}));
  });
}

TEST(MovedRows, KeepAFewOfTheirSourcesAlive) {
  on_each_backend([](auto backend) {
    const auto picks = ferry::adapt(backend, ints{0, 1});
    auto out = ferry::adapt(backend, rows(4));
    ferry::gather(out.slice(2, 2), ferry::adapt(backend, rows{{1}, {2}}), picks);
    const auto before = ferry::stats(backend).live_bytes;
    for (int step = 0; step < 20; ++step) {
      ferry::gather(out.slice(0, 2), ferry::adapt(backend, rows(2, ints(1000, step))), picks);
    }
    EXPECT_LT(ferry::stats(backend).live_bytes - before, 4 * 8000);
    EXPECT_TRUE(ferry::to_host(out) == (rows{ints(1000, 19), ints(1000, 19), {1}, {2}}));
  });
}

}  // namespace round_trip_test
