// The fields of an aggregate that has no FERRY_STRUCT, from structured bindings.
#pragma once

#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/types/meta.hpp>
#include <ferry/reflect/bindings.hpp>
#include <ferry/reflect/probe.hpp>
#include <string_view>
#include <type_traits>

FERRY_DETAIL_UNDEFINED_OBJECTS_BEGIN
namespace ferry::detail {

struct list_member_types {
  template <class... Member>
  constexpr type_list<Member...> operator()(Member&...) const {
    return {};
  }
};

template <class T>
inline constexpr std::size_t member_count = count_members<T>();

template <class T>
using member_types =
    decltype(with_members<member_count<T>>::call(std::declval<T&>(), list_member_types{}));

// A sample object, never defined. The address of one of its members prints with the member's name.
template <class T>
extern T a;

// The sample for a compiler that wants a definition. Its T is never constructed or read.
template <class T>
union unconstructed_sample {
  constexpr unconstructed_sample() : nothing() {}
  constexpr ~unconstructed_sample() {}

  char nothing;
  T object;
};
template <class T>
inline unconstructed_sample<T> an;

template <class T>
constexpr T& sample_object() {
  if constexpr (defines_sample_objects) {
    return an<T>.object;
  } else {
    return a<T>;
  }
}

struct touch_members {
  template <class... Member>
  constexpr bool operator()(const Member&...) const {
    return true;
  }
};

// Passing on a bit-field or a reference reads it, which is no constant expression for the sample.
template <class T>
concept has_only_addressable_members = requires {
  typename std::bool_constant<with_members<member_count<T>>::call(sample_object<T>(),
                                                                  touch_members{})>;
};

template <class T>
concept found_by_binding = std::is_aggregate_v<T> && std::is_class_v<T> && !has_base<T> &&
                           (has_countable_initialisers<T> || std::is_empty_v<T>) &&
                           (member_count<T> <= max_fields) && has_only_addressable_members<T>;

template <std::size_t>
struct ignored_argument {
  template <class T>
  constexpr ignored_argument(const T&) {}
};

template <class Before>
struct pick_member;
template <std::size_t... Before>
struct pick_member<std::index_sequence<Before...>> {
  template <class Member, class... After>
  constexpr Member& operator()(ignored_argument<Before>..., Member& member, After&...) const {
    return member;
  }
};

template <std::size_t I, class... Member>
constexpr auto& member_at(Member&... members) {
  return pick_member<std::make_index_sequence<I>>{}(members...);
}

template <std::size_t I, class T>
constexpr auto& member_of(T& object) {
  return with_members<member_count<std::remove_const_t<T>>>::call(
      object, pick_member<std::make_index_sequence<I>>{});
}

// clang takes the address of a subobject as a template argument only inside a struct.
template <class T>
struct address {
  T* of;
};

// A field, as compile errors show it.
template <auto Address>
struct in {};

// Deducing T sheds a typedef, for which nvcc would print a cast and an offset in place of the name.
template <class T>
constexpr address<T> address_from(T* pointer) {
  return {pointer};
}

template <class T, std::size_t I>
constexpr auto address_of_member() {
  return detail::address_from(&member_of<I>(sample_object<T>()));
}

template <auto Address>
constexpr std::string_view signature_at() {
  return __PRETTY_FUNCTION__;
}

struct name_sample {
  int ferry_sample;
};

// Cuts off what follows the name in a known signature, then reads one identifier backwards.
constexpr std::string_view name_in_signature(std::string_view text, std::string_view known) {
  constexpr std::string_view sample = "ferry_sample";
  const std::string_view ending = known.substr(known.rfind(sample) + sample.size());
  const std::size_t last = text.rfind(ending);
  return text.substr(0, last).substr(text.find_last_of(".:>", last - 1) + 1);
}

template <std::size_t I, class Value>
struct unnamed_slot {
  Value ferry_value;
};

template <std::size_t I, class Value>
constexpr Value& value_in(unnamed_slot<I, Value>& slot) {
  return slot.ferry_value;
}
template <std::size_t I, class Value>
constexpr const Value& value_in(const unnamed_slot<I, Value>& slot) {
  return slot.ferry_value;
}

template <class T, std::size_t I>
struct member_field {
  using type = type_at<I, member_types<T>>;
  static constexpr bool named = false;
  static constexpr bool bit_field = false;

  template <class Value>
  using slot = unnamed_slot<I, Value>;

  static constexpr auto label() { return in<address_of_member<T, I>()>{}; }

  static constexpr std::string_view name() {
    return name_in_signature(signature_at<address_of_member<T, I>()>(),
                             signature_at<address_of_member<name_sample, 0>()>());
  }

  // `object` is a T, or inherits this field's slot.
  template <class Object>
  static constexpr auto& get(Object& object) {
    if constexpr (std::is_same_v<std::remove_const_t<Object>, T>) {
      return member_of<I>(object);
    } else {
      return value_in<I>(object);
    }
  }
};

template <class T, std::size_t... I>
type_list<member_field<T, I>...> list_member_fields(std::index_sequence<I...>);

template <class T>
using member_fields = decltype(list_member_fields<T>(std::make_index_sequence<member_count<T>>{}));

}  // namespace ferry::detail
FERRY_DETAIL_UNDEFINED_OBJECTS_END
