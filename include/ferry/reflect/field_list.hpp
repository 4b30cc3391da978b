// FERRY_STRUCT, and the list of fields that it shares with FERRY_CLASS.
#pragma once

#include <cstddef>
#include <ferry/core/types/index.hpp>
#include <ferry/reflect/described.hpp>
#include <span>
#include <string_view>
#include <type_traits>

namespace ferry::detail {

enum class listed_as { skipped, sized, jagged };

// The source text of a `sized` field's count, or of a `jagged` field's rows and lengths.
struct count_texts {
  std::string_view count{};
  std::string_view lengths{};
};

// `Texts` is a function that returns the count_texts.
template <listed_as How, class Answers, class Texts>
struct marked {};
template <listed_as How, class Answers, class Texts = count_texts>
constexpr marked<How, Answers, Texts> mark(Answers, Texts = {}) {
  return {};
}

// The range that a pointer and its count stand for. rules/kinds/counted.hpp specialises it.
template <listed_as How, class Pointer>
struct counted_type;
struct host_copy_cursor;
template <class Field, class T>
typename Field::type read_counted(const T& x, const host_copy_cursor* cursor);

template <class Declared>
struct skipped_field : Declared {
  using declared = Declared;
  static constexpr bool skipped = true;
};

// Takes a count's numbers by value. A reference to a `static const int` would need its definition.
template <class Use>
struct numbers_by_value {
  const Use& use;

  void operator()(index_t count) const { use(count); }
  template <class Lengths>
    requires std::is_scalar_v<Lengths>
  void operator()(index_t rows, Lengths lengths) const {
    use(rows, lengths);
  }
  template <class Lengths>
    requires std::is_class_v<Lengths>
  void operator()(index_t rows, const Lengths& lengths) const {
    use(rows, lengths);
  }
};

// A `computed` field is not stored as its `type`: `get` makes one that refers to the stored field.
template <class T, class Declared, listed_as How, class Counts, class Texts>
struct counted_field : Declared {
  using declared = Declared;
  using type = typename counted_type<How, std::remove_const_t<typename Declared::type>>::type;
  static constexpr bool computed = true;
  static constexpr listed_as how = How;
  static constexpr count_texts texts() { return Texts{}(); }

  // Calls use(count), or use(rows, lengths).
  template <class Use>
  static void with_counts(const T& x, const Use& use) {
    Counts{}(tag<Declared>{}, x, numbers_by_value<Use>{use});
  }

  template <class Object>
  static constexpr decltype(auto) get(Object& object) {
    if constexpr (std::is_base_of_v<T, std::remove_const_t<Object>>) {
      return read_counted<counted_field, T>(object, nullptr);
    } else {
      return Declared::get(object);
    }
  }
};

template <class Field>
concept is_skipped = Field::skipped;
template <class Field>
concept is_computed = Field::computed;
template <class Field>
concept is_counted = is_computed<Field> && requires { Field::how; };

template <class Field>
struct as_declared : tag<Field> {};
template <class Field>
  requires is_skipped<Field> || is_counted<Field>
struct as_declared<Field> : tag<typename Field::declared> {};
template <class Field>
using declared_t = typename as_declared<Field>::type;

template <class T, class Counts, class Answers>
struct listed_field : tag<described_field<T, Answers>> {};
template <class T, class Counts, class Answers>
struct listed_field<T, Counts, marked<listed_as::skipped, Answers, count_texts>>
    : tag<skipped_field<described_field<T, Answers>>> {};
template <class T, class Counts, listed_as How, class Answers, class Texts>
  requires(How != listed_as::skipped)
struct listed_field<T, Counts, marked<How, Answers, Texts>>
    : tag<counted_field<T, described_field<T, Answers>, How, Counts, Texts>> {};

// A list with a `skip`, `sized` or `jagged` entry. Any other is a type_list, which compiles faster.
template <class... Field>
struct marked_list {};

template <class T, class Counts, class... Answers>
constexpr auto list_described(Counts, Answers...) {
  if constexpr ((std::is_aggregate_v<Answers> || ...)) {
    return marked_list<typename listed_field<T, Counts, Answers>::type...>{};
  } else {
    return type_list<described_field<T, Answers>...>{};
  }
}

// Only one of these overloads is viable, depending on whether Name is a class or a template.
template <class Name>
std::true_type is_or_instantiates(tag<Name>);
template <template <class...> class Name, class... Args>
std::true_type is_or_instantiates(tag<Name<Args...>>);

// ferry_fields is found by argument-dependent lookup in T's namespace.
template <class T>
concept has_field_list = std::is_class_v<T> && requires { ferry_fields(tag<T>{}); };

template <class T>
using listing_of = decltype(ferry_fields(tag<T>{}));

}  // namespace ferry::detail

// NOLINTBEGIN(bugprone-macro-parentheses)
// Each entry becomes (kind, field, counts...). Only `skip`, `sized` and `jagged` paste into the
// name of a macro, whose result then displaces the default from the second argument.
#define FERRY_DETAIL_ENTRY_skip(field) ~, (1, field, )
#define FERRY_DETAIL_ENTRY_sized(field, count) ~, (2, field, count)
#define FERRY_DETAIL_ENTRY_jagged(field, rows, lengths) ~, (3, field, rows, lengths)
#define FERRY_DETAIL_SECOND(first, second, ...) second
#define FERRY_DETAIL_SECOND_OF(...) FERRY_DETAIL_SECOND(__VA_ARGS__)
#define FERRY_DETAIL_ENTRY(entry) \
  FERRY_DETAIL_SECOND_OF(FERRY_DETAIL_ENTRY_##entry, (0, entry, ), ~)

// A macro cannot call itself, so the list is first turned into (a)(b)(c) by rescanning, which is
// cheap for so few tokens, and two macros then take turns along that sequence.
#define FERRY_DETAIL_SCAN_4(...) \
  FERRY_DETAIL_SCAN(FERRY_DETAIL_SCAN(FERRY_DETAIL_SCAN(FERRY_DETAIL_SCAN(__VA_ARGS__))))
#define FERRY_DETAIL_SCAN_16(...) \
  FERRY_DETAIL_SCAN_4(FERRY_DETAIL_SCAN_4(FERRY_DETAIL_SCAN_4(FERRY_DETAIL_SCAN_4(__VA_ARGS__))))
#define FERRY_DETAIL_SCAN_64(...) \
  FERRY_DETAIL_SCAN_16(           \
      FERRY_DETAIL_SCAN_16(FERRY_DETAIL_SCAN_16(FERRY_DETAIL_SCAN_16(__VA_ARGS__))))
#define FERRY_DETAIL_SCAN(...) __VA_ARGS__
#define FERRY_DETAIL_PARENTHESES ()
#define FERRY_DETAIL_SEQUENCE_AGAIN() FERRY_DETAIL_SEQUENCE
#define FERRY_DETAIL_SEQUENCE(first, ...) \
  FERRY_DETAIL_ENTRY(first)               \
  __VA_OPT__(FERRY_DETAIL_SEQUENCE_AGAIN FERRY_DETAIL_PARENTHESES(__VA_ARGS__))
#define FERRY_DETAIL_PASTE_END(...) __VA_ARGS__##_END
#define FERRY_DETAIL_END(...) FERRY_DETAIL_PASTE_END(__VA_ARGS__)

#define FERRY_DETAIL_MARKED(how, ...) \
  , ::ferry::detail::mark<::ferry::detail::listed_as::how>(__VA_ARGS__)
#define FERRY_DETAIL_TEXTS(...) [] { return ::ferry::detail::count_texts{__VA_ARGS__}; }
#define FERRY_DETAIL_LIST_0(field, ...) , FERRY_DETAIL_FIELD(field)
#define FERRY_DETAIL_LIST_1(field, ...) FERRY_DETAIL_MARKED(skipped, FERRY_DETAIL_FIELD(field))
#define FERRY_DETAIL_LIST_2(field, ...) \
  FERRY_DETAIL_MARKED(sized, FERRY_DETAIL_FIELD(field), FERRY_DETAIL_TEXTS(#__VA_ARGS__))
#define FERRY_DETAIL_LIST_3(field, rows, ...) \
  FERRY_DETAIL_MARKED(jagged, FERRY_DETAIL_FIELD(field), FERRY_DETAIL_TEXTS(#rows, #__VA_ARGS__))
#define FERRY_DETAIL_LIST_ODD(kind, ...) \
  FERRY_DETAIL_LIST_##kind(__VA_ARGS__) FERRY_DETAIL_LIST_EVEN
#define FERRY_DETAIL_LIST_EVEN(kind, ...) \
  FERRY_DETAIL_LIST_##kind(__VA_ARGS__) FERRY_DETAIL_LIST_ODD
#define FERRY_DETAIL_LIST_ODD_END
#define FERRY_DETAIL_LIST_EVEN_END

// Declares a local for each field that is not skipped, so that a count's expression can name it.
#define FERRY_DETAIL_BIND_0(field) [[maybe_unused]] const auto& field = ferry_object.field;
#define FERRY_DETAIL_BIND_1(field)
#define FERRY_DETAIL_BIND_2(field) FERRY_DETAIL_BIND_0(field)
#define FERRY_DETAIL_BIND_3(field) FERRY_DETAIL_BIND_0(field)
#define FERRY_DETAIL_BIND_ODD(kind, field, ...) \
  FERRY_DETAIL_BIND_##kind(field) FERRY_DETAIL_BIND_EVEN
#define FERRY_DETAIL_BIND_EVEN(kind, field, ...) \
  FERRY_DETAIL_BIND_##kind(field) FERRY_DETAIL_BIND_ODD
#define FERRY_DETAIL_BIND_ODD_END
#define FERRY_DETAIL_BIND_EVEN_END

#define FERRY_DETAIL_COUNT_0(...)
#define FERRY_DETAIL_COUNT_1(...)
#define FERRY_DETAIL_COUNT_2(field, ...) \
  if constexpr (FerryField::name() == #field) ferry_use(static_cast<::ferry::index_t>(__VA_ARGS__));
#define FERRY_DETAIL_COUNT_3(field, rows, ...) \
  if constexpr (FerryField::name() == #field)  \
    ferry_use(static_cast<::ferry::index_t>(rows), __VA_ARGS__);
#define FERRY_DETAIL_COUNT_ODD(kind, ...) \
  FERRY_DETAIL_COUNT_##kind(__VA_ARGS__) FERRY_DETAIL_COUNT_EVEN
#define FERRY_DETAIL_COUNT_EVEN(kind, ...) \
  FERRY_DETAIL_COUNT_##kind(__VA_ARGS__) FERRY_DETAIL_COUNT_ODD
#define FERRY_DETAIL_COUNT_ODD_END
#define FERRY_DETAIL_COUNT_EVEN_END

#define FERRY_DETAIL_LIST_OF(sequence)                                \
  ::ferry::detail::list_described<FerryType>(                         \
      []<class FerryField>(::ferry::detail::tag<FerryField>,          \
                           [[maybe_unused]] const auto& ferry_object, \
                           [[maybe_unused]] const auto& ferry_use) {  \
        FERRY_DETAIL_END(FERRY_DETAIL_BIND_ODD sequence)              \
        FERRY_DETAIL_END(FERRY_DETAIL_COUNT_ODD sequence)             \
      } FERRY_DETAIL_END(FERRY_DETAIL_LIST_ODD sequence))
#define FERRY_DETAIL_LIST(...)     \
  FERRY_DETAIL_LIST_OF(__VA_OPT__( \
      FERRY_DETAIL_SCAN_64(FERRY_DETAIL_SCAN_64(FERRY_DETAIL_SEQUENCE(__VA_ARGS__, )))))

// A template with value parameters cannot be passed on, so it is recognised by its injected name,
// and deduction then tells it from a class derived from it.
#define FERRY_DETAIL_FIELDS_OF(Name)                                                         \
  template <class FerryType>                                                                 \
    requires(requires(::ferry::detail::tag<FerryType> ferry_tag) {                           \
      ::ferry::detail::is_or_instantiates<Name>(ferry_tag);                                  \
    } || (requires { sizeof(struct FerryType::Name); } &&                                    \
          std::is_same_v<decltype(Name(::ferry::detail::prvalue<FerryType>())), FerryType>)) \
  constexpr auto ferry_fields(::ferry::detail::tag<FerryType>)

/// Lets kernels use the fields of `Name`, a struct or a class template, by name. It goes after the
/// definition, in the same namespace. An aggregate must list every field, inherited ones too. An
/// entry may also be `skip(field)`, `sized(pointer, count)` or `jagged(pointer, rows, lengths)`.
#define FERRY_STRUCT(Name, ...)                                           \
  FERRY_DETAIL_LIST_BEGIN                                                 \
  FERRY_DETAIL_FIELDS_OF(Name) { return FERRY_DETAIL_LIST(__VA_ARGS__); } \
  FERRY_DETAIL_LIST_END                                                   \
  static_assert(true)
// NOLINTEND(bugprone-macro-parentheses)
