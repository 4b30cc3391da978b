// The driver of the CUDA and HIP back ends: device memory, and kernels in the order of a stream.
#pragma once

#include <array>
#include <cstddef>
#include <ferry/backends/gpu/groups.hpp>
#include <ferry/backends/gpu/launch.hpp>
#include <ferry/backends/gpu/ranges.hpp>
#include <ferry/backends/kernel_support.hpp>
#include <ferry/core/backend/backend.hpp>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#if defined(__NVCC__)
#include <ferry/backends/gpu/layouts.hpp>
#endif

namespace ferry::detail {

template <>
struct driver<gpu::backend> {
  using access = gpu::view_access;
  static constexpr bool std_complex_works = false;
#if !defined(FERRY_DETAIL_CUDA_STAND_IN) && !defined(FERRY_DETAIL_HIP_STAND_IN)
  static constexpr bool has_device_compiler = true;
#endif

  gpu::backend backend;

  static std::vector<gpu::backend> available() {
    int count = 0;
    if (!gpu::count_devices(count).ok()) return {};
    std::vector<gpu::backend> found;
    found.reserve(static_cast<std::size_t>(count));
    for (int ordinal = 0; ordinal < count; ++ordinal) found.emplace_back(ordinal);
    return found;
  }

  gpu::active_queue activate() const { return {backend.ordinal_, backend.queue_.get()}; }

  void* allocate(std::size_t bytes, std::size_t alignment) const {
    return activate().owner.allocate(bytes, alignment);
  }
  void release(void* data, std::size_t bytes, std::size_t alignment) const noexcept {
    gpu::open_device(backend.ordinal_).release(data, bytes, alignment);
  }
  void* allocate_temporary(std::size_t bytes, std::size_t alignment) const {
    return gpu::device_queue(backend.ordinal_, backend.queue_.get()).allocate(bytes, alignment);
  }
  void release_temporary(void* data, std::size_t bytes, std::size_t alignment) const noexcept {
    gpu::device_queue(backend.ordinal_, backend.queue_.get()).release(data, bytes, alignment);
  }
  void upload(void* to, const void* from, std::size_t bytes) const {
    gpu::upload(activate(), to, from, bytes);
  }
  void download(void* to, const void* from, std::size_t bytes) const {
    gpu::download(activate(), to, from, bytes);
  }
  void copy(void* to, const void* from, std::size_t bytes) const {
    const gpu::active_queue on = activate();
    if (bytes > 0 && to != from) gpu::copy_on_device(to, from, bytes, on.target.stream).check();
  }
  void copy_from_peer(const gpu::backend& source, void* to, const void* from,
                      std::size_t bytes) const {
    const gpu::active_queue on = activate();
    gpu::copy_between_devices(to, backend.ordinal_, from, source.ordinal_, bytes, on.target.stream)
        .check();
  }

  void wait() const {
    const gpu::active_queue on = activate();
    on.owner.wait(on.target);
  }
  bool shares_memory_with(const gpu::backend& other) const {
    return backend.ordinal_ == other.ordinal_;
  }

  counters& totals() const { return gpu::open_device(backend.ordinal_).totals; }

  template <class Job>
  void run(index_t count, const Job& job, run_settings settings) const {
    gpu::run_items(activate(), count, job, settings);
  }

  template <int N, class Job>
  void run_range(const range<N>& whole, const Job& job, run_settings settings) const {
    gpu::run_range(activate(), whole, job, settings);
  }

  // An overflowing container does not stop its own launch. This call stops the later launches.
  void stop_if_overflowed() const {
    fault_flags* const flags = gpu::open_device(backend.ordinal_).flags();
    copy(&flags->stop, &flags->is_raised, sizeof(flags->stop));
  }

  group_limits limits() const { return gpu::limits_of(gpu::open_device(backend.ordinal_).facts); }

  template <int N, class Job>
  void run_groups(const groups<N>& shape, std::size_t local_bytes, const Job& job,
                  run_settings /*settings*/) const {
    gpu::run_groups(activate(), shape, local_bytes, job);
  }

#if defined(__NVCC__)
  static constexpr bool measures_layouts = true;

  template <class Survey>
  auto device_sizes() const {
    std::array<std::size_t, Survey::types::size> sizes{};
    gpu::run_sizes_kernel(activate(), gpu::sizes_kernel<Survey>, sizes.data(), sizes.size());
    return sizes;
  }
#endif

  gpu::backend with_queue(std::shared_ptr<gpu::queue> queue) const {
    gpu::backend result(backend.ordinal_);
    result.queue_ = std::move(queue);
    return result;
  }
};

}  // namespace ferry::detail
