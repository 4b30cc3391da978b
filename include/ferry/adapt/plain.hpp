// Which types are plain: the same bytes on the host and in a kernel.
#pragma once

#include <ferry/adapt/container_traits.hpp>
#include <ferry/adapt/hook.hpp>
#include <ferry/adapt/refusals.hpp>
#include <ferry/adapt/rule.hpp>
#include <ferry/reflect/fields.hpp>
#include <type_traits>

namespace ferry::detail {

// std::pair and std::tuple are not trivially copyable, but only because of their assignments. An
// aggregate has no constructors of its own, so its members decide.
template <class T>
concept bytewise = std::is_trivially_copyable_v<T> || is_device_lambda<T> ||
    (std::is_trivially_destructible_v<T> &&
     (std::is_trivially_copy_constructible_v<T> || std::is_aggregate_v<T>));

template <class T>
constexpr bool find_if_plain();

template <class T>
inline constexpr bool is_plain = find_if_plain<std::remove_cv_t<std::remove_all_extents_t<T>>>();

template <class... T>
constexpr bool all_plain(type_list<T...>) {
  return (is_plain<T> && ...);
}

template <class... Field>
type_list<typename Field::type...> types_of(type_list<Field...>);

template <class T>
using field_types = decltype(types_of(fields_of<T>{}));

template <class T>
struct not_plain_inside {
  // A probe is also asked to become T itself, for T's copy constructor.
  template <class U>
  static constexpr bool holds = [] {
    if constexpr (std::is_same_v<std::remove_cv_t<U>, T>) {
      return false;
    } else {
      return !is_plain<U>;
    }
  }();
};

template <class T>
constexpr bool find_if_plain() {
  if constexpr (std::is_reference_v<T>) {
    return false;
  } else if constexpr (has_own_rule<T>) {
    if constexpr (requires { requires rule<T>::never_plain; }) {
      return false;
    } else if constexpr (is_leaf<T> || is_product<T> || is_sum<T>) {
      return std::is_trivially_destructible_v<T> && all_plain(typename rule<T>::parts{});
    } else {
      return false;
    }
  } else if constexpr (!bytewise<T> || std::is_polymorphic_v<T> || hook_lookup::has_hook<T>) {
    return false;
  } else if constexpr (described<T>) {
    if constexpr (has_marked_list<T>) {
      if (entries_of<T>::size != fields_of<T>::size) return false;
    }
    return all_plain(field_types<T>{}) && unlisted_fields<T>().size == 0;
  } else if constexpr (std::is_aggregate_v<T>) {
    return !has_member_that<not_plain_inside<T>, T>;
  } else {
    return true;
  }
}

}  // namespace ferry::detail
