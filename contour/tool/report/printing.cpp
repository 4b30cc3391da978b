// Formats numbers, ranges and JSON values, whatever the locale.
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

std::string json_number(double value) { return std::isfinite(value) ? number_text(value) : "null"; }

std::string json_string(std::string_view text) {
  std::string result = "\"";
  for (const unsigned char c : as_utf8(text)) {
    if (c < ' ' || c == '"' || c == '\\') {
      result += join("\\u00", c / 16, "0123456789abcdef"[c % 16]);
    } else {
      result += static_cast<char>(c);
    }
  }
  return result + '"';
}

std::string json_list(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += join(text.empty() ? "" : ", ", item);
  return join('[', text, ']');
}

std::string json_numbers(std::span<const double> values) {
  std::vector<std::string> items(values.size());
  std::transform(values.begin(), values.end(), items.begin(), json_number);
  return json_list(items);
}

std::string json_ranges(std::span<const interval> ranges) {
  std::vector<double> ends;
  for (const interval& range : ranges) ends.insert(ends.end(), {range.low, range.high});
  const bool empty = std::all_of(ranges.begin(), ranges.end(), std::mem_fn(&interval::empty));
  return empty ? "null" : json_numbers(ends);
}

std::string json_object(const json_members& members) {
  std::string text;
  for (const auto& [key, value] : members) {
    text += join(text.empty() ? "" : ", ", json_string(key), ": ", value);
  }
  return join('{', text, '}');
}

}  // namespace ferry::contour::detail
