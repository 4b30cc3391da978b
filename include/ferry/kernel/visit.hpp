// Calls a function with what variants hold, on every back end.
#pragma once

#include <cstddef>
#include <ferry/kernel/dispatch.hpp>
#include <ferry/memory/forms/forms.hpp>
#include <type_traits>
#include <variant>

namespace ferry {
namespace detail {

// Argument-dependent lookup finds this for a type that is built of views or mirrors. Asking for the
// rule of each type that any code visits could settle it before its FERRY_STRUCT.
template <class T>
void built_of_views(const T*);

}  // namespace detail

// This namespace is outside `detail`, so that ordinary lookup does not find built_of_views.
namespace detail_lookup {
template <class T>
concept may_hold_views = requires(const T* x) { built_of_views(x); };
}  // namespace detail_lookup

namespace detail {

template <class T>
concept differs_in_kernels =
    detail_lookup::may_hold_views<T> && (is_mirror<T> || has_any<T, fact::viewing>);

// A class that derives from a variant is visited as that variant.
template <class... Part>
std::variant<Part...> variant_base(const std::variant<Part...>&);

template <class T>
using variant_base_t = decltype(detail::variant_base(std::declval<T>()));

template <class T>
concept variant_like = requires { typename variant_base_t<T>; };

template <std::size_t I, class Variant>
FERRY_FN constexpr decltype(auto) alternative(Variant&& variant) {
  auto& held = *std::get_if<I>(__builtin_addressof(variant));
  if constexpr (std::is_lvalue_reference_v<Variant>) {
    return held;
  } else {
    return static_cast<std::remove_reference_t<decltype(held)>&&>(held);
  }
}

FERRY_DETAIL_REASON(
    overload_for_host_type,
    "the visitor has an overload for this alternative's host type, which a kernel "
    "would pass over, since it sees a view or a mirror. Give the struct FERRY_CLASS, "
    "or take ferry::view_t<T, Backend> or auto.");

// Only an overload that is no template takes an argument in braces.
template <class F, class Wanted, class... Before, class... After>
constexpr bool has_overload_for(type_list<Before...>, type_list<After...>) {
  return requires {
    std::declval<F>()(std::declval<Before>()..., {std::declval<Wanted&>()},
                      std::declval<After>()...);
  };
}

template <class F, class... Before>
constexpr auto missed_overloads(type_list<Before...>, type_list<>) {
  return type_list<>{};
}

template <class F, class... Before, class First, class... After>
constexpr auto missed_overloads(type_list<Before...> before, type_list<First, After...>) {
  using seen = std::remove_cvref_t<First>;
  using later = decltype(missed_overloads<F>(type_list<Before..., First>{}, type_list<After...>{}));
  if constexpr (differs_in_kernels<seen>) {
    using host = host_t<seen>;
    using text = std::conditional_t<std::is_same_v<host, std::vector<char>>, std::string, host>;
    using after = type_list<After...>;
    constexpr bool lost = (has_overload_for<F, host>(decltype(before){}, after{}) ||
                           has_overload_for<F, text>(decltype(before){}, after{})) &&
                          !has_overload_for<F, seen>(decltype(before){}, after{});
    return violation_if<lost, overload_for_host_type, host>{} + later{};
  } else {
    return later{};
  }
}

// The arguments are `Left` variants, then the alternatives found so far. Each step replaces the
// first variant with its alternative, at the back. There is no table of functions, which a GPU
// compiler would refuse or miscompile.
template <std::size_t Left, std::size_t Candidate = 0, class F, class First, class... Rest>
FERRY_FN constexpr decltype(auto) visit_in_turn(F&& f, First&& first, Rest&&... rest) {
  if constexpr (Left == 0) {
    (void)allowed<decltype(missed_overloads<F>(type_list<>{}, type_list<First, Rest...>{}))>();
    return static_cast<F&&>(f)(static_cast<First&&>(first), static_cast<Rest&&>(rest)...);
  } else {
    using base = variant_base_t<First>;
    const std::size_t held = static_cast<const base&>(first).index();
    if constexpr (Candidate + 1 < std::variant_size_v<base>) {
      if (held != Candidate) {
        return detail::visit_in_turn<Left, Candidate + 1>(
            static_cast<F&&>(f), static_cast<First&&>(first), static_cast<Rest&&>(rest)...);
      }
    } else if (held != Candidate) {
      raise_fault("visit is given a variant that has lost its value to an exception");
    }
    return detail::visit_in_turn<Left - 1>(
        static_cast<F&&>(f), static_cast<Rest&&>(rest)...,
        detail::alternative<Candidate>(static_cast<First&&>(first)));
  }
}

template <class F, class... Chosen>
constexpr auto missed_overloads_in(type_list<Chosen...> chosen, type_list<>) {
  return missed_overloads<F>(type_list<>{}, decltype(chosen){});
}

// The violations of the first combination of the variants' alternatives that has any.
template <class F, class... Chosen, class... Part, class... Rest>
constexpr auto missed_overloads_in(type_list<Chosen...>,
                                   type_list<std::variant<Part...>, Rest...>) {
  using all =
      decltype((type_list<>{} + ... +
                missed_overloads_in<F>(type_list<Chosen..., Part&>{}, type_list<Rest...>{})));
  if constexpr (all::size == 0) {
    return all{};
  } else {
    return type_list<type_at<0, all>>{};
  }
}

// This concept is never true. Testing it is a compile error if a kernel would miss an overload.
template <class F, class... Variant>
concept is_refused_visitor = (variant_like<Variant> && ...) &&
                             (detail_lookup::may_hold_views<variant_base_t<Variant>> || ...) &&
                             (!allowed<decltype(missed_overloads_in<F>(
                                  type_list<>{}, type_list<variant_base_t<Variant>...>{}))>()) &&
                             never<F>;

// Argument-dependent lookup does not follow the using-directive below, so an unqualified
// `visit(f, v)` still means std::visit when `v` holds one of Ferry's types.
namespace visiting {

/// Returns `f(alternative...)` for what the variants hold, as `std::visit` does, in a kernel or on
/// the host. `f` returns one type for all of them. A variant with no value is a `kernel_fault`.
template <class F, class... Variant>
  requires(sizeof...(Variant) > 0 && (variant_like<Variant> && ...))
FERRY_FN constexpr decltype(auto) visit(F&& f, Variant&&... variant) {
  return detail::visit_in_turn<sizeof...(Variant)>(static_cast<F&&>(f),
                                                   static_cast<Variant&&>(variant)...);
}

/// The same for one variant, which comes first.
template <variant_like Variant, class F>
  requires(!variant_like<F>)
FERRY_FN constexpr decltype(auto) visit(Variant&& variant, F&& f) {
  return detail::visit_in_turn<1>(static_cast<F&&>(f), static_cast<Variant&&>(variant));
}

}  // namespace visiting
}  // namespace detail

using namespace detail::visiting;

}  // namespace ferry

// These overloads are never chosen. Overload resolution tests their constraints, which is how
// std::visit comes to refuse the visitors that ferry::visit refuses.
namespace std {  // NOLINT(cert-dcl58-cpp)

template <class F, class... Variant>
  requires ferry::detail::is_refused_visitor<F, Variant...>
void visit(F&&, Variant&&...) = delete;

template <class Result, class F, class... Variant>
  requires ferry::detail::is_refused_visitor<F, Variant...>
void visit(F&&, Variant&&...) = delete;

}  // namespace std
