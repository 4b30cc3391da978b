// A grid and its fields as a file holds them.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/model/column.hpp"

namespace ferry::contour::detail {

enum class grid_kind { unstructured, image, rectilinear, curvilinear };

inline constexpr count_t max_components = 1 << 16;
inline constexpr count_t max_fields = 1 << 12;

/// The array in which VTK marks copies of another piece's cells, and hidden points and cells.
inline constexpr std::string_view ghost_field = "vtkGhostType";

// The bits of a value in `ghost_field`.
inline constexpr unsigned duplicate_mark = 1;
inline constexpr unsigned hidden_point = 2;
inline constexpr unsigned hidden_cell = 32;

/// The ghost array of older files, which holds each ghost's distance from the piece's own cells.
inline constexpr std::string_view ghost_levels_field = "vtkGhostLevels";

/// The cell array that gives a Lagrange cell its order along each axis.
inline constexpr std::string_view degrees_field = "HigherOrderDegrees";

inline bool is_ghost_field(std::string_view name) {
  return name == ghost_field || name == ghost_levels_field;
}

struct field {
  std::string name;
  count_t components = 1;
  column values;           // empty for a field that nobody asked for, or that has a `fault`
  std::string fault = {};  // describes a bad number; an error only if the field is used
  bool derived = false;    // the reader made this field, which is not in the file
};

using triple = std::array<count_t, 3>;

struct dataset {
  grid_kind kind = grid_kind::unstructured;
  count_t point_count = 0;
  count_t cell_count = 0;
  column points;  // x, y and z of each; not for images and rectilinear grids

  // Unstructured grids, laid out as in `unstructured_grid`.
  column connectivity;
  column offsets;
  column types;
  std::vector<count_t> piece_starts;  // the first point of each piece, if there are several

  // Structured grids.
  triple dimensions{};   // in points
  triple first_index{};  // where the extent starts
  std::array<double, 3> origin{};
  std::array<double, 3> spacing{1, 1, 1};
  std::array<double, 9> direction{1, 0, 0, 0, 1, 0, 0, 0, 1};
  std::array<column, 3> axes;

  std::vector<field> point_fields;
  std::vector<field> cell_fields;
  std::vector<std::string> warnings;
  std::string refusal;  // why the grid can be described but not contoured, or empty
  bool planar = false;  // set by `prepare` if the contours are lines

  int cell_type(count_t cell) const { return types.as<std::uint8_t>()[offsets.empty() ? 0 : cell]; }

  std::span<const std::int32_t> cell_ids(count_t cell) const {
    const auto ids = connectivity.as<std::int32_t>();
    if (offsets.empty()) {
      const count_t size = connectivity.size() / cell_count;
      return ids.subspan(cell * size, size);
    }
    const auto starts = offsets.as<std::int32_t>();
    return ids.subspan(starts[cell], starts[cell + 1] - starts[cell]);
  }

  /// Sets a structured grid's dimensions and counts from its lowest and highest index per axis.
  void set_extent(const std::array<count_t, 6>& extent);

  /// Gives the coordinate 0 to each flat axis of a rectilinear grid that has none.
  void fill_flat_axes();

  /// A structured grid's cells along each axis. As in VTK, a flat axis has one.
  triple cell_dimensions() const;

  /// A point's position, for any kind of grid.
  std::array<double, 3> position(count_t point) const;

  /// Whether an image grid lies so far from the origin that `float` cannot place points in its
  /// cells.
  bool image_needs_double() const;

  /// 3 if any cell has a volume, else 2 if any has an area, and else less.
  int dimension() const;
};

/// The ghost array among `fields`, or an empty span.
std::span<const std::uint8_t> ghost_marks(const std::vector<field>& fields);

const field* find_field(const std::vector<field>& fields, std::string_view name);

/// Adds a field, under a name that is valid UTF-8 and that no other in `fields` has.
void add_field(std::vector<field>& fields, field added);

/// Collects cells one by one.
class cell_list {
 public:
  void add(int type, std::span<const std::int32_t> ids);
  void move_into(dataset& grid);

 private:
  std::vector<std::int32_t> connectivity_;
  std::vector<std::int32_t> offsets_{0};
  std::vector<std::uint8_t> types_;
};

}  // namespace ferry::contour::detail
