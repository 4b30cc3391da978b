// Lays a lattice in each linear part. A lattice point is known by its linear weights on the part's
// corners, which are whole numbers. So neighbours find the points that they share without comparing
// coordinates.
#include "tool/prepare/refine.hpp"

#include <unistd.h>

#include <cmath>
#include <ferry/contour/grids.hpp>
#include <map>
#include <numeric>
#include <unordered_map>

#include "io/model/cells.hpp"
#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

using corner_weights = std::array<count_t, 8>;

/// The weights of point (i, j, k) in a lattice of `n` steps, or nothing if it is outside the cell.
std::optional<corner_weights> weights_at(int type, count_t n, count_t i, count_t j, count_t k) {
  const bool pointed = type == cell_type::tetrahedron || type == cell_type::pyramid;
  const bool square = type == cell_type::quadrilateral || type == cell_type::hexahedron ||
                      type == cell_type::pyramid;
  const count_t m = pointed ? n - k : n;  // the steps in this layer
  if ((square ? std::max(i, j) : i + j) > m) return {};
  corner_weights all{m - i - j, i, j};
  if (square) all = {(m - i) * (m - j), i * (m - j), i * j, (m - i) * j};
  const int base = square ? 4 : 3;
  if (pointed) all[base] = square ? k * std::max<count_t>(m, 1) : k;
  for (int c = 0; c < base && !pointed; ++c) {
    all[base + c] = all[c] * k;
    all[c] *= n - k;
  }
  return all;
}

struct part_lattice {
  std::vector<corner_weights> points;
  std::vector<curved_shape::part> cells;
};

part_lattice lattice_in(int type, int n) {
  part_lattice result;
  std::map<lattice_index, int> numbers;
  for (int k = 0; k <= (cell_dimension(type) == 3 ? n : 0); ++k) {
    for (int j = 0; j <= n; ++j) {
      for (int i = 0; i <= n; ++i) {
        const std::optional<corner_weights> weights = weights_at(type, n, i, j, k);
        if (!weights) continue;
        numbers[{i, j, k}] = static_cast<int>(result.points.size());
        result.points.push_back(*weights);
      }
    }
  }
  for_each_lattice_cell(type, numbers, [&](const std::vector<int>& corners) {
    const bool filler = type == cell_type::pyramid && corners.size() == 4;
    result.cells.push_back({filler ? cell_type::tetrahedron : type, corners});
  });
  return result;
}

void check_size(const dataset& grid, const std::vector<curved_cell>& cells, int steps) {
  double ids = 0;
  for (const curved_cell& cell : cells) {
    if (cell.shape == nullptr) continue;
    for (const curved_shape::part& part : cell.shape->parts()) {
      ids += double(part.nodes.size()) * (part.type == cell_type::pyramid ? 2 : 1);
    }
  }
  ids *= std::pow(steps, grid.planar ? 2 : 3);
  double bytes_each = 50;  // for an id, and its share of the new cells and points
  for (const field& each : grid.point_fields) bytes_each += 2 * double(each.components);
  const double memory = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
  const double most = std::min(double(max_count - grid.connectivity.size()), memory / bytes_each);
  if (ids <= most) return;
  const double fitting = steps * std::pow(most / ids, grid.planar ? 1 / 2.0 : 1 / 3.0);
  fail("--refine ", steps, " needs about ", std::ceil(ids * bytes_each / 0x1p30), " GiB for ", ids,
       " point ids. The most that fits here is --refine ", std::max(1.0, std::floor(fitting)));
}

class refiner {
 public:
  refiner(dataset& grid, int steps) : grid_(grid), steps_(steps) {}

  /// Adds the cells of one part to `out`, and returns their number.
  std::size_t add_part(const curved_cell& cell, const curved_shape::part& part, cell_list& out) {
    const auto [known, is_new] = lattices_.try_emplace(part.type);
    if (is_new) known->second = lattice_in(part.type, steps_);
    const part_lattice& lattice = known->second;
    std::vector<std::int32_t> ids(lattice.points.size());
    for (std::size_t k = 0; k < ids.size(); ++k) ids[k] = id_of(cell, part, lattice.points[k]);
    for (const curved_shape::part& each : lattice.cells) add_cell(out, each, ids);
    return lattice.cells.size();
  }

  /// Appends the new points' values to all arrays on points.
  void interpolate(column& values) {
    std::vector<std::pair<column*, count_t>> arrays{{&grid_.points, 3}, {&values, 1}};
    for (field& each : grid_.point_fields) arrays.emplace_back(&each.values, each.components);
    for (auto& [array, width] : arrays) *array = lengthened(*array, std::ssize(added_) * width);
    for_each_chunk(std::ssize(added_), [&](count_t begin, count_t end) {
      std::vector<double> weights;
      for (count_t i = begin; i < end; ++i) {
        added_[i].cell->shape->find_weights(added_[i].place, weights);
        for (const auto& [array, width] : arrays) {
          array->type() == number_type::float32 ? blend(array->as<float>(), width, i, weights)
                                                : blend(array->as<double>(), width, i, weights);
        }
      }
    });
    grid_.point_count += std::ssize(added_);
  }

 private:
  struct added_point {
    const curved_cell* cell;
    point3 place;
  };

  using point_key = std::array<std::int32_t, 8>;  // up to four ids, each with its weight

  std::int32_t id_of(const curved_cell& cell, const curved_shape::part& part,
                     const corner_weights& weights) {
    const auto total = double(std::accumulate(weights.begin(), weights.end(), count_t{0}));
    std::map<std::int32_t, count_t> by_id;
    point3 place{};
    for (std::size_t c = 0; c < part.nodes.size(); ++c) {
      if (weights[c] == 0) continue;
      by_id[cell.nodes[part.nodes[c]]] += weights[c];
      for (int axis = 0; axis < 3; ++axis) {
        place[axis] += double(weights[c]) / total * cell.shape->places()[part.nodes[c]][axis];
      }
    }
    if (by_id.size() == 1) return by_id.begin()->first;
    const count_t next = grid_.point_count + std::ssize(added_);
    if (next >= max_count) fail("--refine needs more than the limit of ", max_count, " points");
    if (by_id.size() <= 4) {  // the point may lie on a face
      count_t divisor = 0;
      for (const auto& [id, weight] : by_id) divisor = std::gcd(divisor, weight);
      point_key key{};
      for (int at = 0; const auto& [id, weight] : by_id) {
        key[at++] = id;
        key[at++] = static_cast<std::int32_t>(weight / divisor);
      }
      const auto [known, is_new] = shared_.try_emplace(key, static_cast<std::int32_t>(next));
      if (!is_new) return known->second;
    }
    added_.push_back({&cell, place});
    return static_cast<std::int32_t>(next);
  }

  /// Sums differences from the weightiest node, so that a constant stays exact. Nodes without
  /// weight are passed over, so that a NaN does not reach a face that it is not on.
  template <class Real>
  void blend(std::span<Real> all, count_t width, count_t i,
             const std::vector<double>& weights) const {
    const std::vector<std::int32_t>& nodes = added_[i].cell->nodes;
    const auto weightiest = std::max_element(weights.begin(), weights.end()) - weights.begin();
    for (count_t k = 0; k < width; ++k) {
      const double base = all[nodes[weightiest] * width + k];
      double sum = 0;
      for (std::size_t n = 0; n < nodes.size(); ++n) {
        if (std::abs(weights[n]) > 1e-13) sum += weights[n] * (all[nodes[n] * width + k] - base);
      }
      all[(grid_.point_count + i) * width + k] = static_cast<Real>(base + sum);
    }
  }

  dataset& grid_;
  int steps_;
  std::map<int, part_lattice> lattices_;
  std::unordered_map<point_key, std::int32_t, bytes_hash> shared_;
  std::vector<added_point> added_;
};

}  // namespace

void add_cell(cell_list& out, const curved_shape::part& part, std::span<const std::int32_t> ids) {
  std::array<std::int32_t, 8> corners{};
  for (std::size_t k = 0; k < part.nodes.size(); ++k) corners[k] = ids[part.nodes[k]];
  out.add(part.type, std::span(corners).first(part.nodes.size()));
}

column lengthened(const column& values, count_t added) {
  column longer(real_type_for(values.type()), values.size() + added);
  longer.assign(0, values, 0, values.size());
  return longer;
}

void refine(dataset& grid, column& values, std::vector<std::int32_t>& parents,
            const std::vector<curved_cell>& cells, int steps) {
  check_size(grid, cells, steps);
  refiner work(grid, steps);
  cell_list out;
  std::vector<std::int32_t> new_parents;
  for (count_t at = 0; at < grid.cell_count;) {
    const std::int32_t parent = parents[at];
    const curved_cell& cell = cells[parent];
    if (cell.shape == nullptr) {
      out.add(grid.cell_type(at), grid.cell_ids(at));
      new_parents.push_back(parents[at++]);
      continue;
    }
    for (const curved_shape::part& part : cell.shape->parts()) {
      new_parents.insert(new_parents.end(), work.add_part(cell, part, out), parent);
      ++at;
    }
  }
  out.move_into(grid);
  compact_cells(grid);
  parents = std::move(new_parents);
  work.interpolate(values);
}

}  // namespace ferry::contour::detail
