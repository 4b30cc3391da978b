// The distances between neighbours in a row-major array.
#pragma once

#include <ferry/core/compiler/macros.hpp>
#include <ferry/core/types/index.hpp>

namespace ferry::detail {

// The last two strides are an extent and 1. The others are products, which are stored because on a
// GPU every item would multiply them out again.
template <int N, bool Stored = (N > 2)>
class outer_strides {
 public:
  FERRY_FN constexpr void set(const index_t* /*extents*/) {}
  FERRY_FN constexpr index_t of(int dimension, const index_t* extents) const {
    return dimension == N - 1 ? 1 : extents[N - 1];
  }
};

template <int N>
class outer_strides<N, true> {
 public:
  // The product is unsigned, because the extents of an empty array may overflow it.
  FERRY_FN constexpr void set(const index_t* extents) {
    auto elements = static_cast<std::uint64_t>(extents[N - 1]);
    for (int d = N - 3; d >= 0; --d) {
      elements *= static_cast<std::uint64_t>(extents[d + 1]);
      strides_[d] = static_cast<index_t>(elements);
    }
  }
  FERRY_FN constexpr index_t of(int dimension, const index_t* extents) const {
    if (dimension < N - 2) return strides_[dimension];
    return dimension == N - 1 ? 1 : extents[N - 1];
  }

 private:
  index_t strides_[N - 2] = {};
};

}  // namespace ferry::detail
