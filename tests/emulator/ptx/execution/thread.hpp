// The state of one emulated thread.
#pragma once

#include <array>
#include <vector>

#include "../parsing/program.hpp"

namespace ptx {

inline constexpr u32 warp_lanes = 32;

class block;

// What the lanes of one warp-wide instruction brought to it.
struct warp_values {
  u32 lanes = 0;
  std::array<u64, warp_lanes> values{};

  bool has(u32 lane) const { return (lanes >> lane & 1) != 0; }
};

struct thread {
  struct frame {
    const function* code;
    const instruction* call;  // in the caller
    std::size_t first_register;
    std::size_t start;              // in local memory
    std::size_t machine_stack = 0;  // that a GPU would have used for the calls up to this one
  };

  template <class T>
  T get(const operand& source) const {
    return from_register<T>(registers[source.slot] + source.constant);
  }
  template <class T>
  void set(const operand& destination, T value) {
    registers[destination.slot] = to_register(value);
  }

  void push_frame(const function& code, const instruction* call);
  void pop_frame();

  u32 lane() const { return rank % warp_lanes; }

  u64* registers = nullptr;           // of the innermost frame
  const instruction* next = nullptr;  // while suspended. At a barrier or the like, that instruction
  block* home = nullptr;
  u32 rank = 0;
  std::size_t local_bytes = 0;  // in use
  std::vector<frame> frames;
  std::vector<u64> register_stack;
  std::vector<std::byte> local_memory;
};

// What a constant operand points to: a label, a table or a call site.
template <class T>
const T* pointer_in(const operand& source) {
  return std::bit_cast<const T*>(source.constant);
}

}  // namespace ptx
