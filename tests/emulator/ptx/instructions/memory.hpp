// From an address in any state space to the bytes, with every check on the way.
#pragma once

#include "../execution/block.hpp"
#include "../fault.hpp"

namespace ptx {

// Every access in PTX is aligned to its size. Throws `fault`.
inline std::byte* reach(const instruction& self, thread& in, space where, u64 address,
                        std::size_t bytes, use kind, bool atomic = false) {
  if (where == space::generic) {
    const u64 window = address >> window_shift;
    const bool inner = window >= u64(space::shared) && window <= u64(space::parameter);
    where = inner ? static_cast<space>(window) : space::global;
    address -= window_of(where);
  }
  if ((address & (bytes - 1)) != 0) {
    fail("misaligned: ", bytes, " bytes at an address that is ", address & (bytes - 1),
         " past a multiple");
  }
  grid& whole = in.home->whole;
  if (where == space::global) {
    std::byte* const found = whole.memory.reach(address, bytes, kind, self.last_allocation);
    if (whole.shape.sectors != nullptr) {
      in.home->requests.note(self, in.rank, whole.memory.start_of(self.last_allocation), address,
                             bytes);
    }
    return found;
  }
  // The other spaces are small, and their addresses may be kept in 32 bits.
  const auto offset = static_cast<u32>(address);
  if (where == space::shared) {
    return in.home->shared.reach(offset, bytes, in.rank, kind == use::write, atomic);
  }
  if (where == space::local) {
    if (offset + bytes > in.local_bytes)
      fail("out of range: the address is beyond the thread's stack");
    return &in.local_memory[offset];
  }
  if (kind == use::write) fail("a write to a kernel's parameters");
  if (offset + bytes > whole.shape.parameters.size()) {
    fail("out of range: the address is beyond the kernel's parameters");
  }
  return const_cast<std::byte*>(&whole.shape.parameters[offset]);
}

}  // namespace ptx
