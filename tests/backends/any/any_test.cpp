// A back end that is chosen at run time does what the one that it stands for does.
#include <ferry/ferry.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/backends.hpp"

namespace any_test {
using namespace ferry_test;
using ferry::any_backend;
using ferry::index_t;

template <class F>
void on_each_choice(const F& f) {
  on_each_backend([&](const auto& backend) { f(any_backend(backend)); });
}

struct Rows {
  std::vector<std::vector<int>> rows;
  std::vector<int> sums;
  int total;
  bool operator==(const Rows&) const = default;
};
FERRY_STRUCT(Rows, rows, sums, total);

FERRY_KERNEL(add_rows, index_t i, auto& data) {
  for (const int value : data.rows[i]) data.sums[i] += value;
  ferry::atomic_add(data.total, data.sums[i]);
}

class Holder {
 public:
  Holder(const std::string& name, const Rows& start)
      : backend_(name), data_(ferry::adapt(backend_, start)) {}

  void add() { ferry::launch(add_rows, data_.rows.size(), ferry::inout(data_)); }
  Rows result() const { return ferry::to_host(data_); }

 private:
  ferry::any_backend backend_;
  ferry::adapted_t<Rows, ferry::any_backend> data_;
};

TEST(AnyBackend, AnOrdinaryClassHoldsDataOnTheDeviceThatItNames) {
  on_each_choice([](const any_backend& backend) {
    const index_t launches = ferry::stats(backend).launches;
    Holder holder(backend.name(), {{{1, 2}, {}, {4}}, {0, 0, 0}, 0});
    holder.add();
    EXPECT_TRUE(holder.result() == (Rows{{{1, 2}, {}, {4}}, {3, 0, 4}, 7}));
    EXPECT_EQ(ferry::stats(backend).launches, launches + 1);
    EXPECT_TRUE(any_backend(backend.name()) == backend);
    EXPECT_EQ(ferry::info(backend).name, backend.name());
    EXPECT_EQ(ferry::with_backend(backend, [](auto typed) { return typed.name(); }),
              backend.name());
    EXPECT_EQ(std::ranges::count(any_backend::available(), backend), 1);
  });
  EXPECT_EQ(any_backend().name(), "cpu");
  EXPECT_TRUE(mentions(message_of<ferry::backend_unavailable>([] { any_backend("gpu"); }),
                       "no back end is called \"gpu\""));
}

TEST(AnyBackend, NewArraysOfEverySizeAreFilled) {
  on_each_choice([](const any_backend& backend) {
    using triple = std::array<char, 3>;
    for (const std::size_t size : {0, 1, 3, 2048, 2049, 10'000}) {
      EXPECT_TRUE(ferry::to_host(ferry::full(backend, triple{1, 2, 3}, size)) ==
                  std::vector(size, triple{1, 2, 3}));
    }
  });
}

TEST(AnyBackend, TheAlgorithmsRunOnIt) {
  on_each_choice([](const any_backend& backend) {
    auto values = ferry::adapt(backend, std::vector{3, 1, 2, 1});
    ferry::sort(values);
    EXPECT_EQ(ferry::to_host(ferry::unique(values)), (std::vector{1, 2, 3}));
    EXPECT_EQ(ferry::exclusive_scan(values, values), 7);
    ferry::box total(backend, index_t{0});
    ferry::sum(ferry::into(total), values);
    EXPECT_EQ(ferry::to_host(total), 0 + 1 + 2 + 4);
  });
}

struct Shape {
  virtual ~Shape() = default;
  FERRY_FN virtual int corners() const = 0;
};
struct Polygon final : Shape {
  std::vector<int> points;
  FERRY_FN int corners() const override { return static_cast<int>(points.size()); }
};
FERRY_CLASS(Polygon, points);
FERRY_DERIVED(Shape, Polygon);
struct Drawing {
  std::unique_ptr<Shape> shape;
  int corners = 0;
};
FERRY_CLASS(Drawing, shape, corners);

FERRY_KERNEL(count_corners, index_t, Drawing& drawing) {
  drawing.corners = ferry::visit(drawing.shape, [](const auto& shape) { return shape.corners(); });
}

TEST(AnyBackend, AClassHierarchyGetsTheImageThatItsDeviceNeeds) {
  on_each_choice([](const any_backend& backend) {
    auto polygon = std::make_unique<Polygon>();
    polygon->points = {1, 2, 3};
    auto drawing = ferry::adapt(backend, Drawing{std::move(polygon)});
    ferry::launch(count_corners, 1, drawing);
    EXPECT_EQ(ferry::to_host(drawing).corners, 3);
  });
}

FERRY_KERNEL(shift, index_t i, auto& unused, auto& values) { values[i + 1] = unused.size(); }

TEST(AnyBackend, KeepsItsChecksAndItsDevicesApart) {
  const any_backend chosen[] = {any_backend("cpu"), any_backend("checked")};
  auto here = ferry::zeros<index_t>(chosen[0], 3);
  auto there = ferry::zeros<index_t>(chosen[1], 3);
  EXPECT_TRUE(
      mentions(message_of<ferry::invalid_launch>([&] { ferry::launch(shift, 1, here, there); }),
               "argument 2 is on checked, not on cpu"));
  ferry::launch(shift, 3, ferry::array<int, any_backend>(), there);
  EXPECT_TRUE(mentions(message_of<ferry::kernel_fault>([&] { ferry::synchronize(chosen[1]); }),
                       "item 2: argument 2[3] is out of range"));
  ferry::copy(there, std::vector<index_t>{4, 5, 6});
  ferry::copy(here, there);
  EXPECT_EQ(ferry::to_host(ferry::adapt(ferry::cpu_backend{}, here)),
            (std::vector<index_t>{4, 5, 6}));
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
  const index_t downloaded = ferry::stats(backend).bytes_to_host;
  auto twin = ferry::clone(original);
  const auto elsewhere = ferry::clone(ferry::adapt(queue, original));
  EXPECT_EQ(ferry::stats(backend).bytes_to_host, downloaded);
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

TEST(Clone, OfNestedDataStaysOnTheDevice) {
  on_each_backend([](const auto& backend) { expect_clones_on(backend); });
  on_each_choice(expect_clones_on<any_backend>);
}

TEST(AnyBackend, SharesArraysWithTheBackEndThatItStandsFor) {
  on_each_backend([](auto backend) {
    using rows = std::vector<std::vector<int>>;
    const any_backend chosen(backend);
    const auto nested = ferry::adapt(backend, rows{{1}, {2}});
    auto flat = ferry::zeros<int>(backend, 2, 2);
    auto [one, twin, whole] = ferry::adapt(chosen, std::tuple(nested, nested, flat));
    ferry::fill(whole, 5);
    ferry::fill(ferry::adapt(backend, whole.column(1)), 6);
    ferry::copy(ferry::adapt(backend, twin), rows{{3}, {4}});
    EXPECT_TRUE(ferry::to_host(flat) == (ferry::matrix<int>{{5, 6}, {5, 6}}));
    EXPECT_TRUE(ferry::to_host(nested) == (rows{{3}, {4}}) &&
                ferry::to_host(one) == (rows{{3}, {4}}));
  });
}

FERRY_KERNEL(share_first_row, index_t, auto& rows) { rows[1] = rows[0]; }

TEST(Queues, ACopyOfNestedDataStaysOnTheDeviceAndKeepsItsRules) {
  on_each_choice([](const any_backend& backend) {
    const any_backend queue = ferry::make_queue(backend);
    const auto trees = [](int value, std::optional<std::vector<int>> extra) {
      std::vector<Branch> made(3, Branch{value, std::vector(100, value), {}});
      made[1].branches.resize(70, Branch{value, std::nullopt, {Branch{value, extra, {}}}});
      return made;
    };
    auto target = ferry::adapt(queue, trees(1, std::vector{2, 3}));
    const auto same_memory = target;
    const index_t downloaded = ferry::stats(backend).bytes_to_host;
    ferry::copy(target, ferry::adapt(backend, trees(4, std::vector{5, 6})));
    EXPECT_EQ(ferry::stats(backend).bytes_to_host, downloaded);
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

TEST(Queues, ACopyBetweenTwoFollowsBothAndStaysOnTheDevice) {
  on_each_choice([](const any_backend& backend) {
    const any_backend queue = ferry::make_queue(backend);
    auto source = ferry::full(backend, 7, 1000);
    auto target = ferry::zeros<int>(queue, 1000);
    const index_t transfers = ferry::stats(backend).transfers;
    ferry::copy(target, source);
    ferry::fill(source, 8);
    EXPECT_EQ(ferry::stats(backend).transfers, transfers);
    ferry::event(backend).precede(queue);
    EXPECT_EQ(ferry::to_host(target), std::vector(1000, 7));
  });
}

}  // namespace any_test
