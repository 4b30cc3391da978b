// The smallest and the largest element, and where they are.
#pragma once

#include <ferry/algorithms/into.hpp>
#include <ferry/algorithms/rows.hpp>
#include <ferry/core/compiler/functional.hpp>
#include <type_traits>

namespace ferry {
namespace detail {

// Of two equal values the first wins, and a NaN wins over all.
template <bool Smaller, class T, class Less>
FERRY_FN bool second_wins(const T& a, const T& b, const Less& less) {
  if constexpr (std::is_floating_point_v<T>) {
    if (a != a || b != b) return a == a;  // NOLINT(misc-redundant-expression)
  }
  return static_cast<bool>(Smaller ? less(b, a) : less(a, b));
}

template <bool Smaller, class Less>
struct take_by {
  Less less;
  template <class T>
  FERRY_FN T operator()(const T& a, const T& b) const {
    return second_wins<Smaller>(a, b, less) ? b : a;
  }
};

template <bool Smaller>
void expect_elements(index_t count) {
  if (count > 0) return;
  throw shape_mismatch(Smaller ? "an empty array has no minimum" : "an empty array has no maximum");
}

template <class Rows>
struct fetch_first {
  Rows rows;
  row_t<Rows>* first;

  FERRY_FN void operator()(index_t /*item*/) const { put(*first, row_at(rows, 0)); }
};

template <bool Smaller, class In, class Less>
auto extreme(const In& in, const Less& less) {
  const auto call = context_of(in, less);
  auto rows = call.input(in);
  using value = row_t<decltype(rows)>;
  expect_elements<Smaller>(rows.size());
  const auto op = [&] {
    constexpr key_order order = radix_order<Less, value>;
    if constexpr (order != key_order::none) {
      return std::conditional_t<Smaller == (order == key_order::ascending), take_smaller,
                                take_larger>{};
    } else {
      return take_by<Smaller, decltype(call.function(less))>{call.function(less)};
    }
  }();
  const scratch<value, decltype(call.backend)> first(call.backend, 1);
  run_each(call.backend, 1, fetch_first<decltype(rows)>{rows, first.data()});
  return run_reduce(call.backend, rows.size(), source_of<value>(rows),
                    fetch(call.backend, first.data()), op);
}

struct positions {
  FERRY_FN index_t operator[](index_t i) const { return i; }
};

// Takes two positions, and returns the one whose element take_by would choose.
template <bool Smaller, class Rows, class Less>
struct take_position {
  Rows rows;
  Less less;
  FERRY_FN index_t operator()(index_t a, index_t b) const {
    return second_wins<Smaller>(row_at(rows, a), row_at(rows, b), less) ? b : a;
  }
};

template <class Rows>
struct row_at_position {
  Rows rows;
  FERRY_FN row_t<Rows> operator()(index_t i) const { return row_at(rows, i); }
};

template <bool Smaller, class Context, class In, class Less>
auto position_taker(const Context& call, const In& in, const Less& less) {
  auto rows = call.input(in);
  expect_elements<Smaller>(rows.size());
  return take_position<Smaller, decltype(rows), decltype(call.function(less))>{rows,
                                                                               call.function(less)};
}

template <bool Smaller, class In, class Less>
index_t extreme_position(const In& in, const Less& less) {
  const auto call = context_of(in, less);
  const auto op = position_taker<Smaller>(call, in, less);
  return run_reduce(call.backend, op.rows.size(), positions{}, index_t{0}, op);
}

template <bool Smaller, bool AsPosition, class Into, class In, class Less>
void extreme_into(const Into& result, const In& in, const Less& less) {
  const auto call = context_of(result.target, in, less);
  const auto op = position_taker<Smaller>(call, in, less);
  if constexpr (AsPosition) {
    reduce_to(result, call.backend, op.rows.size(), positions{}, index_t{0}, op);
  } else {
    reduce_to(result, call.backend, op.rows.size(), positions{}, index_t{0}, op,
              row_at_position<decltype(op.rows)>{op.rows});
  }
}

}  // namespace detail

/// The first smallest element, or NaN if any is one. Throws `shape_mismatch` for an empty array.
template <detail::rows In, class Less = std::less<>>
[[nodiscard]] auto minimum(const In& in, const Less& less = {}) {
  return detail::extreme<true>(in, less);
}

/// The first largest element, or NaN if any is one. Throws `shape_mismatch` for an empty array.
template <detail::rows In, class Less = std::less<>>
[[nodiscard]] auto maximum(const In& in, const Less& less = {}) {
  return detail::extreme<false>(in, less);
}

/// The row-major position of the element that `minimum` gives. It throws as `minimum` does.
template <detail::rows In, class Less = std::less<>>
[[nodiscard]] index_t argmin(const In& in, const Less& less = {}) {
  return detail::extreme_position<true>(in, less);
}

/// The position of the element that `maximum` gives.
template <detail::rows In, class Less = std::less<>>
[[nodiscard]] index_t argmax(const In& in, const Less& less = {}) {
  return detail::extreme_position<false>(in, less);
}

/// These four put their result `into` a box.
template <detail::is_into Into, detail::rows In, class Less = std::less<>>
void minimum(const Into& result, const In& in, const Less& less = {}) {
  detail::extreme_into<true, false>(result, in, less);
}
template <detail::is_into Into, detail::rows In, class Less = std::less<>>
void maximum(const Into& result, const In& in, const Less& less = {}) {
  detail::extreme_into<false, false>(result, in, less);
}
template <detail::is_into Into, detail::rows In, class Less = std::less<>>
void argmin(const Into& result, const In& in, const Less& less = {}) {
  detail::extreme_into<true, true>(result, in, less);
}
template <detail::is_into Into, detail::rows In, class Less = std::less<>>
void argmax(const Into& result, const In& in, const Less& less = {}) {
  detail::extreme_into<false, true>(result, in, less);
}

}  // namespace ferry
