// The order in which a map's keys are stored, and how a kernel finds one.
//
// An order has, for keys or anything that compares with them,
//   before(a, b)   a strict weak order, by which the host sorts
//   matches(a, b)  for two that it does not tell apart: whether they are one key
#pragma once

#include <cstddef>
#include <ferry/adapt/sequences.hpp>
#include <ferry/core/macros.hpp>
#include <type_traits>

namespace ferry::detail {

struct by_less {
  FERRY_DETAIL_HOST_TYPES_TOO
  template <class A, class B>
  FERRY_FN static constexpr bool before(const A& a, const B& b) {
    return a < b;
  }
  template <class A, class B>
  FERRY_FN static constexpr bool matches(const A& /*a*/, const B& /*b*/) {
    return true;
  }
};

// A hash table asks `==`, so it may hold NaNs, and never finds one. They come last.
struct by_less_and_equal {
  FERRY_DETAIL_HOST_TYPES_TOO
  template <class Key>
  FERRY_FN static constexpr bool before(const Key& a, const Key& b) {
    return matches(a, a) && (a < b || !matches(b, b));
  }
  FERRY_DETAIL_HOST_TYPES_TOO
  template <class Key>
  FERRY_FN static constexpr bool matches(const Key& a, const Key& b) {
    return a == b;
  }
};

// With no hash that it can call, a kernel compares every key.
struct by_equal : by_less_and_equal {
  template <class Key>
  FERRY_FN static constexpr bool before(const Key& /*a*/, const Key& /*b*/) {
    return false;
  }
};

template <class Hash>
struct by_hash : by_equal {
  // Only a constexpr function is known to exist on a GPU.
  template <class Key>
  static constexpr bool works_on_gpus = requires {
    typename index_constant<Hash{}(Key{}) * 0>;
  };

  FERRY_DETAIL_HOST_TYPES_TOO
  template <class Key>
  FERRY_FN static constexpr bool before(const Key& a, const Key& b) {
    return Hash{}(a) < Hash{}(b);
  }
};

// NOLINTBEGIN(misc-redundant-expression)
template <class Key>
concept has_less = requires(const Key& a) {
  a < a;
};
template <class Key>
concept has_equal = requires(const Key& a) {
  a == a;
};
// NOLINTEND(misc-redundant-expression)

// Void for keys that a kernel could not find.
template <class Map, class Key = typename Map::key_type>
constexpr auto find_order() {
  if constexpr (is_text<Key>) {
    return by_less{};
  } else if constexpr (!is_plain<Key>) {
    return;
  } else if constexpr (requires { typename Map::key_equal::order; }) {
    return typename Map::key_equal::order();
  } else if constexpr (has_less<Key>) {
    constexpr bool hashed = requires { typename Map::hasher; };
    return std::conditional_t < hashed && !std::is_integral_v<Key> && has_equal<Key>,
           by_less_and_equal, by_less > {};
  } else if constexpr (!has_equal<Key>) {
    return;
  } else if constexpr (requires {
                         requires std::is_default_constructible_v<typename Map::hasher>;
                         requires std::is_empty_v<typename Map::hasher>;
                       }) {
    return by_hash<typename Map::hasher>{};
  } else {
    return by_equal{};
  }
}

}  // namespace ferry::detail
