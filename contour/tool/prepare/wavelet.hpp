// VTK's standard test field, on a grid of tetrahedra.
#pragma once

#include "io/model/dataset.hpp"

namespace ferry::contour::detail {

/// The largest N whose point ids can all be counted in 32 bits.
inline constexpr int max_wavelet = 237;

/// The field RTData on the integer points of [-n, n]^3, with five tetrahedra to a voxel.
dataset make_wavelet(int n);

}  // namespace ferry::contour::detail
