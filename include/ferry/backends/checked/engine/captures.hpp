// Looks for host addresses among a lambda's captures and a class's private members, which no
// reflection can list.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ferry/backends/checked/engine/heap.hpp>
#include <ferry/backends/checked/engine/launch.hpp>
#include <ferry/core/compiler/padding.hpp>
#include <ferry/core/host/thread_state.hpp>
#include <ferry/core/system/pages.hpp>
#include <ferry/core/util/type_descriptor.hpp>

namespace ferry::detail::checked {

// True for an address in a page of the stack, the heap or the program that is in use now. Numbers
// that programs count with are smaller than these addresses.
inline bool is_host_address(std::uint64_t word) {
  return word >> 46 != 0 && word >> 48 == 0 && is_resident(word);
}

// An empty optional's payload may hold a stale address, yet is not padding. An optional's flag, or
// a variant's index, shows in the mask as one byte with padding after it.
inline bool may_hold_an_optional(const capture_list& captures) {
  for (std::size_t at = 0; at + 1 < captures.size; at += 2) {
    if (captures.mask[at] != captures.mask[at + 1]) return true;
  }
  return false;
}

// True if the captures hold a host address. Padding may hold a stale one, so where it cannot be
// told from values, only the addresses of views that view_of made are sought.
FERRY_DETAIL_RARE inline bool points_to_host(const capture_list& captures, heap& memory) {
  const auto [bytes, size, mask] = captures;
  const bool exact = mask != nullptr && !may_hold_an_optional(captures);
  for (std::size_t at = 0; at + sizeof(std::uintptr_t) <= size; at += sizeof(std::uintptr_t)) {
    if (mask != nullptr && std::memchr(mask + at, 0, sizeof(std::uintptr_t)) != nullptr) continue;
    std::uintptr_t word = 0;
    std::memcpy(&word, static_cast<const byte*>(bytes) + at, sizeof(word));
    // A pointer just past the end of an array is valid too.
    if (memory.around(word) != nullptr || memory.around(word - 1) != nullptr) continue;
    if (this_thread().views.cover(word) || (exact && is_host_address(word))) return true;
  }
  return false;
}

inline constexpr const char* hides_host_memory =
    "has a private member that points to host memory, which a GPU cannot reach. Hold a container "
    "or a span there, and give the class a ferry_adapt friend";

class hidden_pointer_finder final : part_visitor {
 public:
  // Returns the first part of the object with a private pointer to host memory, or null.
  FERRY_DETAIL_RARE static const void* find(const void* object, const type_descriptor& type,
                                            heap& memory) {
    hidden_pointer_finder finder(memory);
    finder.part({}, object, type);
    return finder.found_;
  }

 private:
  explicit hidden_pointer_finder(heap& memory) : memory_(memory) {}

  FERRY_DETAIL_RARE void part(step /*taken*/, const void* object,
                              const type_descriptor& type) override {
    if (!type.may_hide_pointers || found_ != nullptr) return;
    if (type.value_mask == nullptr) return type.open(object, *this);
    if (points_to_host({object, type.size, type.value_mask()}, memory_)) found_ = object;
  }

  heap& memory_;
  const void* found_ = nullptr;
};

}  // namespace ferry::detail::checked
