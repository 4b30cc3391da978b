// Searches a type at compile time, and turns what it finds into one error that names the fields.
#pragma once

#include <ferry/rules/base/facts.hpp>
#include <type_traits>

namespace ferry::detail {

// One violation: what is wrong, then the labels of the fields on the path to it.
template <class Reason, class... Path>
struct at {
  using reason = Reason;
};

// A Check has
//   violations<T, Path...>()  a type_list of `at`; if it is empty, the search goes on into T
//   enters<T>                 false where nothing inside T can be a violation
//   needs_no_path             optional: declares that the violations do not depend on Path
template <class Check, class T, class Path = type_list<>, class Enclosing = type_list<>>
struct search;

template <class Check, class T>
using violations_in = decltype(search<Check, std::remove_const_t<T>>::run());

template <class Check>
struct violating_member {
  template <class U>
  static constexpr bool holds() {
    return violations_in<Check, U>::size > 0;
  }
};

template <class Check, class T, class... Path, class... Enclosing>
struct search<Check, T, type_list<Path...>, type_list<Enclosing...>> {
  using within =
      std::conditional_t<is_indirect<T>, type_list<T, Enclosing...>, type_list<Enclosing...>>;

  // With a path each field has a search of its own. Without one, fields of one type share theirs,
  // which is what keeps a wide struct quick to compile.
  template <class Field>
  using pathless = decltype(search<Check, std::remove_const_t<typename Field::type>,
                                   type_list<void>, within>::run());

  template <class... Field>
  static constexpr auto in_fields(type_list<Field...>) {
    using found = decltype((type_list<>{} + ... + pathless<Field>{}));
    if constexpr (found::size == 0 || requires { Check::needs_no_path; } ||
                  std::is_same_v<type_list<Path...>, type_list<void>>) {
      return found{};
    } else {
      return (type_list<>{} + ... +
              search<Check, std::remove_const_t<typename Field::type>,
                     type_list<Path..., decltype(Field::label())>, within>::run());
    }
  }

  template <class... Part>
  static constexpr auto in_parts(type_list<Part...>) {
    return (type_list<>{} + ... +
            search<Check, std::remove_const_t<Part>, type_list<Path...>, within>::run());
  }

  static constexpr auto run() {
    using own = decltype(Check::template violations<T, Path...>());
    if constexpr (own::size > 0) {
      return own{};
    } else if constexpr ((std::is_same_v<T, Enclosing> || ...) || !Check::template enters<T>) {
      return type_list<>{};
    } else if constexpr (requires { typename rule_of<T>::fields; }) {
      return in_fields(typename rule_of<T>::fields{});
    } else if constexpr (is_leaf<T> && std::is_aggregate_v<T>) {
      if constexpr (!any_member<T, violating_member<Check>>()) {
        return type_list<>{};
      } else if constexpr (bindable<T>) {
        return in_fields(fields_of<T>{});
      } else {
        return type_list<at<needs_description, Path..., T>>{};
      }
    } else {
      return in_parts(typename rule_of<T>::parts{});
    }
  }
};

// One violation if `Violates`, else none. It is named by its path, or by T if the path is empty.
template <bool Violates, class Reason, class T, class... Path>
using violation_if =
    std::conditional_t<!Violates, type_list<>,
                       std::conditional_t<sizeof...(Path) == 0, type_list<at<Reason, T>>,
                                          type_list<at<Reason, Path...>>>>;

template <class Violations>
inline constexpr bool is_empty_or_reported = true;
// The `requires` keeps clang from treating this constant as invalid, and reporting further errors.
template <class First, class... Rest>
inline constexpr bool is_empty_or_reported<type_list<First, Rest...>> =
    requires { requires sizeof(typename First::reason::template offenders<First, Rest...>) == 0; };

// True if the list is empty, else one compile error for all its violations. A caller makes the rest
// of its work conditional on this, so that no second error follows. It is a function, because nvcc
// crashes on such an error directly inside a function with a deduced return type.
template <class Violations>
constexpr bool allowed() {
  return is_empty_or_reported<Violations>;
}

// What a call returns after it has been refused. It has the type that was meant, so that the
// program has no second error.
template <class T>
T after_refusal() {
  __builtin_unreachable();
}

template <class T, bool Whole, class... Path>
constexpr auto unlisted_violations() {
  return []<class... Label>(type_list<Label...>) {
    return type_list<at<unlisted_field, Path..., Label>...>{};
  }(unlisted_fields<T, Whole>());
}

struct image_check;  // defined in rules/kinds/classes.hpp
FERRY_DETAIL_REASON(
    class_in_proxy,
    "a ferry_adapt friend or container_traits cannot pass on a FERRY_CLASS by value. "
    "Give the outer class FERRY_MEMBERS too.");

struct refusal_check {
  template <class T>
  static constexpr bool enters =
      has_any<T, fact::refused | fact::has_object_image> && !keeps_own_type<T>;

  template <class T, class... Path>
  static constexpr auto violations() {
    if constexpr (is_plain<T>) {
      return violation_if<is_underaligned<T>, underaligned_vector, T, Path...>{};
    } else if constexpr (needs_image<T>) {
      return search<image_check, T, type_list<Path...>>::run();
    } else if constexpr (requires { rule_of<T>::holds_references; }) {
      return violation_if<true, reference, T, Path...>{};
    } else if constexpr (!is_refused<T>) {
      return violation_if<is_opaque_proxy<T> && has_any<T, fact::class_inside>, class_in_proxy, T,
                          Path...>{};
    } else if constexpr (is_instance<typename rule_of<T>::reason, type_list>) {
      return typename rule_of<T>::reason{};
    } else if constexpr (std::is_same_v<typename rule_of<T>::reason, unlisted_field>) {
      return unlisted_violations<T, has_class_list<T>, Path...>();
    } else {
      return violation_if<true, typename rule_of<T>::reason, T, Path...>{};
    }
  }
};

template <class... T>
using refusals_in = decltype((type_list<>{} + ... + violations_in<refusal_check, T>{}));

template <class T>
constexpr bool can_carry() {
  return allowed<refusals_in<T>>();
}

}  // namespace ferry::detail
