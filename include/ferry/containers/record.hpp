// A tuple whose parts have names.
#pragma once

#include <ferry/reflect/fields.hpp>
#include <ferry/rules/kinds/structs.hpp>
#include <string_view>
#include <type_traits>
#include <utility>

namespace ferry {
namespace detail {

template <class Name, class T>
struct named {
  using name = Name;
  using type = T;
  T value;

  bool operator==(const named&) const = default;
};

template <class Name, class T>
constexpr T& value_named(named<Name, T>& part) {
  return part.value;
}
template <class Name, class T>
constexpr const T& value_named(const named<Name, T>& part) {
  return part.value;
}

template <class Name, class T>
struct record_field {
  using type = T;
  static constexpr bool named = true;
  static constexpr bool bit_field = false;

  template <class Value>
  using slot = detail::named<Name, Value>;

  static constexpr Name label() { return {}; }
  static constexpr std::string_view name() { return Name::text(); }
  template <class Object>
  static constexpr auto& get(Object& object) {
    return value_named<Name>(object);
  }
};

}  // namespace detail

/// One part of a `record`.
template <detail::fixed_string Name, class T>
FERRY_FN constexpr detail::named<detail::spelling_of<Name>, T> field(T value) {
  return {std::move(value)};
}

/// A named tuple: `record{field<"a">(x), field<"b">(y)}`, read with `get<"a">`.
template <class... Field>
struct record : Field... {
  bool operator==(const record&) const = default;
};

template <class... Name, class... T>
record(detail::named<Name, T>...) -> record<detail::named<Name, T>...>;

namespace detail {

template <class... Name, class... T>
struct own_fields<record<named<Name, T>...>> {
  using type = type_list<record_field<Name, T>...>;
};

template <class... Name, class... T>
struct rule<record<named<Name, T>...>> : product_rule<type_list<record_field<Name, T>...>> {
  static constexpr bool named_parts = true;
  template <class Form, class Self>
  using rebind = record<named<Name, part_form_t<Form, Self, T>>...>;

  template <class Result, class F>
  static Result rebuild([[maybe_unused]] const record<named<Name, T>...>& x,
                        [[maybe_unused]] const F& f) {
    return Result{{f(tag<T>{}, value_named<Name>(x))}...};
  }
};

}  // namespace detail
}  // namespace ferry
