#include <ferry/ferry.hpp>
#include <vector>

struct Grid {
  std::vector<int> connectivity;
  std::vector<int> offsets;
  int ncells;
};
FERRY_STRUCT(Grid, connectivity, offsets, ncells);

FERRY_KERNEL(cell_sizes, ferry::index_t i, auto& grid, auto& sizes) {
  sizes[i] = grid.offsets[i + 1] - grid.offsets[i];
}

int main() {
  const Grid host_grid{{0, 1, 2, 3, 1, 2, 3, 4, 5}, {0, 4, 9}, 2};
  return ferry::with_backend("auto", [&](auto backend) {
    auto grid = ferry::adapt(backend, host_grid);
    auto sizes = ferry::zeros<int>(backend, grid.ncells);
    ferry::launch(cell_sizes, grid.ncells, grid, sizes);
    return ferry::to_host(sizes) == std::vector{4, 5} ? 0 : 1;
  });
}
