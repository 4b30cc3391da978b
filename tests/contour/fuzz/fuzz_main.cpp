// libFuzzer's entry points. The program's first argument is the corpus folder, which gets the
// seeds.
#include <cstdint>
#include <filesystem>
#include <fstream>

#include "../fixtures/samples.hpp"
#include "fuzz_target.hpp"
#include "tool/engine/extraction.hpp"

namespace contour = ferry::contour::detail;

// Replaces the tool's engine, which takes minutes to compile under sanitizers for every back end.
contour::extraction contour::run_extraction(const std::string& /*backend*/, const dataset& grid,
                                            const column& values, std::span<const double> isovalues,
                                            int repeat,
                                            const std::function<void(count_t)>& starting) {
  return extract_on(cpu_backend{}, {grid, values, isovalues, repeat, starting});
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  contour::use_threads(1);
  if (*argc < 2 || !std::filesystem::is_directory((*argv)[1])) return 0;
  auto seeds = contour::testing::cube_files();
  for (const auto& style : contour::testing::all_xml_styles()) {
    seeds[std::to_string(seeds.size()) + ".vtu"] = contour::testing::cube_vtu(style);
  }
  for (const auto& [name, recipe] : contour::testing::cube_recipes()) seeds[name + ".hdf"] = recipe;
  for (const char* type : {"7", "6", "41", "70", "72"}) {
    std::string bytes = contour::testing::cube_vtk(false, false);
    seeds[type] = bytes.replace(bytes.find("\n12 ") + 1, 2, type);
  }
  seeds["square.vtp"] =
      "<VTKFile type='PolyData'><PolyData><Piece NumberOfPoints='4' NumberOfPolys='1'><Points>"
      "<DataArray type='Float32'>0 0 0 1 0 0 1 1 0 0 1 0</DataArray></Points><Polys>"
      "<DataArray type='Int32' Name='connectivity'>0 1 2 3</DataArray>"
      "<DataArray type='Int32' Name='offsets'>4</DataArray></Polys><PointData>"
      "<DataArray type='Float64' Name='f'>0.5-100 1.0-1.0 "
      "1</DataArray></PointData></Piece></PolyData></VTKFile>";
  seeds["steps.pvd"] =
      "<VTKFile type='Collection'><Collection><DataSet timestep='1' file='a.vtu'/>"
      "<DataSet timestep='0.5' part='1' file='b.vtu'/></Collection></VTKFile>";
  for (const auto& [name, bytes] : seeds) {
    std::ofstream(std::filesystem::path((*argv)[1]) / name, std::ios::binary) << bytes;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  contour::testing::read_and_contour({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
