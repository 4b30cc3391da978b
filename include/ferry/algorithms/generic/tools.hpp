// What the algorithms need from a back end, below the level of arrays: scratch memory and jobs.
#pragma once

#include <cstddef>
#include <ferry/core/backend/backend.hpp>
#include <ferry/core/backend/groups.hpp>
#include <ferry/core/backend/profile.hpp>
#include <ferry/core/backend/sort_items.hpp>
#include <ferry/core/types/maybe.hpp>
#include <ferry/core/types/meta.hpp>
#include <ferry/launch/kernel.hpp>
#include <string_view>

namespace ferry::detail {

// Uninitialised elements on a back end. Work that is already queued may outlast this object.
template <class T, class Backend>
class scratch {
 public:
  scratch(const Backend& backend, index_t count)
      : driver_{backend},
        bytes_(checked_bytes(extents<1>{count}, sizeof(T))),
        data_(bytes_ == 0 ? nullptr : driver_.allocate(bytes_, alignof(T))) {}
  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;
  ~scratch() {
    if (data_ != nullptr) driver_.release(data_, bytes_, alignof(T));
  }

  T* data() const { return static_cast<T*>(data_); }

 private:
  driver<Backend> driver_;
  std::size_t bytes_;
  void* data_;
};

// Waits, and downloads one element. T may lack a default constructor.
template <class T, class Backend>
T fetch(const Backend& backend, const T* element) {
  maybe<T> result;
  driver<Backend>{backend}.download(result.bytes, element, sizeof(T));
  return result.value();
}

// Makes a FERRY_FN functor a job, which drivers call through on_host or operator(): see job.hpp.
template <class Body>
struct job_of {
  Body body;

  static constexpr std::string_view name() { return kernel_name<Body>(); }

  template <class Position>
  void on_host(Position&& position) const {
    body(position);
  }
  template <class Position>
  FERRY_DETAIL_DEVICE_FN void operator()(Position&& position) const {
    body(position);
  }
};

template <class Backend, class Body>
void run_each(const Backend& backend, index_t count, const Body& body, run_settings settings = {}) {
  if (count <= 0) return;
  kernel_timer timer(backend, job_of<Body>::name());
  driver<Backend>{backend}.run(count, job_of<Body>{body}, settings);
  timer.stop();
}

// A group size that every back end supports.
inline constexpr index_t tile_items = 256;

template <class Backend, class Body>
void run_tiles_of_items(const Backend& backend, index_t tiles, const Body& body,
                        std::size_t local_bytes = 0) {
  driver<Backend>{backend}.run_groups(groups(tiles * tile_items, tile_items), local_bytes,
                                      job_of<Body>{body}, {});
}

}  // namespace ferry::detail
