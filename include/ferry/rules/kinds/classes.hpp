// The rules for a FERRY_CLASS and for the base of a FERRY_DERIVED, and what such a class may hold.
#pragma once

#include <ferry/core/backend/virtual_tables.hpp>
#include <ferry/rules/kinds/counted.hpp>
#include <ferry/rules/kinds/pointers.hpp>
#include <ferry/rules/kinds/values.hpp>
#include <type_traits>

namespace ferry::detail {

template <class T>
struct class_rule : struct_rule<T> {
  static constexpr bool own_class = true;
  // A T may be the base of another object. fact::sharing makes expect_whole_objects check that.
  static constexpr bool may_be_sliced = std::is_polymorphic_v<T> && !std::is_final_v<T>;
  static constexpr unsigned facts() {
    return struct_rule<T>::facts() | fact::class_inside | (may_be_sliced ? fact::sharing : 0U);
  }
};

// The position of x's dynamic type in the list, or the list's length. x may be an object image.
template <class... Derived, class Base>
FERRY_FN std::size_t real_position(type_list<Derived...>, const Base& x) {
  const std::uintptr_t word = first_word(__builtin_addressof(x));
  FERRY_DETAIL_ON_HOST(if (word % 2 == 0) return find_real_type<Derived...>(x);)
  std::size_t place = 0;
  (void)((word == type_tag<Derived> || (++place, false)) || ...);
  return place;
}

[[noreturn]] FERRY_DETAIL_RARE inline void throw_unlisted_class(std::string_view field,
                                                                std::string_view base,
                                                                const char* real) {
  throw error(join({field.empty() ? "a pointer" : field, " points to an object of the class ", real,
                    ", which FERRY_DERIVED(", base, ", ...) does not list. Add it there"}));
}

// The first base with virtual functions starts where its object does, and no second one is allowed.
template <class Base, class... Derived>
struct base_rule<Base, type_list<Derived...>> : sum_shape {
  static constexpr bool own_class = true;
  static constexpr bool may_be_empty = false;
  using parts = type_list<Derived...>;
  // fact::sharing makes expect_whole_objects check the object, and name the field in its error.
  static constexpr unsigned facts() { return fact::class_inside | fact::sharing; }

  static bool is_listed(const Base& x) { return real_position(parts{}, x) < parts::size; }
  static const char* real_name(const Base& x) {
    return first_word(__builtin_addressof(x)) % 2 == 0 ? real_type(x).name() : "that a kernel made";
  }
  static std::size_t index(const Base& x) {
    const std::size_t place = real_position(parts{}, x);
    if (place == parts::size) throw_unlisted_class("", type_name<Base>(), real_name(x));
    return place;
  }
  template <std::size_t I, class Self>
  static auto& get(Self& x) {
    return static_cast<const_like<Self, type_at<I, parts>>&>(x);
  }
};

// Wraps any type in a FERRY_CLASS, so that it keeps its type as a class's selected field must.
template <class T>
struct itself {
  T value;
};
FERRY_CLASS(itself, value);

template <class T>
using whole_t = std::conditional_t<keeps_own_type<T> && !std::is_array_v<T>, T, itself<T>>;

template <class T>
FERRY_FN constexpr auto& inside_whole(T& x) {
  if constexpr (is_instance<std::remove_const_t<T>, itself>) {
    return x.value;
  } else {
    return x;
  }
}

// A raw pointer in a message: a place in one of the objects or ranges that have been read.
struct stored_raw_pointer {
  const void* referent;
  std::size_t referent_bytes;  // as the host lays it out
  std::size_t offset;
};
template <>
struct rule<stored_raw_pointer> : refused_rule<raw_pointer> {
  static constexpr unsigned facts() { return fact::has_raw_pointer | fact::viewing; }
};

// The containers that an object image can hold. memory/inspect/library_layout.hpp lays them out.
template <class T>
inline constexpr bool fits_in_image = requires { rule_of<T>::storage_of; } ||
                                      is_instance<T, owned_elements> || is_instance<T, jagged_rows>;
template <class Element, class Allocator>
inline constexpr bool fits_in_image<std::vector<Element, Allocator>> =
    std::is_empty_v<Allocator> && !std::is_same_v<Element, bool>;
template <class Char, class Traits, class Allocator>
inline constexpr bool fits_in_image<std::basic_string<Char, Traits, Allocator>> =
    std::is_empty_v<Allocator>;
template <class Char, class Traits>
inline constexpr bool fits_in_image<std::basic_string_view<Char, Traits>> = true;
template <class Element, std::size_t Extent>
inline constexpr bool fits_in_image<std::span<Element, Extent>> = true;
template <class Element, class Deleter>
inline constexpr bool fits_in_image<std::unique_ptr<Element, Deleter>> = std::is_empty_v<Deleter>;
template <class Element>
inline constexpr bool fits_in_image<std::shared_ptr<Element>> = true;

FERRY_DETAIL_REASON(
    unsupported_container,
    "a FERRY_CLASS cannot hold this. Its containers are std::vector (not of bool), "
    "string, span, string_view, unique_ptr, shared_ptr and ferry::tensor, with "
    "allocators and deleters that have no state. Use one, or list it as skip(field).");
FERRY_DETAIL_REASON(
    handle_in_class,
    "a FERRY_CLASS or FERRY_MEMBERS cannot hold a ferry::array or another handle. Hold a "
    "std::vector: once it is sent, ferry::select gives it as an array, and ferry::resize<\"name\"> "
    "allocates it. Or pass the array to the kernel as an argument of its own.");
FERRY_DETAIL_REASON(base_by_value,
                    "the base of a FERRY_DERIVED travels only behind a pointer to one object.");
FERRY_DETAIL_REASON(one_tag_twice,
                    "Ferry cannot tell two classes of this FERRY_DERIVED apart. Rename one.");

template <class... Derived>
constexpr bool tags_differ(type_list<Derived...>) {
  const auto count_of = [](std::uintptr_t tag) { return (int{type_tag<Derived> == tag} + ...); };
  return ((count_of(type_tag<Derived>) == 1) && ...);
}

// The Check (see search.hpp) for what a FERRY_CLASS cannot hold.
struct image_check {
  template <class T>
  static constexpr bool enters = !is_plain<T>;

  template <class T, class... Path>
  static constexpr auto violations() {
    if constexpr (is_raw_pointer<T>) {
      return type_list<>{};
    } else if constexpr (is_plain<T> || is_refused<T>) {
      return refusal_check::violations<T, Path...>();
    } else if constexpr (is_handle<T>) {
      return violation_if<true, handle_in_class, T, Path...>{};
    } else if constexpr (is_proxy<T> || (is_range<T> && !fits_in_image<T>)) {
      return violation_if<true, unsupported_container, T, Path...>{};
    } else if constexpr (is_sequence<T>) {
      return violation_if<is_base_class<element_of<T>>, base_by_value, T, Path...>{};
    } else if constexpr (is_base_class<T>) {
      return violation_if<!tags_differ(typename rule_of<T>::parts{}), one_tag_twice, T, Path...>{};
    } else {
      return unlisted_violations<T, !std::is_aggregate_v<T>, Path...>();
    }
  }
};

}  // namespace ferry::detail
