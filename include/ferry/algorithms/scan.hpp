// Running sums, with any associative operator.
#pragma once

#include <ferry/algorithms/rows.hpp>
#include <ferry/core/compiler/functional.hpp>

namespace ferry {
namespace detail {

// The type in which a kernel sees the elements of an array or host container.
template <class T>
using seen_row_t =
    row_t<decltype(call_context<backend_for_call<T>>{}.input(std::declval<const T&>()))>;

}  // namespace detail

/// `out[i] = init op in[0] op ... op in[i - 1]`, in the type of `out`'s elements. `out` may be
/// `in`. Waits, and returns the total. Throws `shape_mismatch` unless the two have one shape.
template <detail::rows Out, detail::rows In, class Op = std::plus<>>
auto exclusive_scan(Out&& out, const In& in,
                    const detail::seen_row_t<std::remove_cvref_t<Out>>& init = {},
                    const Op& op = {}) {
  const auto call = detail::context_of(out, in, op);
  const auto to = call.template output<Out>(out);
  using value = detail::row_t<decltype(to)>;
  detail::check_same_shape("exclusive_scan", "the output", to, "the input", call.input(in));
  const detail::stable_input from(call.backend, call.input(in), to, detail::reading::own_position);
  const detail::contiguous_copy sums(call.backend, to);
  [[maybe_unused]] const auto kept_alive = detail::keep_rows_alive<value>(out, in, init, op);
  const value total =
      detail::run_exclusive_scan(call.backend, to.size(), detail::source_of<value>(from.rows),
                                 sums.data(), init, call.function(op));
  sums.store();
  return total;
}

/// `out[i] = in[0] op ... op in[i]`, under the same rules. It returns nothing, as an empty input
/// has no total.
template <detail::rows Out, detail::rows In, class Op = std::plus<>>
void inclusive_scan(Out&& out, const In& in, const Op& op = {}) {
  const auto call = detail::context_of(out, in, op);
  const auto to = call.template output<Out>(out);
  using value = detail::row_t<decltype(to)>;
  detail::check_same_shape("inclusive_scan", "the output", to, "the input", call.input(in));
  const detail::stable_input from(call.backend, call.input(in), to, detail::reading::own_position);
  const detail::contiguous_copy sums(call.backend, to);
  [[maybe_unused]] const auto kept_alive = detail::keep_rows_alive<value>(out, in, op);
  detail::run_inclusive_scan(call.backend, to.size(), detail::source_of<value>(from.rows),
                             sums.data(), call.function(op));
  sums.store();
}

}  // namespace ferry
