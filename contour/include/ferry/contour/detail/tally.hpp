// Running totals that take one small launch and no wait: the kernel that counts also adds up each
// tile, and only the tiles' totals are left to scan.
#pragma once

#include <ferry/contour/detail/tuning.hpp>
#include <type_traits>
#include <vector>

namespace ferry::contour::detail {

/// The indices in the report: the one array through which kernels pass counts to the host and to
/// later kernels.
struct reported {
  static constexpr int type = 0;  // the cells' type, if the grid has only one
  static constexpr int picked = 1;
  static constexpr int polyhedra = 2;  // not 0 if the grid has a polyhedron
  static constexpr int flat = 3;       // this and the next two count skipped cells
  static constexpr int non_finite = 4;
  static constexpr int unsupported = 5;
  static constexpr int primitives = 6;  // triangles or segments
  static constexpr int points = 7;
  static constexpr int places = 8;
};

template <class Backend>
array<id_type, Backend> make_report(const Backend& backend, index_t primitives = 0) {
  std::vector<id_type> start(reported::places);
  start[reported::primitives] = static_cast<id_type>(primitives);
  return adapt(backend, start);
}

template <class Ids, class Totals>
struct tally {
  Ids within;    // the total before each kept entry in its tile
  Totals tiles;  // the total before each tile, and then the grand total
  index_t entries;
  int shift;  // one entry in 2^shift is kept, and only those can be asked about

  FERRY_FN index_t size() const { return entries; }
  FERRY_FN index_t before(index_t entry) const {
    return tiles[static_cast<index_t>(static_cast<std::uint64_t>(entry) / tile_size)] +
           within[entry >> shift];
  }
  /// The total before `entry`, which may also be `size()`.
  FERRY_FN index_t up_to(index_t entry) const {
    return entry < size() ? before(entry) : tiles[tiles.size() - 1];
  }
};

template <class Backend>
using tally_on = tally<array<id_type, Backend>, array<index_t, Backend>>;

template <class Backend>
tally_on<Backend> make_tally(const Backend& backend, index_t entries, int shift = 0) {
  return {allocate<id_type>(backend, divide_up(entries, index_t{1} << shift)),
          allocate<index_t>(backend, divide_up(entries, tile_size) + 1), entries, shift};
}

template <class Tile>
concept numbered_tile = std::is_integral_v<std::remove_cvref_t<Tile>>;

/// Calls `visit(entry)` for each entry of one tile. The kernel's range must be
/// `tuning::tiles(entries)`.
template <class Tile, class Visit>
FERRY_FN void for_each_in_tile(Tile& tile, [[maybe_unused]] index_t entries, const Visit& visit) {
  if constexpr (numbered_tile<Tile>) {
    const index_t last = ferry::min((tile + 1) * tile_size, entries);
    for (index_t entry = tile * tile_size; entry < last; ++entry) visit(entry);
  } else {
    for_each_item(tile, [&](const item<1>& it) {
      if (it.in_range) visit(it.global);
    });
  }
}

/// Calls `count_of(entry)` for each entry of one tile, and records the running totals in `counts`.
template <class Tile, class Tally, class Count>
FERRY_FN void count_tile(Tile& tile, Tally& counts, const Count& count_of) {
  const auto keep = [&counts, shift = counts.shift](index_t entry, id_type total) {
    if (entry >> shift << shift == entry) counts.within[entry >> shift] = total;
  };
  if constexpr (numbered_tile<Tile>) {
    id_type total = 0;
    for_each_in_tile(tile, counts.size(), [&](index_t entry) {
      keep(entry, total);
      total += count_of(entry);
    });
    counts.tiles[tile] = total;
  } else {
    auto own = per_item(tile, id_type{0});
    for_each_item(tile, [&](const item<1>& it) {
      if (it.in_range) own[it] = count_of(it.global);
    });
    const id_type total = group_exclusive_scan(tile, own, id_type{0});
    for_each_item(tile, [&](const item<1>& it) {
      if (it.in_range) keep(it.global, own[it]);
      if (it.rank == 0) counts.tiles[tile.index()] = total;
    });
  }
}

FERRY_KERNEL(scan_tiles, auto& group, auto& tiles, auto& report, int place) {
  const index_t count = tiles.size() - 1;
  const index_t run = divide_up(count, tile_size);
  auto own = per_item(group, index_t{0});
  for_each_item(group, [&](const item<1>& it) {
    const index_t last = ferry::min((it.rank + 1) * run, count);
    for (index_t tile = it.rank * run; tile < last; ++tile) own[it] += tiles[tile];
  });
  const index_t total = group_exclusive_scan(group, own, index_t{0});
  for_each_item(group, [&](const item<1>& it) {
    const index_t last = ferry::min((it.rank + 1) * run, count);
    for (index_t tile = it.rank * run, sum = own[it]; tile < last; ++tile) {
      const index_t next = sum + tiles[tile];
      tiles[tile] = sum;
      sum = next;
    }
    if (it.rank == 0) {
      tiles[count] = total;
      report[place] = static_cast<id_type>(ferry::min(total, largest<id_type>));
    }
  });
}

/// Scans the tiles' totals, once `count_tile` has run on all tiles. The grand total goes to
/// `report[place]`, capped at the largest id.
template <class Backend>
void finish_tally(tally_on<Backend>& counts, array<id_type, Backend>& report, int place) {
  launch(scan_tiles, groups(tile_size, tile_size), counts.tiles, report, place);
}

}  // namespace ferry::contour::detail
