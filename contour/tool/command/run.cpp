// Picks the kind of run, and prints its report, warnings and errors.
#include "tool/command/run.hpp"

#include <ostream>
#include <sstream>

#include "io/util/errors.hpp"
#include "tool/command/run_common.hpp"
#include "tool/command/series_run.hpp"
#include "tool/command/shared_run.hpp"
#include "tool/command/single_run.hpp"
#include "tool/report/info.hpp"

namespace ferry::contour::detail {
namespace {

std::string describe(const options& chosen, const std::vector<time_step>& steps,
                     std::vector<std::string>& warnings) {
  const std::vector<time_step> named = choose_steps(chosen, steps);
  const dataset grid = load(chosen, chosen.file, named.empty() ? nullptr : named.data());
  warnings = grid.warnings;
  if (!grid.refusal.empty()) warnings.push_back(grid.refusal);
  std::vector<std::filesystem::path> files;
  try {
    for (const time_step& step : named) add_input_files(files, chosen.file, &step);
  } catch (const input_error& error) {
    warnings.emplace_back(std::string_view(error.what()).substr(chosen.file.size() + 2));
  }
  const count_t shown = named.empty() ? 0 : named[0].index;
  return chosen.json ? info_json(grid, steps, shown)
                     : info_text(source_of(chosen), grid, steps, shown);
}

std::string run_alone(const options& chosen, std::vector<std::string>& warnings,
                      progress_line& progress) {
  std::optional<output_file> file;
  if (!chosen.output.empty()) {
    input_guard(chosen).check_output(chosen.output);
    file.emplace(chosen.output);
  }
  run_record record;
  record.source = source_of(chosen);
  record.output = chosen.output;
  record.backend = resolve_backend(chosen.backend);
  const single_run run{chosen, nullptr, warnings,
                       [&](const std::string& activity) { progress.show(activity); }};
  const measures total =
      run(record, file ? &*file : nullptr, format_of(chosen.output).value_or(output_format::vtp));
  if (file) file->commit();
  return chosen.json ? json_text(record, total) : summary_text(record, total);
}

/// Returns the text for standard output.
std::string execute(const options& chosen, const rank_group& ranks,
                    std::vector<std::string>& warnings, std::ostream* terminal) {
  progress_line progress(terminal);
  if (chosen.threads > 0) use_threads(chosen.threads);
  if (chosen.info && ranks.rank > 0) return {};
  const std::optional<output_format> format = format_of(chosen.output);
  if (!chosen.info && (ranks.size > 1 || format == output_format::pvtp)) {
    return run_shared(chosen, ranks, warnings);
  }
  progress.show("reading");
  const std::vector<time_step> steps = list_steps(chosen.file);
  if (chosen.info) return describe(chosen, steps, warnings);
  if (!steps.empty() || !chosen.steps.empty() || format == output_format::pvd) {
    return run_series(chosen, steps, warnings, progress);
  }
  return run_alone(chosen, warnings, progress);
}

int run_rank(std::vector<std::string> arguments, std::ostream& out, std::ostream& err,
             bool err_is_terminal, const rank_group& ranks) {
  const std::variant<options, int> parsed = parse_options(std::move(arguments), out, err);
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  const auto& chosen = std::get<options>(parsed);
  if (ranks.size > 1 && !chosen.output.empty() && format_of(chosen.output) != output_format::pvtp) {
    err << "ferry-contour: on " << ranks.size << " ranks the output must end in .pvtp\n";
    return 2;
  }

  std::vector<std::string> warnings;
  std::string report;
  std::string failure;
  try {
    report = execute(chosen, ranks, warnings, err_is_terminal ? &err : nullptr);
  } catch (const std::exception& error) {
    failure = failure_text(chosen, error);
  }
  for (const std::string& warning : warnings) {
    err << "ferry-contour: warning: " << source_of(chosen) << ": " << warning << '\n';
  }
  if (failure.empty() && !(out << report << std::flush))
    failure = "cannot write to standard output";
  if (!failure.empty()) err << "ferry-contour: " << failure << '\n';
  return failure.empty() ? 0 : 1;
}

}  // namespace

int run(std::vector<std::string> arguments, std::ostream& out, std::ostream& err,
        bool err_is_terminal, const rank_group& ranks) {
  if (ranks.rank == 0) return run_rank(std::move(arguments), out, err, err_is_terminal, ranks);
  std::ostringstream discarded;
  return run_rank(std::move(arguments), discarded, discarded, false, ranks);
}

}  // namespace ferry::contour::detail
