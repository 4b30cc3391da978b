// Stable sorting, and searching what is sorted.
#pragma once

#include <ferry/algorithms/elementwise.hpp>
#include <ferry/algorithms/rows.hpp>
#include <ferry/core/compiler/functional.hpp>

namespace ferry {
namespace detail {

template <bool Upper, class Rows, class Less>
struct find_bound {
  Rows sorted;
  Less less;

  template <class Value>
  FERRY_FN index_t operator()(const Value& wanted) const {
    index_t first = 0;
    // The loop's length does not depend on the data, so its one choice needs no branch.
    for (index_t size = sorted.size() + 1; size > 1;) {
      const index_t half = size / 2;
      bool before = false;
      if constexpr (Upper) {
        before = !less(wanted, row_at(sorted, first + half - 1));
      } else {
        before = less(row_at(sorted, first + half - 1), wanted);
      }
      first += before ? half : 0;
      size -= half;
    }
    return first;
  }
};

template <class Find, class Value>
struct store_one_bound {
  Find find;
  Value wanted;
  index_t* out;

  FERRY_FN void operator()(index_t /*item*/) const { *out = find(wanted); }
};

template <bool Upper, class In, class Wanted, class Less>
auto bounds(const In& sorted, const Wanted& wanted, const Less& less) {
  const auto call = context_of(sorted, wanted, less);
  using backend = decltype(call.backend);
  using finder = find_bound<Upper, decltype(call.input(sorted)), decltype(call.function(less))>;
  const finder find{call.input(sorted), call.function(less)};
  auto values = call.input(wanted);
  if constexpr (rows<Wanted>) {
    auto result = new_array<array<index_t, backend>>(call.backend, extents<1>{values.size()});
    auto out = call.input(result);
    run_each(call.backend, values.size(),
             transform_rows<decltype(out), finder, decltype(values)>{out, find, values});
    return result;
  } else {
    const scratch<index_t, backend> result(call.backend, 1);
    run_each(call.backend, 1,
             store_one_bound<finder, decltype(values)>{find, values, result.data()});
    return fetch(call.backend, result.data());
  }
}

}  // namespace detail

/// Sorts in place. Equal elements keep their order. `less` is a strict weak order.
template <detail::rows Rows, class Less = std::less<>>
void sort(Rows&& rows, const Less& less = {}) {
  const auto call = detail::context_of(rows, less);
  const auto seen = call.template output<Rows>(rows);
  detail::expect_movable("sort", rows);
  const detail::contiguous_copy keys(call.backend, seen);
  keys.load();
  detail::run_sort(call.backend, seen.size(), keys.data(), call.function(less));
  keys.store();
}

/// Sorts the keys as `sort` does, and moves each value with its key. Throws `shape_mismatch` unless
/// the two have one shape. The keys may be a column of the values.
template <detail::rows Keys, detail::rows Values, class Less = std::less<>>
void sort_by_key(Keys&& keys, Values&& values, const Less& less = {}) {
  const auto call = detail::context_of(keys, values, less);
  auto key_rows = call.template output<Keys>(keys);
  const auto value_rows = call.template output<Values>(values);
  detail::check_same_shape("sort_by_key", "the key array", key_rows, "the value array", value_rows);
  detail::expect_movable("sort_by_key", keys);
  detail::expect_movable("sort_by_key", values);
  // Keys that are part of the values are sorted as a copy, and then move with the values.
  constexpr bool one_is_copied =
      detail::is_strided<decltype(key_rows)> || detail::is_strided<decltype(value_rows)>;
  const detail::stable_input own_keys(
      call.backend, key_rows, value_rows,
      one_is_copied ? detail::reading::beforehand : detail::reading::anywhere);
  const detail::contiguous_copy flat_keys(call.backend, own_keys.rows);
  const detail::contiguous_copy flat_values(call.backend, value_rows);
  flat_keys.load();
  flat_values.load();
  detail::run_sort_by_key(call.backend, key_rows.size(), flat_keys.data(), flat_values.data(),
                          call.function(less));
  flat_keys.store();
  flat_values.store();
}

/// A new array of the positions of the elements, in the order in which `sort` would put them.
template <detail::rows In, class Less = std::less<>>
[[nodiscard]] auto argsort(const In& in, const Less& less = {}) {
  const auto call = detail::context_of(in, less);
  auto rows = call.input(in);
  using backend = decltype(call.backend);
  using key = detail::row_t<decltype(rows)>;
  auto order = allocate<index_t>(call.backend, rows.size());
  ferry::iota(order);
  const detail::scratch<key, backend> keys(call.backend, rows.size());
  using copy = detail::copy_rows<detail::view_on<key, backend>, decltype(rows)>;
  detail::run_each(call.backend, rows.size(), copy{{keys.data(), rows.size()}, rows});
  detail::run_sort_by_key(call.backend, rows.size(), keys.data(), order.data(),
                          call.function(less));
  return order;
}

/// The first position in `sorted` whose element is not less than `wanted`. For an array of wanted
/// values it returns a new array of positions; for one value it waits, and returns an `index_t`.
template <detail::rows In, class Wanted, class Less = std::less<>>
[[nodiscard]] auto lower_bound(const In& sorted, const Wanted& wanted, const Less& less = {}) {
  return detail::bounds<false>(sorted, wanted, less);
}

/// As `lower_bound`, but the first position whose element is greater than `wanted`.
template <detail::rows In, class Wanted, class Less = std::less<>>
[[nodiscard]] auto upper_bound(const In& sorted, const Wanted& wanted, const Less& less = {}) {
  return detail::bounds<true>(sorted, wanted, less);
}

}  // namespace ferry
