// Helpers that the CUDA, HIP and SYCL back ends share.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <ferry/core/types/meta.hpp>
#include <string_view>

namespace ferry::detail {

// True if the environment variable is set to anything but "" or "0".
inline bool is_switched_on(const char* variable) {
  const char* const setting = std::getenv(variable);
  return setting != nullptr && *setting != '\0' && std::string_view(setting) != "0";
}

// The job's name in messages. Ferry's own jobs have only the name of their type.
template <class Job>
std::string_view job_name() {
  if constexpr (requires { Job::name(); }) {
    return Job::name();
  } else {
    return type_name<Job>();
  }
}

// Device memory for the work that is queued during this object's lifetime.
template <class Device>
class device_scratch {
 public:
  device_scratch(Device& owner, std::size_t bytes, std::size_t alignment)
      : owner_(owner),
        bytes_(bytes),
        alignment_(alignment),
        data_(owner.allocate(bytes, alignment)) {}
  device_scratch(const device_scratch&) = delete;
  device_scratch& operator=(const device_scratch&) = delete;
  ~device_scratch() { owner_.release(data_, bytes_, alignment_); }

  void* data() const { return data_; }

 private:
  Device& owner_;
  std::size_t bytes_;
  std::size_t alignment_;
  void* data_;
};

}  // namespace ferry::detail
