// What a back end offers beyond its driver: queues, events, locked pages, facts about the device
// and marks for profilers. A back end with a device of its own specialises `services` in its
// header; this version is for those that run on the host, with one queue.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ferry/core/backend/backend.hpp>
#include <ferry/core/backend/groups.hpp>
#include <ferry/core/host/host_memory.hpp>
#include <ferry/core/host/threads.hpp>
#include <ferry/core/system/clock.hpp>
#include <ferry/core/system/pages.hpp>
#include <string>

namespace ferry {

/// Which queue's kernels start first when several have work. It is a hint, and stops no kernel.
enum class priority { low, normal, high };

/// A device and what it can do.
struct device_info {
  std::string name;                 ///< the back end's, as `with_backend` takes it
  std::string model;                ///< the maker's name for a GPU, or "host"
  index_t memory_bytes = 0;         ///< in all, or 0 if the system does not say
  index_t compute_units = 0;        ///< multiprocessors, or the host threads that a launch may use
  group_limits group;               ///< what one group may use
  bool has_double = false;          ///< kernels can compute in `double`
  bool has_64_bit_atomics = false;  ///< the atomics take 64-bit numbers
  bool has_queues = false;          ///< `make_queue` gives a queue that runs beside the others
};

namespace detail {

template <class Backend>
struct services {
  using mark = std::int64_t;  // nanoseconds

  Backend backend;

  Backend make_queue(priority /*level*/) const { return backend; }

  // With nothing to run beside the host, the queued work runs now and the mark is the time.
  mark record() const {
    driver<Backend>{backend}.wait();
    return clock_nanoseconds();
  }
  // reached, wait and seconds take marks that this back end recorded.
  bool reached(const mark& /*place*/) const { return true; }
  void wait(const mark& /*place*/) const {}
  double seconds(const mark& start, const mark& end) const {
    return static_cast<double>(end - start) * 1e-9;
  }
  // Makes later work wait for a mark, which any back end of this type may have recorded.
  void order_after(const mark& /*place*/) const {}

  // Called before memory that any queue may be using goes back to a foreign owner. A kernel's fault
  // is left to the next call that can throw it. Only the back ends that DLPack carries need this.
  void wait_for_every_queue() const noexcept {}

  // Only transfers over a bus gain from locked pages.
  void lock_pages(void* /*data*/, std::size_t /*bytes*/) const {}
  void unlock_pages(void* /*data*/) const noexcept {}

  void release_cached_memory() const {
    if constexpr (requires { driver<Backend>::forget_freed(); }) driver<Backend>::forget_freed();
  }

  void set_stack_size(std::size_t /*bytes*/) const {}

  static void begin_range(const char* /*name*/) {}
  static void end_range() noexcept {}

  device_info info() const {
    return {.name = backend.name(),
            .model = "host",
            .memory_bytes = host_memory_bytes(),
            .compute_units = is_gpu<Backend> ? 1 : thread_limit(),
            .group = driver<Backend>{backend}.limits(),
            .has_double = true,
            .has_64_bit_atomics = __atomic_always_lock_free(8, nullptr),
            .has_queues = false};
  }
};

}  // namespace detail

/// What the back end's device can do. Throws `backend_unavailable` if there is none.
template <backend_type Backend>
device_info info(const Backend& backend) {
  return detail::services<Backend>{backend}.info();
}

/// Gives back the freed memory that Ferry keeps for reuse, on the back end's device and on the
/// host. On a GPU it waits for all of the device's queues.
///
/// On CUDA and HIP that includes the temporaries of up to 1 MiB which each queue keeps for its
/// algorithms and launches. While a device has extra queues, its pool may not reuse what a loop
/// that never waits has freed. So after each 64 MiB of releases the next allocation waits for them,
/// and trims the pool to 128 MiB more than twice the most that was ever in use.
template <backend_type Backend>
void release_cached_memory(const Backend& backend) {
  detail::services<Backend>{backend}.release_cached_memory();
  detail::trim_host_heap();
}

/// On CUDA and HIP, gives each thread of the device this many bytes of stack for recursion, beyond
/// its kernel's own frames. Throws `out_of_memory`, or `error` for more than the device allows.
template <backend_type Backend>
void set_stack_size(const Backend& backend, std::size_t bytes) {
  detail::services<Backend>{backend}.set_stack_size(bytes);
}

/// Names a span of the calling thread's time, until it is destroyed, for the back end's profiler:
/// an NVTX range on CUDA, and nothing on the host back ends.
template <backend_type Backend>
class [[nodiscard]] profile_range {
 public:
  profile_range(const Backend& backend, const std::string& name) : services_{backend} {
    services_.begin_range(name.c_str());
  }
  profile_range(const profile_range&) = delete;
  profile_range& operator=(const profile_range&) = delete;
  ~profile_range() { services_.end_range(); }

 private:
  detail::services<Backend> services_;
};

}  // namespace ferry
