// Starts a job as a kernel: how it reaches the device, the limits on its shape, and the kernel for
// a one-dimensional range.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ferry/backends/gpu/sums.hpp>
#include <ferry/backends/gpu/transfers.hpp>
#include <string>
#include <string_view>

namespace ferry::detail::FERRY_DETAIL_GPU {

// Any kernel can run with this size: 256 threads of 255 registers fit a multiprocessor.
inline constexpr index_t default_group_size = 256;

template <class Job>
struct job_address {
  const Job* address;
};

template <class Job>
__device__ const Job& job_in(const Job& parameter) {
  return parameter;
}
template <class Job>
__device__ const Job& job_in(const job_address<Job>& parameter) {
  return *parameter.address;
}

// Calls start(parameter) with the job itself, or with its address on the device if it is too large
// or too strictly aligned for a kernel parameter.
template <class Job, class Start>
void with_job_parameter(const active_queue& on, const Job& job, const Start& start) {
  constexpr std::size_t room_for_the_range = 1024;
  on.owner.before_launch(on.target, job_name<Job>);
  if constexpr (sizeof(Job) + room_for_the_range <= parameter_limit &&
                alignof(Job) <= parameter_alignment) {
    start(job);
  } else {
    const scratch copy(on, sizeof(Job), alignof(Job));
    upload(on, copy.data(), &job, sizeof(Job));
    start(job_address<Job>{static_cast<const Job*>(copy.data())});
  }
}

inline std::string launch_subject(const active_queue& on, std::string_view kernel) {
  return "kernel " + std::string(kernel) + " on " + device_name(on.owner.ordinal);
}

inline void check_group_size(const active_queue& on, std::string_view kernel, index_t size,
                             index_t limit, const char* whose = "the device's") {
  if (size >= 1 && size <= limit) return;
  throw invalid_launch(launch_subject(on, kernel) + ": a group of " + std::to_string(size) +
                       " items is impossible; " + whose + " limit is " + std::to_string(limit));
}

inline index_t chosen_group_size(const active_queue& on, std::string_view kernel,
                                 run_settings settings) {
  if (settings.group_size == 0) return default_group_size;
  check_group_size(on, kernel, settings.group_size, on.owner.facts.group_size);
  return settings.group_size;
}

// Appends the device's fault flags as the kernel's last parameter, for `follows_a_fault`.
template <class Kernel, class... Parameters>
void launch_kernel(const active_queue& on, std::string_view name, Kernel* kernel,
                   const launch_shape& shape, const Parameters&... parameters) {
  on.owner.stack.reserve_for(kernel);
  const status result =
      start_kernel(kernel, shape, on.target.stream, parameters..., on.owner.flags());
  if (result.ok()) return;
  if (kernel_facts facts; get_facts(facts, kernel).ok()) {
    check_group_size(on, name, index_t{shape.block.x} * shape.block.y * shape.block.z,
                     facts.group_size, "with the registers that this kernel needs, the");
  }
  // The runtime says "invalid value" if the kernel's and the launch's shared memory do not fit.
  if (result.bad_argument()) throw invalid_launch(launch_subject(on, name) + ": " + result.text());
  result.raise(result.kernel_crashed() ? "an earlier kernel on " + device_name(on.owner.ordinal)
                                       : launch_subject(on, name));
}

template <class Items, class Job>
__global__ void sums_kernel(const Job FERRY_DETAIL_GRID_CONSTANT job, const Items items,
                            index_t count, const fault_flags* faults) {
  run_with_shared_sums(job, items, follows_a_fault(faults) ? 0 : count);
}

// Launches a job with its summed arrays in shared memory, or returns false if they do not suit
// that.
template <class Items, class Job>
bool launched_with_shared_sums([[maybe_unused]] const active_queue& on,
                               [[maybe_unused]] const Items& items, [[maybe_unused]] index_t count,
                               [[maybe_unused]] const Job& job,
                               [[maybe_unused]] index_t group_size) {
  if constexpr (may_share_sums<Job> && alignof(Job) <= parameter_alignment) {
    shared_sum_layout layout;
    Job measured = job;
    move_summed(measured, layout);
    if (layout.bytes > most_shared_sum_bytes) return false;
    // A thread that faults ends at once, and its block's sums would be lost. Only a kernel that can
    // fault has shared memory of its own: see block_has_faulted.
    static const bool may_fault = [] {
      kernel_facts facts;
      get_facts(facts, sums_kernel<Items, Job>).check();
      return facts.own_shared_bytes > 0;
    }();
    if (may_fault) return false;
    constexpr index_t resident_threads = 2048;  // on one multiprocessor
    const index_t threads = std::min(count, resident_threads * on.owner.facts.multiprocessors);
    const launch_shape shape{dim3(static_cast<unsigned>(ceil_div(threads, group_size))),
                             dim3(static_cast<unsigned>(group_size)), layout.bytes};
    on.owner.before_launch(on.target, job_name<Job>);
    launch_kernel(on, job_name<Job>(), sums_kernel<Items, Job>, shape, job, items, count);
    return true;
  } else {
    return false;
  }
}

// One launch covers a slice of 2^slice_bits items. The slice's number is the upper part of the
// index, where a hand-written kernel has zero, so a 64-bit range costs no extra instruction.
template <class Parameter>
__global__ void items_kernel(const Parameter FERRY_DETAIL_GRID_CONSTANT parameter, index_t end,
                             std::uint32_t slice, const fault_flags* faults) {
  const auto i = static_cast<index_t>((std::uint64_t{slice} << slice_bits | threadIdx.x) +
                                      std::uint64_t{blockIdx.x} * blockDim.x);
  if (!follows_a_fault(faults) && i < end) job_in(parameter)(i);
}

template <class Job>
void run_items(const active_queue& on, index_t count, const Job& job, run_settings settings) {
  // A group has at least one warp: fewer threads save nothing, and could exceed the grid's limit.
  const index_t group_size =
      std::max<index_t>(chosen_group_size(on, job_name<Job>(), settings), on.owner.facts.lanes);
  if (launched_with_shared_sums(on, count, count, job, group_size)) return;
  with_job_parameter(on, job, [&]<class Parameter>(const Parameter& parameter) {
    for (index_t first = 0; first < count;) {
      const index_t items = std::min(count - first, index_t{1} << slice_bits);
      const launch_shape shape{dim3(static_cast<unsigned>(ceil_div(items, group_size))),
                               dim3(static_cast<unsigned>(group_size))};
      launch_kernel(on, job_name<Job>(), items_kernel<Parameter>, shape, parameter, first + items,
                    static_cast<std::uint32_t>(first >> slice_bits));
      first += items;
    }
  });
}

}  // namespace ferry::detail::FERRY_DETAIL_GPU
