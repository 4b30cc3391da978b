// Joins pieces, masks unusable points, settles the precision and subdivides.
#include "tool/prepare/prepare.hpp"

#include <cmath>
#include <limits>
#include <mutex>

#include "io/model/cells.hpp"
#include "io/util/errors.hpp"
#include "tool/prepare/fields.hpp"
#include "tool/prepare/seams.hpp"
#include "tool/prepare/subdivide.hpp"

namespace ferry::contour::detail {
namespace {

void unify_precision(dataset& grid, column& values) {
  number_type type = values.type();
  const std::array stored{&grid.points, grid.axes.data(), &grid.axes[1], &grid.axes[2]};
  for (const column* each : stored) type = std::max(type, real_type_for(each->type()));
  if (grid.kind == grid_kind::image && grid.point_count > 0 && grid.image_needs_double()) {
    type = number_type::float64;
  }
  for (column* each : stored) each->convert(type);
  values.convert(type);
}

/// Gives NaN to the points that are hidden or have no finite position, so their cells are skipped.
template <class Real>
bool mask_points(const dataset& grid, std::span<Real> values) {
  for (const column& axis : grid.axes) {
    for (const Real at : axis.as<Real>()) {
      if (!std::isfinite(at)) fail("a rectilinear grid's coordinates must be finite");
    }
  }
  constexpr Real nan = std::numeric_limits<Real>::quiet_NaN();
  const std::span<const Real> xyz = grid.points.as<Real>();
  for_each_chunk(std::ssize(xyz) / 3, [&](count_t begin, count_t end) {
    for (count_t i = 3 * begin; i < 3 * end; ++i) {
      if (!std::isfinite(xyz[i])) values[i / 3] = nan;
    }
  });
  bool any_hidden = false;
  const auto marks = ghost_marks(grid.point_fields);
  for (std::size_t point = 0; point < marks.size(); ++point) {
    if ((marks[point] & hidden_point) == 0) continue;
    values[point] = nan;
    any_hidden = true;
  }
  return any_hidden;
}

void check_carried(const dataset& grid, const options& chosen) {
  for (const std::string& name : chosen.carry) {
    const std::array found{find_field(grid.point_fields, name), find_field(grid.cell_fields, name)};
    if (!found[0] && !found[1]) {
      fail("no field ", in_quotes(name), chosen.colour ? " to colour by. " : " to carry. ",
           available_fields(grid));
    }
    for (const field* each : found) {
      if (each != nullptr && !each->fault.empty()) fail(each->fault);
    }
  }
}

void warn_of_faults(dataset& grid) {
  for (const auto* fields : {&grid.point_fields, &grid.cell_fields}) {
    for (const field& each : *fields) {
      if (!each.fault.empty()) grid.warnings.push_back(each.fault + ". That field is left out");
    }
  }
}

}  // namespace

prepared_input prepare(dataset grid, const options& chosen) {
  if (!grid.refusal.empty()) fail(grid.refusal);
  grid.planar = grid.dimension() == 2;
  if (grid.planar) check_flat_cells(grid);
  check_carried(grid, chosen);
  scalars chosen_field = take_scalars(grid, chosen.field);
  column& values = chosen_field.values;
  warn_of_faults(grid);
  if (!grid.piece_starts.empty())
    chosen_field.on_cells ? join_by_position(grid) : join_by_value(grid, values);
  if (chosen_field.on_cells) values = average_to_points(grid, values);

  prepared_input result;
  if (is_real(values.type())) {
    unify_precision(grid, values);
    result.has_hidden_points = values.type() == number_type::float32
                                   ? mask_points(grid, values.as<float>())
                                   : mask_points(grid, values.as<double>());
  }
  for (const std::uint8_t mark : ghost_marks(grid.cell_fields)) {
    result.dropped.push_back((mark & (duplicate_mark | hidden_cell)) != 0);
  }
  field degrees;  // a copy, which `subdivide` needs even if the field is not carried
  if (const field* found = find_field(grid.cell_fields, degrees_field)) {
    degrees = {found->name, found->components, found->values.converted(found->values.type())};
  }
  const auto unwanted = [&](const field& each) {
    const bool named = std::count(chosen.carry.begin(), chosen.carry.end(), each.name) > 0;
    return each.values.empty() || !(named || (chosen.carry_all && !is_ghost_field(each.name)));
  };
  std::erase_if(grid.point_fields, unwanted);
  std::erase_if(grid.cell_fields, unwanted);

  result.parents =
      subdivide(grid, values, degrees.values.empty() ? nullptr : &degrees, chosen.refine);
  result.grid = std::move(grid);
  result.name = std::move(chosen_field.name);
  result.values = std::move(values);
  return result;
}

interval contoured_range(const prepared_input& input) {
  const dataset& grid = input.grid;
  const auto all_finite = [](const auto values) {
    return std::all_of(values.begin(), values.end(), [](auto each) { return std::isfinite(each); });
  };
  const column& values = input.values;
  if (grid.kind != grid_kind::unstructured && input.dropped.empty() &&
      (values.type() == number_type::float32   ? all_finite(values.as<float>())
       : values.type() == number_type::float64 ? all_finite(values.as<double>())
                                               : true)) {
    return range_of(values);
  }
  const int dimension = grid.dimension();
  interval all;
  std::mutex mutex;
  for_each_chunk(grid.cell_count, [&](count_t begin, count_t end) {
    interval some;
    for (count_t cell = begin; cell < end; ++cell) {
      if (!is_full_cell(grid, cell, dimension) || input.is_dropped(cell)) continue;
      interval own;
      bool finite = true;
      for_each_cell_point(grid, cell, [&](count_t point) {
        const double value = values[point] + 0.0;  // as in `range_of`
        finite = finite && std::isfinite(value);
        own.include(value);
      });
      if (finite) some.include(own);
    }
    const std::lock_guard lock(mutex);
    all.include(some);
  });
  return all;
}

}  // namespace ferry::contour::detail
