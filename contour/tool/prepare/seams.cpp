// Finds equal points with a hash table.
#include "tool/prepare/seams.hpp"

#include <bit>
#include <utility>

#include "io/model/cells.hpp"
#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

/// Calls `visit(point, first equal point, first point of its piece)` for each point for which
/// `counts(point)` is true.
void for_each_match(const dataset& grid, const column* values, const auto& counts,
                    const auto& visit) {
  const auto key_of = [&](count_t point) {
    const auto [x, y, z] = grid.position(point);
    const double value = values != nullptr ? (*values)[point] : 0;
    return std::bit_cast<std::array<std::uint64_t, 4>>(
        std::array{x + 0.0, y + 0.0, z + 0.0, value + 0.0});
  };
  std::vector<std::int32_t> table(2 * grid.point_count, -1);
  auto piece = grid.piece_starts.begin();
  for (std::int32_t point = 0; point < grid.point_count; ++point) {
    if (piece + 1 != grid.piece_starts.end() && point == piece[1]) ++piece;
    if (!counts(point)) continue;
    const auto key = key_of(point);
    const std::string_view bytes(reinterpret_cast<const char*>(key.data()), sizeof key);
    std::size_t slot = std::hash<std::string_view>{}(bytes) % table.size();
    while (table[slot] >= 0 && key_of(table[slot]) != key) slot = (slot + 1) % table.size();
    if (table[slot] < 0) table[slot] = point;
    visit(point, table[slot], *piece);
  }
}

void renumber_points(dataset& grid, const auto& new_id) {
  const auto ids = grid.connectivity.as<std::int32_t>();
  for_each_chunk(grid.cell_count, [&](count_t begin, count_t end) {
    for (count_t cell = begin; cell < end; ++cell) {
      const auto own = grid.cell_ids(cell);
      for_each_point(grid.cell_type(cell), ids.subspan(own.data() - ids.data(), own.size()),
                     [&](std::int32_t& id) { id = new_id(id); });
    }
  });
}

}  // namespace

void join_by_value(dataset& grid, const column& values) {
  std::vector<std::int32_t> earliest(grid.point_count);
  for_each_match(
      grid, &values, [](count_t) { return true; },
      [&](std::int32_t point, std::int32_t first, count_t piece_start) {
        earliest[point] = first < piece_start ? first : point;
      });
  renumber_points(grid, [&](std::int32_t id) { return earliest[id]; });
}

void join_by_position(dataset& grid) {
  const int dimension = grid.dimension();
  const auto marks = ghost_marks(grid.cell_fields);
  std::vector<bool> used(grid.point_count);
  for (count_t cell = 0; cell < grid.cell_count; ++cell) {
    if (cell_dimension(grid.cell_type(cell)) < dimension) continue;
    if (!marks.empty() && (marks[cell] & duplicate_mark) != 0) continue;
    for_each_point(grid.cell_type(cell), grid.cell_ids(cell), [&](count_t id) { used[id] = true; });
  }
  std::vector<std::int32_t> earliest(grid.point_count, -1);
  std::vector<std::int32_t> latest(grid.point_count,
                                   -1);  // indexed by the earliest, like `kept_apart`
  std::vector<bool> kept_apart(grid.point_count);
  count_t points = 0;
  count_t repeats = 0;  // within a piece
  for_each_match(
      grid, nullptr, [&](count_t point) { return used[point]; },
      [&](std::int32_t point, std::int32_t first, count_t piece_start) {
        ++points;
        earliest[point] = first;
        if (std::exchange(latest[first], point) < piece_start) return;
        kept_apart[first] = true;
        ++repeats;
      });
  // A crack or a baffle repeats few points, whereas a writer that gives each cell its own points
  // repeats most. In that case the pieces are left unconnected.
  if (10 * repeats > points) return grid.piece_starts.clear();
  const auto piece_of = [&](count_t point) {
    return std::upper_bound(grid.piece_starts.begin(), grid.piece_starts.end(), point);
  };
  count_t doubtful = 0;
  for (count_t point = 0; point < grid.point_count; ++point) {
    if (kept_apart[point] && piece_of(point) != piece_of(latest[point])) ++doubtful;
  }
  if (doubtful > 0) {
    grid.warnings.push_back(join("pieces are not joined at ", doubtful,
                                 " positions where one of them has several points"));
  }
  renumber_points(grid, [&](std::int32_t id) {
    return earliest[id] < 0 || kept_apart[earliest[id]] ? id : earliest[id];
  });
}

}  // namespace ferry::contour::detail
