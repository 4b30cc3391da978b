// Columns and blocks, ranges that start anywhere, and resize.
#include <ferry/ferry.hpp>
#include <numeric>
#include <random>
#include <sstream>
#include <vector>

#include "support/backends.hpp"

namespace parts_test {
using namespace ferry_test;
using ferry::index_t;
using ints = std::vector<int>;

template <class... Extent>
auto counting(Extent... extent) {
  ferry::tensor<int, sizeof...(Extent)> made(extent...);
  std::iota(made.begin(), made.end(), 0);
  return made;
}

FERRY_KERNEL(number, ferry::coord<2> p, auto& field) {
  field(p[0], p[1]) = static_cast<int>(10 * p[0] + p[1]);
}
FERRY_KERNEL(assign, index_t i, auto& to, const auto& from) { to[i] = from[i]; }
FERRY_KERNEL(own_position, index_t i) { return i; }
FERRY_KERNEL(trace_of_block, index_t i, const auto& a) {
  return a.block({1, 1}, {2, 2}).column(i)[i];
}

TEST(Parts, AColumnOrABlockSharesItsArraysMemory) {
  on_each_backend([](auto backend) {
    auto left = ferry::zeros<int>(backend, 4, 4);
    auto right = ferry::zeros<int>(backend, 4, 4);
    ferry::launch(number, ferry::between({1, 1}, {3, 3}), left);
    ferry::copy(right.column(0), left.column(2));
    auto inside = left.block({1, 1}, {2, 2});  // first, extents
    EXPECT_EQ(ferry::sum(inside), 66);
    EXPECT_EQ(ferry::to_host(right.column(0)), (ints{0, 12, 22, 0}));
    EXPECT_EQ(ferry::launch_reduce(trace_of_block, 2, 0, std::plus<>{}, left), 33);

    ferry::launch(assign, 4, left.column(3), std::as_const(left).column(1));
    EXPECT_EQ(ferry::to_host(left.row(2)), (ints{0, 21, 22, 21}));
    EXPECT_TRUE(ferry::to_host(ferry::clone(inside)) == (ferry::matrix<int>{{11, 12}, {21, 22}}));
  });
}

FERRY_KERNEL(add_up_column, index_t j, const auto& a, auto& column, auto& matrix) {
  for (const int value : a.column(j)) {
    ferry::atomic_add(column[j], value);
    ferry::atomic_add(matrix.row(1)[j], value);
  }
}

TEST(Parts, AreIteratedSummedSortedAndDescribed) {
  on_each_backend([](auto backend) {
    const std::size_t two = 2;
    auto a = ferry::adapt(backend, ferry::matrix<int>{{9, 8, 7}, {6, 5, 4}});
    auto first = ferry::zeros<int>(backend, 3, 2);
    auto second = ferry::zeros<int>(backend, 2, 3);
    ferry::launch(add_up_column, 3, a, ferry::summed(first.column(1)), ferry::summed(second));
    EXPECT_TRUE(ferry::to_host(first) == (ferry::matrix<int>{{0, 15}, {0, 13}, {0, 11}}));
    EXPECT_TRUE(ferry::to_host(second) == (ferry::matrix<int>{{0, 0, 0}, {15, 13, 11}}));

    ferry::sort_rows(a.block({0, 1}, {two, two}));
    ferry::launch(number, ferry::between({1, 0}, {two, two - 1}), a);
    EXPECT_TRUE(ferry::to_host(a) == (ferry::matrix<int>{{9, 7, 8}, {10, 4, 5}}));

    std::ostringstream text;
    ferry::describe(a.column(0), text);
    EXPECT_EQ(text.str(), "ferry::strided_array<int>, shape 2 on " + backend.name() + "\n");
  });
}

TEST(Parts, OnlyTheirOwnElementsTravel) {
  on_each_backend([](auto backend) {
    auto host = counting(100, 50);
    auto grid = ferry::adapt(backend, host);
    const ferry::statistics before = ferry::stats(backend);
    ferry::copy(host.column(0), grid.column(49));
    ferry::copy(grid.column(1), host.column(0));
    const auto sent = ferry::adapt(backend, host.column(2));
    const ferry::statistics after = ferry::stats(backend);
    EXPECT_LE(after.bytes_to_host + after.bytes_to_device,
              before.bytes_to_host + before.bytes_to_device + 3 * 400 * 2);
    EXPECT_EQ(ferry::to_host(grid)(99, 1), 4999);
    EXPECT_EQ(ferry::to_host(sent)[99], 4952);
  });
}

TEST(Parts, ACopyBetweenAnyTwoBlocksReadsBeforeItWrites) {
  on_each_backend([](auto backend) {
    std::mt19937 random(15);
    auto expected = counting(4, 5, 6);
    auto grid = ferry::adapt(backend, expected);
    for (int round = 0; round < 30; ++round) {
      std::array<index_t, 3> size{}, to{}, from{};
      for (int d = 0; d < 3; ++d) {
        const index_t extent = expected.extent(d);
        size[d] = round % 3 == 0 && d > 0 ? extent : static_cast<index_t>(random()) % (extent + 1);
        to[d] = static_cast<index_t>(random()) % (extent - size[d] + 1);
        from[d] = static_cast<index_t>(random()) % (extent - size[d] + 1);
      }
      const auto old = expected;
      for (index_t k = 0; k < size[0] * size[1] * size[2]; ++k) {
        const index_t x = k / size[2] / size[1], y = k / size[2] % size[1], z = k % size[2];
        expected(to[0] + x, to[1] + y, to[2] + z) = old(from[0] + x, from[1] + y, from[2] + z);
      }
      ferry::copy(grid.block(to, size), grid.block(from, size));
      ASSERT_TRUE(ferry::to_host(grid) == expected) << "round " << round;
    }
  });
}

TEST(Parts, NestedAndConvertedElementsAreCopiedToo) {
  on_each_backend([](auto backend) {
    auto cells = ferry::adapt(backend, ferry::matrix<ints>{{{1}, {2, 3}}, {{}, {4}}});
    ferry::copy(cells.column(1), std::vector<ints>{{5, 6}, {7}});
    EXPECT_EQ(ferry::to_host(cells.column(1)), (std::vector<ints>{{5, 6}, {7}}));
    EXPECT_EQ(ferry::to_host(cells)(0, 0), ints{1});

    auto bytes = ferry::zeros<char>(backend, 2, 3);
    ferry::copy(bytes.column(1), ints{65, 66});
    EXPECT_TRUE(ferry::to_host(bytes) == (ferry::matrix<char>{{0, 'A', 0}, {0, 'B', 0}}));
  });
}

TEST(Parts, TheAlgorithmsReadAndWriteThem) {
  on_each_backend([](auto backend) {
    auto table = ferry::adapt(backend, ferry::matrix<int>{{3, 30, 0}, {1, 10, 0}, {2, 20, 0}});
    ferry::sort_by_key(table.column(0), table.column(1));
    ferry::transform(table.column(2), table.row(0), std::negate<>{});
    EXPECT_TRUE(ferry::to_host(table) ==
                (ferry::matrix<int>{{1, 10, -1}, {2, 20, -10}, {3, 30, 0}}));
    EXPECT_EQ(ferry::to_host(ferry::reduce(table.block({0, 0}, {3, 2}), ferry::axis{0}, 0)),
              (ints{6, 60}));
  });
}

TEST(Parts, ThatDoNotFitAreRefusedAndChangeNothing) {
  auto host = counting(2, 3);
  EXPECT_THROW(host.column(3), ferry::shape_mismatch);
  EXPECT_THROW(host.block({1, 1}, {1, 3}), ferry::shape_mismatch);
  on_each_backend([&](auto backend) {
    auto grid = ferry::adapt(backend, host);
    EXPECT_THROW(grid.column(-1), ferry::shape_mismatch);
    EXPECT_THROW(grid.block({2, 0}, {1, 1}), ferry::shape_mismatch);
    EXPECT_TRUE(mentions(
        message_of<ferry::shape_mismatch>([&] { ferry::copy(grid.column(0), grid.row(0)); }),
        "has the shape 2, but the source has 3"));
    EXPECT_TRUE(ferry::to_host(grid) == host);
  });
}

TEST(Between, StartsAnywhereAndRefusesToRunBackwards) {
  on_each_backend([](auto backend) {
    EXPECT_EQ(ferry::launch_reduce(backend, own_position, ferry::between(-3, 6), index_t{0},
                                   std::plus<>{}),
              9);
    auto values = ferry::zeros<int>(backend, 2, 2);
    ferry::launch(number, ferry::between({1, 2}, {2, 2}), values);
    EXPECT_TRUE(mentions(message_of<ferry::invalid_launch>([&] {
                           ferry::launch(number, ferry::between({0, 2}, {1, 1}), values);
                         }),
                         "a range from 2 to 1 is negative"));
  });
  const ferry::checked_backend checked;
  ferry::launch(number, ferry::between({1, 3}, {2, 5}), ferry::zeros<int>(checked, 4, 4));
  EXPECT_TRUE(mentions(message_of<ferry::kernel_fault>([&] { ferry::synchronize(checked); }),
                       "item (1, 4)"));
}

struct Particle {
  float mass = 1;
  int tags[2] = {};
};
FERRY_STRUCT(Particle, mass, tags);

TEST(Resize, KeepsEachElementAtItsIndicesAndLeavesOtherHandlesAlone) {
  on_each_backend([](auto backend) {
    auto grid = ferry::adapt(backend, counting(2, 3));
    const auto old = grid;
    ferry::resize(grid, 3, 2);
    EXPECT_TRUE(ferry::to_host(grid) == (ferry::matrix<int>{{0, 1}, {3, 4}, {0, 0}}));
    EXPECT_THROW(ferry::resize(grid, -1, 2), ferry::shape_mismatch);
    ferry::resize(grid, 0, 2);
    ferry::resize(grid, 1, 1);
    EXPECT_TRUE(ferry::to_host(grid) == ferry::matrix<int>(1, 1));
    EXPECT_TRUE(ferry::to_host(old) == counting(2, 3));

    auto rows = ferry::adapt(backend, std::vector<ints>{{1, 2}, {3}});
    auto before = rows;
    ferry::resize(rows, 3);
    ferry::copy(before, std::vector<ints>{{0, 0}, {0}});
    EXPECT_EQ(ferry::to_host(rows), (std::vector<ints>{{1, 2}, {3}, {}}));

    auto particles = ferry::adapt(backend, ferry::soa<Particle>{{2, {3, 4}}});
    ferry::resize(particles, 2);
    EXPECT_EQ(ferry::to_host(ferry::get<"mass">(particles)), (std::vector<float>{2, 1}));
  });
}

}  // namespace parts_test
