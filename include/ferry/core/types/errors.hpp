// The exceptions that Ferry throws.
#pragma once

#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/types/text.hpp>
#include <stdexcept>
#include <string>

namespace ferry {

/// The base of every Ferry exception. `what()` starts with "ferry: ".
class FERRY_DETAIL_EXPORTED error : public std::runtime_error {
 public:
  [[gnu::cold]] explicit error(const std::string& cause)
      : std::runtime_error(detail::join({"ferry: ", cause})) {}
};

/// The back end is not compiled in, or has no driver or no such device.
class FERRY_DETAIL_EXPORTED backend_unavailable : public error {
 public:
  using error::error;
};

/// A back end cannot provide the memory asked for.
class FERRY_DETAIL_EXPORTED out_of_memory : public error {
 public:
  using error::error;
};

/// An extent is negative, or two shapes that must agree do not.
class FERRY_DETAIL_EXPORTED shape_mismatch : public error {
 public:
  using error::error;
};

/// A launch cannot run as given. None of it ran.
class FERRY_DETAIL_EXPORTED invalid_launch : public error {
 public:
  using error::error;
};

/// A kernel failed while it ran. What it had written stays written, except that the checked back
/// end restores a class which the kernel has damaged.
class FERRY_DETAIL_EXPORTED kernel_fault : public error {
 public:
  using error::error;
};

}  // namespace ferry
