// The operators on lanes. `where` evaluates both its sides, so none may trap or be undefined in a
// lane that is thrown away: integers wrap around, and shifts take their count modulo the width.
#pragma once

#include <ferry/kernel/lanes/masks.hpp>

namespace ferry {
namespace detail::simd {

template <class... V>
concept integer_operands = operands<V...> && (std::is_integral_v<element_t<V>> && ...);

// Adding a plain integer to the indices of neighbours leaves them neighbours.
template <class I>
concept neighbours = is_instance<I, items>;

template <class Pack, std::integral Offset>
FERRY_DETAIL_LANE_FN items<Pack> operator+(const items<Pack>& i, const Offset& offset) {
  return {i.first + static_cast<index_t>(offset), i.count};
}
template <class Pack, std::integral Offset>
FERRY_DETAIL_LANE_FN items<Pack> operator+(const Offset& offset, const items<Pack>& i) {
  return i + offset;
}
template <class Pack, std::integral Offset>
FERRY_DETAIL_LANE_FN items<Pack> operator-(const items<Pack>& i, const Offset& offset) {
  return i + -static_cast<index_t>(offset);
}

template <class A, class B>
concept moves_neighbours = neighbours<A> && std::integral<B>;

// The register in which an operator wraps around.
template <class V>
using wrapping = typename registers<
    std::conditional_t<std::is_integral_v<element_t<V>>, word_t<V>, element_t<V>>,
    pack_of<V>>::type;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_DETAIL_OPERATOR(op, is_sum, ...)                                                  \
  template <class A, class B>                                                                   \
    requires(__VA_ARGS__)                                                                       \
  FERRY_DETAIL_LANE_FN auto operator op(const A& first, const B& second) {                      \
    using common = common_t<A, B>;                                                              \
    const common& a = first;                                                                    \
    const common& b = second;                                                                   \
    common r;                                                                                   \
    if constexpr (is_wide<pack_of<common>>) {                                                   \
      FERRY_DETAIL_MAY_FUSE                                                                     \
      FERRY_DETAIL_EACH_REGISTER(common::count, FERRY_DETAIL_APPLY(op, k));                     \
      if constexpr (FERRY_DETAIL_REORDERS_SUMS && is_sum) {                                     \
        FERRY_DETAIL_EACH_REGISTER(common::count, pack_of<common>::vectors::settle(r.part[k])); \
      }                                                                                         \
    } else {                                                                                    \
      FERRY_DETAIL_EACH_LANE(pack_of<common>) FERRY_DETAIL_APPLY(op, k);                        \
    }                                                                                           \
    return r;                                                                                   \
  }
#define FERRY_DETAIL_APPLY(op, k) \
  r.part[k] = (typename common::type)((wrapping<common>)a.part[k] op(wrapping<common>) b.part[k])
FERRY_DETAIL_OPERATOR(+, true, operands<A, B> && !moves_neighbours<A, B> && !moves_neighbours<B, A>)
FERRY_DETAIL_OPERATOR(-, true, operands<A, B> && !moves_neighbours<A, B>)
FERRY_DETAIL_OPERATOR(*, false, operands<A, B>)
FERRY_DETAIL_OPERATOR(/, false, operands<A, B> && !integer_operands<A, B>)
FERRY_DETAIL_OPERATOR(&, false, integer_operands<A, B>)
FERRY_DETAIL_OPERATOR(|, false, integer_operands<A, B>)
FERRY_DETAIL_OPERATOR(^, false, integer_operands<A, B>)
#undef FERRY_DETAIL_OPERATOR
#undef FERRY_DETAIL_APPLY

// A shift has the type of its left side. A left shift is done on unsigned lanes.
#define FERRY_DETAIL_SHIFT(op, shifted)                                                      \
  template <class A, class B>                                                                \
    requires integer_operands<A, B>                                                          \
  FERRY_DETAIL_LANE_FN auto operator op(const A& value, const B& count) {                    \
    using result = varying<std::common_type_t<int, element_t<A>>, pack_of<A, B>>;            \
    using type = typename result::type;                                                      \
    constexpr int last_bit = 8 * sizeof(element_t<result>) - 1;                              \
    result r = value;                                                                        \
    if constexpr (plain<B>) {                                                                \
      const int by = static_cast<int>(count) & last_bit;                                     \
      FERRY_DETAIL_EACH_PART(result, r.part[k] = (type)((shifted)r.part[k] op by));          \
    } else {                                                                                 \
      const result by = result(count) & int{last_bit};                                       \
      FERRY_DETAIL_EACH_PART(result,                                                         \
                             r.part[k] = (type)((shifted)r.part[k] op(shifted) by.part[k])); \
    }                                                                                        \
    return r;                                                                                \
  }
FERRY_DETAIL_SHIFT(<<, wrapping<result>)
FERRY_DETAIL_SHIFT(>>, type)
#undef FERRY_DETAIL_SHIFT

#define FERRY_DETAIL_EXTREME(name, instruction, takes_limit)                                       \
  template <class T, class Pack>                                                                   \
  FERRY_DETAIL_LANE_FN varying<T, Pack> name(                                                      \
      const varying<T, Pack>& x, const std::type_identity_t<varying<T, Pack>>& limit) {            \
    if constexpr (is_wide<Pack>) {                                                                 \
      varying<T, Pack> r;                                                                          \
      FERRY_DETAIL_EACH_REGISTER(decltype(r)::count,                                               \
                                 Pack::vectors::instruction(r.part[k], x.part[k], limit.part[k])); \
      return r;                                                                                    \
    } else {                                                                                       \
      return choose(takes_limit, limit, x);                                                        \
    }                                                                                              \
  }
FERRY_DETAIL_EXTREME(no_more_than, minimum, limit < x)
FERRY_DETAIL_EXTREME(no_less_than, maximum, x < limit)
#undef FERRY_DETAIL_EXTREME
// NOLINTEND(bugprone-macro-parentheses)

template <on_lanes V>
FERRY_DETAIL_LANE_FN V operator+(const V& x) {
  return x;
}

template <on_lanes V>
FERRY_DETAIL_LANE_FN auto operator-(const V& x) {
  if constexpr (std::is_integral_v<element_t<V>>) {
    return 0 - x;
  } else {
    V r;
    FERRY_DETAIL_EACH_PART(V, r.part[k] = -x.part[k]);
    return r;
  }
}

template <class V>
  requires integer_operands<V>
FERRY_DETAIL_LANE_FN auto operator~(const V& x) {
  return x ^ ~element_t<V>{0};
}

template <class Pack>
FERRY_DETAIL_LANE_FN two_words<varying<std::uint32_t, Pack>> wide_product(
    const varying<std::uint32_t, Pack>& a, std::uint32_t factor) {
  varying<std::uint32_t, Pack> r;
  const decltype(r) b = factor;
  if constexpr (is_wide<Pack>) {
    FERRY_DETAIL_EACH_REGISTER(decltype(r)::count,
                               Pack::vectors::high_product(r.part[k], a.part[k], b.part[k]));
  } else {
    FERRY_DETAIL_EACH_LANE(Pack) r.part[k] = wide_product(a.part[k], factor).high;
  }
  return {r, a * b};
}

// a / b, with some value where C++ has none.
struct safe_quotient {
  template <std::integral T>
  FERRY_DETAIL_LANE_FN T operator()(T a, T b) const {
    if constexpr (std::is_signed_v<T>) {
      if (b == -1) return static_cast<T>(word_t<T>{0} - static_cast<word_t<T>>(a));
    }
    return b == 0 ? a : a / b;
  }
};

// Vectors divide no integers, but a double holds the quotient of two 32-bit ones closely enough.
// `Divisor` is T or varying.
template <class T, class Pack, class Divisor>
FERRY_DETAIL_LANE_FN varying<T, Pack> quotient(const varying<T, Pack>& a, const Divisor& b) {
  using result = varying<T, Pack>;
  if constexpr (!is_wide<Pack>) {
    result r = b;
    FERRY_DETAIL_EACH_LANE(Pack) r.part[k] = safe_quotient{}(a.part[k], r.part[k]);
    return r;
  } else if constexpr (sizeof(T) == 8) {
    if (may_hold(bits_as<std::uint64_t>(a | b) > 0x7FFFFFFFU)) {
      return lane_by_lane<safe_quotient>(a, result(b));
    }
    return cast<T>(quotient(cast<int>(a), cast<int>(b)));
  } else if constexpr (plain<Divisor>) {
    if (is_constant(b) && b > 0) {
      result r;
      FERRY_DETAIL_EACH_REGISTER(result::count, r.part[k] = a.part[k] / b);
      return r;
    }
    // The excess keeps the product of a multiple of b from falling below its quotient.
    return cast<T>(cast<double>(a) * ((1 + 0x1p-40) / static_cast<double>(b)));
  } else {
    return cast<T>(cast<double>(a) / cast<double>(b));
  }
}

template <class A, class B>
  requires integer_operands<A, B>
FERRY_DETAIL_LANE_FN auto operator/(const A& a, const B& b) {
  using common = common_t<A, B>;
  return quotient(common(a), cast<element_t<common>>(b));
}

template <class A, class B>
  requires integer_operands<A, B>
FERRY_DETAIL_LANE_FN auto operator%(const A& a, const B& b) {
  return a - a / b * b;
}

#define FERRY_DETAIL_ASSIGNMENT(op)                                                           \
  template <class T, class Pack, operand B>                                                   \
  FERRY_DETAIL_LANE_FN varying<T, Pack>& operator op## = (varying<T, Pack> & a, const B& b) { \
    return a = a op b;                                                                        \
  }
FERRY_DETAIL_ASSIGNMENT(+)
FERRY_DETAIL_ASSIGNMENT(-)
FERRY_DETAIL_ASSIGNMENT(*)
FERRY_DETAIL_ASSIGNMENT(/)
FERRY_DETAIL_ASSIGNMENT(%)
FERRY_DETAIL_ASSIGNMENT(&)
FERRY_DETAIL_ASSIGNMENT(|)
FERRY_DETAIL_ASSIGNMENT(^)
FERRY_DETAIL_ASSIGNMENT(<<)
FERRY_DETAIL_ASSIGNMENT(>>)
#undef FERRY_DETAIL_ASSIGNMENT

#define FERRY_DETAIL_STEP(op, name)                                                    \
  template <class Pack, std::integral Offset>                                          \
  FERRY_DETAIL_LANE_FN items<Pack>& operator op## = (items<Pack> & i, Offset offset) { \
    return i = i op offset;                                                            \
  }                                                                                    \
  template <on_lanes V>                                                                \
  FERRY_DETAIL_LANE_FN V& operator name(V& x) {                                        \
    return x = x op 1;                                                                 \
  }                                                                                    \
  template <on_lanes V>                                                                \
  FERRY_DETAIL_LANE_FN V operator name(V& x, int) {                                    \
    V before = x;                                                                      \
    x = x op 1;                                                                        \
    return before;                                                                     \
  }
FERRY_DETAIL_STEP(+, ++)
FERRY_DETAIL_STEP(-, --)
#undef FERRY_DETAIL_STEP

}  // namespace detail::simd

/// Each item's number as a T, as by `static_cast`. It also takes a kernel's `i`, a plain number,
/// and a mask, which gives 0 or 1.
template <detail::simd::plain T, class V>
  requires(detail::simd::operand<V> || detail::simd::lane_mask<V>)
FERRY_DETAIL_LANE_FN auto convert(const V& x) {
  if constexpr (detail::simd::lane_mask<V>) {
    return detail::simd::choose(x, T{1}, T{0});
  } else {
    return detail::simd::cast<T>(x);
  }
}

/// `x` for each item of `i`, which is a kernel's first parameter or any value on lanes. A `bool`
/// gives a mask.
template <class Items, detail::simd::plain T>
  requires(detail::simd::on_lanes<Items> || requires { typename Items::pack_of_positions; })
FERRY_DETAIL_LANE_FN auto broadcast(const Items& /*i*/, T x) {
  using pack = detail::simd::pack_of<Items>;
  if constexpr (std::is_same_v<T, bool>) {
    return detail::simd::mask<4, pack>(x);
  } else {
    return detail::simd::varying<T, pack>(x);
  }
}

}  // namespace ferry
