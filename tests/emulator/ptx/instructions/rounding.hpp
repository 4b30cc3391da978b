// The rounding modifiers of floating-point instructions, with .ftz and .sat.
#pragma once

#include <algorithm>
#include <cfenv>
#include <cmath>

#include "../parsing/statement.hpp"

namespace ptx {

// A subnormal becomes a zero of its sign.
template <class T>
T flushed(T value) {
  return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(T{0}, value) : value;
}

// Travels to a handler as an operand.
enum float_mode : u32 {
  nearest,
  to_zero,
  downward,
  upward,
  direction_bits = 3,
  flushes = 4,
  saturates = 8
};

inline u32 take_float_mode(statement& it) {
  const int direction = std::max(it.take_one_of({"rn", "rz", "rm", "rp"}), 0);
  return static_cast<u32>(direction) | (it.take("ftz") ? flushes : nearest) |
         (it.take("sat") ? saturates : nearest);
}

// .ftz concerns floats alone.
template <class T>
T flushed_if(u32 mode, T value) {
  if constexpr (std::is_same_v<T, float>) {
    if ((mode & flushes) != 0) return flushed(value);
  }
  return value;
}

// The volatile copies keep the arithmetic between the two changes of direction.
template <class F, class... T>
[[gnu::noinline]] auto in_direction(u32 direction, const F& f, T... sources) {
  constexpr int directions[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(directions[direction]);
  const auto reread = []<class U>(U value) -> U {
    const volatile U copy = value;
    return copy;
  };
  const volatile auto result = f(reread(sources)...);
  std::fesetround(FE_TONEAREST);
  return result;
}

// f(sources...), which must round once, as the mode asks.
template <class F, class... T>
auto rounded(u32 mode, const F& f, T... sources) {
  using result_type = decltype(f(sources...));
  const u32 direction = mode & direction_bits;
  const result_type result = direction == nearest
                                 ? f(flushed_if(mode, sources)...)
                                 : in_direction(direction, f, flushed_if(mode, sources)...);
  if ((mode & saturates) != 0 && !(result > 0)) return result_type{0};
  if ((mode & saturates) != 0 && result > 1) return result_type{1};
  if constexpr (std::is_same_v<result_type, float>) {
    if (std::isnan(result)) return std::bit_cast<float>(0x7FFFFFFF);
  }
  return flushed_if(mode, result);
}

}  // namespace ptx
