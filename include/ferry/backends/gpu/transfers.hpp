// Moves bytes between the host and a device: directly if the host's pages are locked, else staged.
#pragma once

#include <cstddef>
#include <ferry/backends/gpu/device.hpp>

namespace ferry::detail::FERRY_DETAIL_GPU {

// Below this size, staging costs less than asking the runtime and then waiting for the copy.
inline constexpr std::size_t direct_from = std::size_t{256} << 10;

inline bool worth_copying_directly(const void* host, std::size_t bytes) {
  if (bytes < direct_from) return false;
  const auto* const first = static_cast<const std::byte*>(host);
  for (const std::byte* end : {first, first + bytes - 1}) {
    bool pinned = false;
    get_is_pinned(pinned, end).check();
    if (!pinned) return false;
  }
  return true;
}

// Both ends of a range can be locked without its being one locked range. The runtime may refuse
// such a copy, which is then staged.
inline bool accepted(status copy) {
  if (!copy.bad_argument()) copy.check();
  return copy.ok();
}

// The caller's memory must be out of use when a transfer ends, even if it ends by throwing.
inline void finish_direct_copy(const active_queue& on) {
  const status waited = wait_for_stream(on.target.stream);
  if (!waited.ok()) wait_for_stream(on.target.stream).drop();
  waited.check();
}

inline void upload(const active_queue& on, void* to, const void* from, std::size_t bytes) {
  if (worth_copying_directly(from, bytes) &&
      accepted(copy_to_device(to, from, bytes, on.target.stream))) {
    return finish_direct_copy(on);
  }
  on.target.transfers.upload(static_cast<std::byte*>(to), static_cast<const std::byte*>(from),
                             bytes);
}

inline void download(const active_queue& on, void* to, const void* from, std::size_t bytes) {
  const auto wait = [&] { on.owner.wait(on.target); };
  if (bytes == 0) return wait();
  if (worth_copying_directly(to, bytes)) {
    wait();  // so that a fault leaves the destination as it was
    if (accepted(copy_to_host(to, from, bytes, on.target.stream))) return finish_direct_copy(on);
  }
  on.target.transfers.download(static_cast<std::byte*>(to), static_cast<const std::byte*>(from),
                               bytes, wait);
}

using scratch = device_scratch<const device_queue>;

}  // namespace ferry::detail::FERRY_DETAIL_GPU
