// A kernel and the functions that it calls, decoded for execution.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <string_view>
#include <vector>

#include "module.hpp"

namespace ptx {

// Registers that every function has.
enum : u32 { zero_slot, sink_slot, frame_slot, carry_slot, first_free_slot };

// A register plus a constant, which covers immediates, addresses, and with 1 a negated predicate.
struct operand {
  u32 slot = zero_slot;
  u64 constant = 0;
};

struct instruction;
struct thread;
struct warp_values;

// Returns the next instruction, or null if the thread has suspended itself.
using handler = const instruction* (*)(const instruction&, thread&);

struct instruction {
  handler run = nullptr;
  operand guard{zero_slot, 1};
  std::array<operand, 6> operands;
  // For an instruction that a warp executes together: the part after all its lanes have come.
  void (*complete)(const instruction&, thread&, const warp_values&) = nullptr;
  mutable std::size_t last_allocation = 0;  // where to look first for a global address
  std::string_view text;
};

// Bytes at an offset: in a function's frame, among a kernel's parameters, or in shared memory.
struct extent {
  std::size_t offset = 0;
  std::size_t bytes = 0;
};

struct function;

struct call_site {
  const routine* target = nullptr;  // null for a call through a register
  std::vector<extent> results;
  std::vector<extent> arguments;
};

// A frame lies in local memory, and holds the `.param` variables too, except a kernel's own.
struct function {
  bool is_whole = false;  // false while it is being decoded
  std::vector<instruction> code;
  u32 registers = first_free_slot;
  std::size_t frame_bytes = 0;
  std::size_t frame_alignment = 16;
  std::vector<extent> results;
  std::vector<extent> parameters;
  std::deque<call_site> calls;
  std::deque<std::vector<const instruction*>> jump_tables;
};

// What the machine code of a kernel takes, which PTX does not show.
struct resources {
  u32 registers = 0;
  std::map<const routine*, std::size_t> frame_bytes;

  // An inlined function has none.
  std::size_t frame_of(const routine& function) const {
    const auto found = frame_bytes.find(&function);
    return found == frame_bytes.end() ? 0 : found->second;
  }

  // Each quarter of a multiprocessor has 16,384 registers, and a warp takes them in eights.
  u32 most_threads() const { return 16384 / ((registers + 7) / 8 * 8 * 32) * 4 * 32; }
};

// Shared memory has a layout for each kernel, so kernels do not share decoded functions.
class program {
 public:
  // Where the shared memory that a launch sizes begins.
  static constexpr std::size_t launch_shared_offset = 1 << 20;

  program(module& source, const routine& kernel)
      : source(source), kernel(kernel), entry(decoded(kernel)) {}

  const function& decoded(const routine& wanted);
  std::size_t place_in_shared_memory(const variable& shared);
  std::size_t static_shared_bytes() const;

  module& source;
  const routine& kernel;
  std::map<const char*, extent> shared_variables;  // by where each is declared
  bool has_read_only_loads = false;
  bool may_recurse = false;

 private:
  std::map<const routine*, function> functions_;
  std::size_t shared_end_ = 1024;

 public:
  const function& entry;
};

inline std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

}  // namespace ptx
