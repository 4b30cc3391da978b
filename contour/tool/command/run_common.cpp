// Loads the input, chooses the isovalues, and words the warnings and failures of a run.
#include "tool/command/run_common.hpp"

#include <sys/stat.h>

#include <cmath>
#include <new>

#include "io/read/read.hpp"
#include "io/util/errors.hpp"
#include "io/write/output_file.hpp"
#include "tool/prepare/wavelet.hpp"
#include "tool/report/printing.hpp"

namespace ferry::contour::detail {

std::string source_of(const options& chosen) {
  return chosen.wavelet > 0 ? join("wavelet ", chosen.wavelet) : chosen.file;
}

dataset load(const options& chosen, const std::string& file, const time_step* step) {
  if (chosen.wavelet > 0) return make_wavelet(chosen.wavelet);
  field_filter fields;
  if (!chosen.info) fields.needed = chosen.field.name;
  if (fields.needed && !chosen.carry_all) {
    fields.wanted = [&](std::string_view name) {
      return name == *chosen.field.name ||
             std::count(chosen.carry.begin(), chosen.carry.end(), name) > 0;
    };
  }
  return step != nullptr ? read_step(file, *step, fields) : read_file(file, fields);
}

std::vector<double> isovalues_of(const options& chosen, const interval& range) {
  if (chosen.levels == 0) return chosen.isovalues;
  if (!(range.low < range.high)) return {range.empty() ? 0 : range.low};
  // The ends of the range are left out, as the surfaces there are empty or single points.
  std::vector<double> levels;
  for (int k = 1; k <= chosen.levels; ++k)
    levels.push_back(std::lerp(range.low, range.high, k / (chosen.levels + 1.0)));
  return levels;
}

void warn_of_skipped_cells(std::vector<std::string>& warnings, const prepared_input& input,
                           const extraction& made) {
  if (made.flat_cells > 0) {
    warnings.push_back(join("skipped ", counted(made.flat_cells, "cell"), " below ",
                            input.grid.planar ? "two" : "three", " dimensions"));
  }
  if (made.non_finite_cells > 0) {
    warnings.push_back(
        join("skipped ", counted(made.non_finite_cells, input.parents.empty() ? "cell" : "subcell"),
             " with a NaN or an infinity", input.has_hidden_points ? " or a hidden point" : ""));
  }
}

void warn_of_empty_surfaces(std::vector<std::string>& warnings, const std::vector<double>& empty,
                            const std::string& field, const interval& range, bool lines) {
  std::string list;
  for (const double iso : empty) list += join(list.empty() ? "" : ", ", iso);
  if (list.empty()) return;
  warnings.push_back(join(
      lines ? "the contour at " : "the surface at ", list, " is empty. ", in_quotes(field),
      range.empty() ? " has no cell with finite values" : " ranges from " + range_text(range)));
}

void add_normals(mesh& surface, std::vector<std::string>& warnings) {
  if (surface.lines) {
    warnings.emplace_back("lines have no normals, so --normals does nothing");
  } else {
    surface.normals = point_normals(surface);
  }
}

input_guard::input_guard(const std::vector<std::filesystem::path>& files) {
  for (const std::filesystem::path& file : files) {
    struct stat status{};
    if (stat(file.c_str(), &status) == 0) files_.emplace(status.st_dev, status.st_ino);
  }
}

input_guard::input_guard(const options& chosen) {
  std::vector<std::filesystem::path> files;
  add_input_files(files, chosen.file);
  *this = input_guard(files);
}

void input_guard::check_output(const std::filesystem::path& output) const {
  struct stat status{};
  if (stat(output.c_str(), &status) == 0 && files_.contains({status.st_dev, status.st_ino})) {
    fail(output.string(),
         ": this is the input file, or a part of the input. Choose another name for the output");
  }
  const output_file trial(output);
}

std::string failure_text(const options& chosen, const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    return source_of(chosen) + ": out of memory";
  }
  std::string text = error.what();
  if (text.starts_with("ferry: ")) text.erase(0, text.find(' ') + 1);
  return text;
}

}  // namespace ferry::contour::detail
