// What a back end is: a small value that users hold, and a driver that moves bytes and runs
// functors for it.
#pragma once

#include <atomic>
#include <concepts>
#include <cstddef>
#include <ferry/core/backend/access.hpp>
#include <ferry/core/types/index.hpp>
#include <string>

namespace ferry {

/// A back end's running totals, and the bytes that its arrays hold now.
struct statistics {
  index_t allocations = 0;
  index_t transfers = 0;
  index_t bytes_to_device = 0;
  index_t bytes_to_host = 0;
  index_t launches = 0;
  index_t live_bytes = 0;
};

class any_backend;

namespace detail {

// The layers above the drivers do the counting; a driver only says where the totals are kept.
struct counters {
  std::atomic<index_t> allocations{0};
  std::atomic<index_t> transfers{0};
  std::atomic<index_t> bytes_to_device{0};
  std::atomic<index_t> bytes_to_host{0};
  std::atomic<index_t> launches{0};
  std::atomic<index_t> live_bytes{0};
};

template <class Amount>
void count(std::atomic<index_t>& counter, Amount amount) {
  counter.fetch_add(static_cast<index_t>(amount), std::memory_order_relaxed);
}

// AdaptiveCpp passes a kernel's parameters field by field, as their declared types. An address that
// lies in an array of bytes would arrive as integers, which Metal cannot follow.
#if defined(__ACPP__)
inline constexpr bool splits_parameters = true;
#else
inline constexpr bool splits_parameters = false;
#endif

// SYCL sends a job through device memory if its alignment is greater than this.
inline constexpr std::size_t most_parameter_alignment = 16;

// Hints for one launch. A driver ignores those that mean nothing to it.
struct run_settings {
  index_t group_size = 0;  // 0 leaves it to the driver
  bool dynamic = false;    // items differ in cost
};

// Specialised by each back end, and built from its value: driver<B>{backend}.
template <class Backend>
struct driver;

template <class Backend>
using access_of = typename driver<Backend>::access;

template <class Backend>
inline constexpr bool is_chosen_at_run_time = std::is_same_v<Backend, any_backend>;

// Every call is thread-safe, and takes its place in the back end's in-order queue.
template <class Driver>
concept meets_driver_interface = requires(const Driver& driver, void* to, const void* from,
                                          std::size_t bytes, std::size_t alignment) {
  typename Driver::access;
  // False where std::complex arithmetic does not work in kernels.
  { Driver::std_complex_works } -> std::convertible_to<bool>;
  // `bytes` is at least 1. Throws out_of_memory.
  { driver.allocate(bytes, alignment) } -> std::same_as<void*>;
  // The memory stays valid for the work that is already queued.
  { driver.release(to, bytes, alignment) } noexcept;
  // An upload has finished reading `from` when it returns.
  driver.upload(to, from, bytes);
  // A download waits for the queued work and for the bytes.
  driver.download(to, from, bytes);
  // Both addresses of a copy are in the back end's own memory.
  driver.copy(to, from, bytes);
  // Waits for the queued work, and throws what a kernel raised.
  driver.wait();
  // True if kernels on this back end can use the memory of the other value of the same type.
  { driver.shares_memory_with(driver.backend) } -> std::same_as<bool>;
  { driver.totals() } -> std::same_as<counters&>;
  // And two templates, which a concept cannot check:
  //   run(count, job, settings)   calls job(i) for each i in [0, count), where count > 0, or
  //                               job.on_host(i) if the back end runs on the host
  //   static available()          a container of the back ends of this type that have a device
};

}  // namespace detail

/// Met by `cpu_backend`, `cuda_backend` and the other back ends, and by `any_backend`.
template <class Backend>
concept backend_type = requires { typename detail::driver<Backend>::access; } &&
                       detail::meets_driver_interface<detail::driver<Backend>> &&
                       std::equality_comparable<Backend> && requires(const Backend& backend) {
                         { backend.name() } -> std::convertible_to<std::string>;
                       };

/// True for a back end with its own memory and many light threads. `checked_backend` and
/// `any_backend` count as such.
template <backend_type Backend>
inline constexpr bool is_gpu = !detail::access_of<Backend>::host_memory;

/// Waits for the back end's queued work, and throws what a kernel raised.
template <backend_type Backend>
void synchronize(const Backend& backend) {
  detail::driver<Backend>{backend}.wait();
}

/// The back end's totals so far. It does not wait.
template <backend_type Backend>
statistics stats(const Backend& backend) {
  const detail::driver<Backend> device{backend};
  const detail::counters& totals = device.totals();
  return {totals.allocations,   totals.transfers, totals.bytes_to_device,
          totals.bytes_to_host, totals.launches,  totals.live_bytes};
}

}  // namespace ferry
