// What the algorithms need from a back end, below the level of arrays: scratch memory and jobs.
#pragma once

#include <cstddef>
#include <ferry/core/backend/backend.hpp>
#include <ferry/core/backend/groups.hpp>
#include <ferry/core/backend/profile.hpp>
#include <ferry/core/backend/scratch.hpp>
#include <ferry/core/backend/sort_items.hpp>
#include <ferry/core/types/maybe.hpp>
#include <ferry/core/types/meta.hpp>
#include <ferry/launch/kernel.hpp>
#include <string_view>

namespace ferry::detail {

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
