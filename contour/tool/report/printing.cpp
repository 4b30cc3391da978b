// Formats numbers and ranges, whatever the locale.
#include "tool/report/printing.hpp"

#include <charconv>
#include <cmath>
#include <set>

#include "io/util/text.hpp"

namespace ferry::contour::detail {

std::string rounded(double value, int digits) {
  std::array<char, 32> text{};
  char* const end = text.data() + text.size();
  return {text.data(),
          std::to_chars(text.data(), end, value, std::chars_format::general, digits).ptr};
}

int digits_for(std::span<const double> values, int least) {
  const std::set<double> distinct(values.begin(), values.end());
  int digits = least;
  for (; digits < std::numeric_limits<double>::max_digits10; ++digits) {
    std::set<std::string> texts;
    for (const double value : distinct) texts.insert(rounded(value, digits));
    if (texts.size() == distinct.size()) break;
  }
  return digits;
}

std::string grouped(count_t count) {
  std::string text = std::to_string(count);
  for (auto at = std::ssize(text) - 3; at > 0; at -= 3) text.insert(at, 1, ',');
  return text;
}

std::string counted(count_t count, std::string_view noun) {
  return join(grouped(count), ' ', noun, count == 1 ? "" : "s");
}

std::string range_text(const interval& range) {
  if (range.empty()) return "no finite values";
  // The range gets enough digits for a reader to choose a value inside it.
  const int digits =
      digits_for(std::array{range.low, std::lerp(range.low, range.high, 0.5), range.high});
  return join(rounded(range.low, digits), " to ", rounded(range.high, digits));
}

json json_ranges(std::span<const interval> ranges) {
  std::vector<json> ends;
  for (const interval& range : ranges) ends.insert(ends.end(), {range.low, range.high});
  const bool empty = std::all_of(ranges.begin(), ranges.end(), std::mem_fn(&interval::empty));
  return empty ? json() : json::list(ends);
}

}  // namespace ferry::contour::detail
