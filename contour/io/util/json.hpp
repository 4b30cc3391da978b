// JSON values, which json-c reads and writes.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

struct json_object;

namespace ferry::contour::detail {

class json {
 public:
  using members = std::vector<std::pair<const char*, json>>;

  json() = default;  // null
  json(std::int64_t count);
  json(double number);  // null unless it is finite
  json(const std::string& text);

  static json list(const std::vector<json>& items);
  static json object(const members& all);

  /// Throws `input_error`, with the line, unless `text` is one value.
  static json parse(std::string_view text);

  /// An object's member, or null.
  json operator[](const char* key) const;

  /// A list's items, or none for any other value.
  std::vector<json> items() const;

  /// A string's content, a number's spelling, or an empty string for null.
  std::string content() const;

  /// The value as one line of JSON.
  std::string line() const;

 private:
  static json owning(json_object* value);

  std::shared_ptr<json_object> value_;
};

}  // namespace ferry::contour::detail
