// The smallest and the largest element, and where they are.
#pragma once

#include <ferry/algorithms/into.hpp>
#include <ferry/algorithms/rows.hpp>
#include <ferry/core/compiler/functional.hpp>
#include <limits>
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

// Numbers under a standard order have an operator that the back ends know, and an identity.
template <bool Smaller, class T, class Less>
struct known_order {
  static constexpr bool holds = radix_order<Less, T> != key_order::none;
  static constexpr bool takes_smaller = Smaller == (radix_order<Less, T> == key_order::ascending);
  using take = std::conditional_t<takes_smaller, take_smaller, take_larger>;

  static T identity() {
    using limits = std::numeric_limits<T>;
    if constexpr (limits::has_infinity) {
      return takes_smaller ? limits::infinity() : -limits::infinity();
    } else {
      return takes_smaller ? limits::max() : limits::lowest();
    }
  }
};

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

struct position_of {
  template <class T>
  FERRY_FN index_t operator()(const located<T>& found) const {
    return found.position;
  }
};

// Returns reduce(count, source, init, op, finish), for a reduction whose finished result is the
// extreme element or its position.
template <bool Smaller, bool AsPosition, class Context, class In, class Less, class Reduce>
auto with_extreme(const Context& call, const In& in, const Less& less, const Reduce& reduce) {
  auto rows = call.input(in);
  using value = row_t<decltype(rows)>;
  using order = known_order<Smaller, value, Less>;
  expect_elements<Smaller>(rows.size());
  if constexpr (order::holds && AsPosition) {
    using source = with_positions<value, decltype(source_of<value>(rows))>;
    return reduce(rows.size(), source{source_of<value>(rows)},
                  located<value>{order::identity(), rows.size()},
                  take_located<typename order::take>{}, position_of{});
  } else if constexpr (order::holds) {
    return reduce(rows.size(), source_of<value>(rows), order::identity(), typename order::take{},
                  as_it_is{});
  } else {
    const take_position<Smaller, decltype(rows), decltype(call.function(less))> op{
        rows, call.function(less)};
    if constexpr (AsPosition) {
      return reduce(rows.size(), positions{}, index_t{0}, op, as_it_is{});
    } else {
      return reduce(rows.size(), positions{}, index_t{0}, op,
                    row_at_position<decltype(rows)>{rows});
    }
  }
}

template <bool Smaller, bool AsPosition, class In, class Less>
auto extreme(const In& in, const Less& less) {
  const auto call = context_of(in, less);
  using value = row_t<decltype(call.input(in))>;
  if constexpr (AsPosition || known_order<Smaller, value, Less>::holds) {
    return with_extreme<Smaller, AsPosition>(
        call, in, less,
        [&](index_t count, const auto& source, const auto& init, const auto& op, auto finish) {
          return finish(run_reduce(call.backend, count, source, init, op));
        });
  } else {
    auto rows = call.input(in);
    expect_elements<Smaller>(rows.size());
    const scratch<value, decltype(call.backend)> first(call.backend, 1);
    run_each(call.backend, 1, fetch_first<decltype(rows)>{rows, first.data()});
    return run_reduce(call.backend, rows.size(), source_of<value>(rows),
                      fetch(call.backend, first.data()),
                      take_by<Smaller, decltype(call.function(less))>{call.function(less)});
  }
}

template <bool Smaller, bool AsPosition, class Into, class In, class Less>
void extreme_into(const Into& result, const In& in, const Less& less) {
  const auto call = context_of(result.target, in, less);
  with_extreme<Smaller, AsPosition>(call, in, less, [&](const auto&... reduction) {
    reduce_to(result, call.backend, reduction...);
  });
}

}  // namespace detail

/// The first smallest element, or NaN if any is one. Throws `shape_mismatch` for an empty array.
template <detail::rows In, class Less = std::less<>>
[[nodiscard]] auto minimum(const In& in, const Less& less = {}) {
  return detail::extreme<true, false>(in, less);
}

/// The first largest element, or NaN if any is one. Throws `shape_mismatch` for an empty array.
template <detail::rows In, class Less = std::less<>>
[[nodiscard]] auto maximum(const In& in, const Less& less = {}) {
  return detail::extreme<false, false>(in, less);
}

/// The row-major position of the element that `minimum` gives. It throws as `minimum` does.
template <detail::rows In, class Less = std::less<>>
[[nodiscard]] index_t argmin(const In& in, const Less& less = {}) {
  return detail::extreme<true, true>(in, less);
}

/// The position of the element that `maximum` gives.
template <detail::rows In, class Less = std::less<>>
[[nodiscard]] index_t argmax(const In& in, const Less& less = {}) {
  return detail::extreme<false, true>(in, less);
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
