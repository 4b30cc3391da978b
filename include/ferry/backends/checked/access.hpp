// The access policy of the checked back end's views: each use is reported to the running launch.
#pragma once

#include <cstddef>
#include <ferry/backends/checked/runner.hpp>
#include <ferry/core/access.hpp>
#include <type_traits>

namespace ferry::detail {
namespace checked {

// Out of line, so that a kernel grows by one call for each access. Outside a launch the library
// itself is handling the view, and there is nothing to watch.
[[gnu::noinline]] inline void reach(const void* key, const void* address, std::size_t bytes) {
  if (runner* const running = current_runner()) running->read(key, address, bytes);
}

[[gnu::noinline]] inline void reach(const void* key, void* address, std::size_t bytes,
                                    const outline& type) {
  if (runner* const running = current_runner()) running->may_write(key, address, bytes, type);
}

[[gnu::noinline]] inline void look_inside(const void* element, const outline& type) {
  if (runner* const running = current_runner()) running->look_inside(element, type);
}

template <class T>
void reach_elements(T* data, T* first, std::size_t bytes) {
  if constexpr (std::is_const_v<T>) {
    reach(data, static_cast<const void*>(first), bytes);
  } else {
    reach(data, first, bytes, outline_of<T>());
  }
  if constexpr (outline_of<T>().hides) look_inside(first, outline_of<T>());
}

[[noreturn, gnu::cold, gnu::noinline]] inline void fail_index(const void* view, const void* data,
                                                              int dimension, index_t index,
                                                              index_t extent) {
  if (current_runner() == nullptr) raise_host_fault("an index is out of range", view);
  current_runner()->fail(
      {fault::sort::out_of_range, nullptr, view, data, dimension, index, extent});
}

}  // namespace checked

struct checked_access {
  static constexpr bool host_memory = false;
  static constexpr bool checks = true;

  FERRY_FN static void check_index([[maybe_unused]] const void* view,
                                   [[maybe_unused]] const void* data,
                                   [[maybe_unused]] int dimension, index_t index, index_t extent) {
    if (index >= 0 && index < extent) return;
    FERRY_DETAIL_ON_HOST(checked::fail_index(view, data, dimension, index, extent));
  }

  FERRY_FN static void check_present(const void* holder, bool present, const char* cause) {
    if (!present) raise_fault(cause, holder);
  }

  template <class T>
  FERRY_FN static T& element(T* data, index_t offset) {
    FERRY_DETAIL_ON_HOST(checked::reach_elements(data, data + offset, sizeof(T)));
    return data[offset];
  }

  template <class T>
  FERRY_FN static T* expose(T* data, index_t count) {
    if (count > 0) {
      FERRY_DETAIL_ON_HOST(
          checked::reach_elements(data, data, static_cast<std::size_t>(count) * sizeof(T)));
    }
    return data;
  }
};

}  // namespace ferry::detail
