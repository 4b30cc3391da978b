// The whole command, from its arguments to its files and messages.
#include <sys/resource.h>

#include <atomic>
#include <csignal>

#include "../support/openmp_leaks.hpp"
#include "fixtures/command.hpp"
#include "io/util/signals.hpp"
#include "io/write/output_file.hpp"
#include "tool/report/progress.hpp"

namespace ferry::contour::detail::testing {
namespace {

TEST_F(contour_command, json_is_one_object_with_the_counts_and_times) {
  ASSERT_EQ(command("text.vtu --iso 0.25 --json --backend cpu --repeat 3"), 0) << err;
  EXPECT_TRUE(
      out.starts_with(R"({ "triangles": 2, "points": 4, "area": 1, )"
                      R"("bounds": [ 0, 1, 0, 1, 0.25, 0.25 ], "cells": 1, "backend": "cpu", )"
                      R"("seconds": { "read": )"))
      << out;
  EXPECT_TRUE(out.ends_with(
      R"("write": 0 }, "segments": 0, "length": 0, "polylines": 0, "isovalues": [ 0.25 ] })"
      "\n"))
      << out;
  EXPECT_EQ(err, "");
}

TEST_F(contour_command, several_isovalues_are_listed_or_evenly_spaced) {
  ASSERT_EQ(command("text.vtu --iso 0.25,0.5 --iso=0.5,0.75"), 0);
  EXPECT_TRUE(has(out, "\"f\" at 0.25, 0.5, 0.75: 6 triangles, 12 points, area 3,"));
  ASSERT_EQ(command("text.vtu --levels 3"), 0);
  EXPECT_TRUE(has(out, "\"f\" at 0.25, 0.5, 0.75: 6 triangles"));
}

TEST_F(contour_command, an_empty_surface_is_a_result_with_a_warning_that_gives_the_range) {
  for (const char* extension : {"vtp", "vtk", "ply", "stl", "obj", "png"}) {
    ASSERT_EQ(
        command(join("text.vtu --iso -3,-.5 --json --backend cpu --normals -o empty.", extension)),
        0)
        << err;
    EXPECT_TRUE(has(out, R"("triangles": 0, "points": 0, "area": 0, "bounds": null)"));
    EXPECT_TRUE(has(err, "the surface at -3, -0.5 is empty. \"f\" ranges from 0 to 1"));
    EXPECT_GT(fs::file_size(join("empty.", extension)), 0U);
  }
}

TEST_F(contour_command, skipped_cells_are_counted_in_a_warning) {
  ASSERT_EQ(command("everything.vtk --field f --iso 0.5"), 0);
  EXPECT_TRUE(has(err, "skipped 1 cell below three dimensions"));
  for (const char* place : {"POINTS 8 float\n", "default\n"}) {
    std::string bytes = cube_vtk(false, false);
    save("nan.vtk", bytes.replace(bytes.find(place) + std::strlen(place), 1, "nan"));
    ASSERT_EQ(command("nan.vtk --iso 0.5"), 0);
    EXPECT_TRUE(has(err, "skipped 1 cell with a NaN or an infinity"));
  }
}

TEST_F(contour_command, components_magnitudes_and_coordinates_can_be_contoured) {
  for (const char* file : {"text.vtu", "pieces.vti", "pieces.vtr"}) {
    ASSERT_EQ(command(join(file, " --field Points --component y --iso 0.5 --json")), 0) << err;
    EXPECT_TRUE(has(out, "[ 0, 1, 0.5, 0.5, 0, 1 ]"));
  }
  ASSERT_EQ(command("text.vtu --field Points --component magnitude --iso 0.5 --json"), 0);
  EXPECT_TRUE(has(out, "[ 0, 0.5, 0, 0.5, 0, 0.5 ]"));
}

TEST_F(contour_command, an_image_of_small_integers_gives_the_file_that_its_floats_give) {
  const auto surface_of = [&](const char* type, const char* values) {
    save("scan.vtk", join("# vtk DataFile Version 3.0\nscan\nASCII\nDATASET STRUCTURED_POINTS\n",
                          "DIMENSIONS 3 2 2\nORIGIN 0 0 0\nSPACING 1 1 1\nPOINT_DATA 12\n",
                          "SCALARS density ", type, "\nLOOKUP_TABLE default\n", values, "\n"));
    EXPECT_EQ(command("scan.vtk --iso 100 --iso 126.5 -o out.vtp"), 0) << err;
    EXPECT_EQ(err, "");
    return load("out.vtp");
  };
  const char* const bytes = "0 100 255 3 120 200 7 90 127 0 130 255";
  for (const char* type : {"unsigned_char", "short", "unsigned_short"}) {
    EXPECT_TRUE(surface_of(type, bytes) == surface_of("float", bytes)) << type;
  }
  const char* const shorts = "-32768 100 32767 -3 120 200 7 90 127 0 130 -255";
  EXPECT_TRUE(surface_of("short", shorts) == surface_of("float", shorts));
}

TEST_F(contour_command, a_cell_field_is_averaged_to_the_points) {
  ASSERT_EQ(command("pieces.vts --field layer --iso 0.25 --json"), 0) << err;
  EXPECT_TRUE(has(out, "[ 0, 1, 0, 1, 0.25, 0.25 ]"));
  ASSERT_EQ(command("everything.vtk --cell-field f --iso 100"), 0);
  EXPECT_TRUE(has(err, "ranges from 7 to 8"));  // the triangle's 9 has no part in it
}

TEST_F(contour_command, a_field_that_cannot_be_chosen_gets_a_list_of_those_that_can) {
  EXPECT_EQ(command("everything.vtk --field temp --iso 1"), 1);
  EXPECT_TRUE(has(err,
                  "ferry-contour: everything.vtk: no point field \"temp\". It has: the position (3 "
                  "components), uv"));
  EXPECT_EQ(command("everything.vtk --iso 1"), 1);
  EXPECT_TRUE(has(err, "has 2 point scalars"));
  for (const char* component : {"", "--component 2"}) {
    EXPECT_EQ(command(join("everything.vtk --field uv --iso 1 ", component)), 1);
    EXPECT_TRUE(has(err, "--component 0 to 1 or --component magnitude"));
  }
  EXPECT_EQ(command("text.vtu --iso 1 --carry g -o out.vtp"), 1);
  EXPECT_TRUE(has(err, "no field \"g\" to carry"));
}

TEST_F(contour_command, bad_usage_exits_with_2_and_help_with_0) {
  for (const char* line : {"",
                           "text.vtu",
                           "--iso 1",
                           "text.vtu --wavelet 3 --iso 1",
                           "text.vtu --iso x",
                           "text.vtu --iso nan",
                           "text.vtu --iso 1,",
                           "--wavelet 0 --iso 1",
                           "--wavelet 999 --iso 1",
                           "text.vtu --iso 1 --levels 2",
                           "text.vtu --iso 1 --backend tpu",
                           "text.vtu --iso 1 --threads 0",
                           "text.vtu --iso 1 -o a.txt",
                           "text.vtu --iso 1 --component -1",
                           "text.vtu --iso 1 --carry f -o a.stl",
                           "text.vtu --info --iso 1",
                           "text.vtu --iso 1 --size 9 -o a.png",
                           "text.vtu --iso 1 --colour",
                           "text.vtu --iso 1 --color f -o a.vtp",
                           "text.vtu --iso 1 --view up -o a.png",
                           "text.vtu --iso 1 --opacity 0 -o a.png",
                           "text.vtu --iso 1 --color-range 2,1 -o a.png"}) {
    EXPECT_EQ(command(line), 2) << line;
    EXPECT_EQ(out, "") << line;
    EXPECT_TRUE(err.starts_with("ferry-contour: ")) << line;
  }
  EXPECT_EQ(command("--help"), 0);
  EXPECT_TRUE(has(out, "Examples:"));
}

TEST_F(contour_command, a_missing_file_or_device_exits_with_1) {
  EXPECT_EQ(command("absent.vtu --iso 1"), 1);
  EXPECT_TRUE(has(err, "absent.vtu: cannot open it: No such file"));
  EXPECT_EQ(command(". --iso 1"), 1);
  EXPECT_EQ(command("text.vtu --iso 1 --backend cuda:999"), 1);
  EXPECT_TRUE(has(err, "cuda"));
  EXPECT_EQ(command("text.vtu --iso 1 --backend sycl:999"), 1);
}

TEST_F(contour_command, info_gives_the_cells_and_each_fields_range) {
  fs::rename("everything.vtk", "EVERYTHING.VTK");
  ASSERT_EQ(command("EVERYTHING.VTK --info"), 0);
  for (const char* part : {"8 points\n  x: 0 to 1", "wedge: 2\n", "triangle: 1 (no volume",
                           "\"f\": Int32, 7 to 9", "3 components, magnitude 0 to 1.732051"}) {
    EXPECT_TRUE(has(out, part));
  }
}

TEST_F(contour_command, pieces_are_found_beside_their_parallel_file_and_joined) {
  fs::create_directories("run/parts");
  save("run/parts/0.vtu", cube_vtu({"raw", "LZ4"}));
  save("run/parts/1.vtu", cube_vtu({}, number_type::int16));
  save("run/all.pvtu", parallel_file({"parts/0.vtu", "parts\\1.vtu"}));
  ASSERT_EQ(command("run/all.pvtu --iso 0.5"), 0) << err;
  EXPECT_TRUE(has(out, "4 triangles, 4 points"));
  ASSERT_EQ(command("pieces.vtu --iso 0.5"), 0) << err;
  EXPECT_TRUE(has(out, "2 triangles, 4 points"));
}

TEST_F(contour_command, a_field_that_any_piece_lacks_is_dropped_with_a_warning) {
  std::string bytes = cube_vtk(false, false);
  save("f.vtk", bytes);
  save("g.vtk", bytes.replace(bytes.find("SCALARS f"), 9, "SCALARS g"));
  save("all.pvtu", parallel_file({"f.vtk", "g.vtk"}));
  ASSERT_EQ(command("all.pvtu --info"), 0) << err;
  EXPECT_TRUE(has(err, "field \"f\" is not in every piece"));
  EXPECT_TRUE(has(err, "field \"g\" is not in every piece"));
}

TEST_F(contour_command, a_piece_with_points_alone_takes_no_field_from_the_others) {
  save("idle.vtk", "# vtk DataFile\nidle\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 1 float 0 0 0");
  save("all.pvtu", parallel_file({"idle.vtk", "text.vtu"}));
  ASSERT_EQ(command("all.pvtu --iso 0.5"), 0) << err;
  EXPECT_TRUE(has(out, "2 triangles, 4 points"));
}

TEST_F(contour_command, a_parallel_file_with_a_missing_or_circular_piece_is_refused) {
  save("all.pvtu", parallel_file({"text.vtu", "gone.vtu"}));
  EXPECT_EQ(command("all.pvtu --iso 0.5"), 1);
  EXPECT_TRUE(has(err, "all.pvtu: piece \"gone.vtu\": cannot open it"));
  save("all.pvtu", parallel_file({"all.pvtu"}));
  EXPECT_EQ(command("all.pvtu --iso 0.5"), 1);
  EXPECT_TRUE(has(err, "cannot be a piece of another"));
}

TEST_F(contour_command, ghost_cells_give_no_triangles) {
  std::string bytes = cube_files().at("everything.vtk");
  save("ghosts.vtk",
       bytes.insert(bytes.find("SCALARS f int"), "SCALARS vtkGhostType unsigned_char\n1 0 0\n"));
  ASSERT_EQ(command("ghosts.vtk --field f --iso 0.5"), 0) << err;
  EXPECT_TRUE(has(out, "1 triangle, 3 points, area 0.5"));
}

TEST_F(contour_command, point_fields_are_interpolated_and_cell_fields_copied) {
  options chosen;
  chosen.carry_all = true;
  const mesh surface = contour_of(read_file("everything.vtk"), 0.25, "cpu", chosen);
  const column& carried = find_field(surface.point_fields, "the position")->values;
  ASSERT_EQ(carried.size(), 12);
  for (count_t i = 0; i < carried.size(); ++i) EXPECT_EQ(carried[i], surface.points[i]);
  EXPECT_EQ(find_field(surface.point_fields, "f")->values[3], 0.25);
  const auto cell_values = find_field(surface.cell_fields, "f")->values.as<std::int32_t>();
  EXPECT_EQ(std::vector(cell_values.begin(), cell_values.end()), (std::vector{7, 8}));
}

TEST_F(contour_command, normals_point_toward_lower_values) {
  ASSERT_EQ(command("text.vtu --iso 0.25 --normals -o OUT.OBJ"), 0);
  EXPECT_TRUE(has(load("OUT.OBJ"), "v 1 1 0.25\n"));
  EXPECT_TRUE(has(load("OUT.OBJ"), "vn 0 0 -1\nf 1//1 2//2 3//3\n"));
}

TEST_F(contour_command, names_stay_text_in_every_format) {
  std::string bytes = cube_vtk(false, false);
  save("odd.vtk", bytes.replace(bytes.find("SCALARS f"), 9, "SCALARS a\"<b>%0Aend_header%20%25"));
  for (const auto& [extension, spelling] :
       {std::pair{"vtp", "Name=\"a&quot;&lt;b>&#10;end_header %\""},
        {"vtk", "SCALARS a%22<b>%0Aend_header%20%25 float"},
        {"ply", "float a%22<b>%0Aend_header%20%25\n"}}) {
    ASSERT_EQ(command(join("odd.vtk --iso 0.5 -o out.", extension)), 0) << err;
    EXPECT_TRUE(has(load(join("out.", extension)), spelling));
  }
}

TEST_F(contour_command, the_bytes_written_do_not_depend_on_the_threads) {
  for (const char* extension : {"vtp", "obj", "png --size 64x48"}) {
    const std::string line =
        join("--wavelet 10 --iso 130,200 --backend cpu --normals -o out.", extension);
    const std::string name = join("out.", std::string_view(extension, 3));
    ASSERT_EQ(command(line + " --threads 1"), 0) << err;
    const std::string first = load(name);
    for (const char* threads : {" --threads 5", " --threads 2"}) {
      ASSERT_EQ(command(line + threads), 0);
      EXPECT_TRUE(load(name) == first) << name << threads;
    }
  }
}

TEST_F(contour_command, a_failed_write_leaves_the_earlier_file_and_nothing_else) {
  fs::create_directory("results");
  save("results/out.stl", "earlier");
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{1000, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const int status = command("--wavelet 5 --iso 130 -o results/out.stl");
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_EQ(status, 1);
  EXPECT_TRUE(has(err, "results/out.stl: cannot write it: File too large"));
  EXPECT_EQ(load("results/out.stl"), "earlier");
  EXPECT_EQ(std::distance(fs::directory_iterator("results"), {}), 1);
}

TEST_F(contour_command, the_output_may_not_be_the_input_or_in_a_missing_folder) {
  EXPECT_EQ(command("text_2.vtk --iso 0.5 -o ./text_2.vtk"), 1);
  EXPECT_EQ(load("text_2.vtk"), cube_files().at("text_2.vtk"));
  EXPECT_EQ(command("text_2.vtk --iso 0.5 -o nowhere/out.vtk"), 1);
  EXPECT_TRUE(has(err, "nowhere/out.vtk: cannot write it"));
}

TEST_F(contour_command, a_mesh_of_two_dimensions_gives_lines) {
  save("flat.vtk", square_file());
  ASSERT_EQ(command("flat.vtk --iso 0.5 --json -o out.obj"), 0) << err;
  EXPECT_TRUE(has(out, R"("segments": 1, "length": 1, "polylines": 1)"));
  EXPECT_TRUE(has(err, "skipped 1 cell below two dimensions"));
  EXPECT_TRUE(has(load("out.obj"), "v 0.5 1 0\nv 0.5 0 0\nl 1 2\n"));
  ASSERT_EQ(command("flat.vtk --iso 0.5 -o out.pvtp"), 0) << err;
  EXPECT_EQ(read_file("out.pvtp").cell_type(0), 3);
  EXPECT_EQ(command("flat.vtk --iso 0.5 -o out.stl"), 1);
  EXPECT_TRUE(has(err, "its contours are lines"));
  EXPECT_FALSE(fs::exists("out.stl"));
}

TEST_F(contour_command, stl_warns_where_float_moves_the_points) {
  for (const double origin : {0.1, 1e7 + 0.1}) {
    save("far.vtk",
         join("# vtk DataFile\nt\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 2 2 2\nORIGIN ",
              origin, " 0 0\nPOINT_DATA 8\nSCALARS f double\n0 0 0 0 1 1 1 1\n"));
    ASSERT_EQ(command("far.vtk --iso 0.5 -o out.stl"), 0) << err;
    EXPECT_EQ(bool(has(err, "moves points by up to 0.1")), origin > 1) << err;
  }
}

TEST_F(contour_command, a_narrow_range_and_its_levels_get_the_digits_that_they_need) {
  save("narrow.vtk", cube_vtk(false, false) + "SCALARS g double\n1 1 1 1 1 1 1 1.000000004\n");
  ASSERT_EQ(command("narrow.vtk --info"), 0) << err;
  EXPECT_TRUE(has(out, "1 to 1.000000004"));
  ASSERT_EQ(command("narrow.vtk --field g --levels 3"), 0) << err;
  EXPECT_TRUE(has(out, "at 1.000000001, 1.000000002, 1.000000003:"));
}

TEST_F(contour_command, a_bad_number_matters_only_in_a_field_that_is_used) {
  save("bad.vtk", cube_vtk(false, false) +
                      "SCALARS g float\n0 0 0 ***** 1 1 1 1\nSCALARS h int\n0 0 0 0 2 2 2 2\n");
  ASSERT_EQ(command("bad.vtk --field h --iso 1"), 0) << err;
  EXPECT_TRUE(has(out, "2 triangles"));
  for (const char* use : {"--field g", "--field f --carry g -o out.vtp"}) {
    EXPECT_EQ(command(join("bad.vtk --iso 0.5 ", use)), 1);
    EXPECT_TRUE(has(
        err, "SCALARS \"g\": expected a number of type Float32, found \"*****\", which Fortran"));
  }
  ASSERT_EQ(command("bad.vtk --info"), 0) << err;
  EXPECT_TRUE(has(out, "\"g\": cannot be read"));
}

TEST_F(contour_command, info_describes_cells_that_cannot_be_contoured_also_as_json) {
  std::string bytes = cube_vtk(false, false);
  save("bezier.vtk", bytes.replace(bytes.find("\n12 "), 3, "\n79"));
  EXPECT_EQ(command("bezier.vtk --iso 0.5"), 1);
  ASSERT_EQ(command("bezier.vtk --info"), 0) << err;
  EXPECT_TRUE(has(out, "Bezier hexahedron: 1 (cannot be contoured)"));
  ASSERT_EQ(command("bezier.vtk --info --json"), 0) << err;
  EXPECT_TRUE(has(
      out,
      R"("point_fields": [ { "name": "f", "type": "Float32", "components": 1, "range": [ 0, 1 ] } ])"));
}

TEST_F(contour_command, a_crash_in_a_library_becomes_a_message_and_leaves_no_unfinished_file) {
  fs::create_directory("results");
  const auto crash = [] {
    std::signal(SIGABRT, SIG_DFL);
    handle_fatal_signals();
    const output_file first("results/0.vtp");
    const output_file second("results/1.vtp");
    const crash_notice notice("the file is damaged");
    std::abort();
  };
  EXPECT_EXIT(crash(), ::testing::ExitedWithCode(1), "the file is damaged");
  EXPECT_TRUE(fs::is_empty("results"));
}

TEST(contour_progress, long_work_shows_a_line_that_is_erased_and_short_work_shows_none) {
  struct : std::stringbuf {
    std::atomic<bool> drawn = false;
    int sync() override { return drawn = true, 0; }
  } screen;
  std::ostream terminal(&screen);
  progress_line(&terminal, std::chrono::hours(1)).show("reading");
  EXPECT_EQ(screen.str(), "");
  {
    const progress_line line(&terminal, std::chrono::milliseconds(1));
    while (!screen.drawn) std::this_thread::yield();
  }
  EXPECT_TRUE(has(screen.str(), "starting ("));
  EXPECT_TRUE(screen.str().ends_with("\r\x1b[K"));
}

}  // namespace
}  // namespace ferry::contour::detail::testing
