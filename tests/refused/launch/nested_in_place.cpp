// The errors must mention: rows adapt
#include <ferry/ferry.hpp>
#include <vector>

struct Table {
  std::vector<std::vector<int>> rows;
};

FERRY_KERNEL(visit, ferry::index_t, auto&) {}

int main() {
  Table table;
#ifdef CORRECTED
  ferry::launch(visit, 1, ferry::adapt(ferry::cpu_backend{}, table));
#else
  ferry::launch(visit, 1, table);
#endif
}
