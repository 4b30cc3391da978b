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

// As good a match as can be, but a template, which loses ties.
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

// Not const, so it beats the callable for the object. Where it is given a volatile reference it
// loses to any reference, and the call is then ambiguous; against a copy it wins outright.
template <class F, class... Parameter>
struct with_greedy_rival : F {
  using F::operator();
  rival_won operator()(Parameter...);
};

template <class F, std::size_t K, class... Argument, std::size_t... I>
constexpr bool takes_reference(type_list<Argument...>, std::index_sequence<I...>) {
  if constexpr (std::is_final_v<F>) {
    return true;
  } else {
    using rival = with_greedy_rival<
        F,
        std::conditional_t<I == K, const volatile std::remove_reference_t<Argument>&, Argument>...>;
    return !rival_wins<rival, Argument...>;
  }
}

}  // namespace ferry::detail
