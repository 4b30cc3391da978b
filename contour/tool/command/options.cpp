// Declares the options to CLI11 and checks how they combine.
#include "tool/command/options.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cmath>
#include <map>

#include "io/read/numbers.hpp"
#include "io/write/write.hpp"
#include "tool/prepare/refine.hpp"
#include "tool/prepare/wavelet.hpp"

namespace ferry::contour::detail {
namespace {

constexpr const char* examples = R"(Examples:
  ferry-contour mesh.vtu --info
  ferry-contour mesh.vtu --field Temperature --iso 300,350 -o fronts.vtp
  ferry-contour flow.pvtu --field U --component magnitude --levels 5 --carry p -o speed.vtp
  ferry-contour scan.vti --iso 500 --normals -o bone.ply
  ferry-contour run.pvd --field T --iso 300 --steps 0::10 -o fronts.pvd
  ferry-contour mesh.vtu --field T --levels 3 --color p --opacity 0.4 --view -y -o fronts.png
  ferry-contour --wavelet 40 --iso 130,200 -o wavelet.png

Exit status: 0, 1 for bad input or a failure, 2 for bad usage.)";

std::vector<std::string_view> split_at(char mark, std::string_view list) {
  std::vector<std::string_view> words;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(mark, start), list.size());
    words.push_back(trimmed(list.substr(start, end - start)));
    start = end + 1;
  }
  return words;
}

double to_finite(std::string_view option, std::string_view word) {
  const std::optional<double> value = to_real(word);
  if (!value || !std::isfinite(*value))
    fail(option, ": ", in_quotes(word), " is not a finite number");
  return *value;
}

void add_isovalues(std::vector<double>& isovalues, std::string_view list) {
  for (const std::string_view word : split_at(',', list)) {
    const double value = to_finite("--iso", word);
    if (std::count(isovalues.begin(), isovalues.end(), value) == 0) isovalues.push_back(value);
  }
}

void add_steps(std::vector<step_range>& ranges, std::string_view list) {
  const auto index = [](std::string_view word) {
    if (word == "first" || word == "last") return count_t{word == "last" ? -1 : 0};
    return to_count(word, "a step of --steps", -max_count);
  };
  for (const std::string_view item : split_at(',', list)) {
    const std::vector<std::string_view> parts = split_at(':', item);
    if (parts.size() > 3)
      fail("--steps must look like 3, 0:10 or 0:100:5, but has ", in_quotes(item));
    step_range& range = ranges.emplace_back();
    if (parts.size() == 1) range.last = index(parts[0]);
    if (!parts[0].empty()) range.first = index(parts[0]);
    if (parts.size() > 1 && !parts[1].empty()) range.last = index(parts[1]);
    if (parts.size() > 2) range.stride = to_count(parts[2], "the stride of --steps", 1);
  }
}

view_angles to_view(const std::string& text) {
  static const std::map<std::string, view_angles> sides{{"x", {0, 0}},    {"-x", {180, 0}},
                                                        {"y", {90, 0}},   {"-y", {-90, 0}},
                                                        {"z", {-90, 90}}, {"-z", {-90, -90}}};
  const auto side = sides.find(lower_case(text.substr(text.starts_with('+') ? 1 : 0)));
  if (side != sides.end()) return side->second;
  const std::vector<std::string_view> words = split_at(',', text);
  if (words.size() != 2) {
    fail("--view must be x, -x, y, -y, z, -z or two angles such as 30,20, but is ",
         in_quotes(text));
  }
  return {to_finite("--view", words[0]), to_finite("--view", words[1])};
}

std::array<double, 2> to_colour_range(const std::string& text) {
  const std::vector<std::string_view> words = split_at(',', text);
  const std::array ends{to_finite("--color-range", words.front()),
                        to_finite("--color-range", words.back())};
  if (words.size() != 2 || ends[0] >= ends[1]) {
    fail("--color-range must be a low and a higher value, but is ", in_quotes(text));
  }
  return ends;
}

void check_backend(std::string_view name) {
  const std::size_t colon = name.find(':');
  const std::string_view kind = name.substr(0, colon);
  if (kind == "cuda" || kind == "hip" || kind == "sycl") {
    if (colon != std::string_view::npos) to_count(name.substr(colon + 1), "--backend's device");
  } else if (name != "auto" && name != "cpu" && name != "checked") {
    fail("--backend must be auto, cpu, checked, cuda[:N], hip[:N] or sycl[:N], but is ",
         in_quotes(name));
  }
}

void set_size(options& chosen, const std::string& size) {
  const std::size_t cross = lower_case(size).find('x');
  if (cross == std::string::npos) fail("--size must look like 1200x900, but is ", in_quotes(size));
  chosen.width = static_cast<int>(to_count(size.substr(0, cross), "--size's width", 16, 8192));
  chosen.height = static_cast<int>(to_count(size.substr(cross + 1), "--size's height", 16, 8192));
}

int to_component(const std::string& text) {
  if (lower_case(text) == "magnitude") return magnitude_component;
  if (const std::string axis = lower_case(text); axis == "x" || axis == "y" || axis == "z")
    return axis[0] - 'x';
  return static_cast<int>(to_count(text, "--component, unless it is x, y, z or magnitude,"));
}

void check_together(const options& chosen, const CLI::App& app) {
  if (chosen.file.empty() == (chosen.wavelet == 0)) fail("give either a FILE or --wavelet N");
  if (!chosen.info && chosen.isovalues.empty() && chosen.levels == 0) {
    fail("give --iso V or --levels N. --info shows the fields and their ranges");
  }
  check_backend(chosen.backend);
  const std::optional<output_format> format = format_of(chosen.output);
  if (app.count("--output") > 0 && !format) {
    fail("the output ", in_quotes(chosen.output),
         " must end in .vtp, .pvtp, .vtk, .ply, .stl, .obj, .png or .pvd");
  }
  if (format == output_format::png) {
    if (chosen.carry_all || (!chosen.colour && chosen.carry.size() > 1)) {
      fail("a picture shows one field. Name it with --color");
    }
    return;
  }
  if ((chosen.carry_all || !chosen.carry.empty()) && !(format && holds_fields(*format))) {
    fail(
        "--carry and --carry-all need an output that holds fields: .vtp, .pvtp, .pvd, .vtk or "
        ".ply");
  }
  for (const char* name : {"--size", "--color", "--color-range", "--view", "--opacity"}) {
    if (app.count(name) > 0) fail(name, " needs an output that ends in .png");
  }
}

/// For a picture, makes --carry imply --color, and --color imply --carry.
void settle_colour(options& chosen) {
  if (format_of(chosen.output) != output_format::png) return;
  if (chosen.colour) chosen.carry.push_back(*chosen.colour);
  if (!chosen.carry.empty()) chosen.colour = chosen.carry.back();
}

void declare(CLI::App& app, options& chosen) {
  using text = const std::string&;
  const auto option = [&](const char* name, const char* value, const char* help, auto take) {
    return app.add_option_function<std::string>(name, take, help)->option_text(value);
  };
  const auto whole = [&](const char* name, const char* value, const char* help, int& target,
                         count_t most) {
    return option(name, value, help, [name, most, &target](text word) {
      target = static_cast<int>(to_count(word, name, 1, most));
    });
  };
  const auto repeated = [&](const char* name, const char* value, const char* help, auto take) {
    return app.add_option(name, CLI::callback_t{}, help)
        ->each(take)
        ->take_all()
        ->expected(1)
        ->option_text(value);
  };

  app.add_option("FILE", chosen.file,
                 "A VTK file: legacy, XML, parallel, VTKHDF, .vtm, .vthb, .pvd or .series")
      ->type_name("");
  whole("--wavelet", "N", "Use the test field on [-N, N]^3, as tetrahedra", chosen.wavelet,
        max_wavelet);
  auto* info = app.add_flag("--info", chosen.info, "Describe the grid and its fields, and stop");
  auto* iso = repeated("--iso", "V[,V...]", "The isovalues",
                       [&](text list) { add_isovalues(chosen.isovalues, list); });
  auto* levels = whole("--levels", "N", "N evenly spaced isovalues inside the field's range",
                       chosen.levels, 10000)
                     ->excludes(iso);
  auto* field = option("--field", "NAME", "A point field, else a cell field, or Points",
                       [&](text name) { chosen.field.name = as_utf8(name); });
  option("--cell-field", "NAME", "A cell field, even if a point field has that name",
         [&](text name) {
           chosen.field.name = as_utf8(name);
           chosen.field.cells_only = true;
         })
      ->excludes(field);
  option("--component", "K|x|y|z|magnitude", "A component of the field, from 0, or its length",
         [&](text word) { chosen.field.component = to_component(word); });
  whole("--refine", "N", "Follow quadratic and Lagrange cells in N steps from node to node",
        chosen.refine, max_refinement);
  auto* output =
      option("-o,--output", "OUT", "A .vtp, .pvtp, .vtk, .ply, .stl, .obj, .png or .pvd file",
             [&](text path) { chosen.output = path; });
  app.add_flag("--normals", chosen.normals, "Write a normal for each point");
  repeated("--carry", "NAME", "Write this point or cell field too. May be repeated",
           [&](text name) { chosen.carry.push_back(as_utf8(name)); });
  app.add_flag("--carry-all", chosen.carry_all, "Write every point and cell field");
  option("--size", "WxH", "The size of a picture (1200x900)",
         [&](text size) { set_size(chosen, size); });
  option("--color,--colour,--color-by,--colour-by", "NAME",
         "Colour a picture by this field, with a legend",
         [&](text name) { chosen.colour = as_utf8(name); });
  option("--color-range,--colour-range", "LOW,HIGH",
         "The values at the ends of the colours (those shown)",
         [&](text range) { chosen.colour_range = to_colour_range(range); });
  option("--view", "SIDE|AZ,EL",
         "Look from x, -x, y, -y, z or -z, or from an azimuth and elevation",
         [&](text side) { chosen.view = to_view(side); });
  option("--opacity", "A", "Below 1, a picture shows what lies behind a surface", [&](text word) {
    chosen.opacity = to_finite("--opacity", word);
    if (chosen.opacity <= 0 || chosen.opacity > 1) fail("--opacity must be above 0 and at most 1");
  });
  repeated("--steps", "A[:B[:S]],...",
           "Steps of a series, from 0: A to B, every S. -1 is the last (all)",
           [&](text list) { add_steps(chosen.steps, list); });
  option("--backend", "NAME", "auto (the default), cpu, checked, cuda[:N], hip[:N] or sycl[:N]",
         [&](text name) { chosen.backend = name; });
  whole("--threads", "N", "CPU threads (all)", chosen.threads, 1024);
  whole("--repeat", "K", "Contour K times and report the best time", chosen.repeat, 1000000);
  app.add_flag("--json", chosen.json, "Print the report as one JSON object");
  info->excludes(iso, levels, output)->option_text(" ");  // or the help lists what it excludes
}

}  // namespace

std::variant<options, int> parse_options(std::vector<std::string> arguments, std::ostream& out,
                                         std::ostream& err) {
  options chosen;
  CLI::App app("Extracts isosurfaces and contour lines from VTK files, on CPU threads or a GPU.",
               "ferry-contour");
  app.footer(examples);
  app.set_version_flag("--version", "ferry-contour " FERRY_CONTOUR_VERSION);
  declare(app, chosen);
  const auto complain = [&](const char* cause) {
    err << "ferry-contour: " << cause << "\nRun ferry-contour --help for the options.\n";
    return 2;
  };
  try {
    std::reverse(arguments.begin(), arguments.end());  // as CLI11 takes them
    app.parse(arguments);
    check_together(chosen, app);
    settle_colour(chosen);
  } catch (const CLI::ParseError& error) {
    return error.get_exit_code() == 0 ? app.exit(error, out, err) : complain(error.what());
  } catch (const input_error& error) {
    return complain(error.what());
  }
  return chosen;
}

}  // namespace ferry::contour::detail
