// Moves the addresses in a block that has just been copied, so that they point into the copy. Like
// the jobs of moves.hpp, this one has no template parameters.
#pragma once

#include <cstdint>
#include <ferry/backends/kernel_support.hpp>
#include <ferry/core/backend/backend.hpp>
#include <string_view>

namespace ferry::detail {

// Each item takes one element of an array, and moves the addresses that the element holds.
struct relocation_job {
  static constexpr int most_addresses = 32;

  std::byte* elements;  // in the copy
  std::size_t element_size;
  index_t count;
  const std::byte* old_block;  // not a number, as a device may have addresses of its own
  std::size_t block_bytes;
  std::byte* new_block;
  unsigned* found_outside;  // becomes 1 if an address does not point into the old block
  int address_count = 0;
  std::uint32_t offsets[most_addresses] = {};  // of the addresses in an element

  static std::string_view name() { return "copy"; }
  FERRY_FN void operator()(index_t i) const {
    std::byte* const element = elements + static_cast<std::size_t>(i) * element_size;
    for (int k = 0; k < address_count; ++k) {
      void*& address = *reinterpret_cast<void**>(element + offsets[k]);
      const std::uintptr_t offset =
          reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(old_block);
      if (offset < block_bytes) {
        address = new_block + offset;
      } else if (address != nullptr) {
        relaxed_store(found_outside, 1U);
      }
    }
  }
  void on_host(index_t i) const { (*this)(i); }
};

template <class Backend>
void move_bytes(const Backend& backend, const relocation_job& job) {
  const driver<Backend> device{backend};
  if constexpr (is_chosen_at_run_time<Backend>) {
    device.erased().move_bytes(job);
  } else if constexpr (access_of<Backend>::checks) {
    device.wait();  // The checked back end would take the job's raw pointers for a kernel's bug.
    for (index_t i = 0; i < job.count; ++i) job(i);
  } else {
    device.run(job.count, job, {});
  }
}

}  // namespace ferry::detail
