// The one interface to reflection: fields_of<T>, whichever way the fields were found.
//
// A field is a type with `type` (as declared), `name()`, `label()` (an object whose type names it
// in compile errors), `get(object)`, `bit_field` (then also `put`), `slot<Value>` and `named` (the
// slot has the field's name).
#pragma once

#include <ferry/core/types/meta.hpp>
#include <ferry/reflect/aggregate.hpp>
#include <ferry/reflect/coverage.hpp>
#include <ferry/reflect/standard.hpp>
#include <string_view>
#include <type_traits>

namespace ferry::detail {

// Specialised, with a member `type`, by Ferry's own struct-like types.
template <class T>
struct own_fields {};

template <class T>
concept has_own_fields = requires { typename own_fields<T>::type; };

// The fields of an aggregate with no bases, bit-fields or references are found without a macro.
template <class T>
concept bindable = (has_reflected_fields<T> && std::is_aggregate_v<T> &&
                    reflected<std::remove_cv_t<T>>::is_simple) ||
                   (!has_reflected_fields<T> && found_by_binding<T>);

// T has a list of its fields, or would need one and C++26 reflection supplies it. A plain class
// with constructors needs no list, and stays opaque.
template <class T>
concept described =
    has_field_list<T> ||
    (has_reflected_fields<T> && !has_own_fields<T> &&
     (std::is_aggregate_v<T> ? !bindable<T> : !std::is_trivially_copy_constructible_v<T>));

// The mirrors of T (rules/kinds/mirror.hpp) have T's field names.
template <class T>
concept has_field_names = has_field_list<T> || has_reflected_fields<T>;

template <class T>
concept reflectable = has_own_fields<T> || described<T> || bindable<T>;

template <class... Field>
auto without_skipped(type_list<Field...>)
    -> decltype((type_list<>{} + ... +
                 std::conditional_t<is_skipped<Field>, type_list<>, type_list<Field>>{}));

// T's list is a FERRY_CLASS's, or has a `skip`, `sized` or `jagged` entry.
template <class T>
concept has_marked_list = has_field_list<T> && !is_instance<listing_of<T>, type_list>;

template <class T>
constexpr auto list_fields() {
  if constexpr (has_own_fields<T>) {
    return typename own_fields<T>::type{};
  } else if constexpr (has_marked_list<T>) {
    return decltype(without_skipped(entries_of<T>{})){};
  } else if constexpr (has_field_list<T>) {
    return listing_of<T>{};
  } else if constexpr (has_reflected_fields<T>) {
    return typename reflected<T>::fields{};
  } else {
    return member_fields<T>{};
  }
}

template <class T>
using fields_of = decltype(list_fields<std::remove_const_t<T>>());

template <class T>
concept skips_fields = has_marked_list<T> && (entries_of<T>::size != fields_of<T>::size);

template <std::size_t I, class T>
using field_at = type_at<I, fields_of<T>>;

inline constexpr std::size_t no_field = ~std::size_t{0};

template <class... Field>
constexpr std::size_t find_field(type_list<Field...>, [[maybe_unused]] std::string_view name) {
  std::size_t position = 0;
  return ((Field::name() == name || (++position, false)) || ...) ? position : no_field;
}

// The position in Fields of the field that is named like `Field`. It is usually `Guess`.
template <class Fields, class Field, std::size_t Guess>
constexpr std::size_t find_by_name() {
  if constexpr (Guess < Fields::size) {
    if (type_at<Guess, Fields>::name() == Field::name()) return Guess;
  }
  return find_field(Fields{}, Field::name());
}

// A string as a template argument.
template <std::size_t Size>
struct fixed_string {
  char text[Size]{};

  constexpr fixed_string(const char (&literal)[Size]) {
    for (std::size_t i = 0; i < Size; ++i) text[i] = literal[i];
  }
};

// nvcc mishandles a fixed_string that is passed on, so each becomes a `spelling` at once.
template <char... Letter>
struct spelling {
  static constexpr char letters[]{Letter..., '\0'};
  static constexpr std::string_view text() { return {letters, sizeof...(Letter)}; }
};

template <fixed_string Text, std::size_t... I>
spelling<Text.text[I]...> spell(std::index_sequence<I...>);

template <fixed_string Text>
using spelling_of = decltype(spell<Text>(std::make_index_sequence<sizeof(Text.text) - 1>{}));

template <class T>
inline constexpr std::size_t flat_length = sizeof(T) / sizeof(std::remove_all_extents_t<T>);

template <class T, class... Listed, class... Member>
constexpr auto labels_of_unlisted(type_list<Listed...> listed, type_list<Member...>) {
  return (type_list<>{} + ... +
          std::conditional_t<find_field(decltype(listed){}, Member::name()) == no_field,
                             type_list<decltype(Member::label())>, type_list<>>{});
}

// Labels for the fields that an aggregate's FERRY_STRUCT leaves out. Where their names cannot be
// found, T itself stands for them.
template <class T, class... Listed>
constexpr auto unlisted_in_aggregate(type_list<Listed...> listed) {
  if constexpr (!has_field_list<T> || !std::is_aggregate_v<T> ||
                (proper_base_of<std::remove_all_extents_t<typename Listed::type>, T> || ...)) {
    return type_list<>{};
  } else if constexpr (constexpr std::size_t count = (flat_length<typename Listed::type> + ... + 0);
                       count >= max_initialisers) {
    // Each base counts as one member, whatever it holds.
    constexpr bool has_more =
        !after_members<0>::takes<T, any_base_of<T>>() && count_by_braces<T>() > sizeof...(Listed);
    return std::conditional_t<has_more || !coverage_of<T>.is_complete, type_list<T>, type_list<>>{};
  } else if constexpr (!has_more_fields_than<T, count>()) {
    return type_list<>{};
  } else if constexpr (bindable<T>) {
    return labels_of_unlisted<T>(listed, member_fields<T>{});
  } else {
    return type_list<T>{};
  }
}

template <class... Field>
type_list<declared_t<Field>...> declared_in(type_list<Field...>);

// This is a concept so that `bindable`, which may not compile for a union, is only tested last.
template <class T, class Labels>
concept is_nameable = (Labels::size > 0) && bindable<T>;

// Labels for the fields that T's list omits. With `Whole`, it must also explain all of T's bytes.
template <class T, bool Whole = has_class_list<T>>
constexpr auto unlisted_fields() {
  if constexpr (!has_field_list<T>) {
    return type_list<>{};
  } else if constexpr (!Whole && !has_marked_list<T>) {
    return unlisted_in_aggregate<T>(listing_of<T>{});
  } else {
    using named = decltype(unlisted_in_aggregate<T>(decltype(declared_in(entries_of<T>{})){}));
    if constexpr (!Whole || is_nameable<T, named>) {
      return named{};
    } else if constexpr (coverage_of<T>.is_complete) {
      return named{};
    } else {
      return label_of_hole<T>();
    }
  }
}

}  // namespace ferry::detail
