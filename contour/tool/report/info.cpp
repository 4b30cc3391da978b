// Describes the grid, its cells and its fields, as text or as JSON.
#include "tool/report/info.hpp"

#include <cmath>
#include <map>

#include "io/model/cells.hpp"
#include "io/util/errors.hpp"
#include "tool/report/printing.hpp"

namespace ferry::contour::detail {
namespace {

constexpr count_t components_shown = 9;

const char* kind_name(const dataset& grid) {
  constexpr std::array kinds{"unstructured grid", "image", "rectilinear grid", "curvilinear grid"};
  return kinds.at(static_cast<std::size_t>(grid.kind));
}

std::map<int, count_t> count_cell_types(const dataset& grid) {
  std::array<count_t, 256> counts{};
  for (const std::uint8_t type : grid.types.as<std::uint8_t>()) {
    counts[type] += grid.offsets.empty() ? grid.cell_count : 1;
  }
  std::map<int, count_t> present;
  for (int type = 0; type < std::ssize(counts); ++type) {
    if (counts[type] > 0) present[type] = counts[type];
  }
  return present;
}

const char* treatment(int type, int dimension) {
  if (cell_dimension(type) < std::max(dimension, 2)) {
    return dimension == 2 ? " (no area, skipped)" : " (no volume, skipped)";
  }
  return can_contour(type) ? "" : " (cannot be contoured)";
}

interval magnitude_range(const field& each) {
  interval range;
  for (count_t first = 0; first < each.values.size(); first += each.components) {
    double sum = 0;
    for (count_t i = first; i < first + each.components; ++i)
      sum += each.values[i] * each.values[i];
    if (std::isfinite(sum)) range.include(std::sqrt(sum));
  }
  return range;
}

std::string field_table(std::string_view title, const std::vector<field>& fields) {
  std::string text;
  for (const field& each : fields) {
    if (each.derived) continue;
    text += join("  ", in_quotes(each.name), ": ");
    if (!each.fault.empty()) {
      text += join("cannot be read: ", each.fault, '\n');
      continue;
    }
    text += join(name_of(each.values.type()), ", ");
    if (each.components == 1) {
      text += range_text(range_of(each.values)) + '\n';
      continue;
    }
    text +=
        join(each.components, " components, magnitude ", range_text(magnitude_range(each)), '\n');
    for (count_t k = 0; k < std::min(each.components, components_shown); ++k) {
      text += join("    ", k, ": ", range_text(range_of(each.values, k, each.components)), '\n');
    }
  }
  return join(title, text.empty() ? ": none\n" : ":\n", text);
}

json fields_json(const std::vector<field>& fields) {
  std::vector<json> items;
  for (const field& each : fields) {
    if (each.derived) continue;
    const interval range = each.components == 1 ? range_of(each.values) : magnitude_range(each);
    json::members members{
        {"name", each.name},
        {"type", each.fault.empty() ? json(join(name_of(each.values.type()))) : json()},
        {"components", each.components},
        {"range", json_ranges({&range, 1})}};
    std::vector<json> ranges;
    for (count_t k = 0; k < each.components && each.components > 1; ++k) {
      ranges.push_back(json_ranges(std::array{range_of(each.values, k, each.components)}));
    }
    if (!ranges.empty()) members.emplace_back("component_ranges", json::list(ranges));
    if (!each.fault.empty()) members.emplace_back("error", each.fault);
    items.push_back(json::object(members));
  }
  return json::list(items);
}

}  // namespace

std::string info_text(const std::string& source, const dataset& grid,
                      const std::vector<time_step>& steps, count_t shown) {
  std::string text = source + ": ";
  if (!steps.empty()) {
    text += join("time series, ", counted(std::ssize(steps), "step"), '\n');
    for (const time_step& step : steps) {
      const count_t left = std::ssize(steps) - step.index;
      if (step.index < 10 || left <= 10) text += join("  ", step.index, ": time ", step.time, '\n');
      if (step.index == 10 && left > 10) text += "  ...\n";
    }
    text += join("Step ", shown, ": ");
  }
  text += kind_name(grid);
  if (grid.kind != grid_kind::unstructured) {
    text += join(", ", grid.dimensions[0], " x ", grid.dimensions[1], " x ", grid.dimensions[2]);
  }
  if (!grid.piece_starts.empty())
    text += join(", ", counted(std::ssize(grid.piece_starts), "piece"));
  text += join('\n', counted(grid.point_count, "point"), '\n');
  const box3 box = bounds_of(grid);
  for (int axis = 0; axis < 3 && grid.point_count > 0; ++axis) {
    text += join("  ", "xyz"[axis], ": ", range_text(box[axis]), '\n');
  }
  text += counted(grid.cell_count, "cell") + '\n';
  for (const auto& [type, count] : count_cell_types(grid)) {
    text += join("  ", cell_type_name(type), ": ", grouped(count),
                 treatment(type, grid.dimension()), '\n');
  }
  return join(text, field_table("Point fields", grid.point_fields),
              field_table("Cell fields", grid.cell_fields));
}

std::string info_json(const dataset& grid, const std::vector<time_step>& steps, count_t shown) {
  std::vector<json> types;
  for (const auto& [type, count] : count_cell_types(grid)) {
    types.push_back(
        json::object({{"type", count_t{type}}, {"name", cell_type_name(type)}, {"cells", count}}));
  }
  const auto [x, y, z] = grid.dimensions;
  json::members all{
      {"kind", join(kind_name(grid))},
      {"dimensions", grid.kind == grid_kind::unstructured ? json() : json::list({x, y, z})},
      {"pieces", std::max<count_t>(1, std::ssize(grid.piece_starts))},
      {"points", grid.point_count},
      {"bounds", json_ranges(bounds_of(grid))},
      {"cells", grid.cell_count},
      {"cell_types", json::list(types)},
      {"point_fields", fields_json(grid.point_fields)},
      {"cell_fields", fields_json(grid.cell_fields)}};
  std::vector<json> items;
  items.reserve(steps.size());
  for (const time_step& step : steps) {
    items.push_back(json::object({{"step", step.index}, {"time", step.time}}));
  }
  if (!steps.empty()) all.insert(all.end(), {{"step", shown}, {"steps", json::list(items)}});
  return json::object(all).line();
}

}  // namespace ferry::contour::detail
