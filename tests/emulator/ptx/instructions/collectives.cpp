// Barriers, and the instructions that a warp executes together.
#include <algorithm>
#include <functional>

#include "../execution/block.hpp"
#include "../parsing/statement.hpp"

namespace ptx {
namespace {

// From `d{|p}, a, ..., mask` to the places that block.hpp names.
handler as_warp_instruction(statement& it, std::size_t sources) {
  if (it.first_width == 1) it.insert(predicate_result_operand, {sink_slot});
  it.expect_operands(3 + sources);
  while (it.operands.size() <= lanes_operand) it.insert(it.operands.size() - 1, {});
  return [](const instruction& self, thread& in) { return in.home->wait_for_warp(in, self); };
}

enum class direction { up, down, butterfly, index };

template <direction Way>
void shuffle(const instruction& self, thread& in, const warp_values& all) {
  const auto lane = static_cast<int>(in.lane());
  const int distance = in.get<int>(self.operands[3]) & 31;
  const int clamp = in.get<int>(self.operands[4]) & 31;
  const int segment = in.get<int>(self.operands[4]) >> 8 & 31;
  const int bound = (lane & segment) | (clamp & ~segment);
  const int wanted = Way == direction::up          ? lane - distance
                     : Way == direction::down      ? lane + distance
                     : Way == direction::butterfly ? lane ^ distance
                                                   : (lane & segment) | (distance & ~segment);
  const bool in_range = Way == direction::up ? wanted >= bound : wanted <= bound;
  const auto source = static_cast<u32>(in_range ? wanted : lane);
  in.set(self.operands[result_operand], all.has(source) ? all.values[source] : 0xCDCDCDCD);
  in.set(self.operands[predicate_result_operand], in_range);
}

template <class Test>
u32 lanes_where(const warp_values& all, const Test& test) {
  u32 found = 0;
  for (u32 lane = 0; lane < warp_lanes; ++lane) found |= u32{test(all.values[lane])} << lane;
  return found & all.lanes;
}

enum class ballot { all, any, uniform, lanes };

template <ballot Kind>
void vote(const instruction& self, thread& in, const warp_values& all) {
  const u32 ayes = lanes_where(all, from_register<bool>);
  in.set(self.operands[result_operand], Kind == ballot::all   ? u32{ayes == all.lanes}
                                        : Kind == ballot::any ? u32{ayes != 0}
                                        : Kind == ballot::uniform
                                            ? u32{ayes == 0 || ayes == all.lanes}
                                            : ayes);
}

template <class T, bool All>
void match(const instruction& self, thread& in, const warp_values& all) {
  const T own = from_register<T>(all.values[in.lane()]);
  const u32 same = lanes_where(all, [&](u64 value) { return from_register<T>(value) == own; });
  in.set(self.operands[result_operand], !All || same == all.lanes ? same : 0);
  in.set(self.operands[predicate_result_operand], same == all.lanes);
}

template <class T, class Op>
void reduce(const instruction& self, thread& in, const warp_values& all) {
  T total = from_register<T>(all.values[in.lane()]);
  for (u32 lane = 0; lane < warp_lanes; ++lane) {
    if (all.has(lane) && lane != in.lane()) total = Op{}(total, from_register<T>(all.values[lane]));
  }
  in.set(self.operands[result_operand], total);
}

template <class T>
struct smaller {
  T operator()(T a, T b) const { return std::min(a, b); }
};
template <class T>
struct larger {
  T operator()(T a, T b) const { return std::max(a, b); }
};

enum class tally { count, all, any };

template <tally Kind>
void count_predicates(const instruction& self, thread& in, const warp_values& counts) {
  const u64 ayes = counts.values[0];
  in.set(
      self.operands[result_operand],
      Kind == tally::count ? ayes : u64{Kind == tally::all ? ayes == counts.values[1] : ayes != 0});
}

using completion = decltype(instruction::complete);

void choose(statement& it, std::initializer_list<std::string_view> names,
            std::initializer_list<completion> completions) {
  const int chosen = it.take_one_of(names);
  if (chosen < 0) it.unknown();
  it.made.complete = std::data(completions)[chosen];
}

handler decode_barrier(statement& it) {
  if (it.take("warp")) {
    it.take("sync");
    it.expect_operands(1);
    it.first_width = 1;
    it.insert(result_operand, {sink_slot});
    return as_warp_instruction(it, 0);
  }
  const bool aligned = it.take("aligned") || it.opcode == "bar";
  it.take("cta");
  if (it.take("red")) {
    it.expect_operands(3);
    it.take_type();
    choose(it, {"popc", "and", "or"},
           {count_predicates<tally::count>, count_predicates<tally::all>,
            count_predicates<tally::any>});
  } else {
    if (!it.take("sync")) it.unknown();
    it.expect_operands(1);
  }
  if (aligned) {
    return
        [](const instruction& self, thread& in) { return in.home->wait_for_block(in, self, true); };
  }
  return
      [](const instruction& self, thread& in) { return in.home->wait_for_block(in, self, false); };
}

}  // namespace

handler decode_collective(statement& it) {
  if (it.opcode == "bar" || it.opcode == "barrier") return decode_barrier(it);
  if (it.opcode == "activemask" && it.take("b32")) {
    // Nothing promises that a warp is converged, and here it never is.
    return [](const instruction& self, thread& in) {
      in.set(self.operands[0], 1U << in.lane());
      return &self + 1;
    };
  }
  if (it.opcode != "shfl" && it.opcode != "vote" && it.opcode != "match" && it.opcode != "redux") {
    return nullptr;
  }
  if (!it.take("sync")) it.unknown();
  const type given = it.take_type();
  if (it.opcode == "shfl") {
    choose(it, {"up", "down", "bfly", "idx"},
           {shuffle<direction::up>, shuffle<direction::down>, shuffle<direction::butterfly>,
            shuffle<direction::index>});
    return as_warp_instruction(it, 3);
  }
  if (it.opcode == "vote") {
    choose(it, {"all", "any", "uni", "ballot"},
           {vote<ballot::all>, vote<ballot::any>, vote<ballot::uniform>, vote<ballot::lanes>});
  } else if (it.opcode == "match" && given.bytes == 8) {
    choose(it, {"any", "all"}, {match<u64, false>, match<u64, true>});
  } else if (it.opcode == "match") {
    choose(it, {"any", "all"}, {match<u32, false>, match<u32, true>});
  } else if (given.is_float()) {
    it.unknown();
  } else {
    const bool is_signed = given.kind == 's';
    choose(it, {"add", "and", "or", "xor", "min", "max"},
           {reduce<u32, std::plus<>>, reduce<u32, std::bit_and<>>, reduce<u32, std::bit_or<>>,
            reduce<u32, std::bit_xor<>>,
            is_signed ? reduce<s32, smaller<s32>> : reduce<u32, smaller<u32>>,
            is_signed ? reduce<s32, larger<s32>> : reduce<u32, larger<u32>>});
  }
  return as_warp_instruction(it, 1);
}

}  // namespace ptx
