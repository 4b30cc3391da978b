// Copies nested data into other data of its type on a device, with no help from the host.
#pragma once

#include <ferry/memory/copy_plan.hpp>
#include <ferry/memory/device_clone.hpp>

namespace ferry::detail {

// A walk writes all but addresses, and does not know what else it would have to leave alone.
template <class T>
concept may_copy_on_device = is_handle<T> && may_clone_on_device<T, typename rule_of<T>::backend> &&
    !has_any<host_view_t<range_t<T>>,
             fact::private_state | fact::const_part | fact::standing_in | fact::linking>;

template <class Backend>
struct device_copy {
  calls_on<Backend> target;
  calls_on<Backend> source;
  device_survey to{target};
  device_survey from{source};
};

// The source is cloned to the target's device, and checked there against the target. False if they
// differ in more than their values; the host then has to do it, or to say what differs.
template <class T>
bool plan_copy_on_device(copy_plan& plan, const T& to, const T& from) {
  using its = rule_of<T>;
  using backend = typename its::backend;
  if (count_of(to) == 0 || shape_of(to) != shape_of(from)) return false;
  auto& both = plan.work.make<device_copy<backend>>(calls_on<backend>(its::backend_of(to)),
                                                    calls_on<backend>(its::backend_of(from)));
  both.from.add(from);
  if (!both.from.clone_to(both.target)) return false;
  if constexpr (holds_flat_range<T>) {
    plan.transfer(address_of(to), nullptr, bytes_of(to), [&both, to] {
      both.target.copy_from(both.target, address_of(to), both.from.handles[0].owner->data(),
                            bytes_of(to));
    });
  } else {
    both.to.add(to);
    if (!both.to.can_take(both.from)) return false;
    for (const reach_map::segment& each : both.to.segments)
      plan.transfer(reach_map::at(each.first), nullptr, each.bytes, [] {});
    plan.transfer(nullptr, nullptr, 0, [&both] { both.to.take_values(); });
  }
  note_writable(to);
  return true;
}

}  // namespace ferry::detail
