// Converts structured blocks to unstructured ones, and gives all blocks the same fields.
#include "io/join/blocks.hpp"

#include <cmath>

#include "io/join/amr.hpp"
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
  const int dimension = grid.dimension();
  const count_t corners = 1 << dimension;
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
  for_each_chunk(grid.cell_count, [&](count_t begin, count_t end) {
    for (count_t cell = begin, at = begin * corners; cell < end; ++cell) {
      for_each_cell_point(grid, cell, [&](std::int32_t id) { ids[at++] = id; });
    }
  });
  constexpr std::array<std::uint8_t, 4> types{1, 3, cell_type::pixel, cell_type::voxel};
  grid.types = column(std::vector{types.at(dimension)});
  grid.kind = grid_kind::unstructured;
}

/// Removes the `covered` cells from a grid that `make_unstructured` has converted.
void remove_cells(dataset& grid, const std::vector<bool>& covered) {
  std::vector<std::int32_t> kept;
  for (std::int32_t cell = 0; cell < grid.cell_count; ++cell) {
    if (!covered[cell]) kept.push_back(cell);
  }
  grid.connectivity = gather(grid.connectivity, grid.connectivity.size() / grid.cell_count, kept);
  for (field& each : grid.cell_fields) {
    if (!each.values.empty()) each.values = gather(each.values, each.components, kept);
  }
  grid.cell_count = std::ssize(kept);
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
  const std::vector<std::vector<bool>> covered = covered_cells(blocks, warnings);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    block& each = blocks[i];
    if (blocks.size() > 1) within(each.name, [&] { make_unstructured(each.grid); });
    if (!covered[i].empty()) remove_cells(each.grid, covered[i]);
    if (each.grid.cell_count == 0) continue;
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
