// Lets host code read the elements of any range, even of a view into a back end's memory.
//
// Every back end's views have one layout, so a host copy of a block is read as if its views were
// the CPU's. A traversal is then compiled once for all back ends.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <ferry/core/util/worklist.hpp>
#include <ferry/memory/blocks/image_handle.hpp>
#include <ferry/memory/inspect/addresses.hpp>
#include <ferry/rules/traversals/zip.hpp>
#include <vector>

namespace ferry::detail {

template <class T>
using host_view_t = form_t<view_form<host_access>, T>;

template <class T>
concept is_flat_on_host =
    is_sequence<T> && !is_remote<T> && rule_of<T>::contiguous && is_plain<element_of<T>>;

// The range itself, or the one that a handle owns.
template <class T>
decltype(auto) as_range(const T& x) {
  if constexpr (is_handle<T>) {
    return rule_of<T>::root_of(x);
  } else {
    return x;
  }
}

template <class T>
using range_t = std::remove_cvref_t<decltype(as_range(std::declval<const T&>()))>;

template <class T>
auto shape_of(const T& x) {
  return rule_of<range_t<T>>::shape(as_range(x));
}

template <class T>
index_t count_of(const T& x) {
  return element_count(shape_of(x));
}

template <class T>
void* address_of(const T& x) {
  return const_cast<void*>(static_cast<const void*>(rule_of<range_t<T>>::begin(as_range(x))));
}

template <class T>
std::size_t bytes_of(const T& x) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be a pointer
  return static_cast<std::size_t>(count_of(x)) * sizeof(element_of<range_t<T>>);
}

// Indexes elements that are not contiguous, through a table of their addresses.
template <class T>
struct listed {
  const void** table;

  T& operator[](index_t i) const { return *static_cast<T*>(const_cast<void*>(table[i])); }
};

template <class Map>
struct map_entries {
  listed<const typename rule_of<Map>::key> keys;
  listed<element_of<Map>> values;
  index_t count;
};

struct reader : host_copy_cursor {
  // Returns the host view of a handle, or of a view into a back end. Whatever that view leads to
  // must be read through this reader, or a copy of it.
  template <class T>
  host_view_t<range_t<T>> enter(const T& x) {
    on_device = !rule_of<range_t<T>>::access::host_memory;
    if constexpr (is_handle<T>) {
      if (on_device) copies->add_root(rule_of<T>::owner_of(x));
    }
    return std::bit_cast<host_view_t<range_t<T>>>(as_range(x));
  }

  // Waits for a handle's back end, and then enters it. For a box it returns the object inside.
  template <class T>
  decltype(auto) open(const T& x) {
    if constexpr (is_handle<T>) synchronize(rule_of<T>::backend_of(x));
    if constexpr (requires { requires rule_of<T>::holds_one_object; }) {
      return inside_whole(*begin(enter(x)));
    } else {
      return enter(x);
    }
  }

  // Returns an iterator that the host can follow. If the cursor is on a device, even a standard
  // container points there, since it is part of an object image.
  template <class T>
  auto begin(const T& x) {
    if constexpr (rule_of<T>::contiguous) {
      return static_cast<element_of<T>*>(resolve(rule_of<T>::begin(x), bytes_of(x)));
    } else {
      return rule_of<T>::begin(x);
    }
  }

  // Returns the elements for indexing: a pointer, or a `listed` if they are not contiguous.
  template <class T>
  auto elements(const T& x, [[maybe_unused]] worklist& work) {
    if constexpr (rule_of<T>::contiguous) {
      return begin(x);
    } else {
      const listed<element_of<T>> all{work.allocate<const void*>(count_of(x))};
      list_elements(x, all.table);
      if constexpr (has_temporary_elements<T>) {
        for (index_t i = 0; i < count_of(x); ++i)
          all.table[i] = work.save(&all[i], sizeof(all[i]), alignof(element_of<T>));
      }
      return all;
    }
  }

  // Lists a map's entries in the order of their keys.
  template <class T>
  map_entries<T> entries(const T& x, worklist& work) {
    using rule = rule_of<T>;
    const index_t count = count_of(x);
    const void** const table = work.allocate<const void*>(2 * count);
    if constexpr (is_view<T>) {
      const auto* const keys = begin(rule::keys(x));
      for (index_t i = 0; i < count; ++i) table[i] = keys + i;
      const auto* const values = begin(rule::values(x));
      for (index_t i = 0; i < count && !rule::is_set; ++i) table[count + i] = values + i;
    } else {
      rule::list_entries(x, table, table + count);
    }
    return {{table}, {table + count}, count};
  }
};

template <class Order, class A, class B>
bool same_key(const A& a, reader a_reader, const B& b, reader b_reader) {
  if constexpr (!is_plain<A>) {
    return count_of(a) == count_of(b) &&
           (count_of(a) == 0 ||
            std::memcmp(a_reader.begin(a), b_reader.begin(b), bytes_of(a)) == 0);
  } else {
    return same_plain_key<Order, A>(a, b);
  }
}

// The positions of the entries, sorted by the keys' own operators. Equal keys keep their order.
template <class Identity, class Map>
std::vector<index_t> sorted_positions(const map_entries<Map>& all, reader source) {
  const auto key = [&](index_t i) -> decltype(auto) {
    if constexpr (is_plain<typename rule_of<Map>::key>) {
      return all.keys[i];
    } else {
      const index_t length = count_of(all.keys[i]);
      return std::basic_string_view(length > 0 ? source.begin(all.keys[i]) : nullptr,
                                    static_cast<std::size_t>(length));
    }
  };
  std::vector<index_t> positions(static_cast<std::size_t>(all.count));
  for (std::size_t i = 0; i < positions.size(); ++i) positions[i] = static_cast<index_t>(i);
  std::sort(positions.begin(), positions.end(), [&](index_t i, index_t k) {
    return i < k ? !Identity::before(key(k), key(i)) : Identity::before(key(i), key(k));
  });
  return positions;
}

// Reorders the entries of `a` to match those of `b`, by sorting both. With different comparators
// their orders may be unrelated, and a search for each key would take quadratic time.
template <class Identity, class A, class B>
void sort_alike(const map_entries<A>& a, reader a_reader, const map_entries<B>& b,
                reader b_reader) {
  const std::vector<index_t> from = sorted_positions<Identity>(a, a_reader);
  const std::vector<index_t> to = sorted_positions<Identity>(b, b_reader);
  for (int side = 0; side < 2; ++side) {
    const void** const table = side == 0 ? a.keys.table : a.values.table;
    const std::vector<const void*> old(table, table + a.count);
    for (std::size_t i = 0; i < old.size(); ++i)
      table[to[i]] = old[static_cast<std::size_t>(from[i])];
  }
}

// Puts the entries of `a` in the order of those of `b`, which a hash or a comparator may have made
// different. Returns false if the two maps have different keys.
template <class A, class B>
bool align_entries(const map_entries<A>& a, reader a_reader, const map_entries<B>& b,
                   reader b_reader) {
  using order = typename rule_of<A>::order;
  using identity = typename identity_of<order>::type;
  const auto are_same = [&](index_t i, index_t k) {
    return same_key<order>(a.keys[i], a_reader, b.keys[k], b_reader);
  };
  if (a.count != b.count) return false;
  if constexpr ((is_own_order<order> || is_own_order<typename rule_of<B>::order>) &&
                !std::is_void_v<identity>) {
    index_t agreed = 0;
    while (agreed < a.count && are_same(agreed, agreed)) ++agreed;
    if (agreed == a.count) return true;
    sort_alike<identity>(a, a_reader, b, b_reader);
  }
  for (index_t i = 0; i < a.count; ++i) {
    index_t found = i;
    while (!are_same(found, i)) {
      if (++found == a.count) return false;
    }
    std::swap(a.keys.table[i], a.keys.table[found]);
    std::swap(a.values.table[i], a.values.table[found]);
  }
  return true;
}

}  // namespace ferry::detail
