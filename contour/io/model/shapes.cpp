// Every shape but the pyramid is a product of simplices: lines, triangles or a tetrahedron.
#include "io/model/shapes.hpp"

#include <cmath>
#include <ferry/contour/grids.hpp>

namespace ferry::contour::detail {
namespace {

bool is_whole(double value) { return std::abs(value - std::round(value)) < 1e-6; }

/// On the simplex along `axes` axes from `first`, the Lagrange polynomial of a node of the lattice.
/// Any other node is the centre of a face or of the body, and gets the bubble of that.
double simplex_basis(const point3& node, const point3& at, int first, int axes, int order) {
  std::array<double, 4> own{1};  // barycentric coordinates
  std::array<double, 4> here{1};
  bool on_lattice = true;
  for (int k = 1; k <= axes; ++k) {
    own[0] -= own[k] = node[first + k - 1];
    here[0] -= here[k] = at[first + k - 1];
    on_lattice = on_lattice && is_whole(own[k] * order);
  }
  double product = 1;
  for (int k = 0; k <= axes; ++k) {
    const double steps = own[k] * order;
    for (int step = 0; step < steps - 1e-6 && (on_lattice || step == 0); ++step) {
      product *= (here[k] * order - step) / (steps - step);
    }
  }
  return product;
}

/// Each layer of a quadratic pyramid's nodes is a square lattice. These functions are quadratic on
/// the triangular faces, so they agree with those of a tetrahedron there.
double pyramid_basis(const point3& node, const point3& at) {
  const double z = at[2];
  if (node[2] == 1) return z * (2 * z - 1);
  if (z >= 1) return 0;
  const auto in_layer = [](const point3& p) {
    return point3{p[0] / (1 - p[2]), p[1] / (1 - p[2]), 0};
  };
  const int order = node[2] == 0 ? 2 : 1;
  return (order == 2 ? 1 - z : 4 * z) * (1 - z) *
         simplex_basis(in_layer(node), in_layer(at), 0, 1, order) *
         simplex_basis(in_layer(node), in_layer(at), 1, 1, order);
}

}  // namespace

std::vector<point3> reference_corners(int type) {
  std::vector<point3> corners;
  const std::string_view digits = lattice_shapes(type)[0];
  for (const char digit : digits) {
    const int step = digit - '0';
    corners.push_back({double(step & 1), double(step >> 1 & 1), double(step >> 2)});
  }
  return corners;
}

curved_shape::curved_shape(int type, const lattice_index& orders, std::vector<point3> places,
                           std::vector<part> parts)
    : type_(type), orders_(orders), places_(std::move(places)), parts_(std::move(parts)) {
  for (std::size_t k = 0; k < places_.size(); ++k) {
    const auto [x, y, z] = places_[k];
    const bool centre = !is_whole(x * orders[0]) || !is_whole(y * orders[1]);
    if (type == cell_type::pyramid ? z == 0.5 : centre) extras_.push_back(k);
  }
}

double curved_shape::basis(const point3& node, const point3& at) const {
  const auto over = [&](int first, int axes) {
    return simplex_basis(node, at, first, axes, orders_[first]);
  };
  if (type_ == cell_type::triangle) return over(0, 2);
  if (type_ == cell_type::tetrahedron) return over(0, 3);
  if (type_ == cell_type::wedge) return over(0, 2) * over(2, 1);
  if (type_ == cell_type::pyramid) return pyramid_basis(node, at);
  return over(0, 1) * over(1, 1) * (type_ == cell_type::hexahedron ? over(2, 1) : 1);
}

void curved_shape::find_weights(const point3& at, std::vector<double>& weights) const {
  weights.resize(places_.size());
  for (std::size_t k = 0; k < places_.size(); ++k) weights[k] = basis(places_[k], at);
  // An extra node's function is 0 at all nodes but the later extra ones, so this is a back
  // substitution.
  for (auto extra = extras_.rbegin(); extra != extras_.rend(); ++extra) {
    for (std::size_t k = 0; k < places_.size(); ++k) {
      if (k != *extra) weights[k] -= weights[*extra] * basis(places_[k], places_[*extra]);
    }
  }
}

}  // namespace ferry::contour::detail
