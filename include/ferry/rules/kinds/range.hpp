// What the rules of all ranges share.
#pragma once

#include <ferry/core/types/errors.hpp>
#include <ferry/rules/kinds/structs.hpp>
#include <type_traits>

namespace ferry::detail {

template <class Element, holding Held, int Rank = 1>
struct range_rule : range_shape {
  static constexpr holding held = Held;
  static constexpr int rank = Rank;
  static constexpr bool shared = false;
  using element = Element;
  using parts = type_list<Element>;

  static constexpr unsigned facts() {
    if (Held == holding::owned) return fact::owning;
    return (Held == holding::viewed ? fact::viewing : fact::borrowing | fact::unbuildable) |
           (std::is_const_v<Element> ? fact::read_only : 0U);
  }
};

// A Result with no elements, and with the comparator, hasher and allocator of x if it takes them.
template <class Result, class T>
Result empty_like([[maybe_unused]] const T& x) {
  if constexpr (requires { Result(0, x.hash_function(), x.key_eq(), x.get_allocator()); }) {
    return Result(0, x.hash_function(), x.key_eq(), x.get_allocator());
  } else if constexpr (requires { Result(0, x.hash_function(), x.key_eq()); }) {
    return Result(0, x.hash_function(), x.key_eq());
  } else if constexpr (requires { Result(x.key_comp(), x.get_allocator()); }) {
    return Result(x.key_comp(), x.get_allocator());
  } else if constexpr (requires { Result(x.key_comp()); }) {
    return Result(x.key_comp());
  } else if constexpr (requires {
                         requires std::is_constructible_v<typename Result::allocator_type,
                                                          decltype(x.get_allocator())>;
                       }) {
    return Result(typename Result::allocator_type(x.get_allocator()));
  } else {
    return Result();
  }
}

template <class F>
bool is_null_function([[maybe_unused]] const F& f) {
  if constexpr (std::is_pointer_v<F> || requires { f.target_type(); }) return !f;
  return false;
}

// Throws if x's comparator or hasher is null, as a new map's pointer or std::function is.
template <class T>
void expect_settings([[maybe_unused]] const T& x) {
  bool lacks = false;
  if constexpr (requires { x.key_comp(); }) lacks = is_null_function(x.key_comp());
  if constexpr (requires { x.key_eq(); })
    lacks = is_null_function(x.hash_function()) || is_null_function(x.key_eq());
  if (lacks)
    throw error("a new map has no comparator or hasher to call. Use ferry::copy into one that has");
}

// T's allocator, comparator or hasher has state.
template <class T>
concept has_settings = requires {
  requires !std::is_empty_v<typename T::allocator_type>;
} || requires { requires !std::is_empty_v<typename T::key_compare>; } || requires {
  requires !std::is_empty_v<typename T::hasher> || !std::is_empty_v<typename T::key_equal>;
};

}  // namespace ferry::detail
