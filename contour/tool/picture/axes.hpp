// Draws coordinate axes with ticks and numbers.
#pragma once

#include "tool/picture/camera.hpp"
#include "tool/picture/canvas.hpp"

namespace ferry::contour::detail {

/// The pixels that the axes need on the left of and below what is drawn.
inline point2 axes_margins(const canvas& picture) {
  return {5 * picture.text_size(), 3 * picture.text_size()};
}

/// Draws each axis that is not seen end on, along an edge of `box` that nothing in the box hides.
void draw_axes(canvas& picture, typeface& font, const projection& seen, const box3& box);

}  // namespace ferry::contour::detail
