// Writes text into a picture, in a font of straight strokes.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace ferry::contour::detail {

struct canvas {
  int width;
  int height;
  std::vector<std::uint8_t> pixels;  // red, green and blue, row by row from the top
};

/// The width in pixels of a text whose capitals are `size` high.
double text_width(std::string_view text, double size);

/// Draws in black from (`left`, `baseline`). Lower case shows as small capitals, and a character
/// that the font lacks as a question mark.
void draw_text(canvas& picture, std::string_view text, double left, double baseline, double size);

}  // namespace ferry::contour::detail
