// Loops whose turns the items of a group share. Each is called outside for_each_item, by the whole
// group with the same arguments, and runs between two barriers.
#pragma once

#include <ferry/core/backend/groups.hpp>
#include <ferry/core/compiler/loops.hpp>
#include <type_traits>

namespace ferry {
namespace detail {

// Such a group has for_each_index and reduce_over of its own.
template <class Group>
concept runs_shared_loops = requires { Group::runs_shared_loops; };

template <class T, class F>
struct converted_terms {
  const F& f;

  FERRY_DETAIL_LOOP_INLINE FERRY_FN T operator()(index_t k) const { return static_cast<T>(f(k)); }
};

}  // namespace detail

/// Calls `f(k)` for each `k` below `count`, in any order. `f` writes only arrays and local memory,
/// and one call does not read what another writes, except through atomics.
template <class Group, class F>
FERRY_DETAIL_LOOP_INLINE FERRY_FN void for_each_index(Group& group, index_t count, const F& f) {
  if constexpr (detail::runs_shared_loops<Group>) {
    group.for_each_index(count, f);
  } else {
    group.for_each_item([&](const item<Group::dimensions>& own) {
      FERRY_UNROLL(1)
      for (index_t k = own.rank; k < count; k += group.size()) f(+k);
    });
  }
}

/// Calls `f()` on one item, for example to store the group's result.
template <class Group, class F>
FERRY_DETAIL_LOOP_INLINE FERRY_FN void once(Group& group, const F& f) {
  if constexpr (detail::runs_shared_loops<Group>) {
    f();
  } else {
    group.for_each_item([&](const item<Group::dimensions>& own) {
      if (own.rank == 0) f();
    });
  }
}

/// Combines `init` and `f(k)` for each `k` below `count`, in the type of `init`, and gives every
/// item the result. `op` is associative and commutative. The grouping depends only on `count`, the
/// group's size and the back end. `f` keeps to the rules of `for_each_index`.
template <class Group, class T, class Op, class F>
FERRY_DETAIL_LOOP_INLINE FERRY_FN T reduce_over(Group& group, index_t count, T init, const Op& op,
                                                const F& f) {
  static_assert(std::is_trivially_copyable_v<T>,
                "ferry: reduce_over combines trivially copyable values, such as plain structs.");
  static_assert(
      !std::is_integral_v<T> || !std::is_floating_point_v<std::remove_cvref_t<decltype(f(count))>>,
      "ferry: reduce_over would truncate each term to the type of its initial value. Write 0.0 or "
      "0.0f in place of 0.");
  const detail::converted_terms<T, F> term{f};
  if constexpr (detail::runs_shared_loops<Group>) {
    return group.reduce_over(count, init, op, term);
  } else {
    auto parts = group.per_item(init);
    group.for_each_item([&](const item<Group::dimensions>& own) {
      if (own.rank >= count) return;
      T part = term(own.rank);
      // An item mostly has few turns, for which nvcc's unrolling would cost more than it saves.
      FERRY_UNROLL(1)
      for (index_t k = own.rank + group.size(); k < count; k += group.size()) {
        part = static_cast<T>(op(part, term(k)));
      }
      parts[own] = part;
    });
    if (count <= 0) return init;
    const index_t used = count < group.size() ? count : group.size();
    return static_cast<T>(op(init, group.reduce_first(used, parts, op)));
  }
}

}  // namespace ferry
