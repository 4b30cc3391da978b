// Parses collections, and follows them down to the files that hold grids.
#include "io/read/collection.hpp"

#include <cmath>
#include <map>
#include <set>

#include "io/join/blocks.hpp"
#include "io/read/input_file.hpp"
#include "io/read/numbers.hpp"
#include "io/read/xml_document.hpp"
#include "io/util/json.hpp"

namespace ferry::contour::detail {
namespace {

namespace fs = std::filesystem;

bool is_amr_type(std::string_view type) {
  return type == "vtkoverlappingamr" || type == "vtknonoverlappingamr" ||
         type == "vtkhierarchicalboxdataset";
}

double time_in(std::string_view text) {
  const std::string_view whole = text;
  const double time = count_words(text) == 1 ? take_numbers(text, 1, number_type::float64)[0] : NAN;
  if (!std::isfinite(time)) fail("the time must be a finite number, but is ", in_quotes(whole));
  return time + 0.0;
}

/// The collection in the file at `path`, if it is one. A pipe is not examined, as it can be read
/// only once.
std::optional<collection> collection_at(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return {};
  return parse_collection(input_file(path).bytes());
}

const time_step& only_step(const collection& listed) {
  if (listed.steps.size() > 1) {
    fail("it has ", listed.steps.size(), " time steps, where a single grid is expected");
  }
  return listed.steps.at(0);
}

struct leaf {
  fs::path path;
  std::string place;  // the members that lead to it, for a message
  count_t hierarchy;
};

/// Follows a collection's members down to the grid files. The walk goes on after an error, so that
/// `files` is as complete as it can be, and `finish` throws the first error.
class member_walk {
 public:
  member_walk(const fs::path& index, const time_step& step) { descend(index, step, ""); }

  void finish() const {
    if (!first_error_.empty()) fail(first_error_);
  }

  std::vector<fs::path> files;
  std::vector<leaf> leaves;
  std::vector<std::string> warnings;

 private:
  void descend(const fs::path& index, const time_step& step, const std::string& above) {
    open_.push_back(index);
    warnings.insert(warnings.end(), step.warnings.begin(), step.warnings.end());
    const count_t hierarchy = step.amr ? visited_ + 1 : 0;
    for (const std::string& source : step.members) {
      if (++visited_ > max_members) {
        if (first_error_.empty())
          first_error_ = join("more than the limit of ", max_members, " members");
        break;
      }
      const std::string place =
          join(above, above.empty() ? "" : ": ", "member ", in_quotes(source));
      try {
        visit(find_listed(index, source), place, hierarchy);
      } catch (const input_error& error) {
        if (first_error_.empty()) first_error_ = join(place, ": ", error.what());
      }
    }
    open_.pop_back();
  }

  void visit(const fs::path& path, const std::string& place, count_t hierarchy) {
    files.push_back(path);
    if (const std::optional<collection> inner = collection_at(path)) {
      std::error_code ignored;
      for (const fs::path& outer : open_) {
        if (fs::equivalent(outer, path, ignored)) fail("this collection includes itself");
      }
      if (std::ssize(open_) >= max_nesting)
        fail("collections nest more than ", max_nesting, " deep");
      if (first_error_.empty()) descend(path, only_step(*inner), place);
      return;
    }
    leaves.push_back({path, place, hierarchy});
    for (fs::path& piece : piece_files(path)) files.push_back(std::move(piece));
  }

  std::vector<fs::path> open_;
  std::string first_error_;
  count_t visited_ = 0;
};

dataset read_members(const fs::path& index, const time_step& step, const field_filter& fields) {
  const member_walk walk(index, step);
  walk.finish();
  std::vector<block> blocks(walk.leaves.size());
  for_each_task(std::ssize(blocks), [&](count_t i) {
    const leaf& each = walk.leaves[i];
    blocks[i] = {each.place, within(each.place, [&] { return read_grid(each.path, fields); }),
                 each.hierarchy};
  });
  dataset whole = join_blocks(std::move(blocks), fields.needed);
  whole.warnings.insert(whole.warnings.end(), walk.warnings.begin(), walk.warnings.end());
  return whole;
}

/// Sorts the members of a collection into steps.
class step_sorter {
 public:
  /// `part` tells apart the members of one time.
  void add(std::optional<double> time, const std::string& part, std::string_view source) {
    if (++count_ > max_members) fail("more than the limit of ", max_members, " members");
    timed |= time.has_value();
    // A run that was restarted lists some of its files again.
    if (time && !files_.emplace(*time, source).second) return;
    time_step& step = steps_[time.value_or(0)];
    step.members.emplace_back(source);
    if (!time) return;
    const auto [earlier, is_new] = parts_.try_emplace({*time, part}, source);
    if (is_new || !step.warnings.empty()) return;
    step.warnings.push_back(join(in_quotes(earlier->second), " and ", in_quotes(source),
                                 " have the same time and part, so both are in this step"));
  }

  collection finish(bool amr) {
    collection result{timed, {}};
    if (steps_.empty()) result.steps.emplace_back();
    for (auto& [time, step] : steps_) {
      result.steps.push_back(
          {std::ssize(result.steps), time, std::move(step.members), std::move(step.warnings), amr});
    }
    return result;
  }

  bool timed = false;

 private:
  std::map<double, time_step> steps_;
  std::set<std::pair<double, std::string>> files_;
  std::map<std::pair<double, std::string>, std::string> parts_;
  count_t count_ = 0;
};

/// Parses ParaView's index of a file series.
collection parse_series(std::string_view text) {
  const std::vector<json> files = json::parse(text)["files"].items();
  if (files.empty()) fail("this JSON file is no file series: it has no list of \"files\"");
  step_sorter sorter;
  for (std::size_t i = 0; i < files.size(); ++i) {
    within(join("entry ", i, " of \"files\""), [&] {
      const std::string name = files[i]["name"].content();
      if (name.empty()) fail("it has no name");
      sorter.add(time_in(files[i]["time"].content()), "", name);
    });
  }
  return sorter.finish(false);
}

}  // namespace

bool is_collection_type(std::string_view type) {
  return type == "collection" || type == "vtkmultiblockdataset" || type == "vtkmultipiecedataset" ||
         type.starts_with("vtkpartitioneddataset") || is_amr_type(type);
}

std::optional<collection> parse_collection(std::string_view bytes) {
  std::string spare;
  bytes = plain_bytes(bytes, spare);
  if (trimmed(bytes).starts_with('{')) return parse_series(bytes);
  const std::string type = xml_type_of(bytes);
  if (!is_collection_type(type)) return {};
  const read_options options;
  const xml_document file(bytes, options);
  step_sorter sorter;
  pugi::xml_node untimed;
  file.root().find_node([&](pugi::xml_node node) {
    const auto text = [&](std::string_view name) { return trimmed(attribute(node, name)); };
    if (text("file").empty()) return false;  // a group, or a block that holds nothing
    std::optional<double> time;
    if (!text("timestep").empty()) time = file.at(node, [&] { return time_in(text("timestep")); });
    if (!time && !untimed) untimed = node;
    sorter.add(time, join(text("group"), '/', text("name"), '/', text("part")), text("file"));
    return false;
  });
  if (sorter.timed && untimed) file.at(untimed, [] { fail("it has no timestep, but others do"); });
  return sorter.finish(is_amr_type(type));
}

std::vector<time_step> list_steps(const fs::path& path) {
  return within(path.string(), [&] {
    std::vector<time_step> steps;
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored)) return steps;
    const input_file file(path);
    if (is_hdf(file.bytes())) {
      for (const double time : vtkhdf_times(path)) steps.push_back({std::ssize(steps), time});
    } else if (auto listed = parse_collection(file.bytes()); listed && listed->timed) {
      steps = std::move(listed->steps);
    }
    return steps;
  });
}

dataset read_file(const fs::path& path, const field_filter& fields) {
  return within(path.string(), [&] {
    const std::optional<collection> listed = collection_at(path);
    return listed ? read_members(path, only_step(*listed), fields) : read_grid(path, fields);
  });
}

dataset read_step(const fs::path& path, const time_step& step, const field_filter& fields) {
  return within(join(path.string(), ": step ", step.index), [&] {
    return step.members.empty() ? read_grid(path, fields, step.index)
                                : read_members(path, step, fields);
  });
}

void add_input_files(std::vector<fs::path>& files, const fs::path& path, const time_step* step) {
  within(step ? join(path.string(), ": step ", step->index) : path.string(), [&] {
    files.push_back(path);
    const std::optional<collection> listed = step ? std::nullopt : collection_at(path);
    if (!step && !listed) {
      for (fs::path& piece : piece_files(path)) files.push_back(std::move(piece));
      return;
    }
    const member_walk walk(path, step ? *step : only_step(*listed));
    files.insert(files.end(), walk.files.begin(), walk.files.end());
    walk.finish();
  });
}

}  // namespace ferry::contour::detail
