// Makes a type_schema, the part of a descriptor that needs no object: names, and the types inside.
#pragma once

#include <array>
#include <cstring>
#include <ferry/core/compiler/mangled_name.hpp>
#include <ferry/memory/inspect/element_kind.hpp>
#include <ferry/memory/inspect/members.hpp>

namespace ferry::detail {

// This must not be constexpr, as a lambda would be. An optimising g++ would then make a part's
// schema while it makes the whole's, which fails for a type that holds itself.
template <class T>
const type_descriptor& schema_at_run_time() {
  return schema_of<T>();
}

template <class T>
constexpr type_schema::part_type schema_part(std::string_view name = {}) {
  return {name, schema_at_run_time<T>, std::is_const_v<T>};
}

template <class List>
inline constexpr std::array<type_schema::part_type, 0> schema_parts{};
template <class... T>
inline constexpr std::array<type_schema::part_type, sizeof...(T)> schema_parts<type_list<T...>>{
    schema_part<T>()...};

template <class Fields>
inline constexpr std::array<type_schema::part_type, 0> schema_fields{};
template <class... Field>
inline constexpr std::array<type_schema::part_type, sizeof...(Field)>
    schema_fields<type_list<Field...>>{schema_part<typename Field::type>(Field::name())...};

template <class Field>
constexpr type_schema::field_bytes bytes_of_field() {
  constexpr field_extent extent = extent_of<declared_t<Field>>();
  return {extent.offset, extent.is_located ? extent.size : 0};
}

template <class Fields>
inline constexpr std::array<type_schema::field_bytes, 0> host_fields{};
template <class... Field>
inline constexpr std::array<type_schema::field_bytes, sizeof...(Field)>
    host_fields<type_list<Field...>>{bytes_of_field<Field>()...};

template <class T>
constexpr bool takes_any_bytes() {
  if constexpr (!is_plain<T> || is_sum<T> || is_mirror<T>) {
    return false;
  } else if constexpr (is_leaf<T> && !has_fields<T>) {
    return !std::is_same_v<T, bool>;
  } else {
    return []<class... Part>(type_list<Part...>) {
      return (takes_any_bytes<std::remove_const_t<Part>>() && ...);
    }(typename opening_rule<T>::parts{});
  }
}

template <class T>
constexpr type_schema::kind_type kind_of_leaf() {
  if (std::is_same_v<T, bool>) return type_schema::boolean;
  if (std::is_same_v<T, char>) return type_schema::character;
  if (std::is_floating_point_v<T>) return type_schema::real_number;
  if (std::is_same_v<T, stored_raw_pointer>) return type_schema::raw_pointer;
  if (!std::is_integral_v<T>) return is_refused<T> ? type_schema::refused : type_schema::opaque;
  return std::is_signed_v<T> ? type_schema::signed_number : type_schema::unsigned_number;
}

// Gives a sum the part with that index, filled with zeros.
template <class T>
void choose_part(void* object, std::size_t index) {
  with_part<T>(index, [&](auto i) {
    using part = std::remove_const_t<type_at<i.value, typename rule_of<T>::parts>>;
    uninitialized_storage<part> zeros;
    std::memset(zeros.data(), 0, sizeof(part));
    rule_of<T>::template emplace<i.value>(*static_cast<T*>(object), *zeros);
  });
}

template <class T>
void point_view(void* object, void* elements, void* values, const index_t* shape) {
  decltype(shape_of(std::declval<T>())) extents;
  std::memcpy(extents.data(), shape, sizeof(extents));
  ::new (object) T(rule_of<T>::make(elements, values, extents));
}

template <class T>
std::span<const std::byte> bytes_of_row(const void* object, [[maybe_unused]] bool& on_device) {
  if constexpr (is_view<T>) on_device = !rule_of<T>::access::host_memory;
  const T& row = *static_cast<const T*>(object);
  return {static_cast<const std::byte*>(address_of(row)), bytes_of(row)};
}

template <class T>
constexpr void add_range_schema(type_schema& type) {
  using rule = rule_of<T>;
  type.kind = is_map<T>         ? type_schema::map
              : rule::rank == 0 ? type_schema::pointer
                                : type_schema::sequence;
  type.length = rule::rank;
  type.shared = rule::shared;
  if constexpr (is_map<T>) {
    using key = typename rule::key;
    type.parts = schema_parts<
        std::conditional_t<rule::is_set, type_list<key>, type_list<key, typename rule::element>>>;
  }
  if constexpr (is_instance<T, owned_elements> || is_instance<T, jagged_rows>)
    type.name = is_owner<T> ? "sized" : "jagged";
  if constexpr (is_text<T>) {
    type.name = is_owner<T> ? "std::string" : "std::string_view";
  } else {
    type.shown = type.parts;
  }
  if constexpr (is_sequence<T>) {
    if constexpr (rule::contiguous && rule::rank == 1 && is_plain<element_of<T>>)
      type.row_bytes = bytes_of_row<T>;
  }
  if constexpr (is_view<T>) {
    type.anywhere = std::is_same_v<typename rule::access, any_access>;
    type.point = point_view<T>;
  }
}

template <class T>
std::string summary_of(const void* object) {
  const T& x = *static_cast<const T*>(object);
  std::string text = rule_of<T>::size_in_words(x);
  if constexpr (is_handle<decltype(x.storage)>)
    text = join({text, " on ", x.storage.backend().name()});
  return text;
}

template <class T>
constexpr void add_struct_schema(type_schema& type) {
  using original = typename origin<T>::type;
  type.kind = type_schema::fields;
  type.may_hide_fields =
      is_plain<T> && !std::is_aggregate_v<T> && !has_own_rule<T> && !has_class_list<T>;
  type.parts = schema_fields<typename opening_rule<T>::fields>;
  if constexpr (!has_own_rule<original> && origin<T>::whole) {
    type.original = &type_key<original>;
    type.mangled_name = mangled_pointer_name<original>;
    // A template that holds views in place of containers has lost the user's layout.
    if constexpr (is_plain<original> || is_mirror<T>) {
      type.host_size = sizeof(original);
      if constexpr (has_field_list<original>) type.host_fields = host_fields<fields_of<original>>;
    }
  }
}

template <class T>
constexpr type_schema make_schema() {
  using rule = rule_of<T>;
  using original = typename origin<T>::type;
  type_schema type{.name = type_name<original>(),
                   .parts = schema_parts<typename rule::parts>,
                   .any_bytes = takes_any_bytes<T>(),
                   .is_empty = std::is_empty_v<T>,
                   .is_class = has_class_list<original> && !is_plain<T> && !is_base_class<T> &&
                               origin<T>::whole && !is_instance<T, itself>};
  type.in_array = &elements_of<T>;
  type.alone = &elements_of<T, true>;
  type.is_polymorphic = std::is_polymorphic_v<original>;
  type.is_assignable = std::is_move_assignable_v<T>;
  type.is_wrapper = is_instance<T, itself>;
  if constexpr (is_raw_pointer<T> || std::is_same_v<T, stored_raw_pointer>) {
    type.stored_size = sizeof(void*);
  } else if constexpr (!has_any<T, fact::refused>) {
    type.stored_size = sizeof(host_view_t<T>);
  }
  if constexpr (is_range<T>) {
    add_range_schema<T>(type);
  } else if constexpr (is_handle<T>) {
    type.kind = type_schema::handle;
    type.parts = schema_parts<type_list<typename rule::contents>>;
    type.length = rule::holds_one_object ? 1 : 0;
    type.is_wrapper = rule::holds_one_object;
    if (rule::holds_one_object) type.shown = type.parts;
  } else if constexpr (is_proxy<T>) {
    type.kind = is_foreign<T> ? type_schema::foreign : type_schema::custom;
    type.is_wrapper = is_foreign<T>;
  } else if constexpr (is_sum<T>) {
    type.kind = rule::may_be_empty ? type_schema::optional : type_schema::variant;
    if constexpr (!has_any<T, fact::owning | fact::borrowing | fact::has_handle | fact::refused |
                                  fact::has_object_image>)
      type.choose = choose_part<T>;
  } else if constexpr (is_fixed_array<T>) {
    type.kind = type_schema::fixed_array;
    type.length = rule::size;
  } else if constexpr (has_fields<T>) {
    add_struct_schema<T>(type);
  } else if constexpr (is_complex<T>) {
    type.kind = type_schema::complex_number;
    type.parts = schema_parts<type_list<typename T::value_type>>;
  } else {
    type.kind = kind_of_leaf<T>();
    if constexpr (is_raw_pointer<T>) type.pointee = pointee_of<T>;
    if constexpr (kind_of_leaf<T>() == type_schema::opaque) {
      type.mangled_name = mangled_pointer_name<T>;
      type.value_mask = value_mask_of<T>;
    }
    if constexpr (std::is_enum_v<T>) {
      type.underlying = std::is_signed_v<std::underlying_type_t<T>> &&
                                !std::is_same_v<std::underlying_type_t<T>, char>
                            ? type_schema::signed_number
                            : type_schema::unsigned_number;
    }
  }
  if constexpr (requires { typename rule::shown; }) type.shown = schema_parts<typename rule::shown>;
  if constexpr (requires { rule::shown_name; }) {
    type.name = rule::shown_name;
    type.summary = summary_of<T>;
  }
  return type;
}

template <class T>
struct schema_for {
  static constexpr type_schema value = make_schema<T>();
};

}  // namespace ferry::detail
