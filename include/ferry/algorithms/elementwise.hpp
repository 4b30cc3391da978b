// The algorithms in which each element is handled on its own.
#pragma once

#include <ferry/algorithms/rows.hpp>
#include <ferry/backends/kernel_support.hpp>
#include <type_traits>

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

template <class Out, class F, class Left, class Right>
struct transform_row_pairs {
  Out out;
  F f;
  Left left;
  Right right;

  FERRY_FN void operator()(index_t i) const {
    set_row(out, i, f(row_at(left, i), row_at(right, i)));
  }
};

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
  const auto site = site_of(out, in, indices);
  const auto to = site.template output<Out>(out);
  if constexpr (Gather) {
    check_same_shape("gather", "the output", to, "the index array", site.input(indices));
  } else {
    check_same_shape("scatter", "the input", site.input(in), "the index array",
                     site.input(indices));
  }
  const stable_input from(site.backend, site.input(in), to, reading::anywhere);
  const stable_input where(site.backend, site.input(indices), to, reading::anywhere);
  [[maybe_unused]] const auto loan = lend_rows<row_t<decltype(to)>>(out, in);
  using body = move_by_index<Gather, std::remove_const_t<decltype(to)>, decltype(from.rows),
                             decltype(where.rows)>;
  run_each(site.backend, where.rows.size(), body{to, from.rows, where.rows});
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
  if constexpr (detail::allowed<detail::offence_if<!detail::is_plain<element>,
                                                   detail::fill_not_plain, element>>()) {
    const auto site = detail::site_of(out);
    auto to = site.template output<Out>(out);
    detail::run_each(site.backend, to.size(),
                     detail::fill_rows<decltype(to)>{to, site.input(value)});
  }
}

/// `out[i] = first + i * step`.
template <detail::rows Out, class Value = typename std::remove_cvref_t<Out>::value_type>
void iota(Out&& out, std::type_identity_t<Value> first = 0, std::type_identity_t<Value> step = 1) {
  const auto site = detail::site_of(out);
  auto to = site.template output<Out>(out);
  detail::run_each(site.backend, to.size(), detail::number_rows<decltype(to)>{to, first, step});
}

/// `out[i] = f(in[i])`. `out` may be `in`. Throws `shape_mismatch` unless the two have one shape.
template <detail::rows Out, detail::rows In, class F>
void transform(Out&& out, const In& in, const F& f) {
  const auto site = detail::site_of(out, in, f);
  auto to = site.template output<Out>(out);
  detail::check_same_shape("transform", "the output", to, "the input", site.input(in));
  const detail::stable_input from(site.backend, site.input(in), to, detail::reading::own_position);
  [[maybe_unused]] const auto loan = detail::lend_rows<detail::row_t<decltype(to)>>(out, in, f);
  using body =
      detail::transform_rows<decltype(to), decltype(site.function(f)), decltype(from.rows)>;
  detail::run_each(site.backend, to.size(), body{to, site.function(f), from.rows});
}

/// `out[i] = f(left[i], right[i])`, likewise.
template <detail::rows Out, detail::rows Left, detail::rows Right, class F>
void transform(Out&& out, const Left& left, const Right& right, const F& f) {
  const auto site = detail::site_of(out, left, right, f);
  auto to = site.template output<Out>(out);
  detail::check_same_shape("transform", "the output", to, "the first input", site.input(left));
  detail::check_same_shape("transform", "the output", to, "the second input", site.input(right));
  const detail::stable_input a(site.backend, site.input(left), to, detail::reading::own_position);
  const detail::stable_input b(site.backend, site.input(right), to, detail::reading::own_position);
  [[maybe_unused]] const auto loan =
      detail::lend_rows<detail::row_t<decltype(to)>>(out, left, right, f);
  using body = detail::transform_row_pairs<decltype(to), decltype(site.function(f)),
                                           decltype(a.rows), decltype(b.rows)>;
  detail::run_each(site.backend, to.size(), body{to, site.function(f), a.rows, b.rows});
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
  const auto site = detail::site_of(rows);
  auto seen = site.template output<Rows>(rows);
  detail::run_each(site.backend, seen.size() / 2,
                   detail::swap_with_mirror_image<decltype(seen)>{seen});
}

}  // namespace ferry
