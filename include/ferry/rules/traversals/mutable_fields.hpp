// Finds `mutable` fields. A kernel can write one in a const argument, which a copy would lose.
#pragma once

#include <ferry/rules/traversals/layout.hpp>
#include <type_traits>

namespace ferry::detail {

FERRY_DETAIL_REASON(
    mutable_in_copy,
    "the kernel gets a copy of this argument, so a write to its mutable field would "
    "be lost. Pass it as ferry::inout(x) or in a ferry::box, or adapt a FERRY_CLASS.");

template <auto>
struct template_argument;

template <class T>
concept has_constant_value = sizeof(T) <= 4096 && __is_literal_type(T) &&
                             requires { typename std::bool_constant<((void)T{}, true)>; };

// Only a type whose members are all public and not mutable can be a template's argument.
template <class T>
concept is_structural =
    std::is_scalar_v<T> || (has_constant_value<T> && requires { typename template_argument<T{}>; });

enum class mutability { none, unknown, some };

template <class T>
constexpr mutability mutability_of();

struct mutable_member {
  template <class U>
  static constexpr bool holds() {
    return mutability_of<U>() == mutability::some;
  }
};
struct non_structural_member {
  template <class U>
  static constexpr bool holds() {
    return !is_structural<U>;
  }
};

template <class T, class Field>
constexpr mutability mutability_of_field() {
  if constexpr (is_reference_slot<Field> || is_counted<Field>) {
    return mutability::none;
  } else if constexpr (Field::bit_field) {
    return mutability::unknown;
  } else if constexpr (!std::is_const_v<std::remove_reference_t<decltype(Field::get(
                           std::declval<const T&>()))>>) {
    return mutability::some;
  } else {
    return mutability_of<std::remove_cv_t<typename Field::type>>();
  }
}

template <class... Each>
constexpr mutability most_of(Each... each) {
  mutability most = mutability::none;
  ((most = each > most ? each : most), ...);
  return most;
}

// Whether T, or anything that it holds by value, has a mutable field.
template <class T>
constexpr mutability mutability_of() {
  if constexpr (std::is_scalar_v<T> || std::is_empty_v<T> || is_indirect<T>) {
    return mutability::none;
  } else if constexpr (requires { rule_of<T>::user_struct; } &&
                       (!is_mirror<T> || requires { rule_of<T>::holds_references; })) {
    return []<class... Field>(type_list<Field...>) {
      return most_of(mutability_of_field<T, Field>()...);
    }(typename rule_of<T>::fields{});
  } else if constexpr (!is_leaf<T>) {
    return []<class... Part>(type_list<Part...>) {
      return most_of(mutability_of<std::remove_cv_t<Part>>()...);
    }(typename rule_of<T>::parts{});
  } else if constexpr (is_structural<T> || is_standard_class<T>() || is_instance<T, complex>) {
    return mutability::none;
  } else if constexpr (!std::is_aggregate_v<T> || !std::is_class_v<T>) {
    return mutability::unknown;
  } else if constexpr (any_member<T, mutable_member>()) {
    return mutability::some;
  } else if constexpr (has_constant_value<T>) {
    return any_member<T, non_structural_member>() ? mutability::unknown : mutability::some;
  } else {
    return mutability::unknown;
  }
}

// The Check (see search.hpp) that names the outermost parts with a mutable field.
struct mutable_check {
  template <class T>
  static constexpr bool enters = mutability_of<T>() == mutability::some;

  template <class T, class... Path>
  static constexpr auto violations() {
    return violation_if<(enters<T> && !is_mirror<T>), mutable_in_copy, T, Path...>{};
  }
};

// Returns true, or causes a compile error if View has a mutable field.
template <class View>
constexpr bool can_be_copied_for_kernel() {
  if constexpr (mutable_check::enters<std::remove_const_t<View>>) {
    return allowed<violations_in<mutable_check, View>>();
  } else {
    return true;
  }
}

}  // namespace ferry::detail
