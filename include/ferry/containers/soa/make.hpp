// A soa from columns that exist already, or from new ones on a back end.
#pragma once

#include <ferry/containers/soa.hpp>
#include <ferry/memory/adapt/create.hpp>
#include <ferry/memory/copy/copy.hpp>
#include <type_traits>
#include <utility>

namespace ferry {
namespace detail {

FERRY_DETAIL_REASON(
    unfit_columns,
    "make_soa takes one column per field, in the order of FERRY_STRUCT and of the "
    "field's type: all arrays on one back end, all vectors passed with std::move, or "
    "all host containers that outlive it. A nested struct takes a soa.");

template <class Column>
decltype(auto) unwrapped(Column&& column) {
  if constexpr (is_instance<std::remove_cvref_t<Column>, soa>) {
    auto& inner = named_parts<std::remove_cvref_t<Column>>::of(column);
    return std::conditional_t<std::is_reference_v<Column>, decltype(inner),
                              std::remove_cvref_t<decltype(inner)>&&>(inner);
  } else {
    return std::forward<Column>(column);
  }
}

template <class Result, class... Field, class... Column>
auto assemble_soa(type_list<Field...>, Column&&... column) {
  constexpr bool fit = [] {
    if constexpr (sizeof...(Field) != sizeof...(Column)) {
      return false;
    } else {
      return (std::is_convertible_v<decltype(unwrapped(std::declval<Column>())),
                                    typename Field::type> &&
              ...);
    }
  }();
  if constexpr (allowed<violation_if<!fit, unfit_columns, type_list<Column...>>>()) {
    Result result(from_columns{}, {{{unwrapped(std::forward<Column>(column))}...}});
    check_columns(named_parts<Result>::of(result), result.size());
    return result;
  }
}

template <class Soa>
using columns_of = std::remove_reference_t<decltype(named_parts<Soa>::of(std::declval<Soa&>()))>;

// An adapted soa of unset rows.
template <class Soa, class Backend>
Soa allocate_soa(const Backend& backend, index_t rows) {
  Soa result;
  visit_columns(named_parts<Soa>::of(result), [&]<class Column>(Column& column) {
    column = allocate<typename Column::value_type>(backend, rows);
  });
  return result;
}

}  // namespace detail

/// A soa of T over existing columns, one per field, with no copy. Arrays are shared, vectors passed
/// with `std::move` are taken over, and other host containers are referred to. Throws
/// `shape_mismatch` if their lengths differ.
template <class T, class... Column>
[[nodiscard]] auto make_soa(Column&&... column) {
  using namespace detail;
  if constexpr ((has_any<std::remove_reference_t<Column>, fact::has_handle> || ...)) {
    using result = adapted_t<soa<T>, backend_of<std::remove_reference_t<Column>...>>;
    (void)get_backend(column...);  // throws for two devices
    return assemble_soa<result>(fields_of<columns_of<result>>{}, std::forward<Column>(column)...);
  } else if constexpr (((!std::is_reference_v<Column> &&
                         has_any<std::remove_reference_t<Column>, fact::owning>) ||
                        ...)) {
    return assemble_soa<soa<T>>(fields_of<columns_t<T>>{}, std::forward<Column>(column)...);
  } else {
    constexpr bool read_only = (std::is_const_v<std::remove_reference_t<Column>> || ...);
    using result = view_t<std::conditional_t<read_only, const soa<T>, soa<T>>, cpu_backend>;
    return assemble_soa<result>(
        fields_of<columns_of<result>>{},
        view_of(static_cast<
                std::conditional_t<read_only, const std::remove_reference_t<Column>&, Column&>>(
            column))...);
  }
}

/// `copy` into a temporary soa whose columns outlive it, such as a slice.
template <class T, class Columns, class From>
  requires(detail::is_destination<
           std::remove_cvref_t<decltype(detail::first_column(std::declval<Columns&>()))>>())
void copy(soa<T, Columns>&& to, const From& from, keep_objects_t = {}) {
  ferry::copy(to, from);
}

}  // namespace ferry
