// What surfaces and lines share: the checks of the arguments, and the placing of the points.
#pragma once

#include <cmath>
#include <ferry/contour/detail/merge.hpp>
#include <ferry/contour/detail/structured.hpp>
#include <ferry/contour/detail/unstructured.hpp>
#include <string>
#include <type_traits>

namespace ferry::contour::detail {

template <class Tuning, class Grid, class Values>
FERRY_FN void prefetch_point(const Grid& grid, const Values& values, index_t point) {
  Tuning::prefetch_valid(values, point);
  if constexpr (!image<Grid> && !rectilinear<Grid>) Tuning::prefetch_valid(grid.points, 3 * point);
}

/// A zero of the type that a grid's coordinates have.
template <class Grid>
auto coordinate_of(const Grid& /*grid*/) {
  if constexpr (image<Grid>) {
    return element_t<decltype(Grid::origin)>{};
  } else if constexpr (rectilinear<Grid>) {
    return element_t<decltype(Grid::x)>{};
  } else {
    return element_t<decltype(Grid::points)>{};
  }
}

template <class Result, class Real>
FERRY_FN void store_point(Result& result, index_t point, const cut& edge, const vector3<Real>& at,
                          Real weight) {
  result.points[3 * point] = at.x;
  result.points[3 * point + 1] = at.y;
  result.points[3 * point + 2] = at.z;
  result.edges[2 * point] = edge.above;
  result.edges[2 * point + 1] = edge.below;
  result.weights[point] = weight;
}

FERRY_KERNEL(place_points, index_t batch, auto tune, auto& grid, auto& values, auto& iso,
             auto& owners, auto& cuts, auto& links, auto& result) {
  using tuned = decltype(tune);
  const index_t first_word = batch * tuned::listed;
  const index_t last_word = ferry::min(first_word + tuned::listed, owners.words.size());
  index_t point = owners.counts.before(first_word);
  for (index_t word = first_word; word < last_word; ++word) {
    for (std::uint32_t bits = owners.words[word]; bits != 0; bits &= bits - 1, ++point) {
      const index_t entry = word * tuned::picked + lowest_one(bits);
      if (tuned::ahead > 0 && entry + tuned::ahead < cuts.size()) {
        const cut later = cuts[entry + tuned::ahead];
        prefetch_point<tuned>(grid, values, later.above);
        prefetch_point<tuned>(grid, values, later.below);
      }
      const cut edge = cuts[entry];
      const auto from = position(grid, edge.above);
      using real = decltype(from.x);
      const auto weight = static_cast<real>(iso.weight(values[edge.above], values[edge.below]));
      store_point(result, point, edge, from + (position(grid, edge.below) - from) * weight, weight);
      links[entry] = static_cast<id_type>(point);
    }
  }
}

template <class Reals, class Ids>
struct placed_points {
  Reals points;
  Ids edges;
  Reals weights;
};

/// Allocates the result's points, edges and weights, and returns those arrays.
template <class Backend, class Result>
auto add_points(const Backend& backend, index_t count, Result& result) {
  using real = element_t<decltype(result.points)>;
  result.points = allocate<real>(backend, 3 * count);
  result.edges = allocate<id_type>(backend, 2 * count);
  result.weights = allocate<real>(backend, count);
  return placed_points<array<real, Backend>, array<id_type, Backend>>{result.points, result.edges,
                                                                      result.weights};
}

/// Merges the corners, and fills in the result's points, edges, weights and cells, and each
/// corner's point id in `numbers`. Waits for the back end, and returns a host copy of the report.
template <class Backend, class Grid, class Values, class Level, class Result>
std::vector<id_type> make_points(const Backend& backend, const Grid& grid, const Values& values,
                                 const Level& iso, corners_on<Backend>& corners, int corners_each,
                                 array<id_type, Backend>& report, Result& result,
                                 array<id_type, Backend>& numbers) {
  using tuned = tuning_for<Backend>;
  auto found = find_owners(backend, corners, corners_each, std::ssize(values), report);
  std::vector<id_type> seen = to_host(report);
  auto placed = add_points(backend, seen[reported::points], result);
  launch(place_points, divide_up(found.owners.words.size(), tuned::listed), tuned{}, grid, values,
         iso, std::as_const(found.owners), std::as_const(corners.cuts), found.links, placed);
  result.cells = corners.cells.slice(0, seen[reported::primitives]);
  numbers = number_points<Backend>(corners, found.links, corners_each * result.cells.size());
  return seen;
}

template <class Grid, class Values>
auto checked_level(const Grid& grid, const Values& values, double iso) {
  using stored = element_t<Values>;
  using real = decltype(coordinate_of(grid));
  constexpr bool is_small = std::is_integral_v<stored> && sizeof(stored) <= 2;  // fits a float
  static_assert((is_small || std::is_floating_point_v<stored>) && std::is_floating_point_v<real>,
                "ferry: extract takes float or double, and as values also integers of 8 or 16 "
                "bits. Convert the values and points first");
  if (const index_t points = point_count(grid); points != std::ssize(values)) {
    throw shape_mismatch("the grid has " + std::to_string(points) + " points, but there are " +
                         std::to_string(values.size()) + " values");
  }
  if (!std::isfinite(iso)) throw error("an isovalue must be finite");
  return make_level<std::conditional_t<is_small, real, stored>>(iso);
}

}  // namespace ferry::contour::detail
