// New arrays, and copies of plain elements from one array to another.
#pragma once

#include <ferry/backends/bytes/moves.hpp>
#include <ferry/backends/bytes/peers.hpp>
#include <ferry/backends/cpu/backend.hpp>
#include <ferry/memory/blocks/array.hpp>
#include <ferry/memory/inspect/reader.hpp>
#include <type_traits>

namespace ferry::detail {

// Allocates an array and leaves its elements unset.
template <class Array, class Backend, std::size_t N>
Array new_array(const Backend& backend, const std::array<index_t, N>& shape) {
  using root = typename rule<Array>::root;
  using stored = typename root::element_type;
  std::shared_ptr<block> owner =
      new_block(backend, checked_bytes(shape, sizeof(stored)), alignof(stored));
  void* const data = owner != nullptr ? owner->data() : nullptr;
  if constexpr (!is_flat_array<Array>) {
    if (owner != nullptr) {
      owner = block::as_nested(std::move(owner));
      owner->outermost = {owner->data(), owner->bytes()};
    }
  }
  return rule<Array>::make(backend, std::move(owner), root(static_cast<stored*>(data), shape));
}

// Copies between two back ends, or returns false if the bytes would have to pass through the host.
template <class To, class From>
bool copy_without_host([[maybe_unused]] const To& target, [[maybe_unused]] void* to,
                       [[maybe_unused]] const From& source, [[maybe_unused]] const void* from,
                       [[maybe_unused]] std::size_t bytes) {
  if constexpr (std::is_same_v<To, From> || is_chosen_at_run_time<To>) {
    return copy_on_devices<To>(target, to, source, from, bytes);
  } else if constexpr (is_chosen_at_run_time<From>) {
    return copy_on_devices<From>(target, to, source, from, bytes);
  } else {
    return false;
  }
}

// Copies between two flat arrays of one size that do not overlap.
template <class To, class From>
void copy_flat_array(const To& to, const From& from) {
  if (to.empty()) return;
  if constexpr (!is_gpu<typename rule<From>::backend>) {
    upload(to.backend(), address_of(to), from.data(), bytes_of(to));
  } else if constexpr (!is_gpu<typename rule<To>::backend>) {
    download(from.backend(), address_of(to), from.data(), bytes_of(to));
  } else if (!copy_without_host(to.backend(), address_of(to), from.backend(), from.data(),
                                bytes_of(to))) {
    const host_buffer staged(bytes_of(to));
    download(from.backend(), staged.data(), from.data(), bytes_of(to));
    upload(to.backend(), address_of(to), staged.data(), bytes_of(to));
  }
}

// Whether two flat ranges of one size have no byte in common.
template <class To, class From>
bool are_apart(const To& to, const From& from) {
  const std::uintptr_t distance = to_uintptr(address_of(to)) - to_uintptr(address_of(from));
  return distance >= bytes_of(to) && -distance >= bytes_of(to);
}

// Copies between two flat ranges of one size that are apart. One may be on the host.
template <class To, class From>
void copy_flat(const To& to, const From& from) {
  if constexpr (is_handle<To> && is_handle<From>) {
    copy_flat_array(to, from);
  } else if constexpr (is_handle<To>) {
    upload(to.backend(), address_of(to), address_of(from), bytes_of(to));
  } else {
    synchronize(from.backend());  // a kernel's fault is thrown before anything is written
    download(from.backend(), address_of(to), address_of(from), bytes_of(to));
  }
}

// The move of every element of `shape` between two layouts in one back end's memory.
template <std::size_t N>
strided_move move_between(const std::array<index_t, N>& shape, index_t size, void* to,
                          const std::array<index_t, N>& to_strides, const void* from,
                          const std::array<index_t, N>& from_strides) {
  for (const index_t extent : shape) {
    if (extent == 0) return {nullptr, nullptr, 0};
  }
  strided_move job{static_cast<std::byte*>(to), static_cast<const std::byte*>(from), size};
  for (std::size_t d = N; d-- > 0;)
    job.add({shape[d], to_strides[d] * size, from_strides[d] * size});
  return job;
}

template <class Backend, std::size_t N>
void move_elements(const Backend& backend, const std::array<index_t, N>& shape, index_t size,
                   void* to, const std::array<index_t, N>& to_strides, const void* from,
                   const std::array<index_t, N>& from_strides) {
  move_bytes(backend, move_between(shape, size, to, to_strides, from, from_strides));
}

// T is a column or a block of plain elements, in an array or in host memory.
template <class T>
concept is_flat_strided = is_strided<T> && (is_flat_array<typename rule_of<T>::storage_type> ||
                                            is_flat_on_host<typename rule_of<T>::storage_type>);

// The back end of a flat range or a strided part. Host memory counts as the CPU's.
template <class T>
auto backend_under([[maybe_unused]] const T& x) {
  if constexpr (is_strided<T>) {
    return detail::backend_under(x.storage);
  } else if constexpr (is_handle<T>) {
    return x.backend();
  } else {
    return cpu_backend{};
  }
}

// Allocates an array of the strided part's shape, on the part's back end.
template <class Storage, int N>
auto array_beside(const strided<Storage, N>& x) {
  using result = array<typename Storage::value_type, decltype(backend_under(x)), N>;
  return new_array<result>(backend_under(x), x.bookkeeping.shape);
}

template <class Storage, int N>
auto compacted(const strided<Storage, N>& x) {
  const auto [shape, strides] = x.bookkeeping;
  auto made = array_beside(x);
  move_elements(made.backend(), shape, sizeof(typename Storage::value_type), address_of(made),
                strided_layout<N>::dense(shape).strides, address_of(x.storage), strides);
  return made;
}

// The reverse of `compacted`: copies a dense array into a strided part.
template <class Storage, int N, class Array>
void spread(const strided<Storage, N>& x, const Array& from) {
  const auto [shape, strides] = x.bookkeeping;
  move_elements(from.backend(), shape, sizeof(typename Storage::value_type), address_of(x.storage),
                strides, address_of(from), strided_layout<N>::dense(shape).strides);
}

}  // namespace ferry::detail
