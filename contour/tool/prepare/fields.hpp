// Finds the field that the user means, and makes one number per point of it.
#pragma once

#include <string>

#include "io/model/dataset.hpp"
#include "tool/command/options.hpp"

namespace ferry::contour::detail {

struct scalars {
  std::string name;  // the field's, with a suffix for a component
  column values;     // float32 or float64, unless `can_stay_small`
  bool on_cells = false;
};

/// Whether integer values of this type are contoured without conversion. A scanned volume's are, as
/// floats would take several times the memory. A grid with ghost points is converted, because a
/// hidden point is marked with a NaN.
bool can_stay_small(const dataset& grid, number_type type);

/// Takes the values that `choice` names. Throws, with a list of the grid's fields, unless they are
/// one number per point or cell. A point field of one component is moved out of the grid.
scalars take_scalars(dataset& grid, const field_choice& choice);

/// "It has: " and the grid's fields, for a message.
std::string available_fields(const dataset& grid);

/// For each point, the mean over the cells that have it, or NaN if none does. Cells with fewer
/// dimensions than others do not count. Adds a warning to the grid if no cells share a point.
column average_to_points(dataset& grid, const column& cell_values);

}  // namespace ferry::contour::detail
