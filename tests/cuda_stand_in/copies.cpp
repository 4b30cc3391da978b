// The stand-in's page-locked memory, and its copies.
#include <cstdlib>
#include <cstring>

#include "state.hpp"

namespace stand_in {
namespace {

enum class origin { allocated, registered, managed };
constexpr std::align_val_t pinned_alignment{256};

struct pinned_range {
  std::size_t bytes;
  origin from;
  bool mapped;
};

using pinned_map = std::map<const std::byte*, pinned_range>;

std::size_t copies_of_registered_memory = 0;

pinned_map& pinned() {
  static auto& all = *new pinned_map;
  return all;
}

// The last range that overlaps these bytes, or null.
const pinned_map::value_type* overlap(const void* data, std::size_t bytes) {
  const auto* const first = static_cast<const std::byte*>(data);
  const auto next = pinned().lower_bound(first + bytes);
  if (next == pinned().begin()) return nullptr;
  const auto& found = *std::prev(next);
  return found.first + found.second.bytes > first ? &found : nullptr;
}

bool within_one_range(const void* data, std::size_t bytes) {
  const auto* const first = static_cast<const std::byte*>(data);
  const auto* const found = overlap(data, bytes);
  return found != nullptr && found->first <= first &&
         first + bytes <= found->first + found->second.bytes;
}

std::byte* allocate_pinned(const pinned_range& range) {
  auto* const memory = static_cast<std::byte*>(::operator new(range.bytes, pinned_alignment));
  std::memset(memory, 0xCD, std::min<std::size_t>(range.bytes, 4096));
  pinned().emplace(memory, range);
  ++state().live.pinned_blocks;
  return memory;
}

bool forget(void* data, origin from) {
  const auto found = pinned().find(static_cast<std::byte*>(data));
  if (found == pinned().end() || found->second.from != from) return false;
  pinned().erase(found);
  --state().live.pinned_blocks;
  if (from != origin::registered) ::operator delete(data, pinned_alignment);
  return true;
}

std::vector<std::byte> snapshot(const void* data, std::size_t bytes) {
  const auto* const first = static_cast<const std::byte*>(data);
  return {first, first + bytes};
}

void queue_device_copy(stream& order, void* to, const void* from, std::size_t bytes) {
  const auto check = [=, device = order.device](bool running) {
    check_device_range(to, bytes, device, running);
    check_device_range(from, bytes, device, running);
  };
  check(false);
  const auto distance = static_cast<std::byte*>(to) - static_cast<const std::byte*>(from);
  if (static_cast<std::size_t>(std::abs(distance)) < bytes) violation("a copy's ranges overlap");
  enqueue(order, [=] {
    check(true);
    std::memcpy(to, from, bytes);
  });
}

cudaError_t queue_transfer(stream& order, void* to, const void* from, std::size_t bytes,
                           bool upload) {
  const void* const host = upload ? from : to;
  const void* const remote = upload ? to : from;
  if (is_device_memory(host)) violation("a copy's direction does not match its pointers");
  check_device_range(remote, bytes, order.device, false);
  const auto* const range = overlap(host, bytes);
  const bool locked = range != nullptr;
  if (locked && !within_one_range(host, bytes)) return cudaErrorInvalidValue;
  if (locked && range->second.from == origin::registered) ++copies_of_registered_memory;

  // Pageable memory has been read or written when the call returns.
  const bool staged = upload && !locked;
  enqueue(order, [=, device = order.device, early = snapshot(from, staged ? bytes : 0)] {
    check_device_range(remote, bytes, device, true);
    if (locked && !within_one_range(host, bytes)) violation("a copy outlived its locked memory");
    std::memcpy(to, staged ? early.data() : from, bytes);
  });
  if (!upload && !locked) wait_until(order.end());
  return cudaSuccess;
}

}  // namespace

std::span<std::byte> locked_range_around(const void* address) {
  const auto* const range = overlap(address, 1);
  if (range == nullptr) return {};
  return {const_cast<std::byte*>(range->first), range->second.bytes};
}

std::byte* allocate_managed(std::size_t bytes) {
  return allocate_pinned({bytes, origin::managed, true});
}

bool free_if_managed(void* data) { return forget(data, origin::managed); }

std::size_t direct_copies() {
  const std::lock_guard lock(state().mutex);
  return copies_of_registered_memory;
}

}  // namespace stand_in

using namespace stand_in;

cudaError_t cudaHostAlloc(void** data, std::size_t bytes, unsigned flags) {
  const call frame(__func__, call::gets_memory);
  if (frame.refused()) return frame.result();
  *data = allocate_pinned({bytes, origin::allocated, flags == cudaHostAllocMapped});
  return frame.result();
}

cudaError_t cudaFreeHost(void* data) {
  const call frame(__func__);
  if (!forget(data, origin::allocated))
    violation("cudaFreeHost of memory that cudaHostAlloc did not return");
  return frame.result();
}

cudaError_t cudaHostGetDevicePointer(void** address, void* data, unsigned flags) {
  const call frame(__func__);
  const auto* const range = overlap(data, 1);
  if (frame.refused() || range == nullptr || !range->second.mapped || flags != 0) {
    return frame.result(cudaErrorInvalidValue);
  }
  *address = data;
  return frame.result();
}

cudaError_t cudaHostRegister(void* data, std::size_t bytes, unsigned /*flags*/) {
  const call frame(__func__, call::gets_memory);
  if (frame.refused() || bytes == 0 || is_device_memory(data)) {
    return frame.result(cudaErrorInvalidValue);
  }
  if (overlap(data, bytes) != nullptr) return frame.result(cudaErrorHostMemoryAlreadyRegistered);
  pinned().emplace(static_cast<std::byte*>(data), pinned_range{bytes, origin::registered, true});
  ++state().live.pinned_blocks;
  return frame.result();
}

cudaError_t cudaHostUnregister(void* data) {
  const call frame(__func__);
  return frame.result(forget(data, origin::registered) ? cudaSuccess
                                                       : cudaErrorHostMemoryNotRegistered);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* data) {
  const call frame(__func__);
  *attributes = {};
  attributes->type = is_device_memory(data)        ? cudaMemoryTypeDevice
                     : overlap(data, 1) != nullptr ? cudaMemoryTypeHost
                                                   : cudaMemoryTypeUnregistered;
  return frame.result();
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t handle) {
  const call frame(__func__);
  if (frame.refused() || bytes == 0) return frame.result();
  stream& order = stream_of(handle);
  if (kind == cudaMemcpyDefault) {
    kind = !is_device_memory(to)    ? cudaMemcpyDeviceToHost
           : is_device_memory(from) ? cudaMemcpyDeviceToDevice
                                    : cudaMemcpyHostToDevice;
  }
  if (kind != cudaMemcpyDeviceToDevice) {
    return frame.result(queue_transfer(order, to, from, bytes, kind == cudaMemcpyHostToDevice));
  }
  queue_device_copy(order, to, from, bytes);
  return frame.result();
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                std::size_t bytes, cudaStream_t handle) {
  const call frame(__func__);
  if (frame.refused() || bytes == 0) return frame.result();
  const auto check = [=](bool running) {
    check_device_range(to, bytes, to_device, running);
    check_device_range(from, bytes, from_device, running);
  };
  check(false);
  enqueue(stream_of(handle), [=] {
    check(true);
    map_memory_of(from_device);
    const std::vector<std::byte> carried = snapshot(from, bytes);
    map_memory_of(to_device);
    std::memcpy(to, carried.data(), bytes);
  });
  return frame.result();
}
