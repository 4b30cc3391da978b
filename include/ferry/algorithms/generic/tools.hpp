// What the algorithms need from a back end, below the level of arrays: scratch memory and jobs.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <ferry/core/backend/backend.hpp>
#include <ferry/core/backend/groups.hpp>
#include <ferry/core/backend/profile.hpp>
#include <ferry/core/backend/scratch.hpp>
#include <ferry/core/backend/sort_items.hpp>
#include <ferry/core/compiler/loops.hpp>
#include <ferry/core/types/maybe.hpp>
#include <ferry/core/types/meta.hpp>
#include <ferry/launch/kernel.hpp>
#include <ferry/rules/base/plain.hpp>
#include <string_view>

namespace ferry::detail {

// Makes a FERRY_FN functor a job, which drivers call through on_host or operator(): see job.hpp.
template <class Body>
struct job_of {
  Body body;

  static constexpr std::string_view name() { return kernel_name<Body>(); }

  template <class Position>
  void on_host(Position&& position) const {
    body(position);
  }
  template <class Position>
  FERRY_DETAIL_DEVICE_FN void operator()(Position&& position) const {
    body(position);
  }
};

template <class Backend, class Body>
void run_each(const Backend& backend, index_t count, const Body& body, run_settings settings = {}) {
  if (count <= 0) return;
  kernel_timer timer(backend, job_of<Body>::name());
  driver<Backend>{backend}.run(count, job_of<Body>{body}, settings);
  timer.stop();
}

// For the CPU's jobs whose few items each handle many elements. What an item cost in an earlier
// call says nothing about this one, so long inputs always go to the threads, one item at a time.
inline run_settings settings_for(index_t elements) {
  return elements > 65536 ? run_settings{.group_size = 1, .dynamic = true} : run_settings{};
}

// A group size that every back end supports.
inline constexpr index_t tile_items = 256;

template <class Backend, class Body>
void run_tiles_of_items(const Backend& backend, index_t tiles, const Body& body,
                        std::size_t local_bytes = 0) {
  driver<Backend>{backend}.run_groups(groups(tiles * tile_items, tile_items), local_bytes,
                                      job_of<Body>{body}, {});
}

// Every back end gives a group this much local memory.
inline constexpr index_t assured_local_bytes = 16 << 10;

// Calls f(i) for each i in [first, last), neighbouring items for neighbouring i. An item takes the
// i for which i + skew is its rank, modulo the group's size, so that a warp's accesses are aligned.
template <class Group, class F>
FERRY_FN void side_by_side(Group& group, index_t first, index_t last, const F& f,
                           index_t skew = 0) {
  group.for_each_item([&](const item<1>& it) {
    FERRY_UNROLL(4)
    for (index_t i = first + ((it.rank - skew - first) & (tile_items - 1)); i < last;
         i += tile_items)
      f(i);
  });
}

// The skew for elements whose first is this one.
template <class T>
FERRY_FN index_t skew_of(const T* first) {
  return static_cast<index_t>(reinterpret_cast<std::uintptr_t>(first) / sizeof(T) % 32);
}

// A GPU moves a struct field by field, which touches each sector several times, unless it knows
// that the struct is aligned to its size. The next two functions find that out for such types. They
// move integers, so the struct must hold no address: Metal could not follow it.
template <class T>
concept fits_one_access = std::is_trivially_copyable_v<T> && std::alignment_of_v<T> < sizeof(T) &&
                          (sizeof(T) == 8 || sizeof(T) == 16) && is_plain<T>;

template <std::size_t Bytes>
struct alignas(Bytes) [[gnu::may_alias]] one_access {
  std::uint64_t words[Bytes / 8];
};

template <class Source>
FERRY_FN decltype(auto) load_whole(const Source& source, index_t i) {
  return source[i];
}

template <fits_one_access T>
FERRY_FN T load_whole(const T* source, index_t i) {
  if (reinterpret_cast<std::uintptr_t>(source) % sizeof(T) != 0) return source[i];
  const auto whole = reinterpret_cast<const one_access<sizeof(T)>*>(source)[i];
  return std::bit_cast<T>(whole);
}

template <class T>
FERRY_FN void store_whole(T* out, index_t i, const std::type_identity_t<T>& value) {
  if constexpr (fits_one_access<T>) {
    if (reinterpret_cast<std::uintptr_t>(out) % sizeof(T) == 0) {
      reinterpret_cast<one_access<sizeof(T)>*>(out)[i] =
          std::bit_cast<one_access<sizeof(T)>>(value);
      return;
    }
  }
  put(out[i], value);
}

// Combines source[first], source[first + step], and so on before `last`, from the left.
template <class T, class Source, class Op>
FERRY_FN maybe<T> fold_run(const Source& source, index_t first, index_t last, index_t step,
                           const Op& op) {
  if (first >= last) return {};
  T total = source[first];
  FERRY_UNROLL(4)
  for (index_t i = first + step; i < last; i += step) total = static_cast<T>(op(total, source[i]));
  return maybe<T>(total);
}

}  // namespace ferry::detail
