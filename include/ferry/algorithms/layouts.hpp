// Converts between an array of structs and a struct of arrays, where the data is.
#pragma once

#include <ferry/containers/soa/make.hpp>
#include <ferry/launch/launch.hpp>
#include <ferry/memory/keep_alive/for_algorithms.hpp>
#include <utility>
#include <vector>

namespace ferry {
namespace detail {

FERRY_KERNEL(assign_rows, index_t i, auto& to, auto& from) { to[i] = from[i]; }

// The new rows share the old ones' inner arrays, so the source is taken as a writable handle.
template <class Target, class Source>
Target with_rows_of(Target target, Source source) {
  [[maybe_unused]] const auto kept_alive =
      keep_rows_alive<typename Source::value_type>(target, source);
  launch(source.backend(), assign_rows, source.size(), target, source);
  return target;
}

}  // namespace detail

/// The rows of an array as a new adapted soa. Arrays inside the rows are shared, not copied.
template <class T, class Backend>
[[nodiscard]] auto to_columns(const array<T, Backend>& rows) {
  using result = adapted_t<soa<std::remove_const_t<T>>, Backend>;
  return detail::with_rows_of(detail::allocate_soa<result>(rows.backend(), rows.size()), rows);
}

/// The rows of a soa: a new array for an adapted one, which shares the arrays inside the rows, and
/// a vector for one on the host.
template <class T, class Columns>
[[nodiscard]] auto to_rows(const soa<T, Columns>& columns) {
  if constexpr (requires { columns.backend(); }) {
    return detail::with_rows_of(allocate<T>(columns.backend(), columns.size()), columns);
  } else {
    return std::vector<T>(columns.begin(), columns.end());
  }
}

}  // namespace ferry
