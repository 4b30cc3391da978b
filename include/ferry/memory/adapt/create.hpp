// New arrays, and arrays over memory that the caller owns.
#pragma once

#include <concepts>
#include <ferry/memory/adapt/adapt.hpp>
#include <ferry/memory/adapt/device_layout.hpp>
#include <memory>
#include <string_view>
#include <type_traits>

namespace ferry {
namespace detail {

FERRY_DETAIL_REASON(
    not_plain, "wrap takes plain elements only. Send nested data with ferry::adapt(backend, x).");

template <class T>
struct fill_job {
  T* data;
  T value;

  static std::string_view name() { return "fill"; }
  FERRY_FN void operator()(index_t i) const { ::new (static_cast<void*>(data + i)) T(value); }
  void on_host(index_t i) const { (*this)(i); }
};

template <class Array, class Stored>
Array filled(Array x, const Stored& value) {
  using backend = decltype(x.backend());
  verify_layout<Stored>(x.backend());
  if (x.empty()) return x;
  const driver<backend> device{x.backend()};
  if constexpr (is_chosen_at_run_time<backend>) {
    // A file that the host compiler builds has no kernel for this, so copies double the filled
    // part.
    auto* const first = static_cast<std::byte*>(address_of(x));
    const std::size_t bytes = bytes_of(x);
    std::size_t done = sizeof(Stored);
    while (done < 4096 && 2 * done <= bytes) done *= 2;
    const host_buffer start(done);
    for (std::size_t at = 0; at < done; at += sizeof(Stored))
      std::memcpy(start.data() + at, static_cast<const void*>(&value), sizeof(Stored));
    device.upload(first, start.data(), done);
    for (; done < bytes; done *= 2)
      device.copy(first + done, first, done < bytes - done ? done : bytes - done);
  } else {
    device.run(x.size(), fill_job<Stored>{x.data(), value}, {});
  }
  return x;
}

template <class... Extent>
extents<sizeof...(Extent)> shape_from(Extent... extent) {
  if (((std::is_unsigned_v<Extent> && static_cast<index_t>(extent) < 0) || ...)) {
    throw out_of_memory("an extent exceeds the address space");
  }
  return {static_cast<index_t>(extent)...};
}

template <class T, class Backend, class... Extent>
using array_for = array<T, Backend, static_cast<int>(sizeof...(Extent))>;

}  // namespace detail

template <backend_type Backend, class T, std::integral... Extent>
  requires(sizeof...(Extent) > 0)
auto full(const Backend& backend, const T& value, Extent... extent);

/// A new array whose elements are not set; those that hold arrays are empty. A negative extent
/// throws `shape_mismatch`, an impossible size `out_of_memory`.
template <class T, backend_type Backend, std::integral... Extent>
  requires(sizeof...(Extent) > 0)
[[nodiscard]] auto allocate(const Backend& backend, Extent... extent) {
  if constexpr (!detail::is_plain<T> && detail::has_any<T, detail::fact::class_inside>) {
    return ferry::full(backend, T{}, extent...);
  } else if constexpr (detail::can_carry<T>()) {
    auto x = detail::new_array<detail::array_for<T, Backend, Extent...>>(
        backend, detail::shape_from(extent...));
    if constexpr (detail::is_plain<T>) {
      return x;
    } else {
      return detail::filled(std::move(x), detail::stored_t<T, Backend>{});
    }
  } else {
    return detail::after_refusal<detail::array_for<T, Backend, Extent...>>();
  }
}

/// A new array of copies of `value`. It throws as `allocate` does.
template <backend_type Backend, class T, std::integral... Extent>
  requires(sizeof...(Extent) > 0)
[[nodiscard]] auto full(const Backend& backend, const T& value, Extent... extent) {
  if constexpr (detail::is_plain<T> && !detail::is_large<T>) {
    detail::backend_finder<Backend> unused;
    detail::viewer<Backend> mapper{unused};
    return detail::filled(allocate<T>(backend, extent...), detail::transform<T>(mapper, value));
  } else if constexpr (detail::can_carry<T>()) {
    using result = detail::array_for<T, Backend, Extent...>;
    const auto shape = detail::shape_from(extent...);
    const auto count = static_cast<index_t>(detail::checked_bytes(shape, sizeof(T)) / sizeof(T));
    detail::pack_context context(backend, true);
    context.repeats = true;
    if constexpr (detail::has_any<T, detail::fact::has_object_image>)
      detail::start_packing<Backend>(context, value);
    auto copies = detail::pack<result>(backend, context, [&](detail::packer& pass) {
      return view<detail::host_view_t<T>, sizeof...(Extent), detail::host_access>(
          pass.place_copies(value, count), shape);
    });
    detail::finish_packing(context, value);
    return copies;
  } else {
    return detail::after_refusal<detail::array_for<T, Backend, Extent...>>();
  }
}

/// A new array of `T{}`.
template <class T, backend_type Backend, std::integral... Extent>
[[nodiscard]] auto zeros(const Backend& backend, Extent... extent) {
  if constexpr (detail::is_large<T>) {
    return ferry::full(backend, *std::unique_ptr<T>(new T{}), extent...);
  } else {
    return ferry::full(backend, T{}, extent...);
  }
}

/// A new array of `T(1)`.
template <class T, backend_type Backend, std::integral... Extent>
[[nodiscard]] auto ones(const Backend& backend, Extent... extent) {
  return ferry::full(backend, T(1), extent...);
}

/// An array over the back end's memory at `data`, which the caller owns and keeps until
/// `synchronize`. Throws `shape_mismatch` for a negative extent, or for elements at a null pointer.
template <backend_type Backend, class T, std::integral... Extent>
  requires(sizeof...(Extent) > 0)
[[nodiscard]] auto wrap(const Backend& backend, T* data, Extent... extent) {
  if constexpr (detail::allowed<
                    detail::violation_if<!detail::is_plain<T>, detail::not_plain, T>>()) {
    using rule = detail::rule<detail::array_for<T, Backend, Extent...>>;
    const auto shape = detail::shape_from(extent...);
    const std::size_t bytes = detail::checked_bytes(shape, sizeof(T));
    if (data == nullptr && bytes > 0) {
      throw shape_mismatch("wrap: a null pointer cannot have the shape " +
                           detail::shape_text(shape));
    }
    void* address = const_cast<std::remove_const_t<T>*>(data);
    return rule::make(
        backend, detail::block::share(new detail::borrowed_block<Backend>(backend, address, bytes)),
        {static_cast<detail::stored_t<T, Backend>*>(address), shape});
  } else {
    return detail::after_refusal<detail::array_for<T, Backend, Extent...>>();
  }
}

/// Like the other `wrap`, but the array shares ownership of `data`. The deleter may run while
/// kernels that use the array are still queued, so on a GPU it must wait for them, as `cudaFree`
/// does.
template <backend_type Backend, class T, std::integral... Extent>
  requires(sizeof...(Extent) > 0)
[[nodiscard]] auto wrap(const Backend& backend, std::shared_ptr<T> data, Extent... extent) {
  auto x = ferry::wrap(backend, data.get(), extent...);
  using rule = detail::rule<decltype(x)>;
  detail::block* memory = rule::owner_of(x).get();
  auto owners = std::make_shared<std::pair<decltype(x), decltype(data)>>(x, std::move(data));
  return rule::make(backend, {std::move(owners), memory}, rule::root_of(x));
}

}  // namespace ferry
