// Derives each quadratic cell's linear parts from its corners, edges and faces, and gathers all
// parts.
#include "tool/prepare/subdivide.hpp"

#include <algorithm>
#include <bit>
#include <ferry/contour/grids.hpp>
#include <map>
#include <unordered_map>

#include "io/model/cells.hpp"
#include "io/model/lagrange.hpp"
#include "io/util/errors.hpp"
#include "tool/prepare/convex_set.hpp"
#include "tool/prepare/refine.hpp"

namespace ferry::contour::detail {
namespace {

/// A corner, edge, face or body of a cell, as a bit for each corner that it has. Every point of a
/// quadratic cell lies in the middle of one.
using entity = unsigned;

/// The entities that a text such as "01 12 0123" lists.
std::vector<entity> entities(std::string_view text) {
  std::vector<entity> list{0};
  for (const char c : text) {
    if (c == ' ') list.push_back(0);
    if (c != ' ') list.back() |= 1U << (c - '0');
  }
  return list;
}

struct part {
  int type;
  std::vector<entity> corners;
};

struct split_scheme {
  std::vector<entity> points;  // in VTK's order. A type may have only the first few
  std::vector<part> parts;
};

/// Adds, at each corner, a copy of the cell at half the size.
split_scheme with_corner_parts(int type, std::string_view points, std::vector<part> parts) {
  split_scheme result{entities(points), std::move(parts)};
  const auto corners = std::count_if(result.points.begin(), result.points.end(),
                                     [](entity each) { return std::has_single_bit(each); });
  for (int corner = 0; corner < corners; ++corner) {
    part& added = result.parts.emplace_back(part{type, {}});
    for (int other = 0; other < corners; ++other) {
      // The list runs from small to large, so this is the smallest entity that has both.
      const entity both = 1U << corner | 1U << other;
      added.corners.push_back(*std::find_if(result.points.begin(), result.points.end(),
                                            [&](entity each) { return (each & both) == both; }));
    }
  }
  return result;
}

std::vector<part> parts_of(int type, std::initializer_list<const char*> texts) {
  std::vector<part> parts;
  for (const char* text : texts) parts.push_back({type, entities(text)});
  return parts;
}

const std::map<int, split_scheme>& split_schemes() {
  static const std::map<int, split_scheme> all = [] {
    const split_scheme tetrahedron =
        with_corner_parts(cell_type::tetrahedron, "0 1 2 3 01 12 20 03 13 23",
                          parts_of(cell_type::tetrahedron,
                                   {"20 13 01 12", "20 13 12 23", "20 13 23 03", "20 13 03 01"}));
    const split_scheme hexahedron =
        with_corner_parts(cell_type::hexahedron,
                          "0 1 2 3 4 5 6 7 01 12 23 30 45 56 67 74 04 15 26 "
                          "37 0374 1265 0154 3267 0123 4567 01234567",
                          {});
    const split_scheme wedge = with_corner_parts(
        cell_type::wedge, "0 1 2 3 4 5 01 12 20 34 45 53 03 14 25 0143 1254 2035",
        parts_of(cell_type::wedge, {"01 12 20 0143 1254 2035", "0143 1254 2035 34 45 53"}));
    std::vector<part> fill = parts_of(cell_type::tetrahedron, {"01 04 14 0123", "12 14 24 0123",
                                                               "23 24 34 0123", "30 34 04 0123"});
    fill.push_back({cell_type::pyramid, entities("04 34 24 14 0123")});
    const split_scheme pyramid =
        with_corner_parts(cell_type::pyramid, "0 1 2 3 4 01 12 23 30 04 14 24 34 0123", fill);
    const split_scheme flat_wedge{
        entities("0 1 2 3 4 5 01 12 20 34 45 53"),
        parts_of(cell_type::wedge,
                 {"0 01 20 3 34 53", "01 1 12 34 4 45", "20 12 2 53 45 5", "01 12 20 34 45 53"})};
    const split_scheme triangle = with_corner_parts(cell_type::triangle, "0 1 2 01 12 20",
                                                    parts_of(cell_type::triangle, {"01 12 20"}));
    const split_scheme centred_triangle{
        entities("0 1 2 01 12 20 012"),
        parts_of(cell_type::triangle,
                 {"0 01 012", "01 1 012", "1 12 012", "12 2 012", "2 20 012", "20 0 012"})};
    const split_scheme quadrilateral =
        with_corner_parts(cell_type::quadrilateral, "0 1 2 3 01 12 23 30 0123", {});
    const split_scheme band{entities("0 1 2 3 01 23"),
                            parts_of(cell_type::quadrilateral, {"0 01 23 3", "01 1 2 23"})};
    return std::map<int, split_scheme>{
        {24, tetrahedron},   {25, hexahedron}, {29, hexahedron},       {33, hexahedron},
        {26, wedge},         {32, wedge},      {27, pyramid},          {37, pyramid},
        {31, flat_wedge},    {22, triangle},   {34, centred_triangle}, {23, quadrilateral},
        {28, quadrilateral}, {30, band}};
  }();
  return all;
}

constexpr int quadratic_polygon = 36;

bool needs_change(const dataset& grid, int type) {
  return type > cell_type::pyramid && type != cell_type::polyhedron &&
         cell_dimension(type) == (grid.planar ? 2 : 3);
}

/// A quadratic polygon lists its corners, and then the middles of its sides.
std::vector<std::int32_t> interleaved(std::span<const std::int32_t> ids) {
  if (ids.size() % 2 != 0 || std::ssize(ids) > max_polyhedron_ids) {
    fail("it has ", ids.size(), " points, but needs an even number up to ", max_polyhedron_ids);
  }
  std::vector<std::int32_t> ring(ids.size());
  for (std::size_t k = 0; k < ids.size(); ++k) ring[k] = ids[k / 2 + k % 2 * ids.size() / 2];
  return ring;
}

bool is_prism(int type) { return type == 15 || type == 16; }

std::vector<std::int32_t> prism_faces(std::span<const std::int32_t> ids) {
  const auto sides = static_cast<std::int32_t>(ids.size() / 2);
  std::vector<std::int32_t> list{sides + 2, sides};
  for (int k = sides - 1; k >= 0; --k) list.push_back(ids[k]);
  list.push_back(sides);
  list.insert(list.end(), ids.begin() + sides, ids.end());
  for (int k = 0; k < sides; ++k) {
    const int next = (k + 1) % sides;
    list.insert(list.end(), {4, ids[k], ids[next], ids[next + sides], ids[k + sides]});
  }
  return list;
}

using face_key = std::array<std::int32_t, 4>;

/// The middle of each entity in the reference shape of a linear `type`.
std::vector<point3> middles_of(const std::vector<entity>& points, int type) {
  const std::vector<point3> corners = reference_corners(type);
  std::vector<point3> places(points.size());
  for (std::size_t k = 0; k < points.size(); ++k) {
    for (entity rest = points[k]; rest != 0; rest &= rest - 1) {
      for (int axis = 0; axis < 3; ++axis) {
        places[k][axis] += corners[std::countr_zero(rest)][axis] / std::popcount(points[k]);
      }
    }
  }
  return places;
}

curved_shape quadratic_shape(int type) {
  const split_scheme& scheme = split_schemes().at(type);
  std::vector<curved_shape::part> parts;
  for (const part& each : scheme.parts) {
    parts.push_back({each.type, {}});
    for (const entity corner : each.corners) {
      const auto found = std::find(scheme.points.begin(), scheme.points.end(), corner);
      parts.back().nodes.push_back(static_cast<int>(found - scheme.points.begin()));
    }
  }
  const int linear = parts.back().type;
  // Types 30 and 31 are linear along their last axis.
  const lattice_index orders{2, type == 30 ? 1 : 2, type == 31 ? 1 : 2};
  return {linear, orders, middles_of(scheme.points, linear), std::move(parts)};
}

curved_shape lagrange_shape(int type, const lattice_index& orders) {
  const linear_parts all = lagrange_parts(type, orders);
  std::vector<curved_shape::part> parts;
  for (std::size_t first = 0; first < all.nodes.size(); first += all.corners) {
    const auto nodes = std::span(all.nodes).subspan(first, all.corners);
    parts.push_back({all.type, {nodes.begin(), nodes.end()}});
  }
  if (orders[0] == 0) {
    const char* nodes =
        type == lagrange_type::triangle ? "0 1 2 01 12 20 012"
        : type == lagrange_type::tetrahedron
            ? "0 1 2 3 01 12 20 03 13 23 012 013 123 023 0123"
            : "0 1 2 3 4 5 01 12 20 34 45 53 03 14 25 012 345 0143 1254 2035 012345";
    return {all.type, {2, 2, 2}, middles_of(entities(nodes), all.type), std::move(parts)};
  }
  std::vector<point3> places;
  for (const auto& [i, j, k] : lagrange_nodes(type, orders)) {
    places.push_back({double(i) / orders[0], double(j) / orders[1], double(k) / orders[2]});
  }
  return {all.type, orders, std::move(places), std::move(parts)};
}

class subdivider {
 public:
  subdivider(dataset& grid, const field* degrees, int steps)
      : grid_(grid), degrees_(degrees), steps_(steps), curved_(steps > 1 ? grid.cell_count : 0) {}

  std::vector<std::int32_t> run(column& values) {
    for (count_t cell = 0; cell < grid_.cell_count; ++cell) note_face_points(cell);
    std::vector<std::int32_t> parents;
    for (count_t cell = 0; cell < grid_.cell_count; ++cell) {
      try {
        parents.insert(parents.end(), add_parts(cell), static_cast<std::int32_t>(cell));
      } catch (const input_error& error) {
        fail(cell_place(grid_, cell), ": ", error.what());
      }
    }
    if (crossed_ > 0) {
      grid_.warnings.push_back(
          join(crossed_,
               " Lagrange hexahedra have the nodes of two edges exchanged. The file's version may "
               "be wrong: the order changed with XML 2.1 and legacy 5.1"));
    }
    cells_.move_into(grid_);
    compact_cells(grid_);
    extend(grid_.points, 3);
    extend(values, 1);
    for (field& each : grid_.point_fields) extend(each.values, each.components);
    grid_.point_count += added();
    if (steps_ > 1) refine(grid_, values, parents, curved_, steps_);
    return parents;
  }

 private:
  struct term {
    std::int32_t point;
    float weight;
  };

  count_t added() const { return std::ssize(term_starts_) - 1; }

  static face_key key_of(entity face, std::span<const std::int32_t> ids) {
    face_key key{};
    for (std::int32_t& id : key) {
      id = ids[std::countr_zero(face)];
      face &= face - 1;
    }
    std::sort(key.begin(), key.end());
    return key;
  }

  /// Records the cell's points in the middles of faces, for a neighbour that lacks them.
  void note_face_points(count_t cell) {
    const auto found = split_schemes().find(grid_.cell_type(cell));
    if (found == split_schemes().end() || !needs_change(grid_, found->first)) return;
    const auto ids = grid_.cell_ids(cell);
    const std::vector<entity>& points = found->second.points;
    for (std::size_t k = 0; k < std::min(ids.size(), points.size()); ++k) {
      if (std::popcount(points[k]) == 4) face_points_.emplace(key_of(points[k], ids), ids[k]);
    }
  }

  /// Adds the middle of a face or body as a weighted sum of the points around it. The cell's shape
  /// functions give the weights: 1/2 for the points one dimension down, -1/4 for two down, and 1/8
  /// for three down.
  std::int32_t add_point(entity middle, const split_scheme& scheme) {
    if (grid_.point_count + added() >= max_count) fail("subdivision needs too many points");
    for (const entity each : scheme.points) {
      if (each == middle || (each & middle) != each) continue;
      const int ratio = std::popcount(middle) / std::popcount(each);
      terms_.push_back({id_of_[each], (ratio == 4 ? -1.0F : 1.0F) / static_cast<float>(ratio)});
    }
    term_starts_.push_back(terms_.size());
    return static_cast<std::int32_t>(grid_.point_count + added() - 1);
  }

  /// Adds the parts of a quadratic or Lagrange cell, given all its nodes.
  std::size_t add_curved(count_t cell, const lattice_index& orders,
                         std::span<const std::int32_t> ids) {
    const int type = grid_.cell_type(cell);
    auto known = shapes_.find({type, orders});
    if (known == shapes_.end()) {
      known = shapes_
                  .emplace(std::pair{type, orders},
                           is_lagrange(type) ? lagrange_shape(type, orders) : quadratic_shape(type))
                  .first;
    }
    const curved_shape& shape = known->second;
    for (const curved_shape::part& each : shape.parts()) add_cell(cells_, each, ids);
    if (steps_ > 1) curved_[cell] = {&shape, {ids.begin(), ids.end()}};
    return shape.parts().size();
  }

  std::size_t add_convex_parts(std::span<const std::int32_t> ids) {
    const auto parts = convex_set_parts(grid_, ids);
    for (const std::vector<std::int32_t>& faces : parts) cells_.add(cell_type::polyhedron, faces);
    if (parts.empty()) cells_.add(0, {});  // an empty cell, counted as skipped
    return std::max<std::size_t>(1, parts.size());
  }

  std::size_t add_parts(count_t cell) {
    const int type = grid_.cell_type(cell);
    const auto ids = grid_.cell_ids(cell);
    const auto keep = [&](int as, std::span<const std::int32_t> list) {
      cells_.add(as, list);
      return std::size_t{1};
    };
    if (!needs_change(grid_, type)) return keep(type, ids);
    if (is_prism(type)) return keep(cell_type::polyhedron, prism_faces(ids));
    if (type == quadratic_polygon) return keep(cell_type::polygon, interleaved(ids));
    if (type == convex_set_type) return add_convex_parts(ids);
    if (is_lagrange(type)) {
      const lattice_index orders = lagrange_orders(grid_, degrees_, cell);
      if (has_crossed_edges(grid_, cell, orders)) ++crossed_;
      return add_curved(cell, orders, ids);
    }
    const split_scheme& scheme = split_schemes().at(type);
    for (std::size_t k = 0; k < scheme.points.size(); ++k) {
      const entity middle = scheme.points[k];
      if (k < ids.size()) {
        id_of_[middle] = ids[k];
      } else if (std::popcount(middle) == 4) {
        const auto [known, is_new] = face_points_.emplace(key_of(middle, ids), 0);
        if (is_new) known->second = add_point(middle, scheme);
        id_of_[middle] = known->second;
      } else {
        id_of_[middle] = add_point(middle, scheme);
      }
    }
    std::array<std::int32_t, 27> nodes{};
    for (std::size_t k = 0; k < scheme.points.size(); ++k) nodes[k] = id_of_[scheme.points[k]];
    return add_curved(cell, {}, std::span(nodes).first(scheme.points.size()));
  }

  void extend(column& values, count_t width) const {
    if (values.empty() || added() == 0) return;
    column longer = lengthened(values, added() * width);
    const auto fill = [&]<class Real>(std::span<Real> all) {
      for (count_t i = 0; i < added() * width; ++i) {
        double sum = 0;
        for (std::size_t t = term_starts_[i / width]; t < term_starts_[i / width + 1]; ++t) {
          sum += double{terms_[t].weight} * all[terms_[t].point * width + i % width];
        }
        all[values.size() + i] = static_cast<Real>(sum);
      }
    };
    longer.type() == number_type::float32 ? fill(longer.as<float>()) : fill(longer.as<double>());
    values = std::move(longer);
  }

  dataset& grid_;
  const field* degrees_;
  int steps_;
  std::vector<curved_cell> curved_;  // only for refining
  std::map<std::pair<int, lattice_index>, curved_shape> shapes_;
  count_t crossed_ = 0;
  cell_list cells_;
  std::array<std::int32_t, 256> id_of_{};  // by entity, in the current cell
  std::unordered_map<face_key, std::int32_t, bytes_hash> face_points_;
  std::vector<term> terms_;
  std::vector<std::size_t> term_starts_{0};
};

}  // namespace

std::vector<std::int32_t> subdivide(dataset& grid, column& values, const field* degrees,
                                    int steps) {
  const auto types = grid.types.as<std::uint8_t>();
  const bool needed =
      std::any_of(types.begin(), types.end(), [&](int type) { return needs_change(grid, type); });
  if (steps > 1 && !needed) {
    grid.warnings.emplace_back("it has no quadratic or Lagrange cells, so --refine does nothing");
  }
  return needed ? subdivider(grid, degrees, steps).run(values) : std::vector<std::int32_t>{};
}

}  // namespace ferry::contour::detail
