// What the checked back end sees through a kernel's pointer and span parameters.
#include <span>

#include "support.hpp"

namespace pointers_test {
using namespace ferry_test;

FERRY_KERNEL(add, int i, int* to, std::span<const int> from, int stride, int shift) {
  to[i * stride] += from.data()[i + shift];
}

TEST(CheckedPointers, ShowOverrunsAndRaces) {
#if FERRY_DETAIL_SANITIZES
  GTEST_SKIP() << "The sanitizer reports these overruns first.";
#endif
  const auto ones = [](int count) { return ferry::ones<int>(checked, count); };
  const auto fault = [](int items, auto to, auto from, int stride = 1, int shift = 0) {
    return fault_in(add, items, to, from, stride, shift);
  };
  auto both = ones(6);
  EXPECT_EQ(fault(3, both.slice(0, 3), both.slice(3, 3)), "");
  EXPECT_EQ(ferry::to_host(both), (std::vector{2, 2, 2, 1, 1, 1}));
  EXPECT_EQ(fault(4, ones(3), ones(4)),
            "kernel add, item 3: it writes argument 1[3], which is out of range (size 3)");
  EXPECT_TRUE(has(fault(4, both.slice(1, 3), ones(4)), "item 3: it writes argument 1[3]"));
  EXPECT_TRUE(has(fault(3, ones(3), ones(3), 1, 1), "depends on argument 2[3], which is out of"));
  EXPECT_TRUE(has(fault(3, ones(3), both.slice(1, 3), 1, -1), "depends on argument 2[-1]"));
  EXPECT_TRUE(has(fault(2, ones(3), ones(3), 0), "argument 1[0] is also written by item 0"));
}

struct Shape {
  virtual ~Shape() = default;
  virtual void grow(int /*i*/) {}
};
FERRY_CLASS(Shape);

TEST(CheckedPointers, AVirtualMethodIsRefused) {
  EXPECT_THROW(fault_in(ferry::method<&Shape::grow>, 1, ferry::adapt(checked, Shape())),
               ferry::invalid_launch);
}

}  // namespace pointers_test
