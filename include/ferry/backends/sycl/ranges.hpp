// Ranges on SYCL: one work-item for each position.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <ferry/backends/sycl/launch.hpp>
#include <ferry/core/backend/backend.hpp>
#include <ferry/core/backend/groups.hpp>

namespace ferry::detail::on_sycl {

template <int N, class Parameter>
struct range_kernel {
  static constexpr int dimensions = folded_dimensions<N>;

  Parameter parameter;
  range<N> whole;
  coord<dimensions> first;
  std::size_t rows, columns;  // how many are left from `first` on
  mailbox_ref mail;

  void operator()(sycl::nd_item<dimensions> item) const {
    // Only the last two dimensions have groups of more than one, and so padding. In this form a
    // CPU's compiler turns the test into the bound of its loop over the items.
    if (item.get_global_id(dimensions - 1) >= columns || mail.follows_a_fault()) return;
    if constexpr (N > 1) {
      if (item.get_global_id(dimensions - 2) >= rows) return;
    }
    coord<N> place{};
    for (int d = 0; d < dimensions; ++d) {
      place[N - dimensions + d] = first[d] + static_cast<index_t>(item.get_global_id(d));
    }
    for (int d = N - dimensions; d > 0; --d) {
      place[d - 1] = place[d] / whole.extent(d);
      place[d] %= whole.extent(d);
    }
    mail.run([&] { parameter.get()(as_position(place)); });
  }
};

// Wraps a kernel in one member, since the runtime sets each member with a call of its own.
template <class Kernel>
struct in_one_argument {
  job_value<Kernel> kernel;

  void operator()(sycl::nd_item<Kernel::dimensions> item) const { kernel.get()(item); }
};

// A CPU gives each group to one thread, so its groups are as large as still leaves several per
// thread. Handing one out costs as much as hundreds of cheap items, so they are smaller than a
// GPU's only for a launch that asks to be balanced.
inline index_t default_group_size(const device_facts& facts, index_t items, bool dynamic) {
  index_t size = facts.is_cpu && dynamic ? 16 : 256;
  if (facts.is_cpu) {
    while (size < facts.largest_group && 2 * size * 8 * facts.compute_units <= items) size *= 2;
  }
  return std::min(size, facts.largest_group);
}

template <int N>
grid<folded_dimensions<N>> grid_for(const range<N>& whole, index_t group_size) {
  constexpr int dimensions = folded_dimensions<N>;
  grid<dimensions> result{};
  result.groups.fill(1);
  result.group_size.fill(1);
  for (int d = 0; d < N; ++d) {
    result.groups[static_cast<std::size_t>(std::max(d - (N - dimensions), 0))] *= whole.extent(d);
  }
  for (int d = dimensions - 1; d >= std::max(dimensions - 2, 0); --d) {
    index_t& count = result.groups[static_cast<std::size_t>(d)];
    const auto covering = std::bit_ceil(static_cast<std::size_t>(std::min(count, group_size)));
    const index_t size = std::min(static_cast<index_t>(covering), group_size);
    result.group_size[static_cast<std::size_t>(d)] = size;
    count = ceil_div(count, size);
    group_size /= size;
  }
  return result;
}

template <int N, class Job>
void run_range(const active_queue& on, const range<N>& whole, const Job& job,
               run_settings settings) {
  if (settings.group_size == 0) {
    settings.group_size = default_group_size(on.owner.facts, whole.size(), settings.dynamic);
  }
  const auto shape = grid_for(whole, settings.group_size);
  with_job_parameter(on, job, [&]<class Parameter>(const Parameter& parameter) {
    for_each_launch(shape, [&](auto first, const auto& items) {
      for (int d = 0; d < folded_dimensions<N>; ++d) {
        first[d] *= shape.group_size[static_cast<std::size_t>(d)];
      }
      const auto left = [&](int d) {
        return static_cast<std::size_t>(whole.extent(d) - first[d - N + folded_dimensions<N>]);
      };
      on.owner.launch(on.target, [&](sycl::handler& commands, mailbox_ref mail) {
        commands.parallel_for(
            items, in_one_argument<range_kernel<N, Parameter>>{
                       {{parameter, whole, first, left(std::max(N - 2, 0)), left(N - 1), mail}}});
      });
    });
  });
}

}  // namespace ferry::detail::on_sycl
