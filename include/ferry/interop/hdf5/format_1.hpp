// Recognises the type in a file of format 1. Such a file, if it has raw pointers, stores a hash of
// the type as its compiler spelled it, so the spelling of each compiler is tried.
#pragma once

#include <ferry/interop/hdf5/library.hpp>
#include <ferry/interop/message/description.hpp>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace ferry::detail::checkpoint::format_1 {

using replacements = std::initializer_list<std::pair<std::string_view, std::string_view>>;

inline std::string respelled(std::string_view rest, replacements all) {
  std::string text;
  while (!rest.empty()) {
    const std::size_t before = rest.size();
    const bool in_word = !text.empty() && message::is_in_word(text.back());
    for (const auto& [from, to] : all) {
      if (rest.size() < before || (in_word && message::is_in_word(from[0]))) continue;
      if (message::consume(rest, from)) text += to;
    }
    if (rest.size() < before) continue;
    text += rest[0];
    rest.remove_prefix(1);
  }
  return text;
}

inline std::string as_this_compiler(std::string_view name) { return std::string(name); }

inline std::string as_clang(std::string_view name) {
  return respelled(name, {{"long long unsigned int", "unsigned long long"},
                          {"long unsigned int", "unsigned long"},
                          {"short unsigned int", "unsigned short"},
                          {"duration<long long int", "duration<long"},
                          {"duration<long long", "duration<long"},
                          {"long int", "long"},
                          {"short int", "short"},
                          {"{anonymous}", "(anonymous namespace)"},
                          {"_V2::", ""},
                          {" >", ">"}});
}

inline std::string as_clang_with_libcxx(std::string_view name) {
  return respelled(as_clang(name), {{"duration<long", "duration<long long"}});
}

inline std::string as_gcc(std::string_view name) {
  std::string text =
      respelled(as_clang(name), {{"unsigned long long", "long long unsigned int"},
                                 {"unsigned long", "long unsigned int"},
                                 {"unsigned short", "short unsigned int"},
                                 {"long long", "long long int"},
                                 {"long", "long int"},
                                 {"short", "short int"},
                                 {"(anonymous namespace)", "{anonymous}"},
                                 {"chrono::system_clock", "chrono::_V2::system_clock"},
                                 {"chrono::steady_clock", "chrono::_V2::steady_clock"}});
  for (std::size_t at = 0; (at = text.find(">>")) != std::string::npos;)
    text.insert(at + 1, 1, ' ');
  return text;
}

template <std::string (*Spell)(std::string_view) = as_this_compiler>
std::string text_of(const type_descriptor& whole) {
  const auto of_type = [](const type_descriptor& type, bool /*is_alternative*/) {
    const type_schema& schema = *type.schema;
    return schema.kind == type_schema::opaque ? Spell(schema.name)
                                              : message::short_name(schema.name);
  };
  const auto of_field = [](const type_descriptor& type, std::size_t field) {
    return std::string(type.schema->parts[field].name);
  };
  return message::type_text::of(whole, {of_type, of_field});
}

inline bool has_layout(const type_descriptor& type, index_t hash) {
  for (const std::string& text : {text_of(type), text_of<as_gcc>(type), text_of<as_clang>(type),
                                  text_of<as_clang_with_libcxx>(type)}) {
    if (checksum_of(text.data(), text.size()) == hash) return true;
  }
  return false;
}

}  // namespace ferry::detail::checkpoint::format_1
