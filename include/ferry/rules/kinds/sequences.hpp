// The rules for the standard library's sequences.
#pragma once

#include <deque>
#include <ferry/rules/kinds/range.hpp>
#include <list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace ferry::detail {

// The rule for a class with `size()` and `begin()`. An owner also needs `assign` and `push_back`.
template <class T, class Element, holding Held>
struct list_rule : range_rule<Element, Held> {
  static constexpr bool contiguous = requires(const T& x) { x.data(); };

  static constexpr unsigned facts() {
    return range_rule<Element, Held>::facts() | (has_settings<T> ? fact::private_state : 0U);
  }

  static extents<1> shape(const T& x) { return {static_cast<index_t>(x.size())}; }

  // The iterator is never const: the caller must know whether the elements may be written.
  static auto begin(const T& x) {
    if constexpr (contiguous) {
      return const_cast<Element*>(x.data());
    } else {
      return const_cast<T&>(x).begin();
    }
  }

  using list = T;
  static T assemble(extents<1> /*shape*/, T&& elements) { return std::move(elements); }

  // A container that cannot keep its type for other elements becomes a vector.
  template <class Form, class Self>
  using rebind =
      std::conditional_t<Held == holding::owned && std::is_same_v<form_t<Form, Element>, Element>,
                         T, std::vector<form_t<Form, Element>>>;

  template <class Result, class F>
  static Result rebuild(const T& x, const F& f) {
    auto elements = empty_like<typename rule_of<Result>::list>(x);
    if constexpr (std::is_same_v<decltype(elements), std::vector<float>> ||
                  std::is_same_v<decltype(elements), std::vector<double>>) {
      elements.resize(x.size());  // a loop of push_back would not vectorise
      auto* next = elements.data();
      for (const Element& element : x) *next++ = f(tag<Element>{}, element);
    } else {
      if constexpr (requires { elements.reserve(0); }) elements.reserve(x.size());
      for (const Element& element : x) elements.push_back(f(tag<Element>{}, element));
    }
    return rule_of<Result>::assemble(rule_of<T>::shape(x), std::move(elements));
  }
};

template <class Element, class Allocator>
struct rule<std::vector<Element, Allocator>>
    : list_rule<std::vector<Element, Allocator>, Element, holding::owned> {};

template <class Element, class Allocator>
  requires(!has_traits<std::deque<Element, Allocator>>)
struct rule<std::deque<Element, Allocator>>
    : list_rule<std::deque<Element, Allocator>, Element, holding::owned> {};

template <class Element, class Allocator>
  requires(!has_traits<std::list<Element, Allocator>>)
struct rule<std::list<Element, Allocator>>
    : list_rule<std::list<Element, Allocator>, Element, holding::owned> {};

template <class Char, class Traits, class Allocator>
struct rule<std::basic_string<Char, Traits, Allocator>>
    : list_rule<std::basic_string<Char, Traits, Allocator>, Char, holding::owned> {};

template <class Element, std::size_t Extent>
struct rule<std::span<Element, Extent>>
    : list_rule<std::span<Element, Extent>, Element, holding::borrowed> {};

template <class Char, class Traits>
struct rule<std::basic_string_view<Char, Traits>>
    : list_rule<std::basic_string_view<Char, Traits>, const Char, holding::borrowed> {};

template <class T>
concept is_text = is_instance<T, std::basic_string> || is_instance<T, std::basic_string_view>;

}  // namespace ferry::detail
