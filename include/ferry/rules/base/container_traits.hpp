// The extension point for a type that its user cannot edit.
#pragma once

#include <ferry/rules/base/rule.hpp>
#include <type_traits>

namespace ferry {

/// Specialise this, before the type's first use with Ferry, to teach Ferry another library's type.
///
/// For a container:
/// - `static auto borrow(T& x)` gives x's storage with no copy, and must not change x: a
///   `std::span` or `ferry::view` of host memory, a `ferry::array` (see `wrap`), or a struct of
///   these and of plain values. Kernels, `adapt` and messages see that in T's place.
/// - `static T build(auto parts)`, optional, makes a T from the same with a `std::vector` or a
///   `tensor` in place of each span or view. `to_host` needs it, and so does a `copy` that changes
///   a shape. T must then be default constructible and assignable.
/// - `static constexpr bool is_handle = true`, optional, says that the elements outlive a temporary
///   T, so that writing to them is not lost.
///
/// For a value that holds no pointer and may be copied bytewise, though it is not trivially
/// copyable: `static constexpr bool is_plain = true`, and nothing else.
template <class T>
struct container_traits {};

namespace detail {

template <class T>
concept declared_plain = requires { requires container_traits<T>::is_plain; };

template <class T>
concept lends_storage = requires(T& x) { container_traits<T>::borrow(x); };

template <class T>
concept has_traits = declared_plain<T> || lends_storage<T>;

// memory/forms/foreign.hpp defines this rule, as it needs views.
template <class T>
struct foreign_rule;

template <has_traits T>
struct rule<T> : std::conditional_t<declared_plain<T>, leaf_rule, foreign_rule<T>> {};

}  // namespace detail
}  // namespace ferry
