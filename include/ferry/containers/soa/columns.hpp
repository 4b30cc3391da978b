// The columns of a soa: a mirror of the row type with a container in place of each field.
#pragma once

#include <array>
#include <ferry/memory/forms/forms.hpp>
#include <type_traits>
#include <vector>

namespace ferry::detail {

// A vector of real bools, which a row can refer to. It is a template so that only the files that
// have such a column compile it.
template <class Stored = stored_bool>
class bool_column {
 public:
  using value_type = bool;

  bool_column() = default;
  bool_column(const std::vector<bool>& values) : values_(values.begin(), values.end()) {}

  std::size_t size() const { return values_.size(); }
  std::size_t capacity() const { return values_.capacity(); }
  bool empty() const { return values_.empty(); }
  bool* data() { return reinterpret_cast<bool*>(values_.data()); }
  const bool* data() const { return reinterpret_cast<const bool*>(values_.data()); }
  bool* begin() { return data(); }
  const bool* begin() const { return data(); }
  bool* end() { return data() + size(); }
  const bool* end() const { return data() + size(); }
  constexpr bool& operator[](std::size_t i) { return values_[i].value; }
  constexpr const bool& operator[](std::size_t i) const { return values_[i].value; }

  void reserve(std::size_t count) { values_.reserve(count); }
  void push_back(bool value) { values_.emplace_back(value); }
  void erase(const bool* first, const bool* last) {
    values_.erase(values_.begin() + (first - data()), values_.begin() + (last - data()));
  }

  bool operator==(const bool_column&) const = default;

 private:
  std::vector<Stored> values_;
};

template <class Stored>
struct rule<bool_column<Stored>> : list_rule<bool_column<Stored>, bool, holding::owned> {
  using list = std::vector<bool>;
  static bool_column<Stored> assemble(extents<1> /*shape*/, const list& values) { return values; }
};

// A vector cannot hold C arrays.
template <class T>
struct column_element : tag<T> {};
template <class T, std::size_t Size>
struct column_element<T[Size]> : tag<std::array<typename column_element<T>::type, Size>> {};

// A struct with FERRY_STRUCT is split further. Any other stays whole, so that its names still work.
struct columns_form : form_defaults {
  template <class T>
  static constexpr bool takes = true;

  template <class T>
  static constexpr auto find_result() {
    if constexpr (described<T> && is_product<T> && !has_marked_list<T>) {
      return tag<mirror_t<T, columns_form>>{};
    } else if constexpr (std::is_same_v<T, bool>) {
      return tag<bool_column<>>{};
    } else {
      return tag<std::vector<typename column_element<T>::type>>{};
    }
  }

  template <class T>
  using result = typename decltype(find_result<T>())::type;
};

FERRY_DETAIL_REASON(
    not_a_row_type,
    "soa<T> needs a T with FERRY_STRUCT, and rows that can be assigned, so no const "
    "field.");

struct row_check {
  template <class T>
  static constexpr bool enters = has_field_names<T>;

  template <class T, class... Path>
  static constexpr auto violations() {
    if constexpr (has_field_names<T>) {
      return const_fields<T, Path...>(fields_of<T>{});
    } else {
      return violation_if<sizeof...(Path) == 0, not_a_row_type, T>{};
    }
  }

  template <class T, class... Path, class... Field>
  static constexpr auto const_fields(type_list<Field...>) {
    return (violation_if < std::is_const_v<typename Field::type> || is_computed<Field>,
            not_a_row_type, T, Path..., decltype(Field::label()) > {} + ...);
  }
};

// The columns of a refused row type. Any use repeats the row's violations, so they appear once.
template <class T>
struct refused_columns : std::vector<T> {};
template <class T>
struct rule<refused_columns<T>> : refused_rule<violations_in<refusal_check, T>> {};

template <class T>
constexpr auto find_columns() {
  if constexpr (!can_carry<T>()) {
    return tag<refused_columns<T>>{};
  } else if constexpr (allowed<violations_in<row_check, T>>()) {
    return tag<mirror_t<T, columns_form>>{};
  } else {
    return tag<std::vector<T>>{};
  }
}

template <class T>
using columns_t = typename decltype(find_columns<T>())::type;

template <class Columns>
FERRY_FN constexpr auto& first_column(Columns& columns) {
  if constexpr (is_mirror<Columns>) {
    return first_column(field_at<0, Columns>::get(columns));
  } else {
    return columns;
  }
}

// Calls f(column), on the host.
template <class Columns, class F>
void visit_columns(Columns& columns, const F& f) {
  if constexpr (is_mirror<Columns>) {
    rule_of<Columns>::visit(columns, [&](step, auto& part) { visit_columns(part, f); });
  } else {
    f(columns);
  }
}

// Calls f(column, the row's value for it), on the host.
template <class Columns, class Row, class F>
void for_each_cell(Columns& columns, Row& row, const F& f) {
  if constexpr (is_mirror<Columns>) {
    for_each_index<fields_of<Columns>::size>([&](auto i) {
      auto&& part = field_at<i.value, Row>::get(row);
      for_each_cell(field_at<i.value, Columns>::get(columns), part, f);
    });
  } else {
    f(columns, row);
  }
}

// Throws unless all columns have `rows` rows. A user who holds a column can resize it.
template <class Columns>
void check_columns(const Columns& columns, index_t rows, std::string_view name = {}) {
  if constexpr (is_mirror<Columns>) {
    rule_of<Columns>::visit(
        columns, [&](step taken, const auto& part) { check_columns(part, rows, taken.name); });
  } else if (static_cast<index_t>(columns.size()) != rows) {
    throw shape_mismatch("the soa column " + std::string(name) + " has " +
                         std::to_string(columns.size()) + " rows, but the first has " +
                         std::to_string(rows));
  }
}

struct from_columns {};

// Slices of arrays are arrays, read-only if the arrays were const.
struct read_only_handle_form : form_defaults {
  using placement = adapted_placement;
  template <class T>
  static constexpr bool takes = is_handle<T>;
  template <class T>
  using result = decltype(std::declval<const T&>().slice(0, 0));
  template <class Previous, class Schema, class Self>
  static constexpr auto after_placement() {
    return tag<mirror_t<Self, read_only_handle_form>>{};
  }
};

// Slices every column. These two are constexpr so that kernels can call them: as FERRY_FN they
// would make nvcc compile the move constructors of arrays for the device.
template <class Result, class Columns>
constexpr Result sliced(Columns& columns, index_t first, index_t count);

template <class Result, class... New, class... Old, class Columns>
constexpr Result slice_each(type_list<New...>, type_list<Old...>, Columns& columns, index_t first,
                            index_t count) {
  return Result{
      {{sliced<std::remove_const_t<typename New::type>>(Old::get(columns), first, count)}...}};
}

template <class Result, class Columns>
constexpr Result sliced(Columns& columns, index_t first, index_t count) {
  if constexpr (is_mirror<Columns>) {
    return slice_each<Result>(fields_of<Result>{}, fields_of<Columns>{}, columns, first, count);
  } else {
    return columns.slice(first, count);
  }
}

}  // namespace ferry::detail
