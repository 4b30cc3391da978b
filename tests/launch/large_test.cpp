// A plain struct may be larger than a thread's stack.
#include <memory>
#include <vector>

#include "support/backends.hpp"

namespace large_test {

using namespace ferry_test;
using ferry::index_t;

constexpr index_t last = (3 << 20) - 1;

struct Table {
  float values[last + 1];
};

FERRY_KERNEL(read_end, index_t i, auto& out, const auto& table) { out[i] = table.values[last - i]; }
FERRY_KERNEL(add_to_end, index_t i, auto& table) { table.values[last - i] += 1; }

TEST(Large, AStructMayBeAnArgumentAnInoutABoxOrAnElement) {
  on_each_backend([](auto backend) {
    const auto table = std::make_unique<Table>();
    table->values[last] = 5;
    auto out = ferry::zeros<float>(backend, 2);
    ferry::launch(read_end, 2, out, *table);
    EXPECT_EQ(ferry::to_host(out), (std::vector<float>{5, 0}));

    ferry::launch(backend, add_to_end, 2, ferry::inout(*table));
    EXPECT_EQ(table->values[last], 6);

    ferry::box boxed{backend, *table};
    ferry::launch(add_to_end, 2, boxed);
    ferry::copy(*table, boxed);
    EXPECT_EQ(table->values[last], 7);

    EXPECT_EQ(ferry::to_host(ferry::full(backend, *table, 1))[0].values[last], 7);
    EXPECT_EQ(ferry::to_host(ferry::zeros<Table>(backend, 1))[0].values[last], 0);
  });
}

}  // namespace large_test
