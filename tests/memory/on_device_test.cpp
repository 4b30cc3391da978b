// Clones and copies between adapted values keep the rules of the round trip. A clone of whole
// ragged arrays stays on the device.
#include <ferry/ferry.hpp>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "classes/samples.hpp"
#include "support/backends.hpp"

namespace on_device_test {
using namespace ferry_test;
using ferry::any_backend;
using ferry::index_t;
using ints = std::vector<int>;

template <class Backend, class F>
auto without_the_host(const Backend& backend, const F& f) {
  const struct watch {
    const Backend& backend;
    index_t before = ferry::stats(backend).bytes_to_host;
    ~watch() { EXPECT_EQ(ferry::stats(backend).bytes_to_host, before) << "it was downloaded"; }
  } downloads{backend};
  return f();
}

struct Branch {
  int value = 0;
  std::optional<std::vector<int>> extra;
  std::vector<Branch> branches;
  bool operator==(const Branch&) const = default;
};
FERRY_STRUCT(Branch, value, extra, branches);

struct Forest {
  std::vector<Branch> trees;
  std::map<std::string, std::vector<int>> named;
  std::vector<ferry::tensor<int, 3>> boxes;
  bool operator==(const Forest&) const = default;
};
FERRY_STRUCT(Forest, trees, named, boxes);

FERRY_KERNEL(spoil, index_t, auto& forest) {
  (*forest.trees[1].branches[40].branches[0].extra)[0] = -1;
  forest.named.at("b")[0] = -1;
  forest.boxes[0](1, 1, 1) = -1;
}

FERRY_KERNEL(rebind, index_t, auto& to, auto& from) { to[0] = from[1]; }

template <class Backend>
void expect_clones_on(const Backend& backend) {
  Forest host{std::vector<Branch>(3), {{"a", {}}, {"b", {5}}}, {ferry::tensor<int, 3>(2, 2, 2)}};
  host.trees[1].branches.resize(70, Branch{1, std::nullopt, {Branch{2, std::vector{3, 4}, {}}}});
  auto original = ferry::adapt(backend, host);
  const auto queue = ferry::make_queue(backend);
  auto twin = ferry::clone(original);
  const auto elsewhere = ferry::clone(ferry::adapt(queue, original));
  ferry::launch(spoil, 1, original);
  original = {};
  EXPECT_TRUE(ferry::to_host(twin) == host);
  EXPECT_TRUE(ferry::to_host(elsewhere) == host);

  // A row that lies in another array is copied too.
  using rows = std::vector<std::vector<int>>;
  auto to = ferry::adapt(backend, rows{{1}, {2}});
  auto from = ferry::adapt(backend, rows{{3}, {4, 5}});
  ferry::launch(rebind, 1, to, from);
  const auto copied = ferry::clone(to);
  ferry::copy(from, rows{{0}, {0, 0}});
  EXPECT_EQ(ferry::to_host(copied), (rows{{4, 5}, {2}}));
}

TEST(Clone, OfNestedDataIsIndependentOfTheOriginal) {
  on_each_backend([](const auto& backend) { expect_clones_on(backend); });
  on_each_choice(expect_clones_on<any_backend>);
}

FERRY_KERNEL(share_first_row, index_t, auto& rows) { rows[1] = rows[0]; }

struct Cell {
  short flags : 3;
  ints nodes;
  std::array<std::string, 2> names;
  std::pair<double, ferry::matrix<char>> marks;
};
FERRY_STRUCT(Cell, flags, nodes, names, marks);

struct Cells {
  std::vector<Cell> cells;
  ints flat;
  std::vector<ints> rows;
  std::vector<ints> none;
};
FERRY_STRUCT(Cells, cells, flat, rows, none);

FERRY_KERNEL(negate_all, index_t, auto& all) {
  for (auto& cell : all.cells)
    cell.nodes[0] *= -1, cell.names[1][0] = 'z', cell.marks.second(1, 1) = 9;
  all.flat[0] *= -1;
  all.rows[0][0] *= -1;
}
FERRY_KERNEL(point_at_flat, index_t, auto& all) { all.rows[0] = all.flat; }

TEST(Clone, OfWholeRaggedArraysStaysOnTheDevice) {
  on_each_choice([](const any_backend& backend) {
    const Cell cell{1, ints(2000, 4), {"", "name"}, {0.5, ferry::matrix<char>(2, 2)}};
    auto original = ferry::adapt(backend, Cells{{cell, cell}, {6}, {{7}, {8}, {}}, {}});
    ferry::launch(share_first_row, 1, original.rows);
    auto cloned = without_the_host(backend, [&] {
      return ferry::clone(ferry::adapt(ferry::make_queue(backend), ferry::clone(original)));
    });
    ferry::launch(negate_all, 1, cloned);
    const Cells before = ferry::to_host(original), after = ferry::to_host(cloned);
    EXPECT_EQ(before.cells[1].nodes, cell.nodes);
    EXPECT_EQ(before.cells[1].names[1] + after.cells[1].names[1], "namezame");
    EXPECT_EQ(after.cells[1].marks.second(1, 1) - before.cells[1].marks.second(1, 1), 9);
    EXPECT_EQ(after.cells[1].nodes[0] + after.cells[1].nodes[1999], 0);
    EXPECT_EQ(before.rows, (std::vector<ints>{{7}, {7}, {}}));
    EXPECT_EQ(after.rows, (std::vector<ints>{{-7}, {-7}, {}}));

    // A row that points into another field does so in the clone too.
    ferry::launch(point_at_flat, 1, original);
    cloned = ferry::clone(original);
    ferry::fill(cloned.flat, 3);
    EXPECT_EQ(ferry::to_host(cloned.rows)[0], ints{3});
    EXPECT_EQ(ferry::to_host(original.rows)[0], ints{6});
  });
}

TEST(Queues, ACopyOfNestedDataBetweenThemKeepsItsRules) {
  on_each_choice([](const any_backend& backend) {
    const any_backend queue = ferry::make_queue(backend);
    const auto trees = [](int value, std::optional<std::vector<int>> extra) {
      std::vector<Branch> made(3, Branch{value, std::vector(100, value), {}});
      made[1].branches.resize(70, Branch{value, std::nullopt, {Branch{value, extra, {}}}});
      return made;
    };
    auto target = ferry::adapt(queue, trees(1, std::vector{2, 3}));
    const auto same_memory = target;
    ferry::copy(target, ferry::adapt(backend, trees(4, std::vector{5, 6})));
    for (const auto& other : {trees(7, std::vector{8}), trees(7, std::nullopt)})
      EXPECT_THROW(ferry::copy(target, ferry::adapt(backend, other)), ferry::shape_mismatch);
    EXPECT_TRUE(ferry::to_host(same_memory) == trees(4, std::vector{5, 6}));

    // Rows that lie otherwise, and those that only another array still has.
    using rows = std::vector<std::vector<int>>;
    auto to = ferry::adapt(backend, rows{{1}, {2}});
    auto from = ferry::adapt(backend, rows{{3}, {4}});
    auto borrower = ferry::adapt(backend, rows{{0}});
    ferry::launch(rebind, 1, borrower, to);
    ferry::launch(share_first_row, 1, to);
    EXPECT_THROW(ferry::copy(to, from), ferry::shape_mismatch);
    ferry::launch(share_first_row, 1, from);
    ferry::copy(to, from);
    EXPECT_EQ(ferry::to_host(to), (rows{{3}, {3}}));
    EXPECT_EQ(ferry::to_host(borrower), (rows{{2}}));

    using keyed = std::vector<std::map<int, int>>;
    auto maps = ferry::adapt(backend, keyed{{{1, 2}}});
    EXPECT_THROW(ferry::copy(maps, ferry::adapt(backend, keyed{{{3, 4}}})), ferry::shape_mismatch);
  });
}

using ragged = std::vector<ints>;

FERRY_KERNEL(assign_row, index_t, auto& to, index_t i, auto& from, index_t j, index_t skipped) {
  to[i] = from[j].slice(skipped, from[j].size() - skipped);
}
FERRY_KERNEL(count_up, index_t, auto& rows) {
  for (index_t i = 0; i < rows.size(); ++i) {
    for (int& value : rows[i]) ++value;
  }
}

// The model is spans into the host's rows, so a write through one shows what shares its memory.
TEST(Clone, OfRandomPartsOfRearrangedRowsSharesWhatTheyShared) {
  on_each_choice([](const any_backend& backend) {
    std::mt19937 random(15);
    const auto below = [&](index_t end) { return static_cast<index_t>(random()) % end; };
    for (int round = 0; round < 12; ++round) {
      SCOPED_TRACE(round);
      const index_t count = round == 0 ? 1500 : 1 + below(80);
      ragged host[2] = {ragged(count), ragged(count)};
      std::vector<std::span<int>> model[2];
      ferry::adapted_t<ragged, any_backend> device[2];
      for (int a = 0; a < 2; ++a) {
        for (ints& row : host[a]) {
          row.resize(below(60) == 0 ? 300 + below(300) : below(6));
          for (int& value : row) value = static_cast<int>(below(1000));
          model[a].emplace_back(row);
        }
        device[a] = ferry::adapt(backend, host[a]);
      }
      for (index_t edits = below(12); edits > 0; --edits) {
        const index_t a = below(2), i = below(count), j = below(count);
        const index_t skipped = below(std::ssize(model[a][j]) + 1);
        model[0][i] = model[a][j].subspan(skipped);
        ferry::launch(assign_row, 1, device[0], i, device[a], j, skipped);
      }
      const index_t first = round == 0 ? 0 : below(count);
      const index_t length = round == 0 ? count : 1 + below(count - first);
      auto part = device[0].slice(first, length);
      const auto of_model = [&] {
        ragged rows;
        for (const auto row : std::span(model[0]).subspan(first, length))
          rows.emplace_back(row.begin(), row.end());
        return rows;
      };

      const ragged before = of_model();
      auto twin =
          ferry::clone(round % 2 == 0 ? part : ferry::adapt(ferry::make_queue(backend), part));
      ferry::launch(count_up, 1, twin);
      for (const auto row : std::span(model[0]).subspan(first, length)) {
        for (int& value : row) ++value;
      }
      ASSERT_EQ(ferry::to_host(twin), of_model());
      ASSERT_EQ(ferry::to_host(part), before);

      // Rows that are packed anew share nothing, and give what is shared equal values.
      ferry::copy(part, round % 3 == 0 ? twin : ferry::adapt(backend, of_model()));
      for (int a = 0; a < 2; ++a) {
        const ragged all = ferry::to_host(device[a]);
        for (index_t i = 0; i < count; ++i)
          ASSERT_EQ(all[i], ints(model[a][i].begin(), model[a][i].end())) << a << ", " << i;
      }
    }
  });
}

TEST(Clone, OfAPartTakesOnlyThatPartsMemory) {
  on_each_choice([](const any_backend& backend) {
    auto rows = ferry::adapt(backend, ragged(400, ints(50, 7)));
    const index_t live = ferry::stats(backend).live_bytes;
    auto few = ferry::clone(rows.slice(200, 3));
    EXPECT_LE(ferry::stats(backend).live_bytes - live, 1200);
    for (index_t size = 4; size < 12; ++size) ferry::resize(few, size);
    EXPECT_LE(ferry::stats(backend).live_bytes - live, 1400);
    ragged expected(3, ints(50, 7));
    expected.resize(11);
    EXPECT_EQ(ferry::to_host(few), expected);
  });
}

using Choice = std::variant<int, ints, float, std::optional<std::string>>;

TEST(Clone, AndCopyFollowVariantsMapsAndBoxes) {
  on_each_choice([](const any_backend& backend) {
    using Named = std::map<std::string, std::vector<Choice>>;
    const auto named = [](Choice plain, int value, const char* key = "b") {
      return Named{{"a", {plain, ints{value, 2}, std::nullopt}},
                   {key, {std::string(3, char(value))}}};
    };
    const auto original = ferry::adapt(backend, named(1, 'x'));
    auto twin = ferry::clone(original);
    ferry::copy(twin, ferry::adapt(backend, named(2, 'y')));
    for (const Named& other : {named(ints{1}, 'z'), named(2.5F, 'z'), named(1, 'z', "c")})
      EXPECT_THROW(ferry::copy(twin, ferry::adapt(backend, other)), ferry::shape_mismatch);
    EXPECT_TRUE(ferry::to_host(twin) == named(2, 'y'));
    EXPECT_TRUE(ferry::to_host(original) == named(1, 'x'));

    ferry::box one(backend, 1.0);
    const auto other = ferry::clone(one);
    ferry::copy(one, ferry::box(ferry::make_queue(backend), 2.0));
    EXPECT_EQ(ferry::to_host(one) + 10 * ferry::to_host(other), 12.0);
  });
}

TEST(Copy, OnADeviceLeavesAloneAndRefusesWhatTheHostDoes) {
  on_each_choice([](const any_backend& backend) {
    using labelled = std::vector<std::pair<const int, ints>>;
    auto pairs = ferry::adapt(backend, labelled{{1, {1}}});
    ferry::copy(pairs, ferry::adapt(backend, labelled{{2, {2}}}));
    EXPECT_TRUE(ferry::to_host(pairs) == (labelled{{1, {2}}}));

    const auto pointers = [&](int value, bool shared) {
      const auto one = std::make_shared<int>(value);
      return ferry::adapt(backend, std::vector{one, shared ? one : std::make_shared<int>(value)});
    };
    auto shared = pointers(1, true);
    ferry::copy(shared, pointers(2, true));
    EXPECT_THROW(ferry::copy(shared, pointers(3, false)), ferry::shape_mismatch);
    EXPECT_EQ(*ferry::to_host(shared)[1], 2);
  });
}

struct Scene {
  std::vector<std::shared_ptr<class_samples::Shape>> shapes;
  std::string title;
  std::variant<int, ints> marks;
  ferry::matrix<int> pixels;
  int frame = 0;
};
FERRY_CLASS(Scene, shapes, title, marks, pixels, frame);

Scene scene_with(int side, index_t width = 3) {
  const auto square = std::make_shared<class_samples::Square<int>>();
  square->side = side;
  const auto sum = std::make_shared<class_samples::Sum>();
  sum->parts = {square, std::make_shared<class_samples::Speck>(), square};
  return {{square, sum},
          std::string(40, char('a' + side)),
          ints{side},
          ferry::matrix<int>(6 / width, width),
          side};
}

FERRY_KERNEL(grow_square, index_t, Scene& scene) {
  ferry::visit(scene.shapes[0], [](auto& shape) {
    if constexpr (requires { shape.side; }) shape.side += 1;
  });
}
FERRY_KERNEL(read_scene, index_t, const Scene& scene, auto& out) {
  out[0] = ferry::visit(scene.shapes[1], [](const auto& shape) { return shape.area(); });
  out[1] = scene.title[39] - 'a' + scene.title.c_str()[40];
  out[2] = (*std::get_if<1>(&scene.marks))[0];
  out[3] = scene.frame;
}

// It has pointers into its array, and to that array's end.
struct Cursor {
  ints values;
  int* next = nullptr;
  int* end = nullptr;
  ints* cache = nullptr;
};
FERRY_CLASS(Cursor, values, next, end, skip(cache));

FERRY_KERNEL(negate_rest, index_t i, auto& cursors) {
  for (Cursor& own = cursors[i]; own.next != own.end; ++own.next) *own.next = -*own.next;
}
FERRY_KERNEL(overrun, index_t, auto& cursors) {
  Cursor& own = cursors[0];
  own.values[own.values.size()] = 1;
}

template <class Backend>
void expect_classes_on(const Backend& backend) {
  const auto read = [&](const auto& scene) {
    auto out = ferry::zeros<int>(backend, 4);
    ferry::launch(read_scene, 1, scene, out);
    return ferry::to_host(out);
  };
  auto original = ferry::adapt(backend, scene_with(2));
  auto twin = ferry::clone(original);
  ferry::launch(grow_square, 1, original);
  original = {};
  EXPECT_EQ(read(std::as_const(twin)), (ints{8, 2, 2, 2}));
  ferry::copy(twin, ferry::adapt(backend, scene_with(4)));
  EXPECT_THROW(ferry::copy(twin, ferry::adapt(backend, scene_with(5, 2))), ferry::shape_mismatch);
  EXPECT_EQ(read(std::as_const(twin)), (ints{32, 4, 4, 4}));
  ferry::launch(grow_square, 1, twin);
  EXPECT_EQ(read(twin), (ints{50, 4, 4, 4}));

  ints cache;
  std::vector<Cursor> cursors(40);
  for (Cursor& each : cursors) {
    each.values.reserve(33);  // or some allocators would start the next array at this one's end
    each.values.assign(32, 1);
    each.next = &each.values.back();
    each.end = each.next + 1;
    each.cache = &cache;
  }
  cursors[0].next = cursors[0].end = cursors[39].values.data();
  const auto all = ferry::adapt(backend, cursors);
  auto some = ferry::clone(ferry::clone(all).slice(20, 2));
  ferry::launch(negate_rest, 2, some);
  const std::vector<Cursor> back = ferry::to_host(some);
  EXPECT_EQ(back[1].values[30] - back[1].values[31], 2);
  EXPECT_EQ(back[1].next, back[1].values.data() + 32);
  EXPECT_EQ(ferry::to_host(all)[21].values[31], 1);
  EXPECT_TRUE(
      mentions(message_of<ferry::error>([&] { (void)ferry::clone(all.slice(0, 2)); }), "next"));
  if (backend.name() != "checked") return;
  ferry::launch(overrun, 1, some);
  EXPECT_TRUE(mentions(message_of<ferry::kernel_fault>([&] { ferry::synchronize(backend); }),
                       "values[32], which is out of range"));
}

// On the CPU they are real objects.
TEST(Clone, AndCopyFollowClasses) {
  on_each_backend([](const auto& backend) {
    if constexpr (ferry::is_gpu<std::remove_cvref_t<decltype(backend)>>) expect_classes_on(backend);
  });
}

struct Indexed {
  ints values;
  std::vector<Cursor> cursors;
};
FERRY_STRUCT(Indexed, values, cursors);

FERRY_KERNEL(add_through_pointer, index_t, auto& all) { *all.cursors[0].next += 1; }

TEST(Clone, AndCopyBetweenAnyTwoChoicesKeepClassesRight) {
  on_each_choice([](const any_backend& here) {
    Indexed host{{10}, std::vector<Cursor>(1)};
    host.cursors[0].next = host.values.data();
    auto twin = ferry::clone(ferry::adapt(here, host));
    ferry::launch(add_through_pointer, 1, twin);
    EXPECT_EQ(ferry::to_host(twin.values), ints{11});

    on_each_choice([&](const any_backend& there) {
      auto scene = ferry::adapt(there, ferry::adapt(here, scene_with(2)));
      ferry::copy(scene, ferry::adapt(here, scene_with(3)));
      EXPECT_EQ(ferry::to_host(scene).title, std::string(40, 'd'));
    });
  });
}

}  // namespace on_device_test
