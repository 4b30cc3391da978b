// A kernel with its bound arguments: the functor that a driver runs.
#pragma once

#include <cstring>
#include <ferry/backends/cpu/schedule.hpp>
#include <ferry/core/backend/backend.hpp>
#include <ferry/core/compiler/loops.hpp>
#include <ferry/core/types/meta.hpp>
#include <ferry/launch/kernel.hpp>
#include <string_view>
#include <utility>

namespace ferry::detail {

// Every bound argument has `get(position)`, which gives what the kernel receives.
template <class View>
struct by_value {
  View value;

  template <class Position>
  FERRY_FN const View& get(const Position& /*position*/) const {
    return value;
  }
};

// A value that is passed as bytes, because a GPU's compiler would not take it as a parameter. Where
// parameters are split, its alignment sends the job through device memory.
template <class T>
struct by_bytes {
  static constexpr std::size_t alignment =
      splits_parameters && alignof(T) <= most_parameter_alignment ? 2 * most_parameter_alignment
                                                                  : alignof(T);

  alignas(alignment) unsigned char bytes[sizeof(T)];

  static by_bytes of(const void* object) {
    by_bytes made;
    std::memcpy(made.bytes, object, sizeof(T));
    return made;
  }

  template <class Position>
  FERRY_FN const T& get(const Position& /*position*/) const {
    return *static_cast<const T*>(static_cast<const void*>(bytes));
  }
};

// An object in the back end's memory, behind a pointer_view.
template <class Pointer>
struct by_reference {
  Pointer pointer;

  template <class Position>
  FERRY_FN auto& get(const Position& /*position*/) const {
    return *pointer;
  }
};

// A kernel that is too large to be copied into the job.
template <class Kernel, class Pointer>
struct kernel_by_reference {
  Pointer pointer;

  static constexpr std::string_view ferry_name() { return kernel_name<Kernel>(); }

  FERRY_DETAIL_HOST_TYPES_TOO
  template <class... Argument>
  FERRY_FN decltype(auto) operator()(Argument&&... argument) const {
    return (*pointer)(static_cast<Argument&&>(argument)...);
  }
};

template <std::size_t I, class Bound>
struct argument {
  Bound bound;
};

template <class Bound>
void enter_thread_of([[maybe_unused]] Bound& bound) {
  if constexpr (enters_threads<Bound>) bound.enter_thread();
}

template <class Kernel, class Indices, class... Bound>
struct job;

// A job has two entry points, because nvcc rejects a FERRY_FN template that calls a host-only
// kernel even if it only runs on the host. scalars_are_read_only_without_inout has that name so
// that users read it in the compiler's error about a read-only field.
template <class Kernel, std::size_t... I, class... Bound>
struct job<Kernel, std::index_sequence<I...>, Bound...> : argument<I, Bound>... {
  Kernel kernel;

  static std::string_view name() { return kernel_name<Kernel>(); }

  template <class Position>
  FERRY_DETAIL_DEVICE_FN decltype(auto) operator()(Position&& position) const {
    return kernel(std::forward<Position>(position),
                  this->argument<I, Bound>::bound.get(position)...);
  }

  template <class Position>
  FERRY_DETAIL_LOOP_INLINE decltype(auto) on_host(Position&& position) const {
    return scalars_are_read_only_without_inout(std::forward<Position>(position));
  }

  // Each CPU thread calls this on its own copy of the job, to set up per-thread arguments.
  void enter_thread()
    requires(enters_threads<Bound> || ...)
  {
    (enter_thread_of(this->argument<I, Bound>::bound), ...);
  }

  // Calls f(number, bound) for each argument, numbered from 1 as messages do.
  template <class F>
  void for_each_argument([[maybe_unused]] const F& f) const {
    (f(static_cast<int>(I) + 1, this->argument<I, Bound>::bound), ...);
  }

  template <class Position>
  FERRY_DETAIL_LOOP_INLINE decltype(auto) scalars_are_read_only_without_inout(
      Position&& position) const {
    return kernel(std::forward<Position>(position),
                  this->argument<I, Bound>::bound.get(position)...);
  }
};

template <class Kernel, class... Bound>
using job_t = job<Kernel, std::index_sequence_for<Bound...>, Bound...>;

}  // namespace ferry::detail
