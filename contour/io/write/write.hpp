// Writes a surface or lines in the common formats.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "io/model/mesh.hpp"
#include "io/write/output_file.hpp"

namespace ferry::contour::detail {

enum class output_format { vtp, pvtp, vtk, ply, stl, obj, png, pvd };

/// The format that a path's extension stands for, in any case.
std::optional<output_format> format_of(const std::filesystem::path& path);

inline bool holds_fields(output_format format) {
  return format <= output_format::ply || format == output_format::pvd;
}

inline bool holds_lines(output_format format) {
  return format != output_format::ply && format != output_format::stl;
}

/// Writes `surface` in any format but `pvtp`, `png` and `pvd`.
void write_mesh(output_file& file, output_format format, const mesh& surface);

void write_vtp(output_file& file, const mesh& surface);

/// A name for the normals that no field of `surface` has.
std::string normals_name(const mesh& surface);

/// The file beside `index` whose name is the index's stem and then `ending`. The name is UTF-8 and
/// has underscores for control characters and backslashes, so that an index can list it.
std::filesystem::path listed_path(const std::filesystem::path& index, std::string_view ending);

/// Writes an index of the `.vtp` files beside it, which all have the arrays of `sample`.
void write_pvtp(output_file& file, const mesh& sample, std::span<const std::string> pieces);

/// Writes an index of the files beside it that hold the steps of a series, each with its time.
void write_pvd(output_file& file, std::span<const std::pair<double, std::string>> steps);

/// `pixels` holds red, green and blue bytes, row by row from the top.
void write_png(output_file& file, int width, int height, std::span<const std::uint8_t> pixels);

}  // namespace ferry::contour::detail
