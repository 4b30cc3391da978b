// How a callable takes its parameters, found by giving it a rival overload. Unlike calling it, that
// does not instantiate a generic callable's body.
#pragma once

#include <ferry/core/types/meta.hpp>
#include <type_traits>
#include <utility>

namespace ferry::detail {

// A function pointer as a class, so that it can have a rival too.
template <class Result, class... Parameter>
struct function_object {
  Result (*function)(Parameter...);

  Result operator()(Parameter... parameter) const {
    return function(std::forward<Parameter>(parameter)...);
  }
};

template <class F>
F as_class(F f) {
  return f;
}
template <class Result, class... Parameter>
function_object<Result, Parameter...> as_class(Result (*function)(Parameter...)) {
  return {function};
}
template <class Result, class... Parameter>
function_object<Result, Parameter...> as_class(Result (*function)(Parameter...) noexcept) {
  return {function};
}

struct rival_won {};

// Adds an overload that matches exactly. It is a template, so it loses a tie to F's own overload.
template <class F>
struct with_exact_rival : F {
  using F::operator();
  template <class T, class... Nothing>
  rival_won operator()(const T& x, Nothing...) const;
};

template <class F>
struct with_mutable_exact_rival : F {
  using F::operator();
  template <class T, class... Nothing>
  rival_won operator()(const T& x, Nothing...);
};

template <class F, class... Argument>
concept rival_wins =
    requires(F& f) { requires std::is_same_v<decltype(f(prvalue<Argument>()...)), rival_won>; };

// Converts to T and to nothing else.
template <class T>
struct only {
  template <class U>
    requires std::is_same_v<U, T>
  operator const U&() const;
};

// F can be called with a T, and needs no conversion for it.
template <class F, class T>
constexpr bool accepts_exactly() {
  if constexpr (std::is_reference_v<T> || std::is_function_v<T>) {
    return false;
  } else if constexpr (!std::is_invocable_v<F&, const T&>) {
    return false;
  } else if constexpr (std::is_final_v<F>) {
    return std::is_invocable_v<F&, only<T>>;
  } else if constexpr (std::is_invocable_v<const F&, const T&>) {
    return !rival_wins<const with_exact_rival<F>, const T&>;
  } else {
    return !rival_wins<with_mutable_exact_rival<F>, const T&>;
  }
}

// This rival is not const, so it is the better match for the object. For its volatile reference
// parameter it is worse than any reference, which makes the call ambiguous; against a parameter
// that is taken by value it wins outright.
template <class F, class... Parameter>
struct with_greedy_rival : F {
  using F::operator();
  rival_won operator()(Parameter...);
  // nvcc settles an ambiguous call for the one overload that converts least, which would be the
  // rival whenever F converts another argument. This overload converts as little, and never wins.
  void operator()(Parameter...) volatile;
};

template <class Result, class F, class... Parameter>
type_list<Parameter...> parameters_of(Result (F::*)(Parameter...) const);

// The greedy rival also wins against a reference to a base class. So the parameters decide where
// they can be listed.
template <class F, std::size_t K>
constexpr bool takes_reference_all_the_same() {
  if constexpr (requires { typename F::ferry_parameters; }) {
    return std::is_reference_v<type_at<K, typename F::ferry_parameters>>;
  } else if constexpr (requires { parameters_of(&F::operator()); }) {
    return std::is_reference_v<type_at<K, decltype(parameters_of(&F::operator()))>>;
  } else {
    return false;
  }
}

template <class F, std::size_t K, class... Argument, std::size_t... I>
constexpr bool takes_reference(type_list<Argument...>, std::index_sequence<I...>) {
  if constexpr (std::is_final_v<F>) {
    return true;
  } else {
    using rival = with_greedy_rival<
        F,
        std::conditional_t<I == K, const volatile std::remove_reference_t<Argument>&, Argument>...>;
    if constexpr (rival_wins<rival, Argument...>) {
      return takes_reference_all_the_same<F, K>();
    } else {
      return true;
    }
  }
}

}  // namespace ferry::detail
