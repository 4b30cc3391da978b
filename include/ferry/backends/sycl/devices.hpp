// Which SYCL devices Ferry can use, what each can do, and SYCL's errors as Ferry's.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ferry/backends/device_support.hpp>
#include <ferry/backends/sycl/mailbox.hpp>
#include <ferry/core/backend/groups.hpp>
#include <ferry/core/backend/services.hpp>
#include <ferry/core/types/errors.hpp>
#include <string>
#include <string_view>
#include <sycl/sycl.hpp>
#include <system_error>
#include <utility>
#include <vector>

namespace ferry::detail::on_sycl {

// The local memory that each item of a group has for the collectives.
inline constexpr std::size_t exchange_bytes = 16;

inline std::string device_name(int ordinal) { return "sycl:" + std::to_string(ordinal); }

// `Device` is sycl::device, or a test's mock of one.
template <class Device>
struct device_list {
  std::vector<Device> usable;                   // GPUs first
  std::vector<std::pair<Device, int>> aliases;  // a card's second entry, and its place in `usable`
  std::string error_text;                       // what the runtime said, if it failed
};

template <class Device>
bool is_opencl_gpu(const Device& device) {
  const std::string platform =
      device.get_platform().template get_info<sycl::info::platform::name>();
  return device.is_gpu() && platform.find("OpenCL") != std::string::npos;
}

// The runtime lists an Intel card under both Level Zero and OpenCL. Standard SYCL has no identity
// for a card, so each OpenCL entry is paired off with another entry of the same model.
template <class Device>
device_list<Device> list_devices(std::vector<Device> found) {
  std::erase_if(found,
                [](const Device& each) { return !each.has(sycl::aspect::usm_device_allocations); });
  std::stable_partition(found.begin(), found.end(),
                        [](const Device& each) { return each.is_gpu(); });
  const auto model = [](const Device& each) {
    return each.template get_info<sycl::info::device::name>();
  };
  std::vector<Device> unpaired = found;
  std::erase_if(unpaired, [](const Device& each) { return !each.is_gpu() || is_opencl_gpu(each); });

  device_list<Device> list;
  std::vector<std::pair<Device, Device>> pairs;
  for (const Device& each : found) {
    const auto same = std::find_if(unpaired.begin(), unpaired.end(), [&](const Device& other) {
      return is_opencl_gpu(each) && model(other) == model(each);
    });
    if (same == unpaired.end()) {
      list.usable.push_back(each);
    } else {
      pairs.emplace_back(each, *same);
      unpaired.erase(same);
    }
  }
  for (const auto& [alias, kept] : pairs) {
    const auto place = std::find(list.usable.begin(), list.usable.end(), kept);
    list.aliases.emplace_back(alias, static_cast<int>(place - list.usable.begin()));
  }
  return list;
}

// The list is never destroyed, like all the back end's state: static objects may use it at exit.
inline const device_list<sycl::device>& all_devices() {
  static const auto& list = *new device_list<sycl::device>([] {
    try {
      return list_devices(sycl::device::get_devices());
    } catch (const sycl::exception& failure) {
      return device_list<sycl::device>{{}, {}, failure.what()};
    }
  }());
  return list;
}

inline const sycl::device& find_device(int ordinal) {
  const auto& list = all_devices();
  const std::size_t count = list.usable.size();
  if (ordinal >= 0 && static_cast<std::size_t>(ordinal) < count) {
    return list.usable[static_cast<std::size_t>(ordinal)];
  }
  throw backend_unavailable(device_name(ordinal) + " is not available: " +
                            (!list.error_text.empty()
                                 ? list.error_text
                                 : "the SYCL runtime finds " + std::to_string(count) +
                                       (count == 1 ? " device" : " devices")));
}

// AdaptiveCpp makes a new context for each queue, and ties no memory to it.
inline bool share_memory([[maybe_unused]] const sycl::context& a,
                         [[maybe_unused]] const sycl::context& b) {
#if defined(__ACPP__)
  return true;
#else
  return a == b;
#endif
}

// AdaptiveCpp's CPU device gives the largest number there is for the size of each memory.
template <class Size>
std::size_t size_or(const sycl::device& device, index_t otherwise) {
  const std::uint64_t size = device.get_info<Size>();
  return size <= std::uint64_t{INT64_MAX} ? size : static_cast<std::size_t>(otherwise);
}

struct device_facts {
  explicit device_facts(const sycl::device& device)
      : model(device.get_info<sycl::info::device::name>()),
        memory(size_or<sycl::info::device::global_mem_size>(device, host_memory_bytes())),
        largest_allocation(
            size_or<sycl::info::device::max_mem_alloc_size>(device, static_cast<index_t>(memory))),
        compute_units(device.get_info<sycl::info::device::max_compute_units>()),
        largest_group(
            static_cast<index_t>(device.get_info<sycl::info::device::max_work_group_size>())),
        is_cpu(device.is_cpu()),
        has_double(device.has(sycl::aspect::fp64) && !is_switched_on("FERRY_SYCL_NO_DOUBLE")),
        has_64_bit_atomics(device.has(sycl::aspect::atomic64)) {
    const auto local = static_cast<index_t>(
        size_or<sycl::info::device::local_mem_size>(device, 1 << 18) - mailbox_slot_bytes);
    const auto sizes = device.get_info<sycl::info::device::max_work_item_sizes<3>>();
    const auto left_by = [&](index_t items) { return local - items * index_t{exchange_bytes}; };
    group.items = std::min({largest_group, static_cast<index_t>(sizes[1]),
                            static_cast<index_t>(sizes[2]), index_t{1024}});
    while (group.items > 256 && left_by(group.items) < 16384) group.items /= 2;
    group.local_bytes = std::max(left_by(group.items), index_t{0});
  }

  std::string model;
  std::size_t memory;
  std::size_t largest_allocation;
  index_t compute_units;
  index_t largest_group;
  group_limits group;
  bool is_cpu;
  bool has_double;  // FERRY_SYCL_NO_DOUBLE clears it, to rehearse for a device that has none
  bool has_64_bit_atomics;
};

// Throws Ferry's exception for one that a call of the runtime has thrown synchronously.
[[noreturn]] inline void raise(const sycl::exception& failure, const std::string& subject) {
  const std::string text = subject + ": " + failure.what();
  const std::error_code code = failure.code();
  if (code == sycl::errc::memory_allocation) throw out_of_memory(text);
  if (code == sycl::errc::nd_range || code == sycl::errc::kernel_argument ||
      code == sycl::errc::kernel_not_supported || code == sycl::errc::build) {
    throw invalid_launch(text);
  }
  throw error(text);
}

template <class F>
decltype(auto) translating_errors(int ordinal, const F& f) {
  try {
    return f();
  } catch (const sycl::exception& failure) {
    raise(failure, device_name(ordinal));
  }
}

}  // namespace ferry::detail::on_sycl
