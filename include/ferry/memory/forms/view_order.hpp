// Views of one dimension compare as vectors do, and those of characters as strings do.
#pragma once

#include <compare>
#include <ferry/memory/forms/view.hpp>
#include <string>
#include <type_traits>

namespace ferry {
namespace detail {

// A literal, a C string or a string_view.
template <class Text, class Char>
concept text_of_type = character<Char> && (std::is_convertible_v<const Text&, const Char*> ||
                                           std::is_same_v<Text, std::basic_string_view<Char>>);

template <class Char, class Text>
FERRY_FN constexpr view<const Char> as_text(const Text& text) {
  if constexpr (std::is_convertible_v<const Text&, const Char*>) {
    index_t length = 0;
    while (text[length] != Char()) ++length;
    return {static_cast<const Char*>(text), length};
  } else {
    return {text.data(), text.size()};
  }
}

}  // namespace detail

/// Compares two views element by element.
template <class T, class A, class U, class B>
  requires requires(T& x, U& y) { x == y; }
FERRY_FN constexpr bool operator==(const view<T, 1, A>& a, const view<U, 1, B>& b) {
  bool equal = a.size() == b.size();
  for (index_t i = 0; equal && i < a.size(); ++i) equal = a[i] == b[i];
  return equal;
}

/// The first elements that differ decide, and else the sizes.
template <class T, class A, class U, class B>
FERRY_FN constexpr auto operator<=>(const view<T, 1, A>& a, const view<U, 1, B>& b)
    -> decltype(a[0] <=> b[0]) {
  using element = std::remove_const_t<T>;
  for (index_t i = 0; i < a.size() && i < b.size(); ++i) {
    if constexpr (detail::character<element>) {
      if (a[i] != b[i]) return std::char_traits<element>::lt(a[i], b[i]) ? 0 <=> 1 : 1 <=> 0;
    } else if (const auto order = a[i] <=> b[i]; std::is_neq(order)) {
      return order;
    }
  }
  return a.size() <=> b.size();
}

/// A view of characters also compares with a literal, a C string or a `string_view`.
template <class T, class A, detail::text_of_type<std::remove_const_t<T>> Text>
FERRY_FN constexpr bool operator==(const view<T, 1, A>& a, const Text& b) {
  return a == detail::as_text<std::remove_const_t<T>>(b);
}
template <class T, class A, detail::text_of_type<std::remove_const_t<T>> Text>
FERRY_FN constexpr std::strong_ordering operator<=>(const view<T, 1, A>& a, const Text& b) {
  return a <=> detail::as_text<std::remove_const_t<T>>(b);
}

}  // namespace ferry
