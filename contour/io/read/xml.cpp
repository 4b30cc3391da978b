// Reads the pieces of VTK's XML formats, serial and parallel.
#include <map>
#include <set>

#include "io/join/ghosts.hpp"
#include "io/join/pieces.hpp"
#include "io/model/cell_lists.hpp"
#include "io/model/cells.hpp"
#include "io/model/lagrange.hpp"
#include "io/read/numbers.hpp"
#include "io/read/read.hpp"
#include "io/read/xml_document.hpp"

namespace ferry::contour::detail {
namespace {

using ids = std::span<const std::int32_t>;

class piece_reader {
 public:
  piece_reader(const xml_document& file, pugi::xml_node piece, const read_options& options)
      : file_(file), piece_(piece), options_(options) {}

  dataset read(grid_kind kind, bool poly) {
    grid_.kind = kind;
    if (kind == grid_kind::unstructured) {
      file_.at(piece_, [&] {
        grid_.point_count = to_count(attribute(piece_, "NumberOfPoints"), "NumberOfPoints");
        if (!poly) grid_.cell_count = to_count(attribute(piece_, "NumberOfCells"), "NumberOfCells");
      });
      if (grid_.cell_count > 0) read_cells();
      if (poly) read_poly_cells();
    } else {
      file_.at(piece_, [&] { read_extent(); });
    }
    if (grid_.point_count == 0) return std::move(grid_);
    if (kind == grid_kind::image) {
      file_.at(piece_.parent(), [&] { read_placement(); });
    } else if (kind == grid_kind::rectilinear) {
      read_axes();
    } else {
      read_points();
    }
    read_fields("PointData", grid_.point_fields, grid_.point_count);
    read_fields("CellData", grid_.cell_fields, grid_.cell_count);
    file_.at(piece_, [&] { normalize_ghosts(grid_); });
    if (file_.is_older_than(2, 1)) renumber_old_hexahedra(grid_);
    return std::move(grid_);
  }

 private:
  [[noreturn]] void complain(const auto&... parts) const {
    file_.at(piece_, [&] { fail(parts...); });
    std::abort();
  }

  std::vector<pugi::xml_node> arrays_in(std::string_view section) const {
    std::vector<pugi::xml_node> arrays;
    for (const pugi::xml_node parent : children(piece_, section)) {
      for (const pugi::xml_node node : parent.children()) {
        if (is_named(node, "DataArray") || is_named(node, "Array")) arrays.push_back(node);
      }
    }
    return arrays;
  }

  void read_extent() {
    std::string_view text = attribute(piece_, "Extent");
    if (trimmed(text).empty()) text = attribute(piece_.parent(), "WholeExtent");
    if (count_words(text) != 6) fail("Extent must have 6 numbers, but is ", in_quotes(text));
    std::array<count_t, 6> extent{};
    for (count_t& index : extent) index = to_count(take_word(text), "an index", -max_count);
    grid_.set_extent(extent);
  }

  void read_placement() {
    const auto read_reals = [&](std::string_view name, std::span<double> out) {
      std::string_view text = attribute(piece_.parent(), name);
      if (trimmed(text).empty()) return;
      if (count_words(text) != std::ssize(out)) {
        fail(name, " must have ", out.size(), " numbers, but is ", in_quotes(text));
      }
      const column values = take_numbers(text, std::ssize(out), number_type::float64);
      std::copy_n(values.as<double>().begin(), out.size(), out.begin());
    };
    read_reals("Origin", grid_.origin);
    read_reals("Spacing", grid_.spacing);
    read_reals("Direction", grid_.direction);
  }

  void read_axes() {
    const auto arrays = arrays_in("Coordinates");
    if (arrays.size() != 3) complain("Coordinates needs 3 arrays, but has ", arrays.size());
    for (int axis = 0; axis < 3; ++axis) {
      if (grid_.dimensions[axis] == 1 && file_.is_empty(arrays[axis])) continue;
      grid_.axes[axis] = file_.values(arrays[axis], grid_.dimensions[axis]);
    }
    grid_.fill_flat_axes();
  }

  void read_points() {
    const auto arrays = arrays_in("Points");
    if (arrays.empty()) complain("it has no Points array");
    file_.at(arrays[0], [&] {
      const bool stated = !trimmed(attribute(arrays[0], "NumberOfComponents")).empty();
      if (stated && array_components(arrays[0]) != 3) fail("points must have 3 components");
    });
    grid_.points = file_.values(arrays[0], 3 * grid_.point_count);
  }

  void read_fields(std::string_view section, std::vector<field>& fields, count_t tuples) {
    for (const pugi::xml_node array : arrays_in(section)) {
      const bool numeric = file_.at(array, [&] {
        const std::optional<number_type> type = array_type(array);
        if (!type) return false;
        add_field(fields, {std::string(attribute(array, "Name")), array_components(array),
                           column(*type, 0)});
        return true;
      });
      if (!numeric) continue;
      field& added = fields.back();
      if (added.name == attribute(array.parent(), degrees_field) &&
          find_field(fields, degrees_field) == nullptr) {
        added.name = degrees_field;
      }
      try {
        if (options_.wants(added.name))
          added.values = file_.values(array, tuples * added.components);
      } catch (const bad_number& error) {
        if (is_structural_field(added.name)) throw;
        added.fault = error.what();
      }
    }
  }

  pugi::xml_node find_cell_array(std::string_view name) const {
    for (const pugi::xml_node array : arrays_in(cell_section_)) {
      if (lower_case(trimmed(attribute(array, "Name"))) == name) return array;
    }
    return {};
  }

  column cell_array(std::string_view name, count_t count,
                    number_type type = number_type::int32) const {
    const pugi::xml_node array = find_cell_array(name);
    if (!array) complain(cell_section_, " has no array named ", name);
    return file_.values(array, count, type);
  }

  /// The file lists where each of `count` lists ends; the result starts with a 0 as well.
  column offsets_array(std::string_view name, count_t count) const {
    const column ends = cell_array(name, count);
    column offsets(number_type::int32, count + 1);
    offsets.as<std::int32_t>()[0] = 0;
    offsets.assign(1, ends, 0, count);
    const ids all = offsets.as<std::int32_t>();
    file_.at(find_cell_array(name), [&] { check_offsets(all, all.back()); });
    return offsets;
  }

  number_lists lists(std::string_view offsets, std::string_view values, count_t count) const {
    column starts = offsets_array(offsets, count);
    column all = cell_array(values, starts.as<std::int32_t>().back());
    return {std::move(starts), std::move(all)};
  }

  void read_poly_cells() {
    constexpr std::array sections{"Verts", "Lines", "Polys", "Strips"};
    std::array<number_lists, 4> kinds;
    for (std::size_t k = 0; k < kinds.size(); ++k) {
      cell_section_ = sections[k];
      const std::string name = join("NumberOf", cell_section_);
      const std::string_view stated = trimmed(attribute(piece_, name));
      const count_t count =
          stated.empty() ? 0 : file_.at(piece_, [&] { return to_count(stated, name); });
      if (count > 0) kinds[k] = lists("offsets", "connectivity", count);
    }
    file_.at(piece_, [&] {
      set_poly_cells(grid_, kinds);
      check_cells(grid_);
    });
  }

  void read_cells() {
    grid_.types = cell_array("types", grid_.cell_count, number_type::uint8);
    grid_.offsets = offsets_array("offsets", grid_.cell_count);
    grid_.connectivity = cell_array("connectivity", grid_.offsets.as<std::int32_t>().back());
    if (grid_.types.bytes().find(char{cell_type::polyhedron}) != std::string_view::npos) {
      find_cell_array("face_connectivity") ? read_shared_faces() : read_face_lists();
    }
    file_.at(piece_, [&] { check_cells(grid_); });
  }

  /// Reads polyhedra as VTK wrote them before 9.4: each cell's faces follow each other, and any
  /// other cell has -1 as its end offset.
  void read_face_lists() {
    const column end_column = cell_array("faceoffsets", grid_.cell_count);
    const ids ends = end_column.as<std::int32_t>();
    const column faces =
        cell_array("faces", std::max(0, *std::max_element(ends.begin(), ends.end())));
    std::int32_t start = 0;
    cell_list cells;
    for (count_t cell = 0; cell < grid_.cell_count; ++cell) {
      if (grid_.cell_type(cell) != cell_type::polyhedron) {
        cells.add(grid_.cell_type(cell), grid_.cell_ids(cell));
        continue;
      }
      if (ends[cell] <= start) {
        complain("cell ", cell, " is a polyhedron, but its faceoffsets entry is ", ends[cell]);
      }
      const std::int32_t first = std::exchange(start, ends[cell]);
      cells.add(cell_type::polyhedron, faces.as<std::int32_t>().subspan(first, start - first));
    }
    cells.move_into(grid_);
  }

  /// Reads polyhedra as VTK writes them since 9.4: one list of faces, and each cell's indices into
  /// it.
  void read_shared_faces() {
    const number_lists uses = lists("polyhedron_offsets", "polyhedron_to_faces", grid_.cell_count);
    count_t face_count = 0;
    for (const std::int32_t face : uses.values.as<std::int32_t>()) {
      face_count = std::max(face_count, count_t{face} + 1);
    }
    const number_lists faces = lists("face_offsets", "face_connectivity", face_count);
    file_.at(piece_, [&] { set_shared_faces(grid_, uses, faces); });
  }

  const xml_document& file_;
  pugi::xml_node piece_;
  const read_options& options_;
  dataset grid_;
  std::string_view cell_section_ = "Cells";
};

std::vector<dataset> read_sources(const std::vector<pugi::xml_node>& nodes, grid_kind kind,
                                  const read_options& options) {
  if (!options.read_piece && !options.list_piece) {
    fail("a parallel file cannot be a piece of another");
  }
  std::vector<std::string_view> sources;
  std::set<std::string_view> seen;
  for (const pugi::xml_node node : nodes) {
    const std::string_view source = attribute(node, "Source");
    if (source.empty()) continue;  // a process that had no cells
    if (!seen.insert(source).second) fail("piece ", in_quotes(source), " is listed twice");
    options.list_piece ? options.list_piece(source) : sources.push_back(source);
  }
  std::vector<dataset> pieces(sources.size());
  for_each_task(std::ssize(sources), [&](count_t i) {
    within("piece " + in_quotes(sources[i]), [&] {
      pieces[i] = options.read_piece(sources[i]);
      if (pieces[i].kind != kind) fail("it holds another kind of grid");
    });
    prefix_messages(pieces[i], "piece " + in_quotes(sources[i]));
  });
  return pieces;
}

}  // namespace

dataset read_xml(std::string_view bytes, const read_options& options) {
  const std::map<std::string, grid_kind> kinds{{"unstructuredgrid", grid_kind::unstructured},
                                               {"polydata", grid_kind::unstructured},
                                               {"imagedata", grid_kind::image},
                                               {"rectilineargrid", grid_kind::rectilinear},
                                               {"structuredgrid", grid_kind::curvilinear}};
  const xml_document file(bytes, options);
  const std::string_view type = trimmed(attribute(file.root(), "type"));
  std::string name = lower_case(type);
  if (is_collection_type(name)) {
    fail("a collection cannot be a piece of a parallel file, or come through a pipe");
  }
  const bool parallel = is_parallel_type(name);
  if (parallel) name.erase(0, 1);
  if (!kinds.contains(name)) fail("VTK files of type ", in_quotes(type), " are not supported");
  const grid_kind kind = kinds.at(name);

  const std::vector<pugi::xml_node> nodes = children(child(file.root(), type), "Piece");
  if (nodes.empty()) fail("the file has no Piece inside a ", type, " element");
  std::vector<dataset> pieces;
  if (parallel) {
    pieces = read_sources(nodes, kind, options);
  } else {
    for (const pugi::xml_node node : nodes) {
      pieces.push_back(piece_reader(file, node, options).read(kind, name == "polydata"));
    }
  }
  dataset whole = merge_pieces(kind, std::move(pieces));
  whole.warnings.insert(whole.warnings.end(), file.warnings().begin(), file.warnings().end());
  return whole;
}

}  // namespace ferry::contour::detail
