// Atomic operations for kernels.
//
// The target is an ordinary 32- or 64-bit integer, float or double: an element, a field, or local
// memory. Each operation is indivisible, and orders no other access.
#pragma once

#include <array>
#include <complex>
#include <ferry/backends/kernel_support.hpp>
#include <ferry/core/types/complex.hpp>
#include <ferry/core/types/meta.hpp>
#include <type_traits>

namespace ferry {
namespace detail {

template <class T>
inline constexpr bool is_atomic_number =
    std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

// The type of the numbers that make up a complex number or an array. Anything else is itself.
template <class T>
struct number_type : tag<T> {};
template <class T>
using number_in = typename number_type<T>::type;
template <class T>
struct number_type<complex<T>> : tag<T> {};
template <class T>
struct number_type<std::complex<T>> : tag<T> {};
template <class T, std::size_t Size>
struct number_type<std::array<T, Size>> : tag<number_in<T>> {};

template <class T>
concept has_several_numbers = !std::is_same_v<number_in<T>, T>;

template <class T>
FERRY_FN auto* numbers_of(T& x) {
  return reinterpret_cast<const_like<T, number_in<std::remove_const_t<T>>>*>(&x);
}

template <class T>
class summand;

// A type that atomic_add updates in one step. Complex numbers, arrays and summands have overloads.
template <class T>
concept is_one_target = !has_several_numbers<T> && !is_instance<std::remove_const_t<T>, summand>;

// Callers go on only if this is true, so that a misuse gives one error.
template <class T, bool Writes = true>
FERRY_FN constexpr bool check_atomic_target() {
  static_assert(is_atomic_number<T>,
                "ferry: atomics work on 32- and 64-bit integers, float and double.");
  static_assert(!Writes || !std::is_const_v<T>,
                "ferry: an atomic's target is read-only. Pass a scalar with ferry::inout(x) or in "
                "a ferry::box, and an array without const.");
  return is_atomic_number<T> && (!Writes || !std::is_const_v<T>);
}

template <atomic_op Op, class T>
FERRY_FN std::remove_const_t<T> checked_atomic_update(T& target, std::remove_const_t<T> value) {
  constexpr bool on_bits =
      Op == atomic_op::bit_and || Op == atomic_op::bit_or || Op == atomic_op::bit_xor;
  static_assert(!on_bits || std::is_integral_v<T>,
                "ferry: atomic_and, atomic_or and atomic_xor need an integer.");
  if constexpr (check_atomic_target<T>()) {
    return atomic_update<Op>(&target, value);
  } else {
    return value;
  }
}

template <atomic_op Op, class T>
FERRY_FN void update_each_number(T& target, const T& value) {
  for (std::size_t i = 0; i < sizeof(T) / sizeof(number_in<T>); ++i)
    checked_atomic_update<Op>(numbers_of(target)[i], numbers_of(value)[i]);
}

}  // namespace detail

/// Adds, and returns the old value. Integers wrap around.
template <detail::is_one_target T>
FERRY_FN std::remove_const_t<T> atomic_add(T& target, std::remove_const_t<T> value) {
  return detail::checked_atomic_update<detail::atomic_op::add>(target, value);
}

/// Subtracts, and returns the old value. Integers wrap around.
template <detail::is_one_target T>
FERRY_FN std::remove_const_t<T> atomic_sub(T& target, std::remove_const_t<T> value) {
  return detail::checked_atomic_update<detail::atomic_op::subtract>(target, value);
}

/// For a complex number, or a `std::array` of numbers: adds to each of its numbers in a step of its
/// own, and so returns nothing.
template <detail::has_several_numbers T>
FERRY_FN void atomic_add(T& target, const std::type_identity_t<T>& value) {
  detail::update_each_number<detail::atomic_op::add>(target, value);
}

/// Subtracts from each number of a complex number or a `std::array`, and returns nothing.
template <detail::has_several_numbers T>
FERRY_FN void atomic_sub(T& target, const std::type_identity_t<T>& value) {
  detail::update_each_number<detail::atomic_op::subtract>(target, value);
}

/// Stores `value` if it is less than the target, and returns the old value.
template <class T>
FERRY_FN std::remove_const_t<T> atomic_min(T& target, std::remove_const_t<T> value) {
  return detail::checked_atomic_update<detail::atomic_op::minimum>(target, value);
}

/// Stores `value` if it is greater than the target, and returns the old value.
template <class T>
FERRY_FN std::remove_const_t<T> atomic_max(T& target, std::remove_const_t<T> value) {
  return detail::checked_atomic_update<detail::atomic_op::maximum>(target, value);
}

/// `target &= value`. Returns the old value.
template <class T>
FERRY_FN std::remove_const_t<T> atomic_and(T& target, std::remove_const_t<T> value) {
  return detail::checked_atomic_update<detail::atomic_op::bit_and>(target, value);
}

/// `target |= value`. Returns the old value.
template <class T>
FERRY_FN std::remove_const_t<T> atomic_or(T& target, std::remove_const_t<T> value) {
  return detail::checked_atomic_update<detail::atomic_op::bit_or>(target, value);
}

/// `target ^= value`. Returns the old value.
template <class T>
FERRY_FN std::remove_const_t<T> atomic_xor(T& target, std::remove_const_t<T> value) {
  return detail::checked_atomic_update<detail::atomic_op::bit_xor>(target, value);
}

/// Stores `value`, and returns the old value.
template <class T>
FERRY_FN std::remove_const_t<T> atomic_exchange(T& target, std::remove_const_t<T> value) {
  return detail::checked_atomic_update<detail::atomic_op::exchange>(target, value);
}

/// Stores `desired` if the target has the bits of `expected`. Returns the old value either way.
template <class T>
FERRY_FN std::remove_const_t<T> atomic_cas(T& target, std::remove_const_t<T> expected,
                                           std::remove_const_t<T> desired) {
  if constexpr (detail::check_atomic_target<T>()) {
    detail::observe_atomic(&target, true);
    return detail::relaxed_compare_swap(&target, expected, desired);
  } else {
    return expected;
  }
}

/// Reads a value that other items may be changing with atomics.
template <class T>
FERRY_FN T atomic_load(const T& target) {
  if constexpr (detail::check_atomic_target<T, false>()) {
    detail::observe_atomic(&target, false);
    return detail::relaxed_load(&target);
  } else {
    return target;
  }
}

/// Writes a value that other items may be using with atomics.
template <class T>
FERRY_FN void atomic_store(T& target, std::remove_const_t<T> value) {
  if constexpr (detail::check_atomic_target<T>()) {
    detail::observe_atomic(&target, true);
    detail::relaxed_store(&target, value);
  }
}

}  // namespace ferry
