// Writes many short runs of bytes to a GPU with one transfer and one kernel.
#pragma once

#include <cstddef>
#include <ferry/backends/bytes/moves.hpp>
#include <ferry/memory/blocks/block.hpp>
#include <span>

namespace ferry::detail {

// Writes the runs, or returns false if the block belongs to another kind of back end.
using scatter_function = bool (*)(const block& target, std::span<const byte_run> runs,
                                  std::span<const std::byte> staged);

template <class Backend>
bool scatter_on(const block& target, std::span<const byte_run> runs,
                std::span<const std::byte> staged) {
  const auto* const backend = static_cast<const Backend*>(target.backend_as(&type_key<Backend>));
  if (backend == nullptr) return false;
  const std::shared_ptr<block> memory =
      new_block(*backend, runs.size_bytes() + staged.size(), alignof(byte_run));
  std::byte* const bytes = memory->data() + runs.size_bytes();
  memory->write(memory->data(), runs.data(), runs.size_bytes());
  memory->write(bytes, staged.data(), staged.size());
  move_bytes(*backend, scatter_job{reinterpret_cast<const byte_run*>(memory->data()), bytes,
                                   std::ssize(runs)});
  return true;
}

}  // namespace ferry::detail
