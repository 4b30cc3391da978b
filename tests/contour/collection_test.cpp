// The command on inputs of several parts: pieces, blocks and time steps.
#include "fixtures/command.hpp"
#include "fixtures/hdf_samples.hpp"

namespace ferry::contour::detail::testing {
namespace {

std::string collection_file(const std::string& type, const std::string& members) {
  return join("<VTKFile type='", type, "'><", type, '>', members, "</", type, "></VTKFile>");
}

std::string blocks_file(const std::vector<std::string>& files) {
  std::string members;
  for (const std::string& file : files) members += "<Block><DataSet file='" + file + "'/></Block>";
  return collection_file("vtkMultiBlockDataSet", members + "<DataSet index='9'/>");
}

/// A unit cube from x = `left`, as an image with one field of that name.
std::string cube_image(int left, const std::string& field, double low) {
  return join(
      "# vtk DataFile Version 3.0\nt\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 2 2 2\nORIGIN ",
      left, " 0 0\nPOINT_DATA 8\nSCALARS ", field, " float\nLOOKUP_TABLE default\n",
      join(low, ' ', low, ' ', low, ' ', low), " 1 1 1 1\n");
}

class contour_series : public contour_command {
 protected:
  void SetUp() override {
    contour_command::SetUp();
    fs::create_directory("run");
    for (int k = 0; k < 3; ++k) save(join("run/", k, ".vtk"), cube_image(k, "f", -k));
    save("run.pvd", collection_file("Collection",
                                    "<DataSet timestep='10' file='run/2.vtk'/>"
                                    "<DataSet timestep='0' file='run\\0.vtk'/>"
                                    "<DataSet timestep='2.5' file='run/1.vtk'/>"
                                    "<DataSet timestep='1e1' file='run/2.vtk'/>"));
  }
};

TEST_F(contour_series, each_step_gives_an_output_and_an_index_lists_them_by_time) {
  ASSERT_EQ(command("run.pvd --iso 0.5 --json -o out.pvd"), 0) << err;
  EXPECT_TRUE(out.starts_with(R"({ "triangles": 6, "points": 12, "area": 3, "bounds": [ 0, 3,)"))
      << out;
  EXPECT_TRUE(has(out, R"({ "step": 1, "time": 2.5, "output": "out_0001.vtp", "triangles": 2,)"));
  EXPECT_TRUE(has(load("out.pvd"), R"(timestep="10" part="0" file="out_0002.vtp")"));
  EXPECT_EQ(bounds_of(read_file("out_0001.vtp"))[2].low, 0.75);
}

TEST_F(contour_series, steps_are_chosen_by_number_range_and_stride) {
  for (const auto& [steps, times] : {std::pair{"1", "2.5"},
                                     {"-1", "10"},
                                     {"::2", "0 10"},
                                     {"1:", "2.5 10"},
                                     {"last,0", "0 10"}}) {
    ASSERT_EQ(command(join("run.pvd --iso 0.5 -o out.obj --steps ", steps)), 0) << err;
    std::string found;
    for (const time_step& step : list_steps("out.pvd"))
      found += join(found.empty() ? "" : " ", step.time);
    EXPECT_EQ(found, times);
  }
  EXPECT_EQ(command("run.pvd --iso 0.5 --steps 3"), 1);
  EXPECT_TRUE(has(err, "no step 3. It has steps 0 to 2"));
  EXPECT_EQ(command("run.pvd --iso 0.5 --steps 0:1:0"), 2);
  EXPECT_EQ(command("text.vtu --iso 0.5 --steps 0"), 1);
}

TEST_F(contour_series, levels_span_all_steps_and_like_warnings_are_given_once) {
  ASSERT_EQ(command("run.pvd --levels 1 --json"), 0) << err;
  EXPECT_TRUE(has(out, R"("isovalues": [ -0.5 ])"));
  ASSERT_EQ(command("run.pvd --iso 7"), 0);
  EXPECT_TRUE(has(err, "step 0: the surface at 7 is empty"));
  EXPECT_TRUE(has(err, "(likewise in 2 more steps)"));
}

TEST_F(contour_series, a_bad_step_is_named_and_leaves_the_earlier_outputs) {
  fs::create_directory("results");
  save("results/out_0000.vtp", "earlier");
  save("run/2.vtk", "# vtk DataFile");
  EXPECT_EQ(command("run.pvd --iso 0.5 -o results/out.pvd"), 1);
  EXPECT_TRUE(has(err, "run.pvd: step 2: member \"run/2.vtk\": line 1"));
  EXPECT_EQ(load("results/out_0000.vtp"), "earlier");
  EXPECT_EQ(std::distance(fs::directory_iterator("results"), {}), 1);
  save("run/0.vtk", "a missing member is noticed before this is read");
  fs::remove("run/2.vtk");
  EXPECT_EQ(command("run.pvd --iso 0.5"), 1);
  EXPECT_TRUE(has(err, "member \"run/2.vtk\": cannot open it"));
  EXPECT_EQ(command("run.pvd --iso 0.5 --steps 1"), 0) << err;
}

TEST_F(contour_series, a_step_without_cells_gives_an_empty_output) {
  save("run/1.vtk", blocks_file({}));
  ASSERT_EQ(command("run.pvd --levels 1 -o out.pvd"), 0) << err;
  EXPECT_TRUE(has(err, "step 1: it has no cells"));
  EXPECT_EQ(read_file("out_0001.vtp").cell_count, 0);
  EXPECT_EQ(command("run.pvd --iso 0.5 --steps 1 --size 16x16 --color f -o out.png"), 0) << err;
}

TEST_F(contour_series, no_output_may_be_a_file_that_the_input_reaches) {
  save("all.pvtu", parallel_file({"text_2.vtk"}));
  save("all.vtm", blocks_file({"all.pvtu"}));
  fs::create_hard_link("run/1.vtk", "linked_0000.vtk");
  for (const char* line : {"all.pvtu -o text_2.vtk", "all.vtm -o ./text_2.vtk",
                           "run.pvd -o run.vtp", "run.pvd --steps 0 -o linked.vtk"}) {
    EXPECT_EQ(command(join(line, " --iso 0.5")), 1) << line;
    EXPECT_TRUE(has(err, "a part of the input"));
  }
}

TEST_F(contour_series, info_lists_the_steps_also_of_a_vtkhdf_file) {
  ASSERT_EQ(command("run.pvd --info --steps 1"), 0) << err;
  EXPECT_TRUE(has(out, "  2: time 10\nStep 1: image"));
  save("steps.vtkhdf", hdf_file_of(cube_recipes().at("steps")));
  ASSERT_EQ(command("steps.vtkhdf --info --json --steps last"), 0) << err;
  EXPECT_TRUE(has(out, R"("range": [ 1, 2 ])"));
  EXPECT_TRUE(has(out, R"("steps": [ { "step": 0, "time": 0.5 }, { "step": 1, "time": 1.5 } ])"));
}

TEST_F(contour_series, a_file_series_is_sorted_by_time_and_like_times_get_a_warning) {
  save("a.series",
       R"({"files": [{"name": "run/2.vtk", "time": 1e1}, {"name": "run/0.vtk", "time": 0},
                                 {"name": "run/1.vtk", "time": 10}]})");
  ASSERT_EQ(command("a.series --iso 0.5"), 0) << err;
  EXPECT_TRUE(has(out, "2 steps, 3 cells"));
  EXPECT_TRUE(has(err, R"(step 1: "run/2.vtk" and "run/1.vtk" have the same time and part)"));
  for (const std::string part : {"0", "1"}) {
    save("a.pvd", collection_file("Collection",
                                  "<DataSet timestep='0' part='0' file='run/0.vtk'/>"
                                  "<DataSet timestep='0' file='run/1.vtk' part='" +
                                      part + "'/>"));
    ASSERT_EQ(command("a.pvd --iso 0.5"), 0) << err;
    EXPECT_EQ(err.empty(), part == "1") << err;
  }
  for (const auto& [text, words] :
       {std::pair{"{\"files\":\n[{]", "line 2: bad JSON"},
        {"{}", "no list of"},
        {R"({"files": [{"name": "run/0.vtk"}]})", "the time must be a finite"}}) {
    save("a.series", text);
    EXPECT_EQ(command("a.series --info"), 1);
    EXPECT_TRUE(has(err, words));
  }
}

TEST_F(contour_series, an_index_is_xml_and_finds_its_files_whatever_its_name) {
  for (const std::string extension : {"pvd", "pvtp"}) {
    const std::string name = "caf\xe9&\x01." + extension;
    ASSERT_EQ(command("text.vtu --iso 0.5 --json -o " + name), 0) << err;
    EXPECT_TRUE(has(load(name), "\"caf\xc3\xa9&amp;_x01_0"));
    EXPECT_EQ(read_file(name).cell_count, 2);
  }
}

TEST_F(contour_command, amr_cells_that_a_finer_box_covers_are_left_out) {
  // The field is z. The fine box covers the first of two coarse cells.
  const std::string start = "# vtk DataFile Version 3.0\nt\nASCII\nDATASET STRUCTURED_POINTS\n";
  save("coarse.vtk", start + "DIMENSIONS 3 2 2\nCELL_DATA 2\nSCALARS c int\n7 8\n");
  save("fine.vtk",
       start + "DIMENSIONS 3 3 3\nSPACING .5 .5 .5\nCELL_DATA 8\nSCALARS c int\n9 9 9 9 9 9 9 9\n");
  save("a.vthb", collection_file("vtkOverlappingAMR",
                                 "<Block level='0'><DataSet file='coarse.vtk'/></Block>"
                                 "<Block level='1'><DataSet file='fine.vtk'/></Block>"));
  ASSERT_EQ(command("a.vthb --field Points --component z --iso 0.25 --carry c -o out.vtp"), 0)
      << err;
  EXPECT_TRUE(has(out, "10 triangles, 13 points, area 2,"));
  EXPECT_TRUE(has(err, "gaps where AMR levels meet"));
  EXPECT_EQ(range_of(read_file("out.vtp").cell_fields.at(0).values).low, 8);
}

TEST_F(contour_command, levels_span_only_the_cells_that_are_contoured) {
  std::string patch = square_file();
  save("patch.vtk", patch.replace(patch.rfind("0 1 1 0"), 1, "-50"));
  save("ghost.vtk",
       cube_image(1, "f", -9) + "CELL_DATA 1\nSCALARS vtkGhostType unsigned_char\n1\n");
  std::string broken = cube_image(1, "f", -9);
  save("nan.vtk", broken.replace(broken.rfind('1'), 1, "nan"));
  for (const char* other : {"patch.vtk", "ghost.vtk", "nan.vtk"}) {
    save("all.vtm", blocks_file({"text.vtu", other}));
    save("all.pvtu", parallel_file({"text.vtu", "patch.vtk"}));
    for (const char* line : {"all.vtm", "all.pvtu -o out.pvtp"}) {
      ASSERT_EQ(command(join(line, " --field f --levels 3")), 0) << err;
      EXPECT_TRUE(has(out, "at 0.25, 0.5, 0.75: 6 triangles")) << other;
    }
  }
}

TEST_F(contour_command, blocks_of_different_kinds_are_joined_and_those_without_the_field_left_out) {
  save("right.vtk", cube_image(1, "f", 0));
  save("other.vtk", cube_image(2, "g", 0));
  save("inner.vtm", blocks_file({"right.vtk", "other.vtk"}));
  save("all.vtm", blocks_file({"text.vtu", "inner.vtm"}));
  ASSERT_EQ(command("all.vtm --field f --iso 0.5"), 0) << err;
  EXPECT_TRUE(has(out, "4 triangles, 6 points, area 2"));
  EXPECT_TRUE(has(err, "member \"other.vtk\", for lack of the field \"f\""));
}

TEST_F(contour_command, a_collection_that_includes_itself_or_multiplies_is_refused) {
  save("a.vtm", blocks_file({"text.vtu", "b.vtm"}));
  save("b.vtm", blocks_file({"./a.vtm"}));
  EXPECT_EQ(command("a.vtm --iso 0.5"), 1);
  EXPECT_TRUE(has(err, "member \"b.vtm\": member \"./a.vtm\": this collection includes itself"));
  save("self.pvd", collection_file("Collection", "<DataSet timestep='0' file='self.pvd'/>"));
  EXPECT_EQ(command("self.pvd --info"), 1);
  EXPECT_TRUE(has(err, "member \"self.pvd\": this collection includes itself"));
  for (int k = 0; k < 40; ++k)
    save(join(k, ".vtm"), blocks_file({join(k + 1, ".vtm"), join(k + 1, ".vtm")}));
  EXPECT_EQ(command("0.vtm --iso 0.5"), 1);
  EXPECT_TRUE(has(err, "nest more than 32 deep"));
}

/// A piece of unit cubes in a row along x, whose cell field c is `values` of their places.
std::string row_piece(int first, int end, bool shared, const std::vector<double>& values) {
  std::vector<double> xyz;
  std::vector<double> ids;
  std::vector<double> ends;
  for (int cell = first; cell < end; ++cell) {
    for (int k = shared && cell > first ? 4 : 0; k < 8; ++k) {
      for (const int at : {cell + k / 4, k % 2, k / 2 % 2}) xyz.push_back(at);
    }
    const auto points = std::ssize(xyz) / 3;
    for (int k = 0; k < 8; ++k) ids.push_back(double(points - 8 + k));
    ends.push_back(double(ids.size()));
  }
  xml_builder xml({});
  return join("<Piece NumberOfPoints='", xyz.size() / 3, "' NumberOfCells='", end - first,
              "'><CellData>",
              xml.array("c", number_type::float64, {values.begin() + first, values.begin() + end}),
              "</CellData><Points>", xml.array("p", number_type::float32, xyz, 3),
              "</Points><Cells>", xml.array("connectivity", number_type::int32, ids),
              xml.array("offsets", number_type::int32, ends),
              xml.array("types", number_type::uint8, std::vector<double>(ends.size(), 11)),
              "</Cells></Piece>");
}

TEST_F(contour_command, a_cell_fields_surface_is_the_same_wherever_the_mesh_is_cut) {
  const std::vector<double> values{0, 0, 1, 1, 0};
  for (const bool shared : {true, false}) {
    for (int cut = 1; cut <= 5; ++cut) {
      const std::string pieces =
          row_piece(0, cut, shared, values) + row_piece(cut, 5, shared, values);
      save("row.vtu", xml_builder({}).file("UnstructuredGrid", "", pieces));
      ASSERT_EQ(command("row.vtu --field c --iso 0.25 --json"), 0) << err;
      EXPECT_TRUE(has(out, shared ? R"("area": 2, "bounds": [ 1.5, 4.5,)" : R"("area": 0,)"))
          << cut;
      EXPECT_EQ(bool(has(err, "no two cells share a point")), !shared) << err;
    }
  }
}

TEST_F(contour_command, ghosts_count_in_either_array_and_any_type_even_if_one_piece_has_none) {
  for (const char* array :
       {"vtkGhostLevels unsigned_char\n2", "vtkGhostLevels int\n1", "vtkGhostType int\n1"}) {
    save("ghost.vtk", join(cube_vtk(false, false), "CELL_DATA 1\nSCALARS ", array, '\n'));
    save("all.pvtu", parallel_file({"text.vtu", "ghost.vtk"}));
    ASSERT_EQ(command("all.pvtu --field f --iso 0.5"), 0) << err;
    EXPECT_TRUE(has(out, "2 triangles, 4 points, area 1,")) << array;
  }
  save("points.vtk",
       cube_vtk(false, false) + "SCALARS vtkGhostLevels unsigned_char\n2 2 2 2 2 2 2 2\n");
  ASSERT_EQ(command("points.vtk --iso 0.5"), 0) << err;
  EXPECT_TRUE(has(out, "2 triangles"));
}

}  // namespace
}  // namespace ferry::contour::detail::testing
