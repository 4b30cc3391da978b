// Integer arithmetic. It wraps around, so the low bits are computed in 64 whatever the type.
#include <algorithm>

#include "../parsing/statement.hpp"

namespace ptx {
namespace {

template <class T>
constexpr int bits_of = 8 * sizeof(T);

template <class T>
using widest = std::conditional_t<std::is_signed_v<T>, s128, u128>;

template <class T>
u64 high_half(T a, T b) {
  return static_cast<u64>(widest<T>{a} * widest<T>{b} >> bits_of<T>);
}

s32 saturated(s64 value) { return static_cast<s32>(std::clamp<s64>(value, INT32_MIN, INT32_MAX)); }

enum class chain { add, subtract, multiply_low, multiply_high };

// The operands are the result, three values, and where the carry comes from and goes to.
template <class T, chain Kind>
const instruction* with_carry(const instruction& self, thread& in) {
  using bits = std::make_unsigned_t<T>;
  const T a = in.get<T>(self.operands[1]);
  const T b = in.get<T>(self.operands[2]);
  const u128 carry = in.get<bool>(self.operands[4]) ? 1 : 0;
  u128 exact = 0;
  if constexpr (Kind == chain::add) {
    exact = u128{bits(a)} + bits(b) + carry;
  } else if constexpr (Kind == chain::subtract) {
    exact = u128{bits(a)} - bits(b) - carry;
  } else {
    const u64 product =
        Kind == chain::multiply_high ? high_half(a, b) : to_register(a) * to_register(b);
    exact = u128{bits(product)} + in.get<bits>(self.operands[3]) + carry;
  }
  in.set(self.operands[0], static_cast<u64>(exact));
  in.set(self.operands[5], exact >> bits_of<T> != 0);
  return &self + 1;
}

template <class T>
handler decode_chain(statement& it, bool carries_in, bool carries_out) {
  const bool multiplies = it.opcode.starts_with("mad");
  if (!multiplies) it.append(0);
  it.expect_operands(4);
  it.operands.push_back({carries_in ? carry_slot : zero_slot});
  it.operands.push_back({carries_out ? carry_slot : sink_slot});
  if (it.opcode.starts_with("add")) return with_carry<T, chain::add>;
  if (it.opcode.starts_with("sub")) return with_carry<T, chain::subtract>;
  if (multiplies && it.take("lo")) return with_carry<T, chain::multiply_low>;
  if (multiplies && it.take("hi")) return with_carry<T, chain::multiply_high>;
  it.unknown();
}

template <class T>
handler decode_product(statement& it) {
  if (it.opcode.starts_with("mul")) it.append(0);
  if (it.opcode.ends_with("24")) {
    const int half = it.take_one_of({"lo", "hi"});
    if (half < 0) it.unknown();
    it.append(16 * half);
    return it.computes([](u32 a, u32 b, u64 c, int shift) {
      const auto low_24 = [](u32 value) {
        return to_register(static_cast<T>(static_cast<T>(value << 8) >> 8));
      };
      return (low_24(a) * low_24(b) >> shift) + c;
    });
  }
  if (it.take("lo")) return it.computes([](u64 a, u64 b, u64 c) { return a * b + c; });
  if (it.take("hi")) return it.computes([](T a, T b, u64 c) { return high_half(a, b) + c; });
  if (!it.take("wide")) it.unknown();
  return it.computes([](T a, T b, u64 c) { return to_register(a) * to_register(b) + c; });
}

// PTX leaves a division by zero unspecified, and does not trap.
template <class T>
handler decode_division(statement& it) {
  if (it.opcode == "div") {
    return it.computes([](T a, T b) {
      if (std::is_signed_v<T> && b == T(-1)) return 0 - to_register(a);
      return b == 0 ? ~u64{0} : to_register(a / b);
    });
  }
  return it.computes([](T a, T b) {
    if (std::is_signed_v<T> && b == T(-1)) return u64{0};
    return b == 0 ? ~u64{0} : to_register(a % b);
  });
}

template <class T>
handler decode_as(statement& it) {
  const std::string_view name = it.opcode;
  const bool carries_in = name.ends_with('c');
  const bool carries_out = it.take("cc");
  if (carries_in || carries_out) return decode_chain<T>(it, carries_in, carries_out);
  if (name.starts_with("mul") || name.starts_with("mad")) return decode_product<T>(it);
  if (name == "div" || name == "rem") return decode_division<T>(it);
  if (name == "add" && it.take("sat"))
    return it.computes([](s32 a, s32 b) { return saturated(s64{a} + b); });
  if (name == "sub" && it.take("sat"))
    return it.computes([](s32 a, s32 b) { return saturated(s64{a} - b); });
  if (name == "add") return it.computes([](u64 a, u64 b) { return a + b; });
  if (name == "sub") return it.computes([](u64 a, u64 b) { return a - b; });
  if (name == "neg") return it.computes([](u64 a) { return 0 - a; });
  if (name == "abs")
    return it.computes([](T a) { return a > 0 ? to_register(a) : 0 - to_register(a); });
  if (name == "min") return it.computes([](T a, T b) { return std::min(a, b); });
  if (name == "max") return it.computes([](T a, T b) { return std::max(a, b); });
  return it.computes([](T a, T b, u64 c) {
    return to_register(std::max(a, b)) - to_register(std::min(a, b)) + c;
  });
}

}  // namespace

handler decode_integer(statement& it) {
  constexpr std::string_view opcodes[] = {"add", "addc",  "sub",  "subc", "mul", "mul24",
                                          "mad", "mad24", "madc", "div",  "rem", "neg",
                                          "abs", "min",   "max",  "sad"};
  if (std::ranges::count(opcodes, it.opcode) == 0) return nullptr;
  return with_integer(it.take_type(), [&]<class T>(T) { return decode_as<T>(it); });
}

}  // namespace ptx
