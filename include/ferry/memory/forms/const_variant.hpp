// A nested element has two types of one layout: one with writable views inside, and its const
// variant with read-only ones. Host code may use both at once, through an array and a const
// reference to it, so the compiler must know that they can be the same object.
#pragma once

#include <ferry/core/backend/access.hpp>
#include <ferry/core/compiler/aliasing.hpp>
#include <ferry/rules/kinds/structs.hpp>
#include <type_traits>

namespace ferry::detail {

// Whether each number in T is reached through the same struct in both variants, as a mirror's slots
// and a view's address are. That is not so in a pair, say, or a user's template of views, and a
// const field cannot be made `completed`.
template <class T>
constexpr bool variants_share_structs() {
  if constexpr (is_plain<T> || is_indirect<T> || keeps_own_type<T>) {
    return true;
  } else if constexpr (is_mirror<T> || is_fixed_array<T>) {
    return []<class... Part>(type_list<Part...>) {
      return ((is_plain<Part> || (!std::is_const_v<Part> && variants_share_structs<Part>())) &&
              ...);
    }(typename rule_of<T>::parts{});
  } else {
    return false;
  }
}

struct unshared_variant_check {
  static constexpr bool needs_no_path = true;
  template <class T>
  static constexpr bool enters = !is_plain<T> && !keeps_own_type<T>;

  template <class T, class... Path>
  static constexpr auto violations() {
    return std::conditional_t<variants_share_structs<T>(), type_list<>, type_list<T>>{};
  }
};

// If some number, at any depth, is reached through different structs, clang assumes that the two
// variants never alias. A const array then gives the host the writable variant, as const.
template <class Writable, class ReadOnly>
using host_const_variant =
    std::conditional_t<violations_in<unshared_variant_check, Writable>::size == 0, ReadOnly,
                       const Writable>;

// Host code gets every pointer to elements from here.
template <class T>
[[gnu::always_inline]] FERRY_FN constexpr T* as_elements(void* address) {
  if constexpr (!variants_share_structs<std::remove_const_t<T>>()) compiler_barrier();
  return static_cast<T*>(address);
}

template <class T>
class host_pointer {
 public:
  host_pointer() = default;
  FERRY_FN constexpr host_pointer(T* address) : address_(address) {}

  [[gnu::always_inline]] FERRY_FN constexpr operator T*() const {
    return as_elements<T>(address_.get());
  }

 private:
  untyped_address address_;
};

// How a view holds its address. Off the host a plain pointer is enough: only kernels use those
// elements, and a kernel must not write what it also holds as const.
template <class T, class Access>
using view_pointer = std::conditional_t<std::is_same_v<Access, host_access>,
                                        typename completed<host_pointer<T>>::type, T*>;

}  // namespace ferry::detail
