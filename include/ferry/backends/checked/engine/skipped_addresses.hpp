// Marks the host addresses in an object image's skipped fields. Each gets its upper bits set, so
// that sizes and comparisons keep their values, and a kernel that follows one is caught crashing.
#pragma once

#include <cstdint>
#include <ferry/core/compiler/compiled.hpp>
#include <ferry/core/system/pages.hpp>

namespace ferry::detail::checked {

// Addresses with these bits belong to the operating system.
inline constexpr std::uintptr_t skipped_bits = ~(UINTPTR_MAX >> 17);

// True if the word is an address in this process's memory, or just past some, or has those bits
// already. Numbers that programs count with are smaller.
FERRY_DETAIL_RARE inline bool is_mapped_address(std::uintptr_t word) {
  if ((word & skipped_bits) == skipped_bits) word &= ~skipped_bits;
  if (word >> 40 == 0 || word >> 48 != 0) return false;
  return is_mapped(word) || is_mapped(word - 1);
}

}  // namespace ferry::detail::checked
