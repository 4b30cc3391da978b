// Geometry and bookkeeping of a dataset.
#include "io/model/dataset.hpp"

#include <cmath>
#include <utility>

#include "io/model/cells.hpp"
#include "io/util/errors.hpp"

namespace ferry::contour::detail {

void dataset::set_extent(const std::array<count_t, 6>& extent) {
  point_count = 1;
  for (int axis = 0; axis < 3; ++axis) {
    first_index[axis] = extent[2 * axis];
    dimensions[axis] = std::max<count_t>(0, extent[2 * axis + 1] - extent[2 * axis] + 1);
    if (dimensions[axis] > max_count || (point_count *= dimensions[axis]) > max_count) {
      fail("the grid has more than the limit of ", max_count, " points");
    }
  }
  if (point_count == 0) dimensions = {};
  const triple cells = cell_dimensions();
  cell_count = point_count == 0 ? 0 : cells[0] * cells[1] * cells[2];
}

void dataset::fill_flat_axes() {
  for (int axis = 0; axis < 3 && kind == grid_kind::rectilinear; ++axis) {
    if (dimensions[axis] == 1 && axes[axis].empty()) axes[axis] = column(std::vector{0.0F});
  }
}

triple dataset::cell_dimensions() const {
  triple cells{};
  for (int axis = 0; axis < 3; ++axis) cells[axis] = std::max<count_t>(1, dimensions[axis] - 1);
  return cells;
}

std::array<double, 3> dataset::position(count_t point) const {
  if (kind == grid_kind::unstructured || kind == grid_kind::curvilinear) {
    return {points[3 * point], points[3 * point + 1], points[3 * point + 2]};
  }
  const triple index{point % dimensions[0], point / dimensions[0] % dimensions[1],
                     point / dimensions[0] / dimensions[1]};
  if (kind == grid_kind::rectilinear) {
    return {axes[0][index[0]], axes[1][index[1]], axes[2][index[2]]};
  }
  std::array<double, 3> result = origin;
  for (int axis = 0; axis < 3; ++axis) {
    const double along = static_cast<double>(first_index[axis] + index[axis]) * spacing[axis];
    for (int k = 0; k < 3; ++k) result[k] += direction[3 * k + axis] * along;
  }
  return result;
}

bool dataset::image_needs_double() const {
  double farthest = 0;
  for (const count_t point : {count_t{0}, point_count - 1}) {
    for (const double part : position(point)) {
      if (!std::isfinite(part)) fail("the image's origin, spacing and direction must be finite");
      farthest = std::max(farthest, std::abs(part));
    }
  }
  return std::any_of(spacing.begin(), spacing.end(), [&](double step) {
    return farthest > 0x1p14 * std::abs(step) || farthest > 1e30 || std::abs(step) < 1e-30;
  });
}

int dataset::dimension() const {
  if (cell_count == 0) return 0;
  if (kind != grid_kind::unstructured) {
    return static_cast<int>(3 - std::count(dimensions.begin(), dimensions.end(), 1));
  }
  int most = 0;
  int previous = -1;
  for (const int type : types.as<std::uint8_t>()) {
    if (std::exchange(previous, type) != type) most = std::max(most, cell_dimension(type));
    if (most == 3) break;
  }
  return most;
}

std::span<const std::uint8_t> ghost_marks(const std::vector<field>& fields) {
  const field* found = find_field(fields, ghost_field);
  if (found == nullptr || found->components != 1 || found->values.type() != number_type::uint8) {
    return {};
  }
  return found->values.as<std::uint8_t>();
}

const field* find_field(const std::vector<field>& fields, std::string_view name) {
  const auto found = std::find_if(fields.begin(), fields.end(),
                                  [&](const field& each) { return each.name == name; });
  return found == fields.end() ? nullptr : &*found;
}

void add_field(std::vector<field>& fields, field added) {
  if (std::ssize(fields) >= max_fields) fail("more than the limit of ", max_fields, " fields");
  const std::string stem = added.name.empty() ? "unnamed" : as_utf8(added.name);
  added.name = stem;
  for (std::size_t suffix = fields.size(); find_field(fields, added.name) != nullptr; ++suffix) {
    added.name = join(stem, '_', suffix);
  }
  fields.push_back(std::move(added));
}

void cell_list::add(int type, std::span<const std::int32_t> ids) {
  if (std::ssize(connectivity_) + std::ssize(ids) > max_count) {
    fail("the cells have more than the limit of ", max_count, " point ids");
  }
  connectivity_.insert(connectivity_.end(), ids.begin(), ids.end());
  offsets_.push_back(static_cast<std::int32_t>(connectivity_.size()));
  types_.push_back(static_cast<std::uint8_t>(type));
}

void cell_list::move_into(dataset& grid) {
  grid.cell_count = std::ssize(types_);
  grid.connectivity = column(connectivity_);
  grid.offsets = column(offsets_);
  grid.types = column(types_);
  *this = {};
}

}  // namespace ferry::contour::detail
