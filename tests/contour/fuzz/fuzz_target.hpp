// What the fuzzer does with an input. The tests repeat it on the inputs that once failed.
#pragma once

#include <string_view>

#include "../fixtures/hdf_samples.hpp"
#include "../fixtures/support.hpp"
#include "io/read/collection.hpp"

namespace ferry::contour::detail::testing {

/// Reads and contours `bytes`, as whatever the readers accept must be safe to contour. Returns
/// whether they accepted it.
inline bool read_and_contour(std::string_view bytes) {
  // The HDF5 library is not safe against damaged bytes, so the fuzzer mutates what a file holds.
  if (is_hdf(bytes)) return false;
  try {
    if (parse_collection(bytes)) return true;
    dataset grid = bytes.starts_with(hdf_recipe_start)
                       ? read_bytes(hdf_file_of(bytes), {.step = std::ssize(bytes) % 2})
                       : read_bytes(bytes);
    const auto& fields = grid.point_fields.empty() ? grid.cell_fields : grid.point_fields;
    if (fields.empty()) return true;
    options chosen;
    chosen.field = {fields.back().name, false, 0};
    chosen.carry_all = true;
    chosen.refine = bytes.size() % 3 == 0 ? 2 : 1;
    const mesh made = contour_of(std::move(grid), bytes.size() % 2 == 0 ? 0.25 : 1, "cpu", chosen);
    point_normals(made);
    polylines_of(made);
    return true;
  } catch (const input_error&) {
    return false;
  }
}

}  // namespace ferry::contour::detail::testing
