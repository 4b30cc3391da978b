// Types as they are found in real code, on the checked back end.
#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

#include "support/backends.hpp"

namespace odd_types_test {
using ferry::index_t;
using ints = std::vector<int>;
constexpr ferry::checked_backend device{};

struct Empty {};

// Its names are those of Ferry's own members and template parameters.
template <class T, int N>
struct Clashing {
  std::vector<T> size;
  int get, type, value, a, field;
  Empty nothing;
  std::variant<std::monostate, ints> maybe;
};
FERRY_STRUCT(Clashing, size, get, type, value, a, field, nothing, maybe);

TEST(OddTypes, FieldsMayHaveAnyNameAndBeEmpty) {
  auto x = ferry::adapt(device, Clashing<int, 3>{{0}, 1, 2, 3, 4, 5, {}, ints{6}});
  ferry::launch(
      [](index_t, auto& s) { s.a = s.size[0] = s.get + s.field + std::get<1>(s.maybe)[0]; }, 1,
      ferry::inout(x));
  EXPECT_TRUE(x.a == 12 && ferry::to_host(x).size[0] == 12);
}

struct Resident {
  ferry::array<int, ferry::checked_backend> there;
  ints here;
};
FERRY_STRUCT(Resident, there, here);

TEST(OddTypes, AFieldThatIsAnArrayIsSharedAndComesBackAsAVector) {
  const Resident x{ferry::ones<int>(device, 1), {5}};
  auto adapted = ferry::adapt(device, x);
  ferry::launch([](index_t, auto& s) { s.there[0] += s.here[0]; }, 1, adapted);
  EXPECT_EQ(ferry::to_host(x).there, ints{6});
  EXPECT_EQ(ferry::to_host(adapted).there, ints{6});
}

class Account {
 public:
  explicit Account(int secret) : secret_(secret) {}
  int secret() const { return secret_; }
  ints entries;

 private:
  int secret_;
};
FERRY_STRUCT(Account, entries);

TEST(OddTypes, CopyKeepsWhatFerryStructDoesNotList) {
  std::vector accounts{Account(7)};
  accounts[0].entries = {1};
  auto adapted = ferry::adapt(device, accounts);
  ferry::launch([](index_t i, auto& all) { all[i].entries[0] = 2; }, 1, adapted);
  ferry::copy(accounts, adapted);
  EXPECT_TRUE(accounts[0].secret() == 7 && accounts[0].entries == ints{2});
}

template <class Array>
struct MeshView {
  Array ids;
  int scale;
  FERRY_FN int at(index_t i) const { return scale * ids[i]; }
};

class Mesh {
 public:
  template <class To>
  friend auto ferry_adapt(const To& to, const Mesh& self) {
    auto ids = ferry::adapt(to, self.ids_);
    return MeshView<decltype(ids)>{ids, 3};
  }

 private:
  ints ids_{4};
};

struct Scene {
  Mesh mesh;
  std::vector<Mesh> more;
};
FERRY_STRUCT(Scene, mesh, more);

TEST(OddTypes, FerryAdaptMayReturnAnotherType) {
  int result = 0;
  ferry::launch([](index_t, auto& s, int& out) { out = s.mesh.at(0) + s.more[0].at(0); }, 1,
                ferry::adapt(device, Scene{{}, {Mesh()}}), ferry::inout(result));
  EXPECT_EQ(result, 24);
  ferry::launch([](index_t, auto& mesh, int& out) { out = mesh.at(0); }, 1, Mesh(),
                ferry::inout(result));
  EXPECT_EQ(result, 12);
}

template <class T>
struct Node {
  T value;
  std::vector<Node> children;
};
FERRY_STRUCT(Node, value, children);

template <class N>
double total(const N& node) {
  double sum = node.value;
  for (const auto& child : node.children) sum += total(child);
  return sum;
}

TEST(OddTypes, OneFunctionWalksARecursiveTemplateInEveryForm) {
  const Node<double> tree{1, {{2, {{3, {}}}}, {4, {}}}};
  const auto single = ferry::adapt(device, ferry::adapt(ferry::precision<float>, tree));
  double sum = 0;
  ferry::launch([](index_t, auto& root, double& out) { out = total(root); }, 1, single,
                ferry::inout(sum));
  Node<double> back{};
  ferry::copy(back, single);
  EXPECT_TRUE(sum == 10 && total(back) == 10);
}

TEST(OddTypes, ElementsKeepTheirAlignmentInsideABlock) {
  struct alignas(512) Line {
    char first;
  };
  const std::vector<std::pair<std::string, std::vector<Line>>> rows{{"a", {{'x'}}},
                                                                    {"bcd", {{'y'}}}};
  auto adapted = ferry::adapt(device, rows);
  ferry::launch(
      [](index_t i, auto& r) {
        FERRY_ASSERT(reinterpret_cast<std::size_t>(r[i].second.data()) % 512 == 0);
      },
      2, adapted);
  EXPECT_EQ(ferry::to_host(adapted)[1].second[0].first, 'y');
}

enum class Colour { red, green };

TEST(OddTypes, BareStandardTypesGoAsTheyAre) {
  const int fixed[2] = {1, 2};
  using key = std::pair<int, Colour>;
  auto x =
      ferry::adapt(device, std::tuple{std::span(fixed), std::string_view("hi"),
                                      std::map<key, std::optional<int>>{{{1, Colour::green}, {}}},
                                      ferry::matrix<bool>(1, 2)});
  ferry::launch(
      [](index_t, auto& t) {
        auto& [numbers, text, map, flags] = t;
        static_assert(std::is_same_v<decltype(numbers[0]), const int&>);
        map.at({1, Colour::green}) = numbers[1] + text[1] - 'h';
        flags(0, 1) = map.at({1, Colour::green}) == 3 && map.at({1, Colour::green}) != std::nullopt;
      },
      1, x);
  EXPECT_EQ(ferry::to_host(std::get<2>(x)).begin()->second, 3);
  EXPECT_TRUE(ferry::to_host(std::get<3>(x))(0, 1));
  EXPECT_EQ(ferry::adapt(device, 5), 5);
}

TEST(OddTypes, OptionalsCompareInKernelsAsOnTheHost) {
  using maybe = std::optional<int>;
  const auto compare = [](index_t, auto& x) {
    FERRY_ASSERT(x[0] == x[0] && x[0] != x[1] && x[0] < x[1] && x[1] >= 1);
    FERRY_ASSERT(x[0] == maybe() && maybe(2) > x[1] && x[0] == std::nullopt);
  };
  ferry::launch(compare, 1, ferry::adapt(device, std::vector<maybe>{{}, 1}));
  EXPECT_NO_THROW(ferry::synchronize(device));
}

struct Corner {
  float x, y;
};
struct Named {
  std::string name;
  Corner corner;
};
FERRY_STRUCT(Named, name, corner);

struct Crowd {
  ferry::soa<Named> people;
  std::vector<ferry::soa<Named>> groups;
};
FERRY_STRUCT(Crowd, people, groups);

TEST(OddTypes, ASoaMayBeAFieldOrAnElement) {
  ferry::soa<Named> people{{"bo", {1, 2}}, {"al", {3, 4}}};
  std::stable_sort(people.begin(), people.end(),
                   [](const Named& a, const Named& b) { return a.name < b.name; });
  ferry::box crowd{device, ferry::adapt(device, Crowd{people, {people}})};
  ferry::launch(
      [](index_t, auto& c) {
        c.groups[0][0].corner.y = c.people[1].corner.x;
        c.groups[0][1] = c.people[0];
      },
      1, crowd);
  const Crowd back = ferry::to_host(crowd);
  EXPECT_TRUE(back.groups[0][0].corner.y == 1 && back.groups[0][1].name == "al");
}

struct Deep {
  std::vector<Deep> below;
  std::shared_ptr<Deep> beside;
};

TEST(OddTypes, DeepChainsOfVectorsAndSharedPointersComeBack) {
  const auto step = [](Deep& x) {
    Deep next = std::move(x.beside ? *x.beside : x.below[0]);
    x = std::move(next);
  };
  Deep chain;
  for (int i = 0; i < 100'000; ++i) {
    Deep above;
    if (i % 1000 < 500) {
      above.below.push_back(std::move(chain));
    } else {
      above.beside = std::make_shared<Deep>(std::move(chain));
    }
    chain = std::move(above);
  }
  ferry::copy(chain, ferry::adapt(device, chain));
  int length = 0;
  for (; chain.beside || !chain.below.empty(); ++length) step(chain);
  EXPECT_EQ(length, 100'000);
}

struct Pointing {
  std::unique_ptr<int> one;
  ints many;
  int count;
};
FERRY_STRUCT(Pointing, one, many, count);

TEST(OddTypes, AHostStructIsWrittenInPlaceUnderInout) {
  Pointing x{std::make_unique<int>(1), {2}, 0};
  const auto kernel = [](index_t, auto&& s, ferry::view<const int> more) {
    s.count = *s.one += s.many[0] + more[0];
  };
  ferry::launch(kernel, 1, ferry::inout(x), ints{4});
  EXPECT_TRUE(x.count == 7 && *x.one == 7);
}

}  // namespace odd_types_test
