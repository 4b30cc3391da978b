// Converts structured blocks to unstructured ones, and gives all blocks the same fields.
#include "io/join/blocks.hpp"

#include <cmath>

#include "io/join/pieces.hpp"
#include "io/model/cells.hpp"
#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

number_type type_of_positions(const dataset& grid) {
  const bool wide = grid.kind == grid_kind::image && grid.image_needs_double();
  number_type type = wide ? number_type::float64 : number_type::float32;
  for (const column& axis : grid.axes) type = std::max(type, real_type_for(axis.type()));
  for (const field& each : grid.point_fields) {
    if (each.values.type() == number_type::float64) type = number_type::float64;
  }
  return type;
}

void make_unstructured(dataset& grid) {
  if (grid.kind == grid_kind::unstructured) return;
  std::vector<count_t> strides;
  for (count_t axis = 0, stride = 1; axis < 3; stride *= grid.dimensions[axis++]) {
    if (grid.dimensions[axis] > 1) strides.push_back(stride);
  }
  const count_t corners = 1 << strides.size();
  if (corners * grid.cell_count > max_count) {
    fail("its cells have more than the limit of ", max_count, " point ids");
  }
  if (grid.kind != grid_kind::curvilinear) {
    column points(number_type::float64, 3 * grid.point_count);
    for_each_chunk(grid.point_count, [&](count_t begin, count_t end) {
      for (count_t point = begin; point < end; ++point) {
        std::copy_n(grid.position(point).begin(), 3, points.as<double>().begin() + 3 * point);
      }
    });
    points.convert(type_of_positions(grid));
    grid.points = std::move(points);
    grid.axes = {};
  }
  grid.connectivity = column(number_type::int32, corners * grid.cell_count);
  const auto ids = grid.connectivity.as<std::int32_t>();
  const triple cells = grid.cell_dimensions();
  for_each_chunk(grid.cell_count, [&](count_t begin, count_t end) {
    for (count_t cell = begin; cell < end; ++cell) {
      const count_t row = cell / cells[0];
      const count_t lowest =
          cell % cells[0] +
          grid.dimensions[0] * (row % cells[1] + grid.dimensions[1] * (row / cells[1]));
      for (count_t k = 0; k < corners; ++k) {
        count_t id = lowest;
        for (std::size_t bit = 0; bit < strides.size(); ++bit) id += (k >> bit & 1) * strides[bit];
        ids[cell * corners + k] = static_cast<std::int32_t>(id);
      }
    }
  });
  constexpr std::array<std::uint8_t, 4> types{1, 3, cell_type::pixel, cell_type::voxel};
  grid.types = column(std::vector{types.at(strides.size())});
  grid.kind = grid_kind::unstructured;
}

void fill_missing_fields(std::vector<dataset>& grids, std::vector<field> dataset::* list,
                         count_t dataset::* tuples, std::vector<std::string>& warnings) {
  struct sample {
    field empty;
    bool loaded;
  };
  std::vector<sample> samples;
  for (const dataset& grid : grids) {
    for (const field& each : grid.*list) {
      const auto same = [&](const sample& known) { return known.empty.name == each.name; };
      if (is_ghost_field(each.name) || std::any_of(samples.begin(), samples.end(), same)) continue;
      samples.push_back({{each.name, each.components, column(real_type_for(each.values.type()), 0)},
                         !each.values.empty()});
    }
  }
  for (const auto& [like, loaded] : samples) {
    bool missing = false;
    for (dataset& grid : grids) {
      if (find_field(grid.*list, like.name) != nullptr) continue;
      missing = true;
      column values(std::vector<float>(loaded ? grid.*tuples * like.components : 0, NAN));
      values.convert(like.values.type());
      add_field(grid.*list, {like.name, like.components, std::move(values)});
    }
    if (missing && loaded && like.name != degrees_field) {
      warnings.push_back(join("field ", in_quotes(like.name), " is NaN in blocks that lack it"));
    }
  }
}

}  // namespace

dataset join_blocks(std::vector<block> blocks, const std::optional<std::string>& needed) {
  std::erase_if(blocks, [](const block& each) { return each.grid.cell_count == 0; });
  const auto lacks_field = [&](const block& each) {
    return needed && !find_field(each.grid.point_fields, *needed) &&
           !find_field(each.grid.cell_fields, *needed);
  };
  std::vector<std::string> warnings;
  const auto lacking = std::count_if(blocks.begin(), blocks.end(), lacks_field);
  if (lacking > 0 && lacking < std::ssize(blocks)) {
    warnings.push_back(join("left out ",
                            std::find_if(blocks.begin(), blocks.end(), lacks_field)->name,
                            lacking > 1 ? join(" and ", lacking - 1, " more") : "",
                            ", for lack of the field ", in_quotes(*needed)));
    std::erase_if(blocks, lacks_field);
  }
  std::vector<dataset> grids;
  for (block& each : blocks) {
    if (blocks.size() > 1) within(each.name, [&] { make_unstructured(each.grid); });
    prefix_messages(each.grid, each.name);
    grids.push_back(std::move(each.grid));
  }
  fill_missing_fields(grids, &dataset::point_fields, &dataset::point_count, warnings);
  fill_missing_fields(grids, &dataset::cell_fields, &dataset::cell_count, warnings);
  dataset whole = merge_pieces(grid_kind::unstructured, std::move(grids));
  whole.warnings.insert(whole.warnings.end(), warnings.begin(), warnings.end());
  compact_cells(whole);
  return whole;
}

}  // namespace ferry::contour::detail
