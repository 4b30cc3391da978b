// What a message says about its type. All forms of one type have the same text.
#pragma once

#include <algorithm>
#include <ferry/core/text.hpp>
#include <ferry/memory/schema.hpp>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::detail::message {

// The form in which a value is read from a message.
template <class T>
using wire_form = form_t<view_form<host_access, false, has_any<T, fact::imaged>>, host_t<T>>;

class type_text {
 public:
  static std::string of(const type_descriptor& type) {
    type_text self;
    self.add(type);
    return self.text_;
  }

 private:
  // The part of a type's name that is the same in all its forms and under all compilers.
  static std::string_view short_name(std::string_view name) {
    for (int open = 0; !name.empty() && (open > 0 || name.back() == '>'); name.remove_suffix(1)) {
      open += name.back() == '>' ? 1 : name.back() == '<' ? -1 : 0;
    }
    return name.substr(name.rfind(':') + 1);
  }

  static std::string head(const type_descriptor& type) {
    const type_schema& its = *type.schema;
    switch (its.sort) {
      case type_schema::boolean:
        return "bool";
      case type_schema::character:
        return "char";
      case type_schema::signed_number:
        return join({"int", 8 * type.size});
      case type_schema::unsigned_number:
        return join({"uint", 8 * type.size});
      case type_schema::real_number:
        return join({"float", 8 * type.size});
      case type_schema::complex_number:
        return "complex";
      case type_schema::fixed_array:
        return join({"array", its.length});
      case type_schema::optional:
        return "optional";
      case type_schema::variant:
        return "variant";
      case type_schema::sequence:
        return its.length == 1 ? "vector" : join({"tensor", its.length});
      case type_schema::pointer:
        return its.shared ? "shared_ptr" : "unique_ptr";
      case type_schema::map:
        return its.parts.size() == 1 ? "set" : "map";
      case type_schema::link:
        return "address";
      case type_schema::opaque:
        return join({its.name, ":", type.size});
      default:
        return std::string(short_name(its.name));
    }
  }

  void add(const type_descriptor& type) {
    const type_schema& its = *type.schema;
    const bool is_struct = its.sort == type_schema::fields;
    if (its.sort == type_schema::handle || its.sort == type_schema::foreign)
      return add(its.parts[0].type());
    text_ += head(type);
    // A struct within itself is only named.
    const auto earlier = std::find(enclosing_.begin(), enclosing_.end(), its.original);
    if (its.original != nullptr && earlier != enclosing_.end()) {
      text_ += join({"^", enclosing_.end() - earlier});
      return;
    }
    if (its.parts.empty() && !is_struct) return;
    enclosing_.push_back(its.original);
    text_ += is_struct ? '{' : '<';
    for (const auto& part : its.parts) {
      if (&part != its.parts.data()) text_ += is_struct ? ", " : ",";
      if (is_struct) text_ += join({part.name, ": "});
      add(part.type());
    }
    text_ += is_struct ? '}' : '>';
    enclosing_.pop_back();
    if (is_struct && its.any_bytes) text_ += join({":", type.size});
    // Compilers differ in the order in which they evaluate a friend's calls to adapt.
    if (its.sort == type_schema::custom)
      text_ += join({":", type.size, " from compiler " __VERSION__});
  }

  std::string text_;
  std::vector<const void*> enclosing_;
};

// Spaces fill it up, so that the value after it is aligned.
template <class T>
const std::string& description() {
  static const std::string text = [] {
    const std::string bare = type_text::of(schema_of<wire_form<T>>());
    return bare + std::string(-bare.size() % 8, ' ');
  }();
  return text;
}

// Gives one address for all the forms of a type.
class type_identities {
 public:
  const void* of(const type_descriptor& type) {
    const void*& known = known_[&type];
    if (known == nullptr) known = &*texts_.insert(type_text::of(type)).first;
    return known;
  }

 private:
  std::map<const type_descriptor*, const void*> known_;
  std::set<std::string> texts_;
};

}  // namespace ferry::detail::message
