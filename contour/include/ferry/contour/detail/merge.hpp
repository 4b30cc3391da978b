// Merges the corners of triangles or segments that lie on the same cut into one point.
//
// The corners on one cut find each other in a hash table, and form a tree through `parents`. The
// order of their arrival depends on timing, but the lowest-numbered corner always ends up as the
// root, which owns the cut. So the result is deterministic.
#pragma once

#include <cstdint>
#include <ferry/contour/detail/level.hpp>
#include <ferry/contour/detail/selection.hpp>
#include <utility>

namespace ferry::contour::detail {

inline constexpr id_type empty_slot = largest<id_type>;

/// The corners of the primitives, which are triangles or segments. The arrays may be longer than
/// the count in `reported::primitives` needs.
template <class Cuts, class Ids>
struct unmerged_corners {
  Cuts cuts;
  // The complement of an earlier corner on the same cut, or else of the corner itself. In the end,
  // each corner's point id takes its place.
  Ids parents;
  Ids table;
  Ids roots;  // on the CPU, the number of corners that `merge_nearby` has left without a parent
  Ids cells;  // the cell that each primitive lies in
};

template <class Backend>
using corners_on = unmerged_corners<array<cut, Backend>, array<id_type, Backend>>;

/// The least size of the hash table for this many roots. A GPU does not wait to learn their number,
/// and in a grid of unconnected cells every corner may be one.
FERRY_FN inline index_t slots_for(index_t roots) { return roots + (roots >> 3) + 1; }

/// On the CPU, `spare` becomes the table if it turns out to be large enough.
template <class Backend>
corners_on<Backend> make_corners(const Backend& backend, const array<cut, Backend>& cuts,
                                 const array<id_type, Backend>& cells,
                                 const array<id_type, Backend>& spare) {
  const auto parents = allocate<id_type>(backend, cuts.size());
  if constexpr (is_gpu<Backend>) {
    return {cuts, parents, allocate<id_type>(backend, slots_for(cuts.size())),
            allocate<id_type>(backend, 0), cells};
  } else {
    return {cuts, parents, spare, zeros<id_type>(backend, 1), cells};
  }
}

FERRY_FN inline std::uint64_t key_of(const cut& edge) {
  return std::uint64_t{static_cast<std::uint32_t>(edge.below)} << 32 |
         static_cast<std::uint32_t>(edge.above);
}

FERRY_FN inline std::uint32_t hash_of(std::uint64_t key) {
  return static_cast<std::uint32_t>(key * 0x9e3779b97f4a7c15U >> 32);
}

/// Maps a hash to an index below `size`.
FERRY_FN inline std::uint32_t scaled(std::uint32_t hash, index_t size) {
  return static_cast<std::uint32_t>(std::uint64_t{hash} * static_cast<std::uint32_t>(size) >> 32);
}

/// The first pass of the merge, over the corners from `first` to `last`. Consecutive cells tend to
/// be neighbours, so a small private table of recent corners finds most parents. On a GPU the
/// function also clears this range's part of the shared table, and on the CPU it counts the roots.
template <class Tuning, class Corners>
FERRY_FN void merge_nearby(Corners& corners, index_t first, index_t last) {
  if (first == last) return;
  std::uint64_t keys[Tuning::recent_corners];
  id_type firsts[Tuning::recent_corners];
  for (int k = 0; k < Tuning::recent_corners; ++k) {
    keys[k] = ~std::uint64_t{0};
    firsts[k] = 0;
  }
  id_type roots = 0;
  const auto attach = [&](index_t corner, std::uint64_t key, std::uint32_t k) {
    const id_type same = -static_cast<id_type>(keys[k] == key);  // a mask, not a branch
    keys[k] = key;
    firsts[k] = (firsts[k] & same) | (~static_cast<id_type>(corner) & ~same);
    roots += 1 + same;
    corners.parents[corner] = firsts[k];
  };
  const auto place_of = [](std::uint64_t key) {
    return scaled(hash_of(key), Tuning::recent_corners);
  };
  index_t corner = first;
  // Several hashes are computed before the table is written to, because a load may have to wait for
  // the address of an earlier store.
  for (constexpr int step = 4; corner + step <= last; corner += step) {
    std::uint64_t some[step];
    for (int k = 0; k < step; ++k) some[k] = key_of(corners.cuts[corner + k]);
    for (int k = 0; k < step; ++k) attach(corner + k, some[k], place_of(some[k]));
  }
  for (; corner < last; ++corner)
    attach(corner, key_of(corners.cuts[corner]), place_of(key_of(corners.cuts[corner])));
  if constexpr (Tuning::gpu) {
    const index_t end = slots_for(last);
    for (index_t slot = first > 0 ? slots_for(first) : 0; slot < end; ++slot)
      corners.table[slot] = empty_slot;
  } else {
    atomic_add(corners.roots[0], roots);
  }
}

/// The probe sequence of the shared table. A cut's first slots lie near those of cuts with similar
/// ids, so that an ordered grid walks through the table once. Later probes jump anywhere, so that a
/// cluster cannot cause long searches.
struct slot_order {
  index_t slots;
  std::uint32_t window;
  std::uint64_t id_scale;  // from an id to the start of its window, in units of 2^-32

  FERRY_FN slot_order(index_t size, index_t grid_points)
      : slots(size),
        window(static_cast<std::uint32_t>(ferry::min(slots, 8192))),
        id_scale((static_cast<std::uint64_t>(slots - window) << 32) /
                 static_cast<std::uint64_t>(grid_points)) {}

  FERRY_FN std::uint32_t first(const cut& edge) const {
    return static_cast<std::uint32_t>(static_cast<std::uint64_t>(edge.above) * id_scale >> 32) +
           scaled(hash_of(key_of(edge)), window);
  }
  FERRY_FN std::uint32_t second(const cut& edge) const {
    const std::uint32_t hash = hash_of(key_of(edge));
    return scaled((hash ^ hash >> 15) * 0x85ebca6bU, slots);
  }
};

/// Puts `corner` in the shared table. Of two corners on one cut, the earlier keeps the slot and
/// becomes the parent of the later, whichever arrives first. `holder` is an earlier reading of
/// `slot`, which may be out of date.
template <class Corners>
FERRY_FN void insert(id_type corner, index_t slot, id_type holder, const slot_order& order,
                     Corners& corners) {
  const cut edge = corners.cuts[corner];
  for (index_t tries = 1;; ++tries) {
    if (holder == empty_slot) holder = atomic_cas(corners.table[slot], empty_slot, corner);
    if (holder == empty_slot) return;
    if (corners.cuts[holder] == edge) break;
    slot = tries == 8 ? order.second(edge) : slot + 1 < order.slots ? slot + 1 : 0;
    holder = atomic_load(corners.table[slot]);
  }
  if (holder > corner) holder = atomic_min(corners.table[slot], corner);
  corners.parents[holder > corner ? holder : corner] = ~(holder > corner ? corner : holder);
}

/// A bit for each of `Width` corners from `first` that is before `end` and is its own parent.
template <int Width, class Ids>
FERRY_FN std::uint32_t root_bits(const Ids& parents, index_t first, index_t end) {
  std::uint32_t bits = 0;
  const auto add = [&](int k) {
    bits |= static_cast<std::uint32_t>(~parents[first + k] == static_cast<id_type>(first) + k) << k;
  };
  if (end - first >= Width) {
    for (int k = 0; k < Width; ++k) add(k);
  } else {
    for (int k = 0; k < end - first; ++k) add(k);
  }
  return bits;
}

FERRY_KERNEL(merge_distant, index_t batch, auto tune, int corners_each, index_t grid_points,
             auto& report, auto& corners) {
  constexpr int size = decltype(tune)::inserted;
  const index_t all = index_t{corners_each} * report[reported::primitives];
  id_type open[size];
  std::uint32_t slots[size];
  id_type holders[size];
  int count = 0;
  constexpr int width = size < 32 ? size : 32;
  for (index_t at = batch * size, last = ferry::min(at + size, all); at < last; at += width) {
    for (std::uint32_t bits = root_bits<width>(corners.parents, at, last); bits != 0;
         bits &= bits - 1) {
      open[count++] = static_cast<id_type>(at) + lowest_one(bits);
    }
  }
  if (count == 0) return;
  const slot_order order(decltype(tune)::gpu ? slots_for(all) : corners.table.size(), grid_points);
  // The loads are started together here so that they overlap. Between the atomic operations of
  // `insert`, the processor would wait for each in turn.
  for (int k = 0; k < count; ++k) {
    slots[k] = order.first(corners.cuts[open[k]]);
    tune.prefetch_valid(corners.table, slots[k]);
  }
  for (int k = 0; k < count; ++k) {
    holders[k] = atomic_load(corners.table[slots[k]]);
    tune.prefetch(corners.cuts, holders[k]);
  }
  for (int k = 0; k < count; ++k) insert(open[k], slots[k], holders[k], order, corners);
}

FERRY_KERNEL(pick_owners, auto&& tile, auto tune, int corners_each, auto& report, auto& parents,
             auto& picked) {
  constexpr int width = decltype(tune)::picked;
  const index_t all = index_t{corners_each} * report[reported::primitives];
  pick_tile(tile, picked,
            [&](index_t word) { return root_bits<width>(parents, word * width, all); });
}

/// Replaces each corner's parent by the id of its point. `place_points` must have done that for the
/// owners. Another corner's entry leads to the same id whether or not it has been replaced yet.
FERRY_KERNEL(number_corners, index_t corner, auto& parents) {
  const id_type own = atomic_load(parents[corner]);
  const id_type linked = own >> 31;  // a mask, not a branch
  id_type entry = atomic_load(parents[(~own & linked) | (static_cast<id_type>(corner) & ~linked)]);
  while (entry < 0) entry = atomic_load(parents[~entry]);
  atomic_store(parents[corner], entry);
}

/// Finds the first corner on each cut, and writes the number of these owners to the report.
/// `merge_nearby` must have run on all corners.
template <class Backend>
selection_on<Backend> find_owners(const Backend& backend, corners_on<Backend>& corners,
                                  int corners_each, index_t grid_points,
                                  array<id_type, Backend>& report) {
  using tuned = tuning_for<Backend>;
  const index_t capacity = corners.cuts.size();
  if constexpr (!tuned::gpu) {
    const index_t roots = to_host(corners.roots)[0];
    const index_t roomy = ferry::min(4 * roots + 1, slots_for(capacity));
    corners.table = corners.table.size() >= slots_for(roots)
                        ? corners.table.slice(0, ferry::min(roomy, corners.table.size()))
                        : allocate<id_type>(backend, roomy);
    fill(corners.table, empty_slot);
  }
  launch(merge_distant, divide_up(capacity, tuned::inserted), tuned{}, corners_each, grid_points,
         std::as_const(report), corners);
  corners.table = {};  // so that the points can take its memory
  auto owners = make_selection(backend, capacity, tuned::picked);
  launch(pick_owners, tuned::tiles(owners.words.size()), tuned{}, corners_each,
         std::as_const(report), std::as_const(corners.parents), owners);
  finish_tally<Backend>(owners.counts, report, reported::points);
  return owners;
}

}  // namespace ferry::contour::detail
