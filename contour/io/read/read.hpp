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
  /// A field for which this returns false is listed without its values. If unset, all fields are
  /// read.
  std::function<bool(std::string_view name)> wanted = {};

  /// Blocks that lack this field are left out, unless all do.
  std::optional<std::string> needed = {};
};

/// Whether a field says how to read the cells, so that it is needed whatever is contoured.
inline bool is_structural_field(std::string_view name) {
  return is_ghost_field(name) || name == degrees_field;
}

struct read_options {
  field_filter fields = {};

  /// Gives the piece that a parallel file names. If unset, parallel files are refused.
  std::function<dataset(std::string_view source)> read_piece = {};

  /// Called with each part of the input that is no longer needed, so that its memory can be
  /// released.
  std::function<void(std::string_view bytes)> done_with = {};

  /// If set, this is called with the name of each piece of a parallel file in order, and the pieces
  /// are not read.
  std::function<void(std::string_view source)> list_piece = {};

  /// The file that the bytes came from, if it can be opened again.
  std::filesystem::path path = {};

  /// Which step of a VTKHDF file to read. If unset, a file with several is refused.
  std::optional<count_t> step = {};

  bool wants(std::string_view name) const {
    return !fields.wanted || is_structural_field(name) || fields.wanted(name);
  }
};

/// Reads a file, whose content tells its format. The result is checked: every count agrees and
/// every id is in range. Throws `input_error` with the file, the place and the cause.
dataset read_file(const std::filesystem::path& path, const field_filter& fields = {});

/// Like `read_file`, for a file that is not a collection. Error messages do not include `path`.
dataset read_grid(const std::filesystem::path& path, const field_filter& fields,
                  std::optional<count_t> step = {});

/// The files that a parallel file names, in order, or an empty list for any other file. Error
/// messages do not include `path`.
std::vector<std::filesystem::path> piece_files(const std::filesystem::path& path);

/// As `read_grid`, for a file in memory.
dataset read_bytes(std::string_view bytes, const read_options& options = {});

dataset read_legacy(std::string_view bytes, const read_options& options);
dataset read_xml(std::string_view bytes, const read_options& options);
dataset read_vtkhdf(std::string_view bytes, const read_options& options);

inline bool is_hdf(std::string_view bytes) { return bytes.starts_with("\x89HDF"); }

/// The time of each step of a VTKHDF file, or an empty list if it has no steps.
std::vector<double> vtkhdf_times(const std::filesystem::path& path);

/// The `type` of a VTK XML file in lower case, or an empty string for any other file. Only the
/// opening tag is parsed.
std::string xml_type_of(std::string_view bytes);

bool is_collection_type(std::string_view type);

inline bool is_parallel_type(std::string_view type) {
  return type.starts_with('p') && type != "polydata";
}

}  // namespace ferry::contour::detail
