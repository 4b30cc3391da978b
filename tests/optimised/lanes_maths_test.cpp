// The maths functions on lanes. CTest runs this once for each instruction set.
#include <utility>

#include "optimised/accuracy.hpp"

namespace lanes_maths_test {

using namespace accuracy;

constexpr index_t functions = 26;

FERRY_KERNEL(evaluate_on_lanes, auto i, auto& out, const auto& xs, const auto& ys) {
  const auto x = ferry::load(xs, i);
  const auto y = ferry::load(ys, i);
  decltype(+x) all[functions] = {
#define LANES_TEST(name, ...) ferry::name(__VA_ARGS__),
      EACH_MATHS_FUNCTION(LANES_TEST) ferry::rsqrt(x)};
#undef LANES_TEST
  for (index_t k = 0; k < out.extent(0); ++k) ferry::store(out.row(k), i, all[k]);
}

template <class T>
void expect_all_accurate() {
  const std::vector<T> xs = arguments<T>(1);
  const std::vector<T> ys = arguments<T>(2);
  const index_t n = std::ssize(xs);
  const auto results_from = [&](index_t first) {
    std::vector<T> all(functions * xs.size());
    ferry::launch(ferry::cpu_backend{}, evaluate_on_lanes, ferry::lanes(ferry::between(first, n)),
                  ferry::view<T, 2>(all.data(), functions, n), xs, ys);
    return all;
  };
  const std::vector<T> found = results_from(0);
  const std::vector<T> in_other_lanes = results_from(7);
  for (std::size_t k = 0; k < found.size(); ++k) {
    ASSERT_TRUE(k % xs.size() < 7 || same(found[k], in_other_lanes[k]))
        << "function " << k / xs.size();
  }
  const T* next = found.data();
#define LANES_TEST(name, ...) \
  expect_accurate(#name, std::exchange(next, next + n), xs, ys, EXACTLY(name, __VA_ARGS__));
  EACH_MATHS_FUNCTION(LANES_TEST)
#undef LANES_TEST
  expect_accurate("rsqrt", next, xs, ys,
                  [](long double x, long double) { return 1 / std::sqrt(x); });
}

TEST(LanesMaths, FloatsAreWithinFourUnitsInAnyLane) { expect_all_accurate<float>(); }
TEST(LanesMaths, DoublesAreWithinFourUnitsInAnyLane) { expect_all_accurate<double>(); }

}  // namespace lanes_maths_test
