// Groups on SYCL: a group is a work-group or a sub-group, and each item a work-item.
#pragma once

#include <algorithm>
#include <cstddef>
#include <ferry/backends/group_support.hpp>
#include <ferry/backends/sycl/collectives.hpp>
#include <ferry/backends/sycl/launch.hpp>
#include <ferry/backends/warp_member.hpp>
#include <ferry/core/backend/access.hpp>
#include <utility>

namespace ferry::detail::on_sycl {

// SYCL's views have their own access type, so that a bare view tells the algorithms its back end.
struct view_access : gpu_access {};

struct alignas(local_memory_alignment) local_unit {
  std::byte bytes[local_memory_alignment];
};

// GPUs allow few items along the first of three dimensions, so a group's first two share the
// second.
template <int N, class Parameter>
struct groups_kernel {
  Parameter parameter;
  groups<N> shape;
  coord<N> first;
  sycl::local_accessor<local_unit> memory;  // the exchange memory, then the job's local memory
  mailbox_ref mail;

  void operator()(sycl::nd_item<N> item) const {
    const auto size = static_cast<std::size_t>(shape.group_size().size());
    auto* const start = reinterpret_cast<std::byte*>(&memory[0]);
    const group_member<N> member(item.get_group(), static_cast<int>(item.get_local_linear_id()),
                                 static_cast<int>(size), start);
    // The items share barriers, so they vote: another queue's fault could make them disagree.
    if (member.agree(mail.follows_a_fault())) return;
    coord<N> place{};
    coord<N> local{};
    for (int d = 0; d < N; ++d) {
      place[d] = first[d] + static_cast<index_t>(item.get_group(d));
      local[d] = static_cast<index_t>(item.get_local_id(d));
    }
    if constexpr (N == 3) {
      const auto rows = static_cast<unsigned>(shape.group_size().extent(1));
      local[0] = static_cast<unsigned>(local[1]) / rows;
      local[1] = static_cast<unsigned>(local[1]) % rows;
    }
    thread_group<N, group_member<N>, view_access> group(shape, place, local, member,
                                                        start + size * exchange_bytes);
    mail.run([&] { parameter.get()(group); });
  }
};

// Only the device's compiler knows the size of a sub-group. So a work-group has a fixed share of
// the groups, which its sub-groups take in turns.
template <class Parameter>
struct sub_groups_kernel {
  Parameter parameter;
  index_t count;
  index_t share;
  index_t first_work_group;
  index_t local_bytes;
  sycl::local_accessor<local_unit> memory;
  mailbox_ref mail;

  void operator()(sycl::nd_item<1> item) const {
    const warp_member<sub_group_warp> member{{item.get_sub_group()}};
    if (sycl::any_of_group(member.group, mail.follows_a_fault())) return;
    const index_t first = (first_work_group + static_cast<index_t>(item.get_group(0))) * share;
    const auto step = static_cast<index_t>(member.group.get_group_linear_range());
    auto own = static_cast<index_t>(member.group.get_group_linear_id());
    for (; own < share && first + own < count; own += step) {
      thread_group<1, warp_member<sub_group_warp>, view_access> group(
          groups<1>(count * member.size, member.size), {{first + own}}, {{member.lane}}, member,
          reinterpret_cast<std::byte*>(&memory[0]) + own * local_bytes);
      mail.run([&] { parameter.get()(group); });
    }
  }
};

template <of_any_size Job>
void run_groups(const active_queue& on, const groups<1>& shape, std::size_t local_bytes,
                const Job& job) {
  const auto bytes = static_cast<index_t>(local_bytes);
  index_t share = 16;
  while (share > 1 && share * bytes > on.owner.facts.group.local_bytes) share /= 2;
  const index_t count = shape.items().size();
  const grid<1> whole{{ceil_div(count, share)}, {sub_group_warp::most_lanes}};
  const sycl::range<1> units(
      std::max(static_cast<std::size_t>(share * bytes) / sizeof(local_unit), std::size_t{1}));
  with_job_parameter(on, job, [&]<class Parameter>(const Parameter& parameter) {
    for_each_launch(whole, [&](const coord<1>& first, const sycl::nd_range<1>& items) {
      on.owner.launch(on.target, [&](sycl::handler& commands, mailbox_ref mail) {
        commands.parallel_for(items, sub_groups_kernel<Parameter>{
                                         parameter, count, share, first[0], bytes,
                                         sycl::local_accessor<local_unit>(units, commands), mail});
      });
    });
  });
}

template <int N, class Job>
  requires(!of_any_size<Job>)
void run_groups(const active_queue& on, const groups<N>& shape, std::size_t local_bytes,
                const Job& job) {
  grid<N> whole{shape.grid().extents(), shape.group_size().extents()};
  if constexpr (N == 3) whole.group_size[1] *= std::exchange(whole.group_size[0], 1);
  const std::size_t bytes =
      static_cast<std::size_t>(shape.group_size().size()) * exchange_bytes + local_bytes;
  const sycl::range<1> units(round_up(bytes, sizeof(local_unit)) / sizeof(local_unit));
  with_job_parameter(on, job, [&]<class Parameter>(const Parameter& parameter) {
    for_each_launch(whole, [&](const coord<N>& first, const sycl::nd_range<N>& items) {
      on.owner.launch(on.target, [&](sycl::handler& commands, mailbox_ref mail) {
        commands.parallel_for(items, groups_kernel<N, Parameter>{
                                         parameter, shape, first,
                                         sycl::local_accessor<local_unit>(units, commands), mail});
      });
    });
  });
}

}  // namespace ferry::detail::on_sycl
