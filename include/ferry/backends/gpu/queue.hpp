// One in-order queue on a device: a stream and what goes with it.
#pragma once

#include <atomic>
#include <cstdint>
#include <ferry/backends/gpu/handles.hpp>
#include <ferry/backends/gpu/staging.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace ferry::detail::FERRY_DETAIL_GPU {

using name_function = std::string_view (*)();

struct queue : std::enable_shared_from_this<queue> {
  explicit queue(owned_stream own) : owned(std::move(own)), stream(owned.get()) {}
  explicit queue(stream_handle borrowed) : stream(borrowed) {}

  owned_stream owned;  // null for a caller's stream
  stream_handle stream;
  staging transfers{stream};
  std::atomic<std::uint64_t> launches{0};
  std::atomic<name_function> last_kernel{nullptr};

  // Under the device's mutex:
  owned_event marker = new_event();
  std::uint64_t finished_launches = 0;
  std::optional<std::string> fault;  // for the next call that waits
};

}  // namespace ferry::detail::FERRY_DETAIL_GPU
