// Finds the outline and the faces of a grid of two-dimensional cells.
#include "tool/picture/domain.hpp"

#include <ferry/contour/grids.hpp>

#include "io/model/cells.hpp"

namespace ferry::contour::detail {
namespace {

/// Calls `visit` with the points of a cell in their order around it, or for a strip with those of
/// each triangle.
void for_each_ring(const dataset& grid, count_t cell, const auto& visit) {
  std::vector<std::int32_t> ids;
  for_each_cell_point(grid, cell, [&](std::int32_t id) { ids.push_back(id); });
  const int type = grid.kind == grid_kind::unstructured ? grid.cell_type(cell) : cell_type::pixel;
  if (type == cell_type::pixel) std::swap(ids[2], ids[3]);
  if (type != cell_type::triangle_strip) return visit(std::span(ids));
  for (std::size_t k = 0; k + 3 <= ids.size(); ++k) visit(std::span(ids).subspan(k, 3));
}

/// Traces the border of a structured grid without looking at its inner cells.
void add_border(const dataset& grid, std::vector<point3>& outline) {
  std::vector<std::pair<count_t, count_t>> axes;  // the cells along each, and its stride
  for (count_t axis = 0, stride = 1; axis < 3; stride *= grid.dimensions[axis++]) {
    if (grid.dimensions[axis] > 1) axes.emplace_back(grid.dimensions[axis] - 1, stride);
  }
  for (const int along : {0, 1}) {
    const auto [cells, stride] = axes[along];
    for (const count_t side : {count_t{0}, axes[1 - along].first * axes[1 - along].second}) {
      for (count_t k = 0; k < 2 * cells; ++k)
        outline.push_back(grid.position(side + (k + 1) / 2 * stride));
    }
  }
}

}  // namespace

int domain::flat_axis() const {
  const auto size = [&](int axis) { return bounds[axis].high - bounds[axis].low; };
  for (const int axis : {2, 1, 0}) {
    if (size(axis) <= 1e-3 * std::max({size(0), size(1), size(2)})) return axis;
  }
  return -1;
}

domain domain_of(const prepared_input& input) {
  const dataset& grid = input.grid;
  domain result{bounds_of(grid), {}, {}};
  if (!grid.planar) return result;
  const bool flat = result.flat_axis() >= 0;
  if (flat && grid.kind != grid_kind::unstructured && input.dropped.empty()) {
    add_border(grid, result.outline);
    return result;
  }
  std::vector<std::pair<std::int32_t, std::int32_t>> edges;
  for (count_t cell = 0; cell < grid.cell_count; ++cell) {
    if (!is_full_cell(grid, cell, 2) || input.is_dropped(cell)) continue;
    for_each_ring(grid, cell, [&](std::span<const std::int32_t> ring) {
      for (std::size_t k = 0; k < ring.size(); ++k) {
        const std::int32_t next = ring[(k + 1) % ring.size()];
        if (ring[k] != next) edges.emplace_back(std::minmax(ring[k], next));
        if (flat || k == 0 || k + 1 == ring.size()) continue;
        for (const std::int32_t id : {ring[0], ring[k], next})
          result.faces.push_back(grid.position(id));
      }
    });
  }
  std::sort(edges.begin(), edges.end());
  for (std::size_t k = 0; k < edges.size(); ++k) {
    if ((k > 0 && edges[k - 1] == edges[k]) || (k + 1 < edges.size() && edges[k + 1] == edges[k]))
      continue;
    result.outline.push_back(grid.position(edges[k].first));
    result.outline.push_back(grid.position(edges[k].second));
  }
  return result;
}

}  // namespace ferry::contour::detail
