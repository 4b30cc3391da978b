// Queues, events and facts about the device on SYCL. SYCL 2020 has no priorities, no locking of the
// caller's pages and no profiler ranges, so those do nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ferry/backends/sycl/driver.hpp>
#include <ferry/core/backend/services.hpp>
#include <memory>

namespace ferry::detail {

template <>
struct services<sycl_backend> {
  struct mark {
    std::uint64_t launches;  // how many of its queue's launches come before it
    sycl::event event;
  };

  sycl_backend backend;

  template <class F>
  decltype(auto) with_queue(const F& f) const {
    return driver<sycl_backend>{backend}.with_queue(f);
  }

  sycl_backend make_queue(priority /*level*/) const {
    return driver<sycl_backend>{backend}.on_queue(with_queue([](auto& owner, auto& parent) {
      return owner.add_queue(std::make_unique<on_sycl::queue>(owner.context, owner.native), parent);
    }));
  }

  void set_stack_size(std::size_t /*bytes*/) const {}  // SYCL has no recursion

  void release_cached_memory() const {
    with_queue([](auto& owner, auto&) { owner.release_cached_memory(); });
  }

  mark record() const {
    return with_queue([](auto& owner, auto& queue) {
      return mark{owner.launches_of(queue), owner.mark_time(queue)};
    });
  }

  bool reached(const mark& place) const {
    return with_queue([&](auto&, auto&) { return on_sycl::is_complete(place.event); });
  }

  void wait(const mark& place) const {
    with_queue([&](auto& owner, auto& queue) {
      try {
        sycl::event(place.event).wait();
        queue.native.throw_asynchronous();
      } catch (...) {
        queue.fault->offer(std::current_exception());
      }
      owner.report(queue, place.launches);
    });
  }

  double seconds(const mark& start, const mark& end) const {
    const auto time_of = [](const mark& place) {
      return place.event.get_profiling_info<sycl::info::event_profiling::command_end>();
    };
    return with_queue([&](auto&, auto&) {
      return static_cast<double>(static_cast<std::int64_t>(time_of(end) - time_of(start))) / 1e9;
    });
  }

  void order_after(const mark& place) const {
    with_queue([&](auto& owner, auto& queue) { owner.order_after(queue, place.event); });
  }

  void lock_pages(void* /*data*/, std::size_t /*bytes*/) const {}
  void unlock_pages(void* /*data*/) const noexcept {}

  static void begin_range(const char* /*name*/) {}
  static void end_range() noexcept {}

  device_info info() const {
    const on_sycl::device_facts& facts = driver<sycl_backend>{backend}.device().facts;
    return {.name = backend.name(),
            .model = facts.model,
            .memory_bytes = static_cast<index_t>(facts.memory),
            .compute_units = facts.compute_units,
            .group = facts.group,
            .has_double = facts.has_double,
            .has_64_bit_atomics = facts.has_64_bit_atomics,
            .has_queues = true};
  }
};

}  // namespace ferry::detail
