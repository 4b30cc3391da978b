// A fault reaches the caller from wherever a kernel's code runs.
#include <numeric>
#include <vector>

#include "support/backends.hpp"

// NOLINTBEGIN(bugprone-exception-escape): in a launch, a fault is no exception
namespace faults_test {

using namespace ferry_test;
using ferry::index_t;

FERRY_FN inline int not_seven(int x) noexcept {
  FERRY_ASSERT(x != 7);
  return x;
}

FERRY_KERNEL(in_items, index_t i, auto& a) { a[i] = not_seven(a[i]); }
FERRY_KERNEL(in_range, ferry::coord<2> p, auto& a) { not_seven(a[p[0] * 10 + p[1]]); }
FERRY_KERNEL(in_groups, auto& group, auto& a) {
  ferry::for_each_item(group, [&](auto item) noexcept { not_seven(a[item.global]); });
}
FERRY_KERNEL(in_terms, index_t i, const auto& a) { return not_seven(a[i]); }

TEST(Faults, ANoexceptFunctionDoesNotEndTheProcess) {
  std::vector<int> counting(100);
  std::iota(counting.begin(), counting.end(), 0);
  on_each_backend([&](auto backend) {
    const auto expect_fault = [&](const char* where, const auto& f) {
      auto a = ferry::adapt(backend, counting);
      const std::string message = message_of<ferry::kernel_fault>([&] {
        f(a);
        ferry::synchronize(backend);
      });
      EXPECT_TRUE(mentions(message, "x != 7")) << where;
    };
    expect_fault("items", [](auto& a) { ferry::launch(in_items, 100, a); });
    expect_fault("range", [](auto& a) { ferry::launch(in_range, ferry::range{10, 10}, a); });
    expect_fault("groups", [](auto& a) { ferry::launch(in_groups, ferry::groups(100, 20), a); });
    expect_fault("terms",
                 [](auto& a) { (void)ferry::launch_reduce(in_terms, 100, 0, std::plus<>{}, a); });
  });
}

}  // namespace faults_test
// NOLINTEND(bugprone-exception-escape)
