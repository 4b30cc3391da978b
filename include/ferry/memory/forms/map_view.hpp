// What a kernel receives in place of a map or a set: sorted keys, and the values in the same order.
#pragma once

#include <ferry/backends/kernel_support.hpp>
#include <ferry/core/compiler/loops.hpp>
#include <ferry/core/compiler/prefetch.hpp>
#include <ferry/memory/forms/view_order.hpp>
#include <ferry/rules/kinds/maps.hpp>
#include <iterator>
#include <type_traits>
#include <utility>

namespace ferry::detail {

template <class Key, class Value>
struct map_entry {
  const Key& first;
  Value& second;

  FERRY_FN const map_entry* operator->() const { return this; }
};

template <class Key, class Value, class Access>
class map_iterator {
  static constexpr bool is_set = std::is_same_v<const Value, const no_value>;

 public:
  using iterator_category = std::bidirectional_iterator_tag;
  using difference_type = index_t;
  using value_type = std::conditional_t<is_set, Key, map_entry<Key, Value>>;
  // An entry is const, so that `auto&` binds to it.
  using reference = std::conditional_t<is_set, const Key&, const map_entry<Key, Value>>;
  using pointer = std::conditional_t<is_set, const Key*, map_entry<Key, Value>>;

  map_iterator() = default;
  FERRY_FN map_iterator(view<const Key, 1, Access> keys, view<Value, 1, Access> values,
                        index_t position)
      : keys_(keys), values_(values), position_(position) {}

  FERRY_FN reference operator*() const {
    if constexpr (is_set) {
      return keys_[position_];
    } else {
      return {keys_[position_], values_[position_]};
    }
  }
  FERRY_FN pointer operator->() const {
    if constexpr (is_set) {
      return &**this;
    } else {
      return **this;
    }
  }

  FERRY_FN map_iterator& operator++() { return ++position_, *this; }
  FERRY_FN map_iterator& operator--() { return --position_, *this; }
  FERRY_FN map_iterator operator++(int) { return {keys_, values_, position_++}; }
  FERRY_FN map_iterator operator--(int) { return {keys_, values_, position_--}; }
  FERRY_FN bool operator==(const map_iterator& other) const { return position_ == other.position_; }

 private:
  view<const Key, 1, Access> keys_;
  view<Value, 1, Access> values_;
  index_t position_ = 0;
};

template <class Order>
struct unhashed : tag<typename Order::without_hash> {};

template <class Key, class Value, class Access, class Order, bool Unique>
class map_view {
 public:
  using key_type = Key;
  using iterator = map_iterator<Key, Value, Access>;

  map_view() = default;

  FERRY_FN index_t size() const { return keys_.size(); }
  FERRY_FN bool empty() const { return keys_.empty(); }
  FERRY_FN iterator begin() const { return iterator_at(0); }
  FERRY_FN iterator end() const { return iterator_at(size()); }

  // A key that is a string may be looked up by any string, a literal too.
  template <class Query = Key>
  FERRY_FN iterator find(const Query& key) const {
    return iterator_at(first_of(key));
  }

  template <class Query = Key>
  FERRY_FN bool contains(const Query& key) const {
    return first_of(key) < size();
  }

  template <class Query = Key>
  FERRY_FN index_t count(const Query& key) const {
    const index_t first = first_of(key);
    return end_of_run(first) - first;
  }

  template <class Query = Key>
  FERRY_FN std::pair<iterator, iterator> equal_range(const Query& key) const {
    const index_t first = first_of(key);
    return {iterator_at(first), iterator_at(end_of_run(first))};
  }

  template <class Query = Key>
    requires(Unique && !std::is_same_v<const Value, const no_value>)
  FERRY_FN Value& at(const Query& key) const {
    const index_t position = first_of(key);
    if (position == size()) {
      return element_after_fault<Value>("at() is given a key that is not in the map", this,
                                        values_.data(), is_plain<Value>);
    }
    return values_[position];
  }

 private:
  friend struct rule<map_view>;

  static constexpr bool can_order = Access::host_memory || Access::checks ||
                                    !requires { requires !Order::template works_on_gpus<Key>; };
  using order = typename std::conditional_t<can_order, tag<Order>, unhashed<Order>>::type;

  FERRY_FN iterator iterator_at(index_t position) const { return {keys_, values_, position}; }

  template <class Query>
  FERRY_FN index_t first_of(const Query& query) const {
    static_assert(!is_instance<Order, without_search>,
                  "ferry: a kernel cannot call this map's comparator, so it can iterate over the "
                  "map but not search it. Use a comparator that has no state, and for strings "
                  "std::less, std::greater or std::equal_to.");
    if constexpr (is_ordered_integer<Key, order>) {
      return search_integer(query);
    } else if constexpr (is_plain<Key>) {
      return search<Key>(query);
    } else {
      return search(as_text<typename Key::value_type>(query));
    }
  }

  // Returns the position of the first matching key, or size() if there is none.
  template <class Wanted>
  FERRY_FN index_t search(const Wanted& key) const {
    index_t first = 0;
    for (index_t last = size(); first < last;) {
      const index_t middle = first + (last - first) / 2;
      if (order::before(keys_[middle], key)) {
        first = middle + 1;
      } else {
        last = middle;
      }
    }
    for (; first < size() && !order::before(key, keys_[first]); ++first) {
      if (order::matches(keys_[first], key)) return first;
    }
    return size();
  }

  // The same for integers. Keys that are spread evenly lie close to an interpolated position. No
  // branch then depends on the key until the end, so a processor overlaps several searches.
  FERRY_FN index_t search_integer(Key key) const {
    constexpr index_t window = 32;
    const index_t last = size() - 1;
    if (last < 2 * window) return search(key);
    if (key < keys_[0] || keys_[last] < key) return size();
    const float slope = static_cast<float>(last) /
                        (static_cast<float>(ordinal_of(keys_[last]) - ordinal_of(keys_[0])) + 1);
    const auto clamped = [](index_t i, index_t most) {
      const index_t limited = i < most ? i : most;
      return limited < 0 ? 0 : limited;
    };
    const auto improved = [&](index_t guess) {
      const auto distance = static_cast<std::int64_t>(ordinal_of(key) - ordinal_of(keys_[guess]));
      return clamped(guess + static_cast<index_t>(static_cast<float>(distance) * slope), last);
    };
    index_t guess = improved(improved(last / 2));
    if (last >= 1 << 15) {
      if constexpr (Access::host_memory && !Access::checks) {
        const Key* const around = keys_.data() + clamped(guess - window, size() - 2 * window);
        for (std::size_t i = 0; i < 2 * window; i += 64 / sizeof(Key)) prefetch(around + i);
        if (!values_.empty()) prefetch(values_.data() + guess);
      }
      guess = improved(guess);
    }
    index_t first = clamped(guess - window / 2, size() - window);
    if ((first > 0 && key <= keys_[first]) || keys_[first + window - 1] < key) return search(key);
    FERRY_UNROLL(5)
    for (int bit = 4; bit >= 0; --bit) first += index_t{keys_[first + (1 << bit) - 1] < key} << bit;
    return keys_[first] == key ? first : size();
  }

  // Returns the end of the keys that equal the one at `first`. They are neighbours, as on the host.
  FERRY_FN index_t end_of_run(index_t first) const {
    index_t last = first < size() ? first + 1 : first;
    while (!Unique && last < size() && !order::before(keys_[first], keys_[last]) &&
           order::matches(keys_[first], keys_[last])) {
      ++last;
    }
    return last;
  }

  view<const Key, 1, Access> keys_;
  view<Value, 1, Access> values_;
};

template <class Key, class Value, class Access, class Order, bool Unique>
struct rule<map_view<Key, Value, Access, Order, Unique>> : range_rule<Value, holding::viewed> {
  using self = map_view<Key, Value, Access, Order, Unique>;
  using access = Access;
  using key = Key;
  using order = Order;
  static constexpr bool unique = Unique;
  static constexpr bool contiguous = false;
  static constexpr bool is_set = std::is_same_v<const Value, const no_value>;

  static extents<1> shape(const self& x) { return extents<1>{x.size()}; }
  static const auto& keys(const self& x) { return x.keys_; }
  static const auto& values(const self& x) { return x.values_; }
  static const Key* first_key(const self& x) { return rule<decltype(x.keys_)>::begin(x.keys_); }
  static Value* first_value(const self& x) { return rule<decltype(x.values_)>::begin(x.values_); }

  static self make(void* keys, void* values, extents<1> shape) {
    self x;
    x.keys_ = {static_cast<const Key*>(keys), shape};
    x.values_ = {static_cast<Value*>(values), is_set ? 0 : shape[0]};
    return x;
  }
};

}  // namespace ferry::detail
