// What a type holds, at any depth, as bits of `fact`.
#pragma once

#include <ferry/adapt/plain.hpp>
#include <ferry/adapt/rule.hpp>
#include <type_traits>

namespace ferry::detail {

template <class T, class... Enclosing>
constexpr unsigned gather_facts();

template <class... Enclosing, class... Part>
constexpr unsigned facts_of_parts(type_list<Part...>) {
  return (gather_facts<std::remove_const_t<Part>, Enclosing...>() | ... | 0U);
}

template <class T>
constexpr unsigned own_facts() {
  static_assert(has_complete_rule<T>, "ferry: this rule lacks a part of its shape's interface.");
  if constexpr (requires { rule_of<T>::facts(); }) {
    return rule_of<T>::facts();
  } else {
    return is_refused<T> ? fact::refused : 0U;
  }
}

// Enclosing lists the indirect containers on the way here.
template <class T, class... Enclosing>
constexpr unsigned gather_facts() {
  if constexpr (is_plain<T>) {
    return 0;
  } else if constexpr ((std::is_same_v<T, Enclosing> || ...)) {
    return fact::recursive;
  } else if constexpr (is_indirect<T>) {
    return own_facts<T>() | facts_of_parts<T, Enclosing...>(typename rule_of<T>::parts{});
  } else {
    // The views that a foreign container lends are not what it holds.
    constexpr unsigned kept = is_foreign<T> ? ~fact::viewing : ~0U;
    return own_facts<T>() | (facts_of_parts<Enclosing...>(typename rule_of<T>::parts{}) & kept);
  }
}

template <class T, unsigned Facts>
inline constexpr bool has_any = (gather_facts<std::remove_const_t<T>>() & Facts) != 0;

}  // namespace ferry::detail
