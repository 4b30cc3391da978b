// Exchanges arrays and their ownership through DLPack, as NumPy, PyTorch, JAX and CuPy do.
#pragma once

#include <dlpack/dlpack.h>

#include <cstdint>
#include <ferry/backends/choose.hpp>
#include <ferry/core/backend/queues.hpp>
#include <ferry/interop/dense.hpp>
#include <ferry/memory/adapt/create.hpp>
#include <ferry/rules/traversals/zip.hpp>
#include <memory>
#include <string>
#include <type_traits>

namespace ferry {
namespace detail {

template <class Backend>
DLDevice dlpack_device(const Backend& backend) {
  if constexpr (std::is_same_v<Backend, cpu_backend>) {
    return {kDLCPU, 0};
  } else {
    constexpr bool cuda = type_name<Backend>().ends_with("cuda_backend");
    static_assert(cuda || type_name<Backend>().ends_with("hip_backend"),
                  "ferry: DLPack carries arrays on the CPU, CUDA and HIP back ends.");
    return {cuda ? kDLCUDA : kDLROCM, backend.ordinal()};
  }
}

template <class T>
constexpr DLDataType dlpack_type() {
  static_assert(std::is_arithmetic_v<T> || is_complex<T>,
                "ferry: DLPack carries numbers only. Pass a struct's fields one by one.");
  constexpr int boolean = 6;  // kDLBool, which older headers lack
  const int code = std::is_same_v<T, bool>       ? boolean
                   : is_complex<T>               ? int{kDLComplex}
                   : std::is_floating_point_v<T> ? int{kDLFloat}
                   : std::is_signed_v<T>         ? int{kDLInt}
                                                 : int{kDLUInt};
  return {static_cast<std::uint8_t>(code), 8 * sizeof(T), 1};
}

inline std::string dlpack_text(DLDataType type) {
  constexpr const char* names[] = {"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  std::string text = type.code < std::size(names) ? names[type.code] : "unknown";
  text += std::to_string(type.bits);
  if (type.lanes != 1) text.append("x").append(std::to_string(type.lanes));
  return text;
}

inline std::string dlpack_text(DLDevice device) {
  if (device.device_type == kDLCPU) return "cpu";
  if (device.device_type == kDLCUDA) return join({"cuda:", device.device_id});
  if (device.device_type == kDLROCM) return join({"hip:", device.device_id});
  return join({"device type ", static_cast<int>(device.device_type), ":", device.device_id});
}

// Returns a tensor to its producer. It waits first, as the producer may reuse the memory at once.
template <class Backend>
struct dlpack_owner {
  Backend backend;
  DLManagedTensor* tensor = nullptr;

  explicit dlpack_owner(const Backend& backend) : backend(backend) {}
  dlpack_owner(const dlpack_owner&) = delete;
  dlpack_owner& operator=(const dlpack_owner&) = delete;

  ~dlpack_owner() {
    if (tensor == nullptr || tensor->deleter == nullptr) return;
    services<Backend>{backend}.wait_for_every_queue();
    tensor->deleter(tensor);
  }
};

}  // namespace detail

/// Waits for the array's back end, and gives a tensor that shares its elements and keeps them
/// alive. The receiver must call its `deleter` once. The tensor is ready for any stream, provided
/// that the caller has waited for other queues' work on the array.
template <class T, class Backend, int N>
[[nodiscard]] DLManagedTensor* to_dlpack(array<T, Backend, N> x) {
  static_assert(
      !std::is_const_v<T>,
      "ferry: a DLManagedTensor is always writable. Export a ferry::clone of this array.");
  struct exported {
    array<T, Backend, N> kept;
    detail::extents<N> shape;
    detail::extents<N> strides{};
    DLManagedTensor managed{};
  };
  synchronize(x.backend());
  auto self = std::make_unique<exported>(exported{x, detail::shape_of(x)});
  index_t stride = 1;
  for (std::size_t d = N; d-- > 0; stride *= self->shape[d]) self->strides[d] = stride;
  self->managed.dl_tensor = {x.data(),
                             detail::dlpack_device(x.backend()),
                             N,
                             detail::dlpack_type<T>(),
                             self->shape.data(),
                             self->strides.data(),
                             0};
  self->managed.manager_ctx = self.get();
  self->managed.deleter = [](DLManagedTensor* managed) {
    delete static_cast<exported*>(managed->manager_ctx);
  };
  return &self.release()->managed;
}

/// An array that shares the tensor's elements, and calls its `deleter` when the last copy is gone
/// and every queue of the device has finished its work. Another rank, or gaps, throw
/// `shape_mismatch`; another element type or device, `error`. It also checks the alignment. If it
/// throws, the tensor is still the caller's.
///
/// A tensor does not say which stream is still writing it, so its producer must be told which
/// stream will read it. In Python that is the argument of `x.__dlpack__(stream=...)`. Pass `None`
/// for the CPU, and `native_stream(backend)` as an integer for CUDA or HIP. For CUDA's default
/// stream pass 1, because the protocol forbids 0 there. That orders only this queue after the
/// producer, so call `event(backend).precede(other)` before another queue uses the array.
template <class T, int N = 1, backend_type Backend>
[[nodiscard]] array<T, Backend, N> from_dlpack(const Backend& backend, DLManagedTensor* managed) {
  if (managed == nullptr) throw error("from_dlpack is given a null pointer");
  const DLTensor& tensor = managed->dl_tensor;
  const auto compare = [](const char* how, auto found, auto wanted) {
    if (detail::dlpack_text(found) == detail::dlpack_text(wanted)) return;
    throw error(how + detail::dlpack_text(found) + ", not " + detail::dlpack_text(wanted));
  };
  compare("the DLPack tensor is on ", tensor.device, detail::dlpack_device(backend));
  compare("the DLPack tensor holds ", tensor.dtype, detail::dlpack_type<std::remove_const_t<T>>());
  if (tensor.ndim != N || tensor.shape == nullptr)
    throw shape_mismatch(
        detail::join({"the DLPack tensor has ", tensor.ndim, " dimensions, not ", N}));
  auto* data = static_cast<std::byte*>(tensor.data);
  if (data != nullptr) data += tensor.byte_offset;
  if (reinterpret_cast<std::uintptr_t>(data) % alignof(T) != 0) {
    throw error("the DLPack tensor's elements are not aligned");
  }
  const auto owner = std::make_shared<detail::dlpack_owner<Backend>>(backend);
  const auto extent = [&](int d) { return tensor.shape[d]; };
  auto result = detail::with_stored_extents<N, false>(extent, [&](auto... stored) {
    return ferry::wrap(backend, std::shared_ptr<T>(owner, reinterpret_cast<T*>(data)), stored...);
  });
  if (tensor.strides != nullptr) {
    detail::check_no_gaps<N, false>("the DLPack tensor", extent,
                                    [&](int d) { return tensor.strides[d]; });
  }
  owner->tensor = managed;
  return result;
}

}  // namespace ferry
