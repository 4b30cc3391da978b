// Formats a run's report as a summary or as a JSON object.
#include "tool/report/report.hpp"

#include "io/util/errors.hpp"
#include "tool/report/printing.hpp"

namespace ferry::contour::detail {
namespace {

json_members json_of(const run_record& record, const measures& surface) {
  return {{"triangles", join(surface.triangles)},
          {"points", join(surface.points)},
          {"area", json_number(surface.area)},
          {"bounds", json_ranges(surface.bounds)},
          {"cells", join(record.cells)},
          {"backend", json_string(record.backend)},
          {"seconds", json_object({{"read", json_number(record.read_seconds)},
                                   {"adapt", json_number(record.adapt_seconds)},
                                   {"contour", json_number(record.contour_seconds)},
                                   {"write", json_number(record.write_seconds)}})},
          {"segments", join(surface.segments)},
          {"length", json_number(surface.length)},
          {"polylines", join(surface.polylines)}};
}

}  // namespace

std::string summary_text(const run_record& record, const measures& surface,
                         const std::vector<step_record>& steps) {
  std::string levels = counted(std::ssize(record.isovalues), "isovalue");
  if (record.isovalues.size() <= 10) {
    levels.clear();
    for (const double iso : record.isovalues) {
      levels += join(levels.empty() ? "" : ", ", rounded(iso, digits_for(record.isovalues)));
    }
  }
  const auto time = [](double seconds) {
    return seconds < 0.9995 ? rounded(1000 * seconds, 3) + " ms" : rounded(seconds, 3) + " s";
  };
  const std::string points = counted(surface.points, "point");
  const std::string made =
      record.lines && surface.triangles == 0
          ? join(counted(surface.segments, "segment"), " in ", counted(surface.polylines, "line"),
                 ", ", points, ", length ", rounded(surface.length))
          : join(counted(surface.triangles, "triangle"), ", ", points, ", area ",
                 rounded(surface.area));
  std::string text =
      join(record.source, ": ", steps.empty() ? "" : counted(std::ssize(steps), "step") + ", ",
           counted(record.cells, "cell"), ", read in ", time(record.read_seconds), '\n',
           in_quotes(record.field), " at ", levels, ": ", made, ", in ",
           time(record.contour_seconds), " on ", record.backend, '\n');
  if (record.output.empty())
    return text + "Nothing was written. Add -o surface.vtp or -o surface.png\n";
  text += "Wrote " + record.output;
  if (!steps.empty()) text += " and " + steps.front().record.output;
  if (steps.size() > 1) text += " to " + steps.back().record.output;
  return join(text, " in ", time(record.write_seconds), '\n');
}

std::string json_text(const run_record& record, const measures& surface,
                      const std::vector<step_record>& steps) {
  json_members all = json_of(record, surface);
  all.emplace_back("isovalues", json_numbers(record.isovalues));
  std::vector<std::string> items;
  for (const step_record& step : steps) {
    json_members own = json_of(step.record, step.surface);
    const std::string& output = step.record.output;
    own.insert(own.begin(), {{"step", join(step.index)},
                             {"time", json_number(step.time)},
                             {"output", output.empty() ? "null" : json_string(output)}});
    items.push_back(json_object(own));
  }
  if (!steps.empty()) all.emplace_back("steps", json_list(items));
  return json_object(all) + '\n';
}

}  // namespace ferry::contour::detail
