// Splits the linear parts of curved cells further, along their shape functions.
#pragma once

#include <cstdint>
#include <vector>

#include "io/model/shapes.hpp"

namespace ferry::contour::detail {

inline constexpr int max_refinement = 1000;

/// A cell of the file. `shape` is null unless it is quadratic or Lagrange.
struct curved_cell {
  const curved_shape* shape = nullptr;
  std::vector<std::int32_t> nodes;
};

/// Hashes an array of ids.
struct bytes_hash {
  std::size_t operator()(const auto& key) const {
    return std::hash<std::string_view>{}({reinterpret_cast<const char*>(key.data()), sizeof key});
  }
};

/// Adds a part to `out`. `ids` has the point of each node.
void add_cell(cell_list& out, const curved_shape::part& part, std::span<const std::int32_t> ids);

/// `values` as real numbers, with room for `added` more.
column lengthened(const column& values, count_t added);

/// Splits each edge of the curved cells' parts in `steps`. `grid` holds those parts in order, and
/// `parents` has each one's index in `cells`. The function updates both, with the point fields and
/// `values`. It throws first if the result would not fit the limits or the machine's memory.
void refine(dataset& grid, column& values, std::vector<std::int32_t>& parents,
            const std::vector<curved_cell>& cells, int steps);

}  // namespace ferry::contour::detail
