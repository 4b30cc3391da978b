// Whether an aggregate template can hold a form's types itself, as Grid<view> does for
// Grid<vector>. It then keeps its member functions.
#pragma once

#include <ferry/reflect/instance.hpp>
#include <ferry/rules/base/map.hpp>
#include <ferry/rules/base/search.hpp>
#include <type_traits>

namespace ferry::detail {

// True if Argument is one of T, or a template argument of one at any depth.
template <class Argument, class... T>
constexpr bool mentioned_in(type_list<T...>) {
  return ((std::is_same_v<bare<T>, bare<Argument>> ||
           mentioned_in<Argument>(typename instance<bare<T>>::arguments{})) ||
          ...);
}

// True if all that is not plain in T comes, by value, from the template's arguments. Those are
// smaller types than the template's instance, so working out their forms cannot lead back to it.
template <class T, class... Argument>
constexpr bool comes_from_arguments(type_list<Argument...> arguments) {
  if constexpr (!complete_object<T>) {
    return true;
  } else if constexpr (is_plain<T> || (std::is_same_v<bare<T>, bare<Argument>> || ...)) {
    return true;
  } else if constexpr (is_indirect<bare<T>> || instance<bare<T>>::arguments::size == 0) {
    return false;
  } else {
    return []<class... Inner>(type_list<Inner...>) {
      return (comes_from_arguments<Inner>(decltype(arguments){}) && ...);
    }(typename instance<bare<T>>::arguments{});
  }
}

template <class Form, class Self, class Argument>
constexpr auto rebound_argument() {
  if constexpr (complete_object<Argument> && mentioned_in<Argument>(field_types<Self>{})) {
    return tag<const_like<Argument, part_form_t<Form, Self, Argument>>>{};
  } else {
    return tag<Argument>{};
  }
}

template <class Form, class Self, class... Argument>
auto rebound_instance(type_list<Argument...>) -> decltype(instance<std::remove_const_t<Self>>::with(
    type_list<typename decltype(rebound_argument<Form, Self, Argument>())::type...>{}));

template <class Form, class Self, class Old, class New>
inline constexpr bool field_fits = std::is_same_v<const New, const part_form_t<Form, Self, Old>> ||
                                   (!Form::converts && is_plain<Old> && std::is_same_v<Old, New>);

template <class Form, class Self, class... Old, class... New>
constexpr bool fields_fit(type_list<Old...>, type_list<New...>) {
  if constexpr (sizeof...(Old) == sizeof...(New)) {
    return (field_fits<Form, Self, Old, New> && ...);
  } else {
    return false;
  }
}

template <class Form, class T, class... Field>
constexpr bool worth_rebinding(type_list<Field...>) {
  using arguments = typename instance<T>::arguments;
  if constexpr (!std::is_aggregate_v<T> || arguments::size == 0 ||
                (has_marked_list<T> && !(Form::converts && has_class_list<T>))) {
    return false;
  } else if constexpr (Form::converts && !has_any<T, fact::recursive>) {
    return true;
  } else {
    return (comes_from_arguments<Field>(arguments{}) && ...);
  }
}

// Self's template with its arguments in the form, or void if that type cannot hold the fields.
template <class Form, class Self>
constexpr auto try_rebinding() {
  using arguments = typename instance<std::remove_const_t<Self>>::arguments;
  if constexpr (!worth_rebinding<Form, std::remove_const_t<Self>>(field_types<Self>{})) {
    return tag<void>{};
  } else if constexpr (!requires { rebound_instance<Form, Self>(arguments{}); }) {
    return tag<void>{};
  } else {
    using result = typename decltype(rebound_instance<Form, Self>(arguments{}))::type;
    if constexpr (!reflectable<result>) {
      return tag<void>{};
    } else {
      constexpr bool fits = fields_fit<Form, Self>(field_types<Self>{}, field_types<result>{});
      return tag<std::conditional_t<fits, result, void>>{};
    }
  }
}

}  // namespace ferry::detail
