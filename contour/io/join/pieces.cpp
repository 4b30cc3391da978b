// Joins pieces: their points, cells and fields.
#include "io/join/pieces.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "io/join/ghosts.hpp"
#include "io/model/cells.hpp"
#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

using field_list = std::vector<field> dataset::*;

/// Fills `whole.*list` with `merge(columns, first piece's field)` of each field that all pieces
/// have.
void merge_fields(dataset& whole, std::vector<dataset>& pieces, field_list list,
                  const auto& merge) {
  std::set<std::string> dropped;
  for (const dataset& piece : pieces) {
    for (const field& each : piece.*list) dropped.insert(each.name);
  }
  for (const field& first : pieces[0].*list) {
    std::vector<column*> parts;
    std::string fault;
    for (dataset& piece : pieces) {
      for (field& each : piece.*list) {
        if (each.name == first.name && each.components == first.components) {
          parts.push_back(&each.values);
          if (fault.empty()) fault = each.fault;
        }
      }
    }
    if (parts.size() != pieces.size()) continue;
    dropped.erase(first.name);
    const bool loaded = fault.empty() && !first.values.empty();
    column values = loaded ? merge(parts, first) : column(first.values.type(), 0);
    (whole.*list)
        .push_back({first.name, first.components, std::move(values), fault, first.derived});
  }
  for (const std::string& name : dropped) {
    if (name == ghost_levels_field) continue;  // its marks are in the other ghost array
    whole.warnings.push_back(join("field ", in_quotes(name), " is not in every piece"));
  }
}

void append_cells(dataset& whole, const dataset& piece, count_t first_point, count_t first_cell,
                  count_t first_id) {
  const auto all_ids = whole.connectivity.as<std::int32_t>();
  whole.connectivity.assign(first_id, piece.connectivity, 0, piece.connectivity.size());
  for_each_chunk(piece.cell_count, [&](count_t begin, count_t end) {
    for (count_t cell = begin; cell < end; ++cell) {
      const auto ids = piece.cell_ids(cell);
      const count_t start = first_id + (ids.data() - piece.connectivity.as<std::int32_t>().data());
      const int type = piece.cell_type(cell);
      whole.types.as<std::uint8_t>()[first_cell + cell] = static_cast<std::uint8_t>(type);
      whole.offsets.as<std::int32_t>()[first_cell + cell] = static_cast<std::int32_t>(start);
      for_each_point(type, all_ids.subspan(start, ids.size()),
                     [&](std::int32_t& id) { id += static_cast<std::int32_t>(first_point); });
    }
  });
}

void merge_unstructured(dataset& whole, std::vector<dataset>& pieces) {
  count_t id_count = 0;
  std::vector<column*> points;
  std::vector<count_t> first_points;
  for (dataset& piece : pieces) {
    first_points.push_back(whole.point_count);
    if (piece.piece_starts.empty()) whole.piece_starts.push_back(whole.point_count);
    for (const count_t start : piece.piece_starts) {
      whole.piece_starts.push_back(whole.point_count + start);
    }
    whole.point_count += piece.point_count;
    whole.cell_count += piece.cell_count;
    id_count += piece.connectivity.size();
    points.push_back(&piece.points);
  }
  if (std::max({whole.point_count, whole.cell_count, id_count}) > max_count) {
    fail("the pieces have more than the limit of ", max_count, " points, cells or point ids");
  }
  whole.points = concatenate(points);
  whole.connectivity = column(number_type::int32, id_count);
  whole.offsets = column(number_type::int32, whole.cell_count + 1);
  whole.types = column(number_type::uint8, whole.cell_count);
  whole.offsets.as<std::int32_t>().back() = static_cast<std::int32_t>(id_count);
  count_t first_cell = 0;
  count_t first_id = 0;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    append_cells(whole, pieces[i], first_points[i], first_cell, first_id);
    first_cell += pieces[i].cell_count;
    first_id += std::exchange(pieces[i].connectivity, {}).size();
  }
  const auto merge = [](const auto& parts, const field&) { return concatenate(parts); };
  merge_fields(whole, pieces, &dataset::point_fields, merge);
  std::erase_if(pieces, [](const dataset& piece) { return piece.cell_count == 0; });
  if (!pieces.empty()) merge_fields(whole, pieces, &dataset::cell_fields, merge);
}

/// Calls `visit(row in whole, row in piece, length)` for each run along x of a piece's points or
/// cells, in tuples.
void for_each_row(const dataset& whole, const dataset& piece, bool cells, const auto& visit) {
  const triple outer = cells ? whole.cell_dimensions() : whole.dimensions;
  const triple inner = cells ? piece.cell_dimensions() : piece.dimensions;
  triple shift{};
  for (int axis = 0; axis < 3; ++axis) {
    shift[axis] = piece.first_index[axis] - whole.first_index[axis];
    if (cells && piece.dimensions[axis] == 1 && whole.dimensions[axis] > 1) return;
  }
  for (count_t z = 0; z < inner[2]; ++z) {
    for (count_t y = 0; y < inner[1]; ++y) {
      visit(((z + shift[2]) * outer[1] + y + shift[1]) * outer[0] + shift[0],
            (z * inner[1] + y) * inner[0], inner[0]);
    }
  }
}

number_type type_for_all(const std::vector<column*>& parts) {
  number_type type = parts[0]->type();
  for (const column* part : parts) type = common_type(type, part->type());
  return type;
}

column paste(const dataset& whole, const std::vector<dataset>& pieces,
             const std::vector<column*>& parts, count_t width, bool cells) {
  const count_t tuples = cells ? whole.cell_count : whole.point_count;
  count_t supplied = 0;
  for (const column* part : parts) supplied += part->size() / width;
  const auto leaves_gap = [] { fail("the pieces leave a gap in their common extent"); };
  if (supplied < tuples) leaves_gap();
  column result(type_for_all(parts), tuples * width);
  std::vector<bool> filled(tuples);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    for_each_row(whole, pieces[i], cells, [&](count_t to, count_t from, count_t length) {
      result.assign(to * width, *parts[i], from * width, length * width);
      std::fill_n(filled.begin() + to, length, true);
    });
  }
  if (std::find(filled.begin(), filled.end(), false) != filled.end()) leaves_gap();
  // Where pieces overlap, the owner's values count and not those of a ghost.
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const auto marks = ghost_marks(cells ? pieces[i].cell_fields : pieces[i].point_fields);
    if (marks.empty()) continue;
    for_each_row(whole, pieces[i], cells, [&](count_t to, count_t from, count_t length) {
      for (count_t begin = 0, end = 0; begin < length; begin = ++end) {
        while (end < length && (marks[from + end] & duplicate_mark) == 0) ++end;
        result.assign((to + begin) * width, *parts[i], (from + begin) * width,
                      (end - begin) * width);
      }
    });
  }
  return result;
}

void merge_axes(dataset& whole, std::vector<dataset>& pieces) {
  for (int axis = 0; axis < 3; ++axis) {
    // Each axis is pasted as a grid of its own, one point thick.
    const auto along = [&](const dataset& grid) {
      dataset line;
      const count_t first = grid.first_index[axis];
      line.set_extent({first, first + grid.dimensions[axis] - 1, 0, 0, 0, 0});
      return line;
    };
    std::vector<dataset> lines;
    std::vector<column*> parts;
    for (dataset& piece : pieces) {
      lines.push_back(along(piece));
      parts.push_back(&piece.axes[axis]);
    }
    whole.axes[axis] = paste(along(whole), lines, parts, 1, false);
  }
}

void merge_structured(dataset& whole, std::vector<dataset>& pieces) {
  std::array<count_t, 6> extent{max_count,  -max_count, max_count,
                                -max_count, max_count,  -max_count};
  std::vector<column*> points;
  for (dataset& piece : pieces) {
    for (int axis = 0; axis < 3; ++axis) {
      const count_t first = piece.first_index[axis];
      extent[2 * axis] = std::min(extent[2 * axis], first);
      extent[2 * axis + 1] = std::max(extent[2 * axis + 1], first + piece.dimensions[axis] - 1);
    }
    if (piece.origin != pieces[0].origin || piece.spacing != pieces[0].spacing ||
        piece.direction != pieces[0].direction) {
      fail("the pieces differ in origin, spacing or direction");
    }
    points.push_back(&piece.points);
  }
  whole.set_extent(extent);
  whole.origin = pieces[0].origin;
  whole.spacing = pieces[0].spacing;
  whole.direction = pieces[0].direction;
  if (whole.kind == grid_kind::curvilinear) whole.points = paste(whole, pieces, points, 3, false);
  if (whole.kind == grid_kind::rectilinear) merge_axes(whole, pieces);
  for (const bool cells : {false, true}) {
    merge_fields(whole, pieces, cells ? &dataset::cell_fields : &dataset::point_fields,
                 [&](const auto& parts, const field& first) {
                   return paste(whole, pieces, parts, first.components, cells);
                 });
  }
}

}  // namespace

void prefix_messages(dataset& piece, const std::string& place) {
  const auto prefix = [&](std::string& text) {
    if (!text.empty()) text = join(place, ": ", text);
  };
  prefix(piece.refusal);
  for (std::string& warning : piece.warnings) prefix(warning);
  for (field& each : piece.point_fields) prefix(each.fault);
  for (field& each : piece.cell_fields) prefix(each.fault);
}

dataset merge_pieces(grid_kind kind, std::vector<dataset> pieces) {
  // A process that had no cells may write its points and leave out the fields.
  const auto has_cells = [](const dataset& piece) { return piece.cell_count > 0; };
  const bool any_cells = std::any_of(pieces.begin(), pieces.end(), has_cells);
  std::erase_if(pieces, [&](const dataset& piece) {
    return piece.point_count == 0 || (any_cells && !has_cells(piece) && piece.point_fields.empty());
  });
  if (pieces.size() == 1) return std::move(pieces[0]);
  dataset whole;
  whole.kind = kind;
  if (pieces.empty()) return whole;
  for (const dataset& piece : pieces) {
    whole.warnings.insert(whole.warnings.end(), piece.warnings.begin(), piece.warnings.end());
    if (whole.refusal.empty()) whole.refusal = piece.refusal;
  }
  share_ghost_arrays(pieces);
  kind == grid_kind::unstructured ? merge_unstructured(whole, pieces)
                                  : merge_structured(whole, pieces);
  return whole;
}

}  // namespace ferry::contour::detail
