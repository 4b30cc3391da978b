// Owners for the runtime's resources, and for the calling thread's current device.
#pragma once

#include <cstddef>
#include <ferry/backends/gpu/vendor.hpp>
#include <memory>
#include <string>
#include <type_traits>

namespace ferry::detail::FERRY_DETAIL_GPU {

// Makes a device current, and then restores the one that the thread's own GPU code relies on.
// A process's only device is always current.
class device_scope {
 public:
  explicit device_scope(int ordinal, bool is_only_device = false) : ordinal_(ordinal) {
    if (!is_only_device) get_device(previous_).check();
    if (previous_ != ordinal_) set_device(ordinal_).check();
  }
  device_scope(const device_scope&) = delete;
  device_scope& operator=(const device_scope&) = delete;
  ~device_scope() {
    if (previous_ != ordinal_) set_device(previous_).drop();
  }

 private:
  int ordinal_;
  int previous_ = 0;
};

template <auto Destroy>
struct destroyer {
  template <class Handle>
  void operator()(Handle handle) const {
    Destroy(handle).drop();
  }
};

template <class Handle, auto Destroy>
using owner = std::unique_ptr<std::remove_pointer_t<Handle>, destroyer<Destroy>>;

using owned_stream = owner<stream_handle, destroy_stream>;
using owned_event = owner<event_handle, destroy_event>;
using owned_pool = owner<pool_handle, destroy_pool>;
using pinned_bytes = owner<std::byte*, free_pinned>;

// Streams, events and pinned memory belong to the device that is current when they are made.

inline owned_stream new_main_stream() {
  stream_handle stream{};
  create_main_stream(stream).check();
  return owned_stream(stream);
}

inline owned_stream new_stream(int priority = 0) {
  stream_handle stream{};
  create_stream(stream, priority).check();
  return owned_stream(stream);
}

inline owned_event new_event(bool timed = false) {
  event_handle event{};
  create_event(event, timed).check();
  return owned_event(event);
}

inline pinned_bytes new_pinned(std::size_t bytes) {
  void* data = nullptr;
  const status result = allocate_pinned(data, bytes);
  if (!result.ok()) result.raise("cannot page-lock " + std::to_string(bytes) + " bytes");
  return pinned_bytes(static_cast<std::byte*>(data));
}

// Ferry has its own pool, so that its settings do not affect the program's cudaMallocAsync.
inline owned_pool new_pool(int ordinal) {
  pool_handle handle{};
  create_pool(handle, ordinal).check();
  owned_pool pool(handle);
  keep_freed_memory(handle).check();
  return pool;
}

}  // namespace ferry::detail::FERRY_DETAIL_GPU
