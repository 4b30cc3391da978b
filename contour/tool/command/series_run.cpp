// Runs a time series: checks all files first, holds one step in memory at a time, and gives the
// outputs their names last.
#include "tool/command/series_run.hpp"

#include <deque>
#include <map>

#include "io/util/errors.hpp"
#include "tool/command/run_common.hpp"
#include "tool/command/single_run.hpp"
#include "tool/report/printing.hpp"

namespace ferry::contour::detail {
namespace {

/// Groups the warnings of a series. Steps tend to repeat a warning with other numbers, so only the
/// first is shown, with a count of the rest.
class step_warnings {
 public:
  explicit step_warnings(std::vector<std::string>& shown) : shown_(shown) {}

  void add(count_t step, const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      std::string words = text;
      std::erase_if(words, [](char c) { return (c < 'A' && c != ' ') || c == 'e' || c == 's'; });
      const auto [known, is_new] =
          kinds_.try_emplace(words, kind{shown_.size(), join("step ", step, ": ", text), step});
      kind& same = known->second;
      if (is_new) shown_.push_back(same.first);
      if (std::exchange(same.latest, step) == step) continue;
      shown_[same.line] =
          join(same.first, " (likewise in ", counted(++same.more, "more step"), ')');
    }
  }

 private:
  struct kind {
    std::size_t line;
    std::string first;
    count_t latest;
    count_t more = 0;
  };

  std::vector<std::string>& shown_;
  std::map<std::string, kind> kinds_;
};

/// Lists the input files, which no output may overwrite. Throws if a file of a chosen step is
/// missing. The other steps' files are listed as far as they exist.
std::vector<std::filesystem::path> series_files(const options& chosen,
                                                const std::vector<time_step>& all,
                                                const std::vector<time_step>& steps) {
  std::vector<std::filesystem::path> files;
  if (all.empty()) add_input_files(files, chosen.file);
  auto next = steps.begin();
  for (const time_step& step : all) {
    const bool wanted = next != steps.end() && next->index == step.index;
    next += wanted ? 1 : 0;
    try {
      if (wanted || !chosen.output.empty()) add_input_files(files, chosen.file, &step);
    } catch (const input_error&) {
      if (wanted) throw;
    }
  }
  return files;
}

std::filesystem::path step_output(const options& chosen, count_t index, std::size_t step_count) {
  std::filesystem::path path = chosen.output;
  if (format_of(path) == output_format::pvd) path.replace_extension(".vtp");
  std::string number = std::to_string(index);
  const std::size_t width = std::max<std::size_t>(4, std::to_string(step_count).size());
  number.insert(0, width - number.size(), '0');
  return listed_path(path, join('_', number, path.extension().string()));
}

}  // namespace

std::vector<time_step> choose_steps(const options& chosen, const std::vector<time_step>& steps) {
  if (chosen.steps.empty()) return steps;
  if (steps.empty()) fail(source_of(chosen), ": --steps needs a time series, and this is none");
  const auto from_start = [&](count_t index) {
    if (index >= std::ssize(steps) || index < -std::ssize(steps)) {
      fail(chosen.file, ": there is no step ", index, ". It has steps 0 to ", steps.size() - 1);
    }
    return index < 0 ? index + std::ssize(steps) : index;
  };
  std::vector<bool> wanted(steps.size());
  for (const step_range& range : chosen.steps) {
    const count_t first = from_start(range.first);
    const count_t last = from_start(range.last);
    if (first > last) fail(chosen.file, ": --steps runs backward, from ", first, " to ", last);
    for (count_t index = first; index <= last; index += range.stride) wanted[index] = true;
  }
  std::vector<time_step> result;
  std::copy_if(steps.begin(), steps.end(), std::back_inserter(result),
               [&](const time_step& step) { return wanted[step.index]; });
  return result;
}

std::string run_series(const options& chosen, const std::vector<time_step>& all,
                       std::vector<std::string>& warnings, progress_line& progress) {
  std::vector<time_step> steps = choose_steps(chosen, all);
  if (all.empty()) steps.emplace_back();
  const input_guard inputs(series_files(chosen, all, steps));
  run_record total;
  total.source = source_of(chosen);
  total.backend = resolve_backend(chosen.backend);
  if (!chosen.output.empty()) {
    total.output = chosen.output;
    if (format_of(chosen.output) != output_format::pvd) {
      total.output = std::filesystem::path(chosen.output).replace_extension(".pvd");
    }
    inputs.check_output(total.output);
    for (const time_step& step : steps)
      inputs.check_output(step_output(chosen, step.index, all.size()));
  }

  std::vector<std::string> texts;
  const auto run_of = [&](std::size_t k) {
    const std::string prefix = join("step ", k + 1, " of ", steps.size(), ": ");
    return single_run{
        chosen, all.empty() ? nullptr : &steps[k], texts,
        [&progress, prefix](const std::string& activity) { progress.show(prefix + activity); }};
  };
  if (chosen.levels > 0 && steps.size() > 1) {
    interval range;
    for (std::size_t k = 0; k < steps.size(); ++k) {
      run_of(k).show("finding the range");
      range.include(run_of(k).field_range());
    }
    total.isovalues = isovalues_of(chosen, range);
  }

  step_warnings grouped_warnings(warnings);
  std::deque<output_file> files;
  std::vector<std::pair<double, std::string>> listed;
  std::vector<step_record> records;
  measures sum;
  for (std::size_t k = 0; k < steps.size(); ++k) {
    run_record record;
    record.backend = total.backend;
    record.isovalues = total.isovalues;
    output_file* file = nullptr;
    if (!chosen.output.empty()) {
      const std::filesystem::path path = step_output(chosen, steps[k].index, all.size());
      file = &files.emplace_back(path);
      record.output = path;
      listed.emplace_back(steps[k].time, path.filename());
    }
    const measures made =
        run_of(k)(record, file, format_of(record.output).value_or(output_format::vtp));
    grouped_warnings.add(steps[k].index, texts);
    // Left to itself, a later step might choose another field.
    if (!total.field.empty() && !record.field.empty() && record.field != total.field) {
      fail(total.source, ": step ", steps[k].index, " has the field ", in_quotes(record.field),
           " and an earlier one ", in_quotes(total.field), ". Choose with --field");
    }
    if (total.field.empty()) total.field = record.field;
    total.isovalues = std::exchange(record.isovalues, {});
    total.lines |= record.lines;
    total.cells += record.cells;
    total.read_seconds += record.read_seconds;
    total.adapt_seconds += record.adapt_seconds;
    total.contour_seconds += record.contour_seconds;
    total.write_seconds += record.write_seconds;
    sum.include(made);
    records.push_back({steps[k].index, steps[k].time, std::move(record), made});
  }
  if (!chosen.output.empty()) {
    // The old index is removed first and the new one is committed last, so that no index lists the
    // files of two runs.
    output_file index(total.output);
    write_pvd(index, listed);
    index.finish();
    index.remove_earlier();
    for (output_file& file : files) file.commit();
    index.commit();
  }
  return chosen.json ? json_text(total, sum, records) : summary_text(total, sum, records);
}

}  // namespace ferry::contour::detail
