// Some of a struct's or class's fields, under their own names.
#pragma once

#include <ferry/containers/lenses.hpp>
#include <ferry/memory/inspect/reader.hpp>
#include <ferry/memory/keep_alive/real_storage.hpp>
#include <type_traits>

namespace ferry {
namespace detail {

FERRY_DETAIL_REASON(
    selected_from_temporary,
    "select refers to the struct that it is given, so that must not be a temporary. "
    "Keep it in a variable.");
FERRY_DETAIL_REASON(not_selectable,
                    "a bit-field, a raw pointer, a jagged field or a sized one of nested elements "
                    "cannot be selected from an adapted class. Copy the whole object.");

// The struct whose fields a selection from T names.
template <class T>
struct selected_struct : tag<T> {};
template <class T, class Backend>
struct selected_struct<image_handle<T, Backend>> : tag<T> {};
template <class T>
using selected_t = typename selected_struct<std::remove_const_t<T>>::type;

// Where a field lies in its struct.
template <class Field, class T>
std::size_t offset_in() {
  if constexpr (requires { Field::place(); }) {
    return Field::place().offset;
  } else {
    uninitialized_storage<T> unset;
    return to_uintptr(__builtin_addressof(Field::get(*unset))) - to_uintptr(unset.data());
  }
}

// The owner of a selected field. A real object's storage lies outside its block, and a kernel can
// free it. A field that was resent or resized has a block of its own.
template <class Field, class T, class Backend>
std::shared_ptr<block> owner_of_selected(const image_handle<T, Backend>& x, void* elements,
                                         std::size_t bytes) {
  const std::shared_ptr<block>& whole = rule<image_handle<T, Backend>>::owner_of(x);
  if (bytes == 0) return whole;
  if (whole->real == nullptr) {
    const std::shared_ptr<block> own = block::around(elements, bytes, {});
    return own != nullptr && own->field_role != block::role::none ? own : whole;
  }
  const auto& field = declared_t<Field>::get(*static_cast<const T*>(address_of(x)));
  return whole->real->select(
      whole, block::share(new borrowed_block<Backend>(x.backend(), elements, bytes)),
      std::as_bytes(std::span(__builtin_addressof(field), 1)), Field::name());
}

// A handle to the T at that address, which is a part of an object that `owner` holds.
template <class T, class Backend>
image_handle<T, Backend> handle_at(const Backend& backend, const std::shared_ptr<block>& owner,
                                   const void* address) {
  using result = rule<image_handle<T, Backend>>;
  return result::make(
      backend, owner,
      rule_of<typename result::root>::make(const_cast<void*>(address), nullptr, {1}));
}

// A field of a class on a back end. Plain elements become an array, for which it waits.
template <class Field, class T, class Backend>
auto field_on_backend(const image_handle<T, Backend>& x) {
  using rule = rule<image_handle<T, Backend>>;
  using type = std::remove_const_t<typename Field::type>;
  constexpr bool is_flat = is_flat_on_host<type> && !is_text<type>;
  using unfit =
      violation_if<Field::bit_field || is_raw_pointer<type> || (is_counted<Field> && !is_flat),
                   not_selectable, T, decltype(Field::label())>;
  if (rule::owner_of(x) == nullptr) throw error("select: an adapted class holds no object");
  if constexpr (!allowed<unfit>()) {
    return 0;
  } else if constexpr (is_flat) {
    const auto as_array = [&](const type& elements) {
      using result = rule_of<adapted_t<type, Backend>>;
      return result::make(
          x.backend(), owner_of_selected<Field>(x, address_of(elements), bytes_of(elements)),
          rule_of<typename result::root>::make(address_of(elements), nullptr, shape_of(elements)));
    };
    if constexpr (is_counted<Field>) {
      host_copies copies;
      reader source{{&copies}};
      const T& object = source.open(x);
      return as_array(field_of<Field>(object, &source));
    } else {
      uninitialized_storage<type> header;
      download(x.backend(), header.data(),
               static_cast<std::byte*>(address_of(x)) + offset_in<Field, T>(), sizeof(type));
      return as_array(*header);
    }
  } else {
    return handle_at<type>(x.backend(), rule::owner_of(x),
                           static_cast<std::byte*>(address_of(x)) + offset_in<Field, T>());
  }
}

template <class T, class... Path>
auto select_fields(T& x, type_list<Path...>);

// What remains of each path that enters field I. The list is empty if a path selects I whole.
template <std::size_t I, class T, class... Path>
constexpr auto paths_into() {
  if constexpr (((position_in<Path, T>() == I && Path::last) || ...)) {
    return type_list<>{};
  } else {
    return (type_list<>{} + ... +
            std::conditional_t<position_in<Path, T>() == I, type_list<typename Path::rest>,
                               type_list<>>{});
  }
}

template <std::size_t I, class Inner, class T>
decltype(auto) select_field(T& x) {
  using field = field_at<I, selected_t<T>>;
  if constexpr (is_image_handle<T>) {
    using part = decltype(field_on_backend<field>(x));
    if constexpr (Inner::size == 0) {
      return field_on_backend<field>(x);
    } else {
      const_like<T, const_like<typename field::type, part>> whole = field_on_backend<field>(x);
      return select_fields(whole, Inner{});
    }
  } else if constexpr (Inner::size == 0) {
    return field::get(x);
  } else {
    return select_fields(field::get(x), Inner{});
  }
}

template <class... Known>
constexpr auto each_once(type_list<Known...> known) {
  return known;
}
template <class... Known, class First, class... Rest>
constexpr auto each_once(type_list<Known...>, First, Rest... rest) {
  return each_once(std::conditional_t<(std::is_same_v<First, Known> || ...), type_list<Known...>,
                                      type_list<Known..., First>>{},
                   rest...);
}

template <class T, class... Path, std::size_t... I>
auto select_at(T& x, type_list<Path...>, type_list<index_constant<I>...>) {
  using whole = selected_t<T>;
  if constexpr (!is_image_handle<T> && (Path::last && ...)) {
    return mirror_t<const_like<T, subset<whole, I...>>, reference_form>{
        {{field_at<I, whole>::get(x)}...}};
  } else {
    if constexpr (!std::is_const_v<T>) note_writable(x);
    using schema = picked<
        whole,
        pick<I,
             std::conditional_t<
                 !is_image_handle<T> && decltype(paths_into<I, whole, Path...>())::size == 0, void,
                 const_like<typename field_at<I, whole>::type,
                            std::remove_reference_t<
                                decltype(select_field<I, decltype(paths_into<I, whole, Path...>())>(
                                    x))>>>>...>;
    return mirror_t<const_like<T, schema>, reference_form>{
        {{select_field<I, decltype(paths_into<I, whole, Path...>())>(x)}...}};
  }
}

template <class Whole, class Path, std::size_t From>
auto if_missing(path_step<Path, From>) {
  return std::conditional_t<position_in<path_step<Path, From>, Whole>() == no_field,
                            decltype(missing_field<Path, Whole>()), type_list<>>{};
}

template <class T, class... Path>
auto select_fields(T& x, type_list<Path...> paths) {
  using whole = selected_t<T>;
  if constexpr (allowed<decltype((type_list<>{} + ... + if_missing<whole>(Path{})))>()) {
    return select_at(x, paths,
                     each_once(type_list<>{}, index_constant<position_in<Path, whole>()>{}...));
  }
}

}  // namespace detail

/// Refers to the named fields of `x`, or to paths such as "inner.v", and copies nothing. The other
/// fields never travel and may be of any type. `copy(x, adapted selection)` writes just these back.
/// From an adapted class it gives a handle for each field, an array where the elements are plain.
template <detail::fixed_string... Name, class T>
[[nodiscard]] auto select(T&& x) {
  constexpr bool lasts =
      std::is_lvalue_reference_v<T> || detail::refers_elsewhere<T> || detail::is_image_handle<T>;
  if constexpr (detail::allowed<
                    detail::violation_if<!lasts, detail::selected_from_temporary, T>>()) {
    return detail::select_fields(
        x, detail::type_list<detail::path_step<detail::spelling_of<Name>, 0>...>{});
  }
}

}  // namespace ferry
