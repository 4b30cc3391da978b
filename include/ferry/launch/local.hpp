// local: scratch memory that the items of a group share.
#pragma once

#include <concepts>
#include <cstdint>
#include <ferry/core/backend/groups.hpp>
#include <ferry/core/host/thread_state.hpp>
#include <ferry/launch/arguments.hpp>
#include <ferry/launch/range.hpp>
#include <ferry/memory/adapt/device_layout.hpp>
#include <ferry/memory/forms/view.hpp>

namespace ferry {
namespace detail {

FERRY_DETAIL_REASON(local_not_plain, "local memory holds plain elements only.");

template <class T, int N, index_t... Fixed>
struct local_argument {
  extents<N> shape;
  index_t offset = 0;  // in the group's local memory
};

template <class T>
inline constexpr bool is_local = false;
template <class T, int N, index_t... Fixed>
inline constexpr bool is_local<local_argument<T, N, Fixed...>> = true;

// Lays a launch's local arguments out one after another. Other arguments pass through.
class local_layout {
 public:
  explicit local_layout(std::string_view kernel) : kernel_(kernel) {}

  index_t bytes() const { return bytes_; }

  template <class Argument>
  decltype(auto) place(Argument&& argument) {
    if constexpr (is_local<std::remove_cvref_t<Argument>>) {
      return placed(argument);
    } else {
      return std::forward<Argument>(argument);
    }
  }

 private:
  template <class T, int N, index_t... Fixed>
  local_argument<T, N, Fixed...> placed(local_argument<T, N, Fixed...> argument) {
    // More than any back end has, and little enough that a sum of them cannot overflow.
    constexpr index_t absurd = index_t{1} << 48;
    check_extents(kernel_, "local memory", argument.shape);
    const index_t count = is_empty(range<N>(argument.shape)) ? 0 : element_count(argument.shape);
    constexpr std::size_t slack =
        alignof(T) > local_memory_alignment ? alignof(T) - local_memory_alignment : 0;
    const std::size_t size =
        static_cast<std::size_t>(at_most(count, absurd / index_t{sizeof(T)})) * sizeof(T);
    argument.offset = bytes_;
    bytes_ += static_cast<index_t>(round_up(size + slack, local_memory_alignment));
    return argument;
  }

  std::string_view kernel_;
  index_t bytes_ = 0;
};

// A bound argument, in the sense of job.hpp.
template <class T, int N, class Access, index_t... Fixed>
struct in_local_memory {
  extents<N> shape;
  index_t offset;

  // The result is const, so that it binds to a kernel's `auto&`.
  template <class Group>
  FERRY_FN const view<T, N, Access> get(const Group& group) const {
    // The mask changes nothing, but shows a GPU's compiler the alignment.
    std::byte* start = group.local_memory() + (offset & -index_t{local_memory_alignment});
    if constexpr (alignof(T) > local_memory_alignment) {
      start += (0 - reinterpret_cast<std::uintptr_t>(start)) % alignof(T);
    }
    // Promising the alignment also stops g++ from keeping a pointer for each row of an unrolled
    // tile. The promise would cost a CUDA kernel its read-only loads.
    FERRY_DETAIL_ON_HOST(
        start = static_cast<std::byte*>(__builtin_assume_aligned(start, local_memory_alignment));)
    T* const data = static_cast<T*>(static_cast<void*>(start));
    if constexpr (sizeof...(Fixed) > 0) {
      return {data, Fixed...};
    } else {
      return {data, shape};
    }
  }
};

template <class Backend, class Argument, class T, int N, index_t... Fixed>
class binder<Backend, Argument, local_argument<T, N, Fixed...>> : public binder_defaults {
  using argument_type = local_argument<T, N, Fixed...>;

 public:
  binder(const argument_type& x, backend_finder<Backend>& /*finder*/) : source_(x) {}

  const argument_type& source() const { return source_; }

  in_local_memory<stored_t<T, Backend>, N, access_of<Backend>, Fixed...> bind(
      const Backend& backend) const {
    verify_layout<stored_t<T, Backend>>(backend);
    return {source_.shape, source_.offset};
  }

 private:
  argument_type source_;
};

template <class T>
inline constexpr bool suits_local_memory =
    allowed<violation_if<!is_plain<T>, local_not_plain, T>>();

}  // namespace detail

/// As an argument of a launch over groups: a view of that shape which each group has to itself. Its
/// elements start unset. More than the back end has throws `invalid_launch` with the limit.
template <class T, std::integral... Extent>
  requires(sizeof...(Extent) > 0)
[[nodiscard]] auto local(Extent... extent) {
  (void)detail::suits_local_memory<T>;
  return detail::local_argument<T, sizeof...(Extent)>{{static_cast<index_t>(extent)...}};
}

/// The same with extents that the compiler knows: `local<float>(fixed<16, 16>)`.
template <class T, index_t... Extent>
[[nodiscard]] auto local(fixed_range<Extent...> /*shape*/) {
  (void)detail::suits_local_memory<T>;
  return detail::local_argument<T, sizeof...(Extent), Extent...>{{Extent...}};
}

}  // namespace ferry
