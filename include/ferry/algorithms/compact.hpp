// The algorithms that return fewer elements than they are given.
#pragma once

#include <ferry/algorithms/rows.hpp>
#include <ferry/core/compiler/functional.hpp>

namespace ferry {

/// What `reduce_by_key` returns: an element of each for every run of equal keys.
template <class Keys, class Values>
struct keyed_values {
  Keys keys;
  Values values;
};

namespace detail {

template <class Rows, class Predicate>
struct satisfies {
  Rows rows;
  Predicate predicate;

  FERRY_FN bool operator[](index_t i) const {
    return static_cast<bool>(predicate(row_at(rows, i)));
  }
};

template <class Rows, class Equal>
struct starts_run {
  Rows rows;
  Equal equal;

  FERRY_FN bool operator[](index_t i) const {
    return i == 0 || !equal(row_at(rows, i - 1), row_at(rows, i));
  }
};

template <class Starts>
struct ends_run {
  Starts starts;
  index_t count;

  FERRY_FN bool operator[](index_t i) const { return i + 1 == count || starts[i + 1]; }
};

// One element of a segmented scan: the total since its run began, and whether it has that start.
template <class T>
struct run_total {
  T value;
  bool has_start;
};

template <class Starts, class Values>
struct values_with_starts {
  Starts starts;
  Values values;

  FERRY_FN run_total<row_t<Values>> operator[](index_t i) const {
    return {row_at(values, i), starts[i]};
  }
};

template <class Op>
struct within_run {
  Op op;

  template <class T>
  FERRY_FN run_total<T> operator()(const run_total<T>& left, const run_total<T>& right) const {
    if (right.has_start) return right;
    return {static_cast<T>(op(left.value, right.value)), left.has_start};
  }
};

template <class T>
struct values_of_totals {
  const run_total<T>* totals;

  FERRY_FN T operator[](index_t i) const { return totals[i].value; }
};

}  // namespace detail

/// A new array of the elements that satisfy the predicate, in their order. It waits.
template <detail::rows In, class Predicate>
[[nodiscard]] auto copy_if(const In& in, const Predicate& predicate) {
  const auto call = detail::context_of(in, predicate);
  auto rows = call.input(in);
  const detail::satisfies<decltype(rows), decltype(call.function(predicate))> keep{
      rows, call.function(predicate)};
  return detail::select_rows(call.backend, in, rows.size(),
                             detail::source_of<detail::row_t<decltype(rows)>>(rows), keep);
}

/// A new array of the first element of each run of equal neighbours. It waits.
template <detail::rows In, class Equal = std::equal_to<>>
[[nodiscard]] auto unique(const In& in, const Equal& equal = {}) {
  const auto call = detail::context_of(in, equal);
  auto rows = call.input(in);
  const detail::starts_run<decltype(rows), decltype(call.function(equal))> keep{
      rows, call.function(equal)};
  return detail::select_rows(call.backend, in, rows.size(),
                             detail::source_of<detail::row_t<decltype(rows)>>(rows), keep);
}

/// For each run of equal neighbouring keys, its first key and the combination of its values, in two
/// new arrays. It waits. Throws `shape_mismatch` unless keys and values have one shape.
template <detail::rows Keys, detail::rows Values, class Op = std::plus<>,
          class Equal = std::equal_to<>>
[[nodiscard]] auto reduce_by_key(const Keys& keys, const Values& values, const Op& op = {},
                                 const Equal& equal = {}) {
  const auto call = detail::context_of(keys, values, op, equal);
  auto key_rows = call.input(keys);
  auto value_rows = call.input(values);
  detail::check_same_shape("reduce_by_key", "the key array", key_rows, "the value array",
                           value_rows);
  const index_t count = key_rows.size();
  using value = detail::row_t<decltype(value_rows)>;
  using run_starts = detail::starts_run<decltype(key_rows), decltype(call.function(equal))>;
  const run_starts starts{key_rows, call.function(equal)};

  const detail::scratch<detail::run_total<value>, decltype(call.backend)> totals(call.backend,
                                                                                 count);
  detail::run_inclusive_scan(
      call.backend, count,
      detail::values_with_starts<run_starts, decltype(value_rows)>{starts, value_rows},
      totals.data(), detail::within_run<decltype(call.function(op))>{call.function(op)});
  auto first_keys = ferry::unique(keys, equal);
  auto last_totals = detail::select_rows(call.backend, values, count,
                                         detail::values_of_totals<value>{totals.data()},
                                         detail::ends_run<run_starts>{starts, count}, op);
  return keyed_values<decltype(first_keys), decltype(last_totals)>{first_keys, last_totals};
}

}  // namespace ferry
