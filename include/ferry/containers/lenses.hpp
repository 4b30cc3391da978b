// Reads and changes a field by its path, on the host and in kernels. Kernels call these as
// constexpr functions: as FERRY_FN, nvcc would compile a host struct's constructors for the device.
#pragma once

#include <ferry/reflect/fields.hpp>
#include <ferry/rules/kinds/structs.hpp>
#include <new>
#include <string_view>
#include <type_traits>
#include <utility>

namespace ferry {
namespace detail {

FERRY_DETAIL_REASON(no_such_field,
                    "the struct has no field of that name. Check the spelling against the fields "
                    "listed here; a struct with a base or a bit-field needs FERRY_STRUCT.");

// Specialised, with `of(x)`, by a container that looks names up in another struct.
template <class T>
struct named_parts {};

// string_view::find compares an address with null, which g++ cannot do at compile time under
// -fsanitize=undefined.
constexpr std::size_t next_dot(std::string_view path, std::size_t from) {
  while (from < path.size() && path[from] != '.') ++from;
  return from < path.size() ? from : std::string_view::npos;
}

template <class Path, std::size_t From>
struct path_step {
  static constexpr std::size_t dot = next_dot(Path::text(), From);
  static constexpr bool last = dot == std::string_view::npos;
  using rest = path_step<Path, dot + 1>;
  static constexpr std::string_view name() { return Path::text().substr(From, dot - From); }
};

template <class Step, class T>
constexpr std::size_t position_in() {
  if constexpr (reflectable<T>) {
    return find_field(fields_of<T>{}, Step::name());
  } else {
    return no_field;
  }
}

template <class Path, class T>
auto missing_field() {
  if constexpr (reflectable<T>) {
    return []<class... Field>(type_list<Field...>) {
      return type_list<at<no_such_field, Path, decltype(Field::label())...>>{};
    }(fields_of<T>{});
  } else {
    return type_list<at<no_such_field, Path, T>>{};
  }
}

template <class Path, std::size_t From, class T>
constexpr decltype(auto) follow(T& x) {
  using plain = std::remove_const_t<T>;
  using here = path_step<Path, From>;
  if constexpr (requires { named_parts<plain>::of(x); }) {
    return follow<Path, From>(named_parts<plain>::of(x));
  } else if constexpr (position_in<here, plain>() == no_field) {
    return allowed<decltype(missing_field<Path, plain>())>();
  } else if constexpr (here::last) {
    return declared_t<field_at<position_in<here, plain>(), plain>>::get(x);
  } else {
    return follow<Path, here::dot + 1>(field_at<position_in<here, plain>(), plain>::get(x));
  }
}

// x is a copy that the caller has just made, so even its const members may be made anew.
template <class Path, std::size_t From, class T, class Value>
constexpr void overwrite(T& x, Value&& value) {
  using here = path_step<Path, From>;
  if constexpr (requires { named_parts<T>::of(x); }) {
    overwrite<Path, From>(named_parts<T>::of(x), std::forward<Value>(value));
  } else if constexpr (position_in<here, T>() == no_field) {
    (void)allowed<decltype(missing_field<Path, T>())>();
  } else {
    using field = declared_t<field_at<position_in<here, T>(), T>>;
    using type = std::remove_const_t<typename field::type>;
    if constexpr (field::bit_field) {
      field::put(x, value);
    } else {
      type& part = const_cast<type&>(field::get(x));
      if constexpr (!here::last) {
        overwrite<Path, here::dot + 1>(part, std::forward<Value>(value));
      } else if constexpr (std::is_assignable_v<type&, Value>) {
        part = std::forward<Value>(value);
      } else {
        type made = std::forward<Value>(value);
        part.~type();
        ::new (static_cast<void*>(&part)) type(std::move(made));
      }
    }
  }
}

// Makes the copy that `set` and `modify` change. Proxies specialise it, as their copies alias.
template <class T>
struct copy_of {
  static constexpr T make(const T& x) { return x; }
};

template <class Schema, class Hint>
struct copy_of<mirror<Schema, reference_form, Hint>> {
  static auto make(const mirror<Schema, reference_form, Hint>& x) {
    return []<class... Field>(const auto& from, type_list<Field...>) {
      return mirror_t<std::remove_const_t<Schema>, unchanged_form>{{{Field::get(from)}...}};
    }(x, fields_of<Schema>{});
  }
};

}  // namespace detail

/// The field at a path such as "position.x": a reference, or a value if `x` is a temporary.
template <detail::fixed_string Path, class T>
constexpr decltype(auto) get(T&& x) {
  using path = detail::spelling_of<Path>;
  if constexpr (std::is_lvalue_reference_v<T> || detail::refers_elsewhere<T>) {
    return detail::follow<path, 0>(x);
  } else {
    using value = std::remove_cvref_t<decltype(detail::follow<path, 0>(x))>;
    return value(std::move(detail::follow<path, 0>(x)));
  }
}

/// A copy of `x` with `value` at the path. It works on const members too.
template <detail::fixed_string Path, class T, class Value>
[[nodiscard]] constexpr auto set(const T& x, Value&& value) {
  auto changed = detail::copy_of<T>::make(x);
  detail::overwrite<detail::spelling_of<Path>, 0>(changed, std::forward<Value>(value));
  return changed;
}

/// A copy of `x` with `f(old value)` at the path.
template <detail::fixed_string Path, class T, class F>
[[nodiscard]] constexpr auto modify(const T& x, F&& f) {
  using path = detail::spelling_of<Path>;
  auto changed = detail::copy_of<T>::make(x);
  detail::overwrite<path, 0>(changed, std::forward<F>(f)(detail::follow<path, 0>(x)));
  return changed;
}

}  // namespace ferry
