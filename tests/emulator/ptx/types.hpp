// PTX's types and state spaces, and the C++ types that stand for them.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

namespace ptx {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s32 = std::int32_t;
using s64 = std::int64_t;
__extension__ using u128 = unsigned __int128;
__extension__ using s128 = __int128;

struct type {
  char kind = 'b';  // b, u, s, f, or p for a predicate
  std::size_t bytes = 0;

  bool is_float() const { return kind == 'f'; }
  bool is_integer() const { return kind != 'f' && kind != 'p'; }
};

// From a name without its dot. There are no 16-bit floats and no 128-bit words.
inline std::optional<type> type_named(std::string_view name) {
  if (name == "pred") return type{'p', 1};
  if (name.empty() || std::string_view("busf").find(name[0]) == name.npos) return {};
  const std::string_view bits = name.substr(1);
  const std::size_t bytes = bits == "8"    ? 1
                            : bits == "16" ? 2
                            : bits == "32" ? 4
                            : bits == "64" ? 8
                                           : 0;
  if (bytes == 0 || (name[0] == 'f' && bytes < 4)) return {};
  return type{name[0], bytes};
}

enum class space : u8 { generic, global, shared, local, parameter };

// A global address is the host's. The other spaces appear in the generic one far above any of
// those.
inline constexpr int window_shift = 60;
constexpr u64 window_of(space inner) {
  return inner <= space::global ? 0 : static_cast<u64>(inner) << window_shift;
}

// A register has 64 bits, whatever its type. A narrower read ignores the rest.
template <class T>
T from_register(u64 bits) {
  if constexpr (std::is_same_v<T, bool>) {
    return (bits & 1) != 0;
  } else if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<u32>(bits));
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

// Extends by the sign of T, as `ld` and `cvt` do for a wider destination.
template <class T>
u64 to_register(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<u32>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<u64>(value);
  } else {
    return static_cast<u64>(value);  // NOLINT(bugprone-signed-char-misuse)
  }
}

// Each returns f(T{}), for the T that stands for the type.

template <class F>
auto with_unsigned(type given, const F& f) {
  return given.bytes == 1   ? f(u8{})
         : given.bytes == 2 ? f(u16{})
         : given.bytes == 4 ? f(u32{})
                            : f(u64{});
}

// A float counts as its bits.
template <class F>
auto with_integer(type given, const F& f) {
  return with_unsigned(given, [&]<class T>(T zero) {
    return given.kind == 's' ? f(std::make_signed_t<T>{}) : f(zero);
  });
}

template <class F>
auto with_float(type given, const F& f) {
  return given.bytes == 4 ? f(float{}) : f(double{});
}

template <class F>
auto with_number(type given, const F& f) {
  return given.is_float() ? with_float(given, f) : with_integer(given, f);
}

}  // namespace ptx
