// Running totals that take one small launch and no wait: the kernel that counts also adds up each
// tile, and only the tiles' totals are left to scan.
#pragma once

#include <ferry/contour/detail/tuning.hpp>
#include <type_traits>
#include <vector>

namespace ferry::contour::detail {

/// The places in the one array through which kernels tell the host, and later kernels, their
/// counts.
struct reported {
  static constexpr int type = 0;  // of a grid's alike cells
  static constexpr int picked = 1;
  static constexpr int polyhedra = 2;  // not 0 if there are any
  static constexpr int flat = 3;       // these three count cells that were passed over
  static constexpr int non_finite = 4;
  static constexpr int unsupported = 5;
  static constexpr int pieces = 6;  // triangles or segments
  static constexpr int points = 7;
  static constexpr int places = 8;
};

template <class Backend>
array<id_type, Backend> make_report(const Backend& backend, index_t pieces = 0) {
  std::vector<id_type> start(reported::places);
  start[reported::pieces] = static_cast<id_type>(pieces);
  return adapt(backend, start);
}

template <class Ids, class Totals>
struct tally {
  Ids within;    // the total before each thing in its tile
  Totals tiles;  // the total before each tile, and that of all

  FERRY_FN index_t size() const { return within.size(); }
  FERRY_FN index_t before(index_t thing) const {
    return tiles[static_cast<index_t>(static_cast<std::uint64_t>(thing) / tile_size)] +
           within[thing];
  }
  /// `thing` may also be the end.
  FERRY_FN index_t up_to(index_t thing) const {
    return thing < size() ? before(thing) : tiles[tiles.size() - 1];
  }
};

template <class Backend>
using tally_on = tally<array<id_type, Backend>, array<index_t, Backend>>;

template <class Backend>
tally_on<Backend> make_tally(const Backend& backend, index_t things) {
  return {allocate<id_type>(backend, things),
          allocate<index_t>(backend, divide_up(things, tile_size) + 1)};
}

template <class Tile>
concept numbered_tile = std::is_integral_v<std::remove_cvref_t<Tile>>;

/// Calls `visit(thing)` for each thing of one of `tuning::tiles(things)`.
template <class Tile, class Visit>
FERRY_FN void for_each_in_tile(Tile& tile, [[maybe_unused]] index_t things, const Visit& visit) {
  if constexpr (numbered_tile<Tile>) {
    const index_t last = ferry::min((tile + 1) * tile_size, things);
    for (index_t thing = tile * tile_size; thing < last; ++thing) visit(thing);
  } else {
    for_each_item(tile, [&](const item<1>& it) {
      if (it.in_range) visit(it.global);
    });
  }
}

/// The same, and tallies the counts that it returns.
template <class Tile, class Tally, class Count>
FERRY_FN void count_tile(Tile& tile, Tally& counts, const Count& count_of) {
  if constexpr (numbered_tile<Tile>) {
    id_type total = 0;
    for_each_in_tile(tile, counts.size(), [&](index_t thing) {
      counts.within[thing] = total;
      total += count_of(thing);
    });
    counts.tiles[tile] = total;
  } else {
    auto own = per_item(tile, id_type{0});
    for_each_item(tile, [&](const item<1>& it) {
      if (it.in_range) own[it] = count_of(it.global);
    });
    const id_type total = group_exclusive_scan(tile, own, id_type{0});
    for_each_item(tile, [&](const item<1>& it) {
      if (it.in_range) counts.within[it.global] = own[it];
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

/// After `count_tile` on all tiles. The total, or the largest id if it is more, goes to the report.
template <class Backend>
void finish_tally(tally_on<Backend>& counts, array<id_type, Backend>& report, int place) {
  launch(scan_tiles, groups(tile_size, tile_size), counts.tiles, report, place);
}

}  // namespace ferry::contour::detail
