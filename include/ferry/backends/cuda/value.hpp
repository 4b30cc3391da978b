// cuda_backend, the public type that names an NVIDIA GPU and one of its queues.
#pragma once

#include <ferry/core/backend/access.hpp>
#include <ferry/core/backend/backend.hpp>
#include <memory>
#include <string>

namespace ferry {
namespace detail::gpu {

struct queue;
inline std::string device_name(int ordinal) { return "cuda:" + std::to_string(ordinal); }

}  // namespace detail::gpu

/// Runs kernels on an NVIDIA GPU. A launch may finish after it returns. Making the value costs
/// nothing; using it throws `backend_unavailable` if there is no such device.
class cuda_backend {
 public:
  cuda_backend() = default;
  explicit cuda_backend(int ordinal) : ordinal_(ordinal) {}

  /// The device's number, as `cudaSetDevice` takes it.
  int ordinal() const { return ordinal_; }
  /// "cuda:0" and so on, for every queue of the device.
  std::string name() const { return detail::gpu::device_name(ordinal_); }
  bool operator==(const cuda_backend&) const = default;

 private:
  friend struct detail::driver<cuda_backend>;

  int ordinal_ = 0;
  std::shared_ptr<detail::gpu::queue> queue_;  // null for the device's main queue
};

namespace detail::gpu {

using backend = cuda_backend;
using view_access = gpu_access;

}  // namespace detail::gpu
}  // namespace ferry
