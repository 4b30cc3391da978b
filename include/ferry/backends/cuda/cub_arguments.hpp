// Ferry's sources, operators and keys in the forms that CUB takes, and has fast paths for.
#pragma once

#if defined(__CUDACC__)

#include <concepts>
#include <cstdint>
#include <cuda/std/functional>
#include <ferry/backends/gpu/device.hpp>
#include <ferry/core/backend/native_algorithms.hpp>
#include <ferry/core/types/index.hpp>
#include <iterator>
#include <type_traits>

namespace ferry::detail::gpu {

// CUB passes sources and orderings to its kernels by value, beside parameters of its own.
template <class T>
concept fits_a_parameter = sizeof(T) <= 1024 && alignof(T) <= 16;

template <class T>
concept cub_element = std::is_trivially_default_constructible_v<T> &&
                      std::is_copy_assignable_v<T> && sizeof(T) <= 32 && alignof(T) <= 16;

template <class Op, class T>
concept commutative_on = is_commutative<Op, T> && sizeof(T) <= 8;

// Behind a launch that has failed, a source's indices may be unset, so it is not read.
template <class T, class Source>
struct source_iterator {
  using iterator_category = std::random_access_iterator_tag;
  using value_type = T;
  using difference_type = index_t;
  using pointer = void;
  using reference = T;

  Source source;
  index_t position;
  const fault_flags* faults;

  __device__ T operator[](index_t offset) const {
    return follows_a_fault(faults) ? T() : T(source[position + offset]);
  }
  __device__ T operator*() const { return (*this)[0]; }
  FERRY_FN source_iterator operator+(index_t offset) const {
    return {source, position + offset, faults};
  }
  FERRY_FN source_iterator& operator+=(index_t offset) {
    position += offset;
    return *this;
  }
};

// Keeps a pointer as a pointer, because CUB reads through one in wide loads.
template <class T, class Source>
auto iterator_for([[maybe_unused]] const active_queue& on, const Source& source) {
  if constexpr (std::is_convertible_v<Source, const T*>) {
    return static_cast<const T*>(source);
  } else {
    return source_iterator<T, Source>{source, 0, on.owner.flags()};
  }
}

// Behind a launch that has failed, the keys may be unset, so they all count as equal.
template <class Less>
struct guarded_order {
  Less less;
  const fault_flags* faults;

  template <class Key>
  __device__ bool operator()(const Key& a, const Key& b) const {
    return !follows_a_fault(faults) && less(a, b);
  }
};

// CUB accumulates in the operator's result type, and Ferry in T.
template <class T, class Op>
struct keeps_type {
  Op op;
  FERRY_FN T operator()(const T& a, const T& b) const { return static_cast<T>(op(a, b)); }
};

// CUB picks its tuned sums by the operator's type, so std::plus becomes CUDA's own.
template <class T, class Op>
auto operator_for([[maybe_unused]] const Op& op) {
  if constexpr (is_standard_op<Op, std::plus, T> && sizeof(T) >= sizeof(int)) {
    return ::cuda::std::plus<>{};
  } else {
    return keeps_type<T, Op>{op};
  }
}

// CUB knows the bits of the standard integer types, but not of the character types.
template <class Key>
constexpr auto as_radix_key() {
  if constexpr (std::is_floating_point_v<Key>) {
    return Key{};
  } else if constexpr (std::is_signed_v<Key>) {
    return std::make_signed_t<Key>{};
  } else {
    return std::make_unsigned_t<Key>{};
  }
}

template <class Key>
using radix_key = decltype(as_radix_key<Key>());

}  // namespace ferry::detail::gpu

#endif
