// Launches, waits and sectors on the emulator, which stand in for a GPU's times.
//
// These are the sectors that each step touches, over the fewest that could hold its bytes, on grids
// of 33^3 points. Counting and placing gather single coordinates of scattered points, and each of
// those takes a whole sector.
//
//   step                          tetrahedra  hexahedra  image
//   test the cells                      1.17       1.17    1.1
//   count                                5.7        5.6    3.4
//   emit                                 3.1        4.0    2.7
//   merge: find each edge's slot         2.2        1.7    1.7
//   merge: pick the owners               3.9        3.4    3.4
//   place                                5.4        3.1    2.7
//
// The ratio is 1.00 for pack_sides, and for the generic reduce and scan of 550,000 floats.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdio>
#include <ferry/contour.hpp>
#include <vector>

#include "emulator/traffic.hpp"

namespace traffic_test {

using ferry::contour::cell_type;

struct traffic {
  template <class Work>
  explicit traffic(const ferry::cuda_backend& backend, const Work& work) {
    ferry::synchronize(backend);
    emulator::record_traffic(&launches);
    const std::size_t before = emulator::waits();
    work();
    waits = emulator::waits() - before;
    ferry::synchronize(backend);
    emulator::record_traffic(nullptr);
  }

  // The ratio of the sectors that a kernel touched to the fewest possible, in one allocation or in
  // all.
  double excess(const std::string& kernel, const void* only = nullptr) const {
    emulator::sectors sum;
    for (const auto& launch : launches) {
      if (launch.kernel.find(kernel) == std::string::npos) continue;
      for (const auto& [start, count] : launch.allocations) {
        if (only == nullptr || only == start)
          sum = {sum.touched + count.touched, sum.fewest + count.fewest};
      }
    }
    EXPECT_GT(sum.fewest, 0U) << kernel;
    const double ratio = static_cast<double>(sum.touched) / static_cast<double>(sum.fewest);
    std::printf("%s, %s: %.2f\n", kernel.c_str(), only != nullptr ? "its input" : "all", ratio);
    return ratio;
  }

  // These kernels gather single numbers, and so cannot come near 1.
  void expect_little_excess_after_picking() const {
    EXPECT_LE(excess("count_triangles"), 5.9);
    EXPECT_LE(excess("emit_triangles"), 4.1);
    EXPECT_LE(excess("find_slots"), 2.4);
    EXPECT_LE(excess("pick_owners"), 4.0);
    EXPECT_LE(excess("place_points"), 5.5);
  }

  std::vector<emulator::launch_traffic> launches;
  std::size_t waits = 0;
};

constexpr int side = 33;

std::vector<float> distances() {
  std::vector<float> values;
  for (int i = 0; i < side * side * side; ++i) {
    values.push_back(std::hypot(float(i % side), float(i / side % side), float(i / side / side)));
  }
  return values;
}

// A grid with one cell in each cube of the lattice. `corners` says which of the cube's corners the
// cell has.
ferry::contour::unstructured_grid<> lattice_of(std::uint8_t type, const std::vector<int>& corners) {
  ferry::contour::unstructured_grid<> grid{{}, {}, {}, {type}};
  for (int i = 0; i < side * side * side; ++i) {
    const int at[] = {i % side, i / side % side, i / side / side};
    grid.points.insert(grid.points.end(), at, at + 3);
    if (std::max({at[0], at[1], at[2]}) == side - 1) continue;
    for (const int k : corners)
      grid.connectivity.push_back(i + k % 2 + side * (k / 2 % 2 + side * (k / 4)));
  }
  return grid;
}

TEST(Traffic, AMeshTakesTwelveLaunchesAndTwoWaitsAndItsIdsAreReadSideBySide) {
  const ferry::cuda_backend backend;
  const auto values = ferry::adapt(backend, distances());
  for (const auto& host : {lattice_of(cell_type::tetrahedron, {0, 1, 2, 4}),
                           lattice_of(cell_type::hexahedron, {0, 1, 3, 2, 4, 5, 7, 6})}) {
    const auto grid = ferry::adapt(backend, host);
    ferry::contour::detail::tables_for(backend);  // the first call waits for their upload
    const traffic seen(
        backend, [&] { EXPECT_GT(ferry::contour::extract(grid, values, 9.5).cells.size(), 100); });
    EXPECT_LE(seen.launches.size(), 12U);
    EXPECT_EQ(seen.waits, 2U);
    EXPECT_LE(seen.excess("pick_alike_cells", grid.connectivity.data()), 1.01);
    EXPECT_LE(seen.excess("pick_alike_cells"), 1.25);
    seen.expect_little_excess_after_picking();
  }
}

TEST(Traffic, SoDoesAnImage) {
  const ferry::cuda_backend backend;
  const auto values = ferry::adapt(backend, distances());
  const ferry::contour::image_grid<> image{.dimensions = {side, side, side}};
  ferry::contour::detail::tables_for(backend);
  const traffic seen(
      backend, [&] { EXPECT_GT(ferry::contour::extract(image, values, 9.5).cells.size(), 100); });
  EXPECT_LE(seen.launches.size(), 12U);
  EXPECT_EQ(seen.waits, 2U);
  EXPECT_LE(seen.excess("pack_sides"), 1.25);
  seen.expect_little_excess_after_picking();
}

struct add_in_order {
  FERRY_FN float operator()(float a, float b) const { return a + b; }
};

// CUB takes neither of these two calls, so the generic kernels run. There are enough elements for
// each item to have several.
TEST(Traffic, TheGenericReduceAndScanReadAndWriteSideBySide) {
  const ferry::cuda_backend backend;
  constexpr int count = 550'000;
  auto ones = ferry::full(backend, 1.0F, count);
  const traffic seen(backend, [&] {
    EXPECT_EQ(ferry::reduce(ones, 0.0F, add_in_order{}), count);
    EXPECT_EQ(ferry::exclusive_scan(ones, ones), count);
  });
  EXPECT_EQ(ferry::to_host(ones).back(), count - 1);
  EXPECT_LE(seen.excess("reduce_tile"), 1.25);
  EXPECT_LE(seen.excess("scan_tile"), 1.25);
}

}  // namespace traffic_test
