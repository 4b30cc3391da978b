// The order in which a map's keys are stored, and how a kernel finds one.
//
// An order has, for keys or anything that compares with them,
//   before(a, b)   a strict weak order, by which the host sorts
//   matches(a, b)  for keys that `before` does not tell apart: whether they are equal
#pragma once

#include <cstddef>
#include <cstdint>
#include <ferry/core/compiler/functional.hpp>
#include <ferry/core/compiler/macros.hpp>
#include <ferry/rules/kinds/sequences.hpp>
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

// Integers in ascending order can be sorted by their digits, and found by interpolation.
template <class Key, class Order>
concept is_ordered_integer =
    std::is_integral_v<Key> && sizeof(Key) <= 8 && std::is_same_v<Order, by_less>;

// An unsigned number that is ordered as the integer is.
template <class Key>
FERRY_FN constexpr std::uint64_t ordinal_of(Key key) {
  // NOLINTNEXTLINE(bugprone-signed-char-misuse)
  return static_cast<std::uint64_t>(key) ^ (std::is_signed_v<Key> ? std::uint64_t{1} << 63 : 0);
}

// A hash table compares with `==`, so it may hold NaNs but never finds one. NaNs sort last.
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

// A kernel that cannot call the map's hash function compares every key.
struct by_equal : by_less_and_equal {
  using without_hash = by_equal;

  template <class Key>
  FERRY_FN static constexpr bool before(const Key& /*a*/, const Key& /*b*/) {
    return false;
  }
};

template <class Hash>
struct by_hash : by_equal {
  // Only a constexpr function is known to exist on a GPU.
  template <class Key>
  static constexpr bool works_on_gpus = requires { typename index_constant<Hash{}(Key{}) * 0>; };

  FERRY_DETAIL_HOST_TYPES_TOO
  template <class Key>
  FERRY_FN static constexpr bool before(const Key& a, const Key& b) {
    return Hash{}(a) < Hash{}(b);
  }
};

// NOLINTBEGIN(misc-redundant-expression)
template <class Key>
concept has_less = requires(const Key& a) { a < a; };
template <class Key>
concept has_equal = requires(const Key& a) { a == a; };
// NOLINTEND(misc-redundant-expression)

// The orders below follow a map's own comparator. Each has an `identity`, one of the orders above
// or void, by which the host pairs the keys of two maps.

struct by_greater : by_less {
  using identity = by_less;

  template <class A, class B>
  FERRY_FN static constexpr bool before(const A& a, const B& b) {
    return by_less::before(b, a);
  }
};

template <class Less, class Identity>
struct by_comparator : by_less {
  using identity = Identity;

  template <class Key>
  FERRY_FN static constexpr bool before(const Key& a, const Key& b) {
    return Less{}(a, b);
  }
  template <class Key>
  static bool are_same(const Key& a, const Key& b) {
    return !Less{}(a, b) && !Less{}(b, a);
  }
};

// `Hashed` is by_hash or by_equal.
template <class Equal, class Hashed, class Identity>
struct by_own_equality : Hashed {
  using identity = Identity;
  using without_hash = by_own_equality<Equal, by_equal, Identity>;

  template <class Key>
  FERRY_FN static constexpr bool matches(const Key& a, const Key& b) {
    return Equal{}(a, b);
  }
  template <class Key>
  static bool are_same(const Key& a, const Key& b) {
    return Equal{}(a, b);
  }
};

// For a comparator that no kernel can call: a kernel can iterate over the map but not search it.
template <class Identity>
struct without_search : Identity {
  using identity = Identity;
};

template <class Order>
concept is_own_order = requires { typename Order::identity; };

template <class Order>
struct identity_of : tag<Order> {};
template <is_own_order Order>
struct identity_of<Order> : tag<typename Order::identity> {};

// Whether the host takes two plain keys for the same key. Two NaNs count as the same.
template <class Order, class Key>
bool same_plain_key(const Key& a, const Key& b) {
  using identity = typename identity_of<Order>::type;
  if constexpr (std::is_void_v<identity>) {
    return Order::are_same(a, b);
  } else if constexpr (std::is_same_v<identity, by_less>) {
    return !identity::before(a, b) && !identity::before(b, a);
  } else {
    return identity::matches(a, b) || (!identity::matches(a, a) && !identity::matches(b, b));
  }
}

template <class F>
concept is_stateless = std::is_empty_v<F> && std::is_default_constructible_v<F>;

template <class Map>
constexpr auto find_hashed_order() {
  if constexpr (requires { requires is_stateless<typename Map::hasher>; }) {
    return by_hash<typename Map::hasher>{};
  } else {
    return by_equal{};
  }
}

// The order given by the keys' own operators, or void if they have none.
template <class Map, class Key = typename Map::key_type>
constexpr auto find_identity() {
  if constexpr (is_text<Key>) {
    return by_less{};
  } else if constexpr (has_less<Key>) {
    constexpr bool hashed = requires { typename Map::hasher; };
    return std::conditional_t<hashed && !std::is_integral_v<Key> && has_equal<Key>,
                              by_less_and_equal, by_less>{};
  } else if constexpr (has_equal<Key>) {
    return find_hashed_order<Map>();
  }
}

template <class Map>
concept is_sorted_map = requires { typename Map::key_compare; };

// The function by which a map tells its keys apart.
template <class Map>
constexpr auto find_comparator() {
  if constexpr (is_sorted_map<Map>) {
    return tag<typename Map::key_compare>{};
  } else if constexpr (requires { typename Map::key_equal; }) {
    return tag<typename Map::key_equal>{};
  } else {
    return tag<std::equal_to<>>{};
  }
}

template <class F, template <class> class Standard, class Key>
concept is_standard_for = std::is_same_v<F, Standard<void>> || std::is_same_v<F, Standard<Key>>;

// The order in which Map's keys are stored, or void for keys that a kernel could not find.
template <class Map, class Key = typename Map::key_type>
constexpr auto find_order() {
  using compare = typename decltype(find_comparator<Map>())::type;
  constexpr bool is_usual =
      is_standard_for<compare, std::less, Key> || is_standard_for<compare, std::equal_to, Key>;
  if constexpr (is_text<Key>) {
    // A kernel has views in place of strings, and does not know the strings' character traits.
    constexpr bool has_usual_traits =
        std::is_same_v<typename Key::traits_type, std::char_traits<typename Key::value_type>>;
    if constexpr (has_usual_traits && is_usual) {
      return by_less{};
    } else if constexpr (has_usual_traits && is_standard_for<compare, std::greater, Key>) {
      return by_greater{};
    } else {
      return without_search<by_less>{};
    }
  } else if constexpr (!is_plain<Key>) {
    return;
  } else if constexpr (requires { typename compare::order; }) {
    return typename compare::order();
  } else {
    using identity = decltype(find_identity<Map>());
    // A program may specialise std::less for a type of its own.
    if constexpr (is_usual && (std::is_arithmetic_v<Key> || is_standard_class<Key>() ||
                               (!is_sorted_map<Map> && has_equal<Key>))) {
      return identity();
    } else if constexpr (is_stateless<compare> && is_sorted_map<Map>) {
      return by_comparator<compare, identity>{};
    } else if constexpr (is_stateless<compare>) {
      return by_own_equality<compare, decltype(find_hashed_order<Map>()), identity>{};
    } else if constexpr (!std::is_void_v<identity>) {
      return without_search<identity>{};
    }
  }
}

}  // namespace ferry::detail
