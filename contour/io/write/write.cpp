// The writers of all formats but XML. Rows are formatted on all threads and written in order.
#include "io/write/write.hpp"

#include <png.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <functional>
#include <set>
#include <utility>

#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

using row_writer = std::function<void(std::string& out, count_t row)>;

void write_rows(output_file& file, count_t rows, const row_writer& append_row) {
  constexpr count_t rows_per_task = 1 << 13;
  std::vector<std::string> parts(64);
  for (count_t first = 0; first < rows; first += rows_per_task * std::ssize(parts)) {
    for_each_task(std::ssize(parts), [&](count_t task) {
      parts[task].clear();
      const count_t begin = first + task * rows_per_task;
      for (count_t row = begin; row < std::min(rows, begin + rows_per_task); ++row) {
        append_row(parts[task], row);
      }
    });
    for (const std::string& part : parts) file.write(part);
  }
}

template <std::endian Order, class T>
void append_binary(std::string& out, T value) {
  auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
  if (Order != std::endian::native) std::reverse(bytes.begin(), bytes.end());
  out.append(bytes.data(), bytes.size());
}

template <std::endian Order>
void append_tuple(std::string& out, const column& values, count_t width, count_t row) {
  with_type(values.type(), [&]<class T>(T) {
    for (const T value : values.as<T>().subspan(row * width, width))
      append_binary<Order>(out, value);
  });
}

/// Turns names into single words of at most `longest` bytes that differ from each other and from
/// the format's own words. Escapes look like %20, which VTK's legacy reader undoes.
class word_maker {
 public:
  explicit word_maker(std::vector<std::string> reserved) : reserved_(std::move(reserved)) {}

  std::string operator()(std::string_view name) {
    constexpr std::size_t longest = 200;  // VTK's readers keep a word in 256 bytes
    const std::string lower = lower_case(name);
    bool escape_next = std::any_of(reserved_.begin(), reserved_.end(), [&](const auto& own) {
      return own.size() < 6 ? name == own : lower.starts_with(own);
    });
    std::string word;
    for (const unsigned char c : name) {
      if (word.size() >= longest && (c & 0xc0) != 0x80) break;
      if (std::exchange(escape_next, false) || c <= ' ' || c >= 0x7f || c == '%' || c == '"') {
        word += {'%', "0123456789ABCDEF"[c >> 4], "0123456789ABCDEF"[c & 15]};
      } else {
        word += static_cast<char>(c);
      }
    }
    while (!used_.insert(word).second) word += join('_', used_.size());
    return word;
  }

 private:
  std::vector<std::string> reserved_;
  std::set<std::string> used_;
};

std::span<const std::int32_t> ids_of(const line_cells& lines, count_t line) {
  const auto ends = lines.ends.as<std::int32_t>();
  const std::int32_t start = line == 0 ? 0 : ends[line - 1];
  return lines.connectivity.as<std::int32_t>().subspan(start, ends[line] - start);
}

void write_vtk(output_file& file, const mesh& surface) {
  const auto array = [&](const std::string& head, const column& values,
                         std::string_view tail = "") {
    constexpr std::array names{"signed_char", "unsigned_char", "short",        "unsigned_short",
                               "int",         "unsigned_int",  "vtktypeint64", "vtktypeuint64",
                               "float",       "double"};
    file.write(join(head, ' ', names.at(static_cast<std::size_t>(values.type())), tail, '\n'));
    const bool swap = std::endian::native != std::endian::big;
    file.write(
        decode_binary(values.address(), values.size(), values.type(), swap, values.type()).bytes());
    file.write("\n");
  };
  const auto field_block = [&](std::span<const field> fields, word_maker& word) {
    if (!fields.empty()) file.write(join("FIELD FieldData ", fields.size(), '\n'));
    for (const field& each : fields) {
      array(join(word(each.name), ' ', each.components, ' ', each.values.size() / each.components),
            each.values);
    }
  };
  file.write("# vtk DataFile Version 4.2\nferry-contour isosurface\nBINARY\nDATASET POLYDATA\n");
  array(join("POINTS ", surface.point_count()), surface.points);
  if (surface.corners().empty()) return;
  const line_cells lines = surface.lines ? polylines_of(surface) : line_cells{};
  const count_t cells = surface.lines ? lines.ends.size() : surface.triangle_count();
  file.write(surface.lines ? join("LINES ", cells, ' ', cells + lines.connectivity.size(), '\n')
                           : join("POLYGONS ", cells, ' ', 4 * cells, '\n'));
  write_rows(file, cells, [&](std::string& out, count_t row) {
    const auto ids = surface.lines ? ids_of(lines, row)
                                   : surface.triangles.as<std::int32_t>().subspan(3 * row, 3);
    append_binary<std::endian::big>(out, static_cast<std::int32_t>(ids.size()));
    for (const std::int32_t id : ids) append_binary<std::endian::big>(out, id);
  });
  file.write(join("\nPOINT_DATA ", surface.point_count(), '\n'));
  word_maker point_word({"metadata", "null_array"});
  word_maker cell_word = point_word;
  if (!surface.point_fields.empty()) {
    const field& scalars = surface.point_fields[0];
    array("SCALARS " + point_word(scalars.name), scalars.values, " 1\nLOOKUP_TABLE default");
    field_block(std::span(surface.point_fields).subspan(1), point_word);
  }
  if (surface.normals) array("NORMALS " + normals_name(surface), *surface.normals);
  if (!surface.cell_fields.empty()) file.write(join("CELL_DATA ", cells, '\n'));
  field_block(surface.lines ? lines.fields : surface.cell_fields, cell_word);
}

/// PLY has no 64-bit integers.
bool is_wide_integer(number_type type) { return !is_real(type) && size_of(type) == 8; }

std::string ply_property(number_type type, std::string_view name) {
  constexpr std::array names{"char", "uchar",  "short",  "ushort", "int",
                             "uint", "double", "double", "float",  "double"};
  return join("property ", names.at(static_cast<std::size_t>(type)), ' ', name, '\n');
}

std::string ply_properties(const std::vector<field>& fields) {
  word_maker word({"x", "y", "z", "nx", "ny", "nz", "vertex_ind", "end_header", "texcoord"});
  std::string text;
  for (const field& each : fields) {
    for (count_t k = 0; k < each.components; ++k) {
      const std::string name = each.components == 1 ? each.name : join(each.name, '_', k);
      text += ply_property(each.values.type(), word(name));
    }
  }
  return text;
}

void append_ply_fields(std::string& out, const std::vector<field>& fields, count_t row) {
  for (const field& each : fields) {
    if (!is_wide_integer(each.values.type())) {
      append_tuple<std::endian::little>(out, each.values, each.components, row);
      continue;
    }
    for (count_t k = 0; k < each.components; ++k) {
      append_binary<std::endian::little>(out, each.values[row * each.components + k]);
    }
  }
}

void write_ply(output_file& file, const mesh& surface) {
  std::string text =
      join("ply\nformat binary_little_endian 1.0\ncomment ferry-contour isosurface\n",
           "element vertex ", surface.point_count(), '\n');
  for (const char* axis : {"x", "y", "z"}) text += ply_property(surface.points.type(), axis);
  if (surface.normals) text += "property float nx\nproperty float ny\nproperty float nz\n";
  file.write(join(text, ply_properties(surface.point_fields), "element face ",
                  surface.triangle_count(), "\nproperty list uchar int vertex_indices\n",
                  ply_properties(surface.cell_fields), "end_header\n"));
  write_rows(file, surface.point_count(), [&](std::string& out, count_t row) {
    append_tuple<std::endian::little>(out, surface.points, 3, row);
    if (surface.normals) append_tuple<std::endian::little>(out, *surface.normals, 3, row);
    append_ply_fields(out, surface.point_fields, row);
  });
  write_rows(file, surface.triangle_count(), [&](std::string& out, count_t row) {
    out += '\3';
    append_tuple<std::endian::little>(out, surface.triangles, 3, row);
    append_ply_fields(out, surface.cell_fields, row);
  });
}

void write_stl(output_file& file, const mesh& surface) {
  std::string header = "ferry-contour isosurface";
  header.resize(80, ' ');
  append_binary<std::endian::little>(header, static_cast<std::uint32_t>(surface.triangle_count()));
  file.write(header);
  write_rows(file, surface.triangle_count(), [&](std::string& out, count_t row) {
    const auto append = [&](const point3& vector) {
      for (const double part : vector) append_binary<std::endian::little>(out, float(part));
    };
    append(normalized(surface.area_normal(row)));
    for (const std::int32_t id : surface.triangles.as<std::int32_t>().subspan(3 * row, 3)) {
      append(surface.point(id));
    }
    out.append(2, '\0');
  });
}

void write_obj(output_file& file, const mesh& surface) {
  const auto append_number = [](std::string& out, auto value) {
    std::array<char, 32> text{};
    out.append(text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr);
  };
  const auto write_vectors = [&](std::string_view keyword, const column& xyz) {
    write_rows(file, xyz.size() / 3, [&](std::string& out, count_t row) {
      out += keyword;
      for (count_t i = 3 * row; i < 3 * row + 3; ++i) {
        out += ' ';
        xyz.type() == number_type::float32 ? append_number(out, xyz.as<float>()[i])
                                           : append_number(out, xyz.as<double>()[i]);
      }
      out += '\n';
    });
  };
  file.write("# ferry-contour isosurface\n");
  write_vectors("v", surface.points);
  if (surface.normals) write_vectors("vn", *surface.normals);
  const line_cells lines = surface.lines ? polylines_of(surface) : line_cells{};
  write_rows(file, lines.ends.size(), [&](std::string& out, count_t row) {
    out += 'l';
    for (const count_t id : ids_of(lines, row)) append_number(out += ' ', id + 1);
    out += '\n';
  });
  write_rows(file, surface.triangle_count(), [&](std::string& out, count_t row) {
    out += 'f';
    for (const count_t id : surface.triangles.as<std::int32_t>().subspan(3 * row, 3)) {
      append_number(out += ' ', id + 1);
      if (surface.normals) append_number(out += "//", id + 1);
    }
    out += '\n';
  });
}

}  // namespace

std::optional<output_format> format_of(const std::filesystem::path& path) {
  constexpr std::array extensions{".vtp", ".pvtp", ".vtk", ".ply", ".stl", ".obj", ".png", ".pvd"};
  const std::string extension = lower_case(path.extension().string());
  const auto* found = std::find(extensions.begin(), extensions.end(), extension);
  if (found == extensions.end()) return {};
  return static_cast<output_format>(found - extensions.begin());
}

std::string normals_name(const mesh& surface) {
  std::string name = "Normals";
  while (find_field(surface.point_fields, name) != nullptr) name += '_';
  return name;
}

void write_mesh(output_file& file, output_format format, const mesh& surface) {
  if (format == output_format::vtp) write_vtp(file, surface);
  if (format == output_format::vtk) write_vtk(file, surface);
  if (format == output_format::ply) write_ply(file, surface);
  if (format == output_format::stl) write_stl(file, surface);
  if (format == output_format::obj) write_obj(file, surface);
}

void write_png(output_file& file, int width, int height, std::span<const std::uint8_t> pixels) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width;
  image.height = height;
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, nullptr) == 0) {
    fail("cannot encode the picture: ", image.message);
  }
  file.write({bytes.data(), size});
}

}  // namespace ferry::contour::detail
