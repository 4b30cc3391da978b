// Lists the CUDA back end.
#pragma once

#include <ferry/core/backend/entry.hpp>

#if FERRY_DETAIL_HAS_CUDA
#include <ferry/backends/cuda/backend.hpp>
#endif

namespace ferry::detail {

struct cuda_entry : gpu_entry {
  static constexpr std::string_view name = "cuda";
};

#if FERRY_DETAIL_HAS_CUDA
struct present_cuda_entry : cuda_entry {
  using backend = cuda_backend;
  static bool has_gpu() { return !driver<backend>::available().empty(); }
};
present_cuda_entry entry_at(index_constant<1>);
#else
cuda_entry entry_at(index_constant<1>);
#endif

}  // namespace ferry::detail
