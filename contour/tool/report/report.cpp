// Formats a run's report as a summary or as a JSON object.
#include "tool/report/report.hpp"

#include "io/util/errors.hpp"
#include "tool/report/printing.hpp"

namespace ferry::contour::detail {
namespace {

json::members json_of(const run_record& record, const measures& surface) {
  return {{"triangles", surface.triangles},
          {"points", surface.points},
          {"area", surface.area},
          {"bounds", json_ranges(surface.bounds)},
          {"cells", record.cells},
          {"backend", record.backend},
          {"seconds", json::object({{"read", record.read_seconds},
                                    {"adapt", record.adapt_seconds},
                                    {"contour", record.contour_seconds},
                                    {"write", record.write_seconds}})},
          {"segments", surface.segments},
          {"length", surface.length},
          {"polylines", surface.polylines}};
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
  json::members all = json_of(record, surface);
  all.emplace_back("isovalues", json::list({record.isovalues.begin(), record.isovalues.end()}));
  std::vector<json> items;
  for (const step_record& step : steps) {
    json::members own = json_of(step.record, step.surface);
    const std::string& output = step.record.output;
    own.insert(own.begin(), {{"step", step.index},
                             {"time", step.time},
                             {"output", output.empty() ? json() : json(output)}});
    items.push_back(json::object(own));
  }
  if (!steps.empty()) all.emplace_back("steps", json::list(items));
  return json::object(all).line();
}

}  // namespace ferry::contour::detail
