// FERRY_CLASS, FERRY_MEMBERS and FERRY_DERIVED: classes that reach a kernel in their own type.
#pragma once

#include <cstdint>
#include <ferry/reflect/field_list.hpp>
#include <string_view>
#include <type_traits>

namespace ferry::detail {

constexpr std::uint32_t hash_of_name(std::string_view name) {
  std::uint32_t sum = 0;
  for (const char letter : name) sum = (sum ^ static_cast<unsigned char>(letter)) * 0x01000193;
  return sum;
}

template <class Owner, std::uint32_t NameHash, class List>
struct class_list {
  using owner = Owner;
  using own = List;
  static constexpr std::uint32_t name_hash = NameHash;
};

template <class T>
concept has_class_list = has_field_list<T> && requires { listing_of<T>::name_hash; };

template <template <class...> class List, class... Field>
type_list<Field...> entries_in(List<Field...>);

template <class Field, class... Known>
constexpr bool is_new_member(type_list<Known...>) {
  return !std::is_pointer_v<decltype(Field::address())> &&
         ((Known::name() != Field::name()) && ...);
}

template <class Known, class... Field>
auto with_new_members(type_list<Field...>) -> decltype((
    Known{} + ... +
    std::conditional_t<is_new_member<Field>(Known{}), type_list<Field>, type_list<>>{}));

// Only a base can name its private fields, so a class's entries include its bases' FERRY_MEMBERS.
template <class T, class Listing, class Known>
constexpr auto with_inherited() {
  using owner = typename Listing::owner;
  using all = decltype(with_new_members<Known>(decltype(entries_in(typename Listing::own{})){}));
  if constexpr (requires(const owner* x) { ferry_base_fields(x, tag<owner>{}, tag<T>{}); }) {
    using base = decltype(ferry_base_fields(std::declval<const owner*>(), tag<owner>{}, tag<T>{}));
    return with_inherited<T, base, all>();
  } else {
    return all{};
  }
}

template <class T>
constexpr auto find_entries() {
  if constexpr (has_class_list<T>) {
    return with_inherited<T, listing_of<T>, type_list<>>();
  } else {
    return decltype(entries_in(listing_of<T>{})){};
  }
}

// Every entry in the list of T's fields, skipped fields included.
template <class T>
using entries_of = decltype(find_entries<T>());

// A new `Asker` keeps the compiler from reusing an answer cached before the FERRY_DERIVED appeared.
template <class Base, class Asker = void>
concept has_derived_list =
    std::is_polymorphic_v<Base> && requires { ferry_derived(tag<Base>{}, tag<Asker>{}); };
template <class Base, class Asker = void>
using derived_of = decltype(ferry_derived(tag<Base>{}, tag<Asker>{}));

template <class T, class... Listed>
constexpr std::uint32_t position_among(type_list<Listed...>) {
  std::uint32_t place = 0;
  (void)((std::is_same_v<T, Listed> || (++place, false)) || ...);
  return place;
}

// A type's tag avoids the compiler's name for it, which differs between host and device compilers.
// Instances of one template differ by their position in the nearest FERRY_DERIVED.
template <class T>
constexpr std::uintptr_t find_type_tag() {
  std::uint32_t sum = sizeof(T) << 12;
  if constexpr (has_class_list<T>) sum += listing_of<T>::name_hash;
  if constexpr (requires(const T* x) { ferry_siblings(x); })
    sum += position_among<T>(decltype(ferry_siblings(std::declval<const T*>())){});
  return sum * 2U + 1U;
}
template <class T>
inline constexpr std::uintptr_t type_tag = find_type_tag<T>();

template <class Base, class Derived>
struct checked_derived {
  static_assert(std::is_polymorphic_v<Base> && std::is_convertible_v<Derived*, Base*>,
                "ferry: FERRY_DERIVED needs a base with a virtual function, and then classes that "
                "derive from it publicly.");
  static_assert(std::is_final_v<Derived>,
                "ferry: FERRY_DERIVED needs final classes, since only calls on those need no "
                "virtual table. Declare this one final.");
};
// The `requires` keeps clang from reporting this constant as a second error.
template <class Base, class... Derived>
inline constexpr bool checks_derived =
    requires { requires(0 + ... + sizeof(checked_derived<Base, Derived>)) > 0; } || true;

}  // namespace ferry::detail

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_DETAIL_CLASS_LIST(Owner, Name, ...)                                 \
  auto ferry_list = FERRY_DETAIL_LIST(__VA_ARGS__);                               \
  return ::ferry::detail::class_list<Owner, ::ferry::detail::hash_of_name(#Name), \
                                     decltype(ferry_list)> {}

/// Sends `Name`, a class or class template with public fields, to kernels as itself. It goes after
/// the definition, in the same namespace, and lists every field as FERRY_STRUCT does.
#define FERRY_CLASS(Name, ...)                                                            \
  FERRY_DETAIL_LIST_BEGIN                                                                 \
  FERRY_DETAIL_FIELDS_OF(Name) { FERRY_DETAIL_CLASS_LIST(FerryType, Name, __VA_ARGS__); } \
  FERRY_DETAIL_LIST_END                                                                   \
  static_assert(true)

/// FERRY_CLASS for private fields. It goes anywhere inside the class; derived classes inherit it.
#define FERRY_MEMBERS(Name, ...)                                                        \
  FERRY_DETAIL_LIST_BEGIN                                                               \
  template <class FerryType>                                                            \
  static constexpr auto ferry_members() {                                               \
    FERRY_DETAIL_CLASS_LIST(Name, Name, __VA_ARGS__);                                   \
  }                                                                                     \
  FERRY_DETAIL_LIST_END                                                                 \
  template <std::size_t>                                                                \
  friend struct ::ferry::detail::with_members;                                          \
  template <class FerryType = Name>                                                     \
  friend constexpr auto ferry_fields(::ferry::detail::tag<Name>) {                      \
    return Name::template ferry_members<FerryType>();                                   \
  }                                                                                     \
  template <class FerryHeir, class FerryType,                                           \
            class = std::enable_if_t<!std::is_same_v<FerryHeir, Name>>>                 \
  friend constexpr auto ferry_base_fields(const Name*, ::ferry::detail::tag<FerryHeir>, \
                                          ::ferry::detail::tag<FerryType>) {            \
    return Name::template ferry_members<FerryType>();                                   \
  }                                                                                     \
  static_assert(true)

/// Lets pointers to `Base` travel, and `ferry::visit` follow them. It goes in Base's namespace,
/// after all the final classes that they may point to. Each of those has a FERRY_CLASS or
/// FERRY_MEMBERS.
#define FERRY_DERIVED(Base, ...)                                                              \
  template <class FerryAsker>                                                                 \
  constexpr ::ferry::detail::type_list<__VA_ARGS__> ferry_derived(::ferry::detail::tag<Base>, \
                                                                  FerryAsker) {               \
    return {};                                                                                \
  }                                                                                           \
  template <class = void>                                                                     \
  constexpr ::ferry::detail::type_list<__VA_ARGS__> ferry_siblings(const Base*) {             \
    return {};                                                                                \
  }                                                                                           \
  static_assert(::ferry::detail::checks_derived<Base, __VA_ARGS__>)
// NOLINTEND(bugprone-macro-parentheses)
