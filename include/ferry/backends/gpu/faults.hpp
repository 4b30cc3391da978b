// The host's side of backends/gpu/device_fault.hpp: tells every module where a device's record is,
// and reads it.
#pragma once

#include <atomic>
#include <ferry/backends/gpu/device_fault.hpp>
#include <ferry/backends/gpu/handles.hpp>
#include <ferry/core/host/process.hpp>
#include <mutex>
#include <string>
#include <vector>

namespace ferry::detail::FERRY_DETAIL_GPU {

// Sets each translation unit's `module_fault_addresses`. A shared library joins when it is loaded.
struct module_list {
  static constexpr const char* process_name = modules_name;
  static module_list& instance() { return process_wide<module_list>(); }

  // A library may have a copy of the runtime to itself, and only that one knows its variables.
  using setter = status (*)(const fault_addresses& addresses, stream_handle stream);

  std::mutex mutex;
  std::vector<setter> setters;
  std::atomic<int> additions{0};
  std::atomic<bool> may_recurse{false};  // true if a kernel of any module may recurse
};

class module_entry {
 public:
  module_entry(module_list::setter set, bool may_recurse) : set_(set) {
    module_list& list = module_list::instance();
    const std::lock_guard lock(list.mutex);
    list.setters.push_back(set);
    ++list.additions;
    if (may_recurse) list.may_recurse = true;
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

static status set_fault_addresses(const fault_addresses& addresses, stream_handle stream) {
  return copy_to_variable(&module_fault_addresses, &addresses, sizeof(addresses), stream);
}

// cmake/ferry-check-cuda.cmake has this macro defined if it finds no recursion in the file.
#if defined(FERRY_DETAIL_NO_RECURSION)
static const module_entry this_module{set_fault_addresses, false};
#else
static const module_entry this_module{set_fault_addresses, true};
#endif

// Owns a device's fault record and flags. The device must be current whenever this is used.
class fault_mailbox {
 public:
  explicit fault_mailbox(stream_handle stream) : memory_(new_pinned(sizeof(fault_record))) {
    void* address = nullptr;
    get_device_address(address, memory_.get()).check();
    addresses_.record = static_cast<fault_record*>(address);
    allocate_now(address, sizeof(fault_flags)).check();
    flags_.reset(addresses_.flags = static_cast<fault_flags*>(address));
    clear(stream).check();
    connect_modules(stream);
  }

  fault_flags* flags() const { return addresses_.flags; }

  // Gives every module the addresses. Costs one comparison unless a module has been loaded since.
  void connect_modules(stream_handle stream) {
    module_list& list = module_list::instance();
    if (connected_ == list.additions) return;
    const std::lock_guard lock(list.mutex);
    for (const module_list::setter set : list.setters) {
      const status result = set(addresses_, stream);
      // A module with no code for this GPU matters only to a launch from it, which will say so.
      if (!result.lacks_code()) result.check();
    }
    wait_for_stream(stream).check();
    connected_ = list.additions.load();
  }

  bool has_fault() const { return __atomic_load_n(&record().is_raised, __ATOMIC_ACQUIRE) != 0; }

  // `cause` and `clear` may be called only while no kernel runs.
  std::string cause() const { return record().cause; }

  // If clearing the flags fails, launches are still skipped, so the record is kept too.
  status clear(stream_handle stream) {
    static constexpr fault_flags none{};
    status result = copy_to_device(flags(), &none, sizeof(none), stream);
    if (result.ok()) result = wait_for_stream(stream);
    if (result.ok()) record() = {};
    if (!result.ok()) wait_for_stream(stream).drop();  // the flags may be freed next
    return result;
  }

 private:
  fault_record& record() const { return *reinterpret_cast<fault_record*>(memory_.get()); }

  pinned_bytes memory_;
  owner<fault_flags*, free_now> flags_;
  fault_addresses addresses_{};
  std::atomic<int> connected_{0};
};

}  // namespace ferry::detail::FERRY_DETAIL_GPU
