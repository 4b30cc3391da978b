// An algorithm moves rows that hold a FERRY_CLASS as bytes, since a copy of one would allocate.
#pragma once

#include <bit>
#include <ferry/memory/view_of/references.hpp>
#include <type_traits>

namespace ferry::detail {

template <class T>
struct row_bytes {
  alignas(T) unsigned char bytes[sizeof(T)];
};

template <class T>
struct rule<row_bytes<T>> : leaf_rule {
  static constexpr bool never_plain = true;
};

template <class View>
View with_rows_as_bytes(const View& rows) {
  return rows;
}
template <class T, int N, class Access>
  requires(has_any<T, fact::class_inside> && !is_plain<T> && !std::is_trivially_copyable_v<T>)
auto with_rows_as_bytes(const view<T, N, Access>& rows) {
  return std::bit_cast<view<const_like<T, row_bytes<std::remove_const_t<T>>>, N, Access>>(rows);
}

template <class View, int N>
auto with_rows_as_bytes(const strided<View, N>& rows) {
  return strided<decltype(with_rows_as_bytes(rows.storage)), N>{with_rows_as_bytes(rows.storage),
                                                                rows.bookkeeping};
}

template <class T>
FERRY_FN decltype(auto) row_as_object(T&& x) {
  if constexpr (is_instance<std::remove_cvref_t<T>, row_bytes>) {
    using object = type_at<0, typename instance<std::remove_cvref_t<T>>::arguments>;
    return *static_cast<const object*>(static_cast<const void*>(x.bytes));
  } else {
    return static_cast<T&&>(x);
  }
}

template <class F>
struct function_of_objects {
  F function;

  FERRY_DETAIL_HOST_TYPES_TOO
  template <class... Argument>
  FERRY_FN auto operator()(Argument&&... argument) const {
    return function(detail::row_as_object(static_cast<Argument&&>(argument))...);
  }
};

}  // namespace ferry::detail
