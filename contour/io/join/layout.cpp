// Compares and joins the arrays of surfaces.
#include "io/join/layout.hpp"

#include <algorithm>

#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

auto find_named(auto& arrays, const std::string& name) {
  return std::find_if(arrays.begin(), arrays.end(),
                      [&](const auto& each) { return each.name == name; });
}

void narrow(std::vector<array_layout>& common, const std::vector<array_layout>& other,
            std::vector<std::string>& warnings) {
  const auto drop = [&](const array_layout& array) {
    const std::string text = join("field ", in_quotes(array.name), " is not in every piece");
    if (std::count(warnings.begin(), warnings.end(), text) == 0) warnings.push_back(text);
  };
  std::vector<array_layout> kept;
  for (const array_layout& each : common) {
    const auto match = find_named(other, each.name);
    if (match == other.end() || match->components != each.components) {
      drop(each);
    } else {
      kept.push_back({each.name, each.components, common_type(each.type, match->type)});
    }
  }
  for (const array_layout& each : other) {
    if (find_named(kept, each.name) == kept.end()) drop(each);
  }
  common = std::move(kept);
}

}  // namespace

mesh_layout layout_of(const mesh& surface) {
  const auto listed = [](const std::vector<field>& fields) {
    std::vector<array_layout> arrays;
    arrays.reserve(fields.size());
    for (const field& each : fields) {
      arrays.push_back({each.name, each.components, each.values.type()});
    }
    return arrays;
  };
  return {surface.points.type(), listed(surface.point_fields), listed(surface.cell_fields)};
}

mesh_layout common_layout(const std::vector<mesh_layout>& layouts,
                          std::vector<std::string>& warnings) {
  mesh_layout common = layouts.at(0);
  for (const mesh_layout& other : layouts) {
    if (other.point_fields[0].name != common.point_fields[0].name) {
      fail("one piece has the field ", in_quotes(common.point_fields[0].name), " and another ",
           in_quotes(other.point_fields[0].name), ". Choose with --field");
    }
    common.points = common_type(common.points, other.points);
    narrow(common.point_fields, other.point_fields, warnings);
    narrow(common.cell_fields, other.cell_fields, warnings);
  }
  return common;
}

mesh join_meshes(std::vector<mesh> parts, const mesh_layout& layout) {
  count_t corners = 0;
  count_t first_point = 0;
  for (mesh& part : parts) {
    if ((corners += part.corners().size()) > max_count) {
      fail("the surfaces of one rank have more than the limit of ", max_count / 3, " triangles");
    }
    for (auto& id : part.corners().as<std::int32_t>()) id += static_cast<std::int32_t>(first_point);
    first_point += part.point_count();
  }
  const auto joined = [&](number_type type, const auto& column_of) {
    std::vector<column*> columns;
    for (mesh& part : parts) {
      columns.push_back(column_of(part));
      columns.back()->convert(type);
    }
    return concatenate(columns);
  };
  const auto joined_fields = [&](const auto& arrays, std::vector<field> mesh::* list) {
    std::vector<field> fields;
    fields.reserve(arrays.size());
    for (const array_layout& each : arrays) {
      const auto values = [&](mesh& part) { return &find_named(part.*list, each.name)->values; };
      fields.push_back({each.name, each.components, joined(each.type, values)});
    }
    return fields;
  };
  mesh whole;
  whole.points = joined(layout.points, [](mesh& part) { return &part.points; });
  whole.lines = parts[0].lines;
  whole.corners() = joined(number_type::int32, [](mesh& part) { return &part.corners(); });
  whole.point_fields = joined_fields(layout.point_fields, &mesh::point_fields);
  whole.cell_fields = joined_fields(layout.cell_fields, &mesh::cell_fields);
  return whole;
}

}  // namespace ferry::contour::detail
