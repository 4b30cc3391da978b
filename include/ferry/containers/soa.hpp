// A struct of arrays that is used like an array of structs.
#pragma once

#include <algorithm>
#include <ferry/containers/soa/columns.hpp>
#include <ferry/containers/soa/iterator.hpp>
#include <ferry/containers/soa/row.hpp>
#include <ferry/memory/view_of/view_of.hpp>
#include <initializer_list>
#include <type_traits>
#include <utility>
#include <vector>

namespace ferry {

/// A column per field of T, which has a FERRY_STRUCT. `s[i].x += 1`, `T row = s[i]` and
/// `s[i] = row` work on the host and in kernels; `auto p = s[i]` refers to the row. `get<"x">(s)`
/// is a column. The adapted and view forms have the members that do not change its size; the second
/// parameter tells them apart, and is Ferry's own.
template <class T, class Columns = detail::columns_t<T>>
class soa {
  using first_column_type =
      std::remove_reference_t<decltype(detail::first_column(std::declval<Columns&>()))>;
  static constexpr bool is_view = detail::is_view<first_column_type>;
  static constexpr bool is_adapted = detail::is_handle<first_column_type>;
  static constexpr bool is_host = !is_view && !is_adapted;
  using mutable_columns = std::conditional_t<is_view, const Columns, Columns>;

 public:
  using value_type = T;
  using size_type = index_t;
  using reference = const detail::soa_row<T, mutable_columns>;
  using const_reference = const detail::soa_row<T, const Columns>;
  using iterator = detail::soa_iterator<T, mutable_columns, is_view>;
  using const_iterator = detail::soa_iterator<T, const Columns, is_view>;

  soa() = default;
  constexpr soa(detail::from_columns, Columns columns) : columns_(std::move(columns)) {}
  explicit soa(index_t count, const T& row = T{})
    requires is_host
  {
    resize(count, row);
  }
  explicit soa(const std::vector<T>& rows)
    requires is_host
      : soa(rows.begin(), rows.end()) {}
  soa(std::initializer_list<T> rows)
    requires is_host
      : soa(rows.begin(), rows.end()) {}
  template <std::input_iterator Iterator>
    requires is_host
  soa(Iterator first, Iterator last) {
    if constexpr (std::random_access_iterator<Iterator>) reserve(last - first);
    for (; first != last; ++first) push_back(*first);
  }

  FERRY_DETAIL_HOST_TYPES_TOO
  FERRY_FN constexpr index_t size() const {
    return static_cast<index_t>(detail::first_column(columns_).size());
  }
  FERRY_FN constexpr bool empty() const { return size() == 0; }
  auto backend() const
    requires is_adapted
  {
    return detail::first_column(columns_).backend();
  }

  FERRY_FN constexpr reference operator[](index_t i) { return {columns_, i}; }
  FERRY_FN constexpr const_reference operator[](index_t i) const { return {columns_, i}; }
  FERRY_FN constexpr reference front() { return (*this)[0]; }
  FERRY_FN constexpr const_reference front() const { return (*this)[0]; }
  FERRY_FN constexpr reference back() { return (*this)[size() - 1]; }
  FERRY_FN constexpr const_reference back() const { return (*this)[size() - 1]; }

  FERRY_FN constexpr iterator begin() { return {columns_, 0}; }
  FERRY_FN constexpr const_iterator begin() const { return {columns_, 0}; }
  FERRY_FN constexpr iterator end() { return {columns_, size()}; }
  FERRY_FN constexpr const_iterator end() const { return {columns_, size()}; }

  /// `count` rows from `first` on, with no copy. Outside a kernel it throws `shape_mismatch` if
  /// they are not all there.
  FERRY_FN constexpr soa slice(index_t first, index_t count) const
    requires is_view
  {
    return {detail::from_columns{}, detail::sliced<Columns>(columns_, first, count)};
  }
  auto slice(index_t first, index_t count)
    requires(!is_view)
  {
    return slice_of(*this, first, count);
  }
  auto slice(index_t first, index_t count) const
    requires(!is_view)
  {
    return slice_of(*this, first, count);
  }

  index_t capacity() const
    requires is_host
  {
    index_t least = INT64_MAX;
    detail::visit_columns(columns_, [&](const auto& column) {
      least = std::min(least, static_cast<index_t>(column.capacity()));
    });
    return least;
  }

  void reserve(index_t count)
    requires is_host
  {
    const std::size_t rows =
        detail::checked_bytes(detail::extents<1>{count}, sizeof(T)) / sizeof(T);
    detail::visit_columns(columns_, [&](auto& column) { column.reserve(rows); });
  }

  /// If `push_back`, `resize` or `insert` throws, the rows are as they were.
  void push_back(T row)
    requires is_host
  {
    grow([&] {
      detail::for_each_cell(columns_, row, []<class Column>(Column& column, auto& value) {
        if constexpr (std::is_array_v<std::remove_reference_t<decltype(value)>>) {
          detail::assign_cell(column.emplace_back(), value);
        } else {
          column.push_back(std::move(value));
        }
      });
    });
  }

  void resize(index_t count)
    requires is_host
  {
    resize_with(count, [] { return T{}; });
  }
  void resize(index_t count, const T& row)
    requires is_host
  {
    resize_with(count, [&] { return row; });
  }

  iterator insert(const_iterator where, T row)
    requires is_host
  {
    return insert_with(where, [&] { push_back(std::move(row)); });
  }

  template <std::input_iterator Iterator>
    requires is_host
  iterator insert(const_iterator where, Iterator first, Iterator last) {
    return insert_with(where, [&] {
      for (; first != last; ++first) push_back(*first);
    });
  }

  iterator erase(const_iterator first, const_iterator last)
    requires is_host
  {
    const index_t position = first - std::as_const(*this).begin();
    const index_t count = last - first;
    detail::visit_columns(columns_, [&](auto& column) {
      column.erase(column.begin() + position, column.begin() + position + count);
    });
    return begin() + position;
  }
  iterator erase(const_iterator where)
    requires is_host
  {
    return erase(where, where + 1);
  }
  void pop_back()
    requires is_host
  {
    truncate(size() - 1);
  }
  void clear()
    requires is_host
  {
    truncate(0);
  }

  friend bool operator==(const soa& a, const soa& b)
    requires is_host
  {
    bool equal = true;
    detail::for_each_cell(a.columns_, b.columns_,
                          [&](const auto& x, const auto& y) { equal = equal && x == y; });
    return equal;
  }

 private:
  friend struct detail::named_parts<soa>;

  template <class Self>
  static auto slice_of(Self& self, index_t first, index_t count) {
    detail::check_slice(first, count, self.size());
    if constexpr (is_host) {
      return ferry::view_of(self).slice(first, count);
    } else {
      using result =
          std::conditional_t<std::is_const_v<Self>,
                             detail::form_t<detail::read_only_handle_form, Columns>, Columns>;
      return soa<T, result>(detail::from_columns{},
                            detail::sliced<result>(self.columns_, first, count));
    }
  }

  void truncate(index_t count) {
    detail::visit_columns(
        columns_, [&](auto& column) { column.erase(column.begin() + count, column.end()); });
  }

  template <class F>
  void grow(const F& append) {
    const index_t before = size();
    try {
      append();
    } catch (...) {
      truncate(before);
      throw;
    }
  }

  template <class F>
  void resize_with(index_t count, const F& make_row) {
    if (count < 0 || count > capacity()) reserve(count < 0 ? count : std::max(count, 2 * size()));
    if (count <= size()) return truncate(count);
    grow([&] {
      while (size() < count) push_back(make_row());
    });
  }

  template <class F>
  iterator insert_with(const_iterator where, const F& append) {
    const index_t position = where - std::as_const(*this).begin();
    const index_t before = size();
    grow(append);
    detail::visit_columns(columns_, [&](auto& column) {
      std::rotate(column.begin() + position, column.begin() + before, column.end());
    });
    return begin() + position;
  }

  Columns columns_{};
};

template <class T>
soa(std::vector<T>) -> soa<T>;

namespace detail {

template <class T, class Columns>
struct named_parts<soa<T, Columns>> {
  FERRY_FN static constexpr Columns& of(soa<T, Columns>& x) { return x.columns_; }
  FERRY_FN static constexpr const Columns& of(const soa<T, Columns>& x) { return x.columns_; }
};

struct columns {};

// A soa's one part. It has no name, so that a path reads the same as in a struct of vectors.
template <class Columns>
struct columns_field {
  using type = Columns;
  static constexpr bool bit_field = false;

  static constexpr columns label() { return {}; }
  static constexpr std::string_view name() { return ""; }
  template <class Soa>
  static constexpr auto& get(Soa& x) {
    return named_parts<std::remove_const_t<Soa>>::of(x);
  }
};

// As with an array, the adapted form keeps the host's row type.
template <class Form, class Self, class T>
constexpr auto find_row_type() {
  if constexpr (requires { typename Form::template element<Self, T>; }) {
    return tag<std::remove_const_t<typename Form::template element<Self, T>>>{};
  } else if constexpr (requires { typename Form::placement; }) {
    return tag<T>{};
  } else {
    return tag<form_t<Form, T>>{};
  }
}

template <class T, class Columns>
struct rule<soa<T, Columns>> : product_rule<type_list<columns_field<Columns>>> {
  using shown = type_list<T>;
  static constexpr bool named_parts = true;

  template <class Form, class Self>
  using rebind = soa<typename decltype(find_row_type<Form, Self, T>())::type,
                     part_form_t<Form, Self, Columns>>;

  template <class Result, class F>
  static Result rebuild(const soa<T, Columns>& x, const F& f) {
    const Columns& parts = columns_field<Columns>::get(x);
    check_columns(parts, x.size());
    return Result(from_columns{}, f(tag<Columns>{}, parts));
  }
};

}  // namespace detail
}  // namespace ferry
