// Includes the whole HIP back end: the code in gpu/, on this folder's runtime calls.
#pragma once

#include <ferry/backends/gpu/driver.hpp>
#include <ferry/backends/gpu/services.hpp>

namespace ferry::detail {

template <class Access>
struct backend_with;
template <>
struct backend_with<on_hip::view_access> : tag<hip_backend> {};

}  // namespace ferry::detail
