// A copy between two queues or devices of one kind, which the host neither carries nor waits for.
#pragma once

#include <cstddef>
#include <ferry/core/backend/services.hpp>

namespace ferry::detail {

// The copy follows the work that both queues hold, and precedes what either is given later. Returns
// false, with nothing done, if the back end has no such copy.
template <class Backend>
bool copy_on_devices(const Backend& target, void* to, const Backend& source, const void* from,
                     std::size_t bytes) {
  const driver<Backend> device{target};
  if (target == source) return device.copy(to, from, bytes), true;
  if constexpr (is_chosen_at_run_time<Backend>) {
    return device.erased().copy_from(driver<Backend>{source}.erased(), to, from, bytes);
  } else if constexpr (std::is_empty_v<Backend>) {
    return false;
  } else {
    constexpr bool has_peers = requires { device.copy_from_peer(source, to, from, bytes); };
    const bool is_near = device.shares_memory_with(source);
    if (!is_near && !has_peers) return false;
    const services<Backend> writer{target};
    const services<Backend> reader{source};
    writer.order_after(reader.record());
    if (is_near) {
      device.copy(to, from, bytes);
    } else if constexpr (has_peers) {
      device.copy_from_peer(source, to, from, bytes);
    }
    try {
      reader.order_after(writer.record());
    } catch (...) {
      device.wait();  // or the source could be freed under the copy
      throw;
    }
    return true;
  }
}

}  // namespace ferry::detail
