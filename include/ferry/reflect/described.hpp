// One field of a FERRY_STRUCT or FERRY_CLASS: derives its type, accessors and offset from its name.
#pragma once

#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/types/meta.hpp>
#include <ferry/reflect/aggregate.hpp>
#include <string_view>
#include <type_traits>

namespace ferry::detail {

// FERRY_STRUCT makes one generic lambda per field, because a lambda is the only template that may
// be declared inside a function. `ask` selects what a call of that lambda returns.
enum class ask { name, type, label, slot, get, put, address, place };

template <ask Question, class T = void>
struct question {
  static constexpr ask is = Question;
  using type = T;
};

struct field_place {
  std::size_t offset;
  std::size_t alignment;
};

// The type of a listed name that is private, misspelt or no field.
struct unreachable_field {};
inline unreachable_field no_field_to_reach;

template <class T, class Answers>
struct described_field {
  using type = typename decltype(Answers{}(question<ask::type, T>{}))::type;
  static constexpr bool named = true;
  static constexpr bool bit_field =
      !std::is_reference_v<decltype(Answers{}(question<ask::get>{}, std::declval<T&>()))>;

  // A struct whose one field has this name.
  template <class Value>
  using slot = typename decltype(Answers{}(question<ask::slot, Value>{}))::type;

  static constexpr auto label() { return Answers{}(question<ask::label, T>{}); }
  // A pointer to member, a plain pointer if static, or nullptr for a bit-field or a reference.
  static constexpr auto address() { return Answers{}(question<ask::address, T>{}); }
  static constexpr field_place place() { return Answers{}(question<ask::place, T>{}); }
  static constexpr std::string_view name() { return Answers{}(question<ask::name>{}); }

  // `object` is a T, or inherits this field's slot. A bit-field is returned by value.
  template <class Object>
  [[gnu::always_inline]] static constexpr decltype(auto) get(Object& object) {
    return Answers{}(question<ask::get>{}, object);
  }

  template <class Object, class Value>
  static constexpr void put(Object& object, const Value& value) {
    Answers{}(question<ask::put>{}, object, value);
  }
};

}  // namespace ferry::detail

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression)
#define FERRY_DETAIL_FIELD(field)                                                             \
  []<class FerryAsk>(FerryAsk, [[maybe_unused]] auto&... ferry_arguments) -> decltype(auto) { \
    using ferry_subject [[maybe_unused]] = typename FerryAsk::type;                           \
    if constexpr (FerryAsk::is == ::ferry::detail::ask::name) {                               \
      return +#field;                                                                         \
    } else if constexpr (FerryAsk::is == ::ferry::detail::ask::type) {                        \
      if constexpr (requires { std::declval<ferry_subject&>().field; }) {                     \
        return ::ferry::detail::tag<decltype(std::declval<ferry_subject&>().field)>{};        \
      } else {                                                                                \
        return ::ferry::detail::tag<::ferry::detail::unreachable_field>{};                    \
      }                                                                                       \
    } else if constexpr (FerryAsk::is == ::ferry::detail::ask::get) {                         \
      auto& ferry_object = (ferry_arguments, ...);                                            \
      if constexpr (requires { sizeof(ferry_object.field); }) {                               \
        return (ferry_object.field);                                                          \
      } else if constexpr (requires { ferry_object.field; }) {                                \
        return ferry_object.field;                                                            \
      } else {                                                                                \
        return (::ferry::detail::no_field_to_reach);                                          \
      }                                                                                       \
    } else if constexpr (FerryAsk::is == ::ferry::detail::ask::slot) {                        \
      struct ferry_slot {                                                                     \
        ferry_subject field;                                                                  \
      };                                                                                      \
      return ::ferry::detail::tag<ferry_slot>{};                                              \
    } else if constexpr (FerryAsk::is == ::ferry::detail::ask::put) {                         \
      ::ferry::detail::member_at<0>(ferry_arguments...).field =                               \
          ::ferry::detail::member_at<1>(ferry_arguments...);                                  \
    } else if constexpr (FerryAsk::is == ::ferry::detail::ask::place) {                       \
      return ::ferry::detail::field_place{__builtin_offsetof(ferry_subject, field),           \
                                          __alignof__(std::declval<ferry_subject&>().field)}; \
    } else if constexpr (requires { &ferry_subject::field; }) {                               \
      if constexpr (FerryAsk::is == ::ferry::detail::ask::address) {                          \
        return &ferry_subject::field;                                                         \
      } else {                                                                                \
        return ::ferry::detail::in<&ferry_subject::field>{};                                  \
      }                                                                                       \
    } else if constexpr (FerryAsk::is == ::ferry::detail::ask::address) {                     \
      return nullptr;                                                                         \
    } else {                                                                                  \
      struct field##_field {};                                                                \
      return field##_field{};                                                                 \
    }                                                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression)
