// The rule for a container with container_traits: it stands for the storage that it lends.
//
// The rule also has `storage` and `borrow(x)`; if x `builds`, also `build(host form of storage)`.
#pragma once

#include <ferry/memory/forms/view.hpp>
#include <ferry/rules/base/container_traits.hpp>
#include <ferry/rules/kinds/structs.hpp>
#include <type_traits>
#include <utility>

namespace ferry::detail {

FERRY_DETAIL_REASON(not_borrowed,
                    "container_traits::borrow must refer to the container's own elements. Return "
                    "spans, views of host memory, ferry::wrap arrays, or a struct of them.");

// A ferry::view may point anywhere, but one from `borrow` is known to be on the host.
struct host_view_mapper {
  struct form : form_defaults {
    template <class T>
    static constexpr bool takes = is_indirect<T>;

    template <class T>
    static constexpr bool is_borrowed() {
      if constexpr (!is_sequence<T>) {
        return false;
      } else if constexpr (requires { typename rule_of<T>::access; }) {
        return rule_of<T>::access::host_memory;
      } else {
        return rule_of<T>::held == holding::borrowed;
      }
    }

    template <class T>
    static constexpr auto find_result() {
      if constexpr (is_handle<T>) {
        return tag<T>{};
      } else if constexpr (allowed<violation_if<!is_borrowed<T>(), not_borrowed, T>>()) {
        return tag<view<typename rule_of<T>::element, rule_of<T>::rank, host_access>>{};
      } else {
        return tag<T>{};
      }
    }

    template <class T>
    using result = typename decltype(find_result<T>())::type;
  };

  template <class T>
  form::result<T> replace(const T& x) const {
    if constexpr (std::is_same_v<form::result<T>, T>) {
      return x;
    } else {
      return {rule_of<T>::begin(x), rule_of<T>::shape(x)};
    }
  }
};

// `build` may be a template, so it is found by the ambiguity that its name causes.
struct rival_traits {
  static void build();
};
template <class Traits>
struct with_rival : Traits, rival_traits {};

template <class T>
struct foreign_rule : proxy_shape {
  using traits = container_traits<T>;
  using lent = decltype(traits::borrow(std::declval<T&>()));
  using storage = mapped_t<std::remove_cvref_t<lent>, host_view_mapper>;

  using parts = type_list<storage>;
  static constexpr bool builds = !requires { with_rival<traits>::build(); };

  static constexpr unsigned facts() {
    constexpr bool is_handle = requires { requires traits::is_handle; };
    return (is_handle ? fact::borrowing : fact::owning) | (builds ? 0U : fact::unbuildable);
  }

  // Whether the elements may be written is the caller's to know.
  static storage borrow(const T& x) {
    host_view_mapper mapper;
    return transform<std::remove_cvref_t<lent>>(mapper, traits::borrow(const_cast<T&>(x)));
  }

  template <class Parts>
  static T build(Parts&& parts) {
    return traits::build(std::forward<Parts>(parts));
  }

  template <class Form, class Self>
  using rebind = part_form_t<Form, Self, storage>;

  template <class Result, class F>
  static Result rebuild(const T& x, const F& f) {
    return f(tag<storage>{}, borrow(x));
  }
};

}  // namespace ferry::detail
