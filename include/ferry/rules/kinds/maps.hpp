// The rule for maps and sets. They are recognised by their interface, which spares four headers and
// admits other libraries' too.
#pragma once

#include <cstdlib>
#include <ferry/core/host/growable.hpp>
#include <ferry/core/util/sort_by_number.hpp>
#include <ferry/rules/kinds/keys.hpp>
#include <ferry/rules/kinds/range.hpp>
#include <tuple>
#include <type_traits>

namespace ferry::detail {

template <class T>
concept map_like = requires(T x, typename T::value_type entry) {
  typename T::key_type;
  x.insert(std::move(entry));
};

struct no_value {};

template <class T>
struct mapped_value : tag<no_value> {};
template <class T>
  requires requires { typename T::mapped_type; }
struct mapped_value<T> : tag<typename T::mapped_type> {};

template <class T, class Value>
struct with_values : tag<T> {};
template <template <class...> class Map, class Key, class Old, class Less, class Allocator,
          class Value>
  requires(!std::is_same_v<Value, no_value>)
struct with_values<Map<Key, Old, Less, Allocator>, Value> : tag<Map<Key, Value, Less>> {};
template <template <class...> class Map, class Key, class Old, class Hash, class Equal,
          class Allocator, class Value>
struct with_values<Map<Key, Old, Hash, Equal, Allocator>, Value>
    : tag<Map<Key, Value, Hash, Equal>> {};

// A map's entry with its type erased, so that one sort serves every type of map.
struct sortable_entry {
  const void* key;
  const void* value;
  std::uint64_t rank;  // the entry's position in its map, or a number that is ordered as its key
  bool (*before)(const void* a, const void* b);

  static int compare(const void* left, const void* right) {
    const auto& a = *static_cast<const sortable_entry*>(left);
    const auto& b = *static_cast<const sortable_entry*>(right);
    if (a.before(a.key, b.key)) return -1;
    return a.before(b.key, a.key) || a.rank > b.rank ? 1 : -1;
  }

  [[gnu::noinline]] static void sort(const growable<sortable_entry>& all) {
    for (std::size_t i = 1; i < all.size(); ++i) {
      if (all[i].before(all[i].key, all[i - 1].key))
        return std::qsort(all.begin(), all.size(), sizeof(sortable_entry), compare);
    }
  }
};

template <class T, class Element = typename mapped_value<T>::type>
struct map_rule : range_rule<Element, holding::owned> {
  using key = typename T::key_type;
  using order = decltype(find_order<T>());
  static constexpr bool contiguous = false;
  static constexpr bool is_set = !requires { typename T::mapped_type; };
  // Inserting into a multimap returns no flag.
  static constexpr bool unique =
      requires(T x, typename T::value_type entry) { x.insert(std::move(entry)).second; };

  static constexpr unsigned facts() {
    constexpr bool builds = !is_instance<key, std::basic_string_view>;
    return fact::owning | (builds ? 0U : fact::unbuildable) |
           (has_settings<T> ? fact::private_state : 0U);
  }

  static extents<1> shape(const T& x) { return {static_cast<index_t>(x.size())}; }

  // Writes the addresses of the keys and values in key order. Equal keys keep the map's order. A
  // sorted map is in that order already.
  static void list_entries(const T& x, const void** keys, const void** values) {
    const auto before = [](const void* a, const void* b) {
      [[maybe_unused]] const key& left = *static_cast<const key*>(a);
      [[maybe_unused]] const key& right = *static_cast<const key*>(b);
      if constexpr (is_sorted_map<T>) {
        return false;
      } else if constexpr (is_text<key>) {  // a kernel does not know the string's traits
        using text = std::basic_string_view<typename key::value_type>;
        return text(left.data(), left.size()) < text(right.data(), right.size());
      } else {
        return order::before(left, right);
      }
    };
    constexpr bool is_ranked = unique && !is_sorted_map<T> && is_ordered_integer<key, order>;
    growable<sortable_entry> all;
    all.reserve(x.size());
    for (const auto& entry : x) {
      sortable_entry next{&entry, &entry, all.size(), before};
      if constexpr (!is_set) next.key = &entry.first, next.value = &entry.second;
      if constexpr (is_ranked) next.rank = ordinal_of(*static_cast<const key*>(next.key));
      all.push_back(next);
    }
    if constexpr (is_ranked) {
      sort_by_number<&sortable_entry::rank>(all.begin(), all.size(), sortable_entry::compare);
    } else if constexpr (!is_sorted_map<T>) {
      sortable_entry::sort(all);
    }
    for (const sortable_entry& entry : all) {
      if (keys != nullptr) *keys++ = entry.key;
      if (values != nullptr) *values++ = entry.value;
    }
  }

  template <class... Argument>
  static void append(T& x, key&& added, [[maybe_unused]] Argument&&... value) {
    if constexpr (is_set) {
      x.insert(x.end(), std::move(added));
    } else if constexpr (unique) {
      x.try_emplace(x.end(), std::move(added), std::forward<Argument>(value)...);
    } else {
      x.emplace_hint(x.end(), std::piecewise_construct, std::forward_as_tuple(std::move(added)),
                     std::forward_as_tuple(std::forward<Argument>(value)...));
    }
  }

  template <class Form, class Self>
  using rebind = typename with_values<T, form_t<Form, Element>>::type;

  template <class Result, class F>
  static Result rebuild(const T& x, [[maybe_unused]] const F& f) {
    if constexpr (is_set) {
      return x;
    } else {
      auto entries = empty_like<Result>(x);
      for (const auto& [name, value] : x) {
        entries.emplace_hint(entries.end(), name, f(tag<Element>{}, value));
      }
      return entries;
    }
  }
};

template <map_like T>
  requires(!has_traits<T>)
struct rule<T> : std::conditional_t<std::is_void_v<decltype(find_order<T>())>,
                                    refused_rule<unordered_key>, map_rule<T>> {};

}  // namespace ferry::detail
