// One cell of any grid, as the kernels see it.
#pragma once

#include <ferry/contour/detail/case_tables.hpp>

namespace ferry::contour::detail {

/// The grid's `corner(grid, cell, k)` gives its points.
struct cell {
  id_type number;
  int type;
  index_t first;  // where its ids start, or in a structured grid its lowest point
};

/// Whether a cell's points come in mirror image of its reference cell's. The sign is that of the
/// linear map which fits the corners best, so it holds for collapsed and warped cells too.
template <class Reals, int Slots, class Arms>
FERRY_FN bool is_mirrored(const Reals& points, int type, const id_type (&ids)[Slots],
                          const Arms& arms) {
  using real = element_t<Reals>;
  const vector3<real> origin = load3(points, ids[0]);
  const auto from_origin = [&](int k) { return load3(points, ids[k]) - origin; };
  if constexpr (Slots == 4) {
    return is_left_handed(from_origin(1), from_origin(2), from_origin(3));
  } else {
    if (type == cell_type::hexahedron || type == cell_type::voxel) {
      // The sums below come to a constant times the volume between three of these.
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
      const vector3<float> arm = arms[(type - cell_type::tetrahedron) * max_corners + k];
      r = r + point * arm.x;
      s = s + point * arm.y;
      t = t + point * arm.z;
    }
    return is_left_handed(r, s, t);
  }
}

}  // namespace ferry::contour::detail
