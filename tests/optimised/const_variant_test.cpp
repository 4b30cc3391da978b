// A write through an array of nested rows is seen through a const reference to it.
#include <gtest/gtest.h>

#include <complex>
#include <ferry/ferry.hpp>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace const_variant_test {

constexpr ferry::cpu_backend cpu;

struct Row {
  std::vector<int> items;
  int total;
};
FERRY_STRUCT(Row, items, total);

template <class Items>
struct Generic {
  Items items;
  int total;
};

struct Outer {
  Generic<std::vector<int>> inner;
  std::optional<Row> spare;
  std::vector<Row> rows;
  std::shared_ptr<Row> link;
};
FERRY_STRUCT(Outer, inner, spare, rows, link);

struct Deep {
  Row row;
};
FERRY_STRUCT(Deep, row);

struct Pinned {
  const Row row;
  int total;
};
FERRY_STRUCT(Pinned, row, total);

// The compiler must not see that the two arguments are one. A function that returned a reference
// to the number would hide from it which struct the number is in.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define EXPECT_WRITE_IS_SEEN(element, path)                                            \
  expect_write_is_seen(element, [](auto& rows, auto& same) __attribute__((noinline)) { \
    rows[0] path = same[0] path + 41;                                                  \
    return same[0] path;                                                               \
  })
// NOLINTEND(bugprone-macro-parentheses)

template <class T, class Add>
void expect_write_is_seen(const T& row, Add add_41) {
  auto rows = ferry::adapt(cpu, std::vector<T>{row});
  auto* volatile same = &rows;
  EXPECT_EQ(add_41(rows, std::as_const(*same)), 42);
  auto view = ferry::view_of(rows);
  auto read_only = ferry::view_of(std::as_const(*same));
  EXPECT_EQ(add_41(view, read_only), 83);
}

TEST(Twins, ANumberIsOneObjectInBoth) {
  const Row row{{1, 2}, 1};
  const Generic<std::vector<int>> inner{{1}, 1};
  const Outer outer{inner, row, {row}, std::make_shared<Row>(row)};
  EXPECT_WRITE_IS_SEEN(row, .total);
  EXPECT_WRITE_IS_SEEN(Deep{row}, .row.total);
  EXPECT_WRITE_IS_SEEN((Pinned{row, 1}), .total);
  EXPECT_WRITE_IS_SEEN(outer.inner, .total);
  EXPECT_WRITE_IS_SEEN((std::pair{row.items, 1}), .second);
  EXPECT_WRITE_IS_SEEN(outer, .inner.total);
  EXPECT_WRITE_IS_SEEN(outer, .spare->total);
  EXPECT_WRITE_IS_SEEN(outer, .link->total);
  EXPECT_WRITE_IS_SEEN(outer, .rows[0].total);
}

template <class A, class B>
[[gnu::noinline]] int add_41_through_references(A& row, const B& same) {
  row.total = same.total + 41;
  return same.total;
}

TEST(Twins, SoItIsThroughReferencesThatAreHeld) {
  const Row row{{1, 2}, 1};
  auto rows = ferry::adapt(cpu, std::vector<Row>{row});
  auto* volatile same = &rows;
  EXPECT_EQ(add_41_through_references(rows[0], std::as_const(*same)[0]), 42);
}

TEST(Twins, AlsoWhereTheTwinsShareNoStruct) {
  const Generic<std::vector<int>> inner{{1}, 1};
  auto rows = ferry::adapt(cpu, std::vector{inner});
  auto* volatile same = &rows;
  EXPECT_EQ(add_41_through_references(rows[0], std::as_const(*same)[0]), 42);

  auto lists = ferry::adapt(cpu, std::vector<std::vector<Generic<std::vector<int>>>>{{inner}});
  auto* volatile again = &lists;
  EXPECT_EQ(add_41_through_references(lists[0][0], std::as_const(*again)[0][0]), 42);
}

template <class Rows>
[[gnu::noinline]] auto first_total_after_assigning(Rows& rows, const Rows& same) {
  const int before = same[0].rows[0].total;
  rows[0].rows = rows[0].rows.slice(1, 1);
  return std::pair{before, same[0].rows[0].total + 10 * same[0].rows.size()};
}

TEST(Twins, SoIsAView) {
  auto rows = ferry::adapt(cpu, std::vector<Outer>{{{}, {}, {{{}, 1}, {{}, 2}}, {}}});
  auto* volatile same = &rows;
  EXPECT_EQ(first_total_after_assigning(rows, *same), (std::pair<int, ferry::index_t>{1, 12}));
}

[[gnu::noinline]] float real_after_doubling(std::complex<float>& z, ferry::complex<float>& same) {
  z = 1;
  same *= 2;
  return z.real();
}

TEST(Twins, SoIsAComplexNumberThatIsUsedInPlace) {
  std::vector<std::complex<float>> numbers(1);
  auto* volatile same = ferry::view_of(numbers).data();
  EXPECT_EQ(real_after_doubling(numbers[0], *same), 2);
}

}  // namespace const_variant_test
