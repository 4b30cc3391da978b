// What a launch's kernel and arguments must be like, at compile time.
#pragma once

#include <complex>
#include <ferry/core/types/callable.hpp>
#include <ferry/launch/arguments.hpp>
#include <type_traits>
#include <utility>

namespace ferry::detail {

FERRY_DETAIL_REASON(no_backend,
                    "this launch has no arrays to tell where it runs. Name the back end: "
                    "ferry::launch(backend, kernel, range, ...).");
FERRY_DETAIL_REASON(
    taken_by_value,
    "the kernel takes an inout, box or FERRY_CLASS argument by value, so its writes would be "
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
  static constexpr auto violations() {
    return violation_if<is_instance<T, std::complex>, hidden_std_complex, T, Path...>{};
  }
};

template <class Argument>
using value_of = typename argument_value<Argument>::type;

// Where a launch with these arguments runs, the kernel among them; void if nothing tells.
template <class... Argument>
using inferred_backend = backend_of<value_of<Argument>...>;

// With `Dispatched`, the arrays are those of an any_backend that has turned out to be a Backend.
template <class Backend, bool Dispatched, class... Value>
constexpr bool can_bind() {
  if constexpr (!allowed<refusals_in<Value...>>()) {
    return false;
  } else if constexpr (std::is_void_v<Backend>) {
    return allowed<type_list<at<no_backend, Value...>>>();
  } else if constexpr (!allowed<std::conditional_t<Dispatched, type_list<>,
                                                   out_of_reach<Backend, Value...>>>()) {
    return false;
  } else if constexpr (driver<Backend>::std_complex_works) {
    return true;
  } else {
    using form = view_form<access_of<Backend>>;
    return allowed<decltype((violations_in<std_complex_check, form_t<form, Value>>{} + ...))>();
  }
}

template <class Result, class... Parameter>
struct rule<function_object<Result, Parameter...>> : leaf_rule {};

// The Position of a kernel that `call` runs, which receives none.
struct no_position {};

template <class Kernel, class Position, class Bound, std::size_t Number, class Binder>
constexpr auto if_taken_by_value() {
  if constexpr (Binder::by_reference) {
    using first =
        std::conditional_t<std::is_same_v<Position, no_position>, type_list<>, type_list<Position>>;
    constexpr bool fine = takes_reference<Kernel, first::size + Number - 1>(
        first{} + Bound{}, std::make_index_sequence<first::size + Bound::size>{});
    return violation_if<!fine, taken_by_value, Kernel, Kernel, argument_number<Number>>{};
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
    using bound = type_list<decltype(std::declval<const bound_by<Backend, Binder>&>().get(
        std::declval<Position&>()))...>;
    return allowed<decltype((if_taken_by_value<Kernel, Position, bound, I + 1, Binder>() + ...))>();
  } else {
    return true;
  }
}

}  // namespace ferry::detail
