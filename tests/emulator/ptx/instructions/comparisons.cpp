// `setp` and `set`, and the selections.
#include "rounding.hpp"

namespace ptx {
namespace {

// A comparison is the set of outcomes for which it holds.
enum outcome : u32 { less = 1, equal = 2, greater = 4, unordered = 8 };
// Beside those in the same operand: the truth table of the operation with a third operand.
constexpr int table_shift = 4;
constexpr int mode_shift = 8;

u32 take_comparison(statement& it) {
  constexpr u32 ordered[] = {equal, less | greater, less, less | equal, greater, greater | equal};
  if (const int i = it.take_one_of({"eq", "ne", "lt", "le", "gt", "ge"}); i >= 0) return ordered[i];
  if (const int i = it.take_one_of({"lo", "ls", "hi", "hs"}); i >= 0) return ordered[i + 2];
  if (const int i = it.take_one_of({"equ", "neu", "ltu", "leu", "gtu", "geu"}); i >= 0) {
    return ordered[i] | unordered;
  }
  if (it.take("num")) return less | equal | greater;
  if (it.take("nan")) return unordered;
  it.unknown();
}

template <class T>
bool holds(T a, T b, u32 setting) {
  a = flushed_if(setting >> mode_shift, a);
  b = flushed_if(setting >> mode_shift, b);
  return (setting & (a < b ? less : a == b ? equal : a > b ? greater : unordered)) != 0;
}

bool combined(bool truth, bool other, u32 setting) {
  return (setting >> table_shift >> (2 * u32{truth} + u32{other}) & 1) != 0;
}

template <class T>
const instruction* set_both(const instruction& self, thread& in) {
  const auto setting = in.get<u32>(self.operands[5]);
  const bool truth = holds(in.get<T>(self.operands[2]), in.get<T>(self.operands[3]), setting);
  const bool other = in.get<bool>(self.operands[4]);
  in.set(self.operands[0], combined(truth, other, setting));
  in.set(self.operands[1], combined(!truth, other, setting));
  return &self + 1;
}

handler decode_set(statement& it) {
  const type result = it.opcode == "set" ? it.take_type() : type{'p', 1};
  const type given = it.take_type();
  constexpr u32 tables[] = {0b1100, 0b1000, 0b1110, 0b0110};
  const int operation = it.take_one_of({"and", "or", "xor"});
  const u32 setting = take_comparison(it) | tables[operation + 1] << table_shift |
                      (it.take("ftz") ? flushes << mode_shift : 0);
  return with_number(given, [&]<class T>(T) -> handler {
    if (result.kind == 'p' && operation < 0 && it.first_width == 1) {
      it.append(setting);
      return it.computes([](T a, T b, u32 setting) { return holds(a, b, setting); });
    }
    if (operation < 0) it.append(0);
    it.append(setting);
    if (result.kind == 'p') {
      if (it.first_width == 1) it.insert(1, {sink_slot});
      it.expect_operands(6);
      return set_both<T>;
    }
    it.append(result.is_float() ? to_register(1.0F) : UINT32_MAX);
    return it.computes([](T a, T b, bool other, u32 setting, u32 yes) {
      return combined(holds(a, b, setting), other, setting) ? yes : 0;
    });
  });
}

}  // namespace

handler decode_comparison(statement& it) {
  if (it.opcode == "setp" || it.opcode == "set") return decode_set(it);
  if (it.opcode == "selp") {
    it.take_type();
    return it.computes([](u64 a, u64 b, bool first) { return first ? a : b; });
  }
  if (it.opcode != "slct") return nullptr;
  it.take_type();
  if (it.take("s32")) return it.computes([](u64 a, u64 b, s32 c) { return c >= 0 ? a : b; });
  it.take("f32");
  return it.computes([](u64 a, u64 b, float c) { return c >= 0 ? a : b; });
}

}  // namespace ptx
