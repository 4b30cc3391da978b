// Draws the legend: a column of colours, with a title above it and values beside it.
#include "tool/picture/legend.hpp"

#include <cmath>

#include "io/util/text.hpp"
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

namespace {

/// The legend's left edge, and the width of its colours.
point2 colour_column(const canvas& picture) {
  const int room = legend_width(picture.width);
  return {double(picture.width - room), std::max(1.0, room / 7.0)};
}

/// Draws the title above `top`, and each value at its row.
void label_legend(canvas& picture, typeface& font, const std::string& title, double top,
                  std::span<const double> values, std::span<const double> rows) {
  const auto [left, bar] = colour_column(picture);
  const double room = 0.95 * legend_width(picture.width);
  const double usual = picture.text_size();
  const auto fitted = [&](std::string_view text, double width) {
    return usual * std::min(1.0, width / std::max(1.0, font.width(text, usual)));
  };

  // A long title gets smaller, and then takes several lines.
  const std::string text = printable(title, {}, 100);
  const double title_size = std::max(0.7 * usual, 0.97 * fitted(text, room));
  std::vector<std::string> lines(1);
  for (std::string_view rest = text; !rest.empty();) {
    const char* start = rest.data();
    take_character(rest);
    const std::string next(start, rest.data());
    if (font.width(lines.back() + next, title_size) > room) {
      const std::size_t space = lines.back().rfind(' ');
      const std::size_t end = space == std::string::npos ? lines.back().size() : space + 1;
      std::string word = lines.back().substr(end);
      lines.back().resize(end);
      lines.push_back(std::move(word));
    }
    lines.back() += next;
  }
  double row = top - 1.2 * title_size * double(lines.size()) - 0.2 * usual;
  for (const std::string& line : lines) {
    font.draw(picture, line, {left, row}, title_size);
    row += 1.2 * title_size;
  }

  const int digits = digits_for(values, 5);
  double size = usual;
  for (const double value : values)
    size = std::min(size, fitted(rounded(value, digits), room - 1.3 * bar));
  for (std::size_t k = 0; k < values.size(); ++k) {
    font.draw(picture, rounded(values[k], digits), {left + 1.3 * bar, rows[k]}, size);
  }
}

}  // namespace

void draw_colour_bar(canvas& picture, typeface& font, const std::string& title,
                     const interval& range) {
  const auto [left, bar] = colour_column(picture);
  const double top = std::floor(picture.height / 5.0);
  const double bottom = picture.height - top;
  std::vector<double> marks;
  std::vector<double> rows;
  for (int k = 0; k < bottom - top && !range.empty(); ++k) {
    const double value = std::lerp(range.low, range.high, (k + 0.5) / (bottom - top));
    picture.fill({left, bottom - k - 1}, {left + bar, bottom - k}, colour_of(value, range));
  }
  for (int k = 0; k <= 4 && !range.empty(); ++k) {
    if (range.low == range.high && k != 2) continue;
    marks.push_back(std::lerp(range.low, range.high, k / 4.0));
    rows.push_back(std::lerp(bottom, top, k / 4.0));
  }
  label_legend(picture, font, title, top - picture.text_size() / 2, marks, rows);
}

void draw_levels(canvas& picture, typeface& font, const std::string& title,
                 std::span<const double> isovalues, std::span<const point3> colours) {
  const auto [left, bar] = colour_column(picture);
  const double pitch = 1.35 * picture.text_size();
  const double top = (picture.height - pitch * double(isovalues.size())) / 2;
  std::vector<double> rows;
  for (std::size_t k = 0; k < isovalues.size(); ++k) {
    const double row = rows.emplace_back(top + pitch * (double(isovalues.size() - k) - 0.5));
    picture.fill({left, row - 0.3 * pitch}, {left + bar, row + 0.3 * pitch}, colours[k]);
  }
  label_legend(picture, font, title, top, isovalues, rows);
}

}  // namespace ferry::contour::detail
