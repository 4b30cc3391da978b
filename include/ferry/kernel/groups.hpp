// What the code of a group kernel calls: loops over items, values per item, and collectives.
#pragma once

#include <ferry/backends/kernel_support.hpp>
#include <ferry/core/backend/groups.hpp>
#include <ferry/core/compiler/functional.hpp>
#include <ferry/core/compiler/loops.hpp>
#include <type_traits>

namespace ferry {

/// Calls `f(item)` for each item of the group, padding included, between two barriers. `f` writes
/// only arrays, local memory and `per_item` values.
template <class Group, class F>
FERRY_DETAIL_LOOP_INLINE FERRY_FN void for_each_item(Group& group, const F& f) {
  group.for_each_item(f);
}

/// A value for each item, which lasts across barriers and is reached as `values[item]`.
template <class Group, class T>
FERRY_FN auto per_item(Group& group, const T& initial) {
  static_assert(std::is_trivially_copyable_v<T>,
                "ferry: a per_item value must be trivially copyable.");
  return group.per_item(initial);
}

/// Combines the `per_item` values of all items, padding included, in the order of their ranks.
/// Like the other collectives it is called outside `for_each_item`, by the whole group.
template <class Group, class Values, class Op = std::plus<>>
FERRY_FN typename Values::value_type group_reduce(Group& group, const Values& values, Op op = {}) {
  return group.reduce(values, op);
}

/// Replaces each item's value by the combination of those up to its own. Returns the total.
template <class Group, class Values, class Op = std::plus<>>
FERRY_FN typename Values::value_type group_inclusive_scan(Group& group, Values& values,
                                                          Op op = {}) {
  return group.inclusive_scan(values, op);
}

/// Replaces each item's value by the combination of `init` and those before it. Returns the total.
template <class Group, class Values, class Op = std::plus<>>
FERRY_FN typename Values::value_type group_exclusive_scan(
    Group& group, Values& values, const typename Values::value_type& init = {}, Op op = {}) {
  return group.exclusive_scan(values, init, op);
}

/// The value of the item with that rank. A rank outside the group is a kernel fault.
template <class Group, class Values>
FERRY_FN typename Values::value_type group_broadcast(Group& group, const Values& values,
                                                     index_t rank) {
  if (rank < 0 || rank >= group.size()) {
    rank = detail::value_after_fault("group_broadcast names a rank outside the group", 0);
  }
  return group.broadcast(values, rank);
}

}  // namespace ferry
