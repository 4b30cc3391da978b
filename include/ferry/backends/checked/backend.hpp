// The checked back end: runs on the host, behaves like a GPU, and reports what a GPU would get
// wrong. docs/reference/checked.md says what it finds, and launch_checker.hpp how.
#pragma once

#include <array>
#include <cstddef>
#include <ferry/backends/checked/jobs.hpp>
#include <ferry/core/backend/backend.hpp>
#include <ferry/core/host/process.hpp>
#include <string>

namespace ferry {

/// Runs on the host, with memory of its own and deferred launches. A call that waits throws
/// `kernel_fault` for an index out of range, a race, a use of unset or host memory, and the like.
struct checked_backend {
  std::string name() const { return "checked"; }
  bool operator==(const checked_backend&) const = default;
};

namespace detail {

template <>
struct driver<checked_backend> {
  using access = checked_access;
  static constexpr bool std_complex_works = true;

  checked_backend backend;

  static std::array<checked_backend, 1> available() { return {}; }

  void* allocate(std::size_t bytes, std::size_t alignment) const {
    return checked::allocate(bytes, alignment);
  }
  void release(void* data, std::size_t bytes, std::size_t /*alignment*/) const noexcept {
    checked::release(data, bytes);
  }
  void upload(void* to, const void* from, std::size_t bytes) const {
    checked::upload(to, from, bytes);
  }
  void download(void* to, const void* from, std::size_t bytes) const {
    checked::download(to, from, bytes);
  }
  void copy(void* to, const void* from, std::size_t bytes) const { checked::copy(to, from, bytes); }
  void wait() const { checked::wait(); }
  // This is a template so that it is compiled only in files that pack a class.
  template <class = void>
  static void add_redzone(void* first, std::size_t bytes, std::string_view skipped) {
    checked::add_redzone(first, bytes, skipped);
  }
  static void forget_freed() { checked::forget_freed(); }
  bool shares_memory_with(checked_backend /*other*/) const { return true; }

  struct all_totals : counters {
    static constexpr const char* process_name = "checked totals";
  };
  counters& totals() const { return process_wide<all_totals>(); }

  // Returns the reason why an algorithm must not call `f`, or null if it may.
  template <class F>
  static const char* reason_to_refuse(const F& f) {
    const bool found = checked::captures_point_to_host(checked::captures_of(f));
    return found ? checked::captures_host_memory : nullptr;
  }

  template <class Job>
  void run(index_t count, const Job& job, run_settings /*settings*/) const {
    checked::submit(count, 0, job);
  }

  template <int N, class Job>
  void run_range(const range<N>& whole, const Job& job, run_settings /*settings*/) const {
    checked::submit(whole, 0, job);
  }

  group_limits limits() const { return checked::limits; }

  template <int N, class Job>
  void run_groups(const groups<N>& shape, std::size_t local_bytes, const Job& job,
                  run_settings /*settings*/) const {
    if constexpr (of_any_size<Job>) {
      checked::submit(groups(shape.items().size() * checked::chosen_size, checked::chosen_size),
                      local_bytes, job);
    } else {
      checked::submit(shape, local_bytes, job);
    }
  }
};

}  // namespace detail
}  // namespace ferry
