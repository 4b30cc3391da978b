// The size of each GPU thread's stack. The driver makes it as large as a kernel's own frames, but
// leaves no room for recursion, and cannot say which kernels recurse.
#pragma once

#include <cstddef>
#include <ferry/backends/gpu/faults.hpp>
#include <mutex>
#include <optional>
#include <set>
#include <string>

namespace ferry::detail::FERRY_DETAIL_GPU {

// The device must be current whenever this is used.
class stack_limit {
 public:
  // Enough for some tens of calls that each keep 100 bytes. std::sort of 3,000 keys is known to
  // fit. Its depth grows with the logarithm of the count, so a much longer range may need more.
  static constexpr std::size_t default_bytes = 8192;

  void set(std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    if (const status result = set_stack_bytes(bytes); !result.ok()) {
      result.raise("cannot give each thread a stack of " + std::to_string(bytes) + " bytes");
    }
    chosen_bytes_ = bytes;
    known_kernels_.clear();
  }

  // Before a launch: leaves room for recursion on top of the kernel's own frames.
  template <class Kernel>
  void reserve_for(Kernel* kernel) {
    const std::lock_guard lock(mutex_);
    if (!chosen_bytes_ && !module_list::instance().may_recurse) return;
    const auto* const key = reinterpret_cast<const void*>(kernel);
    if (known_kernels_.contains(key)) return;
    kernel_facts facts;
    if (kernel != nullptr && !get_facts(facts, kernel).ok()) return;  // the launch will say why
    const std::size_t wanted = facts.frame_bytes + chosen_bytes_.value_or(default_bytes);
    std::size_t now = 0;
    get_stack_bytes(now).check();
    if (now < wanted) {
      // If the device is too full for a larger stack, launch anyway: the present one may suffice.
      const status result = set_stack_bytes(wanted);
      if (result.lacks_memory()) return;
      result.check();
    }
    known_kernels_.insert(key);
  }

 private:
  std::mutex mutex_;
  std::optional<std::size_t> chosen_bytes_;
  std::set<const void*> known_kernels_;
};

}  // namespace ferry::detail::FERRY_DETAIL_GPU
