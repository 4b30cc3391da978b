// Draws the legend: an upright bar of colours, with a title above it and values beside it.
#include "tool/picture/legend.hpp"

#include <cmath>

#include "tool/report/printing.hpp"

namespace ferry::contour::detail {

point3 colour_of(double value, const interval& range) {
  constexpr std::array<point3, 4> stops{
      {{0.05, 0.25, 0.62}, {0.06, 0.55, 0.45}, {0.9, 0.62, 0.1}, {0.85, 0.14, 0.06}}};
  if (std::isnan(value)) return {0.4, 0.4, 0.4};
  const double spread = range.high / 2 - range.low / 2;
  const double place = spread > 0 ? std::clamp((value / 2 - range.low / 2) / spread, 0.0, 1.0) : 0;
  const int low = std::min(2, static_cast<int>(3 * place));
  point3 colour{};
  for (int k = 0; k < 3; ++k)
    colour[k] = std::lerp(stops[low][k], stops[low + 1][k], 3 * place - low);
  return colour;
}

void draw_legend(canvas& picture, const std::string& title, const interval& range) {
  const int room = legend_width(picture.width);
  const int left = picture.width - room;
  const int bar = std::max(1, room / 7);
  const int top = picture.height / 5;
  const int bottom = picture.height - top;
  const auto size_for = [&](std::string_view text, double width) {
    return std::min(picture.height / 55.0, width / std::max(1.0, text_width(text, 1)));
  };
  draw_text(picture, title, left, top - picture.height / 30.0, size_for(title, 0.95 * room));
  if (range.empty()) return;
  for (int row = top; row < bottom; ++row) {
    const double place = (bottom - row - 0.5) / (bottom - top);
    const point3 colour = colour_of(std::lerp(range.low, range.high, place), range);
    for (int at = 3 * left; at < 3 * (left + bar); ++at) {
      picture.pixels[std::size_t(row) * picture.width * 3 + at] =
          static_cast<std::uint8_t>(255.9 * std::sqrt(colour[at % 3]));
    }
  }
  std::vector<double> marks{range.low};
  for (int k = 1; k <= 4 && range.low < range.high; ++k) {
    marks.push_back(std::lerp(range.low, range.high, k / 4.0));
  }
  const int digits = digits_for(marks, 4);
  double size = picture.height;
  for (const double mark : marks) {
    size = std::min(size, size_for(rounded(mark, digits), 0.95 * room - 1.3 * bar));
  }
  for (int k = 0; k < std::ssize(marks); ++k) {
    const double row = std::lerp(bottom, top, marks.size() == 1 ? 0.5 : k / 4.0);
    draw_text(picture, rounded(marks[k], digits), left + 1.3 * bar, row + size / 2, size);
  }
}

}  // namespace ferry::contour::detail
