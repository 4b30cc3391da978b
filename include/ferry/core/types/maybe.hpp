// An optional value. Reductions use "none" as the identity, which a user's operator need not have.
#pragma once

#include <ferry/core/compiler/macros.hpp>
#include <new>

namespace ferry::detail {

// Unlike std::optional it can be assigned in device code, and is trivially copyable even when T is
// a std::pair.
template <class T>
struct maybe {
  alignas(T) unsigned char bytes[sizeof(T)] = {};
  unsigned char present = 0;  // not a bool, since after a fault it may be read unset

  maybe() = default;
  FERRY_FN explicit maybe(const T& given) : present(1) {
    ::new (static_cast<void*>(bytes)) T(given);
  }

  FERRY_FN const T& value() const {
    return *static_cast<const T*>(static_cast<const void*>(bytes));
  }
};

template <class Op>
struct combine_present {
  Op op;

  template <class T>
  FERRY_FN maybe<T> operator()(const maybe<T>& left, const maybe<T>& right) const {
    if (!left.present) return right;
    if (!right.present) return left;
    return maybe<T>(static_cast<T>(op(left.value(), right.value())));
  }
};

}  // namespace ferry::detail
