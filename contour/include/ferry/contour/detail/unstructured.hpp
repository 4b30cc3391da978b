// Finds the cells of an unstructured grid that the surface may pass through.
#pragma once

#include <cstdint>
#include <ferry/contour/detail/cell.hpp>
#include <ferry/contour/detail/selection.hpp>
#include <ferry/contour/grids.hpp>
#include <string>
#include <utility>

namespace ferry::contour::detail {

template <class Grid>
concept unstructured = requires(const Grid& grid) {
  grid.connectivity;
};

/// VTK's types of points, lines and surfaces.
FERRY_FN inline bool is_flat(int type) {
  return (type >= 0 && type < cell_type::tetrahedron) || (type >= 21 && type <= 23) || type == 28 ||
         type == 30 || (type >= 34 && type <= 36) || (type >= 68 && type <= 70) ||
         (type >= 75 && type <= 77);
}

/// The type of a cell that has fewer ids than its own type needs.
inline constexpr int incomplete_type = -1;

template <unstructured Grid>
FERRY_FN cell cell_at(const Grid& grid, id_type number) {
  if (grid.offsets.size() == 0) {
    const int type = grid.types[0];
    return {number, type, index_t{number} * corner_count(type)};
  }
  const int type = grid.types[number];
  const index_t first = grid.offsets[number];
  const bool incomplete = has_table(type) && grid.offsets[number + 1] - first < corner_count(type);
  return {number, incomplete ? incomplete_type : type, first};
}

template <unstructured Grid>
FERRY_FN id_type corner(const Grid& grid, const cell& c, int k) {
  return grid.connectivity[c.first + k];
}

template <class Grid>
requires requires(const Grid& grid) { grid.points; }
FERRY_FN auto position(const Grid& grid, id_type point) { return load3(grid.points, point); }

template <unstructured Grid, int Slots, class Arms>
FERRY_FN bool is_inverted(const Grid& grid, int type, const id_type (&ids)[Slots],
                          const Arms& arms) {
  return is_mirrored(grid.points, type, ids, arms);
}

template <unstructured Grid>
FERRY_FN auto faces_of(const Grid& grid, id_type number) {
  using ids = decltype(grid.connectivity);
  return face_list<ids>{grid.connectivity, grid.offsets[number], grid.offsets[number + 1]};
}

// A byte for each point, a quarter or less of the values, keeps the cells' look-ups in the cache.
// A value that is not finite counts as both, so that its cells are picked and can be counted.
inline constexpr unsigned below_flag = 1;
inline constexpr unsigned above_flag = 2;
inline constexpr unsigned both_flags = below_flag | above_flag;

FERRY_KERNEL(flag_points, index_t point, auto& values, auto& iso, auto& flags) {
  const auto value = values[point];
  const unsigned side = iso.is_above(value) ? above_flag : below_flag;
  flags[point] = static_cast<std::uint8_t>(side | (is_finite(value) ? 0 : both_flags));
}

template <int Corners, class Ids, class Flags>
FERRY_FN std::uint32_t straddling(const Ids& ids, const Flags& flags, index_t first, index_t last) {
  std::uint64_t pairs = 0;  // each cell's two flags, the last cell's lowest
  FERRY_UNROLL(4)
  for (index_t number = first; number < last; ++number) {
    std::uint8_t seen = 0;
    for (int k = 0; k < Corners; ++k) seen |= flags[ids[number * Corners + k]];
    pairs = 4 * pairs + seen;
  }
  pairs &= pairs >> 1 & 0x5555555555555555U;
  if (pairs == 0) return 0;
  std::uint32_t bits = 0;
  for (index_t number = first; number < last; ++number, pairs >>= 2) {
    bits = 2 * bits + static_cast<std::uint32_t>(pairs & 1);
  }
  return bits;
}

FERRY_KERNEL(pick_alike_cells, index_t word, auto tune, auto& ids, int corners, index_t cells,
             auto& flags, auto& picked) {
  const index_t first = word * picked.width;
  const index_t last = ferry::min(first + picked.width, cells);
  for (index_t at = first * corners; at < last * corners; at += 16) tune.prefetch(ids, at + 1024);
  picked.store(word, corners == 4   ? straddling<4>(ids, flags, first, last)
                     : corners == 8 ? straddling<8>(ids, flags, first, last)
                     : corners == 6 ? straddling<6>(ids, flags, first, last)
                                    : straddling<5>(ids, flags, first, last));
}

FERRY_KERNEL(pick_mixed_cells, index_t word, auto& ids, auto& offsets, auto& types, auto& flags,
             auto& picked) {
  const index_t first = word * picked.width;
  const index_t last = ferry::min(first + picked.width, static_cast<index_t>(types.size()));
  std::uint32_t bits = 0;
  for (index_t number = first; number < last; ++number) {
    const int type = types[number];
    const index_t start = offsets[number];
    const index_t end = offsets[number + 1];
    unsigned seen = both_flags;  // anything unusual gets a closer look later
    if (has_table(type) && end - start == corner_count(type)) {
      seen = 0;
      for (int k = 0; k < 4; ++k) seen |= flags[ids[start + k]];
      for (index_t at = start + 4; at < end; ++at) seen |= flags[ids[at]];
    }
    bits |= (seen + 1) >> 2 << (number - first);
  }
  picked.store(word, bits);
}

template <unstructured Grid>
index_t point_count(const Grid& grid) {
  if (grid.points.size() % 3 != 0) {
    throw shape_mismatch("a grid's points take 3 numbers each, but there are " +
                         std::to_string(grid.points.size()));
  }
  return static_cast<index_t>(grid.points.size()) / 3;
}

/// The number of cells, and that of each one's points if there are no offsets. `size_of` gives that
/// for the `kinds` of cell that can do without them, and 0 for other types.
template <class Backend, unstructured Grid, class SizeOf>
std::pair<index_t, int> count_cells(const Backend& backend, const Grid& grid, const char* kinds,
                                    const SizeOf& size_of) {
  using id = element_t<decltype(grid.connectivity)>;
  static_assert(std::is_integral_v<id> && std::is_signed_v<id> && sizeof(id) >= sizeof(id_type),
                "ferry: a grid's connectivity and offsets must hold std::int32_t or std::int64_t");
  const bool alike = grid.offsets.size() == 0 && grid.types.size() == 1;
  auto cells = static_cast<index_t>(grid.types.size());
  int corners = 0;
  if (alike) {
    const int type = to_host(adapt(backend, grid.types))[0];
    corners = size_of(type);
    if (corners == 0 || grid.connectivity.size() % corners != 0) {
      throw shape_mismatch(std::string("a grid without offsets must be a whole number of ") +
                           kinds);
    }
    cells = static_cast<index_t>(grid.connectivity.size()) / corners;
  } else if (cells > 0 && static_cast<index_t>(grid.offsets.size()) != cells + 1) {
    throw shape_mismatch("a grid with " + std::to_string(cells) + " types needs " +
                         std::to_string(cells + 1) + " offsets, but has " +
                         std::to_string(grid.offsets.size()));
  }
  if (cells > largest<id_type> || point_count(grid) > largest<id_type>) {
    throw shape_mismatch("a grid must have fewer than 2^31 cells and points");
  }
  return {cells, corners};
}

template <class Backend, unstructured Grid, class Values, class Level>
array<id_type, Backend> pick_cells(const Backend& backend, const Grid& grid, const Values& values,
                                   const Level& iso) {
  const auto [cells, corners] =
      count_cells(backend, grid, "tetrahedra, voxels, hexahedra, wedges or pyramids",
                  [](int type) { return has_table(type) ? corner_count(type) : 0; });
  auto flags = allocate<std::uint8_t>(backend, point_count(grid));
  launch(flag_points, flags.size(), values, iso, flags);
  auto picked = make_selection(backend, cells, tuning_for<Backend>::picked);
  if (corners > 0) {
    launch(pick_alike_cells, picked.words.size(), tuning_for<Backend>{}, grid.connectivity, corners,
           cells, std::as_const(flags), picked);
  } else {
    launch(pick_mixed_cells, picked.words.size(), grid.connectivity, grid.offsets, grid.types,
           std::as_const(flags), picked);
  }
  return list_picked(backend, picked);
}

}  // namespace ferry::contour::detail
