// The fields of a struct from C++26 reflection, which gives their names to kernels with no macro.
#pragma once

#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/types/meta.hpp>
#include <ferry/reflect/aggregate.hpp>

#if FERRY_DETAIL_HAS_REFLECTION
#include <meta>
#include <string_view>
#include <vector>

// clang-format off
namespace ferry::detail {

inline constexpr auto unchecked_access = std::meta::access_context::unchecked();

// All non-static data members, with the inherited ones first.
consteval std::vector<std::meta::info> data_members(std::meta::info type) {
  std::vector<std::meta::info> all;
  for (const auto base : bases_of(type, unchecked_access)) {
    for (const auto member : data_members(type_of(base))) all.push_back(member);
  }
  for (const auto member : nonstatic_data_members_of(type, unchecked_access)) all.push_back(member);
  return all;
}

// The member that `object.name` refers to, or a null reflection.
consteval std::meta::info member_named(std::meta::info type, std::string_view name) {
  for (const auto member : nonstatic_data_members_of(type, unchecked_access)) {
    if (has_identifier(member) && identifier_of(member) == name) return member;
  }
  for (const auto base : bases_of(type, unchecked_access)) {
    if (const auto found = member_named(type_of(base), name); found != std::meta::info{}) return found;
  }
  return {};
}

consteval bool has_public_bases_only(std::meta::info type) {
  for (const auto base : bases_of(type, unchecked_access)) {
    if (!is_public(base) || is_virtual(base) || !has_public_bases_only(type_of(base))) return false;
  }
  return true;
}

// True if the type has fields, and `object.name` reaches every one.
consteval bool shows_all_fields(std::meta::info type) {
  if (!is_complete_type(type) || !has_public_bases_only(type)) return false;
  const auto members = data_members(type);
  std::vector<std::string_view> names;
  for (const auto member : members) {
    if (!is_public(member) || !has_identifier(member)) return false;
    if (parent_of(member) != type) {
      if (member_named(type, identifier_of(member)) != member) return false;
      for (const auto name : names) {
        if (name == identifier_of(member)) return false;  // one base twice
      }
      names.push_back(identifier_of(member));
    }
  }
  return !members.empty();
}

consteval bool has_simple_fields(std::meta::info type) {
  const auto members = nonstatic_data_members_of(type, unchecked_access);
  for (const auto member : members) {
    if (is_bit_field(member) || is_reference_type(type_of(member))) return false;
  }
  return bases_of(type, unchecked_access).empty() && members.size() <= max_fields;
}

template <std::meta::info Member, class Value>
struct slot_definition {
  struct type;
  consteval {
    define_aggregate(^^type, {std::meta::data_member_spec(^^Value, {.name = identifier_of(Member)})});
  }
};

template <std::meta::info Member>
struct reflected_field {
  using type = [:type_of(Member):];
  static constexpr bool named = true;
  static constexpr bool bit_field = is_bit_field(Member);

  template <class Value>
  using slot = typename slot_definition<Member, Value>::type;

  static constexpr in<Member> label() { return {}; }
  static constexpr std::string_view name() { return identifier_of(Member); }

  // `object` is the struct, or inherits this field's slot. A bit-field is returned by value.
  template <class Object>
  static constexpr decltype(auto) get(Object& object) {
    if constexpr (is_bit_field(member_in<Object>())) {
      return static_cast<std::remove_cv_t<type>>(object.[:member_in<Object>():]);
    } else {
      return (object.[:member_in<Object>():]);
    }
  }

  template <class Object, class Value>
  static constexpr void put(Object& object, const Value& value) {
    object.[:member_in<Object>():] = value;
  }

 private:
  template <class Object>
  static consteval std::meta::info member_in() {
    using owner = [:parent_of(Member):];
    if (std::is_base_of_v<owner, Object>) return Member;
    return member_named(dealias(^^std::remove_const_t<Object>), identifier_of(Member));
  }
};

consteval std::meta::info list_reflected_fields(std::meta::info type) {
  std::vector<std::meta::info> fields;
  for (const auto member : data_members(type)) {
    fields.push_back(substitute(^^reflected_field, {std::meta::reflect_constant(member)}));
  }
  return substitute(^^type_list, fields);
}

template <class T>
struct reflected {
  using fields = [:list_reflected_fields(^^T):];
  static constexpr bool is_simple = has_simple_fields(^^T);
};

template <class T>
concept has_reflected_fields = std::is_class_v<T> && shows_all_fields(dealias(^^std::remove_cv_t<T>));

}  // namespace ferry::detail
// clang-format on
#else
namespace ferry::detail {

template <class T>
struct reflected;

template <class T>
concept has_reflected_fields = false;

}  // namespace ferry::detail
#endif
