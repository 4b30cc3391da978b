// Lists the devices that this program can run kernels on.
#pragma once

#include <ferry/backends/choose.hpp>
#include <ferry/core/backend/services.hpp>
#include <vector>

namespace ferry {
inline namespace FERRY_DETAIL_BACKEND_SET {
inline namespace FERRY_DETAIL_CHECKED_OR_NOT {

/// The `info` of each back end that `for_each_backend` visits. It takes no memory on any GPU.
// This is a template so that only the files that call it compile it.
template <class Info = device_info>
std::vector<Info> devices() {
  std::vector<Info> found;
  for_each_backend([&](const auto& backend) { found.push_back(info(backend)); });
  return found;
}

}  // namespace FERRY_DETAIL_CHECKED_OR_NOT
}  // namespace FERRY_DETAIL_BACKEND_SET
}  // namespace ferry
