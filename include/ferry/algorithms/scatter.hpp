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

// Each of the CPU's threads reads all indices, and applies those in its own part of the output.
// That needs no atomics and no sort, and the operands keep their order.
template <class Out, class In, class Indices, class Op>
struct scatter_into_part {
  Out out;
  In in;
  Indices indices;
  Op op;
  index_t parts;

  FERRY_DETAIL_LOOP_INLINE void apply(index_t i) const {
    const auto index = static_cast<index_t>(indices[i]);
    if (index < 0 || index >= out.size()) return raise_fault(outside_the_output);
    set_row(out, index, op(row_at(out, index), static_cast<row_t<Out>>(row_at(in, i))));
  }

  FERRY_DETAIL_LOOP_INLINE void operator()(index_t part) const {
    const index_t count = indices.size();
    if (parts == 1) {
      for (index_t i = 0; i < count; ++i) apply(i);
      return;
    }
    // The last part also takes the indices that lie outside, which are large when unsigned.
    const auto share = static_cast<std::uint64_t>(out.size() / parts);
    const std::uint64_t low = share * static_cast<std::uint64_t>(part);
    const std::uint64_t reach = part + 1 < parts ? share - 1 : ~low;
    // The own items are listed first, because a branch on a random index would be mispredicted.
    constexpr index_t batch = 1024;
    for (index_t first = 0; first < count; first += batch) {
      index_t own[batch];
      index_t listed = 0;
      for (index_t i = first; i < at_most(first + batch, count); ++i) {
        own[listed] = i;
        listed += static_cast<std::uint64_t>(static_cast<index_t>(indices[i])) - low <= reach;
      }
      for (index_t k = 0; k < listed; ++k) apply(own[k]);
    }
  }
};

}  // namespace detail

/// `out[indices[i]] = op(out[indices[i]], in[i])`, where indices may repeat. With `std::plus` on
/// what `summed` takes, the additions come in any order. Otherwise the operands keep theirs, at the
/// cost of a sort except on `cpu_backend`. An index outside `out` is a kernel fault.
template <detail::rows Out, detail::rows In, detail::rows Indices, class Op>
void scatter(Out&& out, const In& in, const Indices& indices, const Op& op) {
  using namespace detail;
  const auto call = context_of(out, in, indices, op);
  auto to = call.template output<Out>(out);
  using value = row_t<decltype(to)>;
  static_assert(std::is_integral_v<typename Indices::value_type>,
                "ferry: the indices of scatter, its third argument, must be integers.");
  check_same_shape("scatter", "the input", call.input(in), "the index array", call.input(indices));
  constexpr bool on_cpu = std::is_same_v<decltype(call.backend), cpu_backend>;
  constexpr bool adds = is_standard_op<Op, std::plus, value> && is_summable<decltype(to)>();
  [[maybe_unused]] const auto kept_alive = keep_rows_alive<value>(out, in, op);
  if constexpr (on_cpu || adds) {
    const stable_input from(call.backend, call.input(in), to, reading::anywhere);
    const stable_input where(call.backend, call.input(indices), to, reading::anywhere);
    const index_t count = where.rows.size();
    if constexpr (adds) {
      // On the CPU `summed` gives each thread a copy of the output, which pays if that is small.
      if (!on_cpu || count > 16 * to.size() + 4096)
        return ferry::launch(call.backend, add_by_index{}, count, summed(to), from.rows,
                             where.rows);
    }
    if constexpr (on_cpu) {
      const run_settings settings = settings_for(count);
      const index_t parts =
          settings.dynamic && to.size() >= 64 * thread_limit() ? thread_limit() : 1;
      using body = scatter_into_part<decltype(to), decltype(from.rows), decltype(where.rows),
                                     decltype(call.function(op))>;
      run_each(call.backend, parts, body{to, from.rows, where.rows, call.function(op), parts},
               settings);
    }
  } else {
    scatter_in_order(call.backend, to, call.input(in), call.input(indices), call.function(op));
  }
}

}  // namespace ferry
