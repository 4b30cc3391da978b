// Colours the mesh, places the camera, renders the scene and adds the legend.
#include "tool/picture/picture.hpp"

#include <cmath>

#include "tool/picture/camera.hpp"
#include "tool/picture/legend.hpp"

namespace ferry::contour::detail {
namespace {

/// Each tuple's value, or its length if it has several.
std::vector<double> shown_values(const field& shown) {
  std::vector<double> values(shown.values.size() / shown.components);
  for (count_t i = 0; i < std::ssize(values); ++i) {
    values[i] = shown.values[i * shown.components];
    for (count_t k = 1; k < shown.components; ++k) {
      values[i] = std::hypot(values[i], shown.values[i * shown.components + k]);
    }
  }
  return values;
}

}  // namespace

canvas draw_picture(const mesh& surface, const options& chosen, const std::string& backend,
                    const box3& grid, std::span<const double> isovalues, bool steady) {
  const field* levels = &surface.point_fields.at(0);
  const field* on_points =
      chosen.colour ? find_field(surface.point_fields, *chosen.colour) : levels;
  const field* on_cells = on_points ? nullptr : find_field(surface.cell_fields, *chosen.colour);
  const field& shown = on_points ? *on_points : on_cells ? *on_cells : *levels;
  const std::vector<double> values = shown_values(shown);
  interval range = range_of(column(values));
  if (steady && &shown == levels) {
    for (const double iso : isovalues) range.include(iso);
  }
  if (chosen.colour_range) range = {(*chosen.colour_range)[0], (*chosen.colour_range)[1]};
  std::vector<point3> colours(values.size());
  std::transform(values.begin(), values.end(), colours.begin(),
                 [&](double value) { return colour_of(value, range); });

  const camera lens{chosen.view.value_or(default_view(surface, grid)), chosen.width, chosen.height,
                    chosen.colour ? legend_width(chosen.width) : 0,
                    steady || surface.lines ? std::optional(grid) : std::nullopt};
  scene view = frame(surface, lens, colours, on_cells != nullptr);
  view.opacity = static_cast<float>(chosen.opacity);
  canvas picture{chosen.width, chosen.height, render(backend, view)};
  if (chosen.colour) {
    draw_legend(picture, shown.components > 1 ? '|' + shown.name + '|' : shown.name, range);
  }
  return picture;
}

}  // namespace ferry::contour::detail
