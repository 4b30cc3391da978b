// The grids that can be contoured: ordinary structs, which go to the kernels whole.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace ferry::contour {

/// The cells that can be contoured, with VTK's numbers and VTK's order of points.
struct cell_type {
  // `extract_lines` takes these types.
  static constexpr std::uint8_t triangle = 5;
  static constexpr std::uint8_t triangle_strip = 6;
  static constexpr std::uint8_t polygon = 7;
  static constexpr std::uint8_t pixel = 8;
  static constexpr std::uint8_t quadrilateral = 9;

  // `extract` takes these types.
  static constexpr std::uint8_t tetrahedron = 10;
  static constexpr std::uint8_t voxel = 11;
  static constexpr std::uint8_t hexahedron = 12;
  static constexpr std::uint8_t wedge = 13;
  static constexpr std::uint8_t pyramid = 14;
  static constexpr std::uint8_t polyhedron = 42;
};

/// Cells of any mixture of types. Cell `c` has the point ids from `connectivity[offsets[c]]` up to
/// `connectivity[offsets[c + 1]]`. A polyhedron lists its number of faces and then, for each face,
/// a count and the ids; the faces must close it and be wound alike. If all cells have one type of a
/// fixed size, `types` may hold just that and `offsets` nothing, which is faster.
template <class Reals = std::vector<float>, class Ids = std::vector<std::int32_t>,
          class Types = std::vector<std::uint8_t>>
struct unstructured_grid {
  Reals points;  ///< x, y and z of each point
  Ids connectivity;
  Ids offsets;
  Types types;
};

/// Evenly spaced points, x fastest. Point (i, j, k) lies at `origin + direction * (spacing * ijk)`.
template <class Real = float>
struct image_grid {
  std::array<std::int32_t, 3> dimensions{};  ///< points along each axis
  std::array<Real, 3> origin{};
  std::array<Real, 3> spacing{1, 1, 1};
  std::array<Real, 9> direction{1, 0, 0, 0, 1, 0, 0, 0, 1};  ///< a matrix, row by row
};

/// Points at every combination of three lists of coordinates, x fastest.
template <class Reals = std::vector<float>>
struct rectilinear_grid {
  Reals x;
  Reals y;
  Reals z;
};

/// Points at any positions, connected like those of an `image_grid`.
template <class Reals = std::vector<float>>
struct curvilinear_grid {
  std::array<std::int32_t, 3> dimensions;  ///< points along each axis
  Reals points;                            ///< x, y and z of each point
};

}  // namespace ferry::contour
