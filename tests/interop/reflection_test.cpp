// With C++26 reflection, structs that have no FERRY_STRUCT.
#include <string>
#include <vector>

#include "support/backends.hpp"

static_assert(FERRY_DETAIL_HAS_REFLECTION, "This test needs -std=c++26 -freflection.");

namespace ferry_test {
namespace {

struct Base {
  std::vector<int> values;
};

struct Derived : Base {
  unsigned shift : 3;
  int table[2];
};

FERRY_KERNEL(shift, ferry::index_t i, auto& x) {
  x.values[i] = (x.values[i] << x.shift) + x.table[1];
  x.shift = 0;
}

TEST(Reflection, NamesInheritedFieldsBitFieldsAndCArrays) {
  on_each_backend([](auto backend) {
    auto adapted = ferry::adapt(backend, Derived{{{1}}, 2, {0, 10}});
    ferry::launch(shift, 1, ferry::inout(adapted));
    const Derived result = ferry::to_host(adapted);
    EXPECT_EQ(result.values, std::vector{14});
    EXPECT_EQ(result.shift, 0U);
  });
}

struct Node {
  Node() = default;
  explicit Node(int weight) : weight(weight) {}
  int weight = 0;
  std::vector<Node> children;
};

FERRY_KERNEL(add_parent, ferry::index_t i, auto& node) { node.children[i].weight += node.weight; }

TEST(Reflection, NamesTheFieldsOfARecursiveClassWithConstructors) {
  Node root(1);
  root.children.emplace_back(2);
  on_each_backend([&](auto backend) {
    auto adapted = ferry::adapt(backend, root);
    ferry::launch(add_parent, 1, adapted);
    EXPECT_EQ(ferry::to_host(adapted).children.at(0).weight, 3);
  });
}

TEST(Reflection, NamesTheFieldsOfALocalStructInFaults) {
  struct Local {
    std::vector<int> offsets;
  };
  auto adapted = ferry::adapt(ferry::checked_backend{}, Local{{1}});
  const auto overrun = [&] {
    ferry::launch([](ferry::index_t i, auto& x) { x.offsets[i + 1] = 0; }, 1, adapted);
    ferry::synchronize(ferry::checked_backend{});
  };
  EXPECT_TRUE(mentions(message_of<ferry::kernel_fault>(overrun), "offsets[1]"));
}

class Hidden {
 public:
  std::vector<int> shown;

 private:
  [[maybe_unused]] std::vector<int> hidden_;
};

struct Shadowing : Base {
  std::vector<int> values;
};

// Such a field would silently stay behind.
static_assert(ferry::detail::is_refused<Hidden>);
static_assert(ferry::detail::is_refused<Shadowing>);

}  // namespace
}  // namespace ferry_test
