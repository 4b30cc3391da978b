// Groups on SYCL: a group is a work-group, and each item a work-item.
#pragma once

#include <cstddef>
#include <ferry/backends/sycl/collectives.hpp>
#include <ferry/backends/sycl/launch.hpp>
#include <ferry/core/backend/access.hpp>
#include <ferry/core/backend/groups.hpp>
#include <utility>

namespace ferry::detail::on_sycl {

// A type of its own, so that a bare view tells the algorithms which kind of back end it is on.
struct view_access : gpu_access {};

// A work-item holds only its own value.
template <class T>
struct own_value {
  using value_type = T;

  template <int N>
  T& operator[](const item<N>& /*owner*/) {
    return value;
  }
  template <int N>
  const T& operator[](const item<N>& /*owner*/) const {
    return value;
  }

  T value;
};

template <int N>
class work_group : public group_base<N> {
 public:
  using access = view_access;

  work_group(const groups<N>& shape, const coord<N>& place, const coord<N>& local,
             const group_member<N>& member, std::byte* memory)
      : group_base<N>(shape, place), own_(this->item_at(local)), member_(member), memory_(memory) {}

  std::byte* local_memory() const { return memory_; }

  // The first barrier is for the code before it, which may read what these items overwrite.
  template <class F>
  void for_each_item(const F& f) const {
    member_.barrier();
    item<N> current = own_;
    f(current);
    member_.barrier();
  }

  template <class T>
  own_value<T> per_item(const T& initial) const {
    return {initial};
  }

  template <class T, class Op>
  T reduce(const own_value<T>& values, const Op& op) const {
    return member_.scan(values.value, op).total;
  }
  template <class T, class Op>
  T inclusive_scan(own_value<T>& values, const Op& op) const {
    const auto sums = member_.scan(values.value, op);
    values.value = sums.own;
    return sums.total;
  }
  template <class T, class Op>
  T exclusive_scan(own_value<T>& values, T init, const Op& op) const {
    const auto sums = member_.scan(values.value, op);
    values.value = own_.rank == 0 ? init : static_cast<T>(op(init, sums.before));
    return static_cast<T>(op(init, sums.total));
  }
  template <class T>
  T broadcast(const own_value<T>& values, index_t rank) const {
    return member_.value_of(static_cast<int>(rank), values.value);
  }

 private:
  item<N> own_;
  group_member<N> member_;
  std::byte* memory_;
};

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
  sycl::local_accessor<local_unit> memory;  // the collectives', then the job's
  mailbox_link mail;

  void operator()(sycl::nd_item<N> item) const {
    // Another queue's fault could give the items different answers, and they share barriers.
    if (sycl::any_of_group(item.get_group(), mail.follows_a_fault())) return;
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
    const auto size = static_cast<std::size_t>(shape.group_size().size());
    auto* const start = reinterpret_cast<std::byte*>(&memory[0]);
    const group_member<N> member(item.get_group(), static_cast<int>(item.get_local_linear_id()),
                                 static_cast<int>(size), start);
    work_group<N> group(shape, place, local, member, start + size * exchange_bytes);
    mail.run([&] { parameter.get()(group); });
  }
};

template <int N, class Job>
void run_groups(const active_queue& on, const groups<N>& shape, std::size_t local_bytes,
                const Job& job) {
  grid<N> whole{shape.grid().extents(), shape.group_size().extents()};
  if constexpr (N == 3) whole.group_size[1] *= std::exchange(whole.group_size[0], 1);
  const std::size_t bytes =
      static_cast<std::size_t>(shape.group_size().size()) * exchange_bytes + local_bytes;
  const sycl::range<1> units(round_up(bytes, sizeof(local_unit)) / sizeof(local_unit));
  with_job_parameter(on, job, [&]<class Parameter>(const Parameter& parameter) {
    for_each_launch(whole, [&](const coord<N>& first, const sycl::nd_range<N>& items) {
      on.owner.launch(on.target, [&](sycl::handler& commands, mailbox_link mail) {
        commands.parallel_for(items, groups_kernel<N, Parameter>{
                                         parameter, shape, first,
                                         sycl::local_accessor<local_unit>(units, commands), mail});
      });
    });
  });
}

}  // namespace ferry::detail::on_sycl
