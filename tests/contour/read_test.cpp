// The readers, on sound files, files as people save them, and damaged ones.
#include <gtest/gtest.h>

#include <cmath>

#include "fixtures/hdf_samples.hpp"
#include "fixtures/samples.hpp"
#include "fixtures/support.hpp"
#include "io/read/collection.hpp"
#include "io/read/numbers.hpp"
#include "io/read/read.hpp"

namespace ferry::contour::detail::testing {
namespace {

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  EXPECT_NE(text.find(from), std::string::npos) << from;
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string edited(const std::string& name, std::string_view from, std::string_view to) {
  return replaced(cube_files().at(name), from, to);
}

void expect_cube(const std::string& bytes, const std::string& label) {
  SCOPED_TRACE(label);
  const mesh surface = contour_of(read_bytes(bytes), 0.25);
  EXPECT_NEAR(vector_area(surface)[2], -1, 1e-6);
  for (int axis = 0; axis < 3; ++axis) {
    EXPECT_NEAR(range_of(surface.points, axis, 3).low, axis == 2 ? 0.25 : 0, 1e-6);
    EXPECT_NEAR(range_of(surface.points, axis, 3).high, axis == 2 ? 0.25 : 1, 1e-6);
  }
}

std::string complaint_about(const std::string& bytes) {
  try {
    return read_bytes(bytes).refusal;
  } catch (const input_error& error) {
    return error.what();
  }
}

void expect_refused(const std::string& bytes, std::string_view words) {
  const std::string complaint = complaint_about(bytes);
  EXPECT_NE(complaint.find(words), std::string::npos) << "got: " << complaint << "\nnot: " << words;
}

TEST(contour_read, every_kind_of_grid_is_read) {
  for (const auto& [name, bytes] : cube_files()) expect_cube(bytes, name);
}

TEST(contour_read, every_xml_encoding_is_read) {
  for (const xml_style& style : all_xml_styles()) {
    expect_cube(cube_vtu(style), join(style.format, style.compressor, int{style.big_endian},
                                      int{style.wide_header}));
  }
}

TEST(contour_read, every_number_type_is_read) {
  for (int i = 0; i <= static_cast<int>(number_type::float64); ++i) {
    const auto type = static_cast<number_type>(i);
    const std::string label(name_of(type));
    expect_cube(cube_vtk(true, true, type), label);
    expect_cube(cube_vtk(false, false, type), label);
    expect_cube(cube_vtu({}, type), label);
    expect_cube(cube_vtu({"raw", "ZLib", true}, type), label);
  }
}

TEST(contour_read, text_files_are_read_however_they_were_saved) {
  for (const auto& [name, bytes] : cube_files()) {
    if (name.starts_with("binary")) continue;
    expect_cube(replaced(bytes, "\n", "\r\n"), name + " with CRLF");
    expect_cube(replaced(bytes, "\n", "\r"), name + " with CR");
    expect_cube(replaced(bytes, "\n", " \t\n"), name + " with trailing blanks");
    expect_cube("\xef\xbb\xbf" + bytes, name + " with a byte-order mark");
    std::string wide = "\xff\xfe";
    for (const char c : bytes) wide += {c, '\0'};
    expect_cube(wide, name + " in UTF-16");
    expect_cube("\xfe\xff" + ('\0' + wide.substr(2, wide.size() - 3)),
                name + " in big-endian UTF-16");
    expect_cube(lower_case(bytes), name + " in lower case");
    expect_cube(replaced(bytes, "\n", "\n\n"), name + " with blank lines");
  }
}

TEST(contour_read, a_binary_file_may_have_crlf_after_its_keywords) {
  expect_cube(replaced(cube_vtk(true, true), "\n", "\r\n"), "");
}

TEST(contour_read, a_legacy_title_may_be_anything_or_missing) {
  for (const char* title :
       {"\n", "\n\n", "\nASCII\n", "\nBINARY data of a cube\n", "\n# DATASET\n"}) {
    expect_cube(edited("text_2.vtk", "\ncube\n", title), title);
  }
}

TEST(contour_read, base64_may_be_wrapped_over_lines) {
  expect_cube(replaced(cube_vtu({"binary", ""}), "AAAA", "AA\r\n  AA"), "");
}

std::vector<double> parsed(std::string_view text, number_type type = number_type::float64) {
  const column values = take_numbers(text, count_words(text), type).converted(number_type::float64);
  return {values.as<double>().begin(), values.as<double>().end()};
}

TEST(contour_read, numbers_may_be_spelled_as_fortran_numpy_and_other_locales_do) {
  EXPECT_EQ(parsed("+1.5 1.0D+02 .5 2. -1E-1"), (std::vector<double>{1.5, 100, 0.5, 2, -0.1}));
  EXPECT_EQ(parsed("0,5 1,250 -2,5e1 3"), (std::vector<double>{0.5, 1.25, -25, 3}));
  EXPECT_EQ(parsed("1.000000e+01 +7 3.0", number_type::int32), (std::vector<double>{10, 7, 3}));
  for (const double value : parsed("nan -NaN inf -Infinity 1e999"))
    EXPECT_FALSE(std::isfinite(value));
}

TEST(contour_read, a_comma_that_may_group_thousands_or_part_a_list_is_refused) {
  for (const char* text : {"1,250 12,000", "1,5 2.5", "1, 2, 3", "1,2,3"}) {
    EXPECT_THROW(parsed(text), input_error) << text;
  }
  for (const char* text : {"1,000", "1.000", "2.5", "3000000000"}) {
    EXPECT_THROW(parsed(text, number_type::int32), input_error) << text;
  }
}

TEST(contour_read, long_arrays_are_decoded_in_order_by_several_threads) {
  std::vector<double> values(64 * 64 * 64);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = double(i);
  for (const xml_style& style :
       {xml_style{}, {"binary", ""}, {"raw", "LZ4", true, true, 1 << 15}}) {
    xml_builder xml(style);
    const std::string array = xml.array("f", number_type::float32, values);
    const dataset grid =
        read_bytes(xml.file("ImageData", "WholeExtent='0 63 0 63 0 63'",
                            "<Piece><PointData>" + array + "</PointData></Piece>"));
    const auto found = grid.point_fields.at(0).values.as<float>();
    EXPECT_TRUE(std::equal(found.begin(), found.end(), values.begin(), values.end()));
  }
}

TEST(contour_read, names_are_unescaped_and_cell_and_point_fields_are_kept_apart) {
  const dataset grid = read_bytes(cube_files().at("everything.vtk"));
  EXPECT_EQ(grid.point_fields.at(0).name, "the position");
  EXPECT_EQ(find_field(grid.cell_fields, "f")->values[2], 9);
  EXPECT_EQ(find_field(grid.cell_fields, "tint")->values[1], 255);
  EXPECT_EQ(read_bytes(edited("text.vtu", "\"f\"", "\"T [\xb0]&amp;\"")).point_fields.at(0).name,
            "T [\xc2\xb0]&");
}

TEST(contour_read, an_array_may_be_named_like_the_metadata_keyword) {
  const std::string bytes =
      cube_vtk(false, false) +
      "FIELD more 2\na 1 8 int\n0 0 0 0 0 0 0 0\nMETADATA 1 8 int\n0 0 0 0 0 0 0 5\n";
  EXPECT_EQ(read_bytes(bytes).point_fields.at(2).values[7], 5);
}

TEST(contour_read, surplus_ids_of_a_cell_are_dropped_with_a_warning) {
  const std::string bytes =
      edited("text_2.vtk", "CELLS 1 9\n8 0 1 2 3 4 5 6 7", "CELLS 1 11\n10 0 1 2 3 4 5 6 7 0 0");
  expect_cube(bytes, "");
  EXPECT_EQ(read_bytes(bytes).warnings.size(), 1U);
}

TEST(contour_read, a_file_cut_short_anywhere_is_refused_or_lacks_the_field) {
  std::vector<std::string> files{cube_vtk(false, true), cube_vtk(true, false), cube_vtu({}),
                                 cube_vtu({"raw", "ZLib"}), cube_vtu({"base64", ""})};
  for (const std::string& whole : files) {
    for (std::size_t size = 0; size + 2 < whole.size(); ++size) {
      const std::string part = whole.substr(0, size);
      ASSERT_TRUE(!complaint_about(part).empty() || read_bytes(part).point_fields.empty()) << part;
    }
  }
}

TEST(contour_read, damage_to_a_legacy_file_is_named_with_its_place) {
  expect_refused(edited("text_2.vtk", "6 7", "6 8"),
                 "cell 0 (hexahedron): point id 8 is out of range");
  expect_refused(edited("text_2.vtk", "6 7", "6 -1"), "point id -1 is out of range");
  expect_refused(edited("text_2.vtk", "6 7", "6 x"),
                 "line 11, CELLS: expected a number of type Int32, found \"x\"");
  expect_refused(edited("text_2.vtk", "CELLS 1 9\n8", "CELLS 1 9\n9"), "cell 0 claims 9 points");
  expect_refused(edited("text_2.vtk", "CELLS 1 9\n8", "CELLS 1 9\n7"),
                 "the cells take 8 numbers, but 9");
  expect_refused(edited("text_2.vtk", "CELL_TYPES 1\n12", "CELL_TYPES 2\n12 12"),
                 "but CELL_TYPES has 2");
  expect_refused(edited("text_2.vtk", "POINT_DATA 8", "POINT_DATA 7"),
                 "for 7 points, but the grid has 8");
  expect_refused(edited("text_2.vtk", "POINTS 8", "POINTS 7"), "for 8 points, but the grid has 7");
  expect_refused(edited("text_2.vtk", "\n12 ", "\n25 "), "it has 8 points but needs 20");
  expect_refused(edited("text_5.vtk", "\n0 8 ", "\n0 9 "), "the offsets end at 9, but there are 8");
  expect_refused(edited("text_5.vtk", "6 7", "6 4294967303"), "found \"4294967303\"");
  expect_refused(edited("rectilinear.vtk", "2 int\n0 1", "1 int\n0"), "Z_COORDINATES has 1 values");
  expect_refused(edited("text_2.vtk", "UNSTRUCTURED_GRID", "POLYDATA"),
                 "unknown keyword \"cells\"");
  expect_refused(edited("image.vtk", "DIMENSIONS", "CELL_DATA 0 SCALARS g int\nDIMENSIONS"),
                 "DIMENSIONS: it must come before");
}

TEST(contour_read, damage_to_an_xml_file_is_named_with_its_place) {
  expect_refused(edited("text.vtu", "6 7", "6 ?"),
                 "line 17, DataArray \"connectivity\": expected a number");
  expect_refused(edited("text.vtu", "6 7", "6"), "the data ends after 7 of 8 values");
  expect_refused(edited("text.vtu", "Name=\"types\"", ""),
                 "line 4, Piece: Cells has no array named types");
  expect_refused(edited("text.vtu", "</Points>", "</Pints>"), "line 14: bad XML");
  expect_refused(edited("text.vtu", "Float32", "Float16"), "found \"Float16\"");
  expect_refused(edited("pieces.vti", "3 4'><P", "8 9'><P"), "leave a gap");
  expect_refused(replaced(cube_vtu({"raw", ""}), "offset=\"0\"", "offset=\"999\""),
                 "offset 999 lies beyond");
  expect_refused(replaced(cube_vtu({"raw", "ZLib"}), "ZLib", "Zstd"), "unknown compressor");
  expect_refused(replaced(cube_vtu({"binary", ""}), "AAAAAAAA", "AAAA*AAA"), "is not base64");
  expect_refused(replaced(cube_vtu({"raw", "ZLib"}), "\x78\x01", "\x78\x02"),
                 "block 0 of 1 is not valid zlib");
  expect_refused(replaced(cube_vtu({"raw", "LZMA"}), "7zXZ", "7zXY"), "not valid LZMA");
  expect_refused(replaced(cube_vtu({"raw", "LZMA"}), "vtkLZMA", "vtkLZ4"), "not valid LZ4");
}

TEST(contour_read, counts_that_the_file_could_not_hold_are_refused) {
  expect_refused(edited("text_2.vtk", "POINTS 8", "POINTS 2000000000"), "the data ends after");
  expect_refused(edited("binary_2.vtk", "POINTS 8", "POINTS 2000000000"), "cut short");
  expect_refused(edited("text_2.vtk", "POINTS 8", "POINTS 99999999999999999999"),
                 "from 0 to 2147483647");
  expect_refused(edited("image.vtk", "2 2 2", "2000000000 2000000000 2000000000"), "limit");
  expect_refused(replaced(cube_vtu({"raw", "LZ4"}), "Points=\"8\"", "Points=\"2000000000\""),
                 "it holds 96 bytes");
  const std::string header = packed({2, 16, 0}, number_type::uint32, false);
  for (const std::vector<double>& lie : {std::vector<double>{2, 4e9, 0}, {4e9, 16, 0}}) {
    expect_refused(
        replaced(cube_vtu({"raw", "ZLib"}), header, packed(lie, number_type::uint32, false)),
        lie[0] == 2 ? "cannot unpack to 4000000000" : "cut short");
  }
}

TEST(contour_read, unsupported_cells_are_refused_by_name) {
  expect_refused(edited("text_2.vtk", "\n12 ", "\n79 "), "cell 0 (Bezier hexahedron)");
  expect_refused(edited("text.vtu", "\n12 ", "\n99 "), "cell 0 (unknown type 99)");
}

TEST(contour_read, faulty_polyhedra_are_refused) {
  expect_refused(edited("polyhedron.vtk", "4 3 0 4 7", "4 3 0 4 6"), "it is not closed");
  expect_refused(edited("polyhedron.vtk", "4 3 0 4 7", "5 3 0 4 7"), "face 5 claims 5 points");
  expect_refused(edited("polyhedron.vtk", "31 6", "31 7"), "claims 7 faces but lists 6");
  expect_refused(edited("polyhedron.vtu", ">31<", ">-1<"), "its faceoffsets entry is -1");
  expect_refused(edited("shared_faces.vtu", "5 4 3 2 1 0", "6 4 3 2 1 0"), "face_offsets");
}

TEST(contour_read, fortrans_numbers_may_run_together_and_drop_the_letter_of_an_exponent) {
  std::string_view text = "0.5771964-104-1.5+100 +1.0E+00-2.5D-01+3.-4.25 1.5-104.5 next";
  const column values = take_numbers(text, 8, number_type::float64);
  EXPECT_EQ(std::vector(values.as<double>().begin(), values.as<double>().end()),
            (std::vector<double>{0.5771964e-104, -1.5e100, 1, -0.25, 3, -4.25, 1.5, -104.5}));
  EXPECT_EQ(text, " next");
  for (const double value : parsed("-nan(ind) 1.#INF 1.#QNAN -1.#IND00"))
    EXPECT_FALSE(std::isfinite(value));
  for (const char* word : {"2024-101", "1.5-10", "1.5E+00-104"})
    EXPECT_THROW(parsed(word), input_error) << word;
  expect_refused(edited("text_2.vtk", "float\n0 0", "float\n0.000.00"),
                 "Numbers have run together");
}

void expect_cube_and_warning(const std::string& bytes, std::string_view words) {
  expect_cube(bytes, std::string(words));
  const std::vector<std::string> warnings = read_bytes(bytes).warnings;
  ASSERT_EQ(warnings.size(), 1U) << words;
  EXPECT_NE(warnings[0].find(words), std::string::npos) << warnings[0];
}

TEST(contour_read, a_long_array_gets_a_warning_and_a_short_one_an_error) {
  for (const xml_style& style : all_xml_styles()) {
    for (const int size : {7, 11}) {
      xml_builder xml(style);
      std::vector<double> values{0, 0, 0, 0};
      values.resize(size, 1);
      const std::string piece = "<Piece><PointData>" + xml.array("f", number_type::int16, values) +
                                "</PointData></Piece>";
      const std::string bytes = xml.file("ImageData", "WholeExtent='0 1 0 1 0 1'", piece);
      size == 7 ? expect_refused(bytes, "DataArray \"f\"")
                : expect_cube_and_warning(bytes, "it has 11 values, but needs 8");
    }
  }
  const std::string text = cube_vtk(false, false);
  expect_cube_and_warning(text + "5 6\nFIELD more 1\n7 1 8 int\n0 0 0 0 0 0 0 0\n",
                          "it has 10 values");
  expect_cube_and_warning(
      text + "FIELD more 2\na 1 9 int 0 0 0 0 0 0 0 0 0\n7 1 8 int 0 0 0 0 0 0 0 0",
      "it has 9 values");
  expect_refused(text + "SCALARS a float\n0 0 0 0 0\nSCALARS b float\n0 0 0 0 0 0 0 0\n",
                 "found \"SCALARS\"");
  const auto binary = [](int size) {
    return join(cube_vtk(true, false), "SCALARS a char\nLOOKUP_TABLE default\n",
                std::string(size, '\1'), "\nSCALARS b char\nLOOKUP_TABLE default\n",
                std::string(8, '\1'));
  };
  expect_cube_and_warning(binary(10), "longer than it declares");
  expect_refused(binary(4), "fewer values than it declares");
}

TEST(contour_read, text_may_follow_the_data_but_not_stand_between_sections) {
  for (const std::string& bytes :
       {cube_vtk(false, false), cube_vtk(true, true), cube_vtu({}), cube_vtu({"raw", "ZLib"})}) {
    expect_cube_and_warning(bytes + "\nEND of run </ 3\n", "ignored what follows the data");
  }
  expect_refused(edited("text_2.vtk", "POINT_DATA", "PONT_DATA"), "unknown keyword \"pont_data\"");
  expect_cube(replaced(cube_vtu({"base64", ""}), "\"appended\"", "\"append\""), "");
}

TEST(contour_read, every_kind_of_vtkhdf_grid_is_read) {
  for (const auto& [name, recipe] : cube_recipes()) {
    if (name != "steps") expect_cube(hdf_file_of(recipe), name);
  }
}

TEST(contour_read, vtkhdf_steps_may_share_cells_while_their_points_move) {
  // Steps 0 and 1 share a tetrahedron, and steps 2 and 3 one with its points the other way round.
  std::string points = "Points 16x3";
  for (int step = 0; step < 4; ++step) points += join(" 0 0 0 1 0 0 0 1 0 0 0 ", step + 1);
  const std::string start =
      "VTKHDF\n@Type UnstructuredGrid\nNumberOfPoints 4 4 4 4 4\nNumberOfCells 4 1 1 1 1\n"
      "NumberOfConnectivityIds 4 4 4 4 4\nSteps@NSteps 4\n" +
      points + '\n';
  const std::string twice =
      start +
      "Types 2 10 10\nOffsets 4 0 4 0 4\nConnectivity 8 0 1 2 3 3 2 1 0\n"
      "Steps/PartOffsets 4 0 1 2 3\nSteps/PointOffsets 4 0 4 8 12\nSteps/CellOffsets 4 0 0 1 1\n"
      "Steps/ConnectivityIdOffsets 4 0 0 4 4\n";
  const std::string once = start + "Types 1 10\nOffsets 2 0 4\nConnectivity 4 0 1 2 3\n";
  for (count_t step = 0; step < 4; ++step) {
    for (const std::string& recipe : {twice, once}) {
      const dataset grid = read_bytes(hdf_file_of(recipe), {.step = step});
      EXPECT_EQ(grid.position(3)[2], step + 1);
      EXPECT_EQ(grid.cell_ids(0)[0], recipe == twice && step >= 2 ? 3 : 0);
    }
  }
}

TEST(contour_read, surplus_ids_in_a_vtkhdf_file_get_a_warning) {
  const dataset grid = read_bytes(hdf_file_of(
      replaced(cube_recipes().at("voxel"), "1 8\nOffsets 2 0 8\nConnectivity 8 0 1 2 3 4 5 6 7",
               "1 9\nOffsets 2 0 8\nConnectivity 9 0 1 2 3 4 5 6 7 99")));
  EXPECT_EQ(grid.connectivity.size(), 8);
  EXPECT_EQ(grid.warnings.size(), 1U);
}

TEST(contour_read, a_flat_axis_may_have_no_coordinate) {
  std::vector<std::string> files{
      "# vtk DataFile Version 3.0\nt\nASCII\nDATASET RECTILINEAR_GRID\nDIMENSIONS 3 2 1\n"
      "X_COORDINATES 3 float\n0 1 2\nY_COORDINATES 2 float\n0 5\nZ_COORDINATES 0 float\n",
      hdf_file_of("VTKHDF\n@Type RectilinearGrid\n@Dimensions 3 2 1\nXCoordinates 3 0 1 "
                  "2\nYCoordinates 2 0 5\n")};
  for (const xml_style& style : all_xml_styles()) {
    xml_builder xml(style);
    std::string pieces;
    for (const double x : {0, 1}) {
      pieces += join("<Piece Extent='", x, ' ', x + 1, " 0 1 0 0'><Coordinates>",
                     xml.array("x", number_type::float32, {x, x + 1}),
                     xml.array("y", number_type::float32, {0, 5}),
                     xml.array("z", number_type::float32, {}), "</Coordinates></Piece>");
    }
    files.push_back(xml.file("RectilinearGrid", "", pieces));
  }
  for (const std::string& bytes : files)
    EXPECT_EQ(read_bytes(bytes).position(5), (point3{2, 5, 0}));
}

TEST(contour_read, damage_to_a_vtkhdf_file_is_named) {
  const auto refused = [](const char* name, const char* from, const char* to, const char* words) {
    expect_refused(hdf_file_of(replaced(cube_recipes().at(name), from, to)), words);
  };
  refused("voxel", "Types", "Kinds", "\"/VTKHDF/Types\" is missing");
  refused("voxel", "6 7", "6 8", "point id 8 is out of range");
  refused("voxel", "f 8", "f 7", "\"/VTKHDF/PointData/f\": it has 7 rows, but needs 8");
  refused("voxel", "Offsets 2 0 8", "Offsets 2 0 9", "the offsets end at 9");
  refused("voxel", "NumberOfCells 1 1", "NumberOfCells 1 -1", "whole numbers from 0 up");
  refused("voxel", "UnstructuredGrid", "HyperTreeGrid", "\"HyperTreeGrid\" are not supported");
  refused("voxel", "1 8\nOffsets 2 0 8\nConnectivity 8",
          "1 2000000000\nOffsets 2 0 8\nConnectivity 2000000000", "which the file cannot hold");
  refused("voxel", "f 8", "f 9", "never written");
  refused("polyhedron", "3 4 5\nP", "3 4 6\nP", "names face 6");
  refused("image", "f 2x2x2", "f 2x4", "does not have the grid's shape");
  expect_refused(hdf_file_of(cube_recipes().at("voxel")).substr(0, 2000), "HDF5 cannot read it");
}

TEST(contour_read, deep_nesting_does_no_harm) {
  std::string nest;
  for (const char* tag : {"<a>", "</a>"}) {
    for (int depth = 0; depth < 100000; ++depth) nest += tag;
  }
  expect_cube(edited("text.vtu", "<Points>", nest + "<Points>"), "");
}

TEST(contour_read, other_files_are_told_from_vtk_files) {
  expect_refused("", "empty");
  expect_refused("solid cube\n\x1b[2J",
                 "not a VTK file: it starts with \"solid cube\\x0a\\x1b[2J\"");
  expect_refused("<html/>", "the root element is \"html\"");
}

}  // namespace
}  // namespace ferry::contour::detail::testing
