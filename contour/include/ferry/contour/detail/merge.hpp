// Gives the corners that lie on one cut one point.
//
// Corners meet in a hash table. Which of them gets there first depends on timing, but the lowest
// numbered one always ends up owning the cut, so the result does not.
#pragma once

#include <cstdint>
#include <ferry/contour/detail/level.hpp>
#include <ferry/contour/detail/selection.hpp>
#include <utility>

namespace ferry::contour::detail {

inline constexpr id_type empty_slot = largest<id_type>;

/// The corners of triangles or segments. There may be room for more of them than the report has.
template <class Cuts, class Ids>
struct loose_corners {
  Cuts cuts;
  Ids links;  // to an earlier corner on the same cut, or else to itself
  Ids table;
  Ids cells;  // for each piece
};

template <class Backend>
using corners_on = loose_corners<array<cut, Backend>, array<id_type, Backend>>;

/// Most cuts have six corners, but in a grid of unconnected cells some have one.
FERRY_FN inline index_t slots_for(index_t corners) { return corners + (corners >> 3) + 1; }

template <class Backend>
corners_on<Backend> make_corners(const Backend& backend, const array<cut, Backend>& cuts,
                                 const array<id_type, Backend>& cells) {
  return {cuts, allocate<id_type>(backend, cuts.size()),
          allocate<id_type>(backend, slots_for(cuts.size())), cells};
}

FERRY_FN inline std::uint64_t key_of(const cut& edge) {
  return std::uint64_t{static_cast<std::uint32_t>(edge.below)} << 32 |
         static_cast<std::uint32_t>(edge.above);
}

FERRY_FN inline std::uint32_t hash_of(std::uint64_t key) {
  return static_cast<std::uint32_t>(key * 0x9e3779b97f4a7c15U >> 32);
}

/// A place from 0 to below `size`.
FERRY_FN inline std::uint32_t scaled(std::uint32_t hash, index_t size) {
  return static_cast<std::uint32_t>(std::uint64_t{hash} * static_cast<std::uint32_t>(size) >> 32);
}

/// Cells that follow each other tend to be neighbours, so a small private table of recent corners
/// settles most links among these. It also empties their share of the shared table.
template <class Tuning, class Corners>
FERRY_FN void link_nearby(Corners& corners, index_t first, index_t last) {
  if (first == last) return;
  std::uint64_t keys[Tuning::remembered];
  id_type firsts[Tuning::remembered];
  for (int k = 0; k < Tuning::remembered; ++k) {
    keys[k] = ~std::uint64_t{0};
    firsts[k] = 0;
  }
  const auto link = [&](index_t corner, std::uint64_t key, std::uint32_t k) {
    const id_type same = -static_cast<id_type>(keys[k] == key);  // a mask, not a branch
    keys[k] = key;
    firsts[k] = (firsts[k] & same) | (static_cast<id_type>(corner) & ~same);
    corners.links[corner] = firsts[k];
  };
  const auto place_of = [](std::uint64_t key) { return scaled(hash_of(key), Tuning::remembered); };
  index_t corner = first;
  // Several places are found before any is written to, as loads may wait for a store's address.
  for (constexpr int step = 4; corner + step <= last; corner += step) {
    std::uint64_t some[step];
    for (int k = 0; k < step; ++k) some[k] = key_of(corners.cuts[corner + k]);
    for (int k = 0; k < step; ++k) link(corner + k, some[k], place_of(some[k]));
  }
  for (; corner < last; ++corner)
    link(corner, key_of(corners.cuts[corner]), place_of(key_of(corners.cuts[corner])));
  const index_t end = slots_for(last);
  for (index_t slot = first > 0 ? slots_for(first) : 0; slot < end; ++slot)
    corners.table[slot] = empty_slot;
}

/// A cut's first slots are near those of cuts with nearly the same ids, so that an ordered grid
/// walks through the table once. Its later ones are anywhere, so that no crowd makes long searches.
struct slot_order {
  index_t slots;
  std::uint32_t window;
  std::uint64_t stretch;  // from an id to the start of its window, in units of 2^-32

  FERRY_FN slot_order(index_t corners, index_t grid_points)
      : slots(slots_for(corners)),
        window(static_cast<std::uint32_t>(ferry::min(slots, 8192))),
        stretch((static_cast<std::uint64_t>(slots - window) << 32) /
                static_cast<std::uint64_t>(grid_points)) {}

  FERRY_FN std::uint32_t first(const cut& edge) const {
    return static_cast<std::uint32_t>(static_cast<std::uint64_t>(edge.above) * stretch >> 32) +
           scaled(hash_of(key_of(edge)), window);
  }
  FERRY_FN std::uint32_t second(const cut& edge) const {
    const std::uint32_t hash = hash_of(key_of(edge));
    return scaled((hash ^ hash >> 15) * 0x85ebca6bU, slots);
  }
};

/// Each corner but a cut's first gets a link to an earlier one, from whichever item learns of the
/// pair: the later corner itself, or the earlier one that takes its slot. `holder` is what `slot`
/// held a while ago.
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
  corners.links[holder > corner ? holder : corner] = holder > corner ? corner : holder;
}

/// A bit for each of `Width` corners from `first` that is before `end` and links to itself.
template <int Width, class Ids>
FERRY_FN std::uint32_t unlinked(const Ids& links, index_t first, index_t end) {
  std::uint32_t bits = 0;
  const auto add = [&](int k) {
    bits |= static_cast<std::uint32_t>(links[first + k] == static_cast<id_type>(first) + k) << k;
  };
  if (end - first >= Width) {
    for (int k = 0; k < Width; ++k) add(k);
  } else {
    for (int k = 0; k < end - first; ++k) add(k);
  }
  return bits;
}

FERRY_KERNEL(link_distant, index_t batch, auto tune, int to_a_piece, index_t grid_points,
             auto& report, auto& corners) {
  constexpr int size = decltype(tune)::inserted;
  const index_t all = index_t{to_a_piece} * report[reported::pieces];
  id_type open[size];
  std::uint32_t slots[size];
  id_type holders[size];
  int count = 0;
  constexpr int width = size < 32 ? size : 32;
  for (index_t at = batch * size, last = ferry::min(at + size, all); at < last; at += width) {
    for (std::uint32_t bits = unlinked<width>(corners.links, at, last); bits != 0;
         bits &= bits - 1) {
      open[count++] = static_cast<id_type>(at) + lowest_one(bits);
    }
  }
  if (count == 0) return;
  const slot_order order(all, grid_points);
  // These loads overlap. Between the exchanges below, each would be waited for.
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

FERRY_KERNEL(pick_owners, auto&& tile, auto tune, int to_a_piece, auto& report, auto& links,
             auto& picked) {
  constexpr int width = decltype(tune)::picked;
  const index_t all = index_t{to_a_piece} * report[reported::pieces];
  pick_tile(tile, picked, [&](index_t word) { return unlinked<width>(links, word * width, all); });
}

/// After each owner's link has become the complement of its point's id.
FERRY_KERNEL(number_corners, index_t corner, auto& links, auto& numbers) {
  id_type at = static_cast<id_type>(corner);
  for (int step = 0; step < 2; ++step) {  // which is nearly always far enough
    const id_type link = links[at];
    at = static_cast<id_type>(
        ferry::min(static_cast<std::uint32_t>(link), static_cast<std::uint32_t>(at)));
  }
  id_type link = links[at];
  while (link >= 0) link = links[link];
  numbers[corner] = ~link;
}

/// After `link_nearby` on all corners: finds the first corner on each cut, and reports their
/// number.
template <class Backend>
selection_on<Backend> find_owners(const Backend& backend, corners_on<Backend>& corners,
                                  int to_a_piece, index_t grid_points,
                                  array<id_type, Backend>& report) {
  using tuned = tuning_for<Backend>;
  const index_t room = corners.cuts.size();
  launch(link_distant, divide_up(room, tuned::inserted), tuned{}, to_a_piece, grid_points,
         std::as_const(report), corners);
  auto owners = make_selection(backend, room, tuned::picked);
  launch(pick_owners, tuned::tiles(owners.words.size()), tuned{}, to_a_piece, std::as_const(report),
         std::as_const(corners.links), owners);
  finish_tally<Backend>(owners.counts, report, reported::points);
  return owners;
}

}  // namespace ferry::contour::detail
