// Checks and repairs the cells of an unstructured grid.
#include "io/model/cells.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <tuple>
#include <vector>

#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

struct type_facts {
  const char* name = nullptr;
  int dimension = 3;
  bool supported = false;
  count_t points = 0;       // for solid cells of a fixed size
  count_t flat_points = 0;  // for surfaces of a fixed size
};

constexpr std::array<type_facts, 256> all_types = [] {
  std::array<type_facts, 256> all{};
  const auto name_from = [&](int type, int dimension, bool supported,
                             std::initializer_list<const char*> names) {
    for (const char* name : names) all[type++] = {name, dimension, supported};
  };
  const auto flat = [&](int type, const char* name, int points) {
    all[type] = {name, 2, true, 0, points};
  };
  const auto solid = [&](int type, const char* name, int points) {
    all[type] = {name, 3, true, points};
  };
  name_from(0, 1, false, {"empty cell", "vertex", "poly-vertex", "line", "polyline"});
  name_from(21, 1, false, {"quadratic edge"});
  name_from(35, 1, false, {"cubic line"});
  name_from(68, 1, false, {"Lagrange curve"});
  name_from(69, 2, true, {"Lagrange triangle", "Lagrange quadrilateral"});
  name_from(71, 3, true, {"Lagrange tetrahedron", "Lagrange hexahedron", "Lagrange wedge"});
  name_from(74, 3, false, {"Lagrange pyramid"});
  name_from(75, 1, false, {"Bezier curve"});
  name_from(76, 2, false, {"Bezier triangle", "Bezier quadrilateral"});
  name_from(78, 3, false,
            {"Bezier tetrahedron", "Bezier hexahedron", "Bezier wedge", "Bezier pyramid"});
  flat(5, "triangle", 3);
  flat(6, "triangle strip", 0);
  flat(7, "polygon", 0);
  flat(8, "pixel", 4);
  flat(9, "quadrilateral", 4);
  flat(22, "quadratic triangle", 6);
  flat(23, "quadratic quadrilateral", 8);
  flat(28, "biquadratic quadrilateral", 9);
  flat(30, "quadratic-linear quadrilateral", 6);
  flat(34, "biquadratic triangle", 7);
  flat(36, "quadratic polygon", 0);
  solid(convex_set_type, "convex point set", 0);
  solid(10, "tetrahedron", 4);
  solid(11, "voxel", 8);
  solid(12, "hexahedron", 8);
  solid(13, "wedge", 6);
  solid(14, "pyramid", 5);
  solid(15, "pentagonal prism", 10);
  solid(16, "hexagonal prism", 12);
  solid(24, "quadratic tetrahedron", 10);
  solid(25, "quadratic hexahedron", 20);
  solid(26, "quadratic wedge", 15);
  solid(27, "quadratic pyramid", 13);
  solid(29, "triquadratic hexahedron", 27);
  solid(31, "quadratic-linear wedge", 12);
  solid(32, "biquadratic-quadratic wedge", 18);
  solid(33, "biquadratic-quadratic hexahedron", 24);
  solid(37, "triquadratic pyramid", 19);
  solid(cell_type::polyhedron, "polyhedron", 0);
  return all;
}();

void check_face_list(std::span<const std::int32_t> list) {
  const count_t size = std::ssize(list);
  if (size > max_polyhedron_ids) {
    fail("its faces take ", size, " numbers, more than the limit of ", max_polyhedron_ids);
  }
  count_t faces = 0;
  for (count_t at = 1; at < size; at += 1 + list[at], ++faces) {
    if (list[at] < 3 || list[at] >= size - at) {
      fail("face ", faces, " claims ", list[at], " points, where 3 to ", size - at - 1, " fit");
    }
  }
  if (faces == 0) fail("it has no faces");
  if (faces != list[0]) fail("it claims ", list[0], " faces but lists ", faces);
}

void check_cell(int type, std::span<std::int32_t> ids, count_t point_count) {
  const type_facts& facts = all_types[type];
  if (std::ssize(ids) < facts.points) {
    fail("it has ", ids.size(), " points but needs ", facts.points);
  }
  if (type == cell_type::polyhedron) check_face_list(ids);
  for_each_point(type, facts.points > 0 ? ids.first(facts.points) : ids, [&](std::int32_t id) {
    if (id < 0 || id >= point_count) {
      fail("point id ", id, " is out of range: there are ", point_count, " points");
    }
  });
}

constexpr const char* unsupported_type =
    "cells of this type cannot be contoured. Convert the mesh to linear, quadratic or Lagrange "
    "cells";

/// Winds a polyhedron's faces alike. Returns why a checked cell cannot be contoured, or an empty
/// string if it can.
std::string make_usable(int type, std::span<std::int32_t> ids) {
  if (all_types[type].dimension == 3 && !all_types[type].supported) return unsupported_type;
  try {
    if (type == cell_type::polyhedron) wind_faces_alike(ids);
  } catch (const input_error& error) {
    return error.what();
  }
  return {};
}

bool all_below(std::span<const std::int32_t> ids, count_t limit) {
  const auto end = static_cast<std::uint32_t>(limit);
  unsigned outside = 0;
  for (const std::int32_t id : ids) outside |= static_cast<std::uint32_t>(id) >= end ? 1U : 0U;
  return outside == 0;
}

void drop_surplus_ids(dataset& grid, count_t affected) {
  cell_list cells;
  for (count_t cell = 0; cell < grid.cell_count; ++cell) {
    const count_t needed = all_types[grid.cell_type(cell)].points;
    const auto ids = grid.cell_ids(cell);
    cells.add(grid.cell_type(cell), needed > 0 ? ids.first(needed) : ids);
  }
  cells.move_into(grid);
  grid.warnings.push_back(
      join(affected, " cells list more points than their type has. The first ones are used"));
}

}  // namespace

void wind_faces_alike(std::span<std::int32_t> list) {
  struct side {
    std::pair<std::int32_t, std::int32_t> edge;
    int face;
    bool rising;
  };
  std::vector<std::span<std::int32_t>> faces;
  std::vector<side> sides;
  for_each_face(list, [&](std::span<std::int32_t> face) {
    for (std::size_t k = 0; k < face.size(); ++k) {
      const std::int32_t from = face[k];
      const std::int32_t to = face[(k + 1) % face.size()];
      if (from != to) sides.push_back({std::minmax(from, to), int(faces.size()), from < to});
    }
    faces.push_back(face);
  });
  std::sort(sides.begin(), sides.end(),
            [](const side& a, const side& b) { return a.edge < b.edge; });
  std::vector<std::vector<std::pair<int, bool>>> neighbours(faces.size());
  for (std::size_t i = 0; i < sides.size(); i += 2) {
    const auto same = [&](std::size_t k) {
      return k < sides.size() && sides[k].edge == sides[i].edge;
    };
    if (!same(i + 1) || same(i + 2)) {
      fail("it is not closed: the edge from point ", sides[i].edge.first, " to ",
           sides[i].edge.second, " does not lie between exactly two faces");
    }
    const bool clash = sides[i].rising == sides[i + 1].rising;
    neighbours[sides[i].face].emplace_back(sides[i + 1].face, clash);
    neighbours[sides[i + 1].face].emplace_back(sides[i].face, clash);
  }
  constexpr int unseen = -1;
  std::vector<int> reversed(faces.size(), unseen);
  for (int seed = 0; seed < std::ssize(faces); ++seed) {
    if (reversed[seed] != unseen) continue;
    reversed[seed] = 0;
    for (std::vector<int> open{seed}; !open.empty();) {
      const int face = open.back();
      open.pop_back();
      if (reversed[face] == 1) std::reverse(faces[face].begin(), faces[face].end());
      for (const auto& [other, clash] : neighbours[face]) {
        const int needed = reversed[face] ^ static_cast<int>(clash);
        if (reversed[other] == 1 - needed) fail("its faces have no inside and outside");
        if (reversed[other] == unseen) open.push_back(other);
        reversed[other] = needed;
      }
    }
  }
}

std::string cell_type_name(int type) {
  const char* name = all_types.at(type).name;
  return name != nullptr ? name : join("unknown type ", type);
}

int cell_dimension(int type) { return all_types.at(type).dimension; }

bool can_contour(int type) { return all_types.at(type).supported; }

std::string cell_place(const dataset& grid, count_t cell) {
  return join("cell ", cell, " (", cell_type_name(grid.cell_type(cell)), ")");
}

void check_offsets(std::span<const std::int32_t> offsets, count_t id_count) {
  if (offsets.front() != 0) fail("the offsets start at ", offsets.front(), ", not at 0");
  for_each_chunk(std::ssize(offsets) - 1, [&](count_t begin, count_t end) {
    for (count_t i = begin; i < end; ++i) {
      if (offsets[i + 1] < offsets[i]) {
        fail("the offsets fall from ", offsets[i], " to ", offsets[i + 1], " at entry ", i + 1);
      }
    }
  });
  if (offsets.back() != id_count) {
    fail("the offsets end at ", offsets.back(), ", but there are ", id_count, " ids");
  }
}

void check_cells(dataset& grid) {
  if (grid.cell_count == 0) return;
  const auto ids = grid.connectivity.as<std::int32_t>();
  const auto offsets = grid.offsets.as<std::int32_t>();
  const auto types = grid.types.as<std::uint8_t>();
  check_offsets(offsets, std::ssize(ids));
  std::atomic<count_t> oversized = 0;
  std::atomic<count_t> first_refused = grid.cell_count;
  std::mutex mutex;
  for_each_chunk(grid.cell_count, [&](count_t begin, count_t end) {
    const bool in_range =
        all_below(ids.subspan(offsets[begin], offsets[end] - offsets[begin]), grid.point_count);
    for (count_t cell = begin; cell < end; ++cell) {
      const count_t size = offsets[cell + 1] - offsets[cell];
      const count_t needed = all_types[types[cell]].points;
      if (in_range && (needed > 0 ? size == needed : all_types[types[cell]].dimension < 3))
        continue;
      try {
        check_cell(types[cell], ids.subspan(offsets[cell], size), grid.point_count);
      } catch (const input_error& error) {
        fail(cell_place(grid, cell), ": ", error.what());
      }
      if (needed > 0 && size > needed) ++oversized;
      if (cell > first_refused) continue;
      const std::string cause = make_usable(types[cell], ids.subspan(offsets[cell], size));
      if (cause.empty()) continue;
      const std::lock_guard lock(mutex);
      if (cell > first_refused) continue;
      first_refused = cell;
      grid.refusal = join(cell_place(grid, cell), ": ", cause);
    }
  });
  if (oversized > 0) drop_surplus_ids(grid, oversized);
}

void check_flat_cells(const dataset& grid) {
  for (count_t cell = 0; cell < grid.types.size(); ++cell) {
    const type_facts& facts = all_types[grid.cell_type(cell)];
    if (facts.dimension != 2) continue;
    if (!facts.supported) fail(cell_place(grid, cell), ": ", unsupported_type);
    const count_t size = std::ssize(grid.cell_ids(cell));
    if (size < facts.flat_points) {
      fail(cell_place(grid, cell), ": it has ", size, " points but needs ", facts.flat_points);
    }
    if (grid.cell_type(cell) == cell_type::polygon && size > max_polyhedron_ids) {
      fail(cell_place(grid, cell), ": it has more than the limit of ", max_polyhedron_ids,
           " points");
    }
  }
}

void compact_cells(dataset& grid) {
  if (grid.offsets.empty() || grid.cell_count == 0) return;
  const auto types = grid.types.as<std::uint8_t>();
  const count_t flat_points =
      types[0] <= cell_type::quadrilateral ? all_types[types[0]].flat_points : 0;
  if (all_types[types[0]].points == 0 && flat_points == 0) return;
  if (!std::equal(types.begin() + 1, types.end(), types.begin())) return;
  const auto offsets = grid.offsets.as<std::int32_t>();
  for (count_t cell = 0; flat_points > 0 && cell <= grid.cell_count; ++cell) {
    if (offsets[cell] != cell * flat_points) return;
  }
  grid.types = column(std::vector{types[0]});
  grid.offsets = {};
}

}  // namespace ferry::contour::detail
