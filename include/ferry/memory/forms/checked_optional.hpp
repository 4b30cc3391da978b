// What the checked back end's kernels receive in place of a std::optional.
#pragma once

#include <ferry/rules/kinds/values.hpp>
#include <optional>
#include <type_traits>
#include <utility>

namespace ferry::detail {

// The bytes and the interface of a std::optional, with a check before each use of the value. It
// does not derive from one, as the standard comparisons would then take it for a value.
template <class T, class Access>
class checked_optional {
 public:
  using value_type = T;

  checked_optional() = default;
  // NOLINTBEGIN(bugprone-forwarding-reference-overload): the constraint keeps it from copies
  template <class U = std::remove_const_t<T>>
    requires(!is_instance<std::remove_cvref_t<U>, detail::checked_optional> &&
             std::is_convertible_v<U, std::optional<T>>)
  constexpr checked_optional(U&& value) : inner_(std::forward<U>(value)) {}
  // NOLINTEND(bugprone-forwarding-reference-overload)
  template <class U>
  constexpr checked_optional(std::in_place_t, U&& value)
      : inner_(std::in_place, std::forward<U>(value)) {}
  constexpr checked_optional& operator=(std::nullopt_t) { return reset(), *this; }

  constexpr operator const std::optional<T>&() const { return inner_; }
  constexpr operator std::optional<T>&() { return inner_; }
  constexpr explicit operator bool() const { return has_value(); }
  constexpr bool has_value() const { return inner_.has_value(); }

  constexpr T& value() { return check(), *inner_; }
  constexpr const T& value() const { return check(), *inner_; }
  constexpr T& operator*() { return value(); }
  constexpr const T& operator*() const { return value(); }
  constexpr T* operator->() { return &value(); }
  constexpr const T* operator->() const { return &value(); }

  template <class U = T>
  constexpr T value_or(U&& other) const {
    return inner_.value_or(std::forward<U>(other));
  }
  template <class... Argument>
  constexpr T& emplace(Argument&&... argument) {
    return inner_.emplace(std::forward<Argument>(argument)...);
  }
  constexpr void reset() { inner_.reset(); }
  constexpr void swap(checked_optional& other) { inner_.swap(other.inner_); }

 private:
  constexpr void check() const {
    Access::check_present(this, has_value(), "an empty optional is dereferenced");
  }

  std::optional<T> inner_;
};

template <class T, class Access>
constexpr const std::optional<T>& unchecked(const checked_optional<T, Access>& x) {
  return x;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_DETAIL_COMPARE_OPTIONALS(op)                                                      \
  template <class T, class U, class Access>                                                     \
  constexpr bool operator op(const checked_optional<T, Access>& a,                              \
                             const checked_optional<U, Access>& b) {                            \
    return unchecked(a) op unchecked(b);                                                        \
  }                                                                                             \
  template <class T, class U, class Access>                                                     \
  constexpr bool operator op(const checked_optional<T, Access>& a, const std::optional<U>& b) { \
    return unchecked(a) op b;                                                                   \
  }                                                                                             \
  template <class T, class U, class Access>                                                     \
  constexpr bool operator op(const std::optional<U>& a, const checked_optional<T, Access>& b) { \
    return a op unchecked(b);                                                                   \
  }                                                                                             \
  template <class T, class U, class Access>                                                     \
  constexpr bool operator op(const checked_optional<T, Access>& a, const U& b) {                \
    return unchecked(a) op b;                                                                   \
  }                                                                                             \
  template <class T, class U, class Access>                                                     \
  constexpr bool operator op(const U& a, const checked_optional<T, Access>& b) {                \
    return a op unchecked(b);                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

FERRY_DETAIL_COMPARE_OPTIONALS(==)
FERRY_DETAIL_COMPARE_OPTIONALS(!=)
FERRY_DETAIL_COMPARE_OPTIONALS(<)
FERRY_DETAIL_COMPARE_OPTIONALS(<=)
FERRY_DETAIL_COMPARE_OPTIONALS(>)
FERRY_DETAIL_COMPARE_OPTIONALS(>=)

template <class T, class Access>
struct rule<checked_optional<T, Access>> : optional_rule<T> {};

}  // namespace ferry::detail
