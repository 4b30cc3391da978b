// Groups on CUDA and HIP: a group is a block or a warp, each item is a thread, and local memory is
// shared memory.
#pragma once

#include <cstddef>
#include <ferry/backends/gpu/collectives.hpp>
#include <ferry/backends/gpu/grid.hpp>
#include <ferry/backends/gpu/launch.hpp>
#include <ferry/backends/group_support.hpp>
#include <string>

namespace ferry::detail::FERRY_DETAIL_GPU {

// The shared memory that Ferry itself may take in a block: exchange_memory and the fault flag.
inline constexpr std::size_t reserved_bytes = exchange_bytes + 16;

inline group_limits limits_of(const device_facts& facts) {
  return {facts.group_size, static_cast<index_t>(facts.most_shared_bytes - reserved_bytes)};
}

template <int N>
using block_group = thread_group<N, block_member, view_access>;

// A block may be only 64 threads deep, so a group's first two of three dimensions share y.
template <int N, class Job>
__device__ void run_group(const Job& job, const groups<N>& shape, const xyz& first,
                          const fault_flags* faults) {
  begin_block(faults);
  coord<N> place{};
  coord<N> local{};
  unsigned rank = threadIdx.x;
  unsigned size = blockDim.x;
  place[N - 1] = first.x + blockIdx.x;
  local[N - 1] = threadIdx.x;
  if constexpr (N >= 2) {
    place[N - 2] = first.y + blockIdx.y;
    local[N - 2] = threadIdx.y;
    rank += threadIdx.y * blockDim.x;
    size *= blockDim.y;
  }
  if constexpr (N == 3) {
    const auto rows = static_cast<unsigned>(shape.group_size().extent(1));
    place[0] = first.z + blockIdx.z;
    local[0] = threadIdx.y / rows;
    local[1] = threadIdx.y % rows;
  }
  if constexpr (of_fixed_size<Job>) size = static_cast<unsigned>(Job::fixed_size);
  bool has_readers = false;
  block_group<N> group(shape, place, local,
                       {static_cast<int>(rank), static_cast<int>(size), has_readers},
                       launch_shared_memory);
  job(group);
}

template <int N, class Parameter>
__global__ void groups_kernel(const Parameter FERRY_DETAIL_GRID_CONSTANT parameter,
                              const groups<N> FERRY_DETAIL_GRID_CONSTANT shape, xyz first,
                              const fault_flags* faults) {
  run_group(job_in(parameter), shape, first, faults);
}

// Given the block's size, the compiler uses few enough registers for such a block to start.
template <int Size, int N, class Parameter>
__global__ void __launch_bounds__(Size)
    fixed_groups_kernel(const Parameter FERRY_DETAIL_GRID_CONSTANT parameter,
                        const groups<N> FERRY_DETAIL_GRID_CONSTANT shape, xyz first,
                        const fault_flags* faults) {
  run_group(job_in(parameter), shape, first, faults);
}

// Each row of the block is a group. On an AMD GPU that the build takes for one with narrower
// wavefronts, half of the row is idle.
template <class Parameter>
__global__ void warps_kernel(const Parameter FERRY_DETAIL_GRID_CONSTANT parameter, index_t count,
                             index_t first_block, unsigned local_bytes, const fault_flags* faults) {
  const index_t index = (first_block + blockIdx.x) * blockDim.y + threadIdx.y;
  const auto lane = static_cast<int>(threadIdx.x);
  if (follows_a_fault(faults) || index >= count || lane >= warp_lanes) return;
  thread_group<1, warp_member<hardware_warp>, view_access> group(
      groups<1>(count * warp_lanes, +warp_lanes), {{index}}, {{lane}}, {{warp_lanes, lane}},
      launch_shared_memory + std::size_t{threadIdx.y} * local_bytes);
  job_in(parameter)(group);
}

template <int N, class Job, class Parameter>
auto* kernel_for_groups() {
  if constexpr (of_fixed_size<Job>) {
    // A larger size is refused at the launch.
    return fixed_groups_kernel<(Job::fixed_size < 1024 ? int{Job::fixed_size} : 1024), N,
                               Parameter>;
  } else {
    return groups_kernel<N, Parameter>;
  }
}

// Beyond 48 KiB a kernel has to opt in. It asks for all there is, so that launches from several
// threads cannot lower each other's setting.
template <class Kernel>
void reserve_local_memory(const active_queue& on, std::string_view name, Kernel* kernel,
                          std::size_t bytes) {
  const device_facts& device = on.owner.facts;
  if (bytes + reserved_bytes <= device.shared_bytes) return;
  kernel_facts facts;
  get_facts(facts, kernel).check();
  const std::size_t limit = device.most_shared_bytes - facts.own_shared_bytes;
  if (bytes > limit) {
    throw invalid_launch(launch_subject(on, name) + ": " + std::to_string(bytes) +
                         " bytes of local memory are too many; the limit is " +
                         std::to_string(limit));
  }
  allow_shared_bytes(kernel, limit).check();
}

template <of_any_size Job>
void run_groups(const active_queue& on, const groups<1>& shape, std::size_t local_bytes,
                const Job& job) {
  const device_facts& facts = on.owner.facts;
  // A block keeps its place until its longest row has ended. So blocks are small, but not so
  // small that the limit on their number leaves a multiprocessor half empty.
  std::size_t warps = 4;
  while (warps > 1 && warps * local_bytes + reserved_bytes > facts.shared_bytes) warps /= 2;
  const xyz block{facts.lanes, static_cast<index_t>(warps)};
  const index_t count = shape.items().size();
  with_job_parameter(on, job, [&]<class Parameter>(const Parameter& parameter) {
    auto* const kernel = warps_kernel<Parameter>;
    reserve_local_memory(on, job_name<Job>(), kernel, warps * local_bytes);
    for_each_launch({ceil_div(count, block.y)}, facts.grid_extents, [&](xyz first, dim3 grid) {
      launch_kernel(on, job_name<Job>(), kernel, {grid, as_dim3(block), warps * local_bytes},
                    parameter, count, first.x, static_cast<unsigned>(local_bytes));
    });
  });
}

template <int N, class Job>
  requires(!of_any_size<Job>)
void run_groups(const active_queue& on, const groups<N>& shape, std::size_t local_bytes,
                const Job& job) {
  const device_facts& facts = on.owner.facts;
  check_group_size(on, job_name<Job>(), shape.group_size().size(), facts.group_size);
  const xyz size = fold(shape.group_size().extents());
  const dim3 block = as_dim3({size.x, size.y * size.z});
  with_job_parameter(on, job, [&]<class Parameter>(const Parameter& parameter) {
    auto* const kernel = kernel_for_groups<N, Job, Parameter>();
    reserve_local_memory(on, job_name<Job>(), kernel, local_bytes);
    for_each_launch(fold(shape.grid().extents()), facts.grid_extents, [&](xyz first, dim3 grid) {
      launch_kernel(on, job_name<Job>(), kernel, {grid, block, local_bytes}, parameter, shape,
                    first);
    });
  });
}

}  // namespace ferry::detail::FERRY_DETAIL_GPU
