// The host's side of backends/gpu/device_fault.hpp: tells every module where a device's record is,
// and reads it.
#pragma once

#include <atomic>
#include <cstring>
#include <ferry/backends/gpu/device_fault.hpp>
#include <ferry/backends/gpu/handles.hpp>
#include <ferry/core/process.hpp>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace ferry::detail::FERRY_DETAIL_GPU {

// The `module_fault_record` of each translation unit. A shared library adds its own when loaded.
struct module_list {
  static constexpr const char* process_name = modules_name;
  static module_list& instance() { return process_wide<module_list>(); }

  // A library may have a copy of the runtime to itself, and only that one knows its variables.
  using setter = status (*)(const void* record_address, stream_handle stream);

  std::mutex mutex;
  std::vector<setter> setters;
  std::atomic<int> additions{0};
};

class module_entry {
 public:
  explicit module_entry(module_list::setter set) : set_(set) {
    module_list& list = module_list::instance();
    const std::lock_guard lock(list.mutex);
    list.setters.push_back(set);
    ++list.additions;
  }
  module_entry(const module_entry&) = delete;
  module_entry& operator=(const module_entry&) = delete;
  ~module_entry() {
    module_list& list = module_list::instance();
    const std::lock_guard lock(list.mutex);
    std::erase(list.setters, set_);
  }

 private:
  module_list::setter set_;
};

static status set_fault_record(const void* record_address, stream_handle stream) {
  return copy_to_variable(&module_fault_record, record_address, sizeof(void*), stream);
}

static const module_entry this_module{set_fault_record};

// Made and connected while its device is current.
class fault_mailbox {
 public:
  fault_mailbox() : memory_(new_pinned(sizeof(fault_record))) {
    std::memset(memory_.get(), 0, sizeof(fault_record));
    get_device_address(device_address_, memory_.get()).check();
  }

  // One comparison, unless a module has appeared since the last call.
  void connect_modules(stream_handle stream) {
    module_list& list = module_list::instance();
    if (connected_ == list.additions) return;
    const std::lock_guard lock(list.mutex);
    for (const module_list::setter set : list.setters) {
      const status result = set(&device_address_, stream);
      // A module with no code for this GPU matters only to a launch from it, which will say so.
      if (!result.lacks_code()) result.check();
    }
    wait_for_stream(stream).check();
    connected_ = list.additions.load();
  }

  bool has_fault() const {
    return __atomic_load_n(&record().state, __ATOMIC_ACQUIRE) == fault_record::complete;
  }

  // For one thread at a time.
  std::optional<std::string> take() {
    if (!has_fault()) return std::nullopt;
    std::string cause = record().cause;
    __atomic_store_n(&record().state, fault_record::empty, __ATOMIC_RELEASE);
    return cause;
  }

 private:
  fault_record& record() const { return *reinterpret_cast<fault_record*>(memory_.get()); }

  pinned_bytes memory_;
  void* device_address_ = nullptr;
  std::atomic<int> connected_{0};
};

}  // namespace ferry::detail::FERRY_DETAIL_GPU
