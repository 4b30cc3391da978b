// Names of types that are the same under every compiler and standard library. Checkpoints and
// messages store them, so the name of a type must never change.
#pragma once

#include <cxxabi.h>

#include <cctype>
#include <cstdlib>
#include <ferry/core/compiler/mangled_name.hpp>
#include <ferry/core/types/text.hpp>
#include <ferry/core/util/type_descriptor.hpp>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace ferry::detail::message {

inline bool is_in_word(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0;
}

// Removes `start` from the front of the text, if it is there and does not end within a word.
inline bool consume(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start) ||
      (text.size() > start.size() && is_in_word(start.back()) && is_in_word(text[start.size()])))
    return false;
  text.remove_prefix(start.size());
  return true;
}

// Returns the length of the type name that starts the text, with its template arguments.
inline std::size_t length_of_name(std::string_view text) {
  int open = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (open == 0 && (text[i] == ',' || text[i] == '>')) return i;
    open += text[i] == '<' ? 1 : text[i] == '>' ? -1 : 0;
  }
  return text.size();
}

// Makes a demangled name portable: numbers are named by their sizes, a standard library's inline
// namespaces are left out, and Ferry's own types become `_`.
inline std::string normalized(std::string_view rest) {
  constexpr bool wide = sizeof(long) == 8;
  constexpr std::pair<std::string_view, std::string_view> replaced[] = {
      {"unsigned long long", "uint64"},
      {"long long", "int64"},
      {"long double", "long double"},
      {"unsigned long", wide ? "uint64" : "uint32"},
      {"long", wide ? "int64" : "int32"},
      {"unsigned int", "uint32"},
      {"int", "int32"},
      {"unsigned short", "uint16"},
      {"short", "int16"},
      {"unsigned char", "uint8"},
      {"signed char", "int8"},
      {"float", "float32"},
      {"double", "float64"},
      {"(anonymous namespace)::", ""},
      {" >", ">"}};
  std::string name;
  while (!rest.empty()) {
    const std::size_t before = rest.size();
    for (const auto& [from, to] : replaced) {
      if (rest.size() == before && consume(rest, from)) name += to;
    }
    if (rest.size() < before) continue;
    std::size_t length = 0;
    while (length < rest.size() && is_in_word(rest[length])) ++length;
    const std::string_view word = rest.substr(0, length > 0 ? length : 1);
    if (rest.starts_with("ferry::detail::") || rest.starts_with("ferry::view<")) {
      name += '_';
      rest.remove_prefix(length_of_name(rest));
    } else if (rest.starts_with("[abi:")) {
      rest.remove_prefix(rest.find(']') + 1);
    } else {
      rest.remove_prefix(word.size());
      if (word[0] == '_' && consume(rest, "::")) continue;
      const bool is_number = word[0] >= '0' && word[0] <= '9';
      name += is_number ? word.substr(0, word.find_last_not_of("ul") + 1) : word;
    }
  }
  return name;
}

// Names a struct or an opaque type: "std::chrono::duration<int64, std::ratio<1, 1000>>".
inline std::string portable_name(const type_schema& schema) {
  const std::string_view mangled = schema.mangled_name();
  if (mangled == "PDF16_") return "_Float16";  // which older libraries cannot demangle
  int status = 0;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(mangled.data(), nullptr, nullptr, &status),
      [](void* x) { std::free(x); });
  if (status == -1) throw std::bad_alloc();
  if (text == nullptr) return std::string(mangled);
  const std::string_view pointer = text.get();
  return normalized(pointer.substr(0, pointer.size() - 1));
}

// Adds the standard library's name to that of a standard class, such as a random engine, whose
// bytes mean something only to that library. A class that is one number or a bitset is exempt.
inline std::string opaque_name(const type_schema& schema) {
  std::string name = portable_name(schema);
  std::string_view rest = name;
  if (!consume(rest, "std::") || schema.underlying != type_schema::opaque || schema.is_empty ||
      consume(rest, "bitset") || (consume(rest, "chrono::") && !consume(rest, "hh_mm_ss")))
    return name;
  return join({name, " of ", standard_library});
}

// Names a type without its parts. The result is empty for a struct or an opaque type.
inline std::string kind_name(const type_descriptor& type) {
  const type_schema& schema = *type.schema;
  switch (schema.kind) {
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
      return join({"array", schema.length});
    case type_schema::optional:
      return "optional";
    case type_schema::variant:
      return "variant";
    case type_schema::sequence:
      return schema.length == 1 ? "vector" : join({"tensor", schema.length});
    case type_schema::pointer:
      return schema.shared ? "shared_ptr" : "unique_ptr";
    case type_schema::map:
      return schema.parts.size() == 1 ? "set" : "map";
    case type_schema::raw_pointer:
      return "address";
    default:
      return {};
  }
}

// Names a derived class or a variant's alternative in a file: "vector<geometry::Point>".
inline std::string alternative_name(const type_descriptor& type) {
  const type_schema& schema = *type.schema;
  if (schema.mangled_name != nullptr) return portable_name(schema);
  std::string name = kind_name(type);
  if (name.empty()) name = "tuple";
  for (const auto& part : schema.parts)
    name += join({&part == schema.parts.data() ? "<" : ", ", alternative_name(part.type())});
  return schema.parts.empty() ? name : name + '>';
}

// Turns "shapes::Box<geometry::Point>" into "Box<Point>".
inline std::string without_namespaces(std::string_view rest) {
  std::string name;
  while (!rest.empty()) {
    if (consume(rest, "::")) {
      while (!name.empty() && is_in_word(name.back())) name.pop_back();
    } else {
      name += rest[0];
      rest.remove_prefix(1);
    }
  }
  return name;
}

// A struct's name without namespaces and template arguments, which is the same in all its forms.
inline std::string short_name(std::string_view name) {
  for (int open = 0; !name.empty() && (open > 0 || name.back() == '>'); name.remove_suffix(1)) {
    open += name.back() == '>' ? 1 : name.back() == '<' ? -1 : 0;
  }
  return std::string(name.substr(name.rfind(':') + 1));
}

}  // namespace ferry::detail::message
