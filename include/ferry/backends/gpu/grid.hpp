// Cuts a grid of any size into launches that keep to the device's limits.
#pragma once

#include <algorithm>
#include <array>
#include <ferry/backends/gpu/vendor.hpp>

namespace ferry::detail::FERRY_DETAIL_GPU {

// Three extents or indices in CUDA's order, where x varies fastest.
struct xyz {
  index_t x = 1;
  index_t y = 1;
  index_t z = 1;
};

inline dim3 as_dim3(const xyz& size) {
  return {static_cast<unsigned>(size.x), static_cast<unsigned>(size.y),
          static_cast<unsigned>(size.z)};
}

// Calls f(first block, grid) for each launch.
template <class F>
void for_each_launch(const xyz& blocks, const std::array<index_t, 3>& limit, const F& f) {
  for (index_t z = 0; z < blocks.z; z += limit[2]) {
    for (index_t y = 0; y < blocks.y; y += limit[1]) {
      for (index_t x = 0; x < blocks.x; x += limit[0]) {
        f(xyz{x, y, z}, as_dim3({std::min(limit[0], blocks.x - x), std::min(limit[1], blocks.y - y),
                                 std::min(limit[2], blocks.z - z)}));
      }
    }
  }
}

// The last dimension is x and the one before it y. Any others are counted together as z.
template <std::size_t N>
xyz fold(const std::array<index_t, N>& shape) {
  xyz folded{shape[N - 1]};
  if constexpr (N >= 2) folded.y = shape[N - 2];
  for (std::size_t d = 0; d + 2 < N; ++d) folded.z *= shape[d];
  return folded;
}

}  // namespace ferry::detail::FERRY_DETAIL_GPU
