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
concept unstructured = requires(const Grid& grid) { grid.connectivity; };

/// Whether `type` is one of VTK's types of points, lines and surfaces.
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
FERRY_FN auto position(const Grid& grid, id_type point) {
  return load3(grid.points, point);
}

template <unstructured Grid, int Slots, class Offsets>
FERRY_FN bool is_inverted(const Grid& grid, int type, const id_type (&ids)[Slots],
                          const Offsets& corner_offsets) {
  return is_mirrored(grid.points, type, ids, corner_offsets);
}

template <unstructured Grid>
FERRY_FN auto faces_of(const Grid& grid, id_type number) {
  using ids = decltype(grid.connectivity);
  return face_list<ids>{grid.connectivity, grid.offsets[number], grid.offsets[number + 1]};
}

// A byte for each point, a quarter or less of the values, keeps the cells' look-ups in the cache.
FERRY_KERNEL(mark_points, index_t point, auto& values, auto& iso, auto& marks) {
  marks[point] = static_cast<std::uint8_t>(iso.marks_of(values[point]));
}

template <class Backend, class Values, class Level>
array<std::uint8_t, Backend> make_marks(const Backend& backend, const Values& values,
                                        const Level& iso) {
  auto marks = allocate<std::uint8_t>(backend, std::ssize(values));
  launch(mark_points, marks.size(), values, iso, marks);
  return marks;
}

template <int Corners, class Ids, class Flags>
FERRY_FN std::uint8_t flags_of_cell(const Ids& id_at, const Flags& flags, index_t number) {
  std::uint8_t seen = 0;
  for (int k = 0; k < Corners; ++k) seen |= flags[id_at(number * Corners + k)];
  return seen & both_flags;
}

/// Returns a function that gives `flags_of_cell` for the cells of a tile. On a GPU the group first
/// puts the results in local memory: its items read neighbouring ids, and then the flags at one
/// corner of neighbouring cells.
template <int Corners, class Tile, class Stage, class Ids, class Flags>
FERRY_FN auto flags_in_tile([[maybe_unused]] Tile& tile, [[maybe_unused]] Stage& stage,
                            [[maybe_unused]] int width, const Ids& ids, const Flags& flags) {
  if constexpr (numbered_tile<Tile>) {
    return [&](index_t number) {
      return flags_of_cell<Corners>([&](index_t i) { return ids[i]; }, flags, number);
    };
  } else {
    const index_t cells = static_cast<index_t>(ids.size()) / Corners;
    const index_t first = tile.index() * tile_size * width;
    const index_t results = padded_index(tile_size * max_corners) - first;
    for (index_t some = first; some < ferry::min(first + tile_size * width, cells);
         some += tile_size) {
      for_each_item(tile, [&](const item<1>& it) {
        for (int k = 0; k < Corners; ++k) {
          const index_t i = k * tile_size + it.rank;
          if (some * Corners + i < cells * Corners)
            stage[padded_index(i)] = static_cast<id_type>(ids[some * Corners + i]);
        }
      });
      for_each_item(tile, [&](const item<1>& it) {
        if (some + it.rank >= cells) return;
        stage[results + some + it.rank] = flags_of_cell<Corners>(
            [&](index_t i) { return stage[padded_index(i)]; }, flags, it.rank);
      });
    }
    return [stage, results](index_t number) {
      return static_cast<std::uint8_t>(stage[results + number]);
    };
  }
}

/// A bit for each cell that has both flags.
template <class Flags>
FERRY_FN std::uint32_t straddling(const Flags& flags_of, index_t first, index_t last) {
  std::uint64_t pairs = 0;  // each cell's two flags, the first cell's lowest
  FERRY_UNROLL(4)
  for (index_t number = last - 1; number >= first; --number) pairs = 4 * pairs + flags_of(number);
  pairs &= pairs >> 1 & 0x5555555555555555U;
  // These steps close the gaps between the bits.
  pairs = (pairs | pairs >> 1) & 0x3333333333333333U;
  pairs = (pairs | pairs >> 2) & 0x0f0f0f0f0f0f0f0fU;
  pairs = (pairs | pairs >> 4) & 0x00ff00ff00ff00ffU;
  pairs = (pairs | pairs >> 8) & 0x0000ffff0000ffffU;
  return static_cast<std::uint32_t>(pairs | pairs >> 16);
}

template <int Corners, class Tuning, class Tile, class Stage, class Ids, class Flags,
          class Selection>
FERRY_FN void pick_alike(Tile& tile, Stage& stage, const Ids& ids, const Flags& flags,
                         Selection& picked) {
  const auto size = static_cast<index_t>(ids.size());
  const auto flags_of = flags_in_tile<Corners>(tile, stage, Tuning::picked, ids, flags);
  pick_tile(tile, picked, [&](index_t word) {
    const index_t first = word * Tuning::picked;
    const index_t last = ferry::min(first + Tuning::picked, size / Corners);
    if (last * Corners + 1024 < size) {
      for (index_t at = first * Corners; at < last * Corners; at += 16)
        Tuning::prefetch_valid(ids, at + 1024);
    }
    return straddling(flags_of, first, last);
  });
}

template <class Tuning>
auto stage_for_cells() {
  return Tuning::template stage<id_type>(padded_index(tile_size * max_corners) +
                                         tile_size * Tuning::picked);
}

// Picks cells in a grid of one type. The kernel reads the type itself, because reading it on the
// host would mean a wait.
FERRY_KERNEL(pick_alike_cells, auto&& tile, auto tune, auto& ids, auto& types, auto& flags,
             auto& stage, auto& picked, auto& report) {
  using tuned = decltype(tune);
  const int type = types[0];
  for_each_in_tile(tile, 1, [&](index_t word) {
    if (word == 0) report[reported::type] = type;
  });
  switch (has_table(type) ? corner_count(type) : 0) {
    case 4:
      return pick_alike<4, tuned>(tile, stage, ids, flags, picked);
    case 5:
      return pick_alike<5, tuned>(tile, stage, ids, flags, picked);
    case 6:
      return pick_alike<6, tuned>(tile, stage, ids, flags, picked);
    case 8:
      return pick_alike<8, tuned>(tile, stage, ids, flags, picked);
    default:
      return pick_tile(tile, picked, [](index_t /*word*/) { return 0U; });
  }
}

FERRY_KERNEL(pick_mixed_cells, auto&& tile, auto& ids, auto& offsets, auto& types, auto& flags,
             auto& picked, auto& report) {
  pick_tile(tile, picked, [&](index_t word) {
    const index_t first = word * picked.width;
    const index_t last = ferry::min(first + picked.width, static_cast<index_t>(types.size()));
    std::uint32_t bits = 0;
    for (index_t number = first; number < last; ++number) {
      const int type = types[number];
      const index_t start = offsets[number];
      const index_t end = offsets[number + 1];
      unsigned seen = both_flags;  // an unusual cell is picked, for `count_triangles` to judge
      if (has_table(type) && end - start == corner_count(type)) {
        seen = 0;
        for (int k = 0; k < 4; ++k) seen |= flags[ids[start + k]];
        for (index_t at = start + 4; at < end; ++at) seen |= flags[ids[at]];
      } else if (type == cell_type::polyhedron) {
        raise_flag(report, reported::polyhedra);
      }
      bits |= ((seen & both_flags) + 1) >> 2 << (number - first);
    }
    return bits;
  });
}

template <unstructured Grid>
index_t point_count(const Grid& grid) {
  if (grid.points.size() % 3 != 0) {
    throw shape_mismatch("a grid's points take 3 numbers each, but there are " +
                         std::to_string(grid.points.size()));
  }
  return static_cast<index_t>(grid.points.size()) / 3;
}

template <unstructured Grid>
bool has_alike_cells(const Grid& grid) {
  return grid.offsets.size() == 0 && grid.types.size() == 1;
}

/// Checks the sizes of the grid's arrays, and returns the number of cells. In a grid without
/// offsets each cell has `corners` points. Pass 0 for a type that needs offsets, and the error then
/// lists `kinds` as the types that do not.
template <unstructured Grid>
index_t count_cells(const Grid& grid, int corners, const char* kinds) {
  using id = element_t<decltype(grid.connectivity)>;
  static_assert(std::is_integral_v<id> && std::is_signed_v<id> && sizeof(id) >= sizeof(id_type),
                "ferry: a grid's connectivity and offsets must hold std::int32_t or std::int64_t");
  auto cells = static_cast<index_t>(grid.types.size());
  if (has_alike_cells(grid)) {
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
  return cells;
}

template <class Backend, unstructured Grid>
auto pick_cells(const Backend& backend, const Grid& grid, const array<std::uint8_t, Backend>& marks,
                stored_marks /*iso*/, array<id_type, Backend>& report) {
  using tuned = tuning_for<Backend>;
  constexpr const char* kinds = "tetrahedra, voxels, hexahedra, wedges or pyramids";
  const bool alike = has_alike_cells(grid);
  const index_t most_cells =
      alike ? 1 + std::ssize(grid.connectivity) / 4 : count_cells(grid, 0, kinds);
  auto picked = make_selection(backend, most_cells, tuned::picked);
  if (alike) {
    launch(pick_alike_cells, tuned::tiles(picked.words.size()), tuned{}, grid.connectivity,
           grid.types, marks, stage_for_cells<tuned>(), picked, report);
  } else {
    launch(pick_mixed_cells, tuned::tiles(picked.words.size()), grid.connectivity, grid.offsets,
           grid.types, marks, picked, report);
  }
  auto list = list_picked(backend, picked, report);
  if (const int type = list.report[reported::type]; alike) {
    count_cells(grid, has_table(type) ? corner_count(type) : 0, kinds);
  }
  return list;
}

}  // namespace ferry::contour::detail
