// Reads the sections of a legacy VTK file.
#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "io/join/ghosts.hpp"
#include "io/model/cell_lists.hpp"
#include "io/model/cells.hpp"
#include "io/model/lagrange.hpp"
#include "io/read/legacy_scanner.hpp"
#include "io/read/numbers.hpp"
#include "io/read/read.hpp"
#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

class legacy_reader {
 public:
  legacy_reader(std::string_view bytes, const read_options& options)
      : in_(bytes), options_(options) {}

  dataset read() {
    try {
      in_.read_header();
      read_kind();
      for (std::string keyword; !(keyword = in_.keyword()).empty(); section_.clear()) {
        section_ = keyword;
        for (char& c : section_) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
        if (!read_geometry(keyword) && !read_attribute(keyword)) pass_over(keyword);
      }
    } catch (const input_error& error) {
      fail(in_.place(), section_.empty() ? "" : ", ", section_, ": ", error.what());
    }
    check_geometry();
    normalize_ghosts(grid_);
    if (is_version_below(in_.version(), 5, 1)) renumber_old_hexahedra(grid_);
    return std::move(grid_);
  }

 private:
  /// Handles a word that starts no section. Text after the last section, and the rest of a binary
  /// array that is longer than declared, get a warning. Anything else is an error.
  void pass_over(const std::string& keyword) {
    section_.clear();
    if (in_.overran()) fail("the array before this has fewer values than it declares");
    const std::string place = in_.place();
    const bool is_text =
        std::all_of(keyword.begin(), keyword.end(), [](char c) { return c > ' ' && c < '\x7f'; });
    if (!in_.find_section()) {
      grid_.warnings.push_back(
          join(place, ": ignored what follows the data: ", in_quotes(keyword)));
    } else if (in_.binary() && !(is_text && keyword.size() > 4)) {
      grid_.warnings.push_back(join(place,
                                    ": the array before this is longer than it declares. "
                                    "The first values are used"));
    } else {
      fail("unknown keyword ", in_quotes(keyword));
    }
  }

  std::optional<column> array(std::string_view type, count_t tuples, count_t components,
                              std::optional<number_type> wanted = {}) {
    std::optional<column> values = in_.array(type, tuples, components, wanted);
    if (const count_t more = in_.skip_surplus(); more > 0 && grid_.warnings.size() < 20) {
      const count_t needed = tuples * components;
      grid_.warnings.push_back(
          surplus_text(join(in_.place(), ", ", section_), needed + more, needed));
    }
    return values;
  }

  void read_kind() {
    const std::map<std::string, grid_kind> kinds{{"unstructured_grid", grid_kind::unstructured},
                                                 {"polydata", grid_kind::unstructured},
                                                 {"structured_points", grid_kind::image},
                                                 {"rectilinear_grid", grid_kind::rectilinear},
                                                 {"structured_grid", grid_kind::curvilinear}};
    const std::string name = in_.keyword();
    poly_ = name == "polydata";
    if (!kinds.contains(name)) fail("unknown kind of DATASET ", in_quotes(name));
    grid_.kind = kinds.at(name);
  }

  count_t count(std::string_view what) { return to_count(in_.word(), what); }

  column numbers(std::string_view type, count_t tuples, count_t components,
                 std::optional<number_type> wanted = {}) {
    std::optional<column> values = array(type, tuples, components, wanted);
    if (!values) fail("the type must be numeric, but is ", in_quotes(type));
    return std::move(*values);
  }

  void read_reals(std::span<double> out) {
    const column values = in_.text_numbers(std::ssize(out), number_type::float64);
    std::copy_n(values.as<double>().begin(), out.size(), out.begin());
  }

  bool read_geometry(const std::string& keyword) {
    static const std::map<std::string, int> poly_kinds{
        {"vertices", 0}, {"lines", 1}, {"polygons", 2}, {"triangle_strips", 3}};
    const bool unstructured = grid_.kind == grid_kind::unstructured;
    if (keyword == "points" && (unstructured || grid_.kind == grid_kind::curvilinear)) {
      const count_t points = count("the number of points");
      grid_.points = numbers(in_.word(), points, 3);
      if (unstructured) grid_.point_count = points;
    } else if (keyword == "cells" && unstructured && !poly_) {
      number_lists cells = read_cells();
      grid_.cell_count = cells.size();
      grid_.offsets = std::move(cells.offsets);
      grid_.connectivity = std::move(cells.values);
    } else if (poly_ && poly_kinds.contains(keyword)) {
      number_lists& cells = poly_cells_.at(poly_kinds.at(keyword));
      grid_.cell_count -= cells.size();
      cells = read_cells();
      grid_.cell_count += cells.size();
    } else if (keyword == "cell_types" && unstructured && !poly_) {
      grid_.types = numbers("int", count("the number of cells"), 1, number_type::uint8);
    } else if ((keyword == "dimensions" || keyword == "extent") && !unstructured) {
      read_extent(keyword == "extent");
    } else if (keyword == "origin") {
      read_reals(grid_.origin);
    } else if (keyword == "spacing" || keyword == "aspect_ratio") {
      read_reals(grid_.spacing);
    } else if (keyword == "direction") {
      read_reals(grid_.direction);
    } else if (keyword.substr(1) == "_coordinates" && keyword[0] >= 'x' && keyword[0] <= 'z') {
      const count_t size = count("the number of coordinates");
      grid_.axes.at(keyword[0] - 'x') = numbers(in_.word(), size, 1);
    } else {
      return false;
    }
    if (fields_ != nullptr && grid_.kind != grid_kind::image) {
      fail("it must come before POINT_DATA and CELL_DATA");
    }
    return true;
  }

  void read_extent(bool with_lower_ends) {
    if (has_extent_) fail("the dimensions are given twice");
    if (fields_ != nullptr) fail("it must come before POINT_DATA and CELL_DATA");
    std::array<count_t, 6> extent{};
    for (int axis = 0; axis < 3; ++axis) {
      if (with_lower_ends) extent[2 * axis] = to_count(in_.word(), "an index", -max_count);
      extent[2 * axis + 1] =
          with_lower_ends ? to_count(in_.word(), "an index", -max_count) : count("a dimension") - 1;
    }
    grid_.set_extent(extent);
    has_extent_ = true;
  }

  number_lists read_cells() {
    number_lists cells;
    const count_t first = count("the number of cells");
    const count_t second = count("the number of ids");
    if (in_.accept("offsets")) {
      cells.offsets = numbers(in_.word(), first, 1, number_type::int32);
      if (!in_.accept("connectivity")) fail("expected CONNECTIVITY after ", first, " offsets");
      cells.values = numbers(in_.word(), second, 1, number_type::int32);
      return cells;
    }
    // Before version 5, each cell's ids follow their count.
    if (first > second) fail(first, " cells do not fit in ", second, " numbers");
    const column list = numbers("int", second, 1);
    cells.offsets = column(number_type::int32, first + 1);
    cells.values = column(number_type::int32, second - first);
    const auto in = list.as<std::int32_t>();
    const auto offsets = cells.offsets.as<std::int32_t>();
    const auto ids = cells.values.as<std::int32_t>();
    offsets[0] = 0;
    for (count_t cell = 0; cell < first; ++cell) {
      const std::int32_t size = in[offsets[cell] + cell];
      if (size < 0 || size > std::ssize(ids) - offsets[cell]) {
        fail("cell ", cell, " claims ", size, " points, which do not fit in ", second, " numbers");
      }
      std::copy_n(in.begin() + offsets[cell] + cell + 1, size, ids.begin() + offsets[cell]);
      offsets[cell + 1] = offsets[cell] + size;
    }
    if (offsets[first] != std::ssize(ids)) {
      fail("the cells take ", offsets[first] + first, " numbers, but ", second, " are declared");
    }
    return cells;
  }

  void start_fields(std::vector<field>& fields, count_t expected, std::string_view what) {
    tuples_ = count(join("the number of ", what));
    if (tuples_ != expected)
      fail("it is for ", tuples_, " ", what, ", but the grid has ", expected);
    fields_ = &fields;
  }

  std::string field_name() {
    std::string name = in_.name();
    section_ = join(section_.substr(0, section_.find(' ')), ' ', in_quotes(name));
    return name;
  }

  count_t components(std::string_view word) {
    return to_count(word, "the number of components", 1, max_components);
  }

  void read_field(const std::string& name, std::string_view type, count_t width) {
    if (fields_ == nullptr) fail("it must come after POINT_DATA or CELL_DATA");
    std::optional<column> values;
    std::string fault;
    try {
      values = array(type, tuples_, width);
    } catch (const bad_number& error) {
      fault = join(in_.place(), ", ", section_, ": ", error.what());
      if (is_structural_field(name) || !in_.skip_faulty(tuples_ * width)) throw;
      in_.skip_surplus();
      values = column(number_type::float32, 0);
    }
    if (!values) return;
    add_field(*fields_, {name, width, std::move(*values), fault});
    if (field& added = fields_->back(); !options_.wants(added.name)) {
      added.values = column(added.values.type(), 0);
    }
  }

  void skip_array(std::string_view type, count_t tuples, count_t width) {
    try {
      array(type, tuples, width);
    } catch (const bad_number&) {
      if (!in_.skip_faulty(tuples * width)) throw;
    }
  }

  void read_field_block() {
    in_.word();
    const count_t arrays = count("the number of arrays");
    for (count_t i = 0; i < arrays; ++i) {
      const std::string name = field_name();
      if (name.empty()) fail("the file ends after ", i, " of ", arrays, " arrays");
      if (lower_case(name) == "null_array") continue;
      const count_t width = components(in_.word());
      const count_t tuples = count("the number of tuples");
      if (fields_ == nullptr) {
        skip_array(in_.word(), tuples, width);
        continue;
      }
      if (tuples < tuples_) fail("it has ", tuples, " tuples, but needs ", tuples_);
      const count_t needed = std::exchange(tuples_, tuples);
      const std::size_t before = fields_->size();
      read_field(name, in_.word(), width);
      tuples_ = needed;
      if (tuples == needed || fields_->size() == before) continue;
      fields_->back().values.truncate(needed * width);
      grid_.warnings.push_back(surplus_text(section_, tuples * width, needed * width));
    }
  }

  void read_scalars() {
    const std::string name = field_name();
    const std::string_view type = in_.word();
    const std::string_view width_word = in_.word_on_line();
    const bool table_on_line = lower_case(width_word) == "lookup_table";
    const count_t width = width_word.empty() || table_on_line ? 1 : components(width_word);
    if (table_on_line || in_.accept("lookup_table")) in_.word();
    read_field(name, type, width);
  }

  /// Colours are bytes in a binary file and fractions in a text file. VTK makes bytes of both.
  void read_colours() {
    const std::string name = field_name();
    read_field(name, in_.binary() ? "unsigned_char" : "float", components(in_.word()));
    column& values = fields_->back().values;
    if (in_.binary()) return;
    for (float& value : values.as<float>()) {
      value = value > 0 ? std::round(255 * std::min(value, 1.0F)) : 0;
    }
    values.convert(number_type::uint8);
  }

  bool read_attribute(const std::string& keyword) {
    static const std::map<std::string, count_t> fixed_widths{
        {"vectors", 3},    {"normals", 3},      {"tensors", 9},    {"tensors6", 6},
        {"global_ids", 1}, {"pedigree_ids", 1}, {"edge_flags", 1}, {"process_ids", 1}};
    if (keyword == "point_data") {
      start_fields(grid_.point_fields, grid_.point_count, "points");
    } else if (keyword == "cell_data") {
      start_fields(grid_.cell_fields, grid_.cell_count, "cells");
    } else if (keyword == "field") {
      read_field_block();
    } else if (keyword == "scalars") {
      read_scalars();
    } else if (keyword == "color_scalars") {
      read_colours();
    } else if (keyword == "lookup_table") {
      in_.word();
      skip_array(in_.binary() ? "unsigned_char" : "float", count("the number of colours"), 4);
    } else if (keyword == "texture_coordinates") {
      const std::string name = field_name();
      const count_t width = components(in_.word());
      read_field(name, in_.word(), width);
    } else if (fixed_widths.contains(keyword)) {
      const std::string name = field_name();
      read_field(name, in_.word(), fixed_widths.at(keyword));
    } else {
      return false;
    }
    return true;
  }

  void check_geometry() {
    if (grid_.kind == grid_kind::unstructured) {
      if (grid_.points.address() == nullptr) fail("the file ends without a POINTS section");
      if (poly_) set_poly_cells(grid_, poly_cells_);
      if (grid_.types.size() != grid_.cell_count) {
        fail("CELLS has ", grid_.cell_count, " cells, but CELL_TYPES has ", grid_.types.size());
      }
      return check_cells(grid_);
    }
    if (!has_extent_) fail("the file ends without DIMENSIONS");
    if (grid_.kind == grid_kind::curvilinear && grid_.points.size() != 3 * grid_.point_count) {
      fail("DIMENSIONS makes ", grid_.point_count, " points, but POINTS has ",
           grid_.points.size() / 3);
    }
    grid_.fill_flat_axes();
    for (int axis = 0; axis < 3 && grid_.kind == grid_kind::rectilinear; ++axis) {
      if (grid_.axes[axis].size() == grid_.dimensions[axis]) continue;
      fail("XYZ"[axis], "_COORDINATES has ", grid_.axes[axis].size(),
           " values, but DIMENSIONS asks for ", grid_.dimensions[axis]);
    }
  }

  legacy_scanner in_;
  const read_options& options_;
  dataset grid_;
  std::string section_;
  std::vector<field>* fields_ = nullptr;
  count_t tuples_ = 0;
  bool has_extent_ = false;
  bool poly_ = false;
  std::array<number_lists, 4> poly_cells_;
};

}  // namespace

dataset read_legacy(std::string_view bytes, const read_options& options) {
  return legacy_reader(bytes, options).read();
}

}  // namespace ferry::contour::detail
