// Numbers the nodes of Lagrange cells as VTK does: the corners first, then the nodes inside the
// edges, the faces and the body.
#include "io/model/lagrange.hpp"

#include <cmath>
#include <ferry/contour/grids.hpp>
#include <map>

#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

using node_list = std::vector<lattice_index>;

double node_count(int type, double a, double b, double c) {
  const double triangle = (a + 1) * (a + 2) / 2;
  if (type == lagrange_type::triangle) return triangle;
  if (type == lagrange_type::tetrahedron) return triangle * (a + 3) / 3;
  if (type == lagrange_type::wedge) return a == b ? triangle * (c + 1) : 0;
  return (a + 1) * (b + 1) * (type == lagrange_type::hexahedron ? c + 1 : 1);
}

/// `from`, moved by `steps` of the `n` that lead from `a` to `b`.
lattice_index moved(lattice_index from, const lattice_index& a, const lattice_index& b, int steps,
                    int n) {
  for (int axis = 0; axis < 3; ++axis) from[axis] += (b[axis] - a[axis]) / n * steps;
  return from;
}

void add_edge(node_list& nodes, const lattice_index& a, const lattice_index& b, int n) {
  for (int step = 1; step < n; ++step) nodes.push_back(moved(a, a, b, step, n));
}

/// The corners of what is left of a triangle or tetrahedron without its outermost nodes.
node_list inner_simplex(const node_list& corners, int n) {
  node_list inner = corners;
  for (std::size_t k = 0; k < corners.size(); ++k) {
    for (const lattice_index& other : corners) inner[k] = moved(inner[k], corners[k], other, 1, n);
  }
  return inner;
}

/// Appends the nodes of a triangle or a tetrahedron, shell by shell from the outside.
void add_simplex(node_list& nodes, node_list corners, int n) {
  const auto size = static_cast<int>(corners.size());
  for (; n > 0; corners = inner_simplex(corners, n), n -= size) {
    nodes.insert(nodes.end(), corners.begin(), corners.end());
    for (int k = 0; k < 3; ++k) add_edge(nodes, corners[k], corners[(k + 1) % 3], n);
    if (size == 3) continue;
    for (int k = 0; k < 3; ++k) add_edge(nodes, corners[k], corners[3], n);
    for (const auto& [a, b, c] : {lattice_index{0, 1, 3}, {2, 3, 1}, {0, 3, 2}, {0, 2, 1}}) {
      add_simplex(nodes, inner_simplex({corners[a], corners[b], corners[c]}, n), n - 3);
    }
  }
  if (n == 0) nodes.push_back(corners[0]);
}

/// The nodes of a quadrilateral, or of a hexahedron or a wedge, which are layers of their base.
node_list layered_nodes(bool wedge, int a, int b, int c) {
  const node_list corners = wedge ? node_list{{0, 0, 0}, {a, 0, 0}, {0, a, 0}}
                                  : node_list{{0, 0, 0}, {a, 0, 0}, {a, b, 0}, {0, b, 0}};
  std::vector<node_list> edges(corners.size());
  for (std::size_t k = 0; k < corners.size(); ++k) {
    const lattice_index& next = corners[(k + 1) % corners.size()];
    const bool backward = !wedge && k >= 2;
    add_edge(edges[k], backward ? next : corners[k], backward ? corners[k] : next, k % 2 ? b : a);
  }
  node_list inside;
  for (int j = 1; j < b; ++j) {
    for (int i = 1; i < (wedge ? a - j : a); ++i) inside.push_back({i, j, 0});
  }
  node_list nodes;
  const auto add = [&](const node_list& some, int first, int last) {
    for (int k = first; k <= last; ++k) {
      for (const lattice_index& each : some) nodes.push_back({each[0], each[1], k});
    }
  };
  const std::vector<int> ends = c > 0 ? std::vector{0, c} : std::vector{0};
  for (const int k : ends) add(corners, k, k);
  for (const int k : ends) {
    for (const node_list& edge : edges) add(edge, k, k);
  }
  for (const lattice_index& corner : corners) add({corner}, 1, c - 1);
  if (!wedge) {
    for (const int side : {3, 1, 0, 2}) add(edges[side], 1, c - 1);
  }
  for (const int k : ends) add(inside, k, k);
  for (int side = 0; side < 3 && wedge; ++side) add(edges[side], 1, c - 1);
  add(inside, 1, c - 1);
  return nodes;
}

/// The linear parts of the cells with 7, 15 and 21 nodes. These have a node in the middle of each
/// triangle, around which the parts form a fan.
linear_parts centred_parts(int type) {
  using fan = std::array<int, 7>;  // the rim, then the middle
  linear_parts parts;
  const auto add = [&](std::initializer_list<fan> layers, int apex = -1) {
    for (int k = 0; k < 6; ++k) {
      for (const fan& each : layers) {
        parts.nodes.insert(parts.nodes.end(), {each[k], each[(k + 1) % 6], each[6]});
      }
      if (apex >= 0) parts.nodes.push_back(apex);
    }
  };
  if (type == lagrange_type::triangle) {
    parts = {cell_type::triangle, 3, {}};
    add({{0, 3, 1, 4, 2, 5, 6}});
  } else if (type == lagrange_type::tetrahedron) {
    parts = {cell_type::tetrahedron, 4, {}};
    add({{0, 4, 1, 5, 2, 6, 10}}, 14);
    add({{0, 7, 3, 8, 1, 4, 11}}, 14);
    add({{1, 8, 3, 9, 2, 5, 12}}, 14);
    add({{0, 6, 2, 9, 3, 7, 13}}, 14);
  } else {
    parts = {cell_type::wedge, 6, {}};
    const fan middle{12, 17, 13, 18, 14, 19, 20};
    add({{0, 6, 1, 7, 2, 8, 15}, middle});
    add({middle, {3, 9, 4, 10, 5, 11, 16}});
  }
  return parts;
}

/// Where the nodes inside a hexahedron's third upright edge start.
int third_upright(const lattice_index& orders) {
  return 8 + 4 * (orders[0] + orders[1] - 2) + 2 * (orders[2] - 1);
}

}  // namespace

lattice_index lagrange_orders(const dataset& grid, const field* degrees, count_t cell) {
  const int type = grid.cell_type(cell);
  const auto size = static_cast<double>(grid.cell_ids(cell).size());
  if ((type == lagrange_type::triangle && size == 7) ||
      (type == lagrange_type::tetrahedron && size == 15) ||
      (type == lagrange_type::wedge && size == 21 && degrees == nullptr)) {
    return {};
  }
  if (degrees != nullptr && degrees->components == 3 && !degrees->values.empty()) {
    const double a = degrees->values[3 * cell];
    const double b = degrees->values[3 * cell + 1];
    const double c = type == lagrange_type::quadrilateral ? 1 : degrees->values[3 * cell + 2];
    const auto usable = [](double order) { return order >= 1 && order == std::floor(order); };
    const bool simplex = type == lagrange_type::triangle || type == lagrange_type::tetrahedron;
    if (!simplex && usable(a) && usable(b) && usable(c) && node_count(type, a, b, c) == size) {
      return {static_cast<int>(a), static_cast<int>(b), static_cast<int>(c)};
    }
  }
  if (type == lagrange_type::wedge && size == 21) return {};
  int order = 1;
  while (node_count(type, order, order, order) < size) ++order;
  if (node_count(type, order, order, order) != size) {
    fail("no order has ", grid.cell_ids(cell).size(), " points",
         degrees != nullptr ? ", nor do its " : ", and the file has no ", degrees_field);
  }
  return {order, order, order};
}

std::vector<lattice_index> lagrange_nodes(int type, const lattice_index& orders) {
  const auto [a, b, c] = orders;
  if (type != lagrange_type::triangle && type != lagrange_type::tetrahedron) {
    return layered_nodes(type == lagrange_type::wedge, a, b,
                         type == lagrange_type::quadrilateral ? 0 : c);
  }
  node_list corners{{0, 0, 0}, {a, 0, 0}, {0, a, 0}};
  if (type == lagrange_type::tetrahedron) corners.push_back({0, 0, a});
  node_list nodes;
  add_simplex(nodes, corners, a);
  return nodes;
}

int linear_type_of(int type) {
  constexpr std::array<int, 5> types{cell_type::triangle, cell_type::quadrilateral,
                                     cell_type::tetrahedron, cell_type::hexahedron,
                                     cell_type::wedge};
  return types.at(type - lagrange_type::triangle);
}

std::vector<std::string_view> lattice_shapes(int type) {
  if (type == cell_type::triangle) return {"012", "132"};
  if (type == cell_type::quadrilateral) return {"0132"};
  if (type == cell_type::hexahedron) return {"01324576"};
  if (type == cell_type::wedge) return {"012456", "132576"};
  // An upright and an inverted pyramid leave tetrahedra between them.
  if (type == cell_type::pyramid) return {"01324", "46753", "1345", "2364"};
  // The shapes are an upright tetrahedron, an octahedron split in four around its diagonal, and an
  // inverted tetrahedron.
  return {"0124", "2513", "2536", "2564", "2541", "3657"};
}

void for_each_lattice_cell(int type, const std::map<lattice_index, int>& numbers,
                           const std::function<void(const std::vector<int>&)>& visit) {
  const std::vector<std::string_view> shapes = lattice_shapes(type);
  for (const auto& [at, number] : numbers) {
    for (const std::string_view shape : shapes) {
      std::vector<int> corners;
      for (const char digit : shape) {
        const int step = digit - '0';
        const auto found = numbers.find({at[0] + step % 2, at[1] + step / 2 % 2, at[2] + step / 4});
        if (found != numbers.end()) corners.push_back(found->second);
      }
      if (corners.size() == shape.size()) visit(corners);
    }
  }
}

linear_parts lagrange_parts(int type, const lattice_index& orders) {
  if (orders[0] == 0) return centred_parts(type);
  std::map<lattice_index, int> numbers;
  for (const lattice_index& node : lagrange_nodes(type, orders)) {
    numbers.emplace(node, static_cast<int>(numbers.size()));
  }
  linear_parts parts{linear_type_of(type), 0, {}};
  for_each_lattice_cell(parts.type, numbers, [&](const std::vector<int>& corners) {
    parts.corners = corners.size();
    parts.nodes.insert(parts.nodes.end(), corners.begin(), corners.end());
  });
  return parts;
}

void renumber_old_hexahedra(dataset& grid) {
  if (grid.types.bytes().find(char{lagrange_type::hexahedron}) == std::string_view::npos) return;
  const field* degrees = find_field(grid.cell_fields, degrees_field);
  for (count_t cell = 0; cell < grid.cell_count; ++cell) {
    if (grid.cell_type(cell) != lagrange_type::hexahedron) continue;
    try {
      const lattice_index orders = lagrange_orders(grid, degrees, cell);
      const auto third = grid.connectivity.as<std::int32_t>().begin() +
                         grid.offsets.as<std::int32_t>()[cell] + third_upright(orders);
      std::swap_ranges(third, third + orders[2] - 1, third + orders[2] - 1);
    } catch (const input_error&) {
      continue;  // `subdivide` reports this cell if the grid is contoured
    }
  }
}

bool has_crossed_edges(const dataset& grid, count_t cell, const lattice_index& orders) {
  if (grid.cell_type(cell) != lagrange_type::hexahedron || orders[2] < 2) return false;
  const auto ids = grid.cell_ids(cell);
  const auto distance = [&](int node, int corner) {
    const auto a = grid.position(ids[node]);
    const auto b = grid.position(ids[corner]);
    return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
  };
  const int third = third_upright(orders);
  const int fourth = third + orders[2] - 1;
  return distance(third, 3) < distance(third, 2) && distance(fourth, 2) < distance(fourth, 3);
}

}  // namespace ferry::contour::detail
