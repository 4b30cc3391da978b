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
concept image = requires(const Grid& grid) {
  grid.spacing;
};

template <class Grid>
concept rectilinear = requires(const Grid& grid) {
  grid.x;
};

template <class Grid>
concept curvilinear = requires(const Grid& grid) {
  grid.dimensions;
  grid.points;
};

template <class Grid>
concept structured = image<Grid> || rectilinear<Grid> || curvilinear<Grid>;

/// Points along each axis. Until its triangles are made, a cell goes by its lowest point's id.
struct lattice {
  id_type x, y, z;

  FERRY_FN vector3<id_type> index_of(id_type point) const {
    const id_type row = point / x;
    return {point - row * x, row % y, row / y};
  }

  /// From a cell's lowest point to its corner `k`, in a voxel's order.
  FERRY_FN id_type step(int k) const { return (k & 1) + x * ((k >> 1 & 1) + y * (k >> 2)); }
};

template <structured Grid>
FERRY_FN lattice lattice_of(const Grid& grid) {
  if constexpr (rectilinear<Grid>) {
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
requires image<Grid> || rectilinear<Grid> FERRY_FN auto position(const Grid& grid, id_type point) {
  return position_at(grid, lattice_of(grid).index_of(point));
}

template <structured Grid, class Arms>
FERRY_FN bool is_inverted(const Grid& grid, int type, const id_type (&ids)[8], const Arms& arms) {
  if constexpr (image<Grid>) {
    return is_left_handed(axis_step(grid, 0), axis_step(grid, 1), axis_step(grid, 2));
  } else if constexpr (rectilinear<Grid>) {
    const auto diagonal = position(grid, ids[7]) - position(grid, ids[0]);
    return ((diagonal.x < 0) != (diagonal.y < 0)) != (diagonal.z < 0);
  } else {
    return is_mirrored(grid.points, type, ids, arms);
  }
}

/// A bit for each of 32 points. A value that is not finite sets both.
struct side_bits {
  std::uint32_t above;
  std::uint32_t below;
};

/// The numbers 1, 2, 4 and so on. Masking with these vectorises where a shift by `k` does not.
struct bit_values {
  std::uint32_t of[32];
};

inline bit_values make_bit_values() {
  bit_values bit{};
  for (int k = 0; k < 32; ++k) bit.of[k] = 1U << k;
  return bit;
}

FERRY_KERNEL(pack_sides, index_t word, auto tune, auto& values, auto& iso, auto& bit, auto& sides) {
  for (int k = 0; k < 32; k += 16) tune.prefetch(values, 32 * word + k + 1024);
  side_bits bits{0, 0};
  const auto add = [&](int k) {
    const auto value = values[32 * word + k];
    const std::uint32_t above = iso.is_above(value) ? ~0U : 0U;
    const std::uint32_t unusable = is_finite(value) ? 0U : ~0U;
    bits.above |= (above | unusable) & bit.of[k];
    bits.below |= (~above | unusable) & bit.of[k];
  };
  const index_t left = static_cast<index_t>(values.size()) - 32 * word;
  if (left >= 32) {
    for (int k = 0; k < 32; ++k) add(k);
  } else {
    for (int k = 0; k < left; ++k) add(k);
  }
  sides[word] = bits;
}

FERRY_KERNEL(pick_voxels, index_t word, auto& size, auto& sides, auto& picked) {
  side_bits seen{0, 0};
  for (int row = 0; row < 4; ++row) {
    const index_t first = 32 * word + size.step(2 * row);
    const side_bits low = sides[first >> 5];
    const side_bits high = sides[(first >> 5) + 1];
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
  picked.store(word, bits);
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

/// The cells of a grid that is one point thick, or else 0.
inline index_t flat_cell_count(const lattice& size) {
  if (ferry::min(size.x, ferry::min(size.y, size.z)) != 1) return 0;
  const auto cells = [](index_t points) { return points > 1 ? points - 1 : 1; };
  return cells(size.x) * cells(size.y) * cells(size.z);
}

template <class Backend, structured Grid, class Values, class Level>
array<id_type, Backend> pick_cells(const Backend& backend, const Grid& grid, const Values& values,
                                   const Level& iso) {
  const lattice size = lattice_of(grid);
  if (size.x < 2 || size.y < 2 || size.z < 2) return allocate<id_type>(backend, 0);
  const index_t points = point_count(grid);
  auto sides = allocate<side_bits>(backend, divide_up(points, 32) + 2);
  launch(pack_sides, sides.size(), tuning_for<Backend>{}, values, iso, make_bit_values(), sides);
  auto picked = make_selection(backend, points - size.step(7), 32);
  launch(pick_voxels, picked.words.size(), size, std::as_const(sides), picked);
  return list_picked(backend, picked);
}

}  // namespace ferry::contour::detail
