// Thrust's vectors as fields and arguments, and Ferry's arrays in Thrust's algorithms.
#pragma once

#include <thrust/device_ptr.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#include <ferry/backends/choose.hpp>
#include <ferry/memory/adapt/create.hpp>
#include <span>
#include <type_traits>

namespace ferry {
namespace detail {

#if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA
static_assert(FERRY_DETAIL_HAS_CUDA,
              "ferry: Thrust's device system is CUDA. Compile this file as CUDA, or define "
              "THRUST_DEVICE_SYSTEM as one of Thrust's host systems.");

inline cuda_backend thrust_backend(const void* data) { return device_holding(data); }
#else
inline cpu_backend thrust_backend(const void* /*data*/) { return {}; }
#endif

template <class Array>
struct thrust_range;

template <class T, class Backend, int N>
struct thrust_range<array<T, Backend, N>> {
  mutable array<T, Backend, N> kept;

  auto begin() const { return thrust::device_pointer_cast(reinterpret_cast<T*>(kept.data())); }
  auto end() const { return begin() + kept.size(); }
  index_t size() const { return kept.size(); }
};

}  // namespace detail

/// A device vector is an array on the back end of Thrust's device system, with no copy. As with
/// `wrap`, it must keep its storage until that back end's work on it has finished.
template <class T, class Allocator>
struct container_traits<thrust::device_vector<T, Allocator>> {
  static auto borrow(thrust::device_vector<T, Allocator>& x) {
    T* data = thrust::raw_pointer_cast(x.data());
    return ferry::wrap(detail::thrust_backend(data), data, x.size());
  }
};

/// A host vector is treated like a `std::vector`.
template <class T, class Allocator>
struct container_traits<thrust::host_vector<T, Allocator>> {
  using vector = thrust::host_vector<T, Allocator>;
  static std::span<T> borrow(vector& x) { return {thrust::raw_pointer_cast(x.data()), x.size()}; }
  static vector build(const std::vector<T>& elements) { return vector(elements); }
};

/// Waits for the array's back end, and gives `begin()`, `end()` and `size()` for Thrust's device
/// algorithms. The result keeps the array alive; a const array gives read-only elements.
template <class Array>
  requires detail::is_flat_array<std::remove_cvref_t<Array>>
[[nodiscard]] auto to_thrust(Array&& x) {
  static_assert(std::is_same_v<decltype(x.backend()), decltype(detail::thrust_backend(nullptr))>,
                "ferry: this array does not live where Thrust's device system runs. Move it with "
                "ferry::adapt(backend, x).");
  synchronize(x.backend());
  return detail::thrust_range<decltype(x.slice(0, 0))>{x.slice(0, x.extent(0))};
}

}  // namespace ferry
