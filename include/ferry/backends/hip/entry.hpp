// Lists the HIP back end.
#pragma once

#include <ferry/core/backend/entry.hpp>

#if FERRY_DETAIL_HAS_HIP
#include <ferry/backends/hip/backend.hpp>
#endif

namespace ferry::detail {

struct hip_entry : gpu_entry {
  static constexpr std::string_view name = "hip";
};

#if FERRY_DETAIL_HAS_HIP
struct present_hip_entry : hip_entry {
  using backend = hip_backend;
  static bool has_gpu() { return !driver<backend>::available().empty(); }
};
present_hip_entry entry_at(index_constant<2>);
#else
hip_entry entry_at(index_constant<2>);
#endif

}  // namespace ferry::detail
