// Moves, loads, stores and atomics.
#include "memory.hpp"

#include <cstring>

#include "../../traffic.hpp"
#include "../parsing/statement.hpp"
#include "rounding.hpp"

namespace ptx {
namespace {

space take_space(statement& it) {
  if (it.take_one_of({"global", "const"}) >= 0) return space::global;
  if (it.take_one_of({"shared", "shared::cta"}) >= 0) return space::shared;
  if (it.take("local") || it.take("param::func")) return space::local;
  if (it.take("param::entry")) return space::parameter;
  if (it.take("param")) return it.parameters_are_local ? space::local : space::parameter;
  return space::generic;
}

// True for an access that other threads may use to communicate. Scopes and caches do not show here.
bool take_ordering(statement& it) {
  it.take_one_of({"cta", "gpu", "sys"});
  it.take_one_of({"weak", "ca", "cg", "cs", "lu", "cv", "wb", "wt"});
  std::erase_if(it.modifiers, [](std::string_view name) {
    return name != "L2::cache_hint" && (name.starts_with("L1::") || name.starts_with("L2::"));
  });
  return it.take_one_of({"volatile", "relaxed", "acquire", "release", "acq_rel"}) >= 0;
}

// How an `ld` or `st` works, kept in its last operand.
struct access_mode {
  space where;
  use kind;
  bool atomic;
  u8 unused[5]{};
};

template <class T, std::size_t Count>
const instruction* load(const instruction& self, thread& in) {
  const auto mode = std::bit_cast<access_mode>(self.operands[Count + 1].constant);
  T values[Count];
  std::memcpy(values,
              reach(self, in, mode.where, in.get<u64>(self.operands[Count]), sizeof(values),
                    mode.kind, mode.atomic),
              sizeof(values));
  for (std::size_t i = 0; i < Count; ++i) in.set(self.operands[i], values[i]);
  // The thread may be polling.
  return mode.atomic ? in.home->give_way(in, &self + 1) : &self + 1;
}

template <class T, std::size_t Count>
const instruction* store(const instruction& self, thread& in) {
  const auto mode = std::bit_cast<access_mode>(self.operands[Count + 1].constant);
  T values[Count];
  for (std::size_t i = 0; i < Count; ++i) values[i] = in.get<T>(self.operands[i + 1]);
  std::memcpy(reach(self, in, mode.where, in.get<u64>(self.operands[0]), sizeof(values), use::write,
                    mode.atomic),
              values, sizeof(values));
  return &self + 1;
}

handler decode_access(statement& it) {
  const space where = take_space(it);
  const bool atomic = take_ordering(it);
  const bool read_only = it.opcode == "ldu" || (it.opcode == "ld" && it.take("nc"));
  it.owner.has_read_only_loads |= read_only;
  const std::size_t count = std::size_t{1} << (it.take_one_of({"v2", "v4"}) + 1);
  const type given = it.take_type();
  it.expect_operands(count + 1);
  it.append(std::bit_cast<u64>(access_mode{where, read_only ? use::read_only : use::read, atomic}));
  if (it.opcode == "st") {
    return with_unsigned(given, [&]<class T>(T) -> handler {
      return count == 1 ? store<T, 1> : count == 2 ? store<T, 2> : store<T, 4>;
    });
  }
  return with_integer(given, [&]<class T>(T) -> handler {
    return count == 1 ? load<T, 1> : count == 2 ? load<T, 2> : load<T, 4>;
  });
}

enum class update {
  add,
  exchange,
  compare,
  minimum,
  maximum,
  increment,
  decrement,
  bit_and,
  bit_or,
  bit_xor
};

template <class T>
T updated(update kind, T old, T value, T replacement) {
  if constexpr (std::is_floating_point_v<T>) {
    return old + value;
  } else {
    switch (kind) {
      case update::add:
        return static_cast<T>(to_register(old) + to_register(value));
      case update::exchange:
        return value;
      case update::compare:
        return old == value ? replacement : old;
      case update::minimum:
        return std::min(old, value);
      case update::maximum:
        return std::max(old, value);
      case update::increment:
        return old >= value ? T{0} : static_cast<T>(old + 1);
      case update::decrement:
        return old == 0 || old > value ? value : static_cast<T>(old - 1);
      case update::bit_and:
        return static_cast<T>(old & value);
      case update::bit_or:
        return static_cast<T>(old | value);
      default:
        return static_cast<T>(old ^ value);
    }
  }
}

// The operands are the result, the address, two values, the space and the kind.
template <class T>
const instruction* update_atomically(const instruction& self, thread& in) {
  const auto where = in.get<space>(self.operands[4]);
  const u64 address = in.get<u64>(self.operands[1]);
  const auto is_in = [&](space inner) {
    return where == inner || (where == space::generic && address >> window_shift == u64(inner));
  };
  if (is_in(space::local)) fail("an atomic operation on local memory");
  std::byte* const bytes = reach(self, in, where, address, sizeof(T), use::write, true);
  if (in.get<update>(self.operands[5]) == update::compare) ++emulator::executed().compare_swaps;
  T old;
  std::memcpy(&old, bytes, sizeof(T));
  T value = updated(in.get<update>(self.operands[5]), old, in.get<T>(self.operands[2]),
                    in.get<T>(self.operands[3]));
  if constexpr (std::is_same_v<T, float>) {
    if (!is_in(space::shared)) value = flushed(flushed(old) + flushed(in.get<T>(self.operands[2])));
  }
  std::memcpy(bytes, &value, sizeof(T));
  in.set(self.operands[0], old);
  // Now and then, so that locks come free and a loop of compare-and-swap meets others.
  return in.home->whole.random() % 8 == 0 ? in.home->give_way(in, &self + 1) : &self + 1;
}

handler decode_atomic(statement& it) {
  const space where = take_space(it);
  take_ordering(it);
  const int kind =
      it.take_one_of({"add", "exch", "cas", "min", "max", "inc", "dec", "and", "or", "xor"});
  const type given = it.take_type();
  if (kind < 0 || (given.is_float() && kind != int(update::add))) it.unknown();
  if (it.opcode == "red") it.insert(0, {sink_slot});
  if (kind != int(update::compare)) it.append(0);
  it.expect_operands(4);
  it.append(where);
  it.append(kind);
  return with_number(given, []<class T>(T) -> handler { return update_atomically<T>; });
}

// `mov` between one register and two or four narrower ones, the lowest first.
handler decode_packing(statement& it, type whole) {
  const std::size_t parts = it.operands.size() - 1;
  if (whole.kind != 'b' || (parts != 2 && parts != 4)) it.unknown();
  const bool unpacks = it.first_width > 1;
  it.operands.resize(5);
  it.append(8 * whole.bytes / parts | parts << 8);
  if (unpacks) {
    return [](const instruction& self, thread& in) {
      const u64 bits = self.operands[5].constant & 0xFF;
      const u64 count = self.operands[5].constant >> 8;
      const u64 value = in.get<u64>(self.operands[count]);
      for (u64 i = 0; i < count; ++i) in.set(self.operands[i], value >> i * bits);
      return &self + 1;
    };
  }
  return it.computes([](u64 a, u64 b, u64 c, u64 d, u8 bits) {
    const u64 mask = (u64{1} << bits) - 1;
    const u64 low = (a & mask) | (b & mask) << bits;
    return bits == 32 ? low : low | (c & mask) << 2 * bits | (d & mask) << 3 * bits;
  });
}

}  // namespace

handler decode_memory(statement& it) {
  if (it.opcode == "ld" || it.opcode == "ldu" || it.opcode == "st") return decode_access(it);
  if (it.opcode == "atom" || it.opcode == "red") return decode_atomic(it);
  if (it.opcode == "mov") {
    const type given = it.take_type();
    return it.operands.size() == 2 ? it.computes([](u64 a) { return a; })
                                   : decode_packing(it, given);
  }
  if (it.opcode == "isspacep") {
    it.append(window_of(take_space(it)));
    return it.computes(
        [](u64 address, u64 window) { return address >> window_shift == window >> window_shift; });
  }
  if (it.opcode != "cvta") return nullptr;
  const bool to_generic = !it.take("to");
  const u64 window = window_of(take_space(it));
  if (!it.take("u64")) it.unknown();
  it.append(window);
  if (window != 0 && to_generic)
    return it.computes([](u32 offset, u64 start) { return start + offset; });
  return it.computes([](u64 address, u64 start) { return address - start; });
}

}  // namespace ptx
