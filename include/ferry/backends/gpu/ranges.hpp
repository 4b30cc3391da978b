// Ranges of several dimensions on CUDA and HIP: neighbouring threads differ in the last dimension.
#pragma once

#include <algorithm>
#include <cstdint>
#include <ferry/backends/gpu/grid.hpp>
#include <ferry/backends/gpu/launch.hpp>
#include <ferry/core/types/range.hpp>

namespace ferry::detail::FERRY_DETAIL_GPU {

// Shapes a block. Rows of two warps coalesce, and several rows let a stencil share its neighbours
// in the cache. Threads that a short dimension cannot use go to the others.
inline xyz block_for(const xyz& items, index_t threads, index_t lanes) {
  constexpr index_t deepest_block = 64;
  xyz block;
  const auto grow = [&](index_t& extent, index_t wanted) {
    while (extent < wanted && 2 * block.x * block.y * block.z <= threads) extent *= 2;
  };
  grow(block.x, std::min(items.x, 2 * lanes));
  grow(block.y, items.y);
  grow(block.x, items.x);
  grow(block.z, std::min(items.z, deepest_block));
  return block;
}

// The items of one launch, which are few enough along each axis to be counted in 32 bits.
template <int N>
struct range_part {
  dim3 size;
  xyz first;
  range<N> whole;
};

// Almost every range fits one launch. Its kernel knows that the indices have 32 bits, which takes a
// sixth of the instructions out of a stencil.
template <bool OnlyPart, int N, class Parameter>
__global__ void range_kernel(const Parameter FERRY_DETAIL_GRID_CONSTANT parameter,
                             const range_part<N> FERRY_DETAIL_GRID_CONSTANT part,
                             const fault_flags* faults) {
  const dim3 at(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z);
  if (follows_a_fault(faults) || at.x >= part.size.x || at.y >= part.size.y ||
      (N >= 3 && at.z >= part.size.z))
    return;
  const xyz first = OnlyPart ? xyz{0, 0, 0} : part.first;
  coord<N> position{};
  position[N - 1] = first.x + at.x;
  position[N - 2] = first.y + at.y;
  if constexpr (N >= 3) {
    index_t z = first.z + at.z;
    for (int d = N - 3; d > 0; --d) {
      position[d] = z % part.whole.extent(d);
      z /= part.whole.extent(d);
    }
    position[0] = z;
  }
  job_in(parameter)(position);
}

template <int N, class Job>
void run_range(const active_queue& on, const range<N>& whole, const Job& job,
               run_settings settings) {
  const device_facts& facts = on.owner.facts;
  const xyz items = fold(whole.extents());
  const index_t group_size = chosen_group_size(on, job_name<Job>(), settings);
  if (launched_with_shared_sums(on, whole, whole.size(), job, group_size)) return;
  const xyz block = block_for(items, group_size, facts.lanes);
  const xyz blocks{ceil_div(items.x, block.x), ceil_div(items.y, block.y),
                   ceil_div(items.z, block.z)};
  std::array<index_t, 3> limit = facts.grid_extents;
  limit[0] = std::min(limit[0], index_t{UINT32_MAX} / block.x);
  const bool one_launch = blocks.x <= limit[0] && blocks.y <= limit[1] && blocks.z <= limit[2];
  with_job_parameter(on, job, [&]<class Parameter>(const Parameter& parameter) {
    auto* kernel = range_kernel<true, N, Parameter>;
    if (!one_launch) kernel = range_kernel<false, N, Parameter>;
    for_each_launch(blocks, limit, [&](const xyz& first, dim3 grid) {
      const xyz start{first.x * block.x, first.y * block.y, first.z * block.z};
      const xyz size{std::min(items.x - start.x, grid.x * block.x),
                     std::min(items.y - start.y, grid.y * block.y),
                     std::min(items.z - start.z, grid.z * block.z)};
      launch_kernel(on, job_name<Job>(), kernel, {grid, as_dim3(block)}, parameter,
                    range_part<N>{as_dim3(size), start, whole});
    });
  });
}

}  // namespace ferry::detail::FERRY_DETAIL_GPU
