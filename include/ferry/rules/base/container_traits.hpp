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
///   T, so that writing to them is not lost. Without it, a temporary T is read-only in a kernel.
///
/// `borrow` runs at every launch that is given the container, and may throw. Ferry itself makes the
/// elements of a const T read-only. `adapt` copies borrowed host memory, and shares an array that
/// is already on its back end. Kernels write the elements but never the plain values, not even
/// under `inout`. An aggregate template in the result keeps its member functions in kernels.
///
/// `copy` writes in place if the shapes and the plain values agree. Otherwise it calls `build`, or
/// throws `shape_mismatch` if there is none. `build` should throw that for parts that make no T.
///
/// `to_host` of an adapted FERRY_STRUCT rebuilds a host container, and gives a `std::vector` or a
/// `tensor` for one whose memory is on a back end. A bare adapted container does not remember its
/// origin, so use `copy(x, adapted)`. Give the algorithms `view_of(x)` or `adapt(backend, x)`.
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
