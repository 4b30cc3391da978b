// A mirror: a struct with another struct's field names, and each field in some form.
#pragma once

#include <ferry/core/compiler/aliasing.hpp>
#include <ferry/reflect/fields.hpp>
#include <ferry/rules/base/map.hpp>
#include <type_traits>
#include <utility>

namespace ferry::detail {

// Stands for some of T's fields where a mirror expects a struct.
template <class T, std::size_t... I>
struct subset {};

template <class T, std::size_t... I>
struct own_fields<subset<T, I...>> {
  using type = type_list<field_at<I, T>...>;
};

// `picked` is a subset in which `Part`, a selection from field I or a handle to it, replaces that
// field. If Part is void, the field stays as it is.
template <std::size_t I, class Part>
struct pick {};
template <class T, class... Pick>
struct picked {};

template <class Origin, class Part>
struct picked_field : declared_t<Origin> {
  using type = Part;
  static constexpr bool computed = true;
};

template <class T, std::size_t... I, class... Part>
struct own_fields<picked<T, pick<I, Part>...>> {
  using type = type_list<std::conditional_t<std::is_void_v<Part>, field_at<I, T>,
                                            picked_field<field_at<I, T>, Part>>...>;
};

// The form whose fields refer to those of an existing struct.
struct reference_form : form_defaults {
  static constexpr bool read_only = true;
  template <class T>
  static constexpr bool takes = true;
  template <class T>
  using result = T&;
};

// A const field stays const in every form. A computed field already refers to its struct.
template <class Form, class Schema, class Field>
using slot_value = std::conditional_t<
    std::is_same_v<Form, reference_form> && is_computed<Field>,
    const_like<Schema, typename Field::type>,
    const_like<typename Field::type, part_form_t<Form, Schema, typename Field::type>>>;

template <class Schema, class Form, class Fields = fields_of<Schema>>
struct slots;
template <class Schema, class Form, class... Field>
struct slots<Schema, Form, type_list<Field...>>
    : Field::template slot<typename completed<slot_value<Form, Schema, Field>>::type>... {};

// A mirror's last argument is there to be read in the compiler's "no member named" error.
struct member_functions_need_FERRY_CLASS;
struct add_FERRY_STRUCT_to_use_field_names;

// A mirror can be named while Schema's parts are still being worked out, as recursive types need.
template <class Schema, class Form, class Hint>
struct mirror : slots<Schema, Form> {};

template <class... Field>
constexpr bool all_named(type_list<Field...>) {
  return (Field::named && ...);
}

template <class Schema, class Form>
using mirror_t =
    mirror<Schema, Form,
           std::conditional_t<all_named(fields_of<Schema>{}), member_functions_need_FERRY_CLASS,
                              add_FERRY_STRUCT_to_use_field_names>>;

template <class Origin, class Value>
struct mirror_field : Origin {
  using type = std::remove_reference_t<Value>;
  using held = Value;
  static constexpr bool bit_field = false;
  static constexpr bool computed = false;
};

template <class Schema, class Form, class... Field>
type_list<mirror_field<Field, slot_value<Form, Schema, Field>>...> list_mirror_fields(
    type_list<Field...>);

template <class Schema, class Form, class Hint>
struct own_fields<mirror<Schema, Form, Hint>> {
  using type = decltype(list_mirror_fields<Schema, Form>(fields_of<Schema>{}));
};

// The user's struct behind any number of mirrors and subsets, and whether fields were left out.
template <class T>
struct origin {
  using type = T;
  static constexpr bool whole = true;
};
template <class Schema, class Form, class Hint>
struct origin<mirror<Schema, Form, Hint>> : origin<std::remove_const_t<Schema>> {};
template <class T, std::size_t... I>
struct origin<subset<T, I...>> : origin<std::remove_const_t<T>> {
  static constexpr bool whole = false;
};

template <class T, class... Pick>
struct origin<picked<T, Pick...>> : origin<subset<T>> {};

template <class T>
inline constexpr bool is_mirror = is_instance<std::remove_const_t<T>, mirror>;

// FERRY_STRUCT may list fields in any order, but a structured binding follows the declaration.
template <class Mirror, std::size_t I>
constexpr std::size_t bound_position() {
  using source = typename origin<Mirror>::type;
  if constexpr (origin<Mirror>::whole && described<source>) {
    if constexpr (bindable<source> && !skips_fields<source>)
      return find_by_name<fields_of<Mirror>, member_field<source, I>, I>();
  }
  return I;
}

template <class Mirror, std::size_t I>
using bound_field =
    field_at<bound_position<std::remove_cvref_t<Mirror>, I>(), std::remove_cvref_t<Mirror>>;

template <std::size_t I, class Mirror>
  requires is_mirror<std::remove_reference_t<Mirror>>
FERRY_FN constexpr decltype(auto) get(Mirror&& x) {
  auto& field = bound_field<Mirror, I>::get(x);
  if constexpr (std::is_lvalue_reference_v<Mirror>) {
    return (field);
  } else {
    return std::move(field);
  }
}

}  // namespace ferry::detail

template <class Schema, class Form, class Hint>
struct std::tuple_size<ferry::detail::mirror<Schema, Form, Hint>>
    : std::integral_constant<std::size_t, ferry::detail::fields_of<Schema>::size> {};

template <std::size_t I, class Schema, class Form, class Hint>
struct std::tuple_element<I, ferry::detail::mirror<Schema, Form, Hint>> {
  using type =
      typename ferry::detail::bound_field<ferry::detail::mirror<Schema, Form, Hint>, I>::type;
};
