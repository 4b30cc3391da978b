// one_group_each: a launch over groups whose size the back end chooses.
#pragma once

#include <concepts>
#include <cstdint>
#include <ferry/kernel/shared_loops.hpp>
#include <ferry/launch/launch.hpp>

namespace ferry {
namespace detail {

template <class Count>
struct group_count {
  Count count;
};

template <class Count>
group_count<index_t> checked_range(std::string_view kernel, group_count<Count> given) {
  const index_t count = checked_range(kernel, given.count);
  // The items of the largest group that a back end may choose need positions.
  if (count > INT64_MAX / 1024) refuse_launch(kernel, {count, " groups are too many"});
  return {count};
}

cpu_group<1>& position_in(group_count<index_t>);

inline index_t item_count(group_count<index_t> given) { return given.count; }

template <class Job>
struct job_of_any_size : Job {
  static constexpr bool any_size = true;
};

template <class Backend, class Job>
void run_job(const Backend& backend, group_count<index_t> given, const Job& job,
             run_settings settings, index_t local_bytes) {
  settings.group_size = 0;
  run_job(backend, groups(given.count, 1), job_of_any_size<Job>{job}, settings, local_bytes);
}

}  // namespace detail

/// As a launch's range: `count` groups of the size that suits the back end, which is a warp on a
/// GPU and one item on the CPU. `group.index()` says which group runs.
template <std::integral Count>
[[nodiscard]] detail::group_count<Count> one_group_each(Count count) {
  return {count};
}

}  // namespace ferry
