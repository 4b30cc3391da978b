// Colours the mesh, places the camera, renders the scene and adds the axes and the legend.
#include "tool/picture/picture.hpp"

#include <cmath>

#include "tool/picture/axes.hpp"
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

/// The colours are spread evenly over the isovalues, however those are spaced, unless the options
/// give a range.
std::vector<point3> level_colours(std::span<const double> isovalues, const options& chosen) {
  std::vector<point3> colours;
  for (const double iso : isovalues) {
    colours.push_back(chosen.colour_range
                          ? colour_of(iso, {(*chosen.colour_range)[0], (*chosen.colour_range)[1]})
                          : colour_of(double(colours.size()), {0, double(isovalues.size()) - 1}));
  }
  return colours;
}

/// The index of the one of the rising `isovalues` that is nearest to `value`, which may be rounded.
std::size_t nearest_level(std::span<const double> isovalues, double value) {
  std::size_t k = 0;
  while (k + 1 < isovalues.size() && value > isovalues[k] / 2 + isovalues[k + 1] / 2) ++k;
  return k;
}

}  // namespace

canvas draw_picture(const mesh& surface, const options& chosen, const std::string& backend,
                    const domain& grid, std::vector<double> isovalues, bool steady,
                    std::vector<std::string>& warnings) {
  std::sort(isovalues.begin(), isovalues.end());
  const field* levels = &surface.point_fields.at(0);
  const field* on_points =
      chosen.colour ? find_field(surface.point_fields, *chosen.colour) : levels;
  const field* on_cells = on_points ? nullptr : find_field(surface.cell_fields, *chosen.colour);
  const field& shown = on_points ? *on_points : on_cells ? *on_cells : *levels;
  const std::vector<double> values = shown_values(shown);
  interval range = range_of(column(&shown == levels ? isovalues : values));
  if (chosen.colour_range) range = {(*chosen.colour_range)[0], (*chosen.colour_range)[1]};
  const bool listed =
      &shown == levels && !isovalues.empty() && isovalues.size() <= max_listed_levels;
  const std::vector<point3> swatches = level_colours(isovalues, chosen);
  std::vector<point3> colours(values.size());
  std::transform(values.begin(), values.end(), colours.begin(), [&](double value) {
    return listed ? swatches[nearest_level(isovalues, value)] : colour_of(value, range);
  });

  canvas picture{chosen.width, chosen.height, {}};
  const bool framed =
      (steady || surface.lines) &&
      std::none_of(grid.bounds.begin(), grid.bounds.end(), std::mem_fn(&interval::empty));
  const point2 margins = surface.lines ? axes_margins(picture) : point2{};
  const projection seen(surface, framed ? std::optional(grid.bounds) : std::nullopt,
                        chosen.view.value_or(default_view(surface, grid)),
                        {{{margins[0], double(picture.width - legend_width(picture.width))},
                          {0, picture.height - margins[1]}}});
  scene view;
  view.width = picture.width;
  view.height = picture.height;
  view.opacity = static_cast<float>(chosen.opacity);
  add_to_scene(view, seen, surface, grid, colours, on_cells != nullptr);
  picture.pixels = render(backend, view);

  typeface font;
  if (font.empty()) warnings.emplace_back("the picture has no text, as Fontconfig finds no font");
  if (surface.lines && framed) draw_axes(picture, font, seen, grid.bounds);
  if (listed) {
    draw_levels(picture, font, shown.name, isovalues, swatches);
  } else {
    draw_colour_bar(picture, font, shown.components > 1 ? '|' + shown.name + '|' : shown.name,
                    range);
  }
  return picture;
}

}  // namespace ferry::contour::detail
