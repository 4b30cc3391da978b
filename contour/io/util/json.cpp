// Calls json-c, and keeps its counts of references.
#include "io/util/json.hpp"

#include <json-c/json.h>

#include <cmath>

#include "io/read/numbers.hpp"

namespace ferry::contour::detail {

json json::owning(json_object* value) {
  json result;
  result.value_.reset(value, json_object_put);
  return result;
}

json::json(std::int64_t count) : json(owning(json_object_new_int64(count))) {}

json::json(double number) {
  if (!std::isfinite(number)) return;
  *this = owning(json_object_new_double_s(number, number_text(number).c_str()));
}

json::json(const std::string& text) {
  const std::string valid = as_utf8(text);
  *this = owning(json_object_new_string_len(valid.data(), static_cast<int>(valid.size())));
}

json json::list(const std::vector<json>& items) {
  json result = owning(json_object_new_array());
  for (const json& item : items) {
    json_object_array_add(result.value_.get(), json_object_get(item.value_.get()));
  }
  return result;
}

json json::object(const members& all) {
  json result = owning(json_object_new_object());
  for (const auto& [key, member] : all) {
    json_object_object_add(result.value_.get(), key, json_object_get(member.value_.get()));
  }
  return result;
}

json json::parse(std::string_view text) {
  const std::unique_ptr<json_tokener, void (*)(json_tokener*)> reader(json_tokener_new(),
                                                                      json_tokener_free);
  const auto size = static_cast<int>(std::min<count_t>(std::ssize(text), max_count));
  json result = owning(json_tokener_parse_ex(reader.get(), text.data(), size));
  const json_tokener_error error = json_tokener_get_error(reader.get());
  const std::size_t end = json_tokener_get_parse_end(reader.get());
  if (error == json_tokener_success && trimmed(text.substr(end)).empty()) return result;
  fail("line ", line_at(text, static_cast<count_t>(end)), ": bad JSON: ",
       error == json_tokener_continue  ? "the file is cut short"
       : error == json_tokener_success ? "text follows the data"
                                       : json_tokener_error_desc(error));
}

json json::operator[](const char* key) const {
  return owning(json_object_get(json_object_object_get(value_.get(), key)));
}

std::vector<json> json::items() const {
  if (json_object_get_type(value_.get()) != json_type_array) return {};
  std::vector<json> all(json_object_array_length(value_.get()));
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] = owning(json_object_get(json_object_array_get_idx(value_.get(), i)));
  }
  return all;
}

std::string json::content() const { return value_ ? json_object_get_string(value_.get()) : ""; }

std::string json::line() const {
  constexpr int style = JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
  return join(json_object_to_json_string_ext(value_.get(), style), '\n');
}

}  // namespace ferry::contour::detail
