// What surfaces and lines share: the checks of the arguments, and the placing of the points.
#pragma once

#include <cmath>
#include <ferry/contour/detail/structured.hpp>
#include <ferry/contour/detail/unstructured.hpp>
#include <string>
#include <type_traits>

namespace ferry::contour::detail {

template <class Tuning, class Grid, class Values>
FERRY_FN void prefetch_point(const Grid& grid, const Values& values, index_t point) {
  Tuning::prefetch(values, point);
  if constexpr (!image<Grid> && !rectilinear<Grid>) Tuning::prefetch(grid.points, 3 * point);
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

FERRY_KERNEL(place_points, index_t point, auto tune, auto& grid, auto& values, auto& iso,
             auto& corners, auto& firsts, auto& result) {
  using tuned = decltype(tune);
  if (tuned::ahead > 0 && point + 2 * tuned::ahead < firsts.size()) {
    tuned::prefetch(corners, firsts[point + 2 * tuned::ahead]);
    const cut later = corners[firsts[point + tuned::ahead]];
    prefetch_point<tuned>(grid, values, later.above);
    prefetch_point<tuned>(grid, values, later.below);
  }
  const cut edge = corners[firsts[point]];
  const auto from = position(grid, edge.above);
  using real = decltype(from.x);
  const auto weight = static_cast<real>(iso.weight(values[edge.above], values[edge.below]));
  store_point(result, point, edge, from + (position(grid, edge.below) - from) * weight, weight);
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

/// Fills in the result's points, edges and weights.
template <class Backend, class Grid, class Values, class Level, class Result>
void make_points(const Backend& backend, const Grid& grid, const Values& values, const Level& iso,
                 const array<cut, Backend>& corners, const array<id_type, Backend>& firsts,
                 Result& result) {
  auto placed = add_points(backend, firsts.size(), result);
  launch(place_points, firsts.size(), tuning_for<Backend>{}, grid, values, iso, corners, firsts,
         placed);
}

template <class Grid, class Values>
auto checked_level(const Grid& grid, const Values& values, double iso) {
  using value = element_t<Values>;
  static_assert(
      std::is_floating_point_v<value> && std::is_floating_point_v<decltype(coordinate_of(grid))>,
      "ferry: extract takes float or double. Convert the values and points first");
  if (const index_t points = point_count(grid); points != std::ssize(values)) {
    throw shape_mismatch("the grid has " + std::to_string(points) + " points, but there are " +
                         std::to_string(values.size()) + " values");
  }
  if (!std::isfinite(iso)) throw error("an isovalue must be finite");
  return make_level<value>(iso);
}

}  // namespace ferry::contour::detail
