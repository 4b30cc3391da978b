#include <cstdio>
#include <ferry/ferry.hpp>
#include <vector>

struct Grid {
  std::vector<int> offsets;
  int cells;
};
FERRY_STRUCT(Grid, offsets, cells);

FERRY_KERNEL(cell_sizes, ferry::index_t i, auto& grid, auto& sizes) {
  sizes[i] = grid.offsets[i + 1] - grid.offsets[i];
}

int main() {
  const std::vector<int> result = ferry::with_backend("auto", [](auto backend) {
    auto grid = ferry::adapt(backend, Grid{{0, 4, 9}, 2});
    auto sizes = ferry::zeros<int>(backend, grid.cells);
    ferry::launch(cell_sizes, grid.cells, grid, sizes);
    return ferry::to_host(sizes);
  });
  std::printf("sizes: %d and %d\n", result[0], result[1]);
  return result == std::vector{4, 5} ? 0 : 1;
}
