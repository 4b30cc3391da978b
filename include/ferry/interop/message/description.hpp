// What a message says about its type. All forms of one type have the same text.
#pragma once

#include <algorithm>
#include <ferry/core/types/text.hpp>
#include <ferry/interop/message/names.hpp>
#include <ferry/memory/inspect/schema.hpp>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::detail::message {

// The wire form of T: the view form on the host into which a message or a file is read.
template <class T>
using wire_form =
    form_t<view_form<host_access, false, has_any<T, fact::has_object_image>>, host_t<T>>;

// Spells out a type with all its parts. Checkpoints store hashes of this text, so it is fixed.
class type_text {
 public:
  // The functions that name a struct or an opaque type, and one field of a struct.
  struct spelling {
    std::string (*of_type)(const type_descriptor& type, bool is_alternative);
    std::string (*of_field)(const type_descriptor& type, std::size_t field);
  };

  static std::string of(const type_descriptor& type, spelling names = {type_name, field_name}) {
    type_text self;
    self.names_ = names;
    self.add(type, false);
    return self.text_;
  }

 private:
  // A struct that holds containers is named without template arguments, which differ between forms.
  static std::string type_name(const type_descriptor& type, bool is_alternative) {
    const type_schema& schema = *type.schema;
    if (schema.kind == type_schema::opaque) return opaque_name(schema);
    if (schema.mangled_name == nullptr) return short_name(schema.name);
    if (is_alternative) return portable_name(schema);
    return !type.refers || schema.is_class ? without_namespaces(portable_name(schema))
                                           : short_name(schema.name);
  }

  // Where a struct travels as bytes or raw pointers lead into it, its order of declaration matters.
  // So a field that is listed out of that order gets its position appended: "x@2".
  static std::string field_name(const type_descriptor& type, std::size_t field) {
    const type_schema& schema = *type.schema;
    const std::string_view name = schema.parts[field].name;
    if (schema.host_fields.empty() || (type.refers && !schema.is_class)) return std::string(name);
    const auto place =
        std::count_if(schema.host_fields.begin(), schema.host_fields.end(),
                      [&](auto other) { return other.offset < schema.host_fields[field].offset; });
    return static_cast<std::size_t>(place) == field ? std::string(name) : join({name, "@", place});
  }

  void add(const type_descriptor& type, bool is_alternative) {
    const type_schema& schema = *type.schema;
    const bool is_struct = schema.kind == type_schema::fields;
    if (schema.kind == type_schema::handle || schema.kind == type_schema::foreign)
      return add(schema.parts[0].type(), is_alternative);
    const std::string kind = kind_name(type);
    text_ += kind.empty() ? names_.of_type(type, is_alternative) : kind;
    if (schema.kind == type_schema::opaque) text_ += join({":", type.size});
    // A struct that recurs within itself is written as "^n", for the type n levels up.
    const auto earlier = std::find(enclosing_.begin(), enclosing_.end(), schema.original);
    if (schema.original != nullptr && earlier != enclosing_.end()) {
      text_ += join({"^", enclosing_.end() - earlier});
      return;
    }
    if (schema.parts.empty() && !is_struct) return;
    enclosing_.push_back(schema.original);
    text_ += is_struct ? '{' : '<';
    for (const auto& part : schema.parts) {
      if (&part != schema.parts.data()) text_ += is_struct ? ", " : ",";
      const auto number = static_cast<std::size_t>(&part - schema.parts.data());
      if (is_struct) text_ += join({names_.of_field(type, number), ": "});
      add(part.type(), schema.kind == type_schema::variant);
    }
    text_ += is_struct ? '}' : '>';
    enclosing_.pop_back();
    if (is_struct && schema.any_bytes) text_ += join({":", type.size});
    // Compilers differ in the order in which they evaluate the calls in a ferry_adapt.
    if (schema.kind == type_schema::custom)
      text_ += join({":", type.size, " from compiler " __VERSION__});
  }

  spelling names_{};
  std::string text_;
  std::vector<const void*> enclosing_;
};

// The type's text in a message, padded with spaces so that the value after it is aligned.
template <class T>
const std::string& description() {
  static const std::string text = [] {
    const std::string bare = type_text::of(schema_of<wire_form<T>>());
    return bare + std::string(-bare.size() % 8, ' ');
  }();
  return text;
}

// Gives the same address for all the forms of a type, by interning the type's text.
class type_identities {
 public:
  using text_function = std::string (*)(const type_descriptor& type);

  type_identities() = default;
  explicit type_identities(text_function text) : text_(text) {}

  const void* of(const type_descriptor& type) {
    const void*& known = known_[&type];
    if (known == nullptr) known = &*texts_.insert(text_(type)).first;
    return known;
  }

 private:
  text_function text_ = [](const type_descriptor& type) { return type_text::of(type); };
  std::map<const type_descriptor*, const void*> known_;
  std::set<std::string> texts_;
};

}  // namespace ferry::detail::message
