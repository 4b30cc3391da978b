// Reads the grids, partitions, blocks and time steps of a VTKHDF file.
#include <cmath>
#include <map>
#include <numeric>

#include "io/join/blocks.hpp"
#include "io/join/ghosts.hpp"
#include "io/join/pieces.hpp"
#include "io/model/cell_lists.hpp"
#include "io/model/cells.hpp"
#include "io/read/collection.hpp"
#include "io/read/hdf_file.hpp"
#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

count_t step_count(const hdf_object& group) {
  if (!group.has("Steps")) return 0;
  const hdf_object steps = group["Steps"];
  const std::vector<double> stated = steps.numbers("NSteps");
  const double count = stated.empty() ? static_cast<double>(steps["Values"].rows()) : stated[0];
  if (!(count >= 0 && count <= max_members)) {
    fail("NSteps must be from 0 to ", max_members, ", but is ", count);
  }
  return static_cast<count_t>(count);
}

count_t row_width(const hdf_object& array) {
  const std::vector<count_t> shape = array.shape();
  return std::accumulate(shape.begin() + 1, shape.end(), count_t{1}, std::multiplies{});
}

/// Reads the grid in one group. The partitions of all steps follow each other in the same arrays.
class hdf_grid_reader {
 public:
  hdf_grid_reader(const hdf_object& group, const read_options& options)
      : group_(group), options_(options), steps_(step_count(group)) {
    if (steps_ > 1 && !options.step) {
      fail("it has ", steps_, " time steps, where a single grid is expected");
    }
    step_ = steps_ > 1 ? *options.step : 0;
  }

  dataset read(const std::string& type) {
    if (type == "UnstructuredGrid" || type == "PolyData") return read_parts(type == "PolyData");
    if (type == "ImageData") return read_structured(grid_kind::image);
    if (type == "RectilinearGrid") return read_structured(grid_kind::rectilinear);
    if (type == "StructuredGrid") return read_structured(grid_kind::curvilinear);
    fail("VTKHDF files of type ", in_quotes(type), " are not supported");
  }

 private:
  /// Where the next partition starts in a list of cells or faces.
  struct cursor {
    count_t offset = 0;
    count_t value = 0;
  };

  /// The entries of all steps up to this one in an array under Steps, or none if it is missing.
  std::vector<count_t> starts(const std::string& name, count_t place_in_row = 0) const {
    if (steps_ == 0 || !group_.has("Steps/" + name)) return {};
    const hdf_object array = group_["Steps/" + name];
    if (array.is_unwritten()) return std::vector<count_t>(step_ + 1);
    return array.entries(0, step_ + 1, place_in_row);
  }

  /// The step's entry in one of the arrays under Steps.
  count_t start(const std::string& name, count_t otherwise = 0, count_t place_in_row = 0) const {
    const std::vector<count_t> all = starts(name, place_in_row);
    return all.empty() ? otherwise : all.back();
  }

  count_t size(const std::string& name, count_t part) const {
    const count_t count = group_[name].entries(part, 1)[0];
    if (count > max_count) fail(name, " is ", count, ", more than the limit of ", max_count);
    return count;
  }

  /// The sum of the sizes in `name` of the partitions that `counted` marks.
  count_t size_of_parts(const std::string& name, const std::vector<bool>& counted) const {
    const std::vector<count_t> sizes = group_[name].entries(0, std::ssize(counted));
    count_t sum = 0;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (counted[i] && (sum += sizes[i]) > count_t{1} << 52) fail(name, " adds up to too much");
    }
    return sum;
  }

  /// Finds the partitions of each step up to this one.
  void find_parts() {
    const count_t all = group_["NumberOfPoints"].rows();
    const std::vector<count_t> counts = starts("NumberOfParts");
    const std::vector<count_t> firsts = starts("PartOffsets");
    for (count_t step = 0, next = 0; step <= step_; ++step) {
      const count_t usual = steps_ > 0 && all >= steps_ ? all / steps_ : all;
      const count_t count = counts.empty() ? usual : counts[step];
      const count_t first = !firsts.empty() ? firsts[step] : next + count <= all ? next : 0;
      next = first + count;
      parts_.emplace_back(first, next);
    }
    const auto [first, end] = parts_.back();
    if (end - first > max_members) fail("more than the limit of ", max_members, " partitions");
    group_["NumberOfPoints"].read(0, end);  // throws unless the file has that many
  }

  /// Marks the partitions whose cells come before this step's in the arrays of `folder`. Steps with
  /// the same CellOffsets share their cells, even if each has its own partitions for moving points.
  std::vector<bool> stored_before(const std::string& folder, count_t topology) const {
    const hdf_object sizes = group_[folder + "NumberOfCells"];
    const std::vector<count_t> cells = sizes.entries(0, sizes.rows());
    const std::vector<count_t> offsets = starts("CellOffsets", topology);
    std::vector<bool> stored(parts_.back().first, true);
    if (offsets.empty()) {
      const count_t needed = size_of_parts(folder + "NumberOfCells", stored) + std::ssize(stored);
      const bool once =
          !group_.has(folder + "Offsets") || group_[folder + "Offsets"].rows() <= needed;
      return once ? std::vector<bool>() : stored;
    }
    std::map<count_t, count_t> owners;  // from an offset to the first partition that has its cells
    for (count_t step = 0; step < step_; ++step) {
      const auto [first, end] = parts_[step];
      for (count_t part = first; part < std::min<count_t>(end, std::ssize(cells)); ++part) {
        if (cells[part] > 0) owners.emplace(offsets[step], first);
      }
      const auto owner = owners.find(offsets[step]);
      if (owner == owners.end() || owner->second == first) continue;
      for (count_t part = first; part < std::min<count_t>(end, std::ssize(stored)); ++part)
        stored[part] = false;
    }
    if (const auto owner = owners.find(offsets[step_]); owner != owners.end()) {
      stored.resize(owner->second, true);
    }
    return stored;
  }

  column rows(const std::string& name, count_t first, count_t count, count_t width,
              std::optional<number_type> wanted = {}) const {
    const hdf_object array = group_[name];
    if (count > 0 && row_width(array) != width) {
      fail(in_quotes(array.place()), " has rows of ", row_width(array), " values, not of ", width);
    }
    return array.read(first, count, wanted);
  }

  number_lists lists(const std::string& offsets, const std::string& values, count_t count,
                     count_t value_count, cursor& at) {
    number_lists result;
    if (count > 0) {
      result = {rows(offsets, at.offset, count + 1, 1, number_type::int32),
                rows(values, at.value, value_count, 1, number_type::int32)};
      const auto ends = result.offsets.as<std::int32_t>();
      const count_t used = std::min<count_t>(ends.back(), value_count);
      within(offsets, [&] { check_offsets(ends, used); });
      result.values.truncate(used);
      if (used < value_count)
        warnings_.push_back(surplus_text(in_quotes(values), value_count, used));
    }
    at = {at.offset + count + 1, at.value + value_count};
    return result;
  }

  /// Reads the arrays under `section`. `place(array, name)` gives a field's first row, its number
  /// of rows and its components.
  void read_fields(const std::string& section, std::vector<field>& fields,
                   const auto& place) const {
    if (!group_.has(section)) return;
    const hdf_object all = group_[section];
    for (const std::string& name : all.members()) {
      const hdf_object array = all[name];
      const std::optional<number_type> type = array.type();
      if (!type) continue;
      const auto [first, count, width] = place(array, join(section, "Offsets/", name));
      if (width < 1 || width > max_components) {
        fail(in_quotes(array.place()), " has ", width, " components, not 1 to ", max_components);
      }
      add_field(fields, {name, width, column(*type, 0)});
      if (options_.wants(fields.back().name)) fields.back().values = array.read(first, count);
    }
  }

  void read_polyhedra(dataset& grid, count_t part) {
    // VTK's writer leaves partitions without polyhedra out of these arrays.
    const bool aligned = group_.has("NumberOfFaces") &&
                         group_["NumberOfFaces"].rows() == group_["NumberOfCells"].rows();
    const bool any = grid.types.bytes().find(char{cell_type::polyhedron}) != std::string_view::npos;
    if (!any && !aligned) return;
    if (!face_part_) {
      if (!aligned && start("PartOffsets") > 0) fail("NumberOfFaces lacks some partitions");
      face_part_ = aligned ? part : 0;
      const std::vector<bool> before = aligned ? stored_before("", 0) : std::vector<bool>();
      const count_t lists = std::count(before.begin(), before.end(), true);
      faces_ = {size_of_parts("NumberOfFaces", before) + lists,
                size_of_parts("NumberOfFaceConnectivityIds", before)};
      uses_ = {size_of_parts("NumberOfCells", before) + lists,
               size_of_parts("NumberOfPolyhedronToFaceIds", before)};
    }
    const count_t own = (*face_part_)++;
    if (!any) {
      faces_.offset += size("NumberOfFaces", own) + 1;
      uses_.offset += grid.cell_count + 1;
      return;
    }
    const number_lists faces = lists("FaceOffsets", "FaceConnectivity", size("NumberOfFaces", own),
                                     size("NumberOfFaceConnectivityIds", own), faces_);
    const number_lists uses = lists("PolyhedronOffsets", "PolyhedronToFaces", grid.cell_count,
                                    size("NumberOfPolyhedronToFaceIds", own), uses_);
    set_shared_faces(grid, uses, faces);
  }

  dataset read_parts(bool poly) {
    find_parts();
    const count_t first_part = parts_.back().first;
    const count_t parts = parts_.back().second - first_part;
    const std::vector<std::string> folders =
        poly ? std::vector<std::string>{"Vertices/", "Lines/", "Polygons/", "Strips/"}
             : std::vector<std::string>{""};
    std::array<cursor, 4> at;
    count_t first_cell = 0;
    for (count_t k = 0; k < std::ssize(folders); ++k) {
      const std::string& in = folders[k];
      if (poly && !group_.has(in + "NumberOfCells")) continue;
      const std::vector<bool> before = stored_before(in, k);
      const count_t cells = start("CellOffsets", size_of_parts(in + "NumberOfCells", before), k);
      at[k] = {
          cells + std::count(before.begin(), before.end(), true),
          start("ConnectivityIdOffsets", size_of_parts(in + "NumberOfConnectivityIds", before), k)};
      first_cell += cells;
    }
    // Without offsets, the points follow those of the earlier partitions, or are stored once.
    const count_t earlier = size_of_parts("NumberOfPoints", std::vector<bool>(first_part, true));
    const count_t first_point =
        start("PointOffsets", first_part > 0 && earlier < group_["Points"].rows() ? earlier : 0);
    count_t points_before = 0;
    count_t cells_before = 0;
    std::vector<dataset> pieces;
    for (count_t part = first_part; part < first_part + parts; ++part) {
      dataset& grid = pieces.emplace_back();
      grid.point_count = size("NumberOfPoints", part);
      grid.points = rows("Points", first_point + points_before, grid.point_count, 3);
      std::array<number_lists, 4> cells;
      for (std::size_t k = 0; k < folders.size(); ++k) {
        const std::string& in = folders[k];
        if (poly && !group_.has(in + "NumberOfCells")) continue;
        cells[k] = lists(in + "Offsets", in + "Connectivity", size(in + "NumberOfCells", part),
                         size(in + "NumberOfConnectivityIds", part), at[k]);
      }
      if (poly) {
        set_poly_cells(grid, cells);
      } else {
        grid.cell_count = cells[0].size();
        grid.offsets = std::move(cells[0].offsets);
        grid.connectivity = std::move(cells[0].values);
        grid.types =
            rows("Types", first_cell + cells_before, grid.cell_count, 1, number_type::uint8);
        read_polyhedra(grid, part);
      }
      within(join("partition ", part - first_part), [&] { check_cells(grid); });
      const auto placed = [&](count_t first, count_t before, count_t count) {
        return [&, first, before, count](const hdf_object& array, const std::string& offsets) {
          if (steps_ == 0 && part + 1 == parts && array.rows() > before + count) {
            grid.warnings.push_back(
                surplus_text(in_quotes(array.place()), array.rows(), before + count));
          }
          return triple{start(offsets, first) + before, count, row_width(array)};
        };
      };
      read_fields("PointData", grid.point_fields,
                  placed(first_point, points_before, grid.point_count));
      read_fields("CellData", grid.cell_fields, placed(first_cell, cells_before, grid.cell_count));
      normalize_ghosts(grid);
      points_before += grid.point_count;
      cells_before += grid.cell_count;
    }
    dataset whole = merge_pieces(grid_kind::unstructured, std::move(pieces));
    whole.warnings.insert(whole.warnings.end(), warnings_.begin(), warnings_.end());
    return whole;
  }

  void read_reals(const char* name, std::span<double> out) const {
    const std::vector<double> values = group_.numbers(name);
    if (values.empty()) return;
    if (values.size() != out.size()) {
      fail(name, " must have ", out.size(), " numbers, but has ", values.size());
    }
    std::copy(values.begin(), values.end(), out.begin());
  }

  void read_extent(dataset& grid) const {
    std::array<double, 3> dimensions{NAN, NAN, NAN};
    read_reals("Dimensions", dimensions);
    std::array<double, 6> stated{0, dimensions[0] - 1, 0, dimensions[1] - 1, 0, dimensions[2] - 1};
    read_reals("WholeExtent", stated);
    std::array<count_t, 6> extent{};
    for (std::size_t k = 0; k < extent.size(); ++k) {
      if (!(std::abs(stated[k]) <= max_count)) fail("it needs a valid WholeExtent or Dimensions");
      extent[k] = static_cast<count_t>(stated[k]);
    }
    grid.set_extent(extent);
  }

  /// The first row, the number of rows and the components of a structured grid's array. Its axes
  /// are the step if it has one, z, y, x, and the component if there are several.
  triple structured_place(const hdf_object& array, const std::string& offsets,
                          const triple& sizes) const {
    const auto long_axes = [](std::span<const count_t> axes) {
      std::vector<count_t> kept(axes.begin(), axes.end());
      std::erase(kept, 1);
      return kept;
    };
    const std::vector<count_t> expected = long_axes(triple{sizes[2], sizes[1], sizes[0]});
    const std::vector<count_t> shape = array.shape();
    for (const std::size_t timed : {steps_ > 0 ? 1 : 0, 0}) {
      std::vector<count_t> found = long_axes(std::span(shape).subspan(timed));
      const count_t width = found.size() == expected.size() + 1 ? found.back() : 1;
      if (width != 1) found.pop_back();
      if (found != expected) continue;
      return timed == 1 ? triple{start(offsets, shape[0] == 1 ? 0 : step_), 1, width}
                        : triple{0, shape[0], width};
    }
    fail(in_quotes(array.place()), " does not have the grid's shape of ", sizes[2], " x ", sizes[1],
         " x ", sizes[0]);
  }

  dataset read_structured(grid_kind kind) const {
    dataset grid;
    grid.kind = kind;
    read_extent(grid);
    if (grid.point_count == 0) return grid;
    if (kind == grid_kind::image) {
      read_reals("Origin", grid.origin);
      read_reals("Spacing", grid.spacing);
      read_reals("Direction", grid.direction);
    } else if (kind == grid_kind::rectilinear) {
      for (int axis = 0; axis < 3; ++axis) {
        const std::string name = join("XYZ"[axis], "Coordinates");
        if (grid.dimensions[axis] == 1 && (!group_.has(name) || group_[name].rows() == 0)) continue;
        grid.axes[axis] = rows(name, start(name + "Offsets"), grid.dimensions[axis], 1);
      }
      grid.fill_flat_axes();
    } else {
      const hdf_object points = group_["Points"];
      const auto [first, count, width] = structured_place(points, "PointOffsets", grid.dimensions);
      if (width != 3) fail("points must have 3 components");
      grid.points = points.read(first, count);
    }
    const auto shaped = [&](const triple& sizes) {
      return [this, sizes](const hdf_object& array, const std::string& offsets) {
        return structured_place(array, offsets, sizes);
      };
    };
    read_fields("PointData", grid.point_fields, shaped(grid.dimensions));
    read_fields("CellData", grid.cell_fields, shaped(grid.cell_dimensions()));
    normalize_ghosts(grid);
    return grid;
  }

  const hdf_object& group_;
  const read_options& options_;
  count_t steps_;
  count_t step_ = 0;
  std::vector<std::pair<count_t, count_t>> parts_;  // each step's first partition, and its end
  std::vector<std::string> warnings_;
  std::optional<count_t> face_part_;
  cursor faces_;
  cursor uses_;
};

hdf_object top_group(const hdf_file& file) {
  const hdf_object root = file.root();
  if (!root.has("VTKHDF"))
    fail("this is an HDF5 file, but not VTKHDF: it has no group of that name");
  return root["VTKHDF"];
}

/// Calls `visit(group, type)` with the file's grid, or with each of its blocks.
void for_each_grid(const hdf_file& file, const auto& visit) {
  const hdf_object top = top_group(file);
  if (const auto version = top.numbers("Version"); !version.empty() && version[0] > 2) {
    fail("VTKHDF version ", version[0], " is not supported");
  }
  std::string type = top.text("Type");
  // Version 1 of VTKHDF has no Type attribute.
  if (type.empty()) type = top.has("NumberOfPoints") ? "UnstructuredGrid" : "ImageData";
  if (type != "MultiBlockDataSet" && type != "PartitionedDataSetCollection")
    return visit(top, type);
  for (const std::string& name : top.members()) {
    const hdf_object member = top[name];
    if (name == "Assembly" || !member.is_group() || member.text("Type").empty()) continue;
    within("block " + in_quotes(name), [&] { visit(member, member.text("Type")); });
  }
}

}  // namespace

dataset read_vtkhdf(std::string_view bytes, const read_options& options) {
  std::vector<block> blocks;
  for_each_grid(
      hdf_file(options.path, bytes), [&](const hdf_object& group, const std::string& type) {
        blocks.push_back(
            {"block " + in_quotes(group.place()), hdf_grid_reader(group, options).read(type)});
      });
  if (blocks.size() == 1) return std::move(blocks[0].grid);
  return join_blocks(std::move(blocks), options.fields.needed);
}

std::vector<double> vtkhdf_times(const std::filesystem::path& path) {
  std::vector<double> times;
  for_each_grid(hdf_file(path, {}), [&](const hdf_object& group, const std::string&) {
    const count_t count = step_count(group);
    if (count <= std::ssize(times)) return;
    times.resize(count);
    std::iota(times.begin(), times.end(), 0);
    if (!group.has("Steps/Values")) return;
    const column values = group["Steps/Values"].read(0, count);
    for (count_t i = 0; i < count; ++i) {
      times[i] = i < values.size() ? values[i] : NAN;
      if (!std::isfinite(times[i])) fail("the time of step ", i, " is not a finite number");
    }
  });
  return times;
}

}  // namespace ferry::contour::detail
