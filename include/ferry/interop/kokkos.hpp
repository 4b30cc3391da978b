// Kokkos's views as fields and arguments, and Ferry's arrays as Kokkos's views.
#pragma once

#include <Kokkos_Core.hpp>
#include <ferry/backends/choose.hpp>
#include <ferry/interop/dense.hpp>
#include <ferry/memory/adapt/create.hpp>
#include <memory>
#include <type_traits>

namespace ferry {
namespace detail {

// `backend_for` and `space_for` pair each Kokkos memory space with the back end of that memory.
inline cpu_backend backend_for(tag<Kokkos::HostSpace>) { return {}; }
inline Kokkos::HostSpace space_for(const cpu_backend& /*backend*/) { return {}; }

#if defined(KOKKOS_ENABLE_CUDA)
inline cuda_backend backend_for(tag<Kokkos::CudaSpace>) {
  return cuda_backend(Kokkos::Cuda().cuda_device());
}
inline Kokkos::CudaSpace space_for(const cuda_backend& backend) {
  if (backend.ordinal() != Kokkos::Cuda().cuda_device()) {
    throw invalid_launch("Kokkos does not run on " + backend.name());
  }
  return {};
}
#endif

// Kokkos spells N run-time extents as N stars.
template <class T, int N>
struct starred : starred<T*, N - 1> {};
template <class T>
struct starred<T, 0> : tag<T> {};

}  // namespace detail

/// A Kokkos view acts as an array on the back end of its memory space, with no copy, and the array
/// keeps it alive. Kernels index it as Kokkos does, in LayoutLeft too; a view of rank 0 has one
/// element. A view with gaps, as a subview may have, throws `shape_mismatch`.
template <class Data, class... Property>
struct container_traits<Kokkos::View<Data, Property...>> {
  using kokkos_view = Kokkos::View<Data, Property...>;
  static constexpr bool is_handle = true;

  static auto borrow(kokkos_view& x) {
    using space = detail::tag<typename kokkos_view::memory_space>;
    static_assert(
        requires { detail::backend_for(space{}); },
        "ferry: no back end that is compiled in has this Kokkos view's memory space.");
    constexpr int rank = kokkos_view::rank == 0 ? 1 : static_cast<int>(kokkos_view::rank);
    constexpr bool left = std::is_same_v<typename kokkos_view::array_layout, Kokkos::LayoutLeft>;
    const auto extent = [&](int d) { return kokkos_view::rank == 0 ? x.span() : x.extent(d); };
    detail::check_no_gaps<rank, left>("a Kokkos view", extent, [&](int d) { return x.stride(d); });
    const std::shared_ptr<typename kokkos_view::value_type> data(std::make_shared<kokkos_view>(x),
                                                                 x.data());
    return detail::with_stored_extents<rank, left>(extent, [&](auto... stored) {
      return detail::as_indexed<rank, left>(
          ferry::wrap(detail::backend_for(space{}), data, stored...));
    });
  }
};

/// Waits for the array's back end, and gives an unmanaged LayoutRight view of its elements,
/// read-only if the array is const. The array must outlive it.
template <class Array>
  requires detail::is_flat_array<std::remove_const_t<Array>>
[[nodiscard]] auto to_kokkos(Array& x) {
  static_assert(
      requires { detail::space_for(x.backend()); },
      "ferry: this build of Kokkos has no memory space for the array's back end.");
  using stored = std::remove_pointer_t<decltype(x.data())>;
  using element = detail::const_like<stored, typename Array::value_type>;
  constexpr int rank = detail::rank_of<Array>();
  using result = Kokkos::View<typename detail::starred<element, rank>::type, Kokkos::LayoutRight,
                              decltype(detail::space_for(x.backend())), Kokkos::MemoryUnmanaged>;
  (void)detail::space_for(x.backend());
  synchronize(x.backend());
  return detail::with_stored_extents<rank, false>(
      [&](int d) { return x.extent(d); },
      [&](auto... extent) { return result(reinterpret_cast<element*>(x.data()), extent...); });
}

}  // namespace ferry
