// Compares the boxes by their own origins and spacings, as the versions of the index differ in what
// they say about them. A cell is covered if its centre lies in a finer cell that is not a ghost.
#include "io/join/amr.hpp"

#include <atomic>
#include <cmath>

#include "io/model/mesh.hpp"
#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

struct amr_box {
  const dataset& grid;
  point3 start = grid.position(0);
  box3 bounds = bounds_of(grid);
  triple cells = grid.cell_dimensions();
  double cell_size = 1;
};

/// Along one axis, each cell of `coarse` whose centre lies in `fine`, with the fine cell there.
std::vector<std::pair<count_t, count_t>> cells_over(const amr_box& coarse, const amr_box& fine,
                                                    int axis) {
  if (coarse.grid.dimensions[axis] == 1) return {{0, 0}};
  std::vector<std::pair<count_t, count_t>> pairs;
  for (count_t i = 0; i < coarse.cells[axis]; ++i) {
    const double centre = coarse.start[axis] + (double(i) + 0.5) * coarse.grid.spacing[axis];
    const double place = (centre - fine.start[axis]) / fine.grid.spacing[axis];
    if (place >= 0 && place < double(fine.cells[axis])) pairs.emplace_back(i, count_t(place));
  }
  return pairs;
}

void mark_covered(const amr_box& coarse, const amr_box& fine, std::vector<bool>& covered) {
  for (int axis = 0; axis < 3; ++axis) {
    const interval& a = coarse.bounds[axis];
    const interval& b = fine.bounds[axis];
    if (a.low > b.high || b.low > a.high) return;
  }
  const auto ghosts = ghost_marks(fine.grid.cell_fields);
  const std::array over{cells_over(coarse, fine, 0), cells_over(coarse, fine, 1),
                        cells_over(coarse, fine, 2)};
  for (const auto& [z, fine_z] : over[2]) {
    for (const auto& [y, fine_y] : over[1]) {
      for (const auto& [x, fine_x] : over[0]) {
        const count_t inner = fine_x + fine.cells[0] * (fine_y + fine.cells[1] * fine_z);
        if (!ghosts.empty() && (ghosts[inner] & duplicate_mark) != 0) continue;
        covered.resize(coarse.grid.cell_count);
        covered[x + coarse.cells[0] * (y + coarse.cells[1] * z)] = true;
      }
    }
  }
}

}  // namespace

std::vector<std::vector<bool>> covered_cells(const std::vector<block>& blocks,
                                             std::vector<std::string>& warnings) {
  std::vector<std::pair<std::size_t, amr_box>> boxes;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const dataset& grid = blocks[i].grid;
    if (blocks[i].hierarchy == 0) continue;
    if (grid.kind != grid_kind::image || grid.direction != dataset().direction) {
      fail(blocks[i].name, ": an AMR box must be an image along the axes");
    }
    amr_box& box = boxes.emplace_back(i, amr_box{grid}).second;
    for (int axis = 0; axis < 3; ++axis) {
      if (grid.dimensions[axis] > 1) box.cell_size *= std::abs(grid.spacing[axis]);
    }
  }
  std::vector<std::vector<bool>> covered(blocks.size());
  std::atomic<bool> several_levels = false;
  for_each_task(std::ssize(boxes), [&](count_t k) {
    const auto& [own, coarse] = boxes[k];
    for (const auto& [other, fine] : boxes) {
      if (blocks[own].hierarchy != blocks[other].hierarchy) continue;
      if (!(fine.cell_size < 0.9 * coarse.cell_size)) continue;
      if (!several_levels) several_levels = true;
      mark_covered(coarse, fine, covered[own]);
    }
  });
  if (several_levels) warnings.emplace_back("the contour may have gaps where AMR levels meet");
  return covered;
}

}  // namespace ferry::contour::detail
