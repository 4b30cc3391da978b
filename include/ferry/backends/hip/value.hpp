// hip_backend, the public type that names an AMD GPU and one of its queues.
#pragma once

#include <ferry/core/backend/access.hpp>
#include <ferry/core/backend/backend.hpp>
#include <memory>
#include <string>

namespace ferry {
namespace detail::on_hip {

struct queue;
inline std::string device_name(int ordinal) { return "hip:" + std::to_string(ordinal); }

}  // namespace detail::on_hip

/// Runs kernels on an AMD GPU. A launch may finish after it returns. Making the value costs
/// nothing; using it throws `backend_unavailable` if there is no such device.
class hip_backend {
 public:
  hip_backend() = default;
  explicit hip_backend(int ordinal) : ordinal_(ordinal) {}

  /// The device's number, as `hipSetDevice` takes it.
  int ordinal() const { return ordinal_; }
  /// "hip:0" and so on, for every queue of the device.
  std::string name() const { return detail::on_hip::device_name(ordinal_); }
  bool operator==(const hip_backend&) const = default;

 private:
  friend struct detail::driver<hip_backend>;

  int ordinal_ = 0;
  std::shared_ptr<detail::on_hip::queue> queue_;  // null for the device's main queue
};

namespace detail::on_hip {

using backend = hip_backend;

// HIP's views have their own access type, so that a view tells which back end it came from.
struct view_access : gpu_access {};

}  // namespace detail::on_hip
}  // namespace ferry
