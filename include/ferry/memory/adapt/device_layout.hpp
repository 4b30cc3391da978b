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

// Matches every type but scalars and aggregates of scalars, on whose layout all compilers agree.
struct needs_layout_check {
  template <class T>
  static constexpr bool holds() {
    if constexpr (std::is_class_v<T> && std::is_aggregate_v<T> && !std::is_empty_v<T>) {
      return initialiser_count<T> == 0 || any_member<T, needs_layout_check>();
    } else {
      return !std::is_scalar_v<T>;
    }
  }
};

// The types directly inside T. A plain aggregate's fields count too, where they can be listed.
template <class T>
auto inner_types() {
  if constexpr (has_fields<T>) {
    return typename opening_rule<T>::parts{};
  } else {
    return typename rule_of<T>::parts{};
  }
}

// Lists the types to measure. Inner ones come first, as their mismatch causes one in outer types.
template <class T, class... Enclosing>
struct layouts_to_verify {
  template <class... Part>
  static auto among(type_list<Part...>) {
    if constexpr (is_indirect<T>) {
      return (type_list<>{} + ... +
              layouts_to_verify<std::remove_cv_t<Part>, T, Enclosing...>::list());
    } else {
      // T is measured if it has an empty member, or members that cannot be seen.
      constexpr bool may_differ =
          sizeof...(Part) == 0 || is_opaque_proxy<T> || (std::is_empty_v<Part> || ...);
      using own = std::conditional_t<may_differ, type_list<T>, type_list<>>;
      return (layouts_to_verify<std::remove_cv_t<Part>, Enclosing...>::list() + ... + own{});
    }
  }

  static auto list() {
    if constexpr (std::is_scalar_v<T> || std::is_empty_v<T> ||
                  (std::is_same_v<T, Enclosing> || ...)) {
      return type_list<>{};
    } else if constexpr (!needs_layout_check::holds<std::conditional_t<is_leaf<T>, T, void>>()) {
      return type_list<>{};
    } else {
      return among(inner_types<T>());
    }
  }
};

// The measuring kernel is named after this type. The types inside T may be private or unnamed,
// which a kernel's name does not allow.
template <class T>
struct measured_types {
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

// Only a driver whose compiler has the layout bug declares `measures_layouts`.
template <class Backend>
concept measures_layouts = driver<Backend>::measures_layouts;

// T is in the form that a kernel receives. It is measured once, and most types not at all.
template <class T, class Backend>
void verify_layout([[maybe_unused]] const Backend& backend) {
  if constexpr (measures_layouts<Backend>) {
    using measured = measured_types<std::remove_cv_t<T>>;
    if constexpr (measured::types::size > 0) {
      [[maybe_unused]] static const bool verified = compare_layouts(
          typename measured::types{}, driver<Backend>{backend}.template device_sizes<measured>());
    }
  }
}

}  // namespace ferry::detail
