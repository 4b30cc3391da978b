// Keys with the values that follow them, and the steps that every merge sort shares.
#pragma once

#include <cstdint>
#include <ferry/core/backend/atomics.hpp>
#include <ferry/core/backend/native_algorithms.hpp>
#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/types/index.hpp>
#include <new>
#include <type_traits>

namespace ferry::detail {

// Overwrites an element, even one with const members.
template <class T>
FERRY_FN void put(T& place, const std::type_identity_t<T>& value) {
  if constexpr (std::is_copy_assignable_v<T>) {
    place = value;
  } else {
    ::new (static_cast<void*>(&place)) T(value);
  }
}

FERRY_FN constexpr index_t at_most(index_t value, index_t limit) {
  return value < limit ? value : limit;
}

template <class Key>
using radix_word = std::conditional_t<sizeof(Key) == 8, std::uint64_t, std::uint32_t>;

// An unsigned number that is ordered as the key is.
template <key_order Order, class Key>
FERRY_FN radix_word<Key> radix_code(Key key) {
  using word = radix_word<Key>;
  constexpr word sign = word{1} << (8 * sizeof(Key) - 1);
  word code = 0;
  if constexpr (std::is_floating_point_v<Key>) {
    // Negating the magnitude, unlike inverting it, gives both zeros one code.
    const auto bits = same_bits<word>(key);
    const word negative = word{0} - (bits >> (8 * sizeof(Key) - 1));
    code = sign + (((bits & ~sign) ^ negative) - negative);
  } else {
    code = static_cast<std::make_unsigned_t<Key>>(key) ^ (std::is_signed_v<Key> ? sign : 0);
  }
  return Order == key_order::descending ? ~code : code;
}

struct no_values {};

template <class Key, class Value>
struct sort_items {
  static constexpr bool has_values = !std::is_same_v<Value, no_values>;
  static constexpr index_t item_bytes = sizeof(Key) + (has_values ? sizeof(Value) : 0);

  Key* keys;
  Value* values;

  FERRY_FN sort_items operator+(index_t offset) const {
    return {keys + offset, has_values ? values + offset : nullptr};
  }

  FERRY_FN void set(index_t to, const sort_items& source, index_t from) const {
    put(keys[to], source.keys[from]);
    if constexpr (has_values) put(values[to], source.values[from]);
  }

  FERRY_FN Value value(index_t at) const {
    if constexpr (has_values) {
      return values[at];
    } else {
      return {};
    }
  }
};

// Sorts `count` items of `from` into `to`, stably. `to` may be `from`.
template <class Items, class Less>
FERRY_FN void insertion_sort(const Items to, const Items from, index_t count, const Less& less) {
  for (index_t next = 0; next < count; ++next) {
    const auto key = from.keys[next];
    [[maybe_unused]] const auto value = from.value(next);
    index_t hole = next;
    for (; hole > 0 && less(key, to.keys[hole - 1]); --hole) to.set(hole, to, hole - 1);
    put(to.keys[hole], key);
    if constexpr (Items::has_values) put(to.values[hole], value);
  }
}

// How many of the first `wanted` outputs of a stable merge come from the left run.
template <class Key, class Less>
FERRY_FN index_t merge_split(const Key* left, index_t left_count, const Key* right,
                             index_t right_count, index_t wanted, const Less& less) {
  index_t low = wanted > right_count ? wanted - right_count : 0;
  index_t high = wanted < left_count ? wanted : left_count;
  while (low < high) {
    const index_t middle = low + (high - low) / 2;
    if (less(right[wanted - 1 - middle], left[middle])) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

// Merges from[left, left_end) with from[right, right_end). The choice is arithmetic, because a
// branch on it would be mispredicted half the time.
template <class Items, class Less>
FERRY_FN void merge_runs(const Items to, const Items from, index_t left, index_t left_end,
                         index_t right, index_t right_end, const Less& less) {
  index_t out = 0;
  while (left < left_end && right < right_end) {
    const index_t take_right = less(from.keys[right], from.keys[left]) ? 1 : 0;
    to.set(out++, from, left + ((right - left) & -take_right));
    right += take_right;
    left += 1 - take_right;
  }
  while (left < left_end) to.set(out++, from, left++);
  while (right < right_end) to.set(out++, from, right++);
}

}  // namespace ferry::detail
