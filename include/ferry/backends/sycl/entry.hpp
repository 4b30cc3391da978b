// Lists the SYCL back end.
#pragma once

#include <ferry/core/backend/entry.hpp>

#if FERRY_DETAIL_HAS_SYCL
#include <ferry/backends/sycl/backend.hpp>
#endif

namespace ferry::detail {

struct sycl_entry : gpu_entry {
  static constexpr std::string_view name = "sycl";
};

#if FERRY_DETAIL_HAS_SYCL
struct present_sycl_entry : sycl_entry {
  using backend = sycl_backend;
  static bool has_gpu() { return driver<backend>::has_gpu(); }
};
present_sycl_entry entry_at(index_constant<3>);
#else
sycl_entry entry_at(index_constant<3>);
#endif

}  // namespace ferry::detail
