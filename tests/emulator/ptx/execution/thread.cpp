#include "thread.hpp"

#include <algorithm>

#include "../fault.hpp"

namespace ptx {

void thread::push_frame(const function& code, const instruction* call) {
  constexpr std::size_t most_frames = 10000;
  if (frames.size() == most_frames) fail("the stack overflows");
  const std::size_t first =
      frames.empty() ? 0 : frames.back().first_register + frames.back().code->registers;
  const std::size_t start = round_up(frames.empty() ? 0 : local_bytes, code.frame_alignment);
  frames.push_back({&code, call, first, start});
  local_bytes = start + code.frame_bytes;
  // Both keep what an earlier thread left in them, as on a GPU.
  if (register_stack.size() < first + code.registers) {
    register_stack.resize(first + code.registers, 0xCDCDCDCDCDCDCDCD);
  }
  if (local_memory.size() < local_bytes) local_memory.resize(local_bytes, std::byte{0xCD});
  registers = &register_stack[first];
  registers[zero_slot] = 0;
  registers[frame_slot] = start;
}

void thread::pop_frame() {
  frames.pop_back();
  registers = &register_stack[frames.back().first_register];
  local_bytes = frames.back().start + frames.back().code->frame_bytes;
}

}  // namespace ptx
