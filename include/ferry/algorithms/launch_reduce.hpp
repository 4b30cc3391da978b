// launch_reduce: combines the values that a kernel's items return, without storing them.
#pragma once

#include <bit>
#include <cstdint>
#include <ferry/algorithms/call_context.hpp>
#include <ferry/algorithms/into.hpp>
#include <ferry/launch/launch.hpp>
#include <type_traits>
#include <utility>

namespace ferry {
namespace detail {

FERRY_DETAIL_REASON(reduce_over_groups,
                    "launch_reduce takes an integer or a ferry::range. Within groups use "
                    "ferry::group_reduce.");
FERRY_DETAIL_REASON(reduce_not_plain, "the start value of launch_reduce must be plain data.");

// Turns a job into a function of a position, on the side where the back end runs.
template <class T, class Job, bool OnHost>
struct job_value {
  Job job;

  void enter_thread()
    requires enters_threads<Job>
  {
    job.enter_thread();
  }

  FERRY_DETAIL_HOST_TYPES_TOO
  template <class Position>
  FERRY_FN T operator()(Position position) const {
    if constexpr (OnHost) {
      return static_cast<T>(job.on_host(static_cast<Position&&>(position)));
    } else {
      return static_cast<T>(job(static_cast<Position&&>(position)));
    }
  }
};

template <class Value, class Range>
struct item_values {
  Value value;
  Range items;
  run_settings settings;

  void enter_thread()
    requires enters_threads<Value>
  {
    value.enter_thread();
  }
  FERRY_FN auto operator[](index_t i) const { return value(i); }
};

template <class Value, int N>
struct item_values<Value, range<N>> {
  Value value;
  range<N> items;
  run_settings settings;

  FERRY_FN auto operator[](index_t i) const { return value(coord_at(items, i)); }

  // A source for one row of the range. It spares the CPU a division for each item.
  struct row {
    Value value;
    coord<N> start;

    void enter_thread()
      requires enters_threads<Value>
    {
      value.enter_thread();
    }
    auto operator[](index_t column) const {
      coord<N> place = start;
      place[N - 1] = column;
      return value(place);
    }
  };
  row row_through(const coord<N>& place) const { return {value, place}; }
};

// Divides numbers below 2^31 by multiplying with a reciprocal that is rounded up.
struct divisor {
  std::uint32_t value = 1;
  std::uint32_t shift = 0;
  std::uint32_t reciprocal = 1;

  static divisor of(index_t given) {
    const auto value = static_cast<std::uint32_t>(given);
    const auto shift = static_cast<std::uint32_t>(63 - std::countl_zero(value - 1));
    return {value, shift, static_cast<std::uint32_t>((std::uint64_t{1} << shift) / value + 1)};
  }

  FERRY_FN std::uint32_t quotient(std::uint32_t number) const {
    return static_cast<std::uint32_t>(std::uint64_t{number} * reciprocal >> shift);
  }
};

// The values of a range of fewer than 2^31 items, for a GPU, which has no instruction to divide.
template <class Value, int N>
struct item_values_by_reciprocal {
  Value value;
  divisor lengths[N - 1];  // of the dimensions after the first

  FERRY_FN auto operator[](index_t i) const {
    coord<N> place{};
    auto rest = static_cast<std::uint32_t>(i);
    for (int d = N - 1; d > 0; --d) {
      const std::uint32_t outer = lengths[d - 1].quotient(rest);
      place[d] = rest - outer * lengths[d - 1].value;
      rest = outer;
    }
    place[0] = rest;
    return value(place);
  }
};

template <class Range>
inline constexpr int dimensions_of = 1;
template <int N>
inline constexpr int dimensions_of<range<N>> = N;

// Stores each item's value, as the checked back end can check a kernel only in a launch of its own.
template <class T, class Job, class Range, class Access>
struct job_storing_values : Job {
  T* values;
  Range items;

  template <class Position>
  void on_host(Position position) const {
    index_t rank = 0;
    if constexpr (std::is_integral_v<Position>) {
      rank = position;
    } else {
      rank = rank_of(items, position);
    }
    const auto value = static_cast<T>(Job::on_host(std::move(position)));
    put(Access::element(values, rank), value);
  }
};

// Calls reduce(count, source of the job's values).
template <class T, class Backend, class Range, class Job, class Reduce>
void reduce_job(const Backend& backend, const Range& items, const Job& job, run_settings settings,
                const Reduce& reduce) {
  const index_t count = item_count(items);
  if constexpr (requires { items.first; }) {
    reduce_job<T>(backend, items.items,
                  shifted_job<Job, sizeof(items.first) / sizeof(index_t)>{job, items.first},
                  settings, reduce);
  } else if constexpr (access_of<Backend>::checks) {
    const scratch<T, Backend> values(backend, count);
    run_job(backend, items,
            job_storing_values<T, Job, Range, access_of<Backend>>{job, values.data(), items},
            settings, 0);
    reduce(count, static_cast<const T*>(values.data()));
  } else {
    using value = job_value<T, Job, runs_on_host<Backend>>;
    if constexpr (constexpr int rank = dimensions_of<Range>; rank > 1 && !runs_on_host<Backend>) {
      if (count > 0 && count <= INT32_MAX) {
        item_values_by_reciprocal<value, rank> source{{job}, {}};
        for (int d = 1; d < rank; ++d) source.lengths[d - 1] = divisor::of(items.extent(d));
        return reduce(count, source);
      }
    }
    reduce(count, item_values<value, Range>{{job}, items, settings});
  }
}

// `result` is a maybe<T> or an into_argument.
template <class Result, class Backend, class Start, class Op>
struct result_taker {
  Result& result;
  const Backend& backend;
  Start init;
  Op op;

  template <class Source>
  void operator()(index_t count, const Source& source) const {
    if constexpr (is_into<Result>) {
      reduce_to(result, backend, count, source, init, op);
    } else {
      using value = std::remove_cvref_t<decltype(result.value())>;
      result = Result(static_cast<value>(run_reduce(backend, count, source, init, op)));
    }
  }
};

template <class Result, class Backend, class Kernel, class Range, class T, class Op,
          class... Argument>
void launch_reduce_on(Result& result, const Backend* named, Kernel&& kernel,
                      const range_with_settings<Range>& given, const T& init, const Op& op,
                      Argument&&... arguments) {
  if constexpr (can_launch<Range, Argument...>() &&
                allowed<violation_if<!is_plain<T>, reduce_not_plain, T>>()) {
    if constexpr (allowed<violation_if<std::is_reference_v<position_t<Range>>, reduce_over_groups,
                                       Range>>()) {
      const std::string_view name = kernel_name<std::remove_cvref_t<Kernel>>();
      const auto items = checked_range(name, given.range);
      const auto run = [&result, &given, &name, &items, &init, &op]<class On>(const On& backend,
                                                                              const auto& job) {
        if (given.settings.group_size != 0)
          check_group(backend, name, given.settings.group_size, 0);
        if constexpr (can_bind<Backend, false, as_data<Op>>()) {
          const call_context<On> call{backend};
          using start = decltype(call.input(init));
          const result_taker<Result, On, start, decltype(call.function(op))> reduce{
              result, backend, call.input(init), call.function(op)};
          reduce_job<start>(backend, items, job, given.settings, reduce);
        }
      };
      bind_and_run<position_t<Range>>(
          named, run, std::forward<Kernel>(kernel),
          with_item_count(item_count(items), std::forward<Argument>(arguments))...);
    }
  }
}

}  // namespace detail

/// Launches a kernel that returns a value, and returns `init op value(0) op value(1) ...` in the
/// type of `init`. Each item runs once. It waits, and throws as `launch` does.
template <backend_type Backend, class Kernel, class Range, class T, class Op, class... Argument>
[[nodiscard]] T launch_reduce(const Backend& backend, Kernel&& kernel, const Range& range,
                              const T& init, const Op& op, Argument&&... arguments) {
  detail::maybe<T> result(init);
  detail::launch_reduce_on(result, &backend, std::forward<Kernel>(kernel),
                           detail::with_default_settings(range), init, op,
                           std::forward<Argument>(arguments)...);
  return result.value();
}

/// The same, on the back end that holds the arguments.
template <class Kernel, class Range, class T, class Op, class... Argument>
  requires(!backend_type<std::remove_cvref_t<Kernel>> && !detail::is_into<Kernel>)
[[nodiscard]] T launch_reduce(Kernel&& kernel, const Range& range, const T& init, const Op& op,
                              Argument&&... arguments) {
  const detail::inferred_backend<Kernel, Argument...>* unnamed = nullptr;
  detail::maybe<T> result(init);
  detail::launch_reduce_on(result, unnamed, std::forward<Kernel>(kernel),
                           detail::with_default_settings(range), init, op,
                           std::forward<Argument>(arguments)...);
  return result.value();
}

/// The same `into` a box. It runs on the box's back end, and does not wait.
template <detail::is_into Into, class Kernel, class Range, class T, class Op, class... Argument>
void launch_reduce(const Into& result, Kernel&& kernel, const Range& range, const T& init,
                   const Op& op, Argument&&... arguments) {
  const auto backend = result.target.backend();
  detail::launch_reduce_on(result, &backend, std::forward<Kernel>(kernel),
                           detail::with_default_settings(range), init, op,
                           std::forward<Argument>(arguments)...);
}

}  // namespace ferry
