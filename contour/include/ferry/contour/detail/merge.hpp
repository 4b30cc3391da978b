// Merges the corners of triangles or segments that lie on the same cut into one point.
//
// The cuts are listed in the order of the corners, and equal ones find each other in a hash table.
// The order of their arrival depends on timing, but the first in the list always ends up in the
// slot, and owns the point. So the result is deterministic.
#pragma once

#include <cstdint>
#include <ferry/contour/detail/level.hpp>
#include <ferry/contour/detail/selection.hpp>
#include <utility>
#include <vector>

namespace ferry::contour::detail {

inline constexpr id_type empty_slot = largest<id_type>;

/// What one item has listed on the CPU.
struct batch_of_corners {
  index_t first;  // its first corner, and where its cuts lie until `pack_cuts` has run
  index_t corners;
  index_t cuts;
  index_t packed;  // where its cuts lie after that
};

/// The corners of the primitives, which are triangles or segments. The arrays may be longer than
/// the count in `reported::primitives` needs.
template <class Cuts, class Ids, class Batches>
struct unmerged_corners {
  Cuts cuts;
  Ids numbers;  // for each corner: on the CPU first its cut within its batch; in the end its point
  Ids cells;    // the cell that each primitive lies in
  Ids table;
  Batches batches;
};

template <class Backend>
using corners_on = unmerged_corners<array<cut, Backend>, array<id_type, Backend>,
                                    array<batch_of_corners, Backend>>;

/// The least size of the hash table. In a grid of unconnected cells all the cuts may differ.
FERRY_FN inline index_t slots_for(index_t cuts) { return cuts + (cuts >> 3) + 1; }

template <class Backend>
corners_on<Backend> make_corners(const Backend& backend, const array<cut, Backend>& cuts,
                                 const array<id_type, Backend>& cells, index_t batches) {
  return {cuts, allocate<id_type>(backend, cuts.size()), cells,
          allocate<id_type>(backend, is_gpu<Backend> ? slots_for(cuts.size()) : 0),
          allocate<batch_of_corners>(backend, is_gpu<Backend> ? 0 : batches)};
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

/// Lists the cuts of one batch of corners, from the place of its first corner on. Consecutive cells
/// tend to be neighbours, so on the CPU a small private table finds most repeats, and the later
/// steps have a fifth of the entries to go through. A GPU lists each corner's cut.
template <class Tuning>
class cut_lister {
 public:
  FERRY_FN explicit cut_lister(index_t first) : first_(first) {
    for (int k = 0; k < size; ++k) {
      keys_[k] = ~std::uint64_t{0};
      numbers_[k] = 0;
    }
  }

  /// The first free place in the list.
  FERRY_FN index_t end() const { return first_ + listed_; }

  /// Takes the next corners, whose cuts lie from `from` to `to`, at or after the list's end.
  template <class Corners>
  FERRY_FN void take([[maybe_unused]] Corners& corners, index_t from, index_t to) {
    if constexpr (Tuning::gpu) {
      listed_ += static_cast<id_type>(to - from);
    } else {
      constexpr int step = 4;
      for (; from + step <= to; from += step) take_some<step>(corners, from);
      for (; from < to; ++from) take_some<1>(corners, from);
    }
  }

  /// Records the batch. On a GPU the `batches` clear the table for `all` their corners instead.
  template <class Corners>
  FERRY_FN void finish(Corners& corners, index_t batch, [[maybe_unused]] index_t batches,
                       [[maybe_unused]] index_t all) const {
    if constexpr (Tuning::gpu) {
      for (index_t slot = batch; slot < slots_for(all); slot += batches)
        corners.table[slot] = empty_slot;
    } else {
      corners.batches[batch] = {first_, taken_, listed_, 0};
    }
  }

 private:
  // The loads of several corners come before the stores that depend on them, because a load may
  // have to wait for the address of an earlier store.
  template <int Count, class Corners>
  FERRY_FN void take_some(Corners& corners, index_t from) {
    std::uint64_t keys[Count];
    id_type found[Count];
    for (int k = 0; k < Count; ++k) keys[k] = key_of(corners.cuts[from + k]);
    for (int k = 0; k < Count; ++k) {
      const std::uint32_t at = scaled(hash_of(keys[k]), size);
      const id_type fresh = -static_cast<id_type>(keys_[at] != keys[k]);  // a mask, not a branch
      keys_[at] = keys[k];
      found[k] = numbers_[at] = numbers_[at] ^ ((numbers_[at] ^ listed_) & fresh);
      listed_ -= fresh;
    }
    for (int k = 0; k < Count; ++k) {
      corners.numbers[first_ + taken_ + k] = found[k];
      corners.cuts[first_ + found[k]] = {static_cast<id_type>(keys[k]),
                                         static_cast<id_type>(keys[k] >> 32)};
    }
    taken_ += Count;
  }

  static constexpr int size = Tuning::recent;
  std::uint64_t keys_[size];
  id_type numbers_[size];
  index_t first_;
  index_t taken_ = 0;
  id_type listed_ = 0;
};

FERRY_KERNEL(pack_cuts, index_t number, auto& batches, auto& cuts, auto& packed) {
  const batch_of_corners batch = batches[number];
  for (index_t k = 0; k < batch.cuts; ++k) packed[batch.packed + k] = cuts[batch.first + k];
}

/// Closes the gaps between the batches' cuts on the CPU, and makes the table for them.
template <class Backend>
void pack_batches(const Backend& backend, corners_on<Backend>& corners) {
  std::vector<batch_of_corners> batches = to_host(corners.batches);
  index_t count = 0;
  for (batch_of_corners& batch : batches) batch.packed = std::exchange(count, count + batch.cuts);
  corners.batches = adapt(backend, batches);
  auto packed = allocate<cut>(backend, count);
  launch(pack_cuts, corners.batches.size(), std::as_const(corners.batches),
         std::as_const(corners.cuts), packed);
  corners.cuts = packed;
  // More room shortens the searches, and is given where it takes little memory.
  const index_t roomy = 2 * count + ferry::min(2 * count, 1 << 19) + 1;
  corners.table = full(backend, empty_slot, ferry::min(roomy, slots_for(corners.numbers.size())));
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

/// Puts entry `number` of the list in the table, starting at `slot`, and returns the slot of its
/// cut. Of two entries for one cut the earlier keeps the slot, whichever arrives first.
template <class Tuning, class Cuts, class Ids>
FERRY_FN index_t insert(id_type number, index_t slot, const slot_order& order, const Cuts& cuts,
                        Ids& table) {
  const cut edge = cuts[number];
  for (index_t tries = 1;; ++tries) {
    // On a GPU most entries are repeats, which a load finds at less cost.
    id_type holder = Tuning::gpu ? atomic_load(table[slot]) : empty_slot;
    if (holder == empty_slot) holder = atomic_cas(table[slot], empty_slot, number);
    if (holder == empty_slot) return slot;
    if (cuts[holder] == edge) {
      if (holder > number) atomic_min(table[slot], number);
      return slot;
    }
    slot = tries == 8 ? order.second(edge) : slot + 1 < order.slots ? slot + 1 : 0;
  }
}

/// The length of the list of cuts, which a GPU's host does not wait to learn.
template <class Tuning, class Report>
FERRY_FN index_t listed_cuts(index_t capacity, int corners_each, const Report& report) {
  return Tuning::gpu ? index_t{corners_each} * report[reported::primitives] : capacity;
}

FERRY_KERNEL(find_slots, index_t batch, auto tune, int corners_each, index_t grid_points,
             auto& report, auto& cuts, auto& table, auto& links) {
  using tuned = decltype(tune);
  const index_t all = listed_cuts<tuned>(cuts.size(), corners_each, report);
  const index_t first = batch * tuned::inserted;
  const index_t count = ferry::min(all - first, tuned::inserted);
  if (count <= 0) return;
  const slot_order order(tuned::gpu ? slots_for(all) : table.size(), grid_points);
  // The loads are started together here so that they overlap. Between the atomic operations of
  // `insert`, the processor would wait for each in turn.
  std::uint32_t slots[tuned::inserted];
  for (int k = 0; k < count; ++k) {
    slots[k] = order.first(cuts[first + k]);
    tuned::prefetch_valid(table, slots[k]);
  }
  for (int k = 0; k < count; ++k) {
    links[first + k] = static_cast<id_type>(
        insert<tuned>(static_cast<id_type>(first + k), slots[k], order, cuts, table));
  }
}

// Replaces each entry's slot by the complement of its owner, and picks the owners.
FERRY_KERNEL(pick_owners, auto&& tile, auto tune, int corners_each, auto& report, auto& table,
             auto& links, auto& picked) {
  constexpr int width = decltype(tune)::picked;
  const index_t all = listed_cuts<decltype(tune)>(links.size(), corners_each, report);
  pick_tile(tile, picked, [&](index_t word) {
    const index_t first = word * width;
    std::uint32_t bits = 0;
    for (index_t entry = ferry::min(first + width, all) - 1; entry >= first; --entry) {
      const id_type owner = table[static_cast<std::uint32_t>(links[entry])];
      links[entry] = ~owner;
      bits = 2 * bits + static_cast<std::uint32_t>(owner == entry);
    }
    return bits;
  });
}

/// Gives each entry its owner's point, which `place_points` has put in the owner's link.
FERRY_KERNEL(number_cuts, index_t entry, auto& links) {
  if (const id_type link = links[entry]; link < 0) links[entry] = links[~link];
}

FERRY_KERNEL(number_corners, index_t number, auto& batches, auto& points, auto& numbers) {
  const batch_of_corners batch = batches[number];
  FERRY_UNROLL(4)
  for (index_t corner = batch.first; corner < batch.first + batch.corners; ++corner)
    numbers[corner] = points[batch.packed + numbers[corner]];
}

template <class Ids, class Selection>
struct owned_points {
  Ids links;         // one for each entry of the list of cuts
  Selection owners;  // the first entry for each cut
};

template <class Backend>
using owners_on = owned_points<array<id_type, Backend>, selection_on<Backend>>;

/// Finds the first entry for each cut, and writes the number of these owners to the report. A
/// `cut_lister` must have taken all corners.
template <class Backend>
owners_on<Backend> find_owners(const Backend& backend, corners_on<Backend>& corners,
                               int corners_each, index_t grid_points,
                               array<id_type, Backend>& report) {
  using tuned = tuning_for<Backend>;
  if constexpr (!tuned::gpu) pack_batches(backend, corners);
  const index_t capacity = corners.cuts.size();
  auto links = tuned::gpu ? corners.numbers : allocate<id_type>(backend, capacity);
  launch(find_slots, divide_up(capacity, tuned::inserted), tuned{}, corners_each, grid_points,
         std::as_const(report), std::as_const(corners.cuts), corners.table, links);
  auto owners = make_selection(backend, capacity, tuned::picked);
  launch(pick_owners, tuned::tiles(owners.words.size()), tuned{}, corners_each,
         std::as_const(report), std::as_const(corners.table), links, owners);
  corners.table = {};  // so that the points can take its memory
  finish_tally<Backend>(owners.counts, report, reported::points);
  return {links, owners};
}

/// The point of each of the first `count` corners, once the owners' points have been placed.
template <class Backend>
array<id_type, Backend> number_points(corners_on<Backend>& corners, array<id_type, Backend>& links,
                                      index_t count) {
  launch(number_cuts, is_gpu<Backend> ? count : links.size(), links);
  if constexpr (!is_gpu<Backend>) {
    launch(number_corners, corners.batches.size(), std::as_const(corners.batches),
           std::as_const(links), corners.numbers);
  }
  return corners.numbers.slice(0, count);
}

}  // namespace ferry::contour::detail
