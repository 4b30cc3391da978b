// Refuses a type that the device's compiler lays out differently from the host's. nvcc 12.9
// and 13.0 do that to a class that ends in an empty [[no_unique_address]] member, and as `sizeof`
// gives the host's size on both sides, only running device code can tell.
#pragma once

#include <ferry/core/backend/backend.hpp>
#include <ferry/core/types/errors.hpp>
#include <ferry/core/types/text.hpp>
#include <ferry/rules/kinds/structs.hpp>
#include <type_traits>

namespace ferry::detail {

template <class T>
constexpr bool is_surely_sound();

template <class T>
struct doubtful_inside {
  template <class U>
  static constexpr bool holds = [] {
    if constexpr (std::is_same_v<std::remove_cvref_t<U>, T>) {
      return false;
    } else {
      return !is_surely_sound<std::remove_cvref_t<U>>();
    }
  }();
};

// Scalars, and aggregates of nothing else.
template <class T>
constexpr bool is_surely_sound() {
  if constexpr (std::is_class_v<T> && std::is_aggregate_v<T> && !std::is_empty_v<T>) {
    return initialiser_count<T> > 0 && !has_member_that<doubtful_inside<T>, T>;
  } else {
    return std::is_scalar_v<T>;
  }
}

// The types directly inside T, those of a plain aggregate too where they can be listed.
template <class T>
auto inner_types() {
  if constexpr (has_fields<T>) {
    return typename opening_rule<T>::parts{};
  } else {
    return typename rule_of<T>::parts{};
  }
}

// It has an empty member, or members that cannot be seen.
template <class T, class... Part>
constexpr bool may_differ_in_layout(type_list<Part...>) {
  if constexpr (is_indirect<T>) {
    return false;
  } else {
    return sizeof...(Part) == 0 || is_sealed<T> || (std::is_empty_v<Part> || ...);
  }
}

// The inner types come first, since a mislaid one disturbs those around it.
template <class T, class... Enclosing>
struct layouts_to_verify {
  template <class... Part>
  static auto among(type_list<Part...> parts) {
    using own =
        std::conditional_t<may_differ_in_layout<T>(decltype(parts){}), type_list<T>, type_list<>>;
    if constexpr (is_indirect<T>) {
      return (own{} + ... + layouts_to_verify<std::remove_cv_t<Part>, T, Enclosing...>::list());
    } else {
      return (layouts_to_verify<std::remove_cv_t<Part>, Enclosing...>::list() + ... + own{});
    }
  }

  static auto list() {
    if constexpr (std::is_scalar_v<T> || std::is_empty_v<T> ||
                  (std::is_same_v<T, Enclosing> || ...)) {
      return type_list<>{};
    } else if constexpr (is_surely_sound<std::conditional_t<is_leaf<T>, T, void>>()) {
      return type_list<>{};
    } else {
      return among(inner_types<T>());
    }
  }
};

// Named after T alone: the types inside may be private or unnamed, which a kernel's name may not
// be.
template <class T>
struct layout_survey {
  using types = decltype(layouts_to_verify<T>::list());
};

[[noreturn]] FERRY_DETAIL_RARE inline void refuse_layout(std::string_view type, std::size_t on_host,
                                                         std::size_t on_device) {
  const char* const cause =
      ", as nvcc does if a class ends in an empty [[no_unique_address]] member. Declare that "
      "member first";
  throw invalid_launch(
      join({type, " has ", on_host, " bytes on the host, but this GPU's compiler gives it ",
            on_device, cause}));
}

template <class... T, class Sizes>
bool compare_layouts(type_list<T...>, const Sizes& on_device) {
  std::size_t i = 0;
  ((sizeof(T) == on_device[i] ? void(++i) : refuse_layout(type_name<T>(), sizeof(T), on_device[i])),
   ...);
  return true;
}

// Only a driver whose compiler has the fault does.
template <class Backend>
concept measures_layouts = driver<Backend>::measures_layouts;

// T is in the form that a kernel receives. It is measured once, and most types not at all.
template <class T, class Backend>
void verify_layout([[maybe_unused]] const Backend& backend) {
  if constexpr (measures_layouts<Backend>) {
    using survey = layout_survey<std::remove_cv_t<T>>;
    if constexpr (survey::types::size > 0) {
      [[maybe_unused]] static const bool verified = compare_layouts(
          typename survey::types{}, driver<Backend>{backend}.template device_sizes<survey>());
    }
  }
}

}  // namespace ferry::detail
