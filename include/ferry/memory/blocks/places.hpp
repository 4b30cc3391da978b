// Where the data in a value lives, as far as its type shows.
#pragma once

#include <ferry/backends/cpu/backend.hpp>
#include <ferry/memory/blocks/image_handle.hpp>
#include <type_traits>

namespace ferry::detail {

FERRY_DETAIL_REASON(on_host,
                    "a kernel's arguments live in different places. Move the host data with "
                    "ferry::adapt(backend, x).");
FERRY_DETAIL_REASON(on_another_backend,
                    "the arrays live on different kinds of back end. Bring them together with "
                    "ferry::adapt(backend, x).");
FERRY_DETAIL_REASON(nested_on_host,
                    "only arrays of plain elements can be used in place. Pack nested data, maps "
                    "and vector<bool> with ferry::adapt(backend, x), on the CPU too.");

struct outermost_containers {
  template <class T>
  static constexpr bool enters = !is_plain<T> && !is_indirect<T> && !keeps_own_type<T>;
};

// Lists where each outermost container lives. A ferry::view may point anywhere: `any_access`.
struct place_check : outermost_containers {
  static constexpr bool needs_no_path = true;

  template <class T, class... Path>
  static constexpr auto violations() {
    if constexpr (is_handle<T>) {
      return type_list<tag<typename rule_of<T>::backend>>{};
    } else if constexpr (is_view<T>) {
      return type_list<typename rule_of<T>::access>{};
    } else if constexpr (is_indirect<T> || keeps_own_type<T>) {
      return type_list<host_access>{};
    } else {
      return type_list<>{};
    }
  }
};

// Folds places, with `|`, into the back end that runs a call: the first GPU, or else the CPU, or
// void if no argument lives anywhere.
template <class Best>
struct backend_choice : tag<Best> {
  template <class Place>
  auto operator|(Place /*next*/) const {
    if constexpr (requires { requires is_gpu<Best>; }) {
      return *this;
    } else if constexpr (is_instance<Place, tag>) {
      return backend_choice<
          std::conditional_t<is_gpu<typename Place::type>, typename Place::type, cpu_backend>>{};
    } else {
      return backend_choice<std::conditional_t<Place::host_memory, cpu_backend, Best>>{};
    }
  }
};

template <class... Place>
auto choose_backend(type_list<Place...>) -> decltype((backend_choice<void>{} | ... | Place{}));

template <class... T>
using backend_of = typename decltype(choose_backend(
    (type_list<>{} + ... + violations_in<place_check, T>{})))::type;

template <class... T>
using backend_or_cpu =
    std::conditional_t<std::is_void_v<backend_of<T...>>, cpu_backend, backend_of<T...>>;

template <class T>
constexpr bool works_in_place() {
  if constexpr (is_map<T>) {
    return false;
  } else {
    return rule_of<T>::contiguous && (is_plain<element_of<T>> || keeps_own_type<element_of<T>>);
  }
}

// Finds the containers that a kernel on Backend cannot use where they are.
template <class Backend, bool Packing = true>
struct reach_check : outermost_containers {
  template <class T, class... Path>
  static constexpr auto violations() {
    if constexpr (is_handle<T>) {
      using place = typename rule_of<T>::backend;
      using reason = std::conditional_t<is_gpu<place>, on_another_backend, on_host>;
      return violation_if<!std::is_same_v<place, Backend>, reason, T, Path...>{};
    } else if constexpr (is_view<T>) {
      using access = typename rule_of<T>::access;
      using reason = std::conditional_t<access::host_memory, on_host, on_another_backend>;
      constexpr bool fits =
          std::is_same_v<access, access_of<Backend>> || std::is_same_v<access, any_access>;
      return violation_if<!fits, reason, T, Path...>{};
    } else if constexpr (!is_indirect<T>) {
      return violation_if<is_gpu<Backend> && needs_image<T>, on_host, T, Path...>{};
    } else if constexpr (is_gpu<Backend>) {
      return violation_if<true, on_host, T, Path...>{};
    } else {
      return violation_if<Packing && !works_in_place<T>(), nested_on_host, T, Path...>{};
    }
  }
};

template <class Backend, class... T>
using out_of_reach = decltype((type_list<>{} + ... + violations_in<reach_check<Backend>, T>{}));

}  // namespace ferry::detail
