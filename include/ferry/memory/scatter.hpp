// Writes many short runs of bytes to a GPU with one transfer and one kernel.
#pragma once

#include <cstddef>
#include <ferry/memory/block.hpp>
#include <span>
#include <string_view>

namespace ferry::detail {

struct byte_run {
  static constexpr std::size_t longest = 256;  // for one item

  std::byte* to;
  std::size_t offset;  // in the staged bytes
  std::size_t bytes;
};

// False if the block is another back end's.
using scatter_function = bool (*)(const block& target, std::span<const byte_run> runs,
                                  std::span<const std::byte> staged);

struct scatter_job {
  const byte_run* runs;
  const std::byte* staged;

  static std::string_view name() { return "copy"; }
  FERRY_FN void operator()(index_t i) const {
    const byte_run run = runs[i];
    for (std::size_t k = 0; k < run.bytes; ++k) run.to[k] = staged[run.offset + k];
  }
  void on_host(index_t i) const { (*this)(i); }
};

template <class Backend>
bool scatter_on(const block& target, std::span<const byte_run> runs,
                std::span<const std::byte> staged) {
  const auto* const backend = static_cast<const Backend*>(target.backend_as(&type_key<Backend>));
  if (backend == nullptr) return false;
  const std::shared_ptr<block> room =
      new_block(*backend, runs.size_bytes() + staged.size(), alignof(byte_run));
  std::byte* const bytes = room->data() + runs.size_bytes();
  room->write(room->data(), runs.data(), runs.size_bytes());
  room->write(bytes, staged.data(), staged.size());
  driver<Backend>{*backend}.run(
      std::ssize(runs), scatter_job{reinterpret_cast<const byte_run*>(room->data()), bytes}, {});
  return true;
}

}  // namespace ferry::detail
