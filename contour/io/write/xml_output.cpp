// Writes VTK's XML formats with pugixml.
#include <bit>
#include <pugixml.hpp>
#include <sstream>

#include "io/util/text.hpp"
#include "io/write/write.hpp"

namespace ferry::contour::detail {
namespace {

using attribute_list = std::vector<std::pair<std::string, std::string>>;

pugi::xml_node add_element(pugi::xml_node parent, const std::string& name,
                           const attribute_list& attributes = {}) {
  pugi::xml_node node = parent.append_child(name.c_str());
  for (const auto& [key, value] : attributes) {
    node.append_attribute(key.c_str()) = printable(as_utf8(value), U"\t\n\r").c_str();
  }
  return node;
}

/// Starts a file, and returns the element that is named like its `type`.
pugi::xml_node start_file(pugi::xml_document& tree, const std::string& type,
                          const attribute_list& attributes = {}) {
  const attribute_list layout{
      {"type", type},
      {"version", "1.0"},
      {"byte_order", std::endian::native == std::endian::big ? "BigEndian" : "LittleEndian"},
      {"header_type", "UInt64"}};
  return add_element(add_element(tree, "VTKFile", layout), type, attributes);
}

std::string markup_of(const pugi::xml_document& tree) {
  std::ostringstream text;
  tree.save(text, "  ");
  return text.str();
}

/// Describes arrays, and lists their bytes in the order of their offsets.
struct array_lister {
  std::string prefix;  // "P" in a parallel file, whose arrays have no bytes
  std::vector<std::string_view> blocks = {};
  std::size_t offset = 0;

  void add(pugi::xml_node parent, const std::string& name, count_t width, const column& values) {
    attribute_list all{{"type", join(name_of(values.type()))},
                       {"Name", name},
                       {"NumberOfComponents", join(width)}};
    if (prefix.empty()) all.insert(all.end(), {{"format", "appended"}, {"offset", join(offset)}});
    add_element(parent, prefix + "DataArray", all);
    blocks.push_back(values.bytes());
    offset += sizeof(std::uint64_t) + blocks.back().size();
  }

  void add_data(pugi::xml_node parent, const mesh& surface, const std::vector<field>& cell_fields) {
    attribute_list roles;
    if (!surface.point_fields.empty()) roles.emplace_back("Scalars", surface.point_fields[0].name);
    if (surface.normals) roles.emplace_back("Normals", normals_name(surface));
    const pugi::xml_node on_points = add_element(parent, prefix + "PointData", roles);
    for (const field& each : surface.point_fields) {
      add(on_points, each.name, each.components, each.values);
    }
    if (surface.normals) add(on_points, normals_name(surface), 3, *surface.normals);
    const pugi::xml_node on_cells = add_element(parent, prefix + "CellData");
    for (const field& each : cell_fields) add(on_cells, each.name, each.components, each.values);
    add(add_element(parent, prefix + "Points"), "Points", 3, surface.points);
  }
};

}  // namespace

void write_vtp(output_file& file, const mesh& surface) {
  const line_cells lines = surface.lines ? polylines_of(surface) : line_cells{};
  column triangle_ends(number_type::int32, surface.triangle_count());
  std::int32_t end = 0;
  for (std::int32_t& each : triangle_ends.as<std::int32_t>()) each = end += 3;
  const column& ends = surface.lines ? lines.ends : triangle_ends;
  const std::string kind = surface.lines ? "Lines" : "Polys";

  pugi::xml_document tree;
  const pugi::xml_node piece = add_element(
      start_file(tree, "PolyData"), "Piece",
      {{"NumberOfPoints", join(surface.point_count())}, {"NumberOf" + kind, join(ends.size())}});
  array_lister arrays{""};
  arrays.add_data(piece, surface, surface.lines ? lines.fields : surface.cell_fields);
  const pugi::xml_node cells = add_element(piece, kind);
  arrays.add(cells, "connectivity", 1, surface.lines ? lines.connectivity : surface.triangles);
  arrays.add(cells, "offsets", 1, ends);
  add_element(tree.document_element(), "AppendedData", {{"encoding", "raw"}}).text() = "\n_\n  ";

  // The raw bytes are not XML, so they are spliced in after the underscore.
  const std::string markup = markup_of(tree);
  const std::size_t splice = markup.rfind('_') + 1;
  file.write(markup.substr(0, splice));
  for (const std::string_view block : arrays.blocks) {
    const std::uint64_t size = block.size();
    file.write({reinterpret_cast<const char*>(&size), sizeof size});
    file.write(block);
  }
  file.write(markup.substr(splice));
}

std::filesystem::path listed_path(const std::filesystem::path& index, std::string_view ending) {
  std::string name = printable(as_utf8(index.stem().string()));
  std::replace(name.begin(), name.end(), '\\', '_');
  return index.parent_path() / join(name, ending);
}

void write_pvtp(output_file& file, const mesh& sample, std::span<const std::string> pieces) {
  pugi::xml_document tree;
  const pugi::xml_node all = start_file(tree, "PPolyData", {{"GhostLevel", "0"}});
  array_lister{"P"}.add_data(all, sample, sample.cell_fields);
  for (const std::string& piece : pieces) add_element(all, "Piece", {{"Source", piece}});
  file.write(markup_of(tree));
}

void write_pvd(output_file& file, std::span<const std::pair<double, std::string>> steps) {
  pugi::xml_document tree;
  const pugi::xml_node all = start_file(tree, "Collection");
  for (const auto& [time, name] : steps) {
    add_element(all, "DataSet", {{"timestep", join(time)}, {"part", "0"}, {"file", name}});
  }
  file.write(markup_of(tree));
}

}  // namespace ferry::contour::detail
