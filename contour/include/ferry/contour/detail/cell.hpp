// One cell of any grid, as the kernels see it.
#pragma once

#include <ferry/contour/detail/case_tables.hpp>

namespace ferry::contour::detail {

/// One cell. `corner(grid, cell, k)` gives the id of its point `k`.
struct cell {
  id_type number;
  int type;
  index_t first;  // where its ids start, or in a structured grid its lowest point
};

/// Whether a cell is a mirrored copy of its reference cell. The test takes the sign of the linear
/// map that fits the corners best, so it holds for collapsed and warped cells too.
template <class Reals, int Slots, class Offsets>
FERRY_FN bool is_mirrored(const Reals& points, int type, const id_type (&ids)[Slots],
                          const Offsets& corner_offsets) {
  using real = element_t<Reals>;
  const vector3<real> origin = load3(points, ids[0]);
  const auto from_origin = [&](int k) { return load3(points, ids[k]) - origin; };
  if constexpr (Slots == 4) {
    return is_left_handed(from_origin(1), from_origin(2), from_origin(3));
  } else {
    if (type == cell_type::hexahedron || type == cell_type::voxel) {
      // For these types the general fit below is a constant times a determinant of the four body
      // diagonals, which is cheaper.
      const bool turns = type == cell_type::hexahedron;
      const auto diagonal = [&](id_type from, id_type to) {
        return load3(points, to) - load3(points, from);
      };
      const vector3<real> a = diagonal(ids[0], turns ? ids[6] : ids[7]);
      const vector3<real> b = diagonal(ids[1], turns ? ids[7] : ids[6]);
      const vector3<real> c = diagonal(turns ? ids[3] : ids[2], ids[5]);
      const vector3<real> d = diagonal(turns ? ids[2] : ids[3], ids[4]);
      return is_left_handed(a - d, b + d, c + d);
    }
    vector3<real> r{};
    vector3<real> s{};
    vector3<real> t{};
    for (int k = 1; k < Slots; ++k) {
      const vector3<real> point = from_origin(k);
      const vector3<float> offset =
          corner_offsets[(type - cell_type::tetrahedron) * max_corners + k];
      r = r + point * offset.x;
      s = s + point * offset.y;
      t = t + point * offset.z;
    }
    return is_left_handed(r, s, t);
  }
}

}  // namespace ferry::contour::detail
