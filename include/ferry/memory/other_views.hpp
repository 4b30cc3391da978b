// What a kernel receives in place of a smart pointer, a map or a set.
#pragma once

#include <cstddef>
#include <ferry/adapt/containers.hpp>
#include <ferry/core/fault.hpp>
#include <ferry/memory/view.hpp>
#include <string>
#include <type_traits>

namespace ferry::detail {

template <class T, class Access, bool Shared>
class pointer_view {
 public:
  using element_type = T;

  pointer_view() = default;
  FERRY_FN constexpr pointer_view(std::nullptr_t) {}
  FERRY_FN constexpr explicit pointer_view(T* target) : target_(target) {}

  FERRY_FN constexpr explicit operator bool() const { return target() != nullptr; }
  FERRY_FN constexpr T* get() const {
    return Access::expose(target(), target() != nullptr ? 1 : 0);
  }
  FERRY_FN constexpr T* operator->() const { return &**this; }
  FERRY_FN constexpr T& operator*() const {
    Access::check_present(this, target() != nullptr, "a null pointer is dereferenced");
    return Access::element(target(), 0);
  }

  friend FERRY_FN constexpr bool operator==(pointer_view a, pointer_view b) {
    return a.target() == b.target();
  }

 private:
  friend struct rule<pointer_view>;
  FERRY_FN constexpr T* target() const { return target_; }

  view_pointer<T, Access> target_{};
};

template <class T, class Access, bool Shared>
struct rule<pointer_view<T, Access, Shared>> : indirect_rule<kind::pointer, T, holding::viewed> {
  using access = Access;
  static constexpr bool shared = Shared;
  static T* target(const pointer_view<T, Access, Shared>& x) { return x.target(); }
};

// A key that is a string has become a view. It may be looked up by any string, a literal too.
template <class Key>
struct lookup_order {
  FERRY_FN static constexpr const Key& prepare(const Key& key) { return key; }
  FERRY_FN static constexpr bool less(const Key& a, const Key& b) { return a < b; }
};

template <class Char, class Access>
struct lookup_order<view<const Char, 1, Access>> {
  using text = view<const Char>;

  template <class Text>
  FERRY_FN static constexpr text prepare(const Text& key) {
    if constexpr (std::is_convertible_v<const Text&, const Char*>) {
      index_t length = 0;
      while (key[length] != Char()) ++length;
      return {static_cast<const Char*>(key), length};
    } else {
      return {key.data(), key.size()};
    }
  }

  FERRY_FN static constexpr bool less(text a, text b) {
    for (index_t i = 0; i < a.size() && i < b.size(); ++i) {
      if (a[i] != b[i]) return std::char_traits<Char>::lt(a[i], b[i]);
    }
    return a.size() < b.size();
  }
};

// Sorted keys, and the values in the same order.
template <class Key, class Value, class Access>
class map_view {
 public:
  map_view() = default;
  map_view(view<const Key, 1, Access> keys, view<Value, 1, Access> values)
      : keys_(keys), values_(values) {}

  FERRY_FN index_t size() const { return keys_.size(); }
  FERRY_FN bool empty() const { return keys_.empty(); }

  template <class Query = Key>
  FERRY_FN bool contains(const Query& key) const {
    return position_of(key) >= 0;
  }

  template <class Query = Key>
  requires(!std::is_same_v<const Value, const no_value>)
      FERRY_FN Value& at(const Query& key) const {
    const index_t position = position_of(key);
    if (position < 0) {
      return element_after_fault<Value>("at() is given a key that is not in the map", this,
                                        values_.data(), is_plain<Value>);
    }
    return values_[position];
  }

 private:
  friend struct rule<map_view>;

  template <class Query>
  FERRY_FN index_t position_of(const Query& query) const {
    using order = lookup_order<Key>;
    const auto key = order::prepare(query);
    index_t first = 0;
    for (index_t last = size(); first < last;) {
      const index_t middle = first + (last - first) / 2;
      if (order::less(keys_[middle], key)) {
        first = middle + 1;
      } else {
        last = middle;
      }
    }
    return first < size() && !order::less(key, keys_[first]) ? first : -1;
  }

  view<const Key, 1, Access> keys_;
  view<Value, 1, Access> values_;
};

template <class Key, class Value, class Access>
struct rule<map_view<Key, Value, Access>> : indirect_rule<kind::map, Value, holding::viewed> {
  using access = Access;
  using key = Key;
  static const auto& keys(const map_view<Key, Value, Access>& x) { return x.keys_; }
  static const auto& values(const map_view<Key, Value, Access>& x) { return x.values_; }
};

}  // namespace ferry::detail
