// The access policy of the checked back end's views: each use is reported to the running launch.
#pragma once

#include <cstddef>
#include <ferry/backends/checked/engine/engine.hpp>
#include <ferry/backends/kernel_support.hpp>
#include <ferry/core/backend/access.hpp>
#include <type_traits>

namespace ferry::detail {
namespace checked {

template <class T>
void reach_elements(T* data, T* first, std::size_t bytes) {
  if constexpr (std::is_const_v<T>) {
    reach(data, static_cast<const void*>(first), bytes);
    // A write to a mutable field must be undone between the runs of a launch, like any other.
    if constexpr (layout_of<T>().may_be_mutable)
      reach(data, const_cast<std::remove_const_t<T>*>(first), bytes, layout_of<T>());
  } else {
    reach(data, first, bytes, layout_of<T>());
  }
  if constexpr (layout_of<T>().may_hide_pointers) look_inside(first, layout_of<T>());
}

}  // namespace checked

struct checked_access {
  static constexpr bool host_memory = false;
  static constexpr bool checks = true;

  FERRY_FN static void check_index([[maybe_unused]] const void* view,
                                   [[maybe_unused]] const void* data,
                                   [[maybe_unused]] int dimension, index_t index, index_t extent) {
    if (index >= 0 && index < extent) return;
    FERRY_DETAIL_ON_HOST(checked::fail_index(view, data, dimension, index, extent);)
  }

  FERRY_FN static void check_present(const void* holder, bool present, const char* cause) {
    if (!present) raise_fault(cause, holder);
  }

  template <class T>
  FERRY_FN static T& element(T* data, index_t offset) {
    FERRY_DETAIL_ON_HOST(checked::reach_elements(data, data + offset, sizeof(T));)
    return data[offset];
  }

  template <class T>
  FERRY_FN static T* expose(T* data, index_t count) {
    if (count > 0) {
      FERRY_DETAIL_ON_HOST(
          checked::reach_elements(data, data, static_cast<std::size_t>(count) * sizeof(T));)
    }
    return data;
  }
};

}  // namespace ferry::detail
