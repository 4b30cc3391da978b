// Checks a launch's kernel and arguments, binds them into a job, and brings results back.
#pragma once

#include <complex>
#include <ferry/core/callable.hpp>
#include <ferry/kernel/arguments.hpp>
#include <ferry/kernel/inout.hpp>
#include <ferry/kernel/needs_double.hpp>
#include <ferry/memory/device_layout.hpp>
#include <string>
#include <type_traits>
#include <utility>

namespace ferry::detail {

FERRY_DETAIL_REASON(no_backend,
                    "this launch has no arrays to tell where it runs. Name the back end: "
                    "ferry::launch(backend, kernel, range, ...).");
FERRY_DETAIL_REASON(taken_by_value,
                    "the kernel takes an inout or box argument by value, so its writes would be "
                    "lost. Make that parameter a reference: auto&.");
FERRY_DETAIL_REASON(loses_call_operator,
                    "a callable that holds arrays must be a template whose arrays take their types "
                    "from its parameters, or have a ferry_adapt friend, to keep its operator().");
FERRY_DETAIL_REASON(function_pointer,
                    "a GPU cannot call a function through a host pointer. Use FERRY_KERNEL.");
FERRY_DETAIL_REASON(hidden_std_complex,
                    "a plain struct goes to a kernel as it is, and this GPU's compiler miscompiles "
                    "std::complex. Declare the field as ferry::complex.");

template <std::size_t Number>
struct argument_number {};

struct std_complex_check {
  template <class T>
  static constexpr bool enters = true;

  template <class T, class... Path>
  static constexpr auto offences() {
    return offence_if<is_instance<T, std::complex>, hidden_std_complex, T, Path...>{};
  }
};

template <class Argument>
using value_of = typename argument_value<Argument>::type;

// Where a launch with these arguments runs, the kernel among them; void if nothing tells.
template <class... Argument>
using inferred_backend = backend_of<value_of<Argument>...>;

template <class Backend, class... Value>
constexpr bool can_bind() {
  if constexpr (!allowed<refusals_in<Value...>>()) {
    return false;
  } else if constexpr (std::is_void_v<Backend>) {
    return allowed<type_list<at<no_backend, Value...>>>();
  } else if constexpr (!allowed<out_of_reach<Backend, Value...>>()) {
    return false;
  } else if constexpr (driver<Backend>::std_complex_works) {
    return true;
  } else {
    using form = view_form<access_of<Backend>>;
    return allowed<decltype((offences_in<std_complex_check, form_t<form, Value>>{} + ...))>();
  }
}

template <class Result, class... Parameter>
struct rule<function_object<Result, Parameter...>> : leaf_rule {};

template <class Kernel, class Passed, std::size_t Number, class Binder>
constexpr auto if_taken_by_value() {
  if constexpr (Binder::by_reference) {
    constexpr bool fine =
        takes_reference<Kernel, Number>(Passed{}, std::make_index_sequence<Passed::size>{});
    return offence_if<!fine, taken_by_value, Kernel, Kernel, argument_number<Number>>{};
  } else {
    return type_list<>{};
  }
}

template <class Backend, class Binder>
using bound_by = decltype(std::declval<Binder&>().bind(std::declval<Backend>()));

template <class Backend, class Position, class Kernel, class... Binder, std::size_t... I>
constexpr bool can_call(std::index_sequence<I...>) {
  if constexpr (is_mirror<Kernel>) {
    return allowed<type_list<at<loses_call_operator, typename origin<Kernel>::type>>>();
  } else if constexpr (is_gpu<Backend> && is_instance<Kernel, function_object>) {
    return allowed<type_list<at<function_pointer, Kernel>>>();
  } else if constexpr ((Binder::by_reference || ...)) {
    using passed =
        type_list<Position, decltype(std::declval<const bound_by<Backend, Binder>&>().get(
                                std::declval<Position&>()))...>;
    return allowed<decltype((if_taken_by_value<Kernel, passed, I + 1, Binder>() + ...))>();
  } else {
    return true;
  }
}

[[noreturn]] FERRY_DETAIL_RARE inline void throw_in_kernel(std::string_view name,
                                                           const kernel_fault& fault) {
  throw kernel_fault(
      join({"kernel ", name, ": ", fault.what() + std::string_view("ferry: ").size()}));
}

template <class Backend, class Position, class Run, class KernelBinder, class... Binder>
void run_bound(const backend_finder<Backend>& finder, const Run& run, KernelBinder&& kernel,
               Binder&&... binders) {
  const Backend backend = finder.found.value_or(Backend{});
  expect_one_device(finder, 0, kernel.source(), binders.source()...);
  using callable = std::remove_cvref_t<decltype(kernel.bind(backend).get(0))>;
  if constexpr (can_call<Backend, Position, callable, Binder...>(
                    std::index_sequence_for<Binder...>{})) {
    using job_type = job_t<decltype(as_kernel(kernel.bind(backend))), bound_by<Backend, Binder>...>;
    const job_type job{{binders.bind(backend)}..., as_kernel(kernel.bind(backend))};
    count(driver<Backend>{backend}.totals().launches, 1);
    if constexpr (is_gpu<Backend>) {
      run(backend, job);
    } else {
      try {
        run(backend, job);
      } catch (const kernel_fault& fault) {
        throw_in_kernel(job_type::name(), fault);
      }
    }
    (binders.collect(), ...);
    (binders.store(), ...);
  }
}

// Braces make the binders look in order, so that the first array decides the back end. DPC++
// crashes if this is a local class.
template <class Position, class Backend, class Kernel, class... Argument>
struct in_order {
  template <class Run>
  in_order(const backend_finder<Backend>& finder, const Run& run,
           binder_for<Backend, Kernel>&& kernel, binder_for<Backend, Argument>&&... binders) {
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

// Calls run(backend, job) with the kernel and its arguments bound. Position is the type of the
// kernel's first argument. `named` is the back end that the user gave, or null; Backend is void if
// there is neither that nor an inferred one.
template <class Position, class Backend, class Run, class Kernel, class... Argument>
void bind_and_run(const Backend* named, const Run& run, Kernel&& kernel, Argument&&... arguments) {
  if constexpr (std::is_function_v<std::remove_pointer_t<std::remove_cvref_t<Kernel>>>) {
    bind_and_run<Position>(named, run, as_class(+kernel), std::forward<Argument>(arguments)...);
  } else if constexpr (can_bind<Backend, value_of<Kernel>, value_of<Argument>...>()) {
    if constexpr ((int{is_instance<std::remove_cvref_t<Argument>, inout_argument>} + ... + 0) > 1) {
      inout_ranges written;
      (written.add(arguments), ...);
    }
    backend_finder<Backend> finder;
    if (named != nullptr) finder.found = *named;
    in_order<Position, Backend, Kernel, Argument...>{
        finder, run, binder_for<Backend, Kernel>(kernel, finder),
        binder_for<Backend, Argument>(arguments, finder)...};
  }
}

}  // namespace ferry::detail
