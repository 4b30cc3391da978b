// launch: runs a kernel once per item of a range, or once per group.
#pragma once

#include <ferry/backends/cpu/groups.hpp>
#include <ferry/kernel/groups.hpp>
#include <ferry/launch/between.hpp>
#include <ferry/launch/binding.hpp>
#include <ferry/launch/kernel.hpp>
#include <ferry/launch/local.hpp>
#include <ferry/launch/range.hpp>
#include <ferry/launch/short_rows.hpp>
#include <type_traits>
#include <utility>

namespace ferry {
namespace detail {

FERRY_DETAIL_REASON(not_a_range,
                    "a launch's range is an integer, a ferry::range, ferry::between, "
                    "ferry::groups or ferry::one_group_each, and comes right after the kernel.");
FERRY_DETAIL_REASON(local_without_groups,
                    "local memory belongs to a group. Launch over ferry::groups(range, size).");

// The type of the kernel's first argument. For checking parameters, cpu_group stands for any group.
index_t position_in(index_t);
template <int N>
coord<N> position_in(const range<N>&);
template <int N, index_t... Fixed>
cpu_group<N>& position_in(const groups<N, Fixed...>&);

template <class Range, int N>
auto position_in(const shifted_range<Range, N>& part) -> decltype(position_in(part.items));

template <class Range>
using position_t = decltype(position_in(checked_range("", std::declval<Range>())));

template <class Range, class... Argument>
constexpr bool can_launch() {
  if constexpr (!requires { typename position_t<Range>; }) {
    return allowed<type_list<at<not_a_range, Range>>>();
  } else {
    constexpr bool misplaced =
        !std::is_reference_v<position_t<Range>> && (is_local<std::remove_cvref_t<Argument>> || ...);
    return allowed<violation_if<misplaced, local_without_groups, Range>>();
  }
}

// These wrappers derive from the job, so that a driver still finds its name and its arguments.
template <class Job>
struct job_on_coord : Job {
  FERRY_DETAIL_LOOP_INLINE decltype(auto) on_host(index_t i) const {
    return Job::on_host(coord<1>{{i}});
  }
  FERRY_DETAIL_DEVICE_FN decltype(auto) operator()(std::integral auto i) const {
    return Job::operator()(coord<1>{{i}});
  }
};

template <class Job, index_t... Fixed>
struct job_of_fixed_size : Job {
  static constexpr index_t fixed_size = (Fixed * ...);

  template <class Group>
  FERRY_DETAIL_LOOP_INLINE void on_host(Group& group) const {
    restate_size(group, fixed_range<Fixed...>{});
    Job::on_host(group);
  }
  template <class Group>
  FERRY_DETAIL_DEVICE_FN void operator()(Group& group) const {
    restate_size(group, fixed_range<Fixed...>{});
    Job::operator()(group);
  }
};

template <class Backend, class Job>
void run_job(const Backend& backend, index_t count, const Job& job, run_settings settings,
             index_t /*local_bytes*/) {
  if (count > 0) driver<Backend>{backend}.run(count, job, settings);
}

template <class Backend, int N, class Job>
void run_job(const Backend& backend, const range<N>& items, const Job& job, run_settings settings,
             index_t /*local_bytes*/) {
  if (is_empty(items)) return;
  if constexpr (N == 1) {
    driver<Backend>{backend}.run(items.size(), job_on_coord<Job>{job}, settings);
  } else {
    driver<Backend>{backend}.run_range(items, job, settings);
  }
}

template <class Backend, int N, index_t... Fixed, class Job>
void run_job(const Backend& backend, const groups<N, Fixed...>& given, const Job& job,
             run_settings settings, index_t local_bytes) {
  const groups<N> shape(given.items(), given.group_size());
  check_group(backend, Job::name(), shape.group_size().size(), local_bytes);
  if (settings.group_size != 0 && settings.group_size != shape.group_size().size()) {
    refuse_launch(Job::name(), {"the setting group_size differs from the size of its groups"});
  }
  if (is_empty(shape.items())) return;
  const auto bytes = static_cast<std::size_t>(local_bytes);
  if constexpr (sizeof...(Fixed) > 0) {
    driver<Backend>{backend}.run_groups(shape, bytes, job_of_fixed_size<Job, Fixed...>{job},
                                        settings);
  } else {
    driver<Backend>{backend}.run_groups(shape, bytes, job, settings);
  }
}

template <class Backend, class Range, int N, class Job>
void run_job(const Backend& backend, const shifted_range<Range, N>& part, const Job& job,
             run_settings settings, index_t local_bytes) {
  run_job(backend, part.items, shifted_job<Job, N>{job, part.first}, settings, local_bytes);
}

inline index_t item_count(index_t count) { return count; }
template <int N>
index_t item_count(const range<N>& items) {
  return is_empty(items) ? 0 : items.size();
}
template <int N, index_t... Fixed>
index_t item_count(const groups<N, Fixed...>& shape) {
  return item_count(shape.items());
}
template <class Range, int N>
index_t item_count(const shifted_range<Range, N>& part) {
  return item_count(part.items);
}

template <class Argument>
concept may_overflow = !std::is_const_v<std::remove_reference_t<Argument>> &&
                       has_any<value_of<Argument>, fact::overflowing>;

template <class... Argument, class Backend>
void stop_if_overflowed([[maybe_unused]] const Backend& backend) {
  if constexpr (requires { &driver<Backend>::stop_if_overflowed; }) {
    if constexpr ((may_overflow<Argument> || ...)) driver<Backend>{backend}.stop_if_overflowed();
  }
}

template <class Backend, class Kernel, class Range, class... Argument>
void launch_on(const Backend* named, Kernel&& kernel, const range_with_settings<Range>& given,
               Argument&&... arguments) {
  if constexpr (can_launch<Range, Argument...>()) {
    const std::string_view name = kernel_name<std::remove_cvref_t<Kernel>>();
    const auto items = checked_range(name, given.range);
    [[maybe_unused]] local_layout layout(name);
    const auto run = [&given, &name, &items, &layout](const auto& backend, const auto& job) {
      if (given.settings.group_size != 0) check_group(backend, name, given.settings.group_size, 0);
      run_job(backend, items, job, given.settings, layout.bytes());
      stop_if_overflowed<Kernel, Argument...>(backend);
    };
    bind_and_run<position_t<Range>>(
        named, run, std::forward<Kernel>(kernel),
        layout.place(with_item_count(item_count(items), std::forward<Argument>(arguments)))...);
  }
}

}  // namespace detail

/// Runs `kernel(position, arguments...)` for each item of the range, or for each group, in any
/// order, on the back end. On the CPU it has finished when it returns. Throws `invalid_launch` for
/// a negative range, a group beyond the back end's limits, or an array on another device.
template <backend_type Backend, class Kernel, class Range, class... Argument>
void launch(const Backend& backend, Kernel&& kernel, const Range& range, Argument&&... arguments) {
  detail::launch_on(&backend, std::forward<Kernel>(kernel), detail::with_default_settings(range),
                    std::forward<Argument>(arguments)...);
}

/// The same, on the back end that holds the arguments.
template <class Kernel, class Range, class... Argument>
  requires(!backend_type<std::remove_cvref_t<Kernel>>)
void launch(Kernel&& kernel, const Range& range, Argument&&... arguments) {
  const detail::inferred_backend<Kernel, Argument...>* unnamed = nullptr;
  detail::launch_on(unnamed, std::forward<Kernel>(kernel), detail::with_default_settings(range),
                    std::forward<Argument>(arguments)...);
}

}  // namespace ferry
