// Runs the whole command for a test.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "io/collection.hpp"
#include "io/numbers.hpp"
#include "samples.hpp"
#include "support.hpp"
#include "tool/run.hpp"

namespace ferry::contour::detail::testing {

namespace fs = std::filesystem;

inline ::testing::AssertionResult has(const std::string& text, std::string_view part) {
  if (text.find(part) != std::string::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "no \"" << part << "\" in: " << text;
}

/// Runs in a folder of its own that holds the sample files.
class contour_command : public ::testing::Test {
 protected:
  void SetUp() override {
    std::string name = fs::temp_directory_path() / "ferry-contour-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    fs::current_path(folder_ = name);
    for (const auto& [file, bytes] : cube_files()) save(file, bytes);
  }

  void TearDown() override {
    fs::current_path(before_);
    fs::remove_all(folder_);
  }

  static void save(const std::string& name, const std::string& bytes) {
    std::ofstream(name, std::ios::binary) << bytes;
  }

  static std::string load(const std::string& name) {
    std::ostringstream bytes;
    bytes << std::ifstream(name, std::ios::binary).rdbuf();
    return bytes.str();
  }

  int command(std::string_view line) {
    std::vector<std::string> words;
    while (count_words(line) > 0) words.emplace_back(take_word(line));
    std::ostringstream out_stream;
    std::ostringstream err_stream;
    const int status = run(words, out_stream, err_stream);
    out = out_stream.str();
    err = err_stream.str();
    return status;
  }

  std::string out;
  std::string err;

 private:
  fs::path before_ = fs::current_path();
  fs::path folder_;
};

inline std::string parallel_file(const std::vector<std::string>& sources) {
  std::string pieces;
  for (const std::string& source : sources) pieces += "<Piece Source='" + source + "'/>";
  return xml_builder({}).file("PUnstructuredGrid", "", pieces);
}

/// The unit square with f = x.
inline std::string square_file() {
  return "# vtk DataFile Version 3.0\nt\nASCII\nDATASET POLYDATA\nPOINTS 4 float\n"
         "0 0 0 1 0 0 1 1 0 0 1 0\nPOLYGONS 1 5\n4 0 1 2 3\nLINES 1 3\n2 0 1\nPOINT_DATA 4\n"
         "SCALARS f float\n0 1 1 0\n";
}

}  // namespace ferry::contour::detail::testing
