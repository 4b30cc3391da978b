// Turns a job and its range into a queued launch. This is all that is compiled for each kernel.
#pragma once

#include <cstddef>
#include <cstring>
#include <ferry/backends/checked/groups.hpp>
#include <ferry/core/backend/sort_items.hpp>
#include <ferry/core/compiler/padding.hpp>
#include <type_traits>

namespace ferry::detail::checked {

inline index_t position_of(index_t /*count*/, index_t unit, std::byte* /*local*/) { return unit; }

template <int N>
coord<N> position_of(const range<N>& whole, index_t unit, std::byte* /*local*/) {
  return coord_at(whole, unit);
}

template <int N>
group<N> position_of(const groups<N>& shape, index_t unit, std::byte* local) {
  return {shape, coord_at(shape.grid(), unit), local};
}

void set_shape(launch& work, index_t count);

template <int N>
void set_shape(launch& work, const range<N>& whole) {
  for (const index_t extent : whole.extents()) work.shape.push_back(extent);
  work.units = whole.size();
}

template <int N>
void set_shape(launch& work, const groups<N>& shape) {
  set_shape(work, shape.group_size());
  std::swap(work.group_shape, work.shape);
  work.group_size = work.units;
  set_shape(work, shape.grid());
}

void add_argument(growable<argument>& list, int number, const void* object,
                  const type_descriptor& type, bool is_stable);

template <class T>
void add_argument(growable<argument>& list, int number, const T& x, bool is_stable) {
  add_argument(list, number, __builtin_addressof(x), layout_of<T>(), is_stable);
  if constexpr (layout_of<T>().reaches_image) list.back().watch = watch_images;
}

// Adds each of a job's bound arguments (see launch/job.hpp) to `list`.
template <class Position>
struct argument_lister {
  growable<argument>& list;
  Position& position;
  bool has_local_memory;

  template <class Bound>
  void operator()(int number, const Bound& bound) const {
    using passed = decltype(bound.get(position));
    if constexpr (requires { bound.pointer; }) {
      add_argument(list, number, bound.pointer, true);
    } else if constexpr (std::is_reference_v<passed> || sizeof(passed) <= sizeof(argument::copy)) {
      if (!std::is_reference_v<passed> && !has_local_memory) return;
      const auto& value = bound.get(position);
      add_argument(list, number, value, std::is_reference_v<passed>);
    }
  }
};

template <class Range, class Job>
class launch_of final : public launch {
  using position = decltype(position_of(std::declval<Range>(), 0, nullptr));

 public:
  FERRY_DETAIL_RARE launch_of(const Range& whole, const Job& given) : whole_(whole), job_(given) {
    set_shape(*this, whole);
    job = &job_;
    job_bytes = sizeof(Job);
    if constexpr (requires { job_.first_item; }) first_unit = job_.first_item.indices.data();
    is_on_lanes = requires { Job::pack_width; };
    if constexpr (requires { Job::name(); }) name = Job::name();
  }

  void run(index_t unit, std::byte* local) const override {
    if constexpr (requires { Job::pack_width; }) {
      const index_t width = runs_in_packs ? Job::pack_width : 1;
      const index_t row = shape[shape.size() - 1];
      const index_t lane = unit % row % width;
      Job::next_place() = {static_cast<int>(lane),
                           static_cast<int>(at_most(row - unit % row + lane, width))};
    }
    if constexpr (std::is_same_v<position, group<1>> || std::is_same_v<position, group<2>> ||
                  std::is_same_v<position, group<3>>) {
      position place = position_of(whole_, unit, local);
      job_.on_host(place);
    } else {
      job_.on_host(position_of(whole_, unit, local));
    }
  }

  FERRY_DETAIL_RARE void list_arguments([[maybe_unused]] growable<argument>& list,
                                        [[maybe_unused]] std::byte* local) const override {
    if constexpr (requires(argument_lister<position> f) { job_.for_each_argument(f); }) {
      position place = position_of(whole_, 0, local);
      job_.for_each_argument(
          argument_lister<position>{list, place, local != nullptr || local_bytes == 0});
    }
    if constexpr (requires {
                    job_.kernel.pointer;
                    job_.kernel.ferry_name();
                  }) {
      add_argument(list, 0, job_.kernel.pointer, true);
    } else if constexpr (requires { requires !std::is_empty_v<decltype(job_.kernel)>; }) {
      add_argument(list, 0, job_.kernel, true);
    }
  }

 private:
  Range whole_;
  Job job_;
};

template <class Range, class Job>
void submit(const Range& whole, std::size_t local_bytes, const Job& job) {
  queue& only = open_queue();
  launch* const work = new launch_of<Range, Job>(whole, job);
  work->local_bytes = local_bytes;
  if constexpr (requires { job.kernel; }) {
    enqueue(only, work, captures_of(job.kernel));
  } else {
    enqueue(only, work, {});
  }
}

}  // namespace ferry::detail::checked

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/backends/checked/jobs_impl.hpp>
#endif
