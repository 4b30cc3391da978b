// The steps that a run on one grid and a run on shared pieces have in common.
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

/// Those of --iso, or of --levels inside `range`.
std::vector<double> isovalues_of(const options& chosen, const interval& range);

void warn_of_skipped_cells(std::vector<std::string>& warnings, const problem& input,
                           const extraction& made);

void warn_of_empty_surfaces(std::vector<std::string>& warnings, const std::vector<double>& empty,
                            const std::string& field, const interval& range, bool lines);

/// Lines have none, and get a warning.
void add_normals(mesh& surface, std::vector<std::string>& warnings);

/// Knows the files of the input, by whatever name.
class input_guard {
 public:
  explicit input_guard(const std::vector<std::filesystem::path>& files);

  /// For an input that is no series.
  explicit input_guard(const options& chosen);

  /// Tries an output's place before the long work starts.
  void check_output(const std::filesystem::path& output) const;

 private:
  std::set<std::pair<std::uintmax_t, std::uintmax_t>> files_;  // devices and inodes
};

/// What the user is told of an exception.
std::string failure_text(const options& chosen, const std::exception& error);

}  // namespace ferry::contour::detail
