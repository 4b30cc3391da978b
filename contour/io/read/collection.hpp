// Files that list other files: the blocks of a .vtm or .vthb, and the steps of a .pvd or .series.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/read/read.hpp"

namespace ferry::contour::detail {

inline constexpr count_t max_members = 1 << 16;
inline constexpr count_t max_nesting = 32;

struct time_step {
  count_t index = 0;
  double time = 0;
  std::vector<std::string> members = {};  // none if the step lies in the file itself
  std::vector<std::string> warnings = {};
  bool amr = false;  // the members are the boxes of an AMR hierarchy
};

struct collection {
  bool timed = false;
  std::vector<time_step> steps;  // in the order of their times. Just one unless `timed`
};

/// What a collection lists, or nothing if `bytes` are some other file.
std::optional<collection> parse_collection(std::string_view bytes);

/// The steps of a time series, or an empty list for any other file.
std::vector<time_step> list_steps(const std::filesystem::path& path);

/// Reads one of `list_steps(path)`, as `read_file` reads a file.
dataset read_step(const std::filesystem::path& path, const time_step& step,
                  const field_filter& fields);

/// Adds to `files` every file that reading `path`, or that step of it, would open, without reading
/// a grid. If a file is missing or includes itself, the function adds all that it can find and then
/// throws.
void add_input_files(std::vector<std::filesystem::path>& files, const std::filesystem::path& path,
                     const time_step* step = nullptr);

}  // namespace ferry::contour::detail
