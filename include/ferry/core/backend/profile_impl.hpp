// The profile's table, and how it is printed.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <ferry/core/backend/profile.hpp>
#include <ferry/core/host/growable.hpp>
#include <ferry/core/host/process.hpp>
#include <ferry/core/host/thread_state.hpp>
#include <ferry/core/system/clock.hpp>
#include <mutex>

namespace ferry::detail {

struct profile {
  static constexpr const char* process_name = "profile";

  struct kernel_row {
    std::string kernel;
    std::string backend;
    long long calls;
    double seconds;
  };
  struct backend_row {
    std::string backend;
    const counters* totals;
  };

  FERRY_DETAIL_RARE profile() {
    std::atexit([] { process_wide<profile>().print(); });
  }

  static double now() { return static_cast<double>(clock_nanoseconds()) * 1e-9; }

  FERRY_DETAIL_RARE void print() {
    const std::lock_guard lock(mutex);
    std::fprintf(stderr, "%-32s %-10s %10s %12s %12s\n", "ferry: kernel", "back end", "calls",
                 "total ms", "us per call");
    while (!kernels.empty()) {
      for (kernel_row& row : kernels) {
        if (row.seconds > kernels.back().seconds) std::swap(row, kernels.back());
      }
      const kernel_row& slowest = kernels.back();
      std::fprintf(stderr, "%-32s %-10s %10lld %12.3f %12.1f\n", slowest.kernel.c_str(),
                   slowest.backend.c_str(), slowest.calls, slowest.seconds * 1e3,
                   slowest.seconds * 1e6 / static_cast<double>(slowest.calls));
      kernels.pop_back();
    }
    std::fprintf(stderr, "%-20s %12s %22s %22s\n", "ferry: back end", "transfers",
                 "bytes to the device", "bytes to the host");
    for (const auto& [backend, totals] : backends) {
      std::fprintf(stderr, "%-20s %12lld %22lld %22lld\n", backend.c_str(),
                   static_cast<long long>(totals->transfers),
                   static_cast<long long>(totals->bytes_to_device),
                   static_cast<long long>(totals->bytes_to_host));
    }
  }

  std::mutex mutex;
  growable<kernel_row> kernels;
  growable<backend_row> backends;
};

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED bool profile_is_wanted() {
  const char* const setting = std::getenv("FERRY_PROFILE");
  return setting != nullptr && *setting != '\0' && std::string_view(setting) != "0";
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void add_to_profile(const std::string& backend,
                                                            const counters& totals) {
  profile& table = process_wide<profile>();
  const std::lock_guard lock(table.mutex);
  for (const profile::backend_row& row : table.backends) {
    if (row.totals == &totals) return;
  }
  table.backends.push_back({backend, &totals});
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void kernel_timer::start(std::string_view kernel,
                                                                 const void* backend, waiter wait) {
  if (this_thread().is_timed) return;
  wait(backend);
  this_thread().is_timed = true;
  backend_ = backend;
  wait_ = wait;
  kernel_ = kernel;
  started_ = profile::now();
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void kernel_timer::record() const {
  const std::string backend = wait_(backend_);
  const double seconds = profile::now() - started_;
  constexpr std::string_view internal = "ferry::detail::";
  const std::string kernel =
      kernel_.starts_with(internal)
          ? join({"ferry::", kernel_.substr(0, kernel_.find('<')).substr(internal.size())})
          : join({kernel_});
  profile& table = process_wide<profile>();
  const std::lock_guard lock(table.mutex);
  profile::kernel_row* row = table.kernels.begin();
  while (row != table.kernels.end() && (row->kernel != kernel || row->backend != backend)) ++row;
  if (row == table.kernels.end()) row = &table.kernels.push_back({kernel, backend, 0, 0});
  ++row->calls;
  row->seconds += seconds;
}

FERRY_DETAIL_COMPILED void kernel_timer::leave() noexcept { this_thread().is_timed = false; }

}  // namespace ferry::detail
