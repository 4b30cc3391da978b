// The rule for a class with a ferry_adapt friend.
#pragma once

#include <ferry/reflect/instance.hpp>
#include <ferry/rules/base/map.hpp>
#include <ferry/rules/base/search.hpp>
#include <type_traits>
#include <utility>

namespace ferry {
namespace detail {

// The `to` that ferry_adapt receives. The friend sees every member as const, so `Const` says
// whether they are really read-only.
template <class Mapper, bool Const>
struct hook_adaptor {
  Mapper& mapper;
};

// A mapper that is never run, and serves to find the type that a ferry_adapt returns.
template <class Form>
struct type_only_mapper {
  using form = Form;

  template <class T>
  std::remove_const_t<form_t<Form, T>> replace(const std::remove_const_t<T>& /*x*/) {
    __builtin_unreachable();
  }
};

}  // namespace detail

/// Inside `ferry_adapt`: one member in the form that `to` asks for.
template <class Mapper, bool Const, class T>
auto adapt(const detail::hook_adaptor<Mapper, Const>& to, const T& member) {
  if constexpr (detail::can_carry<T>()) {
    return detail::transform<std::conditional_t<Const, const T, T>>(to.mapper, member);
  } else {
    return detail::after_refusal<detail::mapped_t<T, Mapper>>();
  }
}

namespace detail {

struct unchanged_form : form_defaults {
  template <class T>
  static constexpr bool takes = true;
  template <class T>
  using result = T;
};

template <class Form, class Self>
using hook_result = decltype(ferry_adapt(
    std::declval<const hook_adaptor<type_only_mapper<Form>, std::is_const_v<Self>>&>(),
    std::declval<const Self&>()));

template <class T>
concept is_carried = complete_object<T> && !is_refused<T>;

template <class... Argument>
auto carried_arguments(type_list<Argument...>) {
  return (type_list<>{} + ... +
          std::conditional_t<is_carried<Argument>, type_list<Argument>, type_list<>>{});
}

template <class T>
struct custom_rule : proxy_shape {
  // The members are private, but the result of ferry_adapt must hold them in any form, so their
  // types are among its template arguments.
  using unchanged = hook_result<unchanged_form, T>;
  using parts = decltype(carried_arguments(typename instance<unchanged>::arguments{}));

  static constexpr unsigned facts() {
    return fact::custom | (std::is_same_v<unchanged, T> ? 0U : fact::unbuildable);
  }

  template <class Form, class Self>
  using rebind = hook_result<Form, Self>;

  template <class Result, class Self, class Mapper>
  static Result rebuild(const T& x, part_mapper<Self, Mapper> f) {
    const hook_adaptor<Mapper, std::is_const_v<Self> && Mapper::form::read_only> to{f.mapper};
    // The friend may pass on temporaries, so the mapper must not defer any work here.
    if constexpr (requires { f.mapper.without_delay(); }) {
      const auto scope = f.mapper.without_delay();
      return ferry_adapt(to, x);
    } else {
      return ferry_adapt(to, x);
    }
  }
};

}  // namespace detail
}  // namespace ferry
