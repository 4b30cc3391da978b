// Runs the command on several ranks. The ranks exchange their reports after each phase, so that
// none waits for a rank that has failed.
#include "tool/command/shared_run.hpp"

#include <algorithm>
#include <optional>

#include "io/read/read.hpp"
#include "io/util/errors.hpp"
#include "io/write/write.hpp"
#include "tool/command/run_common.hpp"
#include "tool/engine/assemble.hpp"
#include "tool/prepare/fields.hpp"
#include "tool/report/stopwatch.hpp"

namespace ferry::contour::detail {
namespace {

namespace fs = std::filesystem;

/// Whether the points on the piece's border would get the mean of its own cells only.
bool lacks_neighbours(const dataset& grid, const field_choice& choice) {
  if (!choice.name || find_field(grid.cell_fields, *choice.name) == nullptr) return false;
  if (!choice.cells_only && find_field(grid.point_fields, *choice.name) != nullptr) return false;
  return ghost_marks(grid.cell_fields).empty();
}

class shared_run {
 public:
  shared_run(const options& chosen, const rank_group& ranks, std::vector<std::string>& warnings)
      : chosen_(chosen), ranks_(ranks), warnings_(warnings) {}

  std::string operator()() {
    on_all_ranks([&] { choose_share(); });
    on_all_ranks([&] { read_share(); });
    for (const rank_report& each : all_) dimension_ = std::max(dimension_, each.dimension);
    for (const rank_report& each : all_) {
      if (each.dimension == dimension_) range_.include(each.range);
    }
    record_.lines = dimension_ == 2;
    record_.isovalues = isovalues_of(chosen_, range_);
    on_all_ranks([&] { contour_share(); });
    on_all_ranks([&] { join_share(); });
    if (!chosen_.output.empty()) write();
    return report();
  }

 private:
  struct piece {
    std::string name;
    prepared_input input;
  };

  /// Runs `step`, and throws on every rank if it threw on one.
  void on_all_ranks(const std::function<void()>& step) {
    try {
      step();
    } catch (const std::exception& error) {
      own_.failure = join(ranks_.size > 1 ? join("rank ", ranks_.rank, ": ") : "",
                          failure_text(chosen_, error));
    }
    all_ = ranks_.exchange(own_);
    own_.warnings.clear();
    for (const rank_report& each : all_) {
      for (const std::string& text : each.warnings) {
        if (std::count(warnings_.begin(), warnings_.end(), text) == 0) warnings_.push_back(text);
      }
    }
    for (const rank_report& each : all_) {
      if (!each.failure.empty()) fail(each.failure);
    }
  }

  fs::path output_of(int rank) const {
    return listed_path(chosen_.output, join('_', rank, ".vtp"));
  }

  void choose_share() {
    record_.backend = resolve_backend(chosen_.backend);
    if (!chosen_.steps.empty() || !list_steps(chosen_.file).empty()) {
      fail(chosen_.file, ": a time series needs one process, and an output other than .pvtp");
    }
    std::vector<fs::path> files;
    if (lower_case(fs::path(chosen_.file).extension().string()) == ".pvtu") {
      files = within(chosen_.file, [&] { return piece_files(chosen_.file); });
    }
    if (files.empty()) files.emplace_back(source_of(chosen_));
    piece_count_ = std::ssize(files);
    // Each rank takes consecutive pieces, so that the order of the triangles does not depend on the
    // number of ranks.
    for (count_t i = 0; i < piece_count_; ++i) {
      if (i * ranks_.size / piece_count_ == ranks_.rank) files_.push_back(files[i].string());
    }
    if (chosen_.output.empty()) return;
    const input_guard inputs(chosen_);
    if (ranks_.rank == 0) inputs.check_output(chosen_.output);
    if (!files_.empty()) inputs.check_output(output_of(ranks_.rank));
  }

  void add_warnings(const std::string& file, const std::vector<std::string>& texts) {
    const std::string place = file == source_of(chosen_) ? "" : "piece " + file + ": ";
    for (const std::string& text : texts) own_.warnings.push_back(place + text);
  }

  void read_share() {
    for (const std::string& file : files_) {
      const stopwatch reading;
      dataset grid = load(chosen_, file);
      own_.read_seconds += reading.seconds();
      own_.cells += grid.cell_count;
      add_warnings(file, std::exchange(grid.warnings, {}));
      if (grid.cell_count == 0) continue;  // such a piece often lacks the fields too
      if (piece_count_ > 1 && lacks_neighbours(grid, chosen_.field)) {
        own_.warnings.emplace_back(
            "without ghost cells, a cell field's surface may have cracks between pieces");
      }
      const stopwatch preparing;
      pieces_.push_back({file, within(file, [&] { return prepare(std::move(grid), chosen_); })});
      add_warnings(file, pieces_.back().input.grid.warnings);
      const int dimension = pieces_.back().input.grid.dimension();
      if (dimension > own_.dimension) own_.range = {};
      own_.dimension = std::max(own_.dimension, dimension);
      if (dimension == own_.dimension) own_.range.include(contoured_range(pieces_.back().input));
      own_.adapt_seconds += preparing.seconds();
    }
  }

  void contour_share() {
    own_.triangles.resize(record_.isovalues.size());
    for (piece& each : pieces_) {
      const prepared_input input = std::move(each.input);
      if (dimension_ > 1 && input.grid.dimension() < dimension_) {
        add_warnings(each.name, {join("skipped all its cells, which are below ",
                                      dimension_ == 2 ? "two" : "three", " dimensions")});
        continue;
      }
      extraction made = run_extraction(record_.backend, input.grid, input.values, record_.isovalues,
                                       chosen_.repeat, [](count_t) {});
      own_.adapt_seconds += made.adapt_seconds;
      own_.contour_seconds += made.contour_seconds;
      std::vector<std::string> skipped;
      warn_of_skipped_cells(skipped, input, made);
      add_warnings(each.name, skipped);
      for (std::size_t k = 0; k < made.level_sets.size(); ++k) {
        own_.triangles[k] += made.level_sets[k].cells.size();
      }
      const stopwatch assembling;
      parts_.push_back(assemble(input, std::move(made.level_sets)));
      own_.layouts.push_back(layout_of(parts_.back()));
      own_.write_seconds += assembling.seconds();
    }
  }

  void join_share() {
    std::vector<mesh_layout> layouts;
    for (int rank = 0; rank < ranks_.size; ++rank) {
      const std::vector<mesh_layout>& of_rank = all_[rank].layouts;
      layouts.insert(layouts.end(), of_rank.begin(), of_rank.end());
      if (!of_rank.empty()) outputs_.push_back(output_of(rank).filename().string());
    }
    own_.layouts.clear();
    const mesh_layout common = within(source_of(chosen_), [&] {
      if (layouts.empty()) fail("it has no cells");
      return common_layout(layouts, own_.warnings);
    });
    record_.field = common.point_fields[0].name;
    if (parts_.empty()) return;
    const stopwatch joining;
    surface_ = join_meshes(std::move(parts_), common);
    own_.surface = measure(*surface_);
    own_.write_seconds += joining.seconds();
  }

  /// Writes the pieces and the index. No file gets its name until all are written. The old index is
  /// removed first and the new one is committed last, so that no index lists the pieces of two
  /// runs.
  void write() {
    const stopwatch writing;
    // The index describes the arrays, so the first rank that has a surface writes it.
    const bool writes_index = surface_ && outputs_[0] == output_of(ranks_.rank).filename();
    std::optional<output_file> part;
    std::optional<output_file> index;
    on_all_ranks([&] {
      if (!surface_) return;
      if (chosen_.normals) add_normals(*surface_, own_.warnings);
      write_mesh(part.emplace(output_of(ranks_.rank)), output_format::vtp, *surface_);
      if (writes_index) write_pvtp(index.emplace(chosen_.output), *surface_, outputs_);
    });
    on_all_ranks([&] {
      if (index) index->remove_earlier();
    });
    on_all_ranks([&] {
      if (part) part->commit();
    });
    on_all_ranks([&] {
      if (index) index->commit();
      own_.write_seconds += writing.seconds();
    });
  }

  std::string report() {
    record_.source = source_of(chosen_);
    record_.output = chosen_.output;
    measures total;
    for (const rank_report& each : all_) {
      total.include(each.surface);
      record_.cells += each.cells;
      record_.read_seconds = std::max(record_.read_seconds, each.read_seconds);
      record_.adapt_seconds = std::max(record_.adapt_seconds, each.adapt_seconds);
      record_.contour_seconds = std::max(record_.contour_seconds, each.contour_seconds);
      record_.write_seconds = std::max(record_.write_seconds, each.write_seconds);
    }
    if (chosen_.output.empty()) record_.write_seconds = 0;
    std::vector<double> empty;
    for (std::size_t k = 0; k < record_.isovalues.size(); ++k) {
      const auto has_some = [&](const rank_report& each) { return each.triangles[k] > 0; };
      if (std::none_of(all_.begin(), all_.end(), has_some)) empty.push_back(record_.isovalues[k]);
    }
    warn_of_empty_surfaces(warnings_, empty, record_.field, range_, record_.lines);
    return chosen_.json ? json_text(record_, total) : summary_text(record_, total);
  }

  const options& chosen_;
  const rank_group& ranks_;
  std::vector<std::string>& warnings_;
  rank_report own_;
  std::vector<rank_report> all_;
  run_record record_;
  interval range_;
  int dimension_ = 0;
  count_t piece_count_ = 0;
  std::vector<std::string> outputs_;  // the output files of all ranks

  // This rank's share, in its successive forms.
  std::vector<std::string> files_;
  std::vector<piece> pieces_;
  std::vector<mesh> parts_;
  std::optional<mesh> surface_;
};

}  // namespace

std::string run_shared(const options& chosen, const rank_group& ranks,
                       std::vector<std::string>& warnings) {
  return shared_run(chosen, ranks, warnings)();
}

}  // namespace ferry::contour::detail
