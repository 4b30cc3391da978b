// The CPU back end keeps its process alive and moving.
#include <sys/wait.h>
#include <unistd.h>

#include <numeric>
#include <vector>

#include "support/backends.hpp"

// NOLINTBEGIN(bugprone-exception-escape): in a launch, a fault is no exception
namespace process_test {

using namespace ferry_test;

FERRY_KERNEL(add_one, ferry::index_t i, auto& a) { a[i] += 1; }

TEST(Cpu, AForkedChildCanLaunch) {
  std::vector<int> values(10000);
  ferry::launch(add_one, values.size(), values);
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    ferry::launch(add_one, values.size(), values);
    _exit(ferry::sum(ferry::adapt(ferry::cpu_backend{}, values)) == 20000 ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

int not_seven(int x) noexcept {
  FERRY_ASSERT(x != 7);
  return x;
}

TEST(Cpu, AFaultLeavesTheNoexceptFunctionOfAnyAlgorithm) {
  const auto larger = [](int a, int b) noexcept { return std::max(not_seven(a), not_seven(b)); };
  const auto less = [](int a, int b) noexcept { return not_seven(a) < not_seven(b); };
  const auto odd = [](int a) noexcept { return not_seven(a) % 2 != 0; };
  for (const std::size_t size : {10, 200000}) {
    std::vector<int> counting(size);
    std::iota(counting.begin(), counting.end(), 0);
    auto a = ferry::adapt(ferry::cpu_backend{}, counting);
    auto out = ferry::clone(a);
    EXPECT_THROW(ferry::transform(out, a, not_seven), ferry::kernel_fault);
    EXPECT_THROW((void)ferry::reduce(a, 0, larger), ferry::kernel_fault);
    EXPECT_THROW(ferry::inclusive_scan(out, a, larger), ferry::kernel_fault);
    EXPECT_THROW((void)ferry::copy_if(a, odd), ferry::kernel_fault);
    EXPECT_THROW(ferry::sort(a, less), ferry::kernel_fault);
  }
}

}  // namespace process_test
// NOLINTEND(bugprone-exception-escape)
