// `cvt`, between any two of the integer and floating-point types.
#include <limits>

#include "rounding.hpp"

namespace ptx {
namespace {

template <class T>
T whole_number(T value, u32 mode) {
  value = flushed_if(mode, value);
  switch (mode & direction_bits) {
    case nearest:
      return std::nearbyint(value);
    case to_zero:
      return std::trunc(value);
    case downward:
      return std::floor(value);
    default:
      return std::ceil(value);
  }
}

template <class To, class From>
To float_to_integer(From value, u32 mode) {
  using limits = std::numeric_limits<To>;
  if (std::isnan(value)) {
    return sizeof(From) == 8 || sizeof(To) == 8 ? static_cast<To>(u64{1} << (8 * sizeof(To) - 1))
                                                : To{0};
  }
  const From whole = whole_number(value, mode);
  if (whole <= static_cast<From>(limits::min())) return limits::min();
  return whole >= static_cast<From>(limits::max()) ? limits::max() : static_cast<To>(whole);
}

template <class To, class From>
handler decode_between(statement& it) {
  const int to_whole = it.take_one_of({"rni", "rzi", "rmi", "rpi"});
  const u32 mode = take_float_mode(it) | static_cast<u32>(std::max(to_whole, 0));
  constexpr bool from_float = std::is_floating_point_v<From>;
  if constexpr (std::is_integral_v<To> && !from_float) {
    if (mode == nearest) return it.computes([](From a) { return static_cast<To>(a); });
    if (mode != saturates) it.unknown();
    return it.computes([](From a) {
      return static_cast<To>(
          std::clamp<s128>(a, std::numeric_limits<To>::min(), std::numeric_limits<To>::max()));
    });
  } else if constexpr (std::is_integral_v<To>) {
    if (to_whole < 0) it.unknown();
    it.append(mode);
    return it.computes([](From a, u32 mode) { return float_to_integer<To>(a, mode); });
  } else {
    it.append(mode);
    using cast = decltype([](From a) { return static_cast<To>(a); });
    if (to_whole < 0) return it.computes([](From a, u32 mode) { return rounded(mode, cast{}, a); });
    if constexpr (from_float) {
      return it.computes(
          [](From a, u32 mode) { return rounded(mode, cast{}, whole_number(a, mode)); });
    }
    it.unknown();
  }
}

}  // namespace

handler decode_conversion(statement& it) {
  if (it.opcode != "cvt") return nullptr;
  const type to = it.take_type();
  const type from = it.take_type();
  return with_number(to, [&]<class To>(To) {
    return with_number(from, [&]<class From>(From) { return decode_between<To, From>(it); });
  });
}

}  // namespace ptx
