// A type that nvcc lays out differently on the device gives the right answer, or is refused by
// name.
#include <array>
#include <optional>
#include <vector>

#include "support/backends.hpp"

namespace layout_test {

using ferry::index_t;
using namespace ferry_test;

struct policy {};
struct mislaid {
  float value;
  [[no_unique_address]] policy rule;
};
struct sound {
  [[no_unique_address]] policy rule;
  float value;
};
// On the device `after` moves into the padding, so the size of the whole is no clue.
struct alignas(32) padded {
  mislaid first;
  float value;
};
class closed {
 public:
  FERRY_FN closed(float start = 0) : value(start) {}
  float value;

 private:
  [[no_unique_address]] policy rule_;
};
struct with_unnamed_union {
  float value;
  union {
    int whole;
    float real;
  };
};
struct holder {
  std::vector<mislaid> cells;
};
FERRY_STRUCT(holder, cells);

FERRY_KERNEL(read_second, index_t, const auto& cells, auto& out) { out[0] = cells[1].value; }
FERRY_KERNEL(read_argument, index_t, const auto& cell, float other, auto& out) {
  out[0] = cell.value + other;
}
FERRY_KERNEL(read_nested, index_t, const auto& all, auto& out) { out[0] = all[0].cells[1].value; }
FERRY_KERNEL(write, index_t, auto& cell) { cell.value = 2; }

// f(gpu, out) must leave 2 in out[0].
template <class F>
void expect_right_or_refused(const char* name, const F& f) {
  if (ferry::detail::driver<ferry::cuda_backend>::available().empty()) {
    GTEST_SKIP() << "no CUDA device";
  }
  const ferry::cuda_backend gpu;
  auto out = ferry::zeros<float>(gpu, 1);
  try {
    f(gpu, out);
    EXPECT_EQ(ferry::to_host(out)[0], 2);
  } catch (const ferry::invalid_launch& refusal) {
    ASSERT_NE(name, nullptr) << refusal.what();
    EXPECT_TRUE(mentions(refusal.what(), name));
    EXPECT_TRUE(mentions(refusal.what(), "Declare that member first"));
  }
}

template <class T>
void try_as_element_and_argument(const char* name) {
  std::vector<T> cells(3);
  cells[1].value = 2;
  expect_right_or_refused(name, [&](auto gpu, auto& out) {
    ferry::launch(read_second, 1, ferry::adapt(gpu, cells), out);
  });
  expect_right_or_refused(
      name, [&](auto, auto& out) { ferry::launch(read_argument, 1, cells[0], 2.0F, out); });
  expect_right_or_refused(name, [&](auto gpu, auto& out) {
    out = ferry::full(gpu, ferry::to_host(ferry::full(gpu, cells[1], 3))[2].value, 1);
  });
  expect_right_or_refused(name, [&](auto gpu, auto& out) {
    ferry::launch(gpu, write, 1, ferry::inout(cells[2]));
    out = ferry::full(gpu, cells[2].value, 1);
  });
}

TEST(Layout, AnEmptyLastMemberIsRightOrRefused) {
  try_as_element_and_argument<mislaid>("layout_test::mislaid");
}
TEST(Layout, SoIsOneInAMemberThatPaddingHides) {
  try_as_element_and_argument<padded>("layout_test::mislaid");
}
TEST(Layout, SoIsAPrivateOne) { try_as_element_and_argument<closed>("layout_test::closed"); }
TEST(Layout, AnEmptyFirstMemberIsAccepted) { try_as_element_and_argument<sound>(nullptr); }

TEST(Layout, SoIsAnUnnamedUnion) { try_as_element_and_argument<with_unnamed_union>(nullptr); }

TEST(Layout, NestedArraysAndAlgorithmsAreCovered) {
  const std::vector<mislaid> cells{{1, {}}, {2, {}}, {3, {}}};
  expect_right_or_refused("layout_test::mislaid", [&](auto gpu, auto& out) {
    ferry::launch(read_nested, 1, ferry::adapt(gpu, std::vector<holder>{{cells}}), out);
  });
  expect_right_or_refused("layout_test::mislaid", [&](auto gpu, auto& out) {
    auto filled = ferry::adapt(gpu, cells);
    ferry::fill(filled, cells[1]);
    out = ferry::full(gpu, ferry::to_host(filled)[2].value, 1);
  });
}

}  // namespace layout_test
