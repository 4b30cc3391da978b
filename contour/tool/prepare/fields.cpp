// Chooses the field and component, and averages cell fields to points.
#include "tool/prepare/fields.hpp"

#include <cmath>
#include <limits>
#include <utility>

#include "io/model/cells.hpp"
#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

std::string listed(const std::vector<field>& fields) {
  std::string text;
  for (const field& each : fields) {
    if (each.derived) continue;
    const std::string quoted = in_quotes(each.name);
    text += join(text.empty() ? "" : ", ", quoted.substr(1, quoted.size() - 2));
    if (each.components > 1) text += join(" (", each.components, " components)");
  }
  return text;
}

std::string only_point_field(const dataset& grid, const field_choice& choice) {
  std::vector<std::string> narrow;
  std::vector<std::string> wide;
  for (const field& each : grid.point_fields) {
    if (!is_ghost_field(each.name)) (each.components == 1 ? narrow : wide).push_back(each.name);
  }
  if (narrow.size() == 1) return narrow[0];
  if (narrow.empty() && wide.size() == 1 && choice.component) return wide[0];
  fail("the file has ", narrow.empty() ? "no" : join(narrow.size()),
       " point scalars, so choose a field with --field. ", available_fields(grid));
}

/// A column of `type` with `value_at(i)` for each `i` below `count`.
column tabulate(number_type type, count_t count, const auto& value_at) {
  column result(type, count);
  for_each_chunk(count, [&](count_t begin, count_t end) {
    const auto fill = [&]<class Real>(std::span<Real> out) {
      for (count_t i = begin; i < end; ++i) out[i] = static_cast<Real>(value_at(i));
    };
    type == number_type::float32 ? fill(result.as<float>()) : fill(result.as<double>());
  });
  return result;
}

/// One component, or the length, of tuples whose entries `entry(tuple, k)` gives.
scalars reduce_tuples(const std::string& name, number_type type, count_t tuples, count_t width,
                      std::optional<int> component, const auto& entry) {
  if (!component || *component >= width) {
    fail(in_quotes(name), " has ", width, width == 1 ? " component" : " components",
         ". Choose with --component 0", width > 1 ? join(" to ", width - 1) : "",
         " or --component magnitude");
  }
  if (*component != magnitude_component) {
    return {join(name, '_', *component),
            tabulate(type, tuples, [&](count_t i) { return entry(i, *component); })};
  }
  return {name + "_magnitude", tabulate(type, tuples, [&](count_t i) {
            double sum = 0;
            for (count_t k = 0; k < width; ++k) sum += entry(i, k) * entry(i, k);
            if (std::isnormal(sum)) return std::sqrt(sum);
            double length = 0;  // the slow way, which neither overflows nor underflows
            for (count_t k = 0; k < width; ++k) length = std::hypot(length, entry(i, k));
            return length;
          })};
}

}  // namespace

bool can_stay_small(const dataset& grid, number_type type) {
  const bool is_small =
      type == number_type::uint8 || type == number_type::int16 || type == number_type::uint16;
  return is_small && grid.kind == grid_kind::image && !grid.planar && grid.point_count > 0 &&
         !grid.image_needs_double() && ghost_marks(grid.point_fields).empty();
}

std::string available_fields(const dataset& grid) {
  std::string text = grid.point_fields.empty()
                         ? "It has no point fields, but Points gives the coordinates"
                         : "It has: " + listed(grid.point_fields);
  if (!grid.cell_fields.empty()) text += ". On cells: " + listed(grid.cell_fields);
  return text;
}

scalars take_scalars(dataset& grid, const field_choice& choice) {
  const std::string name = choice.name ? *choice.name : only_point_field(grid, choice);
  const field* on_points = choice.cells_only ? nullptr : find_field(grid.point_fields, name);
  const field* found = on_points != nullptr ? on_points : find_field(grid.cell_fields, name);
  if (found == nullptr && name == "Points" && !choice.cells_only) {
    const column& stored = grid.kind == grid_kind::rectilinear ? grid.axes[0] : grid.points;
    return reduce_tuples(name, real_type_for(stored.type()), grid.point_count, 3, choice.component,
                         [&](count_t point, count_t k) { return grid.position(point)[k]; });
  }
  if (found == nullptr) {
    fail("no ", choice.cells_only ? "cell" : "point", " field ", in_quotes(name), ". ",
         available_fields(grid));
  }
  if (!found->fault.empty()) fail(found->fault);
  const number_type type = real_type_for(found->values.type());
  const count_t width = found->components;
  scalars result{name, {}};
  if (width > 1 || choice.component.value_or(0) != 0) {
    result = reduce_tuples(name, type, found->values.size() / width, width, choice.component,
                           [&](count_t i, count_t k) { return found->values[i * width + k]; });
  } else if (on_points != nullptr) {
    const auto place = grid.point_fields.begin() + (on_points - grid.point_fields.data());
    result.values = std::move(place->values);
    if (!can_stay_small(grid, result.values.type())) result.values.convert(type);
  } else {
    result.values = found->values.converted(type);
  }
  result.on_cells = on_points == nullptr;
  return result;
}

column average_to_points(dataset& grid, const column& cell_values) {
  // A piece read alone needs its ghost cells for the mean. Joined pieces have the original cells,
  // so their ghosts would count twice.
  const unsigned ignored = hidden_cell | (grid.piece_starts.empty() ? 0 : duplicate_mark);
  const auto marks = ghost_marks(grid.cell_fields);
  const int dimension = grid.dimension();
  // With the extra digits of `long double`, a mean is exact where all cells agree, and hardly
  // depends on their order.
  std::vector<long double> sums(grid.point_count);
  std::vector<std::int32_t> counts(grid.point_count);
  std::vector<std::int32_t> latest(grid.point_count,
                                   -1);  // so that a cell counts once at each point
  count_t cells = 0;
  for (std::int32_t cell = 0; cell < grid.cell_count; ++cell) {
    if (!marks.empty() && (marks[cell] & ignored) != 0) continue;
    if (!is_full_cell(grid, cell, dimension)) continue;
    ++cells;
    const double value = cell_values[cell];
    for_each_cell_point(grid, cell, [&](count_t point) {
      if (std::exchange(latest[point], cell) == cell) return;
      sums[point] += value;
      ++counts[point];
    });
  }
  if (cells > 1 && std::all_of(counts.begin(), counts.end(), [](int each) { return each < 2; })) {
    grid.warnings.emplace_back(
        "no two cells share a point, so a cell field is constant on each and has no contour. Merge "
        "the mesh's coincident points first");
  }
  return tabulate(cell_values.type(), grid.point_count, [&](count_t point) {
    return counts[point] > 0 ? static_cast<double>(sums[point] / counts[point])
                             : std::numeric_limits<double>::quiet_NaN();
  });
}

}  // namespace ferry::contour::detail
