// resize: a new shape for an array or an adapted soa.
#pragma once

#include <concepts>
#include <ferry/containers/soa/make.hpp>
#include <ferry/memory/adapt/create.hpp>
#include <ferry/memory/keep_alive/for_algorithms.hpp>
#include <ferry/memory/keep_alive/movable_rows.hpp>

namespace ferry {
namespace detail {

// Copies the elements that fit from `old` into `made`, which has the new shape and is filled.
template <class T, class Backend, int N>
array<T, Backend, N> with_elements_of(array<T, Backend, N> made, const array<T, Backend, N>& old) {
  expect_movable("resize", old);
  extents<N> common = shape_of(made);
  for (int d = 0; d < N; ++d)
    common[static_cast<std::size_t>(d)] = at_most(made.extent(d), old.extent(d));
  {
    [[maybe_unused]] const auto kept_alive = keep_rows_alive<T>(made, old);
    move_elements(made.backend(), common, sizeof(stored_t<T, Backend>), address_of(made),
                  strided_layout<N>::dense(shape_of(made)).strides, address_of(old),
                  strided_layout<N>::dense(shape_of(old)).strides);
  }
  // Without a clone it would share inner arrays with `old`, and so keep every earlier size alive.
  if constexpr (!is_plain<T>) made = ferry::clone(made);
  return made;
}

}  // namespace detail

/// Gives this handle an array of that shape. Each element keeps its indices, and new ones are
/// `T{}`. Other handles keep the old array, unless the shape stays the same. It throws as
/// `allocate` does, and `a` is then as it was.
template <class T, class Backend, int N, std::integral... Extent>
void resize(array<T, Backend, N>& a, Extent... extent) {
  static_assert(sizeof...(Extent) == N, "ferry: resize takes one extent for each dimension.");
  static_assert(!std::is_const_v<T>, "ferry: an array of const elements cannot be resized.");
  if constexpr (sizeof...(Extent) == N && !std::is_const_v<T>) {
    if (detail::shape_from(extent...) == detail::shape_of(a)) return;
    a = detail::with_elements_of(ferry::zeros<T>(a.backend(), extent...), a);
  }
}

/// The same for the rows of an adapted soa.
template <class T, class Columns>
  requires(detail::has_any<Columns, detail::fact::has_handle>)
void resize(soa<T, Columns>& rows, index_t count) {
  if (count == rows.size()) return;
  soa<T, Columns> made = rows;
  const T blank{};
  detail::for_each_cell(
      detail::unwrapped(made), blank, [&]<class Column>(Column& column, const auto& value) {
        typename Column::value_type cell{};
        detail::assign_cell(cell, value);
        column = detail::with_elements_of(ferry::full(column.backend(), cell, count), column);
      });
  rows = std::move(made);
}

}  // namespace ferry
