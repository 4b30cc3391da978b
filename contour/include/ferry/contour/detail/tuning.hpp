// How much work one item of a launch takes. This is all that differs between the back ends.
//
// A GPU hides the waits for memory behind other threads, and wants neighbouring threads to read
// neighbouring memory. A CPU thread has to avoid those waits or overlap them itself.
#pragma once

#include <cstdint>
#include <ferry/contour/detail/math.hpp>

namespace ferry::contour::detail {

/// The things that are counted together: by a group on a GPU, and by one item on the CPU.
inline constexpr index_t tile_size = 256;

/// A place in a stage, with gaps that put the items' runs in different banks of local memory.
FERRY_FN inline index_t spread(index_t place) { return place + (place >> 5); }

template <bool IsGpu>
struct tuning {
  static constexpr int picked = IsGpu ? 4 : 32;  // cells or corners tested, a bit for each
  static constexpr int remembered =
      IsGpu ? 1 : 8192;  // recent corners that a new one is compared with
  static constexpr int inserted = IsGpu ? 1 : 512;  // corners put in the shared table
  static constexpr int listed = IsGpu ? 1 : 16;     // words whose bits are gone through
  static constexpr int ahead = IsGpu ? 0 : 12;      // items from a prefetch to its use

  /// How many of the `cells` one item makes the corners of. The more, the more of those it merges.
  template <class Backend>
  static index_t emitted([[maybe_unused]] const Backend& backend, [[maybe_unused]] index_t cells) {
    if constexpr (IsGpu) {
      return 1;
    } else {
      constexpr index_t least = 1024;
      if (cells <= least) return least;
      const index_t threads = info(backend).compute_units;
      const index_t rounds = divide_up(cells, threads * 32768);
      return ferry::max(divide_up(cells, threads * rounds), least);
    }
  }

  /// The range of a kernel that takes `things` a tile at a time.
  static auto tiles(index_t things) {
    if constexpr (IsGpu) {
      return groups(things, tile_size);
    } else {
      return with_settings(divide_up(things, tile_size), {.dynamic = true});
    }
  }

  /// Memory that the items of a tile share.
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

  /// The same for one that is there.
  template <class View>
  FERRY_FN static void prefetch_valid([[maybe_unused]] const View& values,
                                      [[maybe_unused]] index_t i) {
    if constexpr (!IsGpu) ferry::prefetch(values.data() + i);
  }
};

template <class Backend>
using tuning_for = tuning<is_gpu<Backend>>;

}  // namespace ferry::contour::detail
