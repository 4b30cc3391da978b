// Converts vtkGhostLevels to vtkGhostType, and adds the ghost arrays that pieces lack.
#include "io/join/ghosts.hpp"

#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

field unmarked(count_t tuples) {
  return {std::string(ghost_field), 1, column(std::vector<std::uint8_t>(tuples)), "", true};
}

void normalize_marks(std::vector<field>& fields) {
  const auto usable = [&](std::string_view name) {
    const field* found = find_field(fields, name);
    return found != nullptr && found->components == 1 ? &fields[found - fields.data()] : nullptr;
  };
  if (const field* levels = usable(ghost_levels_field);
      levels && !find_field(fields, ghost_field)) {
    add_field(fields, unmarked(levels->values.size()));
  }
  field* types = usable(ghost_field);
  if (types == nullptr) return;
  within(ghost_field, [&] { types->values.convert(number_type::uint8); });
  const field* levels = usable(ghost_levels_field);
  for (count_t i = 0; levels != nullptr && i < levels->values.size(); ++i) {
    if (levels->values[i] > 0) types->values.as<std::uint8_t>()[i] |= duplicate_mark;
  }
}

}  // namespace

void normalize_ghosts(dataset& grid) {
  normalize_marks(grid.point_fields);
  normalize_marks(grid.cell_fields);
}

void share_ghost_arrays(std::vector<dataset>& pieces) {
  const auto share = [&](std::vector<field> dataset::* list, count_t dataset::* tuples) {
    const auto has = [&](const dataset& piece) { return find_field(piece.*list, ghost_field); };
    if (std::none_of(pieces.begin(), pieces.end(), has)) return;
    for (dataset& piece : pieces) {
      if (!has(piece)) add_field(piece.*list, unmarked(piece.*tuples));
    }
  };
  share(&dataset::point_fields, &dataset::point_count);
  share(&dataset::cell_fields, &dataset::cell_count);
}

}  // namespace ferry::contour::detail
