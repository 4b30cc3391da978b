// Finds the cells of a structured grid that the surface passes through, 32 at a time.
#pragma once

#include <cstdint>
#include <ferry/contour/detail/cell.hpp>
#include <ferry/contour/detail/selection.hpp>
#include <ferry/contour/grids.hpp>
#include <string>
#include <utility>

namespace ferry::contour::detail {

template <class Grid>
concept image = requires(const Grid& grid) { grid.spacing; };

template <class Grid>
concept rectilinear = requires(const Grid& grid) { grid.x.size(); };

template <class Grid>
concept curvilinear = requires(const Grid& grid) {
  grid.dimensions;
  grid.points;
};

/// The number of points along each axis. Until its triangles are made, a cell is identified by the
/// id of its lowest point.
struct lattice {
  id_type x, y, z;

  FERRY_FN vector3<id_type> index_of(id_type point) const {
    const id_type row = point / x;
    return {point - row * x, row % y, row / y};
  }

  /// The difference in ids from a cell's lowest point to its corner `k`, in a voxel's order.
  FERRY_FN id_type step(int k) const { return (k & 1) + x * ((k >> 1 & 1) + y * (k >> 2)); }
};

template <class Grid>
concept structured =
    image<Grid> || rectilinear<Grid> || curvilinear<Grid> || std::is_same_v<Grid, lattice>;

template <structured Grid>
FERRY_FN lattice lattice_of(const Grid& grid) {
  if constexpr (std::is_same_v<Grid, lattice>) {
    return grid;
  } else if constexpr (rectilinear<Grid>) {
    return {id_type(grid.x.size()), id_type(grid.y.size()), id_type(grid.z.size())};
  } else {
    return {grid.dimensions[0], grid.dimensions[1], grid.dimensions[2]};
  }
}

template <structured Grid>
FERRY_FN cell cell_at(const Grid& grid, id_type lowest) {
  const lattice size = lattice_of(grid);
  const vector3<id_type> index = size.index_of(lowest);
  return {index.x + (size.x - 1) * (index.y + (size.y - 1) * index.z), cell_type::voxel, lowest};
}

template <structured Grid>
FERRY_FN id_type corner(const Grid& grid, const cell& c, int k) {
  return static_cast<id_type>(c.first) + lattice_of(grid).step(k);
}

template <class Real>
FERRY_FN vector3<Real> axis_step(const image_grid<Real>& grid, int axis) {
  const auto& matrix = grid.direction;
  return vector3<Real>{matrix[axis], matrix[3 + axis], matrix[6 + axis]} * grid.spacing[axis];
}

template <class Real>
FERRY_FN vector3<Real> position_at(const image_grid<Real>& grid, const vector3<id_type>& index) {
  return load3(grid.origin, 0) + axis_step(grid, 0) * Real(index.x) +
         axis_step(grid, 1) * Real(index.y) + axis_step(grid, 2) * Real(index.z);
}

template <class Reals>
FERRY_FN vector3<element_t<Reals>> position_at(const rectilinear_grid<Reals>& grid,
                                               const vector3<id_type>& index) {
  return {grid.x[index.x], grid.y[index.y], grid.z[index.z]};
}

template <curvilinear Grid>
FERRY_FN auto position_at(const Grid& grid, const vector3<id_type>& index) {
  const lattice size = lattice_of(grid);
  return load3(grid.points, index.x + size.x * (index.y + size.y * index.z));
}

template <class Grid>
  requires image<Grid> || rectilinear<Grid>
FERRY_FN auto position(const Grid& grid, id_type point) {
  return position_at(grid, lattice_of(grid).index_of(point));
}

/// The last argument of `is_inverted`. All cells of an image grid have the same handedness, so
/// there the hint is the answer itself, computed once.
template <class Grid, class Offsets>
FERRY_FN auto handedness_hint([[maybe_unused]] const Grid& grid,
                              [[maybe_unused]] const Offsets& corner_offsets) {
  if constexpr (image<Grid>) {
    return is_left_handed(axis_step(grid, 0), axis_step(grid, 1), axis_step(grid, 2));
  } else {
    return corner_offsets;
  }
}

template <structured Grid, class Offsets>
FERRY_FN bool is_inverted(const Grid& grid, int type, const id_type (&ids)[8],
                          const Offsets& corner_offsets) {
  if constexpr (image<Grid>) {
    return corner_offsets;
  } else if constexpr (rectilinear<Grid>) {
    const auto diagonal = position(grid, ids[7]) - position(grid, ids[0]);
    return ((diagonal.x < 0) != (diagonal.y < 0)) != (diagonal.z < 0);
  } else {
    return is_mirrored(grid.points, type, ids, corner_offsets);
  }
}

/// Which of 32 points are above and below the isovalue. A value that is not finite sets both bits.
struct alignas(8) side_bits {
  std::uint32_t above;
  std::uint32_t below;
};

/// An integer is either above or below, so its `above` bit is all that is stored.
template <class Values>
using stored_sides =
    std::conditional_t<std::is_integral_v<element_t<Values>>, std::uint32_t, side_bits>;

FERRY_FN inline side_bits unpacked(side_bits bits) { return bits; }
FERRY_FN inline side_bits unpacked(std::uint32_t above) { return {above, ~above}; }

/// The numbers 1, 2, 4 and so on. Masking with these vectorises where a shift by `k` does not.
struct bit_values {
  std::uint32_t of[32];
};

inline bit_values make_bit_values() {
  bit_values bit{};
  for (int k = 0; k < 32; ++k) bit.of[k] = 1U << k;
  return bit;
}

/// Returns a function that gives the flags of a tile's points. On a GPU the group first puts the
/// flags in local memory, so that neighbouring items read neighbouring points.
template <class Tile, class Stage, class Values, class Level>
FERRY_FN auto flags_of_points([[maybe_unused]] Tile& tile, [[maybe_unused]] Stage& stage,
                              const Values& values, const Level& iso) {
  if constexpr (numbered_tile<Tile>) {
    return [&](index_t point) { return iso.flags_of(values[point]); };
  } else {
    const index_t first = tile.index() * tile_size * 32;
    const auto place_of = [first](index_t point) {
      return 4 * padded_index((point - first) >> 2) + (point & 3);
    };
    for_each_item(tile, [&](const item<1>& it) {
      const index_t last = ferry::min(first + tile_size * 32, static_cast<index_t>(values.size()));
      FERRY_UNROLL(4)
      for (index_t point = first + it.rank; point < last; point += tile_size) {
        stage[place_of(point)] = static_cast<std::uint8_t>(iso.flags_of(values[point]));
      }
    });
    return [stage, place_of](index_t point) -> unsigned { return stage[place_of(point)]; };
  }
}

FERRY_KERNEL(pack_sides, auto&& tile, auto tune, auto& values, auto& iso, auto& bit, auto& stage,
             auto& sides) {
  const auto size = static_cast<index_t>(values.size());
  const auto flags_at = flags_of_points(tile, stage, values, iso);
  for_each_in_tile(tile, sides.size(), [&](index_t word) {
    constexpr int per_cache_line = 64 / sizeof(values[0]);
    for (int k = 0; k < 32; k += per_cache_line)
      tune.prefetch(values, 32 * word + k + 64 * per_cache_line);
    side_bits bits{0, 0};
    const auto add = [&](int k) {
      const unsigned flags = flags_at(32 * word + k);
      bits.above |= (0U - flags / above_flag) & bit.of[k];
      bits.below |= (0U - (flags & below_flag)) & bit.of[k];
    };
    if (const index_t left = size - 32 * word; left >= 32) {
      for (int k = 0; k < 32; ++k) add(k);
    } else {
      for (int k = 0; k < left; ++k) add(k);
    }
    if constexpr (std::is_integral_v<element_t<std::remove_cvref_t<decltype(sides)>>>) {
      sides[word] = bits.above;
    } else {
      sides[word] = bits;
    }
  });
}

template <class Sides>
FERRY_FN std::uint32_t straddling_voxels(index_t word, const lattice& size, const Sides& sides) {
  // Most words are far from the surface, which shows without shifting them into place.
  std::uint64_t around = 0;
  for (int row = 0; row < 4; ++row) {
    for (int k = 0; k < 2; ++k) {
      const side_bits some = unpacked(sides[word + (size.step(2 * row) >> 5) + k]);
      around |= std::uint64_t{some.below} << 32 | some.above;
    }
  }
  if (around >> 32 == 0 || around << 32 == 0) return 0;
  side_bits seen{0, 0};
  for (int row = 0; row < 4; ++row) {
    const index_t first = 32 * word + size.step(2 * row);
    const side_bits low = unpacked(sides[first >> 5]);
    const side_bits high = unpacked(sides[(first >> 5) + 1]);
    const auto both_ends = [&](std::uint64_t low_bits, std::uint64_t high_bits) {
      const std::uint64_t window = (high_bits << 32 | low_bits) >> (first & 31);
      return static_cast<std::uint32_t>(window | window >> 1);
    };
    seen.above |= both_ends(low.above, high.above);
    seen.below |= both_ends(low.below, high.below);
  }
  std::uint32_t bits = seen.above & seen.below;
  if (bits != 0) {
    // Points on the far faces of the grid start no cell.
    vector3<id_type> index = size.index_of(static_cast<id_type>(32 * word));
    for (index_t k = 0; k < 32; k += size.x - index.x, index.x = 0) {
      const index_t row_end = k + size.x - 1 - index.x;
      if (row_end < 32) bits &= ~(1U << row_end);
      if (index.y == size.y - 1 || index.z >= size.z - 1) {
        bits &= ~static_cast<std::uint32_t>((1ULL << ferry::min(row_end, 32)) - (1ULL << k));
      }
      if (++index.y == size.y) index = {index.x, 0, index.z + 1};
    }
  }
  return bits;
}

FERRY_KERNEL(pick_voxels, auto&& tile, auto& size, auto& sides, auto& picked) {
  pick_tile(tile, picked, [&](index_t word) { return straddling_voxels(word, size, sides); });
}

template <structured Grid>
index_t point_count(const Grid& grid) {
  const lattice size = lattice_of(grid);
  const index_t layer = index_t{size.x} * size.y;
  if (size.x < 0 || size.y < 0 || size.z < 0 || layer > largest<id_type> ||
      layer * size.z > largest<id_type>) {
    throw shape_mismatch("a grid's dimensions must make from 0 to 2^31 - 1 points");
  }
  if constexpr (curvilinear<Grid>) {
    if (static_cast<index_t>(grid.points.size()) != 3 * layer * size.z) {
      throw shape_mismatch("a grid of " + std::to_string(layer * size.z) + " points has " +
                           std::to_string(grid.points.size()) + " coordinates");
    }
  }
  return layer * size.z;
}

/// The number of cells if the grid is one point thick, or else 0.
inline index_t flat_cell_count(const lattice& size) {
  if (ferry::min(size.x, ferry::min(size.y, size.z)) != 1) return 0;
  const auto cells = [](index_t points) { return points > 1 ? points - 1 : 1; };
  return cells(size.x) * cells(size.y) * cells(size.z);
}

template <class Backend, structured Grid, class Values, class Level>
auto pick_cells(const Backend& backend, const Grid& grid, const Values& values, const Level& iso,
                array<id_type, Backend>& report) {
  using tuned = tuning_for<Backend>;
  const lattice size = lattice_of(grid);
  const bool is_thin = size.x < 2 || size.y < 2 || size.z < 2;
  const index_t points = point_count(grid);
  auto sides = allocate<stored_sides<Values>>(backend, is_thin ? 0 : divide_up(points, 32) + 2);
  launch(pack_sides, tuned::tiles(sides.size()), tuned{}, values, iso, make_bit_values(),
         tuned::template stage<std::uint8_t>(padded_index(32 * tile_size)), sides);
  auto picked = make_selection(backend, is_thin ? 0 : points - size.step(7), 32);
  launch(pick_voxels, tuned::tiles(picked.words.size()), size, std::as_const(sides), picked);
  return list_picked(backend, picked, report);
}

}  // namespace ferry::contour::detail
