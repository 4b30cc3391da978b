// Queues, events, locked pages and profiler ranges on CUDA and HIP, and the caller's own streams.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ferry/backends/gpu/driver.hpp>
#include <ferry/core/backend/services.hpp>
#include <memory>
#include <string>

namespace ferry {
namespace detail {

template <>
struct services<gpu::backend> {
  struct recorded {
    std::uint64_t launches;  // how many of its queue's launches come before it
    gpu::owned_event event;
  };
  using mark = std::shared_ptr<const recorded>;

  gpu::backend backend;

  gpu::active_queue activate() const { return driver<gpu::backend>{backend}.activate(); }

  gpu::backend make_queue(priority level) const {
    const gpu::active_queue on = activate();
    int least = 0;
    int greatest = 0;
    gpu::get_priorities(least, greatest).check();
    const int number = level == priority::low ? least : level == priority::high ? greatest : 0;
    return driver<gpu::backend>{backend}.with_queue(
        on.owner.add_queue(std::make_unique<gpu::queue>(gpu::new_stream(number)), on.target));
  }

  void release_cached_memory() const { activate().owner.release_cached_memory(); }

  void set_stack_size(std::size_t bytes) const { activate().owner.stack.set(bytes); }

  mark record() const {
    const gpu::active_queue on = activate();
    mark place =
        std::make_shared<recorded>(recorded{on.owner.launches_of(on.target), gpu::new_event(true)});
    gpu::record(place->event.get(), on.target.stream).check();
    return place;
  }

  bool reached(const mark& place) const {
    const gpu::status result = gpu::query(place->event.get());
    if (!result.not_ready()) result.check();
    return result.ok();
  }

  void wait(const mark& place) const {
    const gpu::active_queue on = activate();
    on.owner.report(on.target, gpu::wait_for_event(place->event.get()), place->launches);
  }

  double seconds(const mark& start, const mark& end) const {
    float milliseconds = 0;
    gpu::get_milliseconds(milliseconds, start->event.get(), end->event.get()).check();
    return static_cast<double>(milliseconds) / 1000;
  }

  void order_after(const mark& place) const {
    const gpu::active_queue on = activate();
    gpu::order_after(on.target.stream, place->event.get()).check();
  }

  void wait_for_every_queue() const noexcept {
    try {
      gpu::open_device(backend.ordinal()).wait_for_every_queue();
    } catch (...) {
      return;  // a device that is absent or has failed runs nothing more
    }
  }

  void lock_pages(void* data, std::size_t bytes) const {
    const gpu::active_queue on = activate();
    const gpu::status result = gpu::lock_pages(data, bytes);
    if (!result.ok()) result.raise("cannot page-lock " + std::to_string(bytes) + " bytes");
  }

  // No copy is in flight, because direct transfers wait.
  void unlock_pages(void* data) const noexcept {
    try {
      const gpu::active_queue on = activate();
      gpu::unlock_pages(data).drop();
    } catch (const error&) {
      gpu::unlock_pages(data).drop();
    }
  }

  static void begin_range(const char* name) { gpu::push_range(name); }
  static void end_range() noexcept { gpu::pop_range(); }

  // Listing devices must not take memory on each, so this does not open it.
  device_info info() const {
    const gpu::device_facts facts = gpu::find_device(backend.ordinal());
    return {.name = backend.name(),
            .model = facts.model,
            .memory_bytes = facts.memory,
            .compute_units = facts.multiprocessors,
            .group = gpu::limits_of(facts),
            .has_double = true,
            .has_64_bit_atomics = true,
            .has_queues = true};
  }
};

}  // namespace detail

/// The `cudaStream_t` or `hipStream_t` of a queue, for the caller's own kernels and library calls.
inline detail::gpu::stream_handle native_stream(const detail::gpu::backend& backend) {
  return detail::driver<detail::gpu::backend>{backend}.activate().target.stream;
}

/// Like `make_queue`, on the caller's stream, which must outlive the queue. Throws `error`
/// for a stream of another device, and for the per-thread default stream, which is not one queue.
[[nodiscard]] inline detail::gpu::backend use_stream(const detail::gpu::backend& backend,
                                                     detail::gpu::stream_handle stream) {
  namespace gpu = detail::gpu;
  if (gpu::differs_by_thread(stream)) {
    throw error("use_stream needs one stream, and the per-thread default stream is one per thread");
  }
  const detail::driver<detail::gpu::backend> driver{backend};
  const gpu::active_queue on = driver.activate();
  if (stream == on.owner.main_queue.stream) return detail::gpu::backend(backend.ordinal());
  if (auto known = on.owner.find_queue(stream)) return driver.with_queue(std::move(known));
  return driver.with_queue(on.owner.add_queue(std::make_unique<gpu::queue>(stream), on.target));
}

}  // namespace ferry
