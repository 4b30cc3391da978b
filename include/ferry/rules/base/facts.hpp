// What a type holds, at any depth, as bits of `fact`.
#pragma once

#include <ferry/rules/base/plain.hpp>
#include <ferry/rules/base/rule.hpp>
#include <type_traits>

namespace ferry::detail {

template <class T, class... Enclosing>
constexpr unsigned gather_facts();

template <class... Enclosing, class... Part>
constexpr unsigned facts_of_parts(type_list<Part...>) {
  return (gather_facts<std::remove_const_t<Part>, Enclosing...>() | ... | 0U);
}

template <class... Part>
constexpr unsigned const_parts(type_list<Part...>) {
  return (std::is_const_v<Part> || ...) ? fact::const_part : 0U;
}

template <class T>
constexpr unsigned own_facts() {
  static_assert(has_complete_rule<T>, "ferry: this rule lacks a part of its shape's interface.");
  if constexpr (requires { rule_of<T>::facts(); }) {
    return rule_of<T>::facts();
  } else if constexpr (is_raw_pointer<T>) {
    return fact::loose_pointer | fact::has_raw_pointer;
  } else {
    return is_refused<T> ? fact::unsendable : 0U;
  }
}

// Enclosing lists the ranges and handles that contain T, by which a recursive type is detected.
template <class T, class... Enclosing>
constexpr unsigned gather_facts() {
  if constexpr (is_plain<T>) {
    return (has_class_list<T> ? fact::class_inside : 0U) |
           (is_underaligned<T> ? fact::unsendable : 0U);
  } else if constexpr ((std::is_same_v<T, Enclosing> || ...)) {
    return fact::recursive;
  } else if constexpr (is_handle<T>) {
    using contents = type_list<typename rule_of<T>::contents>;
    return own_facts<T>() |
           (facts_of_parts<T, Enclosing...>(contents{}) &
            (fact::has_raw_pointer | fact::has_object_image | fact::has_stand_in_part));
  } else if constexpr (is_range<T>) {
    return own_facts<T>() | (facts_of_parts<T, Enclosing...>(typename rule_of<T>::parts{}) &
                             ~(fact::class_inside | fact::class_handle));
  } else {
    // The views that a foreign container lends are not what it holds.
    constexpr unsigned hidden = is_foreign<T>     ? fact::viewing
                                : is_own_class<T> ? fact::loose_pointer
                                                  : 0U;
    const unsigned all = own_facts<T>() | const_parts(typename rule_of<T>::parts{}) |
                         (facts_of_parts<Enclosing...>(typename rule_of<T>::parts{}) & ~hidden);
    return all |
           ((all & fact::class_inside) != 0 && !has_named_parts<T> ? fact::has_object_image : 0U);
  }
}

template <class T, unsigned Facts>
inline constexpr bool has_any = (gather_facts<std::remove_const_t<T>>() & Facts) != 0;

// A kernel gets T as its own type: T is a FERRY_CLASS, or an optional, variant, tuple or array
// around one, which could not hold a reference in the class's place.
template <class T>
concept keeps_own_type = has_any<T, fact::class_inside> && !has_named_parts<T> && !is_proxy<T>;

// T keeps its type, but copying its bytes is not enough, so a back end holds an object image of it.
template <class T>
concept needs_image = !is_plain<T> && keeps_own_type<T>;

}  // namespace ferry::detail
