// std::visit without a table of host functions.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>
#include <variant>

// NOLINTBEGIN: the names are the compiler's and the library's.
namespace ferry::detail::device_library {

// For several variants, or more than 11 alternatives, the library calls through a table of host
// functions. visit_table takes its place, and reaches the same functions by comparing indices.
template <class Result, class Visitor, class... Variant>
struct visit_table {
  using entry = std::__detail::__variant::_Multi_array<Result (*)(Visitor, Variant...)>;

  // The library's own visits, as for == and assignment, also take a variant with no value.
  static constexpr bool takes_valueless =
      std::is_same_v<Result, std::__detail::__variant::__variant_cookie> ||
      std::is_same_v<Result, std::__detail::__variant::__variant_idx_cookie>;

  template <std::size_t Candidate, std::size_t... Found>
  static constexpr decltype(auto) search(Visitor visitor, Variant... variant) {
    constexpr std::size_t position = sizeof...(Found);
    if constexpr (position == sizeof...(Variant)) {
      return std::__detail::__variant::__gen_vtable_impl<
          entry, std::index_sequence<Found...>>::__visit_invoke(static_cast<Visitor>(visitor),
                                                                static_cast<Variant>(variant)...);
    } else {
      constexpr std::size_t counts[] = {std::variant_size_v<std::remove_reference_t<Variant>>...};
      if constexpr (Candidate == counts[position]) {
        return search<0, Found..., std::variant_npos>(static_cast<Visitor>(visitor),
                                                      static_cast<Variant>(variant)...);
      } else {
        if constexpr (Candidate + 1 < counts[position] || takes_valueless) {
          const std::size_t held[] = {variant.index()...};
          if (held[position] != Candidate) {
            return search<Candidate + 1, Found...>(static_cast<Visitor>(visitor),
                                                   static_cast<Variant>(variant)...);
          }
        }
        return search<0, Found..., Candidate>(static_cast<Visitor>(visitor),
                                              static_cast<Variant>(variant)...);
      }
    }
  }

  // The library asks for a pointer to a function, and calls it.
  struct pointer {
    constexpr pointer operator*() const { return {}; }
    constexpr decltype(auto) operator()(Visitor visitor, Variant... variant) const {
      return search<0>(static_cast<Visitor>(visitor), static_cast<Variant>(variant)...);
    }
  };

  template <class... Index>
  static constexpr pointer _M_access(Index...) {
    return {};
  }
};

}  // namespace ferry::detail::device_library

#if _GLIBCXX_RELEASE >= 12
template <class Result, class Visitor, class... Variant>
struct std::__detail::__variant::__gen_vtable<Result, Visitor&&, Variant...> {
  static constexpr ferry::detail::device_library::visit_table<Result, Visitor&&, Variant...>
      _S_vtable{};
};
#endif
// NOLINTEND
