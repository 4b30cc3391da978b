// Builds the wavelet's points, values and tetrahedra.
#include "tool/prepare/wavelet.hpp"

#include <cmath>
#include <ferry/contour/grids.hpp>

namespace ferry::contour::detail {
namespace {

// The two ways to split a voxel into five tetrahedra, with corners numbered dx + 2 dy + 4 dz.
// Neighbouring voxels alternate, so that their diagonals meet.
constexpr int splits[2][20] = {{3, 1, 5, 0, 0, 3, 2, 6, 3, 5, 7, 6, 0, 6, 4, 5, 0, 3, 6, 5},
                               {0, 1, 2, 4, 1, 4, 5, 7, 1, 4, 7, 2, 1, 2, 7, 3, 2, 7, 6, 4}};

void fill_points(dataset& grid, column& values, int n) {
  const count_t side = 2 * n + 1;
  std::vector<double> at;
  std::array<std::vector<float>, 3> waves;  // rounded to float, as VTK does
  for (int i = -n; i <= n; ++i) {
    at.push_back(-i * (1.0 / (2 * n)));
    waves[0].push_back(static_cast<float>(10 * std::sin(60 * at.back())));
    waves[1].push_back(static_cast<float>(18 * std::sin(30 * at.back())));
    waves[2].push_back(static_cast<float>(5 * std::cos(40 * at.back())));
  }
  for_each_task(side, [&](count_t k) {
    float* value = values.as<float>().data() + k * side * side;
    float* xyz = grid.points.as<float>().data() + 3 * k * side * side;
    for (count_t j = 0; j < side; ++j) {
      for (count_t i = 0; i < side; ++i) {
        const double bump = 255 * std::exp(-2 * (at[k] * at[k] + at[j] * at[j] + at[i] * at[i]));
        *value++ = static_cast<float>(bump + waves[0][i] + waves[1][j] + waves[2][k]);
        for (const count_t index : {i, j, k}) *xyz++ = static_cast<float>(index - n);
      }
    }
  });
}

void fill_cells(dataset& grid, count_t voxels) {
  const count_t side = voxels + 1;
  for_each_task(voxels, [&](count_t k) {
    std::int32_t* id = grid.connectivity.as<std::int32_t>().data() + 20 * k * voxels * voxels;
    for (count_t j = 0; j < voxels; ++j) {
      for (count_t i = 0; i < voxels; ++i) {
        for (const int c : splits[(i + j + k) % 2]) {
          *id++ =
              static_cast<std::int32_t>(i + c % 2 + side * (j + c / 2 % 2 + side * (k + c / 4)));
        }
      }
    }
  });
}

}  // namespace

dataset make_wavelet(int n) {
  const count_t voxels = 2 * n;
  dataset grid;
  grid.point_count = (voxels + 1) * (voxels + 1) * (voxels + 1);
  grid.cell_count = 5 * voxels * voxels * voxels;
  grid.points = column(number_type::float32, 3 * grid.point_count);
  grid.connectivity = column(number_type::int32, 4 * grid.cell_count);
  grid.types = column(std::vector{cell_type::tetrahedron});
  column values(number_type::float32, grid.point_count);
  fill_points(grid, values, n);
  fill_cells(grid, voxels);
  grid.point_fields.push_back({"RTData", 1, std::move(values)});
  return grid;
}

}  // namespace ferry::contour::detail
