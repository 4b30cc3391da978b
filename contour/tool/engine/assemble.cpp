// Joins the level sets, and carries the grid's fields over to them.
#include "tool/engine/assemble.hpp"

#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

void drop_cells(level_set& part, const std::vector<bool>& dropped, count_t width) {
  std::vector<std::int32_t> kept;
  const auto cells = part.cells.as<std::int32_t>();
  for (std::int32_t i = 0; i < std::ssize(cells); ++i) {
    if (!dropped[cells[i]]) kept.push_back(i);
  }
  part.cells = gather(part.cells, 1, kept);
  part.corners = gather(part.corners, width, kept);

  std::vector<std::int32_t> points;
  std::vector<std::int32_t> new_ids(part.weights.size(), -1);
  for (std::int32_t& id : part.corners.as<std::int32_t>()) {
    if (new_ids[id] < 0) {
      new_ids[id] = static_cast<std::int32_t>(points.size());
      points.push_back(id);
    }
    id = new_ids[id];
  }
  part.points = gather(part.points, 3, points);
  part.edges = gather(part.edges, 2, points);
  part.weights = gather(part.weights, 1, points);
}

column interpolate(const field& source, const column& edges, const column& weights) {
  const count_t width = source.components;
  const auto ends = edges.as<std::int32_t>();
  column result(number_type::float64, weights.size() * width);
  for_each_chunk(weights.size(), [&](count_t begin, count_t end) {
    for (count_t point = begin; point < end; ++point) {
      for (count_t k = 0; k < width; ++k) {
        const double a = source.values[ends[2 * point] * width + k];
        const double b = source.values[ends[2 * point + 1] * width + k];
        result.as<double>()[point * width + k] = a == b ? a : a + weights[point] * (b - a);
      }
    }
  });
  result.convert(real_type_for(source.values.type()));
  return result;
}

}  // namespace

mesh assemble(const prepared_input& input, std::vector<level_set> level_sets) {
  std::vector<double> isovalues;
  count_t corners = 0;
  for (level_set& part : level_sets) {
    if (!input.parents.empty()) {
      for (std::int32_t& cell : part.cells.as<std::int32_t>()) cell = input.parents[cell];
    }
    if (!input.dropped.empty()) drop_cells(part, input.dropped, input.grid.planar ? 2 : 3);
    if ((corners += part.corners.size()) > max_count) {
      fail("the surfaces have more than the limit of ", max_count / 3, " triangles");
    }
    const auto first_point = static_cast<std::int32_t>(isovalues.size());
    for (std::int32_t& id : part.corners.as<std::int32_t>()) id += first_point;
    isovalues.insert(isovalues.end(), part.weights.size(), part.iso);
  }
  const auto joined = [&](column level_set::* member) {
    std::vector<column*> parts;
    parts.reserve(level_sets.size());
    for (level_set& part : level_sets) parts.push_back(&(part.*member));
    return concatenate(parts);
  };

  mesh result;
  result.points = joined(&level_set::points);
  result.lines = input.grid.planar;
  result.corners() = joined(&level_set::corners);
  result.point_fields.push_back(
      {input.name, 1, column(isovalues).converted(real_type_for(input.values.type()))});
  const column edges = joined(&level_set::edges);
  const column weights = joined(&level_set::weights);
  for (const field& each : input.grid.point_fields) {
    add_field(result.point_fields, {each.name, each.components, interpolate(each, edges, weights)});
  }
  const column cells = joined(&level_set::cells);
  for (const field& each : input.grid.cell_fields) {
    result.cell_fields.push_back({each.name, each.components,
                                  gather(each.values, each.components, cells.as<std::int32_t>())});
  }
  return result;
}

}  // namespace ferry::contour::detail
