// Reads, prepares, contours and writes one grid.
#include "tool/command/single_run.hpp"

#include <cmath>

#include "io/util/errors.hpp"
#include "tool/command/run_common.hpp"
#include "tool/engine/assemble.hpp"
#include "tool/picture/picture.hpp"
#include "tool/report/printing.hpp"
#include "tool/report/stopwatch.hpp"

namespace ferry::contour::detail {
namespace {

std::string place_of(const single_run& run) {
  return run.step ? join(source_of(run.chosen), ": step ", run.step->index) : source_of(run.chosen);
}

/// Whether this step of a series has no cells, as happens when a simulation has none yet or none
/// left. Such a grid has no fields either.
bool is_idle(const single_run& run, const dataset& grid) {
  return run.step && grid.cell_count == 0;
}

void add_warnings(std::vector<std::string>& warnings, const prepared_input& input,
                  const extraction& made) {
  warn_of_skipped_cells(warnings, input, made);
  std::vector<double> empty;
  for (const level_set& part : made.level_sets) {
    if (part.corners.empty()) empty.push_back(part.iso);
  }
  if (empty.empty()) return;
  warn_of_empty_surfaces(warnings, empty, input.name, contoured_range(input), input.grid.planar);
}

/// Reads and contours the grid, which is freed before the function returns.
mesh make_surface(const single_run& run, run_record& record, domain* pictured) {
  const options& chosen = run.chosen;
  run.show("reading");
  const stopwatch reading;
  dataset grid = load(chosen, chosen.file, run.step);
  record.cells = grid.cell_count;
  record.read_seconds = reading.seconds();
  run.warnings = std::exchange(grid.warnings, {});
  if (is_idle(run, grid)) {
    run.warnings.emplace_back("it has no cells");
    mesh nothing;
    nothing.triangles = column(number_type::int32, 0);
    nothing.point_fields.push_back({chosen.field.name.value_or("isovalue"), 1, {}});
    return nothing;
  }

  run.show("preparing");
  const stopwatch preparing;
  const prepared_input input =
      within(place_of(run), [&] { return prepare(std::move(grid), chosen); });
  run.warnings.insert(run.warnings.end(), input.grid.warnings.begin(), input.grid.warnings.end());
  record.field = input.name;
  record.lines = input.grid.planar;
  if (record.isovalues.empty()) {
    record.isovalues =
        isovalues_of(chosen, chosen.levels > 0 ? contoured_range(input) : interval{});
  }
  record.adapt_seconds = preparing.seconds();

  const count_t total = std::ssize(record.isovalues) * chosen.repeat;
  extraction made =
      run_extraction(record.backend, input.grid, input.values, record.isovalues, chosen.repeat,
                     [&](count_t done) { run.show(join("contouring ", done + 1, " of ", total)); });
  record.adapt_seconds += made.adapt_seconds;
  record.contour_seconds = made.contour_seconds;
  add_warnings(run.warnings, input, made);

  const stopwatch assembling;
  if (pictured != nullptr) *pictured = domain_of(input);
  mesh surface = assemble(input, std::move(made.level_sets));
  record.write_seconds = assembling.seconds();
  return surface;
}

/// Warns if `float` moves a point by more than a thousandth of a usual triangle's side.
void warn_of_rounding(std::vector<std::string>& warnings, const mesh& surface, double area) {
  if (surface.points.type() != number_type::float64 || surface.triangle_count() == 0) return;
  double shift = 0;
  for (const double part : surface.points.as<double>()) {
    if (std::abs(part) > std::numeric_limits<float>::max()) {
      fail("the coordinate ", part, " is too large for STL's float. Write .ply, .obj or .vtp");
    }
    shift = std::max(shift, std::abs(part - static_cast<float>(part)));
  }
  const double side = std::sqrt(2 * area / static_cast<double>(surface.triangle_count()));
  if (shift <= 1e-3 * side) return;
  warnings.push_back(join("STL holds float coordinates, which moves points by up to ",
                          rounded(shift, 2), " where triangles are about ", rounded(side, 2),
                          " wide. .ply, .obj and .vtp keep the precision"));
}

}  // namespace

interval single_run::field_range() const {
  dataset grid = load(chosen, chosen.file, step);
  if (is_idle(*this, grid)) return {};
  return within(place_of(*this), [&] { return contoured_range(prepare(std::move(grid), chosen)); });
}

measures single_run::operator()(run_record& record, output_file* file, output_format format) const {
  const bool pictured = file != nullptr && format == output_format::png;
  domain grid;
  mesh surface = make_surface(*this, record, pictured ? &grid : nullptr);
  const measures total = measure(surface);
  if (file == nullptr) {
    record.write_seconds = 0;
    return total;
  }
  show("writing");
  const stopwatch writing;
  if (surface.lines && !holds_lines(format)) {
    fail(place_of(*this),
         ": its cells have two dimensions, so its contours are lines. Write those "
         "to .vtp, .vtk, .obj or .png");
  }
  if (format == output_format::stl) warn_of_rounding(warnings, surface, total.area);
  if (pictured) {
    const canvas picture = draw_picture(surface, chosen, record.backend, grid, record.isovalues,
                                        step != nullptr, warnings);
    write_png(*file, picture.width, picture.height, picture.pixels);
  } else {
    if (chosen.normals) add_normals(surface, warnings);
    write_mesh(*file, format, surface);
  }
  file->finish();
  record.write_seconds += writing.seconds();
  return total;
}

}  // namespace ferry::contour::detail
