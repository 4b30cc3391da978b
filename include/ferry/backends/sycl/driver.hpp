// The public sycl_backend and its driver: device memory, and kernels in an in-order queue.
#pragma once

#include <algorithm>
#include <cstddef>
#include <ferry/backends/sycl/groups.hpp>
#include <ferry/backends/sycl/ranges.hpp>
#include <ferry/core/backend/backend.hpp>
#include <memory>
#include <string>
#include <sycl/sycl.hpp>
#include <utility>
#include <vector>

namespace ferry {

/// Runs kernels on a SYCL device. A launch may finish after it returns. Making the value from a
/// number costs nothing; using it throws `backend_unavailable` if there is no such device.
class sycl_backend {
 public:
  sycl_backend() = default;
  explicit sycl_backend(int ordinal) : ordinal_(ordinal) {}

  /// Runs in the caller's queue, in order with the caller's own work. Throws `backend_unavailable`
  /// unless the queue is in-order and its device has device allocations.
  explicit sycl_backend(const sycl::queue& queue);

  /// The device's number among those of the SYCL runtime, with the GPUs first.
  int ordinal() const { return ordinal_; }
  /// "sycl:0" and so on, for every queue of the device.
  std::string name() const { return detail::on_sycl::device_name(ordinal_); }
  bool operator==(const sycl_backend&) const = default;

 private:
  friend struct detail::driver<sycl_backend>;

  int ordinal_ = 0;
  detail::on_sycl::device* foreign_ = nullptr;     // set for a sub-device or the caller's context
  std::shared_ptr<detail::on_sycl::queue> queue_;  // null for the device's main queue
};

namespace detail {

template <class Access>
struct backend_with;
template <>
struct backend_with<on_sycl::view_access> : tag<sycl_backend> {};

template <>
struct driver<sycl_backend> {
  using access = on_sycl::view_access;
  static constexpr bool std_complex_works = true;
  static constexpr bool has_device_compiler = true;

  sycl_backend backend;

  static std::vector<sycl_backend> available() {
    std::vector<sycl_backend> found(on_sycl::all_devices().usable.size());
    for (std::size_t i = 0; i < found.size(); ++i) found[i] = sycl_backend(static_cast<int>(i));
    return found;
  }

  static bool has_gpu() {
    const auto& usable = on_sycl::all_devices().usable;
    return !usable.empty() && usable.front().is_gpu();
  }

  on_sycl::device& device() const {
    return backend.foreign_ != nullptr ? *backend.foreign_
                                       : on_sycl::open_devices::numbered(backend.ordinal_);
  }
  on_sycl::active_queue activate() const {
    on_sycl::device& owner = device();
    return {owner, backend.queue_ ? *backend.queue_ : owner.main_queue};
  }
  // Returns f(device, queue), and turns SYCL's exceptions into Ferry's.
  template <class F>
  decltype(auto) with_queue(const F& f) const {
    const on_sycl::active_queue on = activate();
    return on_sycl::translating_errors(backend.ordinal_, [&] { return f(on.owner, on.target); });
  }

  void* allocate(std::size_t bytes, std::size_t alignment) const {
    return with_queue([&](auto& owner, auto&) { return owner.allocate(bytes, alignment); });
  }
  void release(void* data, std::size_t bytes, std::size_t alignment) const noexcept {
    device().release(data, bytes, alignment);
  }
  void upload(void* to, const void* from, std::size_t bytes) const {
    if (bytes == 0) return;
    with_queue([&](auto& owner, auto& queue) { owner.upload(queue, to, from, bytes); });
  }
  // The first wait keeps a kernel's fault from leaving `to` half written.
  void download(void* to, const void* from, std::size_t bytes) const {
    wait();
    if (bytes == 0) return;
    with_queue([&](auto&, auto& queue) { queue.native.memcpy(to, from, bytes); });
    wait();
  }
  void copy(void* to, const void* from, std::size_t bytes) const {
    if (bytes == 0 || to == from) return;
    with_queue([&](auto&, auto& queue) { queue.native.memcpy(to, from, bytes); });
  }
  void wait() const {
    with_queue([](auto& owner, auto& queue) { owner.wait(queue); });
  }
  bool shares_memory_with(const sycl_backend& other) const {
    return backend.ordinal_ == other.ordinal_ && backend.foreign_ == other.foreign_;
  }

  counters& totals() const { return device().totals; }
  group_limits limits() const { return device().facts.group; }
  bool has_double() const { return device().facts.has_double; }

  template <class Job>
  void run(index_t count, const Job& job, run_settings settings) const {
    on_sycl::run_range(activate(), range<1>(count), job, settings);
  }

  template <int N, class Job>
  void run_range(const range<N>& whole, const Job& job, run_settings settings) const {
    on_sycl::run_range(activate(), whole, job, settings);
  }

  template <int N, class Job>
  void run_groups(const groups<N>& shape, std::size_t local_bytes, const Job& job,
                  run_settings /*settings*/) const {
    on_sycl::run_groups(activate(), shape, local_bytes, job);
  }

  sycl_backend on_queue(std::shared_ptr<on_sycl::queue> queue) const {
    sycl_backend result = backend;
    result.queue_ = std::move(queue);
    return result;
  }
};

namespace on_sycl {

// A sub-device has the number of the device that it is part of.
inline int ordinal_of(sycl::device native) {
  while (true) {
    const auto& usable = all_devices().usable;
    const auto found = std::find(usable.begin(), usable.end(), native);
    if (found != usable.end()) return static_cast<int>(found - usable.begin());
    for (const auto& [alias, ordinal] : all_devices().aliases) {
      if (alias == native) return ordinal;
    }
    try {
      native = native.get_info<sycl::info::device::parent_device>();
    } catch (const sycl::exception&) {
      throw backend_unavailable("the device of this sycl::queue has no device allocations");
    }
  }
}

}  // namespace on_sycl
}  // namespace detail

inline sycl_backend::sycl_backend(const sycl::queue& queue)
    : ordinal_(detail::on_sycl::ordinal_of(queue.get_device())) {
  using detail::on_sycl::open_devices;
  if (!queue.is_in_order()) {
    throw backend_unavailable(
        "this sycl::queue is not in-order. Make it with sycl::property::queue::in_order{}.");
  }
  detail::on_sycl::translating_errors(ordinal_, [&] {
    detail::on_sycl::device& owner = open_devices::behind(queue, ordinal_);
    if (&owner != &open_devices::numbered(ordinal_)) foreign_ = &owner;
    queue_ = owner.adopt_queue(queue);
  });
}

/// A back end's `sycl::queue`, for the caller's own kernels and library calls.
inline sycl::queue native_queue(const sycl_backend& backend) {
  return detail::driver<sycl_backend>{backend}.activate().target.native;
}

}  // namespace ferry
