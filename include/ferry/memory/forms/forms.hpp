// The three forms of a type: adapted, view and host.
#pragma once

#include <complex>
#include <ferry/core/backend/backend.hpp>
#include <ferry/memory/forms/checked_optional.hpp>
#include <ferry/memory/forms/foreign.hpp>
#include <ferry/memory/forms/map_view.hpp>
#include <ferry/memory/forms/pointer_view.hpp>
#include <ferry/memory/forms/tensor.hpp>
#include <ferry/memory/forms/view.hpp>
#include <ferry/rules/kinds/classes.hpp>
#include <ferry/rules/kinds/maps.hpp>
#include <ferry/rules/kinds/pointers.hpp>
#include <ferry/rules/kinds/sequences.hpp>
#include <ferry/rules/kinds/values.hpp>
#include <map>
#include <type_traits>

namespace ferry {

template <class T, class Backend, int N = 1>
class array;

namespace detail {

template <class Host, class Backend>
class device_handle;
template <class T, class Backend>
class image_handle;

struct adapted_placement {};
struct view_placement {};

// The form that kernels receive. Pinned is for inout: a kernel may write the scalars, but the views
// are const, as a changed view could not be written back. Opened is for messages, in which a
// FERRY_CLASS is a struct like any other.
template <class Access, bool Pinned = false, bool Opened = false>
struct view_form : form_defaults {
  using placement = view_placement;
  static constexpr bool read_only = true;

  template <class T>
  static constexpr bool takes =
      is_indirect<T> || is_instance<std::remove_const_t<T>, std::complex> ||
      (Pinned && is_opaque_proxy<T>) ||
      (Opened ? is_raw_pointer<T> || is_base_class<T> : needs_image<T>);

  // Elements are real objects, never pinned.
  template <class Self, class Element>
  using element = const_like<const_like<Self, Element>,
                             part_form_t<view_form<Access, false, Opened>, Self, Element>>;

  template <class... Derived>
  static std::variant<form_t<view_form, Derived>...> one_of(type_list<Derived...>);

  template <class T>
  static constexpr auto find_result() {
    using rule = rule_of<T>;
    if constexpr (is_leaf<T>) {
      return tag<complex<typename T::value_type>>{};
    } else if constexpr (is_raw_pointer<T>) {
      return tag<stored_raw_pointer>{};
    } else if constexpr (Opened && is_base_class<T>) {
      return tag<decltype(one_of(typename rule::parts{}))>{};
    } else if constexpr (!Opened && needs_image<T>) {
      return tag<std::remove_const_t<T>>{};
    } else if constexpr (Pinned) {
      return tag<const form_t<view_form<Access>, T>>{};
    } else if constexpr (is_handle<T>) {
      return tag<part_form_t<view_form, T, typename rule::root>>{};
    } else if constexpr (is_sequence<T>) {
      return tag<view<element<T, typename rule::element>, rule::rank, Access>>{};
    } else if constexpr (is_pointer_like<T>) {
      return tag<pointer_view<element<T, typename rule::element>, Access, rule::shared>>{};
    } else {
      return tag<
          map_view<form_t<view_form, const typename rule::key>, element<T, typename rule::element>,
                   Access, typename rule::order, rule::unique>>{};
    }
  }

  template <class T>
  using result = typename decltype(find_result<T>())::type;

  template <class T>
  using optional =
      std::conditional_t<Access::checks, checked_optional<T, Access>, std::optional<T>>;

  // A ferry_adapt is free to return one thing for a view, and another for a view of its handle.
  template <class Previous, class Schema, class Self>
  static constexpr auto after_placement() {
    if constexpr (std::is_same_v<typename Previous::placement, adapted_placement> &&
                  has_any<Schema, fact::custom | fact::class_inside>) {
      return tag<mirror_t<Self, view_form>>{};
    } else {
      return tag<mirror_t<Schema, view_form>>{};
    }
  }
};

template <class Backend>
struct adapted_form : form_defaults {
  using placement = adapted_placement;

  template <class T>
  static constexpr bool takes = is_indirect<T> || keeps_own_type<T>;
  template <class T>
  static constexpr bool opens = !is_plain<T> && form_defaults::opens<T>;

  template <class T>
  static constexpr auto find_result() {
    using rule = rule_of<T>;
    if constexpr (is_handle<T>) {
      return tag<typename rule::template on<Backend>>{};
    } else if constexpr (keeps_own_type<T>) {
      return tag<image_handle<T, Backend>>{};
    } else if constexpr (is_sequence<T>) {
      return tag<array<typename rule::element, Backend, rule::rank>>{};
    } else {
      return tag<device_handle<T, Backend>>{};
    }
  }

  template <class T>
  using result = typename decltype(find_result<T>())::type;

  template <class Previous, class Schema, class Self>
  static constexpr auto after_placement() {
    if constexpr (std::is_same_v<typename Previous::placement, view_placement> ||
                  has_any<Schema, fact::custom>) {
      return tag<mirror_t<Self, adapted_form>>{};
    } else {
      return tag<mirror_t<Schema, adapted_form>>{};
    }
  }
};

// A view does not know the type of the map that it came from.
template <class Key, class Value, class Rule>
constexpr auto find_host_map() {
  if constexpr (is_view<Key>) {
    return find_host_map<std::basic_string<typename Key::value_type>, Value, Rule>();
  } else {
    return tag<std::conditional_t<Rule::unique, std::map<Key, Value>, std::multimap<Key, Value>>>{};
  }
}

struct host_form : form_defaults {
  template <class T>
  static constexpr bool takes = is_handle<T> || is_view<T> || has_stand_in<T>;

  template <class T>
  static constexpr bool opens = has_any<T, fact::has_handle | fact::viewing> ||
                                requires { requires rule_of<T>::never_plain; };

  template <class T>
  static constexpr auto find_result() {
    using rule = rule_of<T>;
    if constexpr (is_handle<T>) {
      return tag<form_t<host_form, typename rule::contents>>{};
    } else if constexpr (has_stand_in<T>) {
      return tag<typename rule::template on_host<host_form>>{};
    } else {
      using element = form_t<host_form, typename rule::element>;
      if constexpr (is_sequence<T>) {
        return tag<host_sequence<element, rule::rank>>{};
      } else if constexpr (is_pointer_like<T>) {
        return tag<
            std::conditional_t<rule::shared, std::shared_ptr<element>, std::unique_ptr<element>>>{};
      } else {
        return find_host_map<typename rule::key, element, rule>();
      }
    }
  }

  template <class T>
  using result = typename decltype(find_result<T>())::type;

  template <class Previous, class Schema, class Self>
  static constexpr auto after_placement() {
    if constexpr (is_mirror<Schema> || origin<Schema>::whole) {
      return tag<form_t<host_form, Schema>>{};
    } else {
      return tag<mirror_t<Schema, host_form>>{};
    }
  }
};

template <class T>
using host_t = form_t<host_form, T>;

// What an array of T holds in a back end's memory.
template <class T, class Backend>
using stored_t = typename view_form<access_of<Backend>>::template element<void, T>;

// A and B are forms of one plain type, so either can be copied to the other as bytes.
template <class A, class B>
concept same_bytes = is_plain<std::remove_const_t<A>> && is_plain<std::remove_const_t<B>> &&
                     std::is_same_v<form_t<view_form<host_access>, std::remove_const_t<A>>,
                                    form_t<view_form<host_access>, std::remove_const_t<B>>>;

}  // namespace detail

/// What `adapt(backend, x)` returns for an `x` of type T.
template <class T, backend_type Backend>
using adapted_t = detail::form_t<detail::adapted_form<Backend>, T>;

}  // namespace ferry
