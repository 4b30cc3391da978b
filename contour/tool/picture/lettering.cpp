// The font, and its strokes with smooth edges.
#include "tool/picture/lettering.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace ferry::contour::detail {
namespace {

/// Each word is a stroke, and each pair of digits a point on it: x from 0 to 4, and y from 0 up
/// to 6.
std::string_view strokes_of(char c) {
  static const std::map<char, std::string_view> font{{'0', "100105163645413010"},
                                                     {'1', "152620 1030"},
                                                     {'2', "05163645440040"},
                                                     {'3', "05163645443323 334241301001"},
                                                     {'4', "30360242"},
                                                     {'5', "460604344341301001"},
                                                     {'6', "36160501103041423303"},
                                                     {'7', "064610"},
                                                     {'8', "13040516364544331302011030414233"},
                                                     {'9', "10304145361605041343"},
                                                     {'A', "002640 1232"},
                                                     {'B', "00063645443303 3342413000"},
                                                     {'C', "4536160501103041"},
                                                     {'D', "00062644422000"},
                                                     {'E', "46060040 0333"},
                                                     {'F', "460600 0333"},
                                                     {'G', "45361605011030414323"},
                                                     {'H', "0006 4046 0343"},
                                                     {'I', "1636 2620 1030"},
                                                     {'J', "4641301001"},
                                                     {'K', "0006 4602 1340"},
                                                     {'L', "060040"},
                                                     {'M', "0006224640"},
                                                     {'N', "00064046"},
                                                     {'O', "100105163645413010"},
                                                     {'P', "00063645443303"},
                                                     {'Q', "100105163645413010 2240"},
                                                     {'R', "00063645443303 2340"},
                                                     {'S', "453616050413334241301001"},
                                                     {'T', "0646 2620"},
                                                     {'U', "060110304146"},
                                                     {'V', "062046"},
                                                     {'W', "0610243046"},
                                                     {'X', "0046 0640"},
                                                     {'Y', "062346 2320"},
                                                     {'Z', "06460040"},
                                                     {' ', ""},
                                                     {'.', "2020"},
                                                     {',', "2110"},
                                                     {'-', "1333"},
                                                     {'+', "0343 2125"},
                                                     {'_', "0040"},
                                                     {'/', "1036"},
                                                     {'(', "36242230"},
                                                     {')', "16242210"},
                                                     {'[', "36161030"},
                                                     {']', "16363010"},
                                                     {'|', "2026"},
                                                     {':', "2121 2424"},
                                                     {'=', "0242 0444"},
                                                     {'^', "142634"},
                                                     {'*', "1234 1432"},
                                                     {'%', "0046 0505 4141"},
                                                     {'<', "450341"},
                                                     {'>', "054301"},
                                                     {'?', "05163645442322 2020"}};
  const auto found = font.find(c);
  return found != font.end() ? found->second : font.at('?');
}

/// Calls `visit(strokes, left, unit)` for each character, and returns the width of all.
double for_each_glyph(std::string_view text, double size, const auto& visit) {
  double left = 0;
  for (const char c : text) {
    if ((static_cast<unsigned char>(c) & 0xc0) == 0x80) continue;  // the rest of a UTF-8 character
    const bool small = c >= 'a' && c <= 'z';
    const double unit = size / (small ? 7.5 : 6);
    visit(strokes_of(small ? static_cast<char>(c - 'a' + 'A') : c), left, unit);
    left += 5.6 * unit;
  }
  return left;
}

void draw_stroke(canvas& picture, double x0, double y0, double x1, double y1, double radius) {
  const auto span = [&](double a, double b, int size) {
    return std::pair{std::max(0, static_cast<int>(std::min(a, b) - radius - 1)),
                     std::min(size - 1, static_cast<int>(std::max(a, b) + radius + 1))};
  };
  const auto [left, right] = span(x0, x1, picture.width);
  const auto [top, bottom] = span(y0, y1, picture.height);
  const double dx = x1 - x0;
  const double dy = y1 - y0;
  for (int row = top; row <= bottom; ++row) {
    for (int at = left; at <= right; ++at) {
      const double x = at + 0.5 - x0;
      const double y = row + 0.5 - y0;
      const double along = std::clamp((x * dx + y * dy) / (dx * dx + dy * dy + 1e-9), 0.0, 1.0);
      const double gap = std::hypot(x - along * dx, y - along * dy) - radius;
      const auto light = static_cast<std::uint8_t>(255 * std::clamp(gap + 0.5, 0.0, 1.0));
      std::uint8_t* pixel = &picture.pixels[3 * (std::size_t(row) * picture.width + at)];
      for (int k = 0; k < 3; ++k) pixel[k] = std::min(pixel[k], light);
    }
  }
}

}  // namespace

double text_width(std::string_view text, double size) {
  return for_each_glyph(text, size, [](std::string_view, double, double) {});
}

void draw_text(canvas& picture, std::string_view text, double left, double baseline, double size) {
  for_each_glyph(text, size, [&](std::string_view strokes, double offset, double unit) {
    const auto x = [&](std::size_t at) { return left + offset + unit * (strokes[at] - '0'); };
    const auto y = [&](std::size_t at) { return baseline - unit * (strokes[at + 1] - '0'); };
    for (std::size_t at = 0; at + 3 < strokes.size(); at += strokes[at + 2] == ' ' ? 3 : 2) {
      if (strokes[at + 2] == ' ') continue;
      const bool dot = strokes.substr(at, 2) == strokes.substr(at + 2, 2);
      draw_stroke(picture, x(at), y(at), x(at + 2), y(at + 2), size / (dot ? 10 : 17));
    }
  });
}

}  // namespace ferry::contour::detail
