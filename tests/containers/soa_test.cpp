#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "support/backends.hpp"

namespace soa_test {
using ferry::index_t;
using namespace ferry_test;

struct Point {
  float x = 0;
  float y = 0;
  bool operator==(const Point&) const = default;
};
FERRY_STRUCT(Point, y, x);

struct Particle {
  Point position;
  int id = -1;
  bool alive = true;
  short spin[2] = {};
  bool operator==(const Particle&) const = default;
};
FERRY_STRUCT(Particle, position, id, alive, spin);

struct Node {
  std::vector<int> neighbours;
  int total = 0;
  bool operator==(const Node&) const = default;
};
FERRY_STRUCT(Node, neighbours, total);

Particle particle(int id) {
  return {{static_cast<float>(id), static_cast<float>(-id)},
          id,
          id % 2 == 0,
          {1, static_cast<short>(id)}};
}

std::vector<Particle> shuffled_particles(int count) {
  std::vector<Particle> rows;
  rows.reserve(count);
  for (int id = 0; id < count; ++id) rows.push_back(particle(id));
  std::shuffle(rows.begin(), rows.end(), std::mt19937(1));
  return rows;
}

FERRY_KERNEL(mirror_rows, index_t i, auto& particles) {
  auto& row = particles[i];
  row.position.x += 1;
  Particle copy = particles[i];
  copy.alive = !copy.alive;
  copy.spin[0] = 5;
  particles[i] = ferry::set<"position.y">(copy, 7.0F);
}

FERRY_KERNEL(sum_neighbours, index_t i, auto& nodes) {
  for (const auto& node : nodes.slice(i, 1)) {
    for (int neighbour : node.neighbours) node.total += neighbour;
  }
}

static_assert(std::random_access_iterator<ferry::soa<Particle>::iterator>);
static_assert(std::ranges::random_access_range<const ferry::soa<Particle>>);

TEST(Soa, RowsReferToColumnsAndConvertToValues) {
  ferry::soa<Particle> s{particle(1), particle(2)};
  auto reference = s[0];
  const Particle value = s[0];
  reference.position.x = 9;
  auto [position, id, alive, spin] = s[1];
  id = 8;
  position.y = 3;
  EXPECT_EQ(value, particle(1));
  EXPECT_EQ(ferry::get<"position.x">(s), (std::vector{9.0F, 2.0F}));
  EXPECT_EQ(ferry::get<"position.y">(s)[1], 3);
  EXPECT_EQ(s.begin()[1].id, 8);
  EXPECT_TRUE(alive && ferry::get<"alive">(s).data()[1] && spin[1] == 2);
  EXPECT_EQ(ferry::set<"id">(s[1], 4).id, 4);
  EXPECT_EQ(s.back().id, 8);
}

TEST(Soa, SortingAndSwappingKeepRowsWhole) {
  ferry::soa<Particle> s(shuffled_particles(200));
  std::sort(s.begin(), s.end(), [](const auto& a, const auto& b) { return a.id < b.id; });
  for (int i = 0; i < 200; ++i) ASSERT_EQ(Particle(s[i]), particle(i));
  std::ranges::sort(s, [](const Particle& a, const Particle& b) { return a.id > b.id; });
  for (int i = 0; i < 200; ++i) ASSERT_EQ(Particle(s[i]), particle(199 - i));

  std::swap(s[0], s[1]);
  swap(s[2], s[3]);
  auto a = s[4];
  auto b = s[5];
  std::swap(a, b);
  std::ranges::iter_swap(s.begin() + 6, s.begin() + 7);
  for (int i = 0; i < 8; ++i) EXPECT_EQ(Particle(s[i]), particle(199 - (i ^ 1)));
}

TEST(Soa, ChangesSizeAsAVectorDoes) {
  std::mt19937 random(2);
  std::vector<Node> rows;
  ferry::soa<Node> s;
  for (int round = 0; round < 300; ++round) {
    const Node node{std::vector<int>(round % 3, round), round};
    const auto at = static_cast<index_t>(random() % (rows.size() + 1));
    if (round % 5 == 0) {
      rows.push_back(node), s.push_back(node);
    } else if (round % 5 < 3) {
      rows.insert(rows.begin() + at, node), s.insert(s.begin() + at, node);
    } else if (round % 5 == 3 && at < s.size()) {
      rows.erase(rows.begin() + at), s.erase(s.begin() + at);
    } else if (round % 25 == 4) {
      rows.resize(at + 4), s.resize(at + 4);
    }
    ASSERT_EQ(ferry::to_rows(s), rows);
  }
  s.reserve(1000);
  EXPECT_GE(s.capacity(), 1000);
  EXPECT_THROW(s.resize(-1), ferry::shape_mismatch);
  EXPECT_EQ(Particle(ferry::soa<Particle>(2)[1]), Particle{});
}

TEST(Soa, OneKernelServesRowsAndColumns) {
  const std::vector<Particle> rows = shuffled_particles(100);
  std::vector<Particle> expected = rows;
  ferry::launch(mirror_rows, 100, expected);
  ASSERT_EQ(expected[0].spin[0], 5);

  ferry::soa<Particle> in_place(rows);
  ferry::launch(mirror_rows, 40, in_place.slice(0, 40));
  ferry::launch(mirror_rows, 60, in_place.slice(40, 60));
  EXPECT_EQ(in_place, ferry::soa(expected));

  on_each_backend([&](auto backend) {
    auto columns = ferry::to_columns(ferry::adapt(backend, rows));
    ferry::launch(mirror_rows, 40, columns.slice(0, 40));
    ferry::launch(mirror_rows, 60, columns.slice(40, 60));
    EXPECT_EQ(ferry::to_host(columns), in_place);
    EXPECT_EQ(ferry::to_host(std::as_const(columns).slice(99, 1)),
              ferry::soa<Particle>{expected[99]});
    EXPECT_THROW((void)columns.slice(99, 2), ferry::shape_mismatch);
  });
}

TEST(Soa, ASliceIsADestinationWithoutAName) {
  const std::vector<Particle> rows = shuffled_particles(2);
  auto all = ferry::adapt(ferry::cpu_backend{}, ferry::soa(rows));
  ferry::copy(all.slice(1, 1), all.slice(0, 1));
  EXPECT_EQ(ferry::to_host(all), (ferry::soa<Particle>{rows[0], rows[0]}));
}

TEST(Soa, FieldsMayHoldArrays) {
  const ferry::soa<Node> nodes{{{1, 2}, 0}, {{}, 5}, {{4}, 1}};
  on_each_backend([&](auto backend) {
    auto columns = ferry::adapt(backend, nodes);
    ferry::launch(sum_neighbours, 3, columns);
    const auto rows = ferry::to_rows(columns);
    columns = {};  // the rows keep the neighbours alive
    EXPECT_EQ(ferry::to_host(rows), (std::vector<Node>{{{1, 2}, 3}, {{}, 5}, {{4}, 5}}));
  });
}

TEST(Soa, IsMadeFromExistingColumnsWithNoCopy) {
  std::vector<float> xs{1, 2};
  std::vector<float> ys{3, 4};
  auto borrowed = ferry::make_soa<Point>(ys, xs);
  borrowed[1].x = 9;
  EXPECT_EQ(xs[1], 9);

  const auto on_cpu = ferry::adapt(ferry::cpu_backend{}, xs);
  EXPECT_EQ(ferry::get<"x">(ferry::make_soa<Point>(on_cpu, on_cpu)).data(), on_cpu.data());

  const float* address = xs.data();
  ferry::soa<Point> owned = ferry::make_soa<Point>(std::move(ys), std::move(xs));
  EXPECT_EQ(ferry::get<"x">(owned).data(), address);

  ferry::get<"x">(owned).pop_back();
  EXPECT_TRUE(mentions(message_of<ferry::shape_mismatch>([&] { (void)ferry::view_of(owned); }),
                       "column x"));
}

TEST(Soa, ChangesPrecisionAndComesBack) {
  ferry::soa<Point> points{{1, 2}, {3, 4}};
  auto doubled = ferry::adapt(ferry::precision<double>, points);
  static_assert(std::is_same_v<decltype(doubled[0].x), double&>);
  doubled[1].y = 8;
  ferry::copy(points, doubled);
  EXPECT_EQ(Point(points[1]), (Point{3, 8}));
}

}  // namespace soa_test
