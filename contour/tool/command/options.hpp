// The command line of ferry-contour.
#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace ferry::contour::detail {

inline constexpr int magnitude_component = -1;

/// Which numbers of a file are contoured.
struct field_choice {
  std::optional<std::string> name;
  bool cells_only = false;
  std::optional<int> component;  // an index, or `magnitude_component`
};

/// Steps from `first` to `last`. A negative index counts from the end.
struct step_range {
  std::int64_t first = 0;
  std::int64_t last = -1;
  std::int64_t stride = 1;
};

/// Where the camera stands, in degrees: round from the x axis toward y, and up toward z.
struct view_angles {
  double azimuth;
  double elevation;
};

struct options {
  std::string file;
  int wavelet = 0;
  std::vector<double> isovalues;
  int levels = 0;
  field_choice field;
  int refine = 1;
  std::string backend = "auto";
  int threads = 0;
  int repeat = 1;
  std::string output;
  bool normals = false;
  std::vector<std::string> carry;
  bool carry_all = false;
  int width = 1200;
  int height = 900;
  std::optional<std::string> colour;  // the field to colour by, which is also in `carry`
  std::optional<std::array<double, 2>> colour_range;
  std::optional<view_angles> view;
  double opacity = 1;
  std::vector<step_range> steps;
  bool json = false;
  bool info = false;
};

/// The options, or else the exit status after help or an error has been printed.
std::variant<options, int> parse_options(std::vector<std::string> arguments, std::ostream& out,
                                         std::ostream& err);

}  // namespace ferry::contour::detail
