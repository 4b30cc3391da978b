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

// The rows of `in`, which a kernel sees as `rows`, for which keep[i] holds.
template <class Backend, class In, class Rows, class Keep>
auto select_rows(const Backend& backend, const In& in, const Rows& rows, const Keep& keep) {
  new_rows<row_t<Rows>, In, Backend> result("copy_if or unique", backend, in);
  run_select(backend, rows.size(), source_of<row_t<Rows>>(rows), keep,
             [&result](index_t size) { return result.make(size); });
  return result.finish();
}

}  // namespace detail

/// A new array of the elements that satisfy the predicate, in their order. It waits.
template <detail::rows In, class Predicate>
[[nodiscard]] auto copy_if(const In& in, const Predicate& predicate) {
  const auto call = detail::context_of(in, predicate);
  auto rows = call.input(in);
  const detail::satisfies<decltype(rows), decltype(call.function(predicate))> keep{
      rows, call.function(predicate)};
  return detail::select_rows(call.backend, in, rows, keep);
}

/// The same for the elements whose flag is true, or is a number other than 0. Throws
/// `shape_mismatch` unless elements and flags have one shape.
template <detail::rows In, detail::rows Flags>
[[nodiscard]] auto copy_if(const In& in, const Flags& flags) {
  const auto call = detail::context_of(in, flags);
  const auto rows = call.input(in);
  const auto flag_rows = call.input(flags);
  detail::check_same_shape("copy_if", "the input", rows, "the flag array", flag_rows);
  return detail::select_rows(call.backend, in, rows, detail::source_of<bool>(flag_rows));
}

/// A new array of the first element of each run of equal neighbours. It waits.
template <detail::rows In, class Equal = std::equal_to<>>
[[nodiscard]] auto unique(const In& in, const Equal& equal = {}) {
  const auto call = detail::context_of(in, equal);
  auto rows = call.input(in);
  const detail::starts_run<decltype(rows), decltype(call.function(equal))> keep{
      rows, call.function(equal)};
  return detail::select_rows(call.backend, in, rows, keep);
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
  using key = detail::row_t<decltype(key_rows)>;
  using value = detail::row_t<decltype(value_rows)>;
  using backend = decltype(call.backend);
  const detail::starts_run<decltype(key_rows), decltype(call.function(equal))> starts{
      key_rows, call.function(equal)};
  detail::new_rows<key, Keys, backend> firsts("reduce_by_key", call.backend, keys);
  detail::new_rows<value, Values, backend> totals("reduce_by_key", call.backend, values);
  detail::run_reduce_by_key(
      call.backend, key_rows.size(), starts, detail::source_of<key>(key_rows),
      detail::source_of<value>(value_rows), call.function(op), [&firsts, &totals](index_t size) {
        return detail::sort_items<key, value>{firsts.make(size), totals.make(size)};
      });
  return keyed_values<decltype(firsts.finish()), decltype(totals.finish(op))>{firsts.finish(),
                                                                              totals.finish(op)};
}

}  // namespace ferry
