// Checkpoints that are loaded by another program than the one that wrote them.
#include <chrono>
#include <map>
#include <random>

#include "interop/hdf5/classes.hpp"
#include "support/backends.hpp"

namespace changes_test {

namespace fs = std::filesystem;
namespace hdf5 = ferry::hdf5;
using namespace ferry_test;
using ints = std::vector<int>;

class ChangedCheckpoint : public testing::Test {
 protected:
  ~ChangedCheckpoint() override { fs::remove(path); }

  template <class T>
  std::string complaint() const {
    return message_of<ferry::bad_checkpoint>([&] { (void)hdf5::load<T>(path); });
  }

  static fs::path stored_file(const char* name) {
    return fs::path(__FILE__).replace_filename(name);
  }

  const fs::path path =
      fs::path(testing::TempDir()) / ("ferry-" + std::to_string(getpid()) + ".h5");
};

TEST_F(ChangedCheckpoint, StoredFilesOfEachFormatAndCompilerLoad) {
  for (const char* name : {"format_1_gcc.h5", "format_1_clang.h5", "format_2.h5"})
    EXPECT_TRUE(is_run(hdf5::load<stored::Run>(stored_file(name)))) << name;
  hdf5::save(path, stored::run());
  EXPECT_TRUE(is_run(hdf5::load<stored::Run>(path)));
}

// Since the stored files it has gained a class and a field, and lost most of Network.
namespace later {
struct Layer {
  virtual ~Layer() = default;
  float scale = 1;
};
struct Tanh final : Layer {};
FERRY_CLASS(Tanh, scale);
struct Relu final : Layer {};
FERRY_CLASS(Relu, scale);
template <class Number>
struct Dense final : Layer {
  int units = 9;
  std::vector<Number> weights;
};
FERRY_CLASS(Dense, scale, units, weights);
FERRY_DERIVED(Layer, Tanh, Dense<long>, Relu, Dense<float>);

struct Point {
  double z = 7;
  float y = 0;
};
struct Network {
  float* height = nullptr;
  Point* end = nullptr;
  Layer* last = nullptr;
  std::vector<Point> points;
  std::vector<std::unique_ptr<Layer>> layers;
};
FERRY_CLASS(Network, height, end, last, points, layers);
struct Run {
  std::vector<Network> networks;
};

struct Layers {
  std::vector<std::unique_ptr<Layer>> layers;
};
struct OnlyLayers {
  std::vector<Layers> networks;
};
}  // namespace later

TEST_F(ChangedCheckpoint, ClassesAndRawPointersAreFoundByName) {
  const auto run = hdf5::load<later::Run>(stored_file("format_2.h5"), hdf5::keep_missing);
  const later::Network& net = run.networks.at(0);
  EXPECT_NE(dynamic_cast<later::Relu*>(net.layers.at(0).get()), nullptr);
  const auto& dense = dynamic_cast<later::Dense<long>&>(*net.layers.at(1));
  EXPECT_TRUE(dense.weights.at(1) == 8 && dense.units == 9 && net.last == &dense);
  EXPECT_TRUE(net.height == &net.points.at(1).y && net.end == net.points.data() + 2);
  EXPECT_TRUE(*net.height == 4 && net.points[0].z == 7);
}

TEST_F(ChangedCheckpoint, TheFirstFormatIsRefusedWhereAClassIsInDoubt) {
  fs::copy_file(stored_file("format_1_gcc.h5"), path);
  EXPECT_TRUE(mentions(complaint<later::OnlyLayers>(), "does not name its 3 classes"));
}

struct Circle {
  int size;
};
struct Square {
  int size;
};

TEST_F(ChangedCheckpoint, AlternativesAreFoundByName) {
  hdf5::save(path, std::variant<int, Circle>(Circle{3}));
  EXPECT_EQ(std::get<Circle>(hdf5::load<std::variant<Circle, Square, int>>(path)).size, 3);
  EXPECT_TRUE(mentions(complaint<std::variant<int, Square>>(), "holds a changes_test::Circle"));
  hdf5::save(path, std::variant<int, int>(std::in_place_index<1>, 4));
  EXPECT_EQ(std::get<2>(hdf5::load<std::variant<int, float, int>>(path)), 4);
}

TEST_F(ChangedCheckpoint, AnotherOpaqueTypeOfTheSameSizeIsRefused) {
  hdf5::save(path, std::chrono::seconds(5));
  EXPECT_TRUE(mentions(complaint<std::chrono::milliseconds>(),
                       "holds std::chrono::duration<int64, std::ratio<1, 1>>, and should hold "
                       "std::chrono::duration<int64, std::ratio<1, 1000>>"));
  hdf5::save(path, std::minstd_rand(5));
  EXPECT_EQ(hdf5::load<std::minstd_rand>(path), std::minstd_rand(5));
  EXPECT_TRUE(mentions(complaint<std::minstd_rand0>(), "48271, 0, 2147483647> of lib"));
}

struct Grid {
  const int cells;
  ints heat;
};
FERRY_CLASS(Grid, cells, heat);

TEST_F(ChangedCheckpoint, AConstFieldMustHaveTheStoredValue) {
  hdf5::save(path, Grid{2, {1, 2}});
  const auto complaint_of = [&](auto&& x) {
    return message_of<ferry::shape_mismatch>([&] { hdf5::load_into(x, path); });
  };
  Grid other{3, ints(3)};
  EXPECT_TRUE(mentions(complaint_of(other), "cells is read-only, and differs"));
  EXPECT_EQ(other.heat, ints(3));
  hdf5::load_into(ferry::select<"heat">(other), path);
  EXPECT_EQ(other.heat, (ints{1, 2}));
  const ferry::checked_backend device;
  EXPECT_TRUE(mentions(complaint_of(ferry::adapt(device, Grid{5, ints(2)})), "cells is read-only"));
  auto alike = ferry::adapt(device, Grid{2, ints(2)});
  hdf5::load_into(alike, path);
  EXPECT_EQ(ferry::to_host(alike).heat, (ints{1, 2}));
}

namespace old {
struct Atom {
  float x;
};
FERRY_STRUCT(Atom, x);
struct World {
  std::vector<Atom> atoms;
  ferry::soa<Atom> columns;
  std::map<std::string, Atom> named;
  std::shared_ptr<Atom> best;
};
}  // namespace old

struct Atom {
  float x = 0;
  int charge = -1;
  bool operator==(const Atom&) const = default;
};
FERRY_STRUCT(Atom, x, charge);
struct World {
  ints seeds{1};
  std::vector<Atom> atoms;
  ferry::soa<Atom> columns;
  std::map<std::string, Atom> named;
  std::shared_ptr<Atom> best;
  std::shared_ptr<Atom> also_best;
};
FERRY_STRUCT(World, seeds, atoms, columns, named, best, also_best);

TEST_F(ChangedCheckpoint, AMissingFieldKeepsItsValueOrGetsItsDefault) {
  hdf5::save(path, old::World{{{1}, {2}},
                              {{3}, {4}},
                              {{"a", {5}}, {"b", {6}}},
                              std::make_shared<old::Atom>(old::Atom{7})});
  EXPECT_TRUE(mentions(complaint<World>(), "/seeds is missing"));
  const World fresh = hdf5::load<World>(path, hdf5::keep_missing);
  EXPECT_TRUE(fresh.seeds == ints{1} && fresh.atoms == (std::vector<Atom>{{1, -1}, {2, -1}}));
  EXPECT_TRUE(fresh.columns == (ferry::soa<Atom>{{3, -1}, {4, -1}}) && fresh.also_best == nullptr);

  const auto best = std::make_shared<Atom>(Atom{0, 40});
  World world{{8, 9}, {{0, 10}}, {{0, 20}}, {{"b", {0, 30}}}, best, best};
  hdf5::load_into(world, path, hdf5::keep_missing);
  EXPECT_TRUE(world.seeds == (ints{8, 9}) && world.atoms == (std::vector<Atom>{{1, 10}, {2, -1}}));
  EXPECT_TRUE(world.columns == (ferry::soa<Atom>{{3, 20}, {4, -1}}));
  EXPECT_TRUE(world.named.at("a") == (Atom{5, -1}) && world.named.at("b") == (Atom{6, 30}));
  EXPECT_TRUE(*best == (Atom{7, 40}) && world.best == best && world.also_best == best);

  world.atoms[0].x = 0;
  auto sent = ferry::adapt(ferry::checked_backend{}, world);
  hdf5::load_into(sent, path, hdf5::keep_missing);
  EXPECT_TRUE(ferry::to_host(sent.atoms).at(0) == (Atom{1, 10}));
}

struct Tape {
  ints values;
};
struct Player {
  ints values;
  int* cursor = nullptr;
  unsigned speed : 3 = 1;
};
FERRY_CLASS(Player, values, cursor, speed);

TEST_F(ChangedCheckpoint, AMissingRawPointerKeepsItsPlace) {
  Player player{ints(2), nullptr, 5};
  player.cursor = &player.values[1];
  hdf5::save(path, Tape{{4, 5, 6}});
  hdf5::load_into(player, path, hdf5::keep_missing);
  EXPECT_TRUE(player.cursor == &player.values.at(1) && *player.cursor == 5 && player.speed == 5);
  player.cursor = &player.values[2];
  hdf5::save(path, Tape{{4}});
  EXPECT_THROW(hdf5::load_into(player, path, hdf5::keep_missing), ferry::bad_checkpoint);
}

// Leaves no gap between its arrays, as some allocators do.
template <class T>
struct packing_allocator {
  using value_type = T;
  static T* allocate(std::size_t count) {
    static T pool[64];
    static std::size_t used = 0;
    return pool + std::exchange(used, used + count);
  }
  static void deallocate(T* /*first*/, std::size_t /*count*/) {}
  bool operator==(const packing_allocator&) const = default;
};

struct Halves {
  std::vector<int, packing_allocator<int>> first{1, 2}, second{3, 4};
  int* end = nullptr;
};
FERRY_CLASS(Halves, first, second, end);

TEST_F(ChangedCheckpoint, APointerBetweenTwoArraysIsRefused) {
  Halves halves;
  halves.end = halves.first.data() + 2;
  EXPECT_TRUE(mentions(message_of<ferry::error>([&] { hdf5::save(path, halves); }),
                       "end points where one array ends and another starts"));
  EXPECT_THROW(ferry::detail::message::encode(halves), ferry::error);
}

struct Slices {
  int* first;
  int* second;
  int* end;
};
FERRY_CLASS(Slices, sized(first, 2), sized(second, 2), end);

TEST_F(ChangedCheckpoint, APointerBetweenTwoBorrowedArraysIsRefused) {
  int buffer[4] = {};
  Slices slices{buffer, buffer + 2, buffer + 2};
  EXPECT_TRUE(mentions(message_of<ferry::error>([&] { hdf5::save(path, slices); }),
                       "end points where one array ends and another starts"));
  EXPECT_THROW(ferry::detail::message::encode(slices), ferry::error);

  slices.end = buffer + 4;
  hdf5::save(path, slices);
  int other[6] = {};
  Slices apart{other, other + 3, nullptr};
  hdf5::load_into(apart, path);
  EXPECT_EQ(apart.end, other + 5);
}

int closed_files = 0;

struct Journal {
  int file = -1;
  ints lines{0};
  std::shared_ptr<Journal> older;
  ~Journal() { closed_files += file >= 0 ? 1 : 0; }
};
FERRY_CLASS(Journal, file, lines, older);

TEST_F(ChangedCheckpoint, AClassBesideAListIsStoredWithoutItsDestructor) {
  Journal journal{3, {1, 2}, std::make_shared<Journal>()};
  journal.older->file = 4;
  const ferry::cpu_backend cpu;
  const std::pair both(ferry::adapt(cpu, journal), ferry::make_list<int>(cpu, 4));
  closed_files = 0;
  hdf5::save(path, both);
  EXPECT_EQ(closed_files, 0);
  (void)ferry::detail::message::encode(both);
  EXPECT_EQ(closed_files, 0);
  const auto back = hdf5::load<std::pair<Journal, ints>>(path);
  EXPECT_TRUE(back.first.file == 3 && back.first.lines == (ints{1, 2}));
  EXPECT_EQ(back.first.older->file, 4);
}

TEST_F(ChangedCheckpoint, PointersOfTwoTypesToOneObjectAreRefused) {
  const auto relu = std::make_shared<later::Relu>();
  const std::pair both(relu, std::shared_ptr<later::Layer>(relu));
  EXPECT_TRUE(mentions(message_of<ferry::error>([&] { hdf5::save(path, both); }), "one object"));
}

}  // namespace changes_test
