// Takes an instance of a class template apart, and puts it together with other arguments.
#pragma once

#include <ferry/core/types/meta.hpp>
#include <type_traits>

namespace ferry::detail {

// The type arguments of an instance of a class template, and the instance for other arguments.
// Each mixture of type and value parameters needs a pattern of its own.
template <class T>
struct instance {
  using arguments = type_list<>;
};
template <template <class...> class C, class... A>
struct instance<C<A...>> {
  using arguments = type_list<A...>;
  template <class... B>
  static tag<C<B...>> with(type_list<B...>);
};
template <template <auto, class, class...> class C, auto V, class A, class... More>
struct instance<C<V, A, More...>> {
  using arguments = type_list<A, More...>;
  template <class B, class... Rest>
  static tag<C<V, B, Rest...>> with(type_list<B, Rest...>);
};
template <template <class, auto> class C, class A, auto V>
struct instance<C<A, V>> {
  using arguments = type_list<A>;
  template <class B>
  static tag<C<B, V>> with(type_list<B>);
};
template <template <class, auto, auto> class C, class A, auto V, auto W>
struct instance<C<A, V, W>> {
  using arguments = type_list<A>;
  template <class B>
  static tag<C<B, V, W>> with(type_list<B>);
};
template <template <class, class, auto> class C, class A, class A2, auto V>
struct instance<C<A, A2, V>> {
  using arguments = type_list<A, A2>;
  template <class B, class B2>
  static tag<C<B, B2, V>> with(type_list<B, B2>);
};

template <class T>
concept complete_object = std::is_object_v<T> && requires { sizeof(T); };

}  // namespace ferry::detail
