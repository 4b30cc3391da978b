// The case tables: a cell's triangles for each pattern of corners above and below the isovalue.
// They are derived from the cells' faces on first use.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <ferry/contour/detail/loops.hpp>
#include <ferry/contour/grids.hpp>
#include <vector>

namespace ferry::contour::detail {

inline constexpr int max_corners = 8;
inline constexpr int max_edges = 12;
inline constexpr int max_triangles = 5;

FERRY_FN inline bool has_table(int type) {
  return type >= cell_type::tetrahedron && type <= cell_type::pyramid;
}

/// The number of corners of a type that has a table. The constant holds 4, 8, 8, 6 and 5, one to a
/// hexadecimal digit.
FERRY_FN inline int corner_count(int type) {
  return 0x56884 >> 4 * (type - cell_type::tetrahedron) & 15;
}

/// The index of a type's first case. Bit k of a case's number says that corner k is above the
/// isovalue.
FERRY_FN inline int first_case(int type) { return (type - cell_type::tetrahedron) << max_corners; }

struct cell_case {
  std::uint8_t triangles;
  // Three to a triangle, each as 16 * the corner above + the corner below.
  std::uint8_t edges[3 * max_triangles];
};

template <class Cases, class Offsets>
struct case_tables {
  Cases cases;
  // The vectors from a reference cell's centre to its corners, `max_corners` to a type.
  Offsets corner_offsets;
};

struct reference_cell {
  std::vector<vector3<float>> corners;
  std::vector<id_type> faces;  // wound outward
};

inline reference_cell reference_cell_of(int type) {
  // clang-format off
  switch (type) {
    case cell_type::tetrahedron:
      return {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
              {4,  3, 0, 2, 1,  3, 0, 1, 3,  3, 1, 2, 3,  3, 2, 0, 3}};
    case cell_type::voxel:
      return {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}, {1, 1, 1}},
              {6,  4, 0, 2, 3, 1,  4, 4, 5, 7, 6,
                   4, 0, 1, 5, 4,  4, 1, 3, 7, 5,  4, 3, 2, 6, 7,  4, 2, 0, 4, 6}};
    case cell_type::hexahedron:
      return {{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}},
              {6,  4, 0, 3, 2, 1,  4, 4, 5, 6, 7,
                   4, 0, 1, 5, 4,  4, 1, 2, 6, 5,  4, 2, 3, 7, 6,  4, 3, 0, 4, 7}};
    case cell_type::wedge:
      return {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}},
              {5,  3, 0, 2, 1,  3, 3, 4, 5,  4, 0, 1, 4, 3,  4, 1, 2, 5, 4,  4, 2, 0, 3, 5}};
    default:
      return {{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0.5, 0.5, 1}},
              {5,  4, 0, 3, 2, 1,  3, 0, 1, 4,  3, 1, 2, 4,  3, 2, 3, 4,  3, 3, 0, 4}};
  }
  // clang-format on
}

/// Cuts a loop into triangles. It avoids chords that lie in a face, which the neighbouring cell
/// might draw too, and otherwise takes the shortest chords between the middles of the cut edges.
class loop_splitter {
 public:
  loop_splitter(const reference_cell& cell, const std::vector<cut>& loop)
      : cell_(cell), loop_(loop) {
    const int size = static_cast<int>(loop.size());
    for (int span = 2; span < size; ++span) {
      for (int i = 0, j = span; j < size; ++i, ++j) {
        cost_[i][j] = largest<int>;
        for (int k = i + 1; k < j; ++k) {
          if (const int cost = cost_[i][k] + cost_[k][j]; cost < cost_[i][j]) {
            cost_[i][j] = cost;
            apex_[i][j] = k;
          }
        }
        cost_[i][j] += chord_cost(loop[i], loop[j]);
      }
    }
  }

  void append_to(cell_case& result) const { append(result, 0, static_cast<int>(loop_.size()) - 1); }

 private:
  int chord_cost(const cut& a, const cut& b) const {
    const std::vector<id_type>& faces = cell_.faces;
    for (auto face = faces.begin() + 1; face != faces.end(); face += 1 + *face) {
      const auto has = [&](id_type id) { return std::count(face + 1, face + 1 + *face, id) > 0; };
      if (has(a.above) && has(a.below) && has(b.above) && has(b.below)) return 1 << 16;
    }
    const auto& corners = cell_.corners;
    const auto chord = corners[a.above] + corners[a.below] - corners[b.above] - corners[b.below];
    return static_cast<int>(4 * dot(chord, chord));
  }

  void append(cell_case& result, int i, int j) const {
    if (j - i < 2) return;
    int at = 3 * result.triangles++;
    for (const int k : {i, apex_[i][j], j}) {
      result.edges[at++] = static_cast<std::uint8_t>(16 * loop_[k].above + loop_[k].below);
    }
    append(result, i, apex_[i][j]);
    append(result, apex_[i][j], j);
  }

  const reference_cell& cell_;
  const std::vector<cut>& loop_;
  int cost_[max_edges][max_edges] = {};
  int apex_[max_edges][max_edges] = {};
};

struct traced_case {
  cut cuts[max_edges];
  int starts[max_edges];
  int loops;
};

/// Traces the loops of one case. The result is in plain arrays because `trace_loops` is device
/// code, which may not call std::vector's functions.
FERRY_FN inline traced_case trace_case(const id_type* faces, index_t size, int pattern) {
  traced_case traced{};
  int count = 0;
  trace_loops(
      face_list<const id_type*>{faces, 0, size},
      [&](id_type corner) { return (pattern >> corner & 1) != 0; },
      [&](index_t place, const cut& edge) {
        if (place == 0) ++traced.loops;
        traced.cuts[count++] = edge;
        traced.starts[traced.loops] = count;
      });
  return traced;
}

inline cell_case derive_case(const reference_cell& cell, int pattern) {
  const traced_case traced = trace_case(cell.faces.data(), std::ssize(cell.faces), pattern);
  cell_case result{};
  for (int i = 0; i < traced.loops; ++i) {
    const std::vector<cut> loop(traced.cuts + traced.starts[i], traced.cuts + traced.starts[i + 1]);
    loop_splitter(cell, loop).append_to(result);
  }
  return result;
}

inline auto& host_case_tables() {
  static auto tables = [] {
    case_tables<std::vector<cell_case>, std::vector<vector3<float>>> all;
    for (int type = cell_type::tetrahedron; has_table(type); ++type) {
      const reference_cell cell = reference_cell_of(type);
      all.cases.resize(first_case(type));
      for (int pattern = 0; pattern < 1 << corner_count(type); ++pattern) {
        all.cases.push_back(derive_case(cell, pattern));
      }
      vector3<float> sum{};
      for (const vector3<float>& corner : cell.corners) sum = sum + corner;
      all.corner_offsets.resize((type - cell_type::tetrahedron) * max_corners);
      for (const vector3<float>& corner : cell.corners) {
        all.corner_offsets.push_back(corner -
                                     sum * (1.0F / static_cast<float>(corner_count(type))));
      }
    }
    all.corner_offsets.resize(all.corner_offsets.size() + max_corners);
    return all;
  }();
  return tables;
}

}  // namespace ferry::contour::detail
