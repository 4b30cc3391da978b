// Lagrange cells: their orders, where their nodes lie, and the linear cells between those.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "io/model/dataset.hpp"

namespace ferry::contour::detail {

struct lagrange_type {
  static constexpr int triangle = 69;
  static constexpr int quadrilateral = 70;
  static constexpr int tetrahedron = 71;
  static constexpr int hexahedron = 72;
  static constexpr int wedge = 73;
};

inline bool is_lagrange(int type) {
  return type >= lagrange_type::triangle && type <= lagrange_type::wedge;
}

using lattice_index = std::array<int, 3>;

/// A cell's order along each axis, from `degrees` if that fits its number of nodes. All three are 0
/// for the triangle of 7 nodes, the tetrahedron of 15 and the wedge of 21. Throws if no order fits.
lattice_index lagrange_orders(const dataset& grid, const field* degrees, count_t cell);

/// Each node's place in the cell's lattice, in the order of VTK 9.
std::vector<lattice_index> lagrange_nodes(int type, const lattice_index& orders);

/// The linear cell that has the corners of a Lagrange cell of this type.
int linear_type_of(int type);

/// The cells that fill a lattice in a linear cell of this type, starting at any node. Each digit is
/// a corner at the offset dx + 2 dy + 4 dz from that node.
std::vector<std::string_view> lattice_shapes(int type);

/// Calls `visit` with the corners of each such cell. `numbers` has the lattice's nodes.
void for_each_lattice_cell(int type, const std::map<lattice_index, int>& numbers,
                           const std::function<void(const std::vector<int>&)>& visit);

/// Linear cells of one type, by the numbers of the nodes at their corners.
struct linear_parts {
  int type = 0;
  std::size_t corners = 0;
  std::vector<int> nodes;
};

linear_parts lagrange_parts(int type, const lattice_index& orders);

/// Exchanges the nodes on the last two upright edges of each Lagrange hexahedron, which VTK 8 had
/// the other way round.
void renumber_old_hexahedra(dataset& grid);

/// Whether the nodes on a hexahedron's last two upright edges each lie nearer to the other edge,
/// which suggests that the file states the wrong version.
bool has_crossed_edges(const dataset& grid, count_t cell, const lattice_index& orders);

}  // namespace ferry::contour::detail
