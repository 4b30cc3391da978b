// The errors must mention: cells corner next raw_pointer
#include <ferry/ferry.hpp>
#include <vector>

struct Cell {
  int* corner;
  int count;
  Cell* next;
};
struct Mesh {
  std::vector<Cell> cells;
};

int main() {
#ifdef CORRECTED
  (void)ferry::adapt(ferry::cpu_backend{}, std::vector<int>{});
#else
  (void)ferry::adapt(ferry::cpu_backend{}, Mesh{});
#endif
}
