// Writes the files in memory with the HDF5 library.
#include "hdf_samples.hpp"

#include <hdf5.h>

#include <sstream>
#include <vector>

#include "io/hdf_file.hpp"

namespace ferry::contour::detail::testing {
namespace {

std::vector<double> numbers_in(std::istream& words) {
  std::vector<double> values;
  for (double value = 0; words >> value;) values.push_back(value);
  return values;
}

void add_attribute(hid_t top, hid_t links, const std::string& path, const std::string& name,
                   const std::string& text) {
  H5Gclose(H5Gcreate2(top, path.c_str(), links, H5P_DEFAULT, H5P_DEFAULT));
  std::istringstream words(text);
  const std::vector<double> values = numbers_in(words);
  const hsize_t count = values.empty() ? 1 : values.size();
  const hdf_handle type(H5Tcopy(values.empty() ? H5T_C_S1 : H5T_NATIVE_DOUBLE));
  if (values.empty()) H5Tset_size(type, text.size() + 1);
  const hid_t attribute = H5Acreate_by_name(top, path.c_str(), name.c_str(), type,
                                            hdf_handle(H5Screate_simple(1, &count, nullptr)),
                                            H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  H5Awrite(attribute, type,
           values.empty() ? static_cast<const void*>(text.c_str()) : values.data());
  H5Aclose(attribute);
}

void add_array(hid_t top, hid_t links, const std::string& path, const std::string& text) {
  std::istringstream words(text);
  std::vector<hsize_t> shape;
  double total = 1;
  for (hsize_t size = 0; words >> size;) {
    shape.push_back(size);
    total *= static_cast<double>(size + (size == 0 ? 1 : 0));
    if (words.get() != 'x') break;
  }
  if (shape.empty() || shape.size() > 6 || total > 1e12) return;
  const std::vector<double> values = numbers_in(words);
  const hid_t type = text.find('.') == std::string::npos ? H5T_STD_I64BE : H5T_IEEE_F32LE;
  const hdf_handle space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
  const hid_t array = H5Dcreate2(top, path.c_str(), type, space, links, H5P_DEFAULT, H5P_DEFAULT);
  if (static_cast<double>(values.size()) >= total) {
    H5Dwrite(array, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
  }
  H5Dclose(array);
}

}  // namespace

std::string hdf_file_of(std::string_view recipe) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const hdf_handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_fapl_core(access, 1 << 16, false);
  const hdf_handle links(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_create_intermediate_group(links, 1);
  const hdf_handle file(H5Fcreate("sample in memory", H5F_ACC_TRUNC, H5P_DEFAULT, access));
  const hdf_handle top(H5Gcreate2(file, "VTKHDF", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  std::istringstream lines{std::string(recipe.substr(hdf_recipe_start.size()))};
  for (std::string path, text; lines >> path >> std::ws && std::getline(lines, text);) {
    const std::size_t at = path.find('@');
    if (at == std::string::npos) {
      add_array(top, links, path, text);
    } else {
      add_attribute(top, links, at == 0 ? "." : path.substr(0, at), path.substr(at + 1), text);
    }
  }
  H5Fflush(file, H5F_SCOPE_GLOBAL);
  std::string bytes(std::max<ssize_t>(0, H5Fget_file_image(file, nullptr, 0)), '\0');
  H5Fget_file_image(file, bytes.data(), bytes.size());
  return bytes;
}

const std::map<std::string, std::string>& cube_recipes() {
  static const auto recipes = [] {
    const std::string start(hdf_recipe_start);
    const std::string xyz = " 0.0 0 0 1 0 0 0 1 0 1 1 0 0 0 1 1 0 1 0 1 1 1 1 1\n";
    const std::string f = " 0.0 0 0 0 1 1 1 1\n";
    const std::string cell =
        "@Type UnstructuredGrid\n@Version 2 2\nNumberOfPoints 1 8\nNumberOfCells 1 1\n"
        "NumberOfConnectivityIds 1 8\nOffsets 2 0 8\nConnectivity 8 0 1 2 3 4 5 6 7\nPoints 8x3" +
        xyz;
    return std::map<std::string, std::string>{
        {"voxel", start + cell + "Types 1 11\nPointData/f 8" + f},
        {"polyhedron",
         start + cell +
             "Types 1 42\nNumberOfFaces 1 6\nNumberOfFaceConnectivityIds 1 24\n"
             "NumberOfPolyhedronToFaceIds 1 6\nFaceOffsets 7 0 4 8 12 16 20 24\n"
             "FaceConnectivity 24 0 2 3 1 4 5 7 6 0 1 5 4 1 3 7 5 3 2 6 7 2 0 4 6\n"
             "PolyhedronOffsets 2 0 6\nPolyhedronToFaces 6 0 1 2 3 4 5\nPointData/f 8" +
             f},
        {"image", start +
                      "@Type ImageData\n@WholeExtent 2 3 0 1 0 1\n@Origin -2 0 0\n"
                      "CellData/c 1x1x1x2 4 5\nPointData/f 2x2x2" +
                      f},
        {"rectilinear", start +
                            "@Type RectilinearGrid\n@Dimensions 2 2 2\nXCoordinates 2 0 1\n"
                            "YCoordinates 2 0 1\nZCoordinates 2 0 1\nPointData/f 2x2x2" +
                            f},
        {"blocks", start +
                       "@Type MultiBlockDataSet\nA@Type StructuredGrid\nA@Dimensions 2 2 2\n"
                       "A/Points 2x2x2x3" +
                       xyz + "A/PointData/f 2x2x2" + f +
                       "B@Type PolyData\nB/NumberOfPoints 1 3\nB/Points 3x3 0 0 0 1 0 0 0 1 0\n"
                       "B/Polygons/NumberOfCells 1 1\nB/Polygons/NumberOfConnectivityIds 1 3\n"
                       "B/Polygons/Offsets 2 0 3\nB/Polygons/Connectivity 3 0 1 2\n"},
        {"steps",
         start + cell +
             "Types 1 11\nSteps@NSteps 2\nSteps/Values 2 0.5 1.5\nSteps/PartOffsets 2 0 0\n"
             "Steps/NumberOfParts 2 1 1\nSteps/PointDataOffsets/f 2 0 8\n"
             "PointData/f 16 0.0 0 0 0 1 1 1 1 1 1 1 1 2 2 2 2\n"}};
  }();
  return recipes;
}

}  // namespace ferry::contour::detail::testing
