// Logic, shifts and bit fields.
#include <algorithm>
#include <bit>

#include "../parsing/statement.hpp"

namespace ptx {
namespace {

u64 low_bits(u32 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

// Each selector is four bits: a byte of the eight, and whether to spread its sign instead.
u32 permute(u32 a, u32 b, u32 selectors) {
  const u64 bytes = u64{b} << 32 | a;
  u32 result = 0;
  for (int i = 0; i < 4; ++i, selectors >>= 4) {
    const auto byte = static_cast<u8>(bytes >> 8 * (selectors & 7));
    result |= ((selectors & 8) == 0 ? u32{byte} : byte >= 0x80 ? 0xFFU : 0U) << 8 * i;
  }
  return result;
}

u32 by_truth_table(u32 a, u32 b, u32 c, u32 table) {
  u32 result = 0;
  for (u32 row = 0; row < 8; ++row) {
    if ((table >> row & 1) != 0)
      result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  }
  return result;
}

template <class T>
u64 extract(T value, u8 position, u8 length) {
  constexpr u32 bits = 8 * sizeof(T);
  const u64 source = to_register(value);
  const u32 taken = position >= bits ? 0 : std::min<u32>(length, bits - position);
  const u64 field = taken == 0 ? 0 : source >> position & low_bits(taken);
  const bool negative = std::is_signed_v<T> && length > 0 &&
                        (source >> std::min<u32>(position + length - 1, bits - 1) & 1) != 0;
  return negative ? field | ~low_bits(taken) : field;
}

template <class T>
u32 find_top_bit(T value, bool as_shift) {
  using bits = std::make_unsigned_t<T>;
  const auto searched = static_cast<bits>(std::cmp_less(value, 0) ? ~value : value);
  if (searched == 0) return UINT32_MAX;
  const auto above = static_cast<u32>(std::countl_zero(searched));
  return as_shift ? above : static_cast<u32>(8 * sizeof(T)) - 1 - above;
}

// For the instructions with .clamp or .wrap, whose last operand says which.
u32 limited(u32 amount, bool clamps) { return clamps ? std::min(amount, 32U) : amount & 31; }

handler decode_limited(statement& it, type given) {
  const int clamps = it.take_one_of({"wrap", "clamp"});
  if (clamps < 0 || given.bytes != 4) it.unknown();
  it.append(clamps);
  if (it.opcode == "bmsk") {
    return it.computes([](u32 position, u32 length, bool clamps) {
      return low_bits(limited(length, clamps)) << limited(position, clamps);
    });
  }
  if (it.opcode == "szext" && given.kind == 's') {
    return it.computes(
        [](s32 a, u32 length, bool clamps) { return extract(a, 0, u8(limited(length, clamps))); });
  }
  if (it.opcode == "szext") {
    return it.computes(
        [](u32 a, u32 length, bool clamps) { return a & low_bits(limited(length, clamps)); });
  }
  if (it.take("l")) {
    return it.computes([](u32 low, u32 high, u32 count, bool clamps) {
      return (u64{high} << 32 | low) << limited(count, clamps) >> 32;
    });
  }
  it.take("r");
  return it.computes([](u32 low, u32 high, u32 count, bool clamps) {
    return (u64{high} << 32 | low) >> limited(count, clamps);
  });
}

template <class T>
handler decode_as(statement& it) {
  using bits = std::make_unsigned_t<T>;
  const std::string_view name = it.opcode;
  if (name == "shr") {
    return it.computes([](T a, u32 count) {
      if constexpr (std::is_signed_v<T>) return to_register(s64{a} >> std::min(count, 63U));
      return count >= 64 ? 0 : to_register(a) >> count;
    });
  }
  if (name == "cnot") return it.computes([](T a) { return u32{a == 0}; });
  if (name == "popc") return it.computes([](bits a) { return std::popcount(a); });
  if (name == "clz") return it.computes([](bits a) { return std::countl_zero(a); });
  if (name == "bfe")
    return it.computes([](T a, u8 position, u8 length) { return extract(a, position, length); });
  if (name == "bfind") {
    it.append(it.take("shiftamt"));
    return it.computes([](T a, bool as_shift) { return find_top_bit(a, as_shift); });
  }
  if (name != "brev") return nullptr;
  return it.computes([](bits a) {
    u64 reversed = 0;
    for (std::size_t i = 0; i < 8 * sizeof(T); ++i) reversed = reversed << 1 | (a >> i & 1);
    return reversed;
  });
}

}  // namespace

handler decode_bits(statement& it) {
  const std::string_view name = it.opcode;
  const type given = it.take_type();
  if (name == "and") return it.computes([](u64 a, u64 b) { return a & b; });
  if (name == "or") return it.computes([](u64 a, u64 b) { return a | b; });
  if (name == "xor") return it.computes([](u64 a, u64 b) { return a ^ b; });
  if (name == "not") return it.computes([](u64 a) { return ~a; });
  if (name == "shl")
    return it.computes([](u64 a, u32 count) { return count >= 64 ? 0 : a << count; });
  if (name == "prmt") return it.computes([](u32 a, u32 b, u32 c) { return permute(a, b, c); });
  if (name == "lop3") {
    return it.computes(
        [](u32 a, u32 b, u32 c, u32 table) { return by_truth_table(a, b, c, table); });
  }
  if (name == "bfi") {
    return it.computes([](u64 field, u64 into, u8 position, u8 length) {
      if (position >= 64) return into;
      const u64 mask = low_bits(length) << position;
      return (into & ~mask) | (field << position & mask);
    });
  }
  if (name == "shf" || name == "bmsk" || name == "szext") return decode_limited(it, given);
  return with_integer(given, [&]<class T>(T) { return decode_as<T>(it); });
}

}  // namespace ptx
