// How much work one item of a launch takes. This is all that differs between the back ends.
//
// A GPU hides the waits for memory behind other threads, and wants neighbouring threads to read
// neighbouring memory. A CPU thread has to avoid those waits or overlap them itself.
#pragma once

#include <cstdint>
#include <ferry/contour/detail/math.hpp>

namespace ferry::contour::detail {

/// The number of entries in a tile. One group handles a tile on a GPU, and one item does on the
/// CPU.
inline constexpr index_t tile_size = 256;

/// An index into a tile's local memory, with gaps that put the items' runs in different banks.
FERRY_FN inline index_t padded_index(index_t place) { return place + (place >> 5); }

template <bool IsGpu>
struct tuning {
  static constexpr bool gpu = IsGpu;
  static constexpr int picked = IsGpu ? 4 : 32;     // cells or corners tested, a bit for each
  static constexpr int recent = IsGpu ? 1 : 8192;   // cuts in a private table
  static constexpr int chunk = IsGpu ? 1 : 64;      // cells emitted before their cuts are listed
  static constexpr int inserted = IsGpu ? 1 : 256;  // cuts put in the shared table
  static constexpr int listed = IsGpu ? 1 : 16;     // words whose bits are gone through
  static constexpr int ahead = IsGpu ? 0 : 24;      // items from a prefetch to its use

  /// How many of the `cells` one item emits corners for. A CPU thread takes a single batch, in
  /// which it lists most cuts only once.
  template <class Backend>
  static index_t emitted([[maybe_unused]] const Backend& backend, [[maybe_unused]] index_t cells) {
    if constexpr (IsGpu) {
      return 1;
    } else {
      constexpr index_t least = 1024;
      if (cells <= least) return least;
      return ferry::max(divide_up(cells, info(backend).compute_units), least);
    }
  }

  /// The range of a kernel that takes `entries` a tile at a time.
  static auto tiles(index_t entries) {
    if constexpr (IsGpu) {
      return groups(entries, tile_size);
    } else {
      return with_settings(divide_up(entries, tile_size), {.dynamic = true});
    }
  }

  /// The kernel argument for local memory that a tile's items share. The CPU needs none.
  template <class T>
  static auto stage([[maybe_unused]] index_t size) {
    if constexpr (IsGpu) {
      return local<T>(size);
    } else {
      return 0;
    }
  }

  /// Starts loading an element that will be needed soon. `i` may lie beyond the end.
  template <class View>
  FERRY_FN static void prefetch([[maybe_unused]] const View& values, [[maybe_unused]] index_t i) {
    if constexpr (!IsGpu) ferry::prefetch(values.data() + (i < values.size() ? i : 0));
  }

  /// Like `prefetch`, but `i` must be in range.
  template <class View>
  FERRY_FN static void prefetch_valid([[maybe_unused]] const View& values,
                                      [[maybe_unused]] index_t i) {
    if constexpr (!IsGpu) ferry::prefetch(values.data() + i);
  }
};

template <class Backend>
using tuning_for = tuning<is_gpu<Backend>>;

}  // namespace ferry::contour::detail
