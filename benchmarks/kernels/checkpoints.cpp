// hdf5::save beside plain HDF5 calls that write the same datasets, in the folder for temporary
// files.
//
// The files go to the page cache, and the peer writes them in place and with no checksums. A short
// row holds 0 to 15 ints.
#include <ferry/interop/hdf5.hpp>
#include <filesystem>
#include <vector>

#include "race.hpp"

namespace {

struct Fields {
  std::vector<double> density;
  std::vector<float> energy;
  std::vector<std::vector<int>> neighbours;
  double time;
  bool operator==(const Fields&) const = default;
};
FERRY_STRUCT(Fields, density, energy, neighbours, time);

void write(hid_t place, const char* name, hid_t type, const void* data, hsize_t count,
           int rank = 1) {
  const hid_t space = H5Screate_simple(rank, &count, nullptr);
  const hid_t set = H5Dcreate2(place, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data);
  H5Dclose(set);
  H5Sclose(space);
}

// With no checksums, and straight to its place.
void save_by_hand(const std::filesystem::path& path, const Fields& x) {
  const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  write(file, "density", H5T_NATIVE_DOUBLE, x.density.data(), x.density.size());
  write(file, "energy", H5T_NATIVE_FLOAT, x.energy.data(), x.energy.size());
  write(file, "time", H5T_NATIVE_DOUBLE, &x.time, 1, 0);
  std::vector<std::int64_t> offsets{0};
  offsets.reserve(x.neighbours.size() + 1);
  for (const auto& row : x.neighbours) offsets.push_back(offsets.back() + std::ssize(row));
  std::vector<int> values;
  values.reserve(offsets.back());
  for (const auto& row : x.neighbours) values.insert(values.end(), row.begin(), row.end());
  const hid_t group = H5Gcreate2(file, "neighbours", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  write(group, "offsets", H5T_NATIVE_INT64, offsets.data(), offsets.size());
  write(group, "values", H5T_NATIVE_INT, values.data(), values.size());
  H5Gclose(group);
  H5Fclose(file);
}

// The arguments are the lengths of the flat arrays, and the number of rows of 0 to 15 numbers.
void save(benchmark::State& state) {
  Fields x{std::vector<double>(state.range(0), 1.5), std::vector<float>(state.range(0), 2), {}, 3};
  for (int row = 0; row < state.range(1); ++row) x.neighbours.emplace_back(row % 16, row);
  const auto path = std::filesystem::temp_directory_path() / "ferry_benchmark.h5";
  ferry_benchmark::race(
      state,
      {3, [&] { std::filesystem::remove(path); },
       [&] { return ferry::hdf5::load<Fields>(path) == x; }},
      {{"ferry", [&] { ferry::hdf5::save(path, x); }}, {"hdf5", [&] { save_by_hand(path, x); }}});
  std::filesystem::remove(path);
}
FERRY_RACE(11, save)->Args({10'000'000, 0})->Args({1'000'000, 0})->Args({0, 1'000'000});

}  // namespace
