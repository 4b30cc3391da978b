// Checkpoints: round trips of every form, changed types, damaged files and failed writes.
#include <sys/resource.h>

#include <csignal>
#include <fstream>
#include <random>

#include "classes/samples.hpp"
#include "interop/hdf5/samples.hpp"
#include "support/backends.hpp"

namespace ferry_test {
namespace {

namespace fs = std::filesystem;
namespace hdf5 = ferry::hdf5;
using ints = std::vector<int>;

class Checkpoint : public testing::Test {
 protected:
  Checkpoint() { fs::create_directory(folder); }
  ~Checkpoint() override { fs::remove_all(folder); }

  std::string bytes() const {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  const fs::path folder = fs::path(testing::TempDir()) / ("ferry-" + std::to_string(getpid()));
  const fs::path path = folder / "state.h5";
};

struct State {
  std::vector<double> u;
  std::vector<ints> rows;
  int step = 0;
  bool operator==(const State&) const = default;
};
FERRY_STRUCT(State, u, rows, step);

TEST_F(Checkpoint, AStructComesBackFromAnyBackEnd) {
  const State start{{0.5, 1.5}, {{1}, {}, {2, 3}}, 7};
  on_each_backend([&](auto backend) {
    auto state = ferry::adapt(backend, start);
    ferry::hdf5::save(path, state);
    const State again = ferry::hdf5::load<State>(path);
    ferry::hdf5::load_into(state, path);
    EXPECT_TRUE(again == start && ferry::to_host(state) == start);

    hdf5::save(path, ferry::adapt(ferry::any_backend(backend), pinned()), {.durable = true});
    EXPECT_TRUE(is_pinned(hdf5::load<Pinned>(path)));
  });
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

TEST_F(Checkpoint, ManyRowsComeBackAlsoFromInsideStructs) {
  std::vector<State> states(40);
  for (int i = 0; i < 40; ++i) {
    states[i] = {std::vector<double>(i % 3, i), {}, i};
    for (int row = 0; row < i % 20; ++row) states[i].rows.emplace_back(row * i * 9, row + i);
  }
  const auto expect_back = [&](const auto& form) {
    hdf5::save(path, form);
    EXPECT_TRUE(hdf5::load<std::vector<State>>(path) == states);
  };
  expect_back(states);
  on_each_backend([&](auto backend) { expect_back(ferry::adapt(backend, states)); });
}

TEST_F(Checkpoint, TheStoredFileOfTheFirstFormatLoads) {
  EXPECT_TRUE(is_pinned(hdf5::load<Pinned>(fs::path(__FILE__).replace_filename("format_1.h5"))));
}

struct Reordered {
  int step = 0;
  std::vector<double> u;
};
FERRY_STRUCT(Reordered, step, u);
struct Extended {
  std::vector<double> u;
  int seed = 0;
};
FERRY_STRUCT(Extended, u, seed);
struct Narrowed {
  int step = 0;
  std::vector<float> u;
};
FERRY_STRUCT(Narrowed, step, u);

TEST_F(Checkpoint, LoadsByNameOrThrowsAndLeavesTheTargetAlone) {
  hdf5::save(path, State{{0.5, 1.5}, {{1}}, 7});
  Reordered target{0, {0, 0}};
  const double* const storage = target.u.data();
  hdf5::load_into(target, path);
  EXPECT_TRUE(target.step == 7 && target.u[1] == 1.5 && target.u.data() == storage);

  const auto complaint = [&](auto& x) {
    return message_of<ferry::bad_checkpoint>([&] { hdf5::load_into(x, path); });
  };
  Extended extended{{9}, 9};
  EXPECT_EQ(complaint(extended), "ferry: cannot load " + path.string() + ": /seed is missing");
  Narrowed narrowed{9, {9}};
  EXPECT_TRUE(mentions(complaint(narrowed), "/u holds float64, and should hold float32"));
  EXPECT_TRUE(extended.u[0] == 9 && narrowed.step == 9);
  hdf5::load_into(ferry::select<"u">(extended), path);
  EXPECT_TRUE(extended.u[0] == 0.5 && extended.seed == 9);

  auto smaller = ferry::adapt(ferry::checked_backend{}, Reordered{1, {1}});
  EXPECT_TRUE(mentions(message_of<ferry::shape_mismatch>([&] { hdf5::load_into(smaller, path); }),
                       "state.h5: copy: u has the shape 1, but the source has 2"));
  EXPECT_EQ(smaller.step, 1);
  fs::remove(path);
  EXPECT_TRUE(mentions(complaint(target), "No such file"));
}

struct Flags {
  unsigned low : 3;
  int high : 5;
  std::monostate nothing;
  bool operator==(const Flags&) const = default;
};
FERRY_STRUCT(Flags, low, high, nothing);

struct Mass {
  float value;
  int kind;
};
FERRY_STRUCT(Mass, value, kind);

class Tagged {
 public:
  explicit Tagged(int tag = 0) : tag_(tag) {}
  bool operator==(const Tagged&) const = default;
  int shown = 1;

 private:
  int tag_;
};
FERRY_STRUCT(Tagged, shown);

TEST_F(Checkpoint, EveryKindOfValueComesBack) {
  const auto expect_same = [&]<class T>(const T& x) {
    hdf5::save(path, x);
    EXPECT_TRUE(hdf5::load<T>(path) == x) << ferry::detail::type_name<T>();
  };
  expect_same(2.5);
  expect_same(std::string("a\0b\0", 4));
  expect_same(std::vector<Everything>{});
  expect_same(std::vector<ints>{ints(20'000, 1), {2}, ints(20'000, 3)});
  expect_same(std::vector<Flags>(20, {5, -3, {}}));
  expect_same(std::vector<Tagged>(20, Tagged(4)));
  expect_same(ferry::matrix<std::optional<ints>>{{ints{1}, std::nullopt}, {ints{}, ints{2, 3}}});
  expect_same(ferry::soa<Mass>{{0.5F, 1}, {1.5F, 2}});
  EXPECT_EQ(hdf5::load<ferry::soa<Mass>>(path)[1].kind, 2);

  const ferry::checked_backend device;
  auto grid = ferry::adapt(device, ferry::matrix<int>{{1, 2}, {3, 4}});
  hdf5::save(path, grid.column(1));
  hdf5::load_into(grid.column(0), path);
  auto list = ferry::make_list<int>(device, 3);
  hdf5::load_into(list, path);
  EXPECT_TRUE(ferry::sum(grid) == 12 && ferry::to_host(list) == (ints{2, 4}));
  hdf5::save(path, ferry::box(device, 1.5));
  EXPECT_EQ(hdf5::load<double>(path), 1.5);
}

TEST_F(Checkpoint, ALongChainAndACycleComeBack) {
  Graph first;
  Graph* last = &first;
  for (int i = 1; i <= 50'000; ++i)
    (last = (last->left = std::make_shared<Graph>()).get())->value = i;
  last->right = first.left;
  hdf5::save(path, first);
  Graph again = hdf5::load<Graph>(path);
  for (Graph* chain : {&first, &again}) {
    for (last = chain; last->left != nullptr;) last = last->left.get();
    EXPECT_TRUE(last->value == 50'000 && last->right == chain->left);
    last->right = nullptr;
    ferry::detail::destroy_iteratively(*chain);
  }
}

struct Shape {
  virtual ~Shape() = default;
};
struct Circle final : Shape {
  double radius = 0;
};
FERRY_CLASS(Circle, radius);
FERRY_DERIVED(Shape, Circle);

class Scene {
 public:
  std::vector<std::unique_ptr<Shape>> shapes;
  ints weights;
  int* heaviest = nullptr;
  Shape* chosen = nullptr;
  FERRY_MEMBERS(Scene, shapes, weights, heaviest, chosen);
};

TEST_F(Checkpoint, AClassKeepsItsHierarchyAndItsPointers) {
  Scene scene;
  for (const double radius : {1, 2}) {
    auto circle = std::make_unique<Circle>();
    circle->radius = radius;
    scene.chosen = scene.shapes.emplace_back(std::move(circle)).get();
  }
  scene.weights = {1, 9, 2};
  scene.heaviest = &scene.weights[1];
  on_each_backend([&](auto backend) {
    hdf5::save(path, ferry::adapt(backend, scene));
    const Scene again = hdf5::load<Scene>(path);
    EXPECT_TRUE(again.heaviest == &again.weights[1] && again.chosen == again.shapes[1].get());
    EXPECT_EQ(dynamic_cast<Circle&>(*again.chosen).radius, 2);
  });

  class_samples::sparse_storage from;
  class_samples::sparse_storage to;
  from.matrix.values[0] = 42;
  hdf5::save(path, from.matrix);
  hdf5::load_into(to.matrix, path);
  EXPECT_EQ(to.matrix.values[0], 42);
}

TEST_F(Checkpoint, ADamagedFileNeverLoadsAsSomethingElse) {
  const State start{std::vector(200, 0.5), {{1}, {2, 3}}, 7};
  hdf5::save(path, start);
  const std::string whole = bytes();
  std::mt19937 random(15);
  int refused = 0;
  for (int round = 0; round < 400; ++round) {
    std::string damaged = whole;
    const std::size_t place = random() % whole.size();
    if (round % 10 == 0) {
      damaged.resize(place);
    } else {
      damaged[place] = static_cast<char>(damaged[place] ^ 1 << random() % 8);
    }
    fs::remove(path);
    std::ofstream(path, std::ios::binary) << damaged;
    State target;
    try {
      hdf5::load_into(target, path);
      EXPECT_TRUE(target == start) << "byte " << place;
    } catch (const ferry::bad_checkpoint& refusal) {
      EXPECT_TRUE(target == State{} && mentions(refusal.what(), "state.h5"));
      ++refused;
    }
  }
  EXPECT_GT(refused, 150);
}

TEST_F(Checkpoint, AFailedWriteLeavesTheOldFile) {
  hdf5::save(path, ints(100'000, 1));  // starts clang's OpenMP, which needs a file of its own
  const std::string before = bytes();
  rlimit allowed{};
  getrlimit(RLIMIT_FSIZE, &allowed);
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  for (const rlim_t room : {0, 100, 3000, 100'000}) {
    const rlimit tight{room, allowed.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tight);
    const std::string large = message_of<ferry::error>([&] { hdf5::save(path, ints(100'000)); });
    const std::string many =
        message_of<ferry::error>([&] { hdf5::save(path, std::pair(pinned(), ints(30'000))); });
    setrlimit(RLIMIT_FSIZE, &allowed);
    EXPECT_TRUE(mentions(large, "state.h5") && mentions(large, "File too large")) << large;
    EXPECT_TRUE(mentions(many, "File too large"));
  }
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(bytes() == before);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
  EXPECT_TRUE(mentions(message_of<ferry::error>([&] { hdf5::save(folder / "no" / "x.h5", 1); }),
                       "its folder does not exist"));
  EXPECT_TRUE(
      mentions(message_of<ferry::error>([&] { hdf5::save(folder, 1); }), "no regular file"));
}

TEST_F(Checkpoint, ALinkStaysALinkAndAFileKeepsItsPermissions) {
  hdf5::save(path, 1);
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(path, folder / "latest.h5");
  hdf5::save(folder / "latest.h5", 2);
  EXPECT_EQ(hdf5::load<int>(path), 2);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

}  // namespace
}  // namespace ferry_test
