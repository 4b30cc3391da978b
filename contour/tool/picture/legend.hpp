// The colours that stand for values, and the legend that explains them.
#pragma once

#include <string>

#include "io/model/mesh.hpp"
#include "tool/picture/canvas.hpp"

namespace ferry::contour::detail {

/// The colour of `value` in linear light: from blue at the low end of `range` to red at the high
/// end, and grey for NaN.
point3 colour_of(double value, const interval& range);

/// The pixels on the right of a picture that its legend takes.
inline int legend_width(int picture_width) { return picture_width / 6; }

/// Draws a bar of the colours of `range`.
void draw_colour_bar(canvas& picture, typeface& font, const std::string& title,
                     const interval& range);

inline constexpr std::size_t max_listed_levels = 24;

/// Lists the rising `isovalues`, each beside its colour.
void draw_levels(canvas& picture, typeface& font, const std::string& title,
                 std::span<const double> isovalues, std::span<const point3> colours);

}  // namespace ferry::contour::detail
