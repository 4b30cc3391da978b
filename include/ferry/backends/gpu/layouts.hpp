// Asks the device how large its compiler has made some types.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <ferry/backends/gpu/launch.hpp>
#include <ferry/core/types/meta.hpp>

namespace ferry::detail::FERRY_DETAIL_GPU {

// In device code `sizeof` repeats the host's answer, but a pointer's step is the true size.
template <class... T>
__device__ void store_sizes(type_list<T...>, std::size_t* sizes) {
  const auto start = reinterpret_cast<std::size_t>(sizes);
  ((*sizes++ = reinterpret_cast<std::size_t>(reinterpret_cast<T*>(start) + 1) - start), ...);
}

template <class Survey>
__global__ void sizes_kernel(std::size_t* sizes) {
  store_sizes(typename Survey::types{}, sizes);
}

// Uses a stream of its own, so that it neither waits for a queue nor takes a queue's fault.
inline void run_sizes_kernel(const active_queue& on, void (*kernel)(std::size_t*),
                             std::size_t* sizes, std::size_t count) {
  const pinned_bytes results = new_pinned(count * sizeof(std::size_t));
  const owned_stream stream = new_stream();
  void* address = nullptr;
  get_device_address(address, results.get()).check();
  const status started =
      start_kernel(kernel, {1, 1}, stream.get(), static_cast<std::size_t*>(address));
  if (!started.ok()) started.raise(device_name(on.owner.ordinal));
  wait_for_stream(stream.get()).check();
  std::memcpy(sizes, results.get(), count * sizeof(std::size_t));
}

}  // namespace ferry::detail::FERRY_DETAIL_GPU
