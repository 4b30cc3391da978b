// Which types are plain: the same bytes on the host and in a kernel.
#pragma once

#include <ferry/reflect/fields.hpp>
#include <ferry/reflect/instance.hpp>
#include <ferry/rules/base/container_traits.hpp>
#include <ferry/rules/base/hook.hpp>
#include <ferry/rules/base/refusals.hpp>
#include <ferry/rules/base/rule.hpp>
#include <string_view>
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
using bare = std::remove_cv_t<std::remove_all_extents_t<T>>;

template <class T>
inline constexpr bool is_plain = find_if_plain<bare<T>>();

// g++ gives a vector type that is wider than the target's registers less alignment than its AVX
// code assumes, and so do the allocators. `alignas` on a struct around it fixes that.
template <class T>
// NOLINTNEXTLINE(misc-redundant-expression): they differ under g++
concept is_underaligned = __alignof__(T) > alignof(T) && __alignof__(T) > alignof(std::max_align_t);

template <class... T>
constexpr bool all_plain(type_list<T...>) {
  return (is_plain<T> && ...);
}

template <class... Field>
type_list<typename Field::type...> types_of(type_list<Field...>);

template <class T>
using field_types = decltype(types_of(fields_of<T>{}));

struct not_plain_member {
  static constexpr bool matches_references = true;
  template <class U>
  static constexpr bool holds() {
    return !is_plain<U>;
  }
};

struct aligned_like_pointer {
  template <class U>
  static constexpr bool holds() {
    return alignof(U) >= alignof(void*);
  }
};

// C++20 cannot list a union's members. One that is aligned like a pointer may hold one, and so may
// a packed one whose first member is.
template <class T>
concept may_hide_pointer =
    std::is_union_v<T> && (aligned_like_pointer::holds<T>() ||
                           (std::is_aggregate_v<T> && any_member<T, aligned_like_pointer>()));

template <class... Listed>
struct unlisted_union {
  template <class U>
  static constexpr bool holds() {
    if constexpr (may_hide_pointer<U>)
      return !is_plain<U> && !(std::is_same_v<U, bare<Listed>> || ...);
    return false;
  }
};
template <class... Field>
unlisted_union<typename declared_t<Field>::type...> union_outside(type_list<Field...>);

template <class... Field>
constexpr bool overlaps_what_is_not_plain(type_list<Field...>) {
  const field_extent extents[] = {extent_of<Field>()..., {}};
  const bool plain[] = {is_plain<typename Field::type>..., true};
  const bool empty[] = {std::is_empty_v<typename Field::type>..., true};
  for (std::size_t i = 0; i < sizeof...(Field); ++i) {
    for (std::size_t k = 0; !plain[i] && !empty[i] && k < sizeof...(Field); ++k) {
      if (k != i && !empty[k] && extents[i].is_located && extents[k].is_located &&
          extents[i].offset == extents[k].offset)
        return true;
    }
  }
  return false;
}

// T has a union that may hold a pointer, and that no field of its list stands for.
template <class T>
constexpr bool has_doubtful_union() {
  if constexpr (!std::is_aggregate_v<T>) {
    if constexpr (has_class_list<T>) return overlaps_what_is_not_plain(fields_of<T>{});
    return false;
  } else if constexpr (has_field_list<T>) {
    return any_member<T, decltype(union_outside(entries_of<T>{}))>();
  } else {
    return any_member<T, unlisted_union<>>();
  }
}

template <class T>
constexpr bool is_standard_class() {
  constexpr std::string_view name = type_name<T>();
  return name.starts_with("std::") || name.starts_with("__gnu_");
}

// The standard classes that are nothing but a value, if their template arguments are. Any other
// holds an address, as an iterator does, or has a meaning in one place only, as a mutex has.
constexpr bool names_standard_value(std::string_view name) {
  const std::size_t arguments = name.find('<');
  if (arguments != std::string_view::npos && !name.ends_with('>') && !name.ends_with("param_type"))
    return false;
  const std::string_view head = name.substr(0, arguments);
  for (const std::string_view ending :
       {"::duration",    "::time_point", "::hh_mm_ss",   "::bitset",      "_engine",
        "_distribution", "::atomic",     "::expected",   "::unexpected",  "::iota_view",
        "::extents",     "::simd",       "::simd_mask",  "::fpos",        "::thread::id",
        "::__thread_id", "::_Not_fn",    "::__not_fn_t", "::_Bind_front", "::__bind_front_t"}) {
    if (head.ends_with(ending)) return true;
  }
  return false;
}

template <class... Argument>
constexpr bool arguments_are_plain(type_list<Argument...>) {
  return (is_plain<std::conditional_t<complete_object<Argument>, Argument, char>> && ...);
}

// Decides for a class whose members cannot be seen. One that forbids copies is not plain. A user's
// class is otherwise trusted, and the checked back end looks for host addresses in it.
template <class T>
constexpr bool is_plain_closed_class() {
  if constexpr (std::is_empty_v<T> || is_device_lambda<T>) {
    return true;
  } else if constexpr (!is_standard_class<T>()) {
    return std::is_move_constructible_v<T> || std::is_copy_constructible_v<T>;
  } else if constexpr (names_standard_value(type_name<T>())) {
    return arguments_are_plain(typename instance<T>::arguments{});
  } else {
    return alignof(T) < alignof(void*) && std::is_copy_constructible_v<T>;
  }
}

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
    if constexpr (skips_fields<T> || has_doubtful_union<T>()) {
      return false;
    } else {
      return all_plain(field_types<T>{}) && unlisted_fields<T>().size == 0;
    }
  } else if constexpr (may_hide_pointer<T>) {
    return false;
  } else if constexpr (std::is_aggregate_v<T> && (std::is_class_v<T> || std::is_union_v<T>)) {
    return shows_all_members<T> && !any_member<T, not_plain_member>();
  } else if constexpr (std::is_class_v<T>) {
    return is_plain_closed_class<T>();
  } else {
    return true;
  }
}

}  // namespace ferry::detail
