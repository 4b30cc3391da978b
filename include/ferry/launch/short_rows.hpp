// Tells the compiler the length of the rows of a job's views. A loop over short rows
// then has constant strides, and is vectorised across the rows.
#pragma once

#include <ferry/backends/cpu/ranges.hpp>
#include <ferry/launch/job.hpp>
#include <ferry/memory/forms/view.hpp>
#include <ferry/rules/kinds/mirror.hpp>

namespace ferry::detail {

template <class T, int N>
inline constexpr bool is_view_of_rank = false;
template <class T, int N, class Access>
inline constexpr bool is_view_of_rank<view<T, N, Access>, N> = true;

// Calls f(view) for each view of N dimensions in a bound argument, or in its structs' fields.
template <int N, class T, class F>
void for_each_view_of_rank([[maybe_unused]] T& x, [[maybe_unused]] const F& f) {
  if constexpr (is_view_of_rank<T, N>) {
    f(x);
  } else if constexpr (is_instance<T, by_value>) {
    for_each_view_of_rank<N>(x.value, f);
  } else if constexpr (is_mirror<T>) {
    rule_of<T>::visit(x, [&f](step /*taken*/, auto&& part) { for_each_view_of_rank<N>(part, f); });
  }
}

template <class Bound, int N>
inline constexpr bool is_view_of_other_rank = false;
template <class T, int Rank, class Access, int N>
inline constexpr bool is_view_of_other_rank<by_value<view<T, Rank, Access>>, N> = Rank != N;

// Only a user's job as it stands has this. A job that wraps one may change the positions.
template <class Kernel, std::size_t... I, class... Bound>
  requires(sizeof(job<Kernel, std::index_sequence<I...>, Bound...>) <= most_copied_bytes)
struct short_rows_of<job<Kernel, std::index_sequence<I...>, Bound...>> {
  using job_type = job<Kernel, std::index_sequence<I...>, Bound...>;

  template <int N>
  static constexpr bool all_have_rank = !(is_view_of_other_rank<Bound, N> || ...);

  template <int N>
  static bool all_have_length([[maybe_unused]] job_type work, index_t length) {
    bool same = true;
    [[maybe_unused]] const auto test = [&](const auto& x) { same &= x.extent(N - 1) == length; };
    (for_each_view_of_rank<N>(static_cast<argument<I, Bound>&>(work).bound, test), ...);
    return same;
  }

  // Stores the length that the views already have.
  template <int N>
  static void restate([[maybe_unused]] job_type& work, index_t length) {
    [[maybe_unused]] const auto store = [length]<class View>(View& x) {
      extents<N> shape = rule<View>::shape(x);
      shape.back() = length;
      x = View(rule<View>::begin(x), shape);
    };
    (for_each_view_of_rank<N>(static_cast<argument<I, Bound>&>(work).bound, store), ...);
  }
};

}  // namespace ferry::detail
