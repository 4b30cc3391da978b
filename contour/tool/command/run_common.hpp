// What single, series and shared runs have in common.
#pragma once

#include <exception>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "io/read/collection.hpp"
#include "tool/engine/engine.hpp"
#include "tool/prepare/prepare.hpp"
#include "tool/report/report.hpp"

namespace ferry::contour::detail {

std::string source_of(const options& chosen);

/// The wavelet, or else `file` or a `step` of it, with the fields that the options ask for.
dataset load(const options& chosen, const std::string& file, const time_step* step = nullptr);

/// The isovalues that --iso lists, or that --levels spaces evenly inside `range`.
std::vector<double> isovalues_of(const options& chosen, const interval& range);

void warn_of_skipped_cells(std::vector<std::string>& warnings, const prepared_input& input,
                           const extraction& made);

void warn_of_empty_surfaces(std::vector<std::string>& warnings, const std::vector<double>& empty,
                            const std::string& field, const interval& range, bool lines);

/// Adds point normals to a surface. Lines have no normals, and get a warning instead.
void add_normals(mesh& surface, std::vector<std::string>& warnings);

/// Keeps an output from overwriting an input file, under whatever name.
class input_guard {
 public:
  explicit input_guard(const std::vector<std::filesystem::path>& files);

  /// Finds the files of an input that is not a time series.
  explicit input_guard(const options& chosen);

  /// Throws if `output` is an input file or cannot be written. Call it before the long work starts.
  void check_output(const std::filesystem::path& output) const;

 private:
  std::set<std::pair<std::uintmax_t, std::uintmax_t>> files_;  // devices and inodes
};

/// The message that the user sees for an exception.
std::string failure_text(const options& chosen, const std::exception& error);

}  // namespace ferry::contour::detail
