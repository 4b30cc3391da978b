// VTKHDF files from a few lines of text, so that tests can edit them and the fuzzer can mutate
// them.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace ferry::contour::detail::testing {

inline constexpr std::string_view hdf_recipe_start = "VTKHDF\n";

/// The bytes of a sound HDF5 file. Each line of `recipe` after the first is "path shape values",
/// with a path below /VTKHDF and a shape such as 8x3, or else "path@attribute values". An array
/// with too few values is left unwritten, and a line that makes no sense is passed over.
std::string hdf_file_of(std::string_view recipe);

/// The unit cube with f = z, as each kind of grid. In "steps", f = z + 1 at the second step.
const std::map<std::string, std::string>& cube_recipes();

}  // namespace ferry::contour::detail::testing
