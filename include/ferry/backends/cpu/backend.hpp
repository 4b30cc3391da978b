// The CPU back end: host memory, and threads that run vectorised loops.
#pragma once

#include <array>
#include <ferry/backends/cpu/algorithms.hpp>
#include <ferry/backends/cpu/groups.hpp>
#include <ferry/backends/cpu/ranges.hpp>
#include <ferry/backends/cpu/schedule.hpp>
#include <ferry/core/backend/backend.hpp>
#include <ferry/core/host/host_memory.hpp>
#include <ferry/core/host/process.hpp>
#include <ferry/core/host/threads.hpp>
#include <string>

namespace ferry {

/// Runs kernels on the host's threads. A launch has finished when it returns.
struct cpu_backend {
  std::string name() const { return "cpu"; }
  bool operator==(const cpu_backend&) const = default;
};

namespace detail {

template <>
struct driver<cpu_backend> {
  using access = host_access;
  static constexpr bool std_complex_works = true;

  cpu_backend backend;

  static std::array<cpu_backend, 1> available() { return {}; }

  void* allocate(std::size_t bytes, std::size_t alignment) const {
    return allocate_on_host(bytes, alignment);
  }
  void release(void* data, std::size_t bytes, std::size_t alignment) const noexcept {
    release_on_host(data, bytes, alignment);
  }
  void upload(void* to, const void* from, std::size_t bytes) const { copy(to, from, bytes); }
  void download(void* to, const void* from, std::size_t bytes) const { copy(to, from, bytes); }
  void copy(void* to, const void* from, std::size_t bytes) const { copy_bytes(to, from, bytes); }
  void wait() const {}
  bool shares_memory_with(cpu_backend /*other*/) const { return true; }

  struct all_totals : counters {
    static constexpr const char* process_name = "cpu totals";
  };
  counters& totals() const { return process_wide<all_totals>(); }

  template <class Job>
  void run(index_t count, const Job& job, run_settings settings) const {
    share_out(count, settings.dynamic, settings.group_size, span_work{&job, run_items<Job>, true});
  }

  template <int N, class Job>
  void run_range(const range<N>& whole, const Job& job, run_settings settings) const {
    run_range_on_cpu(whole, job, settings);
  }

  group_limits limits() const { return cpu_group_limits; }

  template <int N, class Job>
  void run_groups(const groups<N>& shape, std::size_t /*local_bytes*/, const Job& job,
                  run_settings settings) const {
    run_groups_on_cpu(shape, job, settings);
  }
};

template <>
struct native_algorithms<cpu_backend> : cpu_algorithms {
  explicit native_algorithms(cpu_backend /*backend*/) {}
};

}  // namespace detail
}  // namespace ferry
