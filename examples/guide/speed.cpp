// A member function on lanes, whose results a reduction sums.
#include <cstdio>
#include <ferry/ferry.hpp>
#include <functional>
#include <vector>

struct Accounts {
  std::vector<float> rates;

  FERRY_INLINE auto years_to_double(auto i) const {
    const auto rate = ferry::load(rates, i);
    auto balance = ferry::broadcast(i, 1.0F);
    auto years = ferry::broadcast(i, 0);
    while (ferry::any(balance < 2)) {
      years += ferry::where(balance < 2, 1, 0);
      balance *= 1 + rate;
    }
    return years;
  }
};
FERRY_CLASS(Accounts, rates);

FERRY_KERNEL(waiting_time, auto i, const Accounts& accounts) { return accounts.years_to_double(i); }

int main() {
  const int years = ferry::with_backend("auto", [](auto backend) {
    const auto sent = ferry::adapt(backend, Accounts{{0.5F, 0.1F, 0.05F}});
    return ferry::launch_reduce(waiting_time, ferry::lanes(3), 0, std::plus<>{}, sent);
  });
  std::printf("%d years in all\n", years);
  return years == 2 + 8 + 15 ? 0 : 1;
}
