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

  // Searches for wanted(0) to wanted(Count - 1) side by side, so that a CPU overlaps their loads.
  template <int Count, class Wanted>
  FERRY_FN void search(const Wanted& wanted, index_t (&first)[Count]) const {
    // The loop's length does not depend on the data, so its one choice needs no branch.
    for (index_t size = sorted.size() + 1; size > 1; size -= size / 2) {
      const index_t half = size / 2;
      for (int k = 0; k < Count; ++k) {
        bool before = false;
        if constexpr (Upper) {
          before = !less(wanted(k), row_at(sorted, first[k] + half - 1));
        } else {
          before = less(row_at(sorted, first[k] + half - 1), wanted(k));
        }
        first[k] += half & -index_t{before};
      }
    }
  }
};

// An item searches for Count values. The last item repeats the last value.
template <int Count, class Find, class Values, class Out>
struct store_bounds {
  Find find;
  Values values;
  Out out;

  FERRY_FN void operator()(index_t item) const {
    const index_t start = item * Count;
    const index_t last = at_most(values.size() - start, Count) - 1;
    index_t found[Count] = {};
    find.search([&](int k) -> decltype(auto) { return row_at(values, start + at_most(k, last)); },
                found);
    for (int k = 0; k < Count && k <= last; ++k) out[start + k] = found[k];
  }
};

template <class Find, class Value>
struct store_one_bound {
  Find find;
  Value wanted;
  index_t* out;

  FERRY_FN void operator()(index_t /*item*/) const {
    index_t found[1] = {};
    find.search([this](int /*k*/) -> const Value& { return wanted; }, found);
    *out = found[0];
  }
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
    constexpr int together = is_gpu<backend> ? 1 : 8;
    run_each(call.backend, ceil_div(values.size(), together),
             store_bounds<together, finder, decltype(values), decltype(out)>{find, values, out});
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
