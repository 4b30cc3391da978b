// Views to and from mdspan: the standard one, CUDA's, or any other with that interface.
#pragma once

#include <ferry/interop/dense.hpp>
#include <ferry/memory/blocks/array.hpp>
#include <type_traits>
#include <utility>
#include <version>

#if defined(__cpp_lib_mdspan)
#include <mdspan>
#endif

namespace ferry {
namespace detail {

template <class T>
concept mdspan_like = requires(const T& x) {
  typename T::layout_type;
  x.mapping();
  requires std::is_same_v<typename T::data_handle_type, typename T::element_type*>;
  requires std::is_same_v<typename T::reference, typename T::element_type&>;
  requires T::rank() > 0;
};

// Layouts are recognised by name, as each implementation has them in its own namespace.
template <class T>
inline constexpr bool has_layout_left =
    type_name<typename T::layout_type>().ends_with("::layout_left");
template <class T>
inline constexpr bool has_layout_right =
    type_name<typename T::layout_type>().ends_with("::layout_right");

template <class Result, class Pointer, class Source, int... D>
FERRY_FN constexpr Result with_extents_of(Pointer data, const Source& x,
                                          std::integer_sequence<int, D...>) {
  return Result(data, x.extent(D)...);
}

}  // namespace detail

/// As a field or an argument, an mdspan is host memory, like a span, and kernels index it with
/// `(i, j, ...)`. Unless it is contiguous, in layout_left or else in row-major order, it throws
/// `shape_mismatch`. An mdspan of device memory goes through `from_mdspan`.
template <detail::mdspan_like T>
struct container_traits<T> {
  static constexpr bool is_handle = true;

  static auto borrow(T& x) {
    constexpr int rank = static_cast<int>(T::rank());
    constexpr bool left = detail::has_layout_left<T>;
    const auto extent = [&](int d) { return x.extent(static_cast<std::size_t>(d)); };
    detail::check_no_gaps<rank, left>("an mdspan", extent,
                                      [&](int d) { return x.stride(static_cast<std::size_t>(d)); });
    return detail::with_stored_extents<rank, left>(extent, [&](auto... stored) {
      return detail::as_indexed<rank, left>(
          view<typename T::element_type, rank>(x.data_handle(), stored...));
    });
  }
};

/// A `ferry::view` of a layout_right mdspan's elements, wherever they are. It works in kernels.
template <detail::mdspan_like T>
FERRY_FN constexpr auto from_mdspan(const T& x) {
  static_assert(detail::has_layout_right<T>, "ferry: a view is row-major, so use layout_right.");
  constexpr int rank = static_cast<int>(T::rank());
  return detail::with_extents_of<view<typename T::element_type, rank>>(
      x.data_handle(), x, std::make_integer_sequence<int, rank>{});
}

/// The elements of a view, an array or a tensor as an Mdspan, which has layout_right and dynamic
/// extents. It works in kernels, does not wait, and keeps nothing alive.
template <detail::mdspan_like Mdspan, class T>
FERRY_FN constexpr Mdspan to_mdspan(T&& x) {
  constexpr int rank = detail::rank_of<std::remove_cvref_t<T>>();
  static_assert(
      detail::has_layout_right<Mdspan> && Mdspan::rank() == rank && Mdspan::rank_dynamic() == rank,
      "ferry: the mdspan needs layout_right, and a dynamic extent for each dimension.");
  return detail::with_extents_of<Mdspan>(x.data(), x, std::make_integer_sequence<int, rank>{});
}

#if defined(__cpp_lib_mdspan)
/// The elements of a view, an array or a tensor as a `std::mdspan`.
template <class T>
constexpr auto to_mdspan(T&& x) {
  using shape = std::dextents<index_t, detail::rank_of<std::remove_cvref_t<T>>()>;
  return ferry::to_mdspan<std::mdspan<std::remove_pointer_t<decltype(x.data())>, shape>>(x);
}
#endif

}  // namespace ferry
