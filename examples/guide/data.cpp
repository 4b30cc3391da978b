// Sends nested data to a kernel, and copies the results back.
#include <cstdio>
#include <ferry/ferry.hpp>
#include <vector>

struct Order {
  std::vector<int> prices;
  int total;
};
FERRY_STRUCT(Order, prices, total);

FERRY_KERNEL(add_up, ferry::index_t i, auto& orders) {
  auto& order = orders[i];
  for (int price : order.prices) order.total += price;
}

int main() {
  std::vector<Order> orders{{{1, 2}, 0}, {{3, 4, 5}, 0}};
  ferry::with_backend("auto", [&](auto backend) {
    auto sent = ferry::adapt(backend, orders);
    ferry::launch(add_up, sent.size(), sent);
    ferry::copy(orders, sent);
  });
  std::printf("totals: %d and %d\n", orders[0].total, orders[1].total);
  return orders[0].total == 3 && orders[1].total == 12 ? 0 : 1;
}
