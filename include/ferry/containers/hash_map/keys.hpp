// Hashes and compares a plain key field by field, alike on the host and in kernels. Padding does
// not count, and the two zeros are one key.
#pragma once

#include <cstdint>
#include <ferry/core/backend/atomics.hpp>
#include <ferry/rules/kinds/structs.hpp>
#include <ferry/rules/kinds/values.hpp>
#include <type_traits>

namespace ferry::detail {

FERRY_DETAIL_REASON(unhashable_key,
                    "a hash map's key is a number, an enum, or an array, pair or struct of those. "
                    "A class with private fields may have no padding and no floating-point field.");

template <class Key>
constexpr bool is_hashable() {
  if constexpr (std::has_unique_object_representations_v<Key> || std::is_floating_point_v<Key>) {
    return is_plain<Key>;
  } else if constexpr (is_fixed_array<Key> || has_fields<Key>) {
    return []<class... Part>(type_list<Part...>) {
      return (is_hashable<std::remove_const_t<Part>>() && ...);
    }(typename opening_rule<Key>::parts{});
  } else {
    return false;
  }
}

// Calls f(word of a, word of b) for the words that make up the two keys.
template <class Key, class F>
FERRY_FN void zip_words(const Key& a, const Key& b, F& f);

template <class Key, class F, class... Field>
FERRY_FN void zip_words(type_list<Field...>, const Key& a, const Key& b, F& f) {
  (zip_words<std::remove_const_t<typename Field::type>>(Field::get(a), Field::get(b), f), ...);
}

template <class Key, class F>
FERRY_FN void zip_words(const Key& a, const Key& b, F& f) {
  if constexpr (std::is_floating_point_v<Key>) {
    using word = atomic_word<Key>;
    f(a == 0 ? word{0} : same_bits<word>(a), b == 0 ? word{0} : same_bits<word>(b));
  } else if constexpr (std::is_scalar_v<Key>) {
    f(static_cast<std::uint64_t>(a), static_cast<std::uint64_t>(b));
    if constexpr (sizeof(Key) > 8)
      f(static_cast<std::uint64_t>(a >> 64), static_cast<std::uint64_t>(b >> 64));
  } else if constexpr (is_fixed_array<Key>) {
    for (std::size_t i = 0; i < rule_of<Key>::size; ++i) zip_words(a[i], b[i], f);
  } else if constexpr (has_fields<Key>) {
    zip_words(typename opening_rule<Key>::fields{}, a, b, f);
  } else {
    for (std::size_t i = 0; i < sizeof(Key); ++i)
      f(reinterpret_cast<const unsigned char*>(&a)[i],
        reinterpret_cast<const unsigned char*>(&b)[i]);
  }
}

// Hashes and compares keys by their fields. It is also an order, as rules/kinds/keys.hpp defines.
struct by_fields {
  struct mixer {
    std::uint64_t state = 0;
    FERRY_FN void operator()(std::uint64_t word, std::uint64_t /*same*/) {
      state = (state ^ word) * 0x9e3779b97f4a7c15U;
      state ^= state >> 32;
    }
  };
  struct comparer {
    bool same = true;
    FERRY_FN void operator()(std::uint64_t a, std::uint64_t b) { same = same && a == b; }
  };

  // The upper bits of the hash are the best mixed.
  template <class Key>
  FERRY_FN static std::uint64_t hash(const Key& key) {
    mixer words;
    zip_words(key, key, words);
    return words.state * 0xd6e8feb86659fd93U;
  }

  template <class Key>
  FERRY_FN static bool matches(const Key& a, const Key& b) {
    comparer words;
    zip_words(a, b, words);
    return words.same;
  }

  template <class Key>
  FERRY_FN static bool before(const Key& a, const Key& b) {
    return hash(a) < hash(b);
  }
};

// The hash and the equality of the host's map, for keys that std::hash does not take.
struct hash_of_fields {
  template <class Key>
  std::size_t operator()(const Key& key) const {
    return by_fields::hash(key) >> 16;
  }
};

struct equal_fields {
  using order = by_fields;
  template <class Key>
  bool operator()(const Key& a, const Key& b) const {
    return by_fields::matches(a, b);
  }
};

}  // namespace ferry::detail
