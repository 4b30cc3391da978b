// How a view reaches its elements. Each back end names one such policy, and it is part of the type
// of that back end's views: a switch at run time would cost every kernel its speed.
#pragma once

#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/types/index.hpp>
#include <type_traits>

namespace ferry::detail {

struct host_access {
  // Host code may follow the pointers in these views.
  static constexpr bool host_memory = true;
  // If true, indices are checked, and optionals become a type that reports a read while empty.
  static constexpr bool checks = false;

  // Called before `index` is used along `dimension` of `view`, whose elements start at `data`.
  FERRY_FN static constexpr void check_index(const void* /*view*/, const void* /*data*/,
                                             int /*dimension*/, index_t /*index*/,
                                             index_t /*extent*/) {}

  // Called before the pointer or optional at `holder` is dereferenced.
  FERRY_FN static constexpr void check_present(const void* /*holder*/, bool /*present*/,
                                               const char* /*cause*/) {}

  // Every reference to one element comes from here.
  template <class T>
  FERRY_FN static constexpr T& element(T* data, index_t offset) {
    return data[offset];
  }

  // Every raw pointer to a view's elements comes from here.
  template <class T>
  FERRY_FN static constexpr T* expose(T* data, index_t /*count*/) {
    return data;
  }
};

// The policy of a plain ferry::view, which any view converts to and so may point anywhere.
struct any_access : host_access {};

struct gpu_access : host_access {
  static constexpr bool host_memory = false;

  // nvcc emits read-only loads (ld.global.nc) through a reference that came from a __restrict__
  // parameter. A __restrict__ member, or a local that only forms the reference, has no effect.
  template <class T>
  FERRY_FN static constexpr T& element(T* data, index_t offset) {
    if constexpr (std::is_const_v<T> && FERRY_DETAIL_DEVICE_PASS) {
      return read_only_element(data, offset);
    } else {
      return data[offset];
    }
  }

  template <class T>
  FERRY_FN static constexpr T& read_only_element(T* __restrict__ data, index_t offset) {
    return data[offset];
  }
};

}  // namespace ferry::detail
