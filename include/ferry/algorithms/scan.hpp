// Running sums, with any associative operator.
#pragma once

#include <ferry/algorithms/into.hpp>
#include <ferry/algorithms/rows.hpp>
#include <ferry/core/compiler/functional.hpp>

namespace ferry {
namespace detail {

// The type in which a kernel sees the elements of an array or host container.
template <class T>
using seen_row_t =
    row_t<decltype(call_context<backend_for_call<T>>{}.input(std::declval<const T&>()))>;

// Calls scan(count, source, contiguous output). The sums may point into the arrays of `owners`.
template <class Out, class Context, class In, class Scan, class... Owner>
void scan_rows(const char* algorithm, const Context& call, const std::remove_reference_t<Out>& out,
               const In& in, const Scan& scan, const Owner&... owners) {
  const auto to = call.template output<Out>(out);
  using value = row_t<decltype(to)>;
  check_same_shape(algorithm, "the output", to, "the input", call.input(in));
  const stable_input from(call.backend, call.input(in), to, reading::own_position);
  const contiguous_copy sums(call.backend, to);
  [[maybe_unused]] const auto kept_alive = keep_rows_alive<value>(out, in, owners...);
  scan(to.size(), source_of<value>(from.rows), sums.data());
  sums.store();
}

}  // namespace detail

/// `out[i] = init op in[0] op ... op in[i - 1]`, in the type of `out`'s elements. `out` may be
/// `in`. Waits, and returns the total. Throws `shape_mismatch` unless the two have one shape.
template <detail::rows Out, detail::rows In, class Op = std::plus<>>
auto exclusive_scan(Out&& out, const In& in,
                    const detail::seen_row_t<std::remove_cvref_t<Out>>& init = {},
                    const Op& op = {}) {
  const auto call = detail::context_of(out, in, op);
  auto total = init;
  const auto scan = [&](index_t count, const auto& source, auto* sums) {
    detail::put(total, detail::run_exclusive_scan(call.backend, count, source, sums, init,
                                                  call.function(op)));
  };
  detail::scan_rows<Out>("exclusive_scan", call, out, in, scan, init, op);
  return total;
}

/// The same with the total `into` a box. It does not wait.
template <detail::is_into Into, detail::rows Out, detail::rows In, class Op = std::plus<>>
void exclusive_scan(const Into& result, Out&& out, const In& in,
                    const detail::seen_row_t<std::remove_cvref_t<Out>>& init = {},
                    const Op& op = {}) {
  const auto call = detail::context_of(result.target, out, in, op);
  const auto scan = [&]<class T>(index_t count, const auto& source, T* sums) {
    // An operator with state might read the box while the last group writes the total.
    detail::store_in_box<T, std::is_empty_v<Op>>(result, call.backend, [&](T* total) {
      detail::run_exclusive_scan_into(call.backend, count, source, sums, init, call.function(op),
                                      total);
    });
  };
  detail::scan_rows<Out>("exclusive_scan", call, out, in, scan, init, op);
}

/// `out[i] = in[0] op ... op in[i]`, under the same rules. It returns nothing, as an empty input
/// has no total, and so does not wait.
template <detail::rows Out, detail::rows In, class Op = std::plus<>>
void inclusive_scan(Out&& out, const In& in, const Op& op = {}) {
  const auto call = detail::context_of(out, in, op);
  const auto scan = [&](index_t count, const auto& source, auto* sums) {
    detail::run_inclusive_scan(call.backend, count, source, sums, call.function(op));
  };
  detail::scan_rows<Out>("inclusive_scan", call, out, in, scan, op);
}

}  // namespace ferry
