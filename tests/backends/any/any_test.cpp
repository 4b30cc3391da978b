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
