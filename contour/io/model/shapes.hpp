// The shape functions of quadratic and Lagrange cells.
#pragma once

#include <span>
#include <vector>

#include "io/model/lagrange.hpp"
#include "io/model/mesh.hpp"

namespace ferry::contour::detail {

/// The corners of a linear cell's reference shape, in VTK's order. Their coordinates are 0 and 1,
/// and a pyramid's apex lies above its first corner.
std::vector<point3> reference_corners(int type);

/// A kind of cell with more nodes than corners.
class curved_shape {
 public:
  struct part {
    int type;
    std::vector<int> nodes;
  };

  /// `places` are those of the nodes in the reference shape of the linear `type`. They are all
  /// points of the lattice with these `orders`, and perhaps the centres of triangles and of the
  /// body.
  curved_shape(int type, const lattice_index& orders, std::vector<point3> places,
               std::vector<part> parts);

  const std::vector<point3>& places() const { return places_; }

  /// The linear cells between the nodes.
  const std::vector<part>& parts() const { return parts_; }

  /// Sets `weights` to the value of each node's shape function at a place in the reference shape.
  void find_weights(const point3& at, std::vector<double>& weights) const;

 private:
  double basis(const point3& node, const point3& at) const;

  int type_;
  lattice_index orders_;
  std::vector<point3> places_;
  std::vector<part> parts_;
  std::vector<std::size_t> extras_;  // the nodes at which another node's `basis` is not 0
};

}  // namespace ferry::contour::detail
