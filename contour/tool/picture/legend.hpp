// The colours that stand for values, and the legend that explains them.
#pragma once

#include <string>

#include "io/model/mesh.hpp"
#include "tool/picture/lettering.hpp"

namespace ferry::contour::detail {

/// The colour of `value` in linear light: from blue at the low end of `range` to red at the high
/// end, and grey for NaN.
point3 colour_of(double value, const interval& range);

/// The pixels on the right of a picture that its legend takes.
inline int legend_width(int picture_width) { return picture_width / 6; }

void draw_legend(canvas& picture, const std::string& title, const interval& range);

}  // namespace ferry::contour::detail
