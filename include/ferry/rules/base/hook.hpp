// Finds a class's ferry_adapt friend.
#pragma once

#include <type_traits>
#include <utility>

namespace ferry::detail::hook_lookup {

// Calling the user's function would instantiate its body. This overload is better for the first
// argument and worse for the second, so the call is ambiguous exactly where the user has written a
// ferry_adapt for T itself.
struct adaptor {};
template <class T>
void ferry_adapt(adaptor&& to, const volatile T& x);

template <class T>
concept has_hook = std::is_class_v<T> && !requires(const T& x) { ferry_adapt(adaptor{}, x); };

}  // namespace ferry::detail::hook_lookup
