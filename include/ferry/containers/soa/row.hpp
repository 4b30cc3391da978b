// One row of a soa: references into the columns, under the row type's field names.
#pragma once

#include <ferry/containers/lenses.hpp>
#include <ferry/containers/soa/columns.hpp>
#include <type_traits>
#include <utility>

namespace ferry::detail {

template <class Value, class Columns>
struct soa_row;

template <class T>
inline constexpr bool is_row = is_instance<std::remove_cvref_t<T>, soa_row>;

// What a row holds for one column, or for the columns of a nested struct.
template <class Value, class Column>
struct cell : tag<decltype(std::declval<Column&>()[0])> {};
template <class Value, class Column>
  requires is_mirror<Column>
struct cell<Value, Column> : tag<soa_row<std::remove_const_t<Value>, Column>> {};

template <class Columns, class Field>
using column_of = const_like<Columns, typename Field::type>;

template <class Value, class Columns, class Fields = fields_of<Value>,
          class ColumnFields = fields_of<Columns>>
struct row_cells;

template <class Value, class Columns, class... Field, class... Column>
struct row_cells<Value, Columns, type_list<Field...>, type_list<Column...>>
    : Column::template slot<
          typename cell<typename Field::type, column_of<Columns, Column>>::type>... {};

template <class Value, class Columns, class Fields = fields_of<Value>,
          class ColumnFields = fields_of<Columns>>
struct row_access;

FERRY_DETAIL_HOST_TYPES_TOO
template <class Value, class Column>
FERRY_FN constexpr decltype(auto) cell_at(Column& column, index_t i) {
  if constexpr (is_mirror<Column>) {
    return soa_row<std::remove_const_t<Value>, Column>(column, i);
  } else {
    return column[i];
  }
}

template <class Value, class Columns, class... Field, class... Column>
struct row_access<Value, Columns, type_list<Field...>, type_list<Column...>> {
  using fields = type_list<mirror_field<
      Column, typename cell<typename Field::type, column_of<Columns, Column>>::type>...>;

  FERRY_FN static constexpr row_cells<Value, Columns> at(Columns& columns, index_t i) {
    return {{cell_at<typename Field::type>(Column::get(columns), i)}...};
  }
};

template <class To, class From>
FERRY_FN constexpr void assign_cell(To& to, From&& from);

// A row's references make even a temporary row an lvalue; a temporary struct is moved from.
FERRY_DETAIL_HOST_TYPES_TOO
template <class Target, class Source, class To, class From>
FERRY_FN constexpr void assign_field(To& to, From&& from) {
  if constexpr (Target::bit_field) {
    Target::put(to, Source::get(from));
  } else if constexpr (std::is_lvalue_reference_v<From> || is_row<From> || Source::bit_field) {
    assign_cell(Target::get(to), Source::get(from));
  } else {
    assign_cell(Target::get(to), std::move(Source::get(from)));
  }
}

template <class... Target, class... Source, class To, class From>
FERRY_FN constexpr void assign_fields(type_list<Target...>, type_list<Source...>, To& to,
                                      From&& from) {
  (assign_field<Target, Source>(to, static_cast<From&&>(from)), ...);
}

FERRY_DETAIL_HOST_TYPES_TOO
template <class To, class From>
FERRY_FN constexpr void assign_cell(To& to, From&& from) {
  using source = std::remove_cvref_t<From>;
  if constexpr (is_row<To> || is_row<From>) {
    assign_fields(fields_of<To>{}, fields_of<source>{}, to, static_cast<From&&>(from));
  } else if constexpr (is_fixed_array<To> && !std::is_assignable_v<To&, From>) {
    for (std::size_t i = 0; i < rule_of<To>::size; ++i) assign_cell(to[i], from[i]);
  } else {
    to = static_cast<From&&>(from);
  }
}

template <class... Field, class Row>
FERRY_FN constexpr void swap_fields(type_list<Field...>, const Row& a, const Row& b);

FERRY_DETAIL_HOST_TYPES_TOO
template <class T>
FERRY_FN constexpr void swap_cells(T& a, T& b) {
  if constexpr (is_row<T>) {
    swap_fields(fields_of<T>{}, a, b);
  } else if (&a != &b) {
    T held = std::move(a);
    a = std::move(b);
    b = std::move(held);
  }
}

template <class... Field, class Row>
FERRY_FN constexpr void swap_fields(type_list<Field...>, const Row& a, const Row& b) {
  (swap_cells(Field::get(a), Field::get(b)), ...);
}

// A soa returns its rows const, so that `auto&` binds. Assignment is therefore const too, and
// writes to the columns.
template <class Value, class Columns>
struct soa_row : row_cells<Value, Columns> {
  FERRY_FN constexpr soa_row(Columns& columns, index_t i)
      : row_cells<Value, Columns>(row_access<Value, Columns>::at(columns, i)) {}
  soa_row(const soa_row&) = default;

  FERRY_DETAIL_HOST_TYPES_TOO
  FERRY_FN constexpr operator Value() const {
    Value value{};
    assign_cell(value, *this);
    return value;
  }

  // NOLINTBEGIN(bugprone-unhandled-self-assignment)
  FERRY_FN constexpr const soa_row& operator=(const soa_row& other) const& {
    return assign_cell(*this, other), *this;
  }
  template <class OtherValue, class Other>
    requires std::is_same_v<typename origin<std::remove_const_t<Other>>::type,
                            typename origin<std::remove_const_t<Columns>>::type>
  FERRY_FN constexpr const soa_row& operator=(const soa_row<OtherValue, Other>& other) const& {
    return assign_cell(*this, other), *this;
  }
  FERRY_FN constexpr const soa_row& operator=(const Value& value) const& {
    return assign_cell(*this, value), *this;
  }
  FERRY_FN constexpr const soa_row& operator=(Value&& value) const& {
    return assign_cell(*this, std::move(value)), *this;
  }
  // `auto held = *i; held = std::move(*j);` means to keep a copy, and would overwrite a row. The
  // ranges::min, max and rotate of libstdc++ 12 do that.
  template <class Row>
    requires std::is_same_v<Row, soa_row>
  FERRY_FN constexpr const soa_row& operator=(Row&& /*held*/) const& {
    static_assert(never<Row>,
                  "ferry: `auto row = soa[i]` refers to the row, so it cannot be moved back like a "
                  "copy. Declare it as the row's own type. The std::ranges::min, max and rotate of "
                  "libstdc++ 12 make this mistake: use min_element, max_element or std::rotate.");
    return *this;
  }
  // `held = *j` would overwrite a row too. Later versions of ranges::min and max do that.
  template <class Row>
    requires std::is_same_v<Row, const soa_row>
  FERRY_FN constexpr const soa_row& operator=(Row&& /*other*/) & {
    static_assert(
        never<Row>,
        "ferry: `auto row = soa[i]` refers to the row, so assigning another row to it would "
        "overwrite that one. Declare it as the row's own type, or as `auto&`. In place of "
        "std::ranges::min and max use min_element and max_element.");
    return *this;
  }
  // NOLINTEND(bugprone-unhandled-self-assignment)
};

template <class Value, class Columns>
struct own_fields<soa_row<Value, Columns>> {
  using type = typename row_access<Value, Columns>::fields;
};

template <class Value, class Columns>
struct origin<soa_row<Value, Columns>> : origin<std::remove_const_t<Columns>> {};

template <class Value, class Columns>
struct rule<soa_row<Value, Columns>> {
  static constexpr bool refers = true;
};

template <class Value, class Columns>
struct copy_of<soa_row<Value, Columns>> {
  static constexpr Value make(const soa_row<Value, Columns>& row) { return row; }
};

template <std::size_t I, class Value, class Columns>
FERRY_FN constexpr auto& get(const soa_row<Value, Columns>& row) {
  return bound_field<soa_row<Value, Columns>, I>::get(row);
}

}  // namespace ferry::detail

template <class Value, class Columns>
struct std::tuple_size<ferry::detail::soa_row<Value, Columns>>
    : std::integral_constant<std::size_t, ferry::detail::fields_of<Value>::size> {};

// The element type is a reference, so that a const row does not make its bound names const.
template <std::size_t I, class Value, class Columns>
struct std::tuple_element<I, ferry::detail::soa_row<Value, Columns>> {
  using type = decltype(ferry::detail::get<I>(
      std::declval<const ferry::detail::soa_row<Value, Columns>&>()));
};

// The general std::swap would accept rows, keep a reference in place of a copy and so lose one of
// them. Only overloads in std itself catch a qualified call.
namespace std {

template <class Value, class Columns>
FERRY_FN constexpr void swap(const ferry::detail::soa_row<Value, Columns>& a,
                             const ferry::detail::soa_row<Value, Columns>& b) {
  ferry::detail::swap_cells(a, b);
}

template <class Value, class Columns>
FERRY_FN constexpr void swap(ferry::detail::soa_row<Value, Columns>& a,
                             ferry::detail::soa_row<Value, Columns>& b) {
  ferry::detail::swap_cells(a, b);
}

}  // namespace std

namespace ferry::detail {
using std::swap;
}  // namespace ferry::detail
