// Fills a multiplication table over a range of two dimensions, and counts its even entries.
#include <cstdio>
#include <ferry/ferry.hpp>
#include <functional>

FERRY_KERNEL(multiply, ferry::coord<2> position, auto& table) {
  const auto [row, column] = position;
  table(row, column) = (row + 1) * (column + 1);
}

FERRY_KERNEL(is_even, ferry::index_t i, const auto& table) { return table[i] % 2 == 0 ? 1 : 0; }

int main() {
  const int even = ferry::with_backend("auto", [](auto backend) {
    auto table = ferry::allocate<ferry::index_t>(backend, 10, 10);
    ferry::launch(multiply, ferry::range{10, 10}, table);
    return ferry::launch_reduce(is_even, table.size(), 0, std::plus<>{}, table);
  });
  std::printf("%d even products\n", even);
  return even == 75 ? 0 : 1;
}
