// Splits a legacy VTK file into words and arrays.
#include "io/read/legacy_scanner.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <utility>

#include "io/read/numbers.hpp"
#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

constexpr std::string_view section_names[] = {"POINTS",
                                              "CELLS",
                                              "CELL_TYPES",
                                              "POINT_DATA",
                                              "CELL_DATA",
                                              "SCALARS",
                                              "VECTORS",
                                              "NORMALS",
                                              "TENSORS",
                                              "TENSORS6",
                                              "FIELD",
                                              "LOOKUP_TABLE",
                                              "COLOR_SCALARS",
                                              "GLOBAL_IDS",
                                              "PEDIGREE_IDS",
                                              "EDGE_FLAGS",
                                              "PROCESS_IDS",
                                              "METADATA",
                                              "VERTICES",
                                              "LINES",
                                              "POLYGONS",
                                              "TRIANGLE_STRIPS",
                                              "TEXTURE_COORDINATES",
                                              "DIMENSIONS",
                                              "EXTENT",
                                              "ORIGIN",
                                              "SPACING",
                                              "ASPECT_RATIO",
                                              "DIRECTION",
                                              "X_COORDINATES",
                                              "Y_COORDINATES",
                                              "Z_COORDINATES"};

std::optional<number_type> find_legacy_type(const std::string& name) {
  // VTK writes vtkIdType in 32 bits whatever its width in memory.
  constexpr std::pair<std::string_view, number_type> known[] = {
      {"char", number_type::int8},
      {"signed_char", number_type::int8},
      {"unsigned_char", number_type::uint8},
      {"short", number_type::int16},
      {"unsigned_short", number_type::uint16},
      {"int", number_type::int32},
      {"vtkidtype", number_type::int32},
      {"unsigned_int", number_type::uint32},
      {"long", number_type::int64},
      {"long_long", number_type::int64},
      {"unsigned_long", number_type::uint64},
      {"unsigned_long_long", number_type::uint64},
      {"float", number_type::float32},
      {"double", number_type::float64}};
  for (const auto& [spelling, type] : known) {
    const std::string sized = lower_case(name_of(type));
    if (name == spelling || name == sized || name == "vtktype" + sized) return type;
  }
  return {};
}

number_type legacy_type(const std::string& name) {
  if (const std::optional<number_type> type = find_legacy_type(name)) return *type;
  fail("expected a number type such as float or int, found ",
       name.empty() ? "the end of the file" : in_quotes(name));
}

bool is_type_name(std::string_view word) {
  const std::string name = lower_case(word.substr(0, 100));
  return name == "string" || name == "bit" || find_legacy_type(name);
}

/// Whether `text` starts like an array in a FIELD, whose name may be a number.
bool starts_field_array(std::string_view text) {
  take_word(text);
  if (!to_real(take_word(text)) || !to_real(take_word(text))) return false;
  const std::string_view type = take_word(text);
  return !to_real(type) && is_type_name(type);
}

}  // namespace

legacy_scanner::legacy_scanner(std::string_view bytes)
    : all_(bytes), rest_(bytes), mark_(bytes.data()) {
  if (bytes.find('\n') == std::string_view::npos) line_end_ = '\r';
}

void legacy_scanner::read_header() {
  std::string_view first;
  while (first.empty() && !rest_.empty()) first = trimmed(line());
  if (lower_case(first.substr(0, 20)).find("vtk") == std::string::npos) {
    fail("not a VTK file: it starts with ", in_quotes(first), ", not with \"# vtk DataFile\"");
  }
  version_ = first.substr(std::min(first.size(), first.find_first_of("0123456789")));
  // The title is free text: it may be blank, missing, or the word ASCII itself.
  for (int titles = 0; titles < 2 && !rest_.empty();) {
    const std::string_view start = rest_;
    const std::string format = keyword();
    if (format == "ascii" || format == "binary") {
      binary_ = format == "binary";
      if (accept("dataset")) return;
      if (accept("field")) fail("the file holds field data but no grid");
    }
    rest_ = start.substr(mark_ - start.data());
    line();
    ++titles;
  }
  fail("expected a title, then ASCII or BINARY, then DATASET");
}

std::string_view legacy_scanner::line() {
  const std::string_view text = rest_.substr(0, rest_.find(line_end_));
  rest_.remove_prefix(std::min(rest_.size(), text.size() + 1));
  return text;
}

std::string_view legacy_scanner::word() {
  const std::string_view text = take_word(rest_);
  mark_ = text.data();
  return text;
}

std::string legacy_scanner::keyword() {
  // Scripts leave comment lines, and DOS editors a final control-Z.
  std::string_view text = word();
  for (; text.starts_with('#'); text = word()) line();
  return text == "\x1a" ? "" : lower_case(text.substr(0, 100));
}

bool legacy_scanner::accept(std::string_view expected) {
  std::string_view ahead = rest_;
  while (!ahead.empty() && is_space(ahead[0])) ahead.remove_prefix(1);
  if (lower_case(ahead.substr(0, expected.size())) != expected) return false;
  if (ahead.size() > expected.size() && !is_space(ahead[expected.size()])) return false;
  word();
  return true;
}

std::string_view legacy_scanner::word_on_line() {
  const std::size_t next = rest_.find_first_not_of(" \t");
  return next == std::string_view::npos || is_space(rest_[next]) ? "" : word();
}

std::string legacy_scanner::name() {
  const std::string_view text = word();
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned code = 0;
    const char* digits = text.data() + i + 1;
    const bool escape = text[i] == '%' && i + 2 < text.size() &&
                        std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    result += escape ? static_cast<char>(code) : text[i];
    if (escape) i += 2;
  }
  return as_utf8(result);
}

column legacy_scanner::text_numbers(count_t count, number_type type) {
  try {
    return take_numbers(rest_, count, type);
  } catch (const text_error& error) {
    mark_ = error.at;
    throw;
  }
}

std::string_view legacy_scanner::take(count_t size) {
  if (size > std::ssize(rest_)) {
    fail("the file is cut short: the data needs ", size, " bytes, and ", rest_.size(), " are left");
  }
  const std::string_view bytes = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return bytes;
}

column legacy_scanner::bits(count_t count) {
  if (!binary_) return text_numbers(count, number_type::uint8);
  const std::string_view bytes = take((count + 7) / 8);
  column result(number_type::uint8, count);
  for (count_t i = 0; i < count; ++i)
    result.as<std::uint8_t>()[i] = bytes[i / 8] >> (7 - i % 8) & 1;
  return result;
}

void legacy_scanner::skip_strings(count_t count, bool counted) {
  for (count_t i = 0; i < count; ++i) {
    if (rest_.empty()) fail("the data ends after ", i, " of ", count, " strings");
    if (!counted) {
      line();
      continue;
    }
    // The top two bits of a string's length say whether it takes 8, 4, 2 or 1 bytes.
    const auto first = static_cast<unsigned char>(take(1)[0]);
    count_t length = first & 0x3f;
    for (const unsigned char byte : take((8 >> (first >> 6)) - 1)) length = length << 8 | byte;
    take(length);
  }
}

/// Skips a list of strings in text. They stand one to a line, may be empty, and have no spaces.
void legacy_scanner::skip_names() {
  while (!rest_.empty()) {
    const std::string_view before = rest_;
    const std::string text = lower_case(trimmed(line()).substr(0, 1 << 12));
    if (count_words(text) <= 1 && text != "null_array" && text != "metadata") continue;
    rest_ = before;
    return;
  }
}

void legacy_scanner::skip_metadata() {
  const std::string_view start = rest_;
  if (!accept("metadata")) return;
  if (!trimmed(line()).empty()) {  // this is an array named "metadata"
    rest_ = start;
    return;
  }
  if (accept("component_names")) skip_names();
  if (!accept("information")) return;
  const count_t keys = to_count(word(), "the number of INFORMATION keys");
  for (count_t key = 0; key < keys; ++key) {
    if (!accept("name")) fail("METADATA ends after ", key, " of ", keys, " keys");
    line();
    if (!accept("data")) fail("a METADATA key has no DATA");
    line();
    skip_names();
  }
}

std::optional<column> legacy_scanner::array(std::string_view type_name, count_t tuples,
                                            count_t components, std::optional<number_type> wanted) {
  const std::string type = lower_case(type_name);
  const count_t count = tuples * components;
  const bool strings = type == "string" || type == "utf8_string" || type == "variant";
  if ((strings || type == "bit") && wanted) fail("the type must be numeric, but is ", type);
  if (binary_ || strings) line();
  std::optional<column> result;
  if (strings) {
    skip_strings(count, binary_ && type != "variant");
    if (!binary_) skip_names();  // blank lines that an editor added have counted as strings
  } else if (type == "bit") {
    result = bits(count);
  } else if (const number_type stored = legacy_type(type); binary_) {
    const bool swap = std::endian::native == std::endian::little;
    latest_ = take(count * size_of(stored));
    result = decode_binary(latest_.data(), count, stored, swap, wanted.value_or(stored));
  } else {
    result = text_numbers(count, wanted.value_or(stored));
  }
  skip_metadata();
  return result;
}

count_t legacy_scanner::skip_surplus() {
  count_t count = 0;
  for (std::string_view ahead = rest_; !binary_; rest_ = ahead, ++count) {
    if (!to_real(take_word(ahead)) || starts_field_array(rest_)) break;
  }
  if (count > 0) skip_metadata();
  return count;
}

bool legacy_scanner::skip_faulty(count_t count) {
  for (count_t i = 0; i < count; ++i) {
    const std::string_view text = take_word(rest_);
    if (to_real(text)) continue;
    const std::string lower = lower_case(text.substr(0, 100));
    const auto same = [&](std::string_view name) { return lower_case(name) == lower; };
    if (text.empty() || is_type_name(text) ||
        std::any_of(std::begin(section_names), std::end(section_names), same)) {
      return false;
    }
  }
  skip_metadata();
  return true;
}

bool legacy_scanner::find_section() {
  for (line(); !rest_.empty(); line()) {
    std::string_view ahead = rest_.substr(0, 100);
    const std::string_view first = take_word(ahead);
    if (std::count(std::begin(section_names), std::end(section_names), first) > 0) return true;
  }
  return false;
}

bool legacy_scanner::overran() const {
  if (latest_.empty()) return false;
  const std::string_view around = all_.substr(latest_.data() - all_.data(), latest_.size() + 32);
  return std::any_of(
      std::begin(section_names), std::end(section_names),
      [&](std::string_view name) { return around.find(join(name, ' ')) < latest_.size(); });
}

std::string legacy_scanner::place() const {
  const count_t offset = mark_ - all_.data();
  return binary_ ? join("byte ", offset) : join("line ", line_at(all_, offset));
}

}  // namespace ferry::contour::detail
