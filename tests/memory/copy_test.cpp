// What copy keeps of its destination, and what it refuses.
#include <cmath>
#include <deque>
#include <ferry/interop/message/read.hpp>
#include <ferry/interop/message/write.hpp>
#include <list>
#include <map>
#include <memory_resource>
#include <span>
#include <sstream>

#include "support/backends.hpp"

namespace copy_test {
using ferry::index_t;
using namespace ferry_test;
using ints = std::vector<int>;
using rows = std::vector<ints>;
constexpr ferry::checked_backend device;

struct Line {
  std::span<int> interior;
  ints cells;
};
FERRY_STRUCT(Line, interior, cells);

TEST(Copy, NamesTwoFieldsThatShareMemoryAndCannotBothHaveTheirValue) {
  Line line{{}, ints(3)};
  line.interior = std::span(line.cells).subspan(1, 1);
  int other = 5;
  EXPECT_EQ(
      message_of<ferry::shape_mismatch>([&] { ferry::copy(line, Line{{&other, 1}, {1, 2, 3}}); }),
      "ferry: copy: cells shares memory with interior, and the source has different values "
      "for the two");
  EXPECT_EQ(
      message_of<ferry::shape_mismatch>([&] { ferry::copy(line, Line{{&other, 1}, {1, 5}}); }),
      "ferry: copy: cells would have to be made anew, and interior points into it");
  EXPECT_EQ(line.cells, ints(3));
  ferry::copy(line, Line{{&other, 1}, {1, 5, 3}});
  EXPECT_EQ(line.cells, (ints{1, 5, 3}));
}

struct Corner {
  std::array<int, 4> corner;
  std::span<int> edge;
  int steps;
};
FERRY_STRUCT(Corner, corner, edge, steps);

TEST(Adapt, NamesASpanIntoAFieldThatTravelsByValue) {
  Corner x{};
  x.edge = x.corner;
  EXPECT_TRUE(mentions(message_of<ferry::error>([&] { (void)ferry::adapt(device, x); }),
                       "edge points into corner"));
}

FERRY_KERNEL(mark, index_t i, auto& x) {
  x.edge[i] = 9;
  if (i == 0) x.steps += 1;
}

TEST(Inout, RefusesASpanIntoItsOwnScalars) {
  Corner x{};
  x.edge = x.corner;
  EXPECT_THROW(ferry::launch(mark, 4, ferry::inout(x)), ferry::invalid_launch);
}

TEST(Clone, KeepsOneArrayInTwoFields) {
  const auto one = ferry::zeros<int>(device, 3);
  auto [first, second] = ferry::clone(std::pair(one, one));
  ferry::copy(first, ints{1, 2, 3});
  EXPECT_EQ(ferry::to_host(second), (ints{1, 2, 3}));
  EXPECT_EQ(ferry::to_host(one), ints(3));
}

TEST(Copy, IntoARowThatWasPickedTwiceNeedsOneValueForIt) {
  auto picked = ferry::adapt(device, rows{{1}, {2}});
  ferry::gather(picked, picked, ferry::adapt(device, ints{1, 1}));
  EXPECT_TRUE(
      mentions(message_of<ferry::shape_mismatch>([&] { ferry::copy(picked, rows{{5}, {6}}); }),
               "[1] shares memory with [0]"));
  ferry::copy(picked, rows{{5}, {5}});
  EXPECT_EQ(ferry::to_host(picked), (rows{{5}, {5}}));
}

template <class Rows>
struct PickFrom {
  Rows table;
  auto operator()(int i) const { return table[i]; }
};

TEST(MovedRows, KeepASourceThatOnlyTheFunctionHolds) {
  auto out = ferry::allocate<ints>(device, 2);
  ferry::transform(out, ferry::adapt(device, ints{1, 0}),
                   ferry::adapt(device, PickFrom<rows>{{{1}, {2, 3}}}));
  EXPECT_EQ(ferry::to_host(out), (rows{{2, 3}, {1}}));
}

struct Solver {
  Solver() {}  // NOLINT(modernize-use-equals-default): no aggregate, so it need not list all
  ints values;
  int rank = -1;
};
FERRY_STRUCT(Solver, values);

TEST(Copy, KeepsStorageAndUnlistedFieldsWhereAnOuterContainerChanges) {
  std::pair<std::vector<Solver>, std::map<int, Solver>> to{std::vector<Solver>(1),
                                                           {{1, {}}, {2, {}}}};
  to.first[0].values = {1};
  auto from = to;
  to.first[0].rank = to.second[2].rank = 3;
  const int* const storage = to.first[0].values.data();
  from.first.resize(2);
  from.second = {{0, {}}, {2, {}}};
  from.first[0].values = from.first[1].values = from.second[2].values = {7};
  ferry::copy(to, ferry::adapt(device, from));
  EXPECT_EQ(to.first[0].values.data(), storage);
  EXPECT_TRUE(to.first[0].rank == 3 && to.first[0].values == ints{7} &&
              to.first.at(1).values == ints{7});
  EXPECT_TRUE(to.second.at(2).rank == 3 && to.second.at(2).values == ints{7} &&
              !to.second.contains(1));
}

TEST(Copy, KeepsComparatorsAndAllocators) {
  using Table = std::map<int, int, bool (*)(int, int)>;
  Table table({{1, 1}}, [](int a, int b) { return a > b; });
  ferry::copy(table, ferry::adapt(device, std::map<int, int>{{1, 4}, {2, 5}}));
  EXPECT_TRUE(table.begin()->second == 5 && table.size() == 2);
  EXPECT_TRUE(
      mentions(message_of<ferry::error>([&] { (void)ferry::to_host(ferry::adapt(device, table)); }),
               "comparator"));

  std::pmr::monotonic_buffer_resource arena;
  std::pmr::vector<int> numbers(&arena);
  ferry::copy(numbers, ferry::adapt(device, ints{1, 2}));
  EXPECT_TRUE(numbers.size() == 2 && numbers.get_allocator().resource() == &arena);
}

TEST(Copy, KeepsAPointersObjectUnlessItIsToMakeNewOnes) {
  auto pointer = std::make_shared<int>(1);
  const auto first = pointer;
  ferry::copy(pointer, ferry::adapt(device, std::make_shared<int>(2)));
  EXPECT_TRUE(pointer == first && *first == 2);
  ferry::copy(pointer, ferry::adapt(device, std::make_shared<int>(3)), ferry::new_objects);
  EXPECT_TRUE(*pointer == 3 && *first == 2);
}

template <class Storage>
class Field {
 public:
  Field(Storage values, index_t version) : values_(std::move(values)), version_(version) {}
  decltype(auto) at(index_t i) const { return values_[i]; }
  index_t version() const { return version_; }

  template <class To>
  friend auto ferry_adapt(const To& to, const Field& self) {
    return copy_test::Field(ferry::adapt(to, self.values_), self.version_);
  }

 private:
  Storage values_;
  index_t version_;
};

FERRY_KERNEL(warm, index_t i, auto& field) { field.at(i) = 5; }

TEST(Copy, WritesIntoAClassWithFerryAdapt) {
  Field field(ints{1, 2}, 0);
  const int* const storage = &field.at(0);
  auto sent = ferry::adapt(device, field);
  ferry::launch(warm, 1, sent);
  ferry::copy(field, sent);
  EXPECT_TRUE(&field.at(0) == storage && field.at(0) == 5 && field.at(1) == 2);

  ferry::copy(sent, Field(ints{3, 4}, 1));
  ferry::copy(field, sent);
  EXPECT_TRUE(field.at(1) == 4 && field.version() == 1);

  auto nested = ferry::adapt(device, std::vector{field});
  ferry::copy(nested, std::vector{Field(ints{6, 7}, 2)});
  EXPECT_TRUE(ferry::to_host(nested)[0].at(1) == 7 && ferry::to_host(nested)[0].version() == 2);
  EXPECT_THROW(ferry::copy(sent, Field(ints{3}, 1)), ferry::shape_mismatch);
}

struct History {
  std::deque<double> recent;
  std::list<ints> older;
  bool operator==(const History&) const = default;
};
FERRY_STRUCT(History, recent, older);

TEST(Rules, OfADequeAndAListServeEveryTraversal) {
  namespace message = ferry::detail::message;
  const History history{{0.5, 1.5}, {{1}, {}}};
  History copy;
  ferry::copy(copy, ferry::adapt(device, ferry::adapt(ferry::precision<float>, history)));
  EXPECT_EQ(copy, history);
  EXPECT_EQ(message::decode<History>(message::encode(history).contents(), "it"), history);
  std::ostringstream text;
  ferry::describe(history, text);
  EXPECT_TRUE(mentions(text.str(), "recent: std::deque<double>, shape 2, 16 bytes when packed"));
  EXPECT_TRUE(mentions(text.str(), "older: std::list<std::vector<int>>, shape 2"));
}

class Source {
 public:
  ints cells;
  std::string file;

 private:
  [[maybe_unused]] int version_ = 0;
};
FERRY_STRUCT(Source, cells);

struct Readers {
  std::shared_ptr<const Source> reader;
  std::shared_ptr<Source> writer;
};
FERRY_STRUCT(Readers, reader, writer);

FERRY_KERNEL(write_source, index_t, auto& readers) { readers.writer->cells[0] = 7; }

TEST(Copy, KeepsAConstObjectThatHasItsValueOrGetsItThroughAnotherPointer) {
  const auto source = std::make_shared<Source>();
  source->cells = {1};
  source->file = "wing";
  Readers readers{source, source};
  auto sent = ferry::adapt(device, readers);
  ferry::launch(write_source, 1, sent);
  ferry::copy(readers, sent);
  EXPECT_TRUE(readers.reader == source && readers.writer == source && source->cells == ints{7});

  std::shared_ptr<const Source> alone = source;
  const auto earlier = ferry::adapt(device, alone);
  ferry::copy(alone, earlier);
  EXPECT_EQ(alone, source);
  source->cells = {8};
  ferry::copy(alone, earlier, ferry::keep_objects);
  EXPECT_TRUE(alone->cells == ints{7} && source->cells == ints{8});
}

struct Parts {
  std::shared_ptr<Source> whole;
  std::shared_ptr<ints> part;
};
FERRY_STRUCT(Parts, whole, part);

TEST(Adapt, NamesASharedPointerIntoAnothersObject) {
  const auto source = std::make_shared<Source>();
  const auto refusal = message_of<ferry::error>(
      [&] { (void)ferry::adapt(device, Parts{source, {source, &source->cells}}); });
  EXPECT_TRUE(mentions(refusal, "whole") && mentions(refusal, "part")) << refusal;
  const auto two = std::make_shared<std::array<ints, 2>>();
  const std::vector<std::shared_ptr<ints>> apart{{two, &two->front()}, {two, &two->back()}};
  EXPECT_EQ(ferry::adapt(device, apart).size(), 2);
}

struct Id {
  int number;
  bool operator<(Id other) const { return number < other.number; }
};

TEST(Copy, KeepsTheStorageOfBitsAndOfValuesWhoseKeysStay) {
  std::map<std::pair<Id, Id>, ints> map{{{{1}, {1}}, {1}}, {{{2}, {2}}, {2}}};
  std::vector<bool> bits(100, true);
  const auto sent_map = ferry::adapt(device, map);
  const auto sent_bits = ferry::adapt(device, bits);
  map.erase(std::next(map.begin()));
  const int* const value = map.begin()->second.data();
  const auto bit = bits.begin();
  *bit = false;
  ferry::copy(map, sent_map);
  ferry::copy(bits, sent_bits);
  EXPECT_TRUE(map.size() == 2 && map.begin()->second.data() == value);
  EXPECT_TRUE(bit == bits.begin() && bits[0]);
}

struct Workspace {
  rows picked;
  Line line;
};
FERRY_STRUCT(Workspace, picked, line);

TEST(Rows, AreLetGoAlsoBesideASpanIntoASibling) {
  Workspace host{rows(2), {{}, ints(2)}};
  host.line.interior = host.line.cells;
  auto sent = ferry::adapt(device, host);
  const auto picks = ferry::adapt(device, ints{0, 1});
  const index_t before = ferry::stats(device).live_bytes;
  for (int round = 0; round < 20; ++round)
    ferry::gather(sent.picked, ferry::adapt(device, rows(10, ints(1000))), picks);
  EXPECT_LT(ferry::stats(device).live_bytes - before, 6 * 40'000);
}

TEST(Numbers, LieOnEdgesOfTheirOwnTypeAndANaNWinsUnderAnyOrder) {
  const std::vector<float> tenths{0, .1F, .2F, .3F, .4F, .5F, .6F, .7F, .8F, .9F};
  EXPECT_EQ(ferry::to_host(ferry::histogram(tenths, 10, 0.0, 1.0)), std::vector<index_t>(10, 1));
  const std::vector<float> samples{3, NAN, 1};
  EXPECT_TRUE(std::isnan(ferry::minimum(samples, [](float a, float b) { return a < b; })));
}

}  // namespace copy_test
