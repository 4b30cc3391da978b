// Reductions of a whole array, or along one axis.
#pragma once

#include <cstdint>
#include <ferry/algorithms/extremes.hpp>
#include <ferry/algorithms/generic/reduce_axis.hpp>
#include <ferry/algorithms/into.hpp>
#include <ferry/algorithms/rows.hpp>
#include <ferry/core/compiler/functional.hpp>
#include <type_traits>

namespace ferry {

/// A dimension of an array, counted from 0: `reduce(table, axis{1}, 0.0)` sums each row.
struct axis {
  int dimension;
};

namespace detail {

template <class Rows, class Predicate>
struct one_if {
  Rows rows;
  Predicate predicate;

  FERRY_FN index_t operator[](index_t i) const { return predicate(row_at(rows, i)) ? 1 : 0; }
};

template <class T, class In>
void expect_no_truncation() {
  static_assert(!std::is_integral_v<T> || !std::is_floating_point_v<typename In::value_type>,
                "ferry: reduce works in the type of init, so this truncates each element. Write "
                "0.0, or use sum.");
}

template <class T>
using sum_t = std::conditional_t<!std::is_integral_v<T>, T,
                                 std::conditional_t<std::is_signed_v<T> || std::is_same_v<T, bool>,
                                                    std::int64_t, std::uint64_t>>;

// Whether a count is at least a number.
struct reaches {
  index_t least;
  FERRY_FN bool operator()(index_t count) const { return count >= least; }
};

// Stores finish(how many elements match), where make_finish(number of elements) gives `finish`.
template <class Into, class In, class Predicate, class MakeFinish>
void count_into(const Into& result, const In& in, const Predicate& predicate,
                const MakeFinish& make_finish) {
  const auto call = context_of(result.target, in, predicate);
  auto rows = call.input(in);
  const one_if<decltype(rows), decltype(call.function(predicate))> ones{rows,
                                                                        call.function(predicate)};
  reduce_to(result, call.backend, rows.size(), ones, index_t{0}, std::plus<>{},
            make_finish(rows.size()));
}

// On the CPU, reduces each row in one pass, and gets the bits that reduce_axis would.
template <class T, class Source, class Op>
struct reduce_whole_rows {
  // Integers may be grouped in any way, so a row of them is one run, which vectorises.
  static constexpr bool regroups = std::is_integral_v<T> && is_commutative<Op, T>;

  static bool suits(const range<3>& shape) {
    const auto [rows, length, inner] = shape.extents();
    return inner == 1 && (length < 4 * axis_run || (regroups && (length <= 4096 || rows >= 256)));
  }

  Source source;
  index_t length;
  T init;
  Op op;
  T* out;

  FERRY_DETAIL_LOOP_INLINE T fold(index_t first, index_t last) const {
    T total = source[first];
    FERRY_DETAIL_ITEM_LOOP
    for (index_t i = first + 1; i < last; ++i) total = static_cast<T>(op(total, source[i]));
    return total;
  }

  FERRY_DETAIL_LOOP_INLINE void operator()(index_t row) const {
    const index_t step = regroups ? length : axis_run;
    const index_t last = (row + 1) * length;
    index_t first = row * length;
    T total = fold(first, at_most(first + step, last));
    while ((first += step) < last)
      total = static_cast<T>(op(total, fold(first, at_most(first + step, last))));
    out[row] = static_cast<T>(op(init, total));
  }
};

template <class Backend, class T, class Source, class Op>
void reduce_axis_on(const Backend& backend, const range<3>& shape, const Source& source,
                    const T& init, const Op& op, T* out) {
  if constexpr (!is_gpu<Backend> && std::is_arithmetic_v<T>) {
    using body = reduce_whole_rows<T, Source, Op>;
    if (body::suits(shape))
      return run_each(backend, shape.extent(0), body{source, shape.extent(1), init, op, out});
  }
  reduce_axis(backend, shape, source, init, op, out);
}

template <class In, class T, class Op>
auto reduce_along(const In& in, axis along, const T& init, const Op& op) {
  const auto call = context_of(in, op);
  const auto rows = call.input(in);
  constexpr int rank = rule_of<decltype(rows)>::rank;
  static_assert(rank > 1, "ferry: reducing along an axis needs two or more dimensions.");
  if (along.dimension < 0 || along.dimension >= rank) {
    throw shape_mismatch("reduce: an array of " + std::to_string(rank) +
                         " dimensions has no axis " + std::to_string(along.dimension));
  }
  coord<rank - 1> shape{};
  for (int d = 0; d < rank - 1; ++d) shape[d] = rows.extent(d < along.dimension ? d : d + 1);
  auto result = new_array<array<T, decltype(call.backend), rank - 1>>(call.backend, shape.indices);
  if (result.empty()) return result;
  index_t outer = 1;
  for (int d = 0; d < along.dimension; ++d) outer *= shape[d];
  const auto start = call.input(init);
  [[maybe_unused]] const auto kept_alive = keep_rows_alive<T>(result, in, init, op);
  const range shape_around{outer, rows.extent(along.dimension), result.size() / outer};
  const auto source = source_of<std::remove_const_t<decltype(start)>>(rows);
  const auto combine = call.function(op);
  auto* const out = result.data();
  if (rows.empty()) {
    run_store(call.backend, out, start, result.size());
  } else {
    with_typed(call.backend, [&shape_around, &source, &start, &combine, out](const auto& on) {
      reduce_axis_on(on, shape_around, source, start, combine, out);
    });
  }
  return result;
}

}  // namespace detail

/// `init op in[0] op in[1] ...`, in the type of `init`, for an associative `op`. It waits.
template <detail::rows In, class T, class Op = std::plus<>>
  requires(!std::is_same_v<T, axis>)
[[nodiscard]] T reduce(const In& in, const T& init, const Op& op = {}) {
  detail::expect_no_truncation<T, In>();
  const auto call = detail::context_of(in, op);
  const auto rows = call.input(in);
  auto start = call.input(init);
  return static_cast<T>(detail::run_reduce(call.backend, rows.size(),
                                           detail::source_of<decltype(start)>(rows), start,
                                           call.function(op)));
}

/// The same along one axis, into a new array that lacks that dimension. Throws `shape_mismatch` if
/// there is no such axis.
template <detail::shaped_rows In, class T, class Op = std::plus<>>
[[nodiscard]] auto reduce(const In& in, axis along, const T& init, const Op& op = {}) {
  detail::expect_no_truncation<T, In>();
  return detail::reduce_along(in, along, init, op);
}

/// The sum of the elements: in 64 bits for integers, else in their own type.
template <detail::rows In>
[[nodiscard]] auto sum(const In& in) {
  return ferry::reduce(in, detail::sum_t<typename In::value_type>{});
}

/// How many elements satisfy the predicate.
template <detail::rows In, class Predicate>
[[nodiscard]] index_t count_if(const In& in, const Predicate& predicate) {
  const auto call = detail::context_of(in, predicate);
  auto rows = call.input(in);
  const detail::one_if<decltype(rows), decltype(call.function(predicate))> ones{
      rows, call.function(predicate)};
  return detail::run_reduce(call.backend, rows.size(), ones, index_t{0}, std::plus<>{});
}

/// Whether some element satisfies the predicate, so false for an empty array. It tests them all.
template <detail::rows In, class Predicate>
[[nodiscard]] bool any_of(const In& in, const Predicate& predicate) {
  return ferry::count_if(in, predicate) > 0;
}

/// Whether every element satisfies the predicate, so true for an empty array. It tests them all.
template <detail::rows In, class Predicate>
[[nodiscard]] bool all_of(const In& in, const Predicate& predicate) {
  return ferry::count_if(in, predicate) == static_cast<index_t>(in.size());
}

/// These put their result `into` a box.
template <detail::is_into Into, detail::rows In, class T, class Op = std::plus<>>
void reduce(const Into& result, const In& in, const T& init, const Op& op = {}) {
  detail::expect_no_truncation<T, In>();
  const auto call = detail::context_of(result.target, in, op);
  const auto rows = call.input(in);
  auto start = call.input(init);
  detail::reduce_to(result, call.backend, rows.size(), detail::source_of<decltype(start)>(rows),
                    start, call.function(op));
}
template <detail::is_into Into, detail::rows In>
void sum(const Into& result, const In& in) {
  ferry::reduce(result, in, detail::sum_t<typename In::value_type>{});
}
template <detail::is_into Into, detail::rows In, class Predicate>
void count_if(const Into& result, const In& in, const Predicate& predicate) {
  detail::count_into(result, in, predicate, [](index_t) { return detail::as_it_is{}; });
}
template <detail::is_into Into, detail::rows In, class Predicate>
void any_of(const Into& result, const In& in, const Predicate& predicate) {
  detail::count_into(result, in, predicate, [](index_t) { return detail::reaches{1}; });
}
template <detail::is_into Into, detail::rows In, class Predicate>
void all_of(const Into& result, const In& in, const Predicate& predicate) {
  detail::count_into(result, in, predicate, [](index_t all) { return detail::reaches{all}; });
}

}  // namespace ferry
