// Finds the back ends that this file was compiled for.
#pragma once

#include <cstdlib>
#include <ferry/backends/cpu/backend.hpp>
#include <ferry/core/errors.hpp>
#include <ferry/core/macros.hpp>
#include <ferry/core/text.hpp>
#include <string>
#include <string_view>
#include <utility>

// FERRY_NO_CHECKED leaves the checked back end out, for a shorter build.
#if !defined(FERRY_NO_CHECKED)
#include <ferry/backends/checked/backend.hpp>
#endif
#if FERRY_DETAIL_HAS_CUDA
#include <ferry/backends/cuda/backend.hpp>
#endif
#if FERRY_DETAIL_HAS_HIP
#include <ferry/backends/hip/backend.hpp>
#endif
#if FERRY_DETAIL_HAS_SYCL
#include <ferry/backends/sycl/backend.hpp>
#endif

namespace ferry {
namespace detail {

// The N of "kind:N", 0 for "kind" alone, and -1 for anything else.
inline int ordinal_in(std::string_view name, std::string_view kind) {
  if (name == kind) return 0;
  if (!name.starts_with(kind) || name[kind.size()] != ':') return -1;
  const std::string_view digits = name.substr(kind.size() + 1);
  if (digits.empty() || digits.size() > 9) return -1;
  int ordinal = 0;
  for (const char digit : digits) {
    if (digit < '0' || digit > '9') return -1;
    ordinal = ordinal * 10 + (digit - '0');
  }
  return ordinal;
}

[[noreturn]] FERRY_DETAIL_RARE inline void throw_no_backend(std::string_view name,
                                                            bool from_environment) {
  const bool known = name == "checked" || ordinal_in(name, "cuda") >= 0 ||
                     ordinal_in(name, "hip") >= 0 || ordinal_in(name, "sycl") >= 0;
  const char* const source = from_environment ? " (from FERRY_BACKEND)" : "";
  if (known) {
    throw backend_unavailable(
        join({"the back end \"", name, "\"", source, " is not compiled into this program. ",
              name == "checked" ? "Compile it without FERRY_NO_CHECKED"
                                : "Compile it with that GPU's compiler, or with ferry_add_kernels "
                                  "and FERRY_BACKENDS"}));
  }
  throw backend_unavailable(
      join({"no back end is called \"", name, "\"", source,
            ". The names are auto, cpu, checked, cuda[:N], hip[:N] and sycl[:N]"}));
}

}  // namespace detail

inline namespace FERRY_DETAIL_BACKEND_SET {
inline namespace FERRY_DETAIL_CHECKED_OR_NOT {

/// Calls `f(backend)` for each back end that is compiled in and has a device.
template <class F>
void for_each_backend(F&& f) {
  f(cpu_backend{});
#if !defined(FERRY_NO_CHECKED)
  f(checked_backend{});
#endif
#if FERRY_DETAIL_HAS_CUDA
  for (const cuda_backend& backend : detail::driver<cuda_backend>::available()) f(backend);
#endif
#if FERRY_DETAIL_HAS_HIP
  for (const hip_backend& backend : detail::driver<hip_backend>::available()) f(backend);
#endif
#if FERRY_DETAIL_HAS_SYCL
  for (const sycl_backend& backend : detail::driver<sycl_backend>::available()) f(backend);
#endif
}

/// Returns `f(backend)` for the one named. "auto" is $FERRY_BACKEND, else the first GPU, else the
/// CPU. Throws `backend_unavailable`, with the reason.
template <class F>
decltype(auto) with_backend(std::string_view name, F&& f) {
  const char* chosen = std::getenv("FERRY_BACKEND");
  if (name == "auto" && chosen != nullptr && *chosen != '\0') name = chosen;
#if FERRY_DETAIL_HAS_CUDA
  if (name == "auto" && !detail::driver<cuda_backend>::available().empty()) name = "cuda";
  if (const int ordinal = detail::ordinal_in(name, "cuda"); ordinal >= 0) {
    synchronize(cuda_backend{ordinal});  // throws if there is no such device
    return f(cuda_backend{ordinal});
  }
#endif
#if FERRY_DETAIL_HAS_HIP
  if (name == "auto" && !detail::driver<hip_backend>::available().empty()) name = "hip";
  if (const int ordinal = detail::ordinal_in(name, "hip"); ordinal >= 0) {
    synchronize(hip_backend{ordinal});  // throws if there is no such device
    return f(hip_backend{ordinal});
  }
#endif
#if FERRY_DETAIL_HAS_SYCL
  if (name == "auto" && detail::driver<sycl_backend>::has_gpu()) name = "sycl";
  if (const int ordinal = detail::ordinal_in(name, "sycl"); ordinal >= 0) {
    synchronize(sycl_backend{ordinal});  // throws if there is no such device
    return f(sycl_backend{ordinal});
  }
#endif
#if !defined(FERRY_NO_CHECKED)
  if (name == "checked") return f(checked_backend{});
#endif
  if (name != "cpu" && name != "auto") detail::throw_no_backend(name, name.data() == chosen);
  return f(cpu_backend{});
}

}  // namespace FERRY_DETAIL_CHECKED_OR_NOT
}  // namespace FERRY_DETAIL_BACKEND_SET
}  // namespace ferry
