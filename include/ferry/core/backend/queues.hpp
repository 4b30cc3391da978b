// Extra queues on a device, and the events that order and time their work.
#pragma once

#include <concepts>
#include <ferry/core/backend/services.hpp>

namespace ferry {

/// A back end on the same device, with the same memory and an in-order queue of its own, which
/// starts after the work that `backend` has queued. The queue lasts as long as a copy of the value,
/// or an array or event made with it; the last to go waits for its work. The host back ends have
/// one queue, and return `backend`.
template <backend_type Backend>
[[nodiscard]] Backend make_queue(const Backend& backend, priority level = priority::normal) {
  return detail::services<Backend>{backend}.make_queue(level);
}

/// A place in a queue. Copies stand for the same place.
template <backend_type Backend>
class event {
 public:
  /// Marks the end of the work that is queued now. On `checked_backend` this runs that work, and
  /// throws what it raises.
  explicit event(const Backend& backend) : queue_{backend}, place_(queue_.record()) {}

  /// True once the work before the event has finished. It does not wait.
  bool done() const { return queue_.reached(place_); }

  /// Waits for the work before the event, and throws what a kernel raised.
  void wait() const { queue_.wait(place_); }

  /// Makes the work that `later` is given from now on wait for this event. The host waits only if
  /// `later` is another kind of back end.
  template <backend_type Other>
  void precede(const Other& later) const {
    if constexpr (std::same_as<Other, Backend>) {
      detail::services<Backend>{later}.order_after(place_);
    } else {
      wait();
    }
  }

  /// The time from `start` to this event, by the device's clock. Waits for both. Throws `error` if
  /// they are on different devices.
  double seconds_since(const event& start) const {
    if (!detail::driver<Backend>{queue_.backend}.shares_memory_with(start.queue_.backend)) {
      throw error("cannot time from an event on " + start.queue_.backend.name() + " to one on " +
                  queue_.backend.name());
    }
    start.wait();
    wait();
    return queue_.seconds(start.place_, place_);
  }

 private:
  detail::services<Backend> queue_;
  typename detail::services<Backend>::mark place_;
};

}  // namespace ferry
