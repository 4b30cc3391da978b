// Binds a launch's kernel and arguments into a job, and brings results back.
#pragma once

#include <ferry/backends/any/backend.hpp>
#include <ferry/core/backend/profile.hpp>
#include <ferry/core/types/callable.hpp>
#include <ferry/launch/arguments.hpp>
#include <ferry/launch/checks.hpp>
#include <ferry/launch/inout.hpp>
#include <ferry/launch/needs_double.hpp>
#include <ferry/launch/snapshots.hpp>
#include <ferry/launch/summed.hpp>
#include <ferry/memory/adapt/device_layout.hpp>
#include <string>
#include <type_traits>
#include <utility>

namespace ferry::detail {

[[noreturn]] void throw_in_kernel(std::string_view name, const kernel_fault& fault);

template <class Backend, class Position, class Run, class KernelBinder, class... Binder>
void run_bound(const backend_finder<Backend>& finder, const Run& run, KernelBinder&& kernel,
               Binder&&... binders) {
  const Backend backend = finder.found.value_or(Backend{});
  expect_one_device(finder, 0, kernel.source(), binders.source()...);
  if constexpr ((has_copied_scalars<Binder> || ...))
    (expect_unshared(binders, kernel, binders...), ...);
  using callable = std::remove_cvref_t<decltype(kernel.bind(backend).get(0))>;
  if constexpr (can_call<Backend, Position, callable, Binder...>(
                    std::index_sequence_for<Binder...>{})) {
    using job_type = job_t<decltype(as_kernel(kernel.bind(backend))), bound_by<Backend, Binder>...>;
    const job_type job{{binders.bind(backend)}..., as_kernel(kernel.bind(backend))};
    count(driver<Backend>{backend}.totals().launches, 1);
    kernel_timer timer(backend, job_type::name());
    if constexpr (is_gpu<Backend>) {
      run(backend, job);
    } else {
      try {
        run(backend, job);
      } catch (const kernel_fault& fault) {
        timer.stop();
        throw_in_kernel(job_type::name(), fault);
      }
    }
    timer.stop();
    (binders.collect(), ...);
    (binders.store(), ...);
  }
}

// Constructing this with braces builds the binders in order, so that the first array decides the
// back end. DPC++ crashes if this is a local class.
template <class Position, class Backend, class Kernel, class... Argument>
struct ordered_binding {
  template <class Run>
  ordered_binding(const backend_finder<Backend>& finder, const Run& run,
                  binder_for<Backend, Kernel>&& kernel,
                  binder_for<Backend, Argument>&&... binders) {
    check_double<value_of<Kernel>, value_of<Argument>...>(
        finder.found, kernel_name<std::remove_cvref_t<Kernel>>());
    if constexpr (measures_layouts<Backend>) {
      using form = view_form<access_of<Backend>>;
      const Backend backend = finder.found.value_or(Backend{});
      (verify_layout<form_t<form, value_of<Kernel>>>(backend), ...,
       verify_layout<form_t<form, value_of<Argument>>>(backend));
    }
    run_bound<Backend, Position>(finder, run, std::move(kernel), std::move(binders)...);
  }
};

// The object that holds an argument's arrays: the target of inout or summed, else the argument.
template <class Argument>
const auto& holder_in(const Argument& x) {
  if constexpr (is_instance<Argument, inout_argument> || is_instance<Argument, summed_argument>) {
    return x.target;
  } else {
    return x;
  }
}

template <class Backend, class... Holder>
Backend backend_among(const Backend* named, const Holder&... holders) {
  backend_finder<Backend> finder;
  if (named != nullptr) finder.found = *named;
  const auto meet = [&finder]<class T>([[maybe_unused]] const T& x) {
    if constexpr (has_any<T, fact::has_handle>) find_backends(finder, x);
  };
  (meet(holders), ...);
  expect_one_device(finder, 0, holders...);
  return finder.found ? *finder.found : Backend{};
}

// Calls run(backend, job) with the kernel and its arguments bound. Position is the type of the
// kernel's first argument. `named` is the back end that the user gave, or null; Backend is void if
// there is neither that nor an inferred one.
template <class Position, bool Dispatched = false, class Backend, class Run, class Kernel,
          class... Argument>
void bind_and_run(const Backend* named, const Run& run, Kernel&& kernel, Argument&&... arguments) {
  if constexpr (std::is_function_v<std::remove_pointer_t<std::remove_cvref_t<Kernel>>>) {
    bind_and_run<Position>(named, run, as_class(+kernel), std::forward<Argument>(arguments)...);
  } else if constexpr (!can_bind<Backend, Dispatched, value_of<Kernel>, value_of<Argument>...>()) {
    return;
  } else if constexpr (is_chosen_at_run_time<Backend>) {
    dispatch(backend_among(named, kernel, holder_in(arguments)...),
             kernel_name<std::remove_cvref_t<Kernel>>(),
             [&run, &kernel, &arguments...](const auto& typed) {
               bind_and_run<Position, true>(&typed, run, static_cast<Kernel&&>(kernel),
                                            static_cast<Argument&&>(arguments)...);
             });
  } else {
    if constexpr (requires { kernel.expect_launchable(); }) kernel.expect_launchable();
    if constexpr ((int{is_instance<std::remove_cvref_t<Argument>, inout_argument>} + ... + 0) > 1) {
      inout_ranges written;
      (written.add(arguments), ...);
    }
    if constexpr ((may_have_snapshot<Argument> || ...)) {
      (note_if_writable<Backend, Argument>(arguments), ...);
      if ((has_fresh_snapshot<Argument>(arguments) && ...))
        return bind_and_run<Position>(named, run, std::forward<Kernel>(kernel),
                                      as_snapshot(std::forward<Argument>(arguments))...);
    }
    backend_finder<Backend> finder;
    if (named != nullptr) finder.found = *named;
    keep_alive_for_launch<value_of<Kernel>, value_of<Argument>...> kept_alive;
    finder.kept_alive = kept_alive.collector();
    ordered_binding<Position, Backend, Kernel, Argument...>{
        finder, run, binder_for<Backend, Kernel>(kernel, finder),
        binder_for<Backend, Argument>(arguments, finder)...};
    kept_alive.finish();
  }
}

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/launch/binding_impl.hpp>
#endif
