// Places each axis on the outline of the box as it is seen, below it or else on its left.
#include "tool/picture/axes.hpp"

#include <cmath>

#include "tool/report/printing.hpp"

namespace ferry::contour::detail {
namespace {

/// The multiples of 1, 2 or 5 times a power of ten in the range: about `most` or fewer, but at
/// least two.
std::vector<double> ticks_in(const interval& range, int most) {
  for (; most < 1000; most += 1 + most / 2) {
    const double least = (range.high - range.low) / most;
    const double power = std::pow(10, std::floor(std::log10(least)));
    const double step = power * (least <= power       ? 1
                                 : least <= 2 * power ? 2
                                 : least <= 5 * power ? 5
                                                      : 10);
    const double first = std::ceil(range.low / step - 1e-4);
    std::vector<double> ticks;
    for (int k = 0; k <= most && first + k <= range.high / step + 1e-4; ++k)
      ticks.push_back((first + k) * step + 0.0);
    if (ticks.size() >= 2) return ticks;
  }
  return {range.low, range.high};
}

void draw_axis(canvas& picture, typeface& font, const projection& seen, const box3& box, int axis) {
  const double size = picture.text_size();
  const auto on_screen = [&](point3 edge, double value) {
    edge[axis] = value;
    return seen.in_pixels(edge);
  };
  point3 edge = corner_of(box, 0);
  const point3 from = on_screen(edge, box[axis].low);
  const point3 to = on_screen(edge, box[axis].high);
  const double length = std::hypot(to[0] - from[0], to[1] - from[1]);
  if (length < size) return;
  point2 out{(from[1] - to[1]) / length, (to[0] - from[0]) / length};
  if (out[1] < 1e-3 * out[0]) out = {-out[0], -out[1]};
  const auto outward = [&](const point3& corner) {
    const point3 at = seen.in_pixels(corner);
    return at[0] * out[0] + at[1] * out[1];
  };
  for (int k = 1; k < 8; ++k) {
    if (outward(corner_of(box, k)) > outward(edge)) edge = corner_of(box, k);
  }
  const auto beside = [&](double value, double distance) {
    const point3 at = on_screen(edge, value);
    return point2{at[0] + distance * out[0], at[1] + distance * out[1]};
  };
  // Draws a text beyond `distance`, and returns the distance at which it ends.
  const auto label = [&](const std::string& text, double value, double distance, double height) {
    const double width = font.width(text, height);
    const double depth = std::abs(out[0]) * width + std::abs(out[1]) * height;
    const point2 middle = beside(value, distance + depth / 2);
    font.draw(picture, text, {middle[0] - width / 2, middle[1]}, height);
    return distance + depth;
  };

  const double thickness = size / 16;
  picture.draw_line(beside(box[axis].low, size / 2), beside(box[axis].high, size / 2), thickness);
  const std::vector<double> ticks =
      ticks_in(box[axis], 1 + static_cast<int>(length / (4.5 * size)));
  // The numbers get enough digits to be exact, and a size at which they fit between the ticks and
  // in the margin.
  std::vector<double> finer = ticks;
  for (const double tick : ticks) finer.push_back(tick + (ticks[1] - ticks[0]) / 2);
  const int digits = digits_for(finer, 8);
  double widest = 1;
  for (const double tick : ticks)
    widest = std::max(widest, font.width(rounded(tick, digits), size));
  const double height = size * std::min(0.85, 3.4 * size / widest);
  double end = size;
  for (const double tick : ticks) {
    picture.draw_line(beside(tick, size / 2), beside(tick, 0.85 * size), thickness);
    end = std::max(end, label(rounded(tick, digits), tick, 1.05 * size, height));
  }
  label({"xyz"[axis]}, std::lerp(box[axis].low, box[axis].high, 0.5), end + 0.3 * size, size);
}

}  // namespace

void draw_axes(canvas& picture, typeface& font, const projection& seen, const box3& box) {
  for (int axis = 0; axis < 3; ++axis) draw_axis(picture, font, seen, box, axis);
}

}  // namespace ferry::contour::detail
