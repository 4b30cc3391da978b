// One in-order queue on a device: a stream and what goes with it.
#pragma once

#include <ferry/backends/fault_ledger.hpp>
#include <ferry/backends/gpu/handles.hpp>
#include <ferry/backends/gpu/staging.hpp>
#include <memory>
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

  // The device's mutex guards the rest.
  owned_event marker = new_event();
  fault_ledger ledger;
  name_function last_kernel = nullptr;
};

}  // namespace ferry::detail::FERRY_DETAIL_GPU
