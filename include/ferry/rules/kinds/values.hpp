// The rules for standard types that hold their parts by value.
#pragma once

#include <array>
#include <complex>
#include <ferry/core/types/complex.hpp>
#include <ferry/rules/kinds/structs.hpp>
#include <optional>
#include <tuple>
#include <utility>
#include <variant>

namespace ferry::detail {

template <class T>
struct rule<std::complex<T>>
    : std::conditional_t<is_plain<T>, leaf_rule, refused_rule<long_double>> {};

template <class Part, std::size_t Size>
struct fixed_rule : product_shape {
  static constexpr std::size_t size = Size;
  using parts = type_list<Part>;
};

template <class Part, std::size_t Size>
struct rule<Part[Size]> : fixed_rule<Part, Size> {
  template <class Form, class Self>
  using rebind = part_form_t<Form, Self, Part>[Size];
};

template <class Part, std::size_t Size>
struct rule<std::array<Part, Size>> : fixed_rule<Part, Size> {
  template <class Form, class Self>
  using rebind = std::array<const_like<Part, part_form_t<Form, Self, Part>>, Size>;

  template <class Result, class F>
  static Result rebuild(const std::array<Part, Size>& x, const F& f) {
    if constexpr (Size > 16 && std::is_default_constructible_v<typename Result::value_type>) {
      Result result{};
      for (std::size_t i = 0; i < Size; ++i) f.template into<Part>(result[i], x[i]);
      return result;
    } else {
      return [&]<std::size_t... I>(std::index_sequence<I...>) {
        return Result{{f(tag<Part>{}, x[I])...}};
      }(std::make_index_sequence<Size>{});
    }
  }
};

template <std::size_t I>
struct element {};

template <std::size_t I, class Part>
struct tuple_field {
  using type = Part;
  static constexpr bool bit_field = false;
  static constexpr char digits[]{char('0' + I / 100), char('0' + I / 10 % 10), char('0' + I % 10)};

  static constexpr element<I> label() { return {}; }
  static constexpr std::string_view name() {
    return std::string_view(digits, 3).substr(I < 10 ? 2 : I < 100 ? 1 : 0);
  }
  template <class Tuple>
  static constexpr auto& get(Tuple& tuple) {
    return std::get<I>(tuple);
  }
};

template <class... Part, std::size_t... I>
type_list<tuple_field<I, Part>...> list_tuple_fields(std::index_sequence<I...>);

template <template <class...> class Tuple, class... Part>
struct tuple_rule
    : product_rule<decltype(list_tuple_fields<Part...>(std::index_sequence_for<Part...>{}))> {
  template <class Form, class Self>
  using rebind = Tuple<const_like<Part, part_form_t<Form, Self, Part>>...>;
};

template <class First, class Second>
struct rule<std::pair<First, Second>> : tuple_rule<std::pair, First, Second> {};

template <class... Part>
struct rule<std::tuple<Part...>> : tuple_rule<std::tuple, Part...> {};

// A form with a member template `optional` chooses the type that takes std::optional's place.
template <class Form, class Part>
constexpr auto find_optional() {
  if constexpr (requires { typename Form::template optional<Part>; }) {
    return tag<typename Form::template optional<Part>>{};
  } else {
    return tag<std::optional<Part>>{};
  }
}

template <class Part>
struct optional_rule : sum_shape {
  static constexpr bool may_be_empty = true;
  using parts = type_list<Part>;

  static std::size_t index(const auto& x) { return x.has_value() ? 0 : no_part; }
  template <std::size_t, class Self>
  static auto& get(Self& x) {
    return *x;
  }
  template <std::size_t, class Self, class... Argument>
  static auto& emplace(Self& x, Argument&&... argument) {
    return x.emplace(std::forward<Argument>(argument)...);
  }

  template <class Form, class Self>
  using rebind =
      typename decltype(find_optional<Form,
                                      const_like<Part, part_form_t<Form, Self, Part>>>())::type;

  template <class Result, class F>
  static Result rebuild(const std::optional<Part>& x, const F& f) {
    return x.has_value() ? Result(std::in_place, f(tag<Part>{}, *x)) : Result();
  }
};

template <class Part>
struct rule<std::optional<Part>> : optional_rule<Part> {};

// Calls f(index_constant<index>{}) if `index` is that of a part of the sum T.
template <class T, class F>
void with_part(std::size_t index, const F& f) {
  for_each_index<rule_of<T>::parts::size>([&](auto i) {
    if (index == i) f(i);
  });
}

template <class T>
std::size_t index_of(const T& x) {
  const std::size_t index = rule_of<T>::index(x);
  if (rule_of<T>::may_be_empty || index != no_part) return index;
  throw error("a std::variant has lost its value to an exception");
}

template <class... Part>
struct rule<std::variant<Part...>> : sum_shape {
  static constexpr bool may_be_empty = false;
  using parts = type_list<Part...>;

  static std::size_t index(const std::variant<Part...>& x) { return x.index(); }
  template <std::size_t I, class Self>
  static auto& get(Self& x) {
    return *std::get_if<I>(&x);
  }
  template <std::size_t I, class... Argument>
  static auto& emplace(std::variant<Part...>& x, Argument&&... argument) {
    return x.template emplace<I>(std::forward<Argument>(argument)...);
  }

  template <class Form, class Self>
  using rebind = std::variant<const_like<Part, part_form_t<Form, Self, Part>>...>;

  template <class Result, class F>
  static Result rebuild(const std::variant<Part...>& x, const F& f) {
    std::optional<Result> result;
    with_part<std::variant<Part...>>(index_of(x), [&](auto i) {
      result.emplace(std::in_place_index<i.value>,
                     f(tag<type_at<i.value, parts>>{}, *std::get_if<i.value>(&x)));
    });
    return *std::move(result);
  }
};

}  // namespace ferry::detail
