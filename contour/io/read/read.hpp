// Reads VTK's legacy, XML and HDF files.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "io/model/dataset.hpp"

namespace ferry::contour::detail {

struct field_filter {
  /// Fields that this refuses are listed without their values. If unset, all are read.
  std::function<bool(std::string_view name)> wanted = {};

  /// Blocks that lack this field are left out, unless all do.
  std::optional<std::string> needed = {};
};

/// Whether a field says how to read the cells, so that it is needed whatever is contoured.
inline bool shapes_cells(std::string_view name) {
  return is_ghost_field(name) || name == degrees_field;
}

struct read_options {
  field_filter fields = {};

  /// Gives the piece that a parallel file names. If unset, parallel files are refused.
  std::function<dataset(std::string_view source)> read_piece = {};

  /// Told of input that is not needed again.
  std::function<void(std::string_view bytes)> done_with = {};

  /// If set, a parallel file's pieces are named to this in order, and not read.
  std::function<void(std::string_view source)> list_piece = {};

  /// The file that the bytes came from, if it can be opened again.
  std::filesystem::path path = {};

  /// Which step of a VTKHDF file to read. If unset, a file with several is refused.
  std::optional<count_t> step = {};

  bool wants(std::string_view name) const {
    return !fields.wanted || shapes_cells(name) || fields.wanted(name);
  }
};

/// Reads a file, whose content tells its format. The result is checked: every count agrees and
/// every id is in range. Throws `input_error` with the file, the place and the cause.
dataset read_file(const std::filesystem::path& path, const field_filter& fields = {});

/// As `read_file`, for one that is no collection. A complaint does not name it.
dataset read_grid(const std::filesystem::path& path, const field_filter& fields,
                  std::optional<count_t> step = {});

/// The files that a parallel file names, in order. None for any other file. A complaint does not
/// name `path`.
std::vector<std::filesystem::path> piece_files(const std::filesystem::path& path);

/// As `read_grid`, for a file in memory.
dataset read_bytes(std::string_view bytes, const read_options& options = {});

dataset read_legacy(std::string_view bytes, const read_options& options);
dataset read_xml(std::string_view bytes, const read_options& options);
dataset read_vtkhdf(std::string_view bytes, const read_options& options);

inline bool is_hdf(std::string_view bytes) { return bytes.starts_with("\x89HDF"); }

/// The time of each step of a VTKHDF file. None if it has no steps.
std::vector<double> vtkhdf_times(const std::filesystem::path& path);

/// The `type` of a VTK XML file in lower case, without parsing more than that. Else nothing.
std::string xml_type_of(std::string_view bytes);

inline bool is_parallel_type(std::string_view type) {
  return type.starts_with('p') && type != "polydata";
}

}  // namespace ferry::contour::detail
