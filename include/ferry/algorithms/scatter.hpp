// scatter with an operator, for indices that may repeat.
#pragma once

#include <ferry/algorithms/compact.hpp>
#include <ferry/algorithms/elementwise.hpp>
#include <ferry/launch/launch.hpp>

namespace ferry {
namespace detail {

inline constexpr const char* const outside_the_output = "scatter: an index lies outside the output";

struct add_by_index {
  static constexpr std::string_view ferry_name() { return "scatter"; }

  template <class Out, class In, class Indices>
  FERRY_FN void operator()(index_t i, const Out& out, const In& in, const Indices& indices) const {
    const auto index = static_cast<index_t>(indices[i]);
    if (index < 0 || index >= out.size()) return raise_fault(outside_the_output);
    ferry::atomic_add(out[index], static_cast<typename Out::value_type>(row_at(in, i)));
  }
};

// The indices are sorted, and the last of each run has the run's total.
template <class Out, class Op>
struct apply_run_totals {
  Out out;
  const index_t* indices;
  const run_total<row_t<Out>>* totals;
  index_t count;
  Op op;

  FERRY_FN void operator()(index_t i) const {
    const index_t index = indices[i];
    if (i + 1 < count && indices[i + 1] == index) return;
    if (index < 0 || index >= out.size()) return raise_fault(outside_the_output);
    set_row(out, index, op(row_at(out, index), totals[i].value));
  }
};

template <class Backend, class Out, class In, class Indices, class Op>
void scatter_in_order(const Backend& backend, const Out& out, const In& in, const Indices& indices,
                      const Op& op) {
  using value = row_t<Out>;
  using keys_view = view_on<index_t, Backend>;
  using values_view = view_on<value, Backend>;
  const index_t count = in.size();
  const scratch<index_t, Backend> keys(backend, count);
  const scratch<value, Backend> values(backend, count);
  const scratch<run_total<value>, Backend> totals(backend, count);
  run_each(backend, count, copy_rows<keys_view, Indices>{{keys.data(), count}, indices});
  run_each(backend, count, copy_rows<values_view, In>{{values.data(), count}, in});
  run_sort_by_key(backend, count, keys.data(), values.data(), std::less<>{});
  using starts = starts_run<keys_view, std::equal_to<>>;
  run_inclusive_scan(
      backend, count,
      values_with_starts<value, starts, const value*>{{{keys.data(), count}, {}}, values.data()},
      totals.data(), within_run<Op>{op});
  run_each(backend, count, apply_run_totals<Out, Op>{out, keys.data(), totals.data(), count, op});
}

}  // namespace detail

/// `out[indices[i]] = op(out[indices[i]], in[i])`, where indices may repeat. With `std::plus` on
/// what `summed` takes, the additions come in any order. Otherwise the operands keep theirs, at the
/// cost of a sort. An index outside `out` is a kernel fault.
template <detail::rows Out, detail::rows In, detail::rows Indices, class Op>
void scatter(Out&& out, const In& in, const Indices& indices, const Op& op) {
  using namespace detail;
  const auto call = context_of(out, in, indices, op);
  auto to = call.template output<Out>(out);
  using value = row_t<decltype(to)>;
  static_assert(std::is_integral_v<typename Indices::value_type>,
                "ferry: the indices of scatter, its third argument, must be integers.");
  check_same_shape("scatter", "the input", call.input(in), "the index array", call.input(indices));
  if constexpr (is_standard_op<Op, std::plus, value> && is_summable<decltype(to)>()) {
    const stable_input from(call.backend, call.input(in), to, reading::anywhere);
    const stable_input where(call.backend, call.input(indices), to, reading::anywhere);
    ferry::launch(call.backend, add_by_index{}, where.rows.size(), summed(to), from.rows,
                  where.rows);
  } else {
    [[maybe_unused]] const auto kept_alive = keep_rows_alive<value>(out, in, op);
    scatter_in_order(call.backend, to, call.input(in), call.input(indices), call.function(op));
  }
}

}  // namespace ferry
