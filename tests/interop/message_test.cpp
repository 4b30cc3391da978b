// The format of messages, with no MPI: what survives the trip, and what a reader makes of damage.
#include <chrono>
#include <ferry/interop/message/read.hpp>
#include <ferry/interop/message/update.hpp>
#include <ferry/interop/message/write.hpp>
#include <random>
#include <span>

#include "interop/samples.hpp"
#include "support/backends.hpp"

namespace ferry_test {
namespace {

namespace message = ferry::detail::message;
using Bytes = std::vector<std::byte>;

Bytes encoded(const auto& x) {
  const message::packet packet = message::encode(x);
  return {packet.contents().begin(), packet.contents().end()};
}

template <class T>
T decoded(const Bytes& bytes) {
  return message::decode<T>(bytes, "it");
}

template <class T>
std::string complaint(const Bytes& bytes) {
  return message_of<ferry::bad_message>([&] { (void)decoded<T>(bytes); });
}

template <class T>
std::size_t value_offset() {
  return sizeof(message::header) + message::description<T>().size();
}

// A message with a right checksum around the given numbers.
template <class T>
Bytes holding(const auto... numbers) {
  Bytes bytes(value_offset<T>());
  const auto append = [&](const auto& number) {
    for (const std::byte next : std::as_bytes(std::span(&number, 1))) bytes.push_back(next);
  };
  (append(numbers), ...);
  message::seal(bytes, message::description<T>());
  return bytes;
}

TEST(Message, CarriesEveryKindOfField) {
  EXPECT_EQ(decoded<Everything>(encoded(everything(3))), everything(3));
  EXPECT_EQ(decoded<Everything>(encoded(Everything{})), Everything{});
}

TEST(Message, IsTheSameTypeInEveryForm) {
  on_each_backend([](auto backend) {
    EXPECT_EQ(decoded<Everything>(encoded(ferry::adapt(backend, everything(3)))), everything(3));
  });
  const std::vector<int> numbers{1, 2, 3};
  EXPECT_EQ(decoded<std::vector<int>>(encoded(std::span(numbers))), numbers);
}

struct Point {
  float x;
  bool fixed;
};
FERRY_STRUCT(Point, x, fixed);

TEST(Message, CarriesAStructOfArrays) {
  const ferry::soa<Point> points{{1, true}, {2, false}};
  EXPECT_TRUE(decoded<ferry::soa<Point>>(encoded(points)) == points);
}

TEST(Message, KeepsSharedObjectsShared) {
  const auto leaf = std::make_shared<Graph>(Graph{2, {}, {}, std::make_unique<std::string>("n")});
  const auto check = [](const Graph& graph) {
    EXPECT_EQ(graph.left, graph.right);
    EXPECT_EQ(*graph.left->note, "n");
    EXPECT_EQ(graph.note, nullptr);
  };
  const Graph graph{1, leaf, leaf, {}};
  check(decoded<Graph>(encoded(graph)));
  check(decoded<Graph>(encoded(ferry::adapt(ferry::checked_backend{}, graph))));
}

TEST(Message, CarriesAListTooLongForTheStack) {
  constexpr int length = 200'000;
  Graph list;
  Graph* last = &list;
  for (int i = 1; i < length; ++i) {
    last = (last->left = std::make_shared<Graph>()).get();
    last->value = i;
  }
  Graph copy = decoded<Graph>(encoded(list));
  int in_order = 0;
  for (const Graph* node = &copy; node != nullptr; node = node->left.get()) {
    in_order += node->value == in_order ? 1 : 0;
  }
  EXPECT_EQ(in_order, length);
  ferry::detail::destroy_iteratively(list);
  ferry::detail::destroy_iteratively(copy);
}

template <class Array>
class Table {
 public:
  Table(Array xs, Array ys, int degree) : xs_(std::move(xs)), ys_(std::move(ys)), degree_(degree) {}
  bool operator==(const Table&) const = default;

  template <class To>
  friend auto ferry_adapt(const To& to, const Table& self) {
    return ferry_test::Table(ferry::adapt(to, self.xs_), ferry::adapt(to, self.ys_), self.degree_);
  }

 private:
  Array xs_;
  Array ys_;
  int degree_;
};

TEST(Message, CarriesThePrivateStateOfAClassWithFerryAdapt) {
  using Tables = std::map<int, std::vector<Table<std::vector<double>>>>;
  const Tables tables{{1, {{{1, 2}, {3}, 5}, {{}, {4}, 6}}}, {2, {}}};
  EXPECT_TRUE(decoded<Tables>(encoded(tables)) == tables);
  const auto& one = tables.at(1)[0];
  EXPECT_TRUE(decoded<Table<std::vector<double>>>(
                  encoded(ferry::adapt(ferry::checked_backend{}, one))) == one);
}

struct Mass {
  std::vector<float> values;
};
struct Charge {
  std::vector<float> values;
};

TEST(Message, OfAnotherTypeIsRefusedWithBothTypes) {
  EXPECT_EQ(complaint<Charge>(encoded(Mass{})),
            "ferry: it holds Mass{values: vector<float32>}, but the receiver expects "
            "Charge{values: vector<float32>}");
  EXPECT_TRUE(mentions(complaint<std::vector<int>>(encoded(std::vector<float>{})), "float32"));
  EXPECT_TRUE(mentions(complaint<unsigned>(encoded(1)), "expects uint32"));
}

struct Step {
  virtual ~Step() = default;
};
template <int Order>
struct Runge final : Step {
  int taken = 0;
};
FERRY_CLASS(Runge, taken);
FERRY_DERIVED(Step, Runge<2>, Runge<4>);

struct Solver {
  std::unique_ptr<Step> step;
  int* counter = nullptr;
};
FERRY_CLASS(Solver, step, counter);

TEST(Message, KeepsAPointerToTheFirstFieldAfterABase) {
  auto step = std::make_unique<Runge<4>>();
  int* const counter = &step->taken;
  const auto again = decoded<Solver>(encoded(Solver{std::move(step), counter}));
  EXPECT_EQ(again.counter, &dynamic_cast<Runge<4>&>(*again.step).taken);
}

template <class Unit>
struct Amount {
  double value;
};

TEST(Message, NamesClassesAndOpaqueTypesAlikeUnderEveryCompiler) {
  EXPECT_TRUE(
      mentions(message::description<std::unique_ptr<Step>>(),
               "variant<ferry_test::Runge<2>{taken: int32},ferry_test::Runge<4>{taken: int32}>"));
  EXPECT_EQ(complaint<std::chrono::milliseconds>(encoded(std::chrono::seconds(5))),
            "ferry: it holds std::chrono::duration<int64, std::ratio<1, 1>>:8, but the receiver "
            "expects std::chrono::duration<int64, std::ratio<1, 1000>>:8");
  EXPECT_TRUE(mentions(complaint<Amount<Mass>>(encoded(Amount<Charge>{})), "holds Amount<Charge>"));
}

namespace swapped {
struct Range {
  int high, low;
};
FERRY_STRUCT(Range, low, high);
}  // namespace swapped
struct Range {
  int low, high;
};

TEST(Message, WhoseBytesHaveAnotherOrderIsRefused) {
  EXPECT_TRUE(mentions(complaint<Range>(encoded(swapped::Range{})), "low@1"));
}

template <class T>
void decode_into(T& target, const T& source) {
  message::with_contents<T>(encoded(source), "it",
                            [&](const auto& x) { message::update_from_stored(target, x); });
}

TEST(Message, IsWrittenIntoTheObjectsThatPointersHave) {
  const auto owner = std::make_shared<Graph>();
  Graph target{0, owner, {}, {}};
  decode_into(target, Graph{1, std::make_shared<Graph>(Graph{2, {}, {}, {}}), {}, {}});
  EXPECT_TRUE(target.left == owner && owner->value == 2);
}

struct Block {
  const std::string name;
  std::span<const int> weights;
  std::vector<int> cells;
};

struct Sheet {
  const int size;
  std::vector<int> cells;
};

TEST(Message, IsRefusedWhereAReadOnlyFieldHasAnotherValue) {
  const auto complaint_of = [](auto& target, const auto& source) {
    return message_of<ferry::shape_mismatch>([&] { decode_into(target, source); });
  };
  const std::vector<int> one{1};
  const std::vector<int> two{2};
  Block block{"a", one, {}};
  EXPECT_TRUE(mentions(complaint_of(block, Block{"b", one, {5}}), "name is read-only"));
  EXPECT_TRUE(mentions(complaint_of(block, Block{"a", two, {5}}), "weights is read-only"));
  EXPECT_TRUE(block.cells.empty());
  decode_into(block, Block{"a", one, {5}});
  EXPECT_EQ(block.cells, std::vector{5});

  using Sheets = std::map<int, std::vector<Sheet>>;
  Sheets sheets{{7, {{1, {1}}}}};
  EXPECT_TRUE(
      mentions(complaint_of(sheets, Sheets{{7, {{2, {1, 2}}}}}), "[0][0].size is read-only"));
  decode_into(sheets, Sheets{{7, {{2, {1, 2}}, {0, {}}}}});  // its elements are made anew
  EXPECT_EQ(sheets.at(7).at(0).size, 2);
}

TEST(Message, WithAnyBitFlippedOrAnyTailMissingIsRefused) {
  const Bytes good = encoded(everything(1));
  for (std::size_t i = 0; i < good.size(); ++i) {
    for (int bit = 0; bit < 8; ++bit) {
      Bytes bad = good;
      bad[i] ^= std::byte{1} << bit;
      ASSERT_THROW(decoded<Everything>(bad), ferry::bad_message) << i;
    }
    const Bytes head(good.begin(), good.begin() + static_cast<std::ptrdiff_t>(i));
    ASSERT_THROW(decoded<Everything>(head), ferry::bad_message) << i;
  }
}

TEST(Message, WithARightChecksumIsStillChecked) {
  using Numbers = std::vector<int>;
  using Grid = ferry::matrix<int>;
  using Choice = std::variant<int, float>;
  using Shared = std::pair<std::shared_ptr<int>, std::shared_ptr<float>>;
  using Rows = std::vector<std::string>;
  constexpr ferry::index_t one = 1;
  constexpr ferry::index_t huge = one << 62;
  EXPECT_EQ(decoded<Numbers>(holding<Numbers>(one, 7)), Numbers{7});
  EXPECT_TRUE(mentions(complaint<Numbers>(holding<Numbers>(-one)), "shape -1"));
  EXPECT_TRUE(mentions(complaint<Numbers>(holding<Numbers>(huge, 7)), "too short"));
  EXPECT_TRUE(mentions(complaint<Rows>(holding<Rows>(huge, one)), "too short"));
  EXPECT_TRUE(mentions(complaint<Numbers>(holding<Numbers>(one, 7, 8)), "goes on after"));
  EXPECT_TRUE(mentions(complaint<Numbers>(holding<Numbers>(7)), "ends within"));
  EXPECT_TRUE(mentions(complaint<Grid>(holding<Grid>(huge, huge)), "shape"));
  EXPECT_TRUE(mentions(complaint<Flagged>(holding<Flagged>(1.0, '\2')), "2 for a bool"));
  EXPECT_TRUE(mentions(complaint<Choice>(holding<Choice>(2, 0)), "no alternative 2"));
  EXPECT_TRUE(mentions(complaint<Shared>(holding<Shared>(one, 7, one)), "no object of its type"));
  EXPECT_TRUE(mentions(complaint<Shared>(holding<Shared>(one + 1)), "no object of its type"));
  EXPECT_TRUE(mentions(complaint<std::set<int>>(holding<std::set<int>>(one + 1, 7, 7)), "twice"));
}

// The sanitizers are the other half of this test.
TEST(Message, WithRandomBytesUnderARightChecksumGivesAValueOrIsRefused) {
  const Bytes good = encoded(everything(1));
  const std::size_t start = value_offset<Everything>();
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 5000; ++round) {
    Bytes bad = good;
    bad[start + random() % (bad.size() - start)] = static_cast<std::byte>(random() % 256);
    message::seal(bad, message::description<Everything>());
    try {
      EXPECT_EQ(encoded(decoded<Everything>(bad)).size(), bad.size());
    } catch (const ferry::bad_message&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace ferry_test
