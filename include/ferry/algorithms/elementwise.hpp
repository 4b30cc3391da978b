// The algorithms in which each element is handled on its own.
#pragma once

#include <ferry/algorithms/rows.hpp>
#include <ferry/backends/kernel_support.hpp>
#include <tuple>
#include <type_traits>
#include <utility>

namespace ferry {
namespace detail {

FERRY_DETAIL_REASON(fill_not_plain, "fill takes plain elements. For nested ones use ferry::full.");

template <class Out>
struct fill_rows {
  Out out;
  row_t<Out> value;

  FERRY_FN void operator()(index_t i) const { set_row(out, i, value); }
};

template <class Out>
struct number_rows {
  using value = row_t<Out>;
  // Unsigned, so that a product that leaves the type on the way to a result that fits is no fault.
  using wide = std::conditional_t<std::is_integral_v<value>, std::uint64_t, value>;
  Out out;
  value first;
  value step;

  FERRY_FN void operator()(index_t i) const {
    set_row(out, i, static_cast<wide>(first) + static_cast<wide>(i) * static_cast<wide>(step));
  }
};

template <class Out, class F, class In>
struct transform_rows {
  Out out;
  F f;
  In in;

  FERRY_FN void operator()(index_t i) const { set_row(out, i, f(row_at(in, i))); }
};

template <class Out, class F, class Numbers, class... In>
struct transform_several;

template <class Out, class F, std::size_t... I, class... In>
struct transform_several<Out, F, std::index_sequence<I...>, In...> : argument<I, In>... {
  Out out;
  F f;
  FERRY_FN void operator()(index_t i) const {
    set_row(out, i, f(row_at(this->argument<I, In>::bound, i)...));
  }
};

template <class Backend, class Out, class F, class... In>
void transform_stable(const Backend& backend, const Out& out, const F& f,
                      const stable_input<In, Backend>&... in) {
  using body = transform_several<Out, F, std::index_sequence_for<In...>, In...>;
  run_each(backend, out.size(), body{{in.rows}..., out, f});
}

inline const char* input_name(std::size_t number) {
  constexpr const char* names[] = {"the first input", "the second input", "the third input",
                                   "the fourth input", "a later input"};
  return names[number < 4 ? number : 4];
}

// `rest` holds the inputs, then the function.
template <class Out, class... Rest, std::size_t... I>
void transform_inputs(Out&& out, const std::tuple<const Rest&...>& rest,
                      std::index_sequence<I...>) {
  const auto& f = std::get<sizeof...(I)>(rest);
  const auto call = context_of(out, std::get<I>(rest)..., f);
  auto to = call.template output<Out>(out);
  (check_same_shape("transform", "the output", to, input_name(I), call.input(std::get<I>(rest))),
   ...);
  [[maybe_unused]] const auto kept_alive =
      keep_rows_alive<row_t<decltype(to)>>(out, std::get<I>(rest)..., f);
  transform_stable(
      call.backend, to, call.function(f),
      stable_input(call.backend, call.input(std::get<I>(rest)), to, reading::own_position)...);
}

template <bool Gather, class Out, class In, class Indices>
struct move_by_index {
  static_assert(std::is_integral_v<row_t<Indices>>,
                "ferry: the indices of gather and scatter, their last argument, must be integers.");
  Out out;
  In in;
  Indices indices;

  FERRY_FN void operator()(index_t i) const {
    const auto index = static_cast<index_t>(indices[i]);
    if constexpr (Gather) {
      if (index < 0 || index >= in.size())
        return raise_fault("gather: an index lies outside the input");
      set_row(out, i, row_at(in, index));
    } else {
      if (index < 0 || index >= out.size())
        return raise_fault("scatter: an index lies outside the output");
      set_row(out, index, row_at(in, i));
    }
  }
};

template <bool Gather, class Out, class In, class Indices>
void gather_or_scatter(Out&& out, const In& in, const Indices& indices) {
  const auto call = context_of(out, in, indices);
  const auto to = call.template output<Out>(out);
  if constexpr (Gather) {
    check_same_shape("gather", "the output", to, "the index array", call.input(indices));
  } else {
    check_same_shape("scatter", "the input", call.input(in), "the index array",
                     call.input(indices));
  }
  expect_movable(Gather ? "gather" : "scatter", in);
  const stable_input from(call.backend, call.input(in), to, reading::anywhere);
  const stable_input where(call.backend, call.input(indices), to, reading::anywhere);
  [[maybe_unused]] const auto kept_alive = keep_rows_alive<row_t<decltype(to)>>(out, in);
  using body = move_by_index<Gather, std::remove_const_t<decltype(to)>, decltype(from.rows),
                             decltype(where.rows)>;
  run_each(call.backend, where.rows.size(), body{to, from.rows, where.rows});
}

template <class Rows>
struct swap_with_mirror_image {
  Rows rows;

  FERRY_FN void operator()(index_t i) const {
    const index_t other = rows.size() - 1 - i;
    const row_t<Rows> held = row_at(rows, i);
    set_row(rows, i, row_at(rows, other));
    set_row(rows, other, held);
  }
};

}  // namespace detail

/// Sets every element to `value`.
template <detail::rows Out>
void fill(Out&& out, const typename std::remove_cvref_t<Out>::value_type& value) {
  using element = typename std::remove_cvref_t<Out>::value_type;
  if constexpr (detail::allowed<detail::violation_if<!detail::is_plain<element>,
                                                     detail::fill_not_plain, element>>()) {
    const auto call = detail::context_of(out);
    auto to = call.template output<Out>(out);
    detail::run_each(call.backend, to.size(),
                     detail::fill_rows<decltype(to)>{to, call.input(value)});
  }
}

/// `out[i] = first + i * step`.
template <detail::rows Out, class Value = typename std::remove_cvref_t<Out>::value_type>
void iota(Out&& out, std::type_identity_t<Value> first = 0, std::type_identity_t<Value> step = 1) {
  const auto call = detail::context_of(out);
  auto to = call.template output<Out>(out);
  detail::run_each(call.backend, to.size(), detail::number_rows<decltype(to)>{to, first, step});
}

/// `out[i] = f(in[i])`. `out` may be `in`. Throws `shape_mismatch` unless the two have one shape.
template <detail::rows Out, detail::rows In, class F>
void transform(Out&& out, const In& in, const F& f) {
  const auto call = detail::context_of(out, in, f);
  auto to = call.template output<Out>(out);
  detail::check_same_shape("transform", "the output", to, "the input", call.input(in));
  const detail::stable_input from(call.backend, call.input(in), to, detail::reading::own_position);
  [[maybe_unused]] const auto kept_alive =
      detail::keep_rows_alive<detail::row_t<decltype(to)>>(out, in, f);
  using body =
      detail::transform_rows<decltype(to), decltype(call.function(f)), decltype(from.rows)>;
  detail::run_each(call.backend, to.size(), body{to, call.function(f), from.rows});
}

/// `transform(out, a, b, ..., f)` sets `out[i] = f(a[i], b[i], ...)`, under the same rules.
template <detail::rows Out, detail::rows First, detail::rows Second, class Next, class... Rest>
void transform(Out&& out, const First& first, const Second& second, const Next& next,
               const Rest&... rest) {
  detail::transform_inputs<Out, First, Second, Next, Rest...>(
      std::forward<Out>(out), {first, second, next, rest...},
      std::make_index_sequence<2 + sizeof...(Rest)>{});
}

/// `out[i] = in[indices[i]]`. `out` may be `in`. An index outside `in` is a kernel fault.
template <detail::rows Out, detail::rows In, detail::rows Indices>
void gather(Out&& out, const In& in, const Indices& indices) {
  detail::gather_or_scatter<true>(std::forward<Out>(out), in, indices);
}

/// `out[indices[i]] = in[i]`, where the indices all differ. One outside `out` is a kernel fault.
template <detail::rows Out, detail::rows In, detail::rows Indices>
void scatter(Out&& out, const In& in, const Indices& indices) {
  detail::gather_or_scatter<false>(std::forward<Out>(out), in, indices);
}

/// Reverses the elements in place.
template <detail::rows Rows>
void reverse(Rows&& rows) {
  const auto call = detail::context_of(rows);
  auto seen = call.template output<Rows>(rows);
  detail::expect_movable("reverse", rows);
  detail::run_each(call.backend, seen.size() / 2,
                   detail::swap_with_mirror_image<decltype(seen)>{seen});
}

}  // namespace ferry
