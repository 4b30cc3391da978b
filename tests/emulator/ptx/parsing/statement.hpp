// One parsed instruction, on its way to a handler.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "../execution/thread.hpp"
#include "../fault.hpp"
#include "program.hpp"

namespace ptx {

// A decoder takes the modifiers that it honours. One that is left over makes the whole unknown.
struct statement {
  std::string_view opcode;
  std::vector<std::string_view> modifiers;
  std::vector<operand> operands;      // the elements of "{a, b}" and of "a|b" each count
  std::size_t first_width = 0;        // the number of them in the first place
  bool parameters_are_local = false;  // `.param` here means the function's frame
  instruction& made;
  program& owner;

  bool take(std::string_view name) {
    const auto found = std::find(modifiers.begin(), modifiers.end(), name);
    if (found == modifiers.end()) return false;
    modifiers.erase(found);
    return true;
  }

  // The position in the list of the one that was taken, or -1.
  int take_one_of(std::initializer_list<std::string_view> names) {
    int position = 0;
    for (const std::string_view name : names) {
      if (take(name)) return position;
      ++position;
    }
    return -1;
  }

  // The first that is left.
  type take_type() {
    for (const std::string_view name : modifiers) {
      if (const auto found = type_named(name)) return take(name), *found;
    }
    unknown();
  }

  bool has_float_type() const {
    return std::ranges::any_of(modifiers, [](auto name) { return name == "f32" || name == "f64"; });
  }

  // Hands the handler a setting, as its last operand.
  template <class T>
  void append(T setting) {
    operands.push_back({zero_slot, static_cast<u64>(setting)});
  }

  void insert(std::size_t position, operand added) {
    operands.insert(operands.begin() + static_cast<std::ptrdiff_t>(position), added);
  }

  void expect_operands(std::size_t count) const {
    if (operands.size() != count) unknown();
  }

  [[noreturn]] void unknown() const { fail("unknown instruction: ", made.text); }

  // A handler that stores f(the other operands) in the first.
  template <class F>
  handler computes(F /*stateless*/) const {
    return computes<F>(&F::operator());
  }

 private:
  template <class F, class Result, class... Source>
  handler computes(Result (F::* /*call*/)(Source...) const) const {
    expect_operands(1 + sizeof...(Source));
    return apply<F, Source...>(std::index_sequence_for<Source...>{});
  }

  template <class F, class... Source, std::size_t... I>
  static handler apply(std::index_sequence<I...>) {
    return [](const instruction& self, thread& in) {
      in.set(self.operands[0], F{}(in.get<Source>(self.operands[I + 1])...));
      return &self + 1;
    };
  }
};

// Each returns null for an opcode that is not its own.
handler decode_integer(statement& it);
handler decode_bits(statement& it);
handler decode_float(statement& it);
handler decode_comparison(statement& it);
handler decode_conversion(statement& it);
handler decode_memory(statement& it);
handler decode_control(statement& it);
handler decode_collective(statement& it);

// The operand that `mov` reads a register such as %tid.x through, if the name is one.
std::optional<u64> special_register(std::string_view name);
handler read_special_register();

// Its operands are the call_site and, for a call through a register, that register.
handler call_handler();
// For vprintf and the like. Null if the name is not one of them.
using library_function = u64 (*)(const instruction& call, thread& caller, const u64* arguments);
library_function find_library_function(std::string_view name);

}  // namespace ptx
