// raw and visit for pointers: how a kernel reaches the objects behind a FERRY_CLASS's pointers.
#pragma once

#include <ferry/backends/kernel_support.hpp>
#include <ferry/memory/forms/pointer_view.hpp>
#include <ferry/memory/inspect/library_layout.hpp>
#include <memory>
#include <type_traits>

namespace ferry {

/// A pointer's address, as `get()` gives it, which nvcc cannot call in a kernel.
template <class T, class Deleter>
FERRY_FN auto* raw(const std::unique_ptr<T, Deleter>& pointer) {
  return detail::stored_address(pointer);
}
template <class T>
FERRY_FN auto* raw(const std::shared_ptr<T>& pointer) {
  return detail::stored_address(pointer);
}
template <class T, class Access, bool Shared>
FERRY_FN T* raw(const detail::pointer_view<T, Access, Shared>& pointer) {
  return pointer.get();
}
template <class T>
FERRY_FN T* raw(T* pointer) {
  return pointer;
}

namespace detail {

template <class Pointer>
using pointee_t = std::remove_pointer_t<decltype(ferry::raw(std::declval<const Pointer&>()))>;

template <class Base>
concept needs_dispatch = std::is_polymorphic_v<Base> && !std::is_final_v<Base>;

// The class that gives visit's result type. It is the first derived class, or the base inside a
// member function, where the FERRY_DERIVED is yet to come.
template <class Base, class F>
constexpr auto find_sample() {
  if constexpr (needs_dispatch<Base> && has_derived_list<std::remove_const_t<Base>, F>) {
    return tag<const_like<Base, type_at<0, derived_of<std::remove_const_t<Base>, F>>>>{};
  } else {
    return tag<Base>{};
  }
}

template <class Base, class F>
using visit_result =
    decltype(std::declval<F>()(std::declval<typename decltype(find_sample<Base, F>())::type&>()));

// A virtual table on the device would need the destructor, and so the fields' destructors, which
// may be host code.
template <class T, class... Field>
constexpr bool can_have_device_table(type_list<Field...>) {
  return !std::has_virtual_destructor_v<T> || (std::is_trivially_destructible_v<Field> && ...);
}

// A search (rules/base/search.hpp) for the pointers that may lead to another object of the
// hierarchy.
template <class Base>
struct leads_back_check {
  static constexpr bool needs_no_path = true;
  template <class T>
  static constexpr bool enters = !is_plain<T>;

  template <class T, class... Path>
  static constexpr auto violations() {
    using target = std::remove_cv_t<std::remove_pointer_t<T>>;
    return std::conditional_t<std::is_same_v<target, Base>, type_list<T>, type_list<>>{};
  }
};

template <class Base, class T>
inline constexpr bool leads_back =
    violations_in<leads_back_check<std::remove_const_t<Base>>, T>::size > 0;

template <class Base, class List>
inline constexpr int classes_that_lead_back = 0;
template <class Base, class... Derived>
inline constexpr int classes_that_lead_back<Base, type_list<Derived...>> =
    (int{leads_back<Base, Derived>} + ... + 0);

FERRY_DETAIL_HOST_TYPES_TOO
template <class Result, class Object, class F>
FERRY_FN Result call_with(Object& real, F&& f) {
  using type = std::remove_const_t<Object>;
  if constexpr (can_have_device_table<type>(typename rule_of<type>::parts{})) {
    detail::assume_class(__builtin_addressof(real));
  }
  return static_cast<F&&>(f)(real);
}

// A hot loop, and nvcc, inline along every path of calls that meets no function twice. Classes that
// visit each other have a factorial number of such paths, so each is called out of line, and
// inlines only as far as the next such call.
FERRY_DETAIL_HOST_TYPES_TOO
template <class Result, class Object, class F>
__attribute__((noinline, flatten)) FERRY_FN Result call_out_of_line(Object& real, F&& f) {
  return detail::call_with<Result>(real, static_cast<F&&>(f));
}

// Calls f as class number `place`, by a chain of tests: GPU compilers mishandle function tables.
// `Tangled` says that inlining would make too many paths.
FERRY_DETAIL_HOST_TYPES_TOO
template <class Result, bool Tangled, class First, class... Rest, class Base, class F>
FERRY_FN Result call_as(type_list<First, Rest...>, std::size_t place, Base& object, F&& f) {
  if constexpr (sizeof...(Rest) > 0) {
    if (place != 0) {
      return detail::call_as<Result, Tangled>(type_list<Rest...>{}, place - 1, object,
                                              static_cast<F&&>(f));
    }
  }
  auto& real = static_cast<const_like<Base, First>&>(object);
  if constexpr (Tangled && leads_back<Base, First>) {
    return detail::call_out_of_line<Result>(real, static_cast<F&&>(f));
  } else {
    return detail::call_with<Result>(real, static_cast<F&&>(f));
  }
}

namespace visiting {

/// Returns `f(object)` with the real type of what a raw or smart pointer points to, in a kernel or
/// on the host. A null pointer, or a class that FERRY_DERIVED does not list, is a `kernel_fault`.
// It is not constexpr, as it would then be instantiated at once, perhaps before the FERRY_DERIVED.
FERRY_DETAIL_HOST_TYPES_TOO
template <class Pointer, class F, class Base = pointee_t<Pointer>>
FERRY_FN visit_result<Base, F> visit(const Pointer& pointer, F&& f) {
  Base* object = ferry::raw(pointer);
  if (object == nullptr)
    object = &element_after_fault<Base>("visit is given a null pointer", nullptr, nullptr, true);
  if constexpr (!needs_dispatch<Base>) {
    return static_cast<F&&>(f)(*object);
  } else {
    static_assert(has_derived_list<std::remove_const_t<Base>, tag<F>>,
                  "ferry: visit needs a FERRY_DERIVED(Base, Derived...) for this base class, in "
                  "its namespace.");
    using all = derived_of<std::remove_const_t<Base>, tag<F>>;
    const std::size_t place = real_position(all{}, *detail::without_assumptions(object));
    if (place == all::size)
      raise_fault("visit is given an object whose class FERRY_DERIVED does not list");
    return detail::call_as<visit_result<Base, F>, (classes_that_lead_back<Base, all> > 2)>(
        all{}, place, *object, static_cast<F&&>(f));
  }
}

}  // namespace visiting
}  // namespace detail
}  // namespace ferry
