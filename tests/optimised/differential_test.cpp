// Random race-free kernels give on the CPU what a plain loop gives.
//
// The compiler draws each kernel's statements from a seed, so it optimises them as it would a
// user's. The arrays, their sharing and the run-time indices are drawn when the test runs.
#include <gtest/gtest.h>

#include <array>
#include <ferry/ferry.hpp>
#include <vector>

namespace differential_test {

using ferry::index_t;
constexpr ferry::cpu_backend cpu;
constexpr int width = 4;

// One number of the running item. Fields from `width` on are chosen at run time.
struct operand {
  int array;
  int field;
};
struct statement {
  operand to, left, right;
  int sign;
};
using choices = std::array<int, 2>;

constexpr std::size_t length = 4;
constexpr std::array<statement, length> program_of(int seed) {
  ferry::random_stream random(seed, 0);
  // Some programs name no field at run time, and some write one array only, as a vectoriser likes.
  const unsigned fields = width + random() % 3;
  const auto draw = [&](unsigned arrays) {
    return operand{static_cast<int>(random() % arrays), static_cast<int>(random() % fields)};
  };
  const unsigned written = 1 + random() % 2;
  std::array<statement, length> program{};
  for (statement& s : program) s = {draw(written), draw(3), draw(3), random() % 2 == 0 ? 1 : -1};
  return program;
}

// Each layout holds `width` numbers for an item.
template <class T>
struct in_structs {
  using number = T;
  struct point {
    T c[width];
  };
  static auto make(index_t items) { return ferry::allocate<point>(cpu, items); }
  static T& at(auto& points, index_t i, int field) { return points[i].c[field]; }
};

template <class T>
struct in_rows {
  using number = T;
  static auto make(index_t items) { return ferry::allocate<T>(cpu, items, width); }
  static T& at(auto& table, index_t i, int field) { return table(i, field); }
};

template <class T>
struct in_columns {
  using number = T;
  static auto make(index_t items) { return ferry::allocate<T>(cpu, width, items); }
  static T& at(auto& table, index_t i, int field) { return table(field, i); }
};

template <class T>
struct interleaved {
  using number = T;
  static auto make(index_t items) { return ferry::allocate<T>(cpu, items * width); }
  static T& at(auto& numbers, index_t i, int field) { return numbers[i * width + field]; }
};

struct body {
  float x, y, z, w;
};
FERRY_STRUCT(body, x, y, z, w);

struct in_named_fields {
  using number = float;
  static auto make(index_t items) { return ferry::allocate<body>(cpu, items); }
  static float& at(auto& bodies, index_t i, int field) {
    auto& b = bodies[i];
    return field == 0 ? b.x : field == 1 ? b.y : field == 2 ? b.z : b.w;
  }
};

struct in_soa : in_named_fields {
  static auto make(index_t items) { return ferry::adapt(cpu, ferry::soa<body>(items)); }
};

template <class Layout, int Seed>
struct kernel {
  index_t columns, planes;

  template <operand X>
  static auto& number(index_t i, choices chosen, auto& a, auto& b, auto& c) {
    const int field = X.field < width ? X.field : chosen[X.field % width];
    return Layout::at(X.array == 0 ? a : X.array == 1 ? b : c, i, field);
  }

  template <std::size_t Step = 0>
  static void run(index_t i, auto&... x) {
    constexpr statement s = program_of(Seed)[Step];
    number<s.to>(i, x...) = number<s.left>(i, x...) + s.sign * number<s.right>(i, x...) + 1;
    if constexpr (Step + 1 < length) run<Step + 1>(i, x...);
  }

  index_t rank(index_t i) const { return i; }
  index_t rank(ferry::coord<1> p) const { return p[0]; }
  index_t rank(ferry::coord<2> p) const { return p[0] * columns + p[1]; }
  index_t rank(ferry::coord<3> p) const { return (p[0] * planes + p[1]) * columns + p[2]; }

  int operator()(auto&& position, auto&... x) const {
    if constexpr (requires { rank(position); }) {
      run(rank(position), x...);
    } else {
      ferry::for_each_item(position, [&](auto item) {
        if (item.in_range) run(rank(item.global), x...);
      });
    }
    return 1;
  }
};

constexpr index_t rows = 6, columns = 67, items = rows * columns;
constexpr int kinds_of_range = 9;

template <int Kind>
void launch_over(const auto& k, auto&... x) {
  using ferry::groups, ferry::launch, ferry::range;
  if constexpr (Kind == 0) launch(k, items, x...);
  if constexpr (Kind == 1) launch(k, ferry::with_settings(items, {50, true}), x...);
  if constexpr (Kind == 2) launch(k, range{items}, x...);
  if constexpr (Kind == 3) launch(k, range{rows, columns}, x...);
  if constexpr (Kind == 4) launch(k, range{2, rows / 2, columns}, x...);
  if constexpr (Kind == 5) launch(k, groups(items, 64), x...);
  if constexpr (Kind == 6) launch(k, groups(items, ferry::fixed<32>), x...);
  if constexpr (Kind == 7) launch(k, groups(range{rows, columns}, range{2, 32}), x...);
  if constexpr (Kind == 8) {
    EXPECT_EQ(ferry::launch_reduce(k, items, 0, std::plus<>{}, x...), items);
  }
}

using numbers = std::array<std::vector<long>, 3>;

// The numbers stay small, so floats hold them exactly.
void interpret(int seed, numbers& all, std::array<std::size_t, 3> array_of, choices chosen) {
  for (index_t i = 0; i < items; ++i) {
    const auto number = [&](operand x) -> long& {
      const int field = x.field < width ? x.field : chosen[x.field % width];
      return all[array_of[x.array]][i * width + field];
    };
    for (const statement& s : program_of(seed)) {
      number(s.to) = number(s.left) + s.sign * number(s.right) + 1;
    }
  }
}

// Sets the arrays from `all`, launches, and reads them back.
using trial = void (*)(numbers& all, std::array<std::size_t, 3> array_of, choices chosen);

template <class Layout>
[[gnu::noinline]] void exchange(auto& arrays, numbers& all, bool back) {
  for (std::size_t a = 0; a < 3; ++a) {
    for (index_t at = 0; at < items * width; ++at) {
      auto& number = Layout::at(arrays[a], at / width, static_cast<int>(at % width));
      if (back) all[a][at] = static_cast<long>(number);
      if (!back) number = static_cast<typename Layout::number>(all[a][at]);
    }
  }
}

template <class Layout, int Seed>
void try_kernel(numbers& all, std::array<std::size_t, 3> array_of, choices chosen) {
  std::array arrays{Layout::make(items), Layout::make(items), Layout::make(items)};
  exchange<Layout>(arrays, all, false);
  launch_over<Seed % kinds_of_range>(kernel<Layout, Seed>{columns, rows / 2}, chosen,
                                     arrays[array_of[0]], arrays[array_of[1]], arrays[array_of[2]]);
  exchange<Layout>(arrays, all, true);
}

void compare(int seed, trial launch) {
  ferry::random_stream random(seed, 1);
  for (int round = 0; round < 40; ++round) {
    numbers found;
    for (auto& array : found) {
      for (index_t at = 0; at < items * width; ++at) array.push_back(random.below(100));
    }
    const std::array<std::size_t, 3> array_of{0, random() % 2, random() % 3};
    const choices chosen{static_cast<int>(random() % width), static_cast<int>(random() % width)};
    numbers expected = found;
    interpret(seed, expected, array_of, chosen);
    launch(found, array_of, chosen);
    ASSERT_TRUE(found == expected) << "seed " << seed << ", round " << round;
  }
}

// One kernel for each kind of range.
template <class Layout, int FirstSeed>
void compare_kernels() {
  [&]<int... Step>(std::integer_sequence<int, Step...>) {
    (compare(FirstSeed + Step, try_kernel<Layout, FirstSeed + Step>), ...);
  }(std::make_integer_sequence<int, kinds_of_range>{});
}

TEST(Differential, ArraysInStructs) { compare_kernels<in_structs<float>, 100>(); }
TEST(Differential, RowsOfAMatrix) { compare_kernels<in_rows<int>, 200>(); }
TEST(Differential, ColumnsOfAMatrix) { compare_kernels<in_columns<double>, 300>(); }
TEST(Differential, InterleavedNumbers) { compare_kernels<interleaved<float>, 400>(); }
TEST(Differential, NamedFields) { compare_kernels<in_named_fields, 500>(); }
TEST(Differential, AStructOfArrays) { compare_kernels<in_soa, 600>(); }

}  // namespace differential_test
