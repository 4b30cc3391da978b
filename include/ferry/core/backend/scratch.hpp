// Temporary memory on a back end, for the work of one queue.
//
// A driver that can supply such memory more cheaply than an array's has
//   allocate_temporary(bytes, alignment), release_temporary(data, bytes, alignment)
// They are called on one back end value, and no other queue touches the memory in between.
#pragma once

#include <cstddef>
#include <ferry/core/backend/backend.hpp>
#include <ferry/core/types/maybe.hpp>

namespace ferry::detail {

// Uninitialised elements on a back end. Work that is already queued may outlast this object.
template <class T, class Backend>
class scratch {
  static constexpr bool has_temporaries = requires { &driver<Backend>::allocate_temporary; };

 public:
  scratch(const Backend& backend, index_t count)
      : driver_{backend}, bytes_(checked_bytes(extents<1>{count}, sizeof(T))) {
    if (bytes_ == 0) return;
    if constexpr (has_temporaries) {
      data_ = driver_.allocate_temporary(bytes_, alignof(T));
    } else {
      data_ = driver_.allocate(bytes_, alignof(T));
    }
  }
  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;
  ~scratch() {
    if (data_ == nullptr) return;
    if constexpr (has_temporaries) {
      driver_.release_temporary(data_, bytes_, alignof(T));
    } else {
      driver_.release(data_, bytes_, alignof(T));
    }
  }

  T* data() const { return static_cast<T*>(data_); }

 private:
  driver<Backend> driver_;
  std::size_t bytes_;
  void* data_ = nullptr;
};

// Waits, and downloads one element. T may lack a default constructor.
template <class T, class Backend>
T fetch(const Backend& backend, const T* element) {
  maybe<T> result;
  driver<Backend>{backend}.download(result.bytes, element, sizeof(T));
  return result.value();
}

}  // namespace ferry::detail
