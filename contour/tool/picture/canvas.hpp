// A picture's pixels, and the lines, boxes and text that are drawn over them.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "io/model/mesh.hpp"

namespace ferry::contour::detail {

using point2 = std::array<double, 2>;

struct canvas {
  int width;
  int height;
  std::vector<std::uint8_t> pixels;  // red, green and blue, row by row from the top

  /// The usual size of text, in pixels.
  double text_size() const { return std::min(width / 60.0, height / 45.0); }

  /// Covers a `share` of a pixel with black. A pixel outside the picture is ignored.
  void darken(int x, int y, double share);
  void draw_line(const point2& from, const point2& to, double thickness);

  /// `colour` is in linear light.
  void fill(const point2& top_left, const point2& bottom_right, const point3& colour);
};

/// The system's sans-serif font, and its other fonts for the characters that this one lacks.
class typeface {
 public:
  typeface();
  typeface(const typeface&) = delete;
  typeface& operator=(const typeface&) = delete;
  ~typeface();

  /// Whether the system has no font, so that nothing is drawn.
  bool empty() const;

  /// The width of UTF-8 `text` in a font of `size` pixels.
  double width(std::string_view text, double size);

  /// Draws in black. `at` is the left end of the text, halfway up its digits.
  void draw(canvas& picture, std::string_view text, const point2& at, double size);

 private:
  struct fonts;
  double set(canvas* picture, std::string_view text, const point2& at, double size);

  std::unique_ptr<fonts> fonts_;
};

}  // namespace ferry::contour::detail
