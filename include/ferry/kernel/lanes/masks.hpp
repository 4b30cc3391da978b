// Comparisons on lanes, the masks that they give, and what takes a mask in place of a branch.
#pragma once

#include <ferry/kernel/lanes/varying.hpp>

namespace ferry {
namespace detail::simd {

#define FERRY_DETAIL_COMPARISON(op, instruction, left, right)                                     \
  template <class A, class B>                                                                     \
    requires operands<A, B>                                                                       \
  FERRY_DETAIL_LANE_FN auto operator op(const A& first, const B& second) {                        \
    using common = common_t<A, B>;                                                                \
    using pack = pack_of<A, B>;                                                                   \
    const common& a = first;                                                                      \
    const common& b = second;                                                                     \
    mask<sizeof(element_t<common>), pack> r;                                                      \
    if constexpr (is_wide<pack>) {                                                                \
      FERRY_DETAIL_EACH_REGISTER(                                                                 \
          common::count, pack::vectors::instruction(r.part[k], (left).part[k], (right).part[k])); \
    } else {                                                                                      \
      FERRY_DETAIL_EACH_LANE(pack) r.part[k] = a.part[k] op b.part[k];                            \
    }                                                                                             \
    return r;                                                                                     \
  }
FERRY_DETAIL_COMPARISON(<, less, a, b)
FERRY_DETAIL_COMPARISON(>, less, b, a)
FERRY_DETAIL_COMPARISON(<=, less_equal, a, b)
FERRY_DETAIL_COMPARISON(>=, less_equal, b, a)
FERRY_DETAIL_COMPARISON(==, equal, a, b)
FERRY_DETAIL_COMPARISON(!=, not_equal, a, b)
#undef FERRY_DETAIL_COMPARISON

template <class A, class B>
concept conditions = (lane_mask<A> || lane_mask<B>) && condition<A> && condition<B>;

// The masks of two types are combined in the first one's.
template <class A, class B>
using common_mask = std::conditional_t<lane_mask<A>, A, B>;

// Both sides of && and || are always evaluated.
#define FERRY_DETAIL_LOGIC(name, op)                                 \
  template <class A, class B>                                        \
    requires conditions<A, B>                                        \
  FERRY_DETAIL_LANE_FN auto operator name(const A& a, const B& b) {  \
    common_mask<A, B> r = a;                                         \
    const common_mask<A, B>& other = b;                              \
    FERRY_DETAIL_EACH_PART(decltype(r), r.part[k] op other.part[k]); \
    return r;                                                        \
  }
FERRY_DETAIL_LOGIC(&&, &=)
FERRY_DETAIL_LOGIC(&, &=)
FERRY_DETAIL_LOGIC(||, |=)
FERRY_DETAIL_LOGIC(|, |=)
FERRY_DETAIL_LOGIC(^, ^=)
FERRY_DETAIL_LOGIC(!=, ^=)
#undef FERRY_DETAIL_LOGIC

template <lane_mask M>
FERRY_DETAIL_LANE_FN M operator!(const M& m) {
  M r;
  if constexpr (is_wide<pack_of<M>>) {
    FERRY_DETAIL_EACH_REGISTER(M::count, r.part[k] = ~m.part[k]);
  } else {
    FERRY_DETAIL_EACH_LANE(pack_of<M>) r.part[k] = !m.part[k];
  }
  return r;
}

template <class A, class B>
  requires conditions<A, B>
FERRY_DETAIL_LANE_FN auto operator==(const A& a, const B& b) {
  return !(a ^ b);
}

template <lane_mask M, condition B>
FERRY_DETAIL_LANE_FN M& operator&=(M& a, const B& b) {
  return a = a & b;
}
template <lane_mask M, condition B>
FERRY_DETAIL_LANE_FN M& operator|=(M& a, const B& b) {
  return a = a | b;
}

// One bit for each lane of a wide mask.
template <lane_mask M>
FERRY_DETAIL_LANE_FN unsigned lane_bits(const M& m) {
  unsigned all = 0;
  unsigned bits = 0;
  FERRY_DETAIL_EACH_REGISTER(M::count, pack_of<M>::vectors::mask_bits(bits, m.part[k]);
                             all |= bits << (k * M::each));
  return all;
}

template <lane_mask M>
FERRY_DETAIL_LANE_FN bool may_hold(const M& m) {
  if constexpr (is_wide<pack_of<M>>) {
    auto merged = m.part[0];
    FERRY_DETAIL_EACH_REGISTER(M::count, merged |= m.part[k]);
    unsigned bits = 0;
    pack_of<M>::vectors::mask_bits(bits, merged);
    return bits != 0;
  } else {
    bool holds = false;
    FERRY_DETAIL_EACH_LANE(pack_of<M>) holds |= m.part[k];
    return holds;
  }
}

template <lane_mask M>
FERRY_DETAIL_LANE_FN bool holds_for_all(const M& m) {
  if constexpr (is_wide<pack_of<M>>) {
    auto merged = m.part[0];
    FERRY_DETAIL_EACH_REGISTER(M::count, merged &= m.part[k]);
    unsigned bits = 0;
    pack_of<M>::vectors::mask_bits(bits, merged);
    return bits == (1U << M::each) - 1;
  } else {
    return !may_hold(!m);
  }
}

template <lane_mask M, operand A, operand B>
FERRY_DETAIL_LANE_FN auto choose(const M& first, const A& if_so, const B& if_not) {
  using pack = pack_of<M>;
  using number = std::common_type_t<int, element_t<A>, element_t<B>>;
  const varying<number, pack>& a = if_so;
  const varying<number, pack>& b = if_not;
  const mask<sizeof(number), pack>& m = first;
  varying<number, pack> r;
  if constexpr (is_wide<pack>) {
    FERRY_DETAIL_EACH_REGISTER(decltype(r)::count,
                               pack::vectors::blend(r.part[k], m.part[k], a.part[k], b.part[k]));
  } else {
    FERRY_DETAIL_EACH_LANE(pack) r.part[k] = m.part[k] ? a.part[k] : b.part[k];
  }
  return r;
}

}  // namespace detail::simd

/// For each item, `a` if the mask holds and else `b`, in their common type. Both are evaluated, and
/// they may be masks themselves. With a `bool` and plain numbers it is `mask ? a : b`.
template <detail::simd::condition Mask, class A, class B>
  requires(detail::simd::operand<A> || detail::simd::lane_mask<A>)
FERRY_DETAIL_LANE_FN auto where(const Mask& mask, const A& a, const B& b) {
  namespace simd = detail::simd;
  if constexpr (simd::condition<A> && simd::condition<B>) {
    return (mask && a) || (!mask && b);
  } else if constexpr (simd::lane_mask<Mask>) {
    return simd::choose(mask, a, b);
  } else if constexpr (simd::operands<A, B>) {
    return mask ? simd::common_t<A, B>(a) : simd::common_t<A, B>(b);
  } else {
    return mask ? std::common_type_t<A, B>(a) : std::common_type_t<A, B>(b);
  }
}

/// Whether the mask holds for any of the items that run together. How many those are depends on the
/// back end, so an item's result must not change when this is true only for another item.
template <detail::simd::condition Mask>
FERRY_DETAIL_LANE_FN bool any(const Mask& mask) {
  if constexpr (detail::simd::lane_mask<Mask>) {
    return detail::simd::may_hold(mask);
  } else {
    return mask;
  }
}

/// Whether the mask holds for all of the items that run together.
template <detail::simd::condition Mask>
FERRY_DETAIL_LANE_FN bool all(const Mask& mask) {
  if constexpr (detail::simd::lane_mask<Mask>) {
    return detail::simd::holds_for_all(mask);
  } else {
    return mask;
  }
}

}  // namespace ferry
