// Parses collections, and follows them down to the files that hold grids.
#include "io/read/collection.hpp"

#include <cmath>
#include <map>
#include <set>

#include "io/join/blocks.hpp"
#include "io/read/input_file.hpp"
#include "io/read/numbers.hpp"
#include "io/read/xml_document.hpp"

namespace ferry::contour::detail {
namespace {

namespace fs = std::filesystem;

double time_in(std::string_view text) {
  const std::string_view whole = text;
  const double time = count_words(text) == 1 ? take_numbers(text, 1, number_type::float64)[0] : NAN;
  if (!std::isfinite(time)) fail("timestep must be a finite number, but is ", in_quotes(whole));
  return time + 0.0;
}

/// The collection in the file at `path`, if it is one. A pipe is not examined, as it can be read
/// only once.
std::optional<collection> collection_at(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return {};
  return parse_collection(input_file(path).bytes());
}

const std::vector<std::string>& only_step(const collection& listed) {
  if (listed.steps.size() > 1) {
    fail("it has ", listed.steps.size(), " time steps, where a single grid is expected");
  }
  return listed.steps.at(0).members;
}

struct leaf {
  fs::path path;
  std::string place;  // the members that lead to it, for a message
};

/// Follows a collection's members down to the grid files. The walk goes on after an error, so that
/// `files` is as complete as it can be, and `finish` throws the first error.
class member_walk {
 public:
  member_walk(const fs::path& index, const std::vector<std::string>& members) {
    descend(index, members, "");
  }

  void finish() const {
    if (!first_error_.empty()) fail(first_error_);
  }

  std::vector<fs::path> files;
  std::vector<leaf> leaves;

 private:
  void descend(const fs::path& index, const std::vector<std::string>& members,
               const std::string& above) {
    open_.push_back(index);
    for (const std::string& source : members) {
      if (++visited_ > max_members) {
        if (first_error_.empty())
          first_error_ = join("more than the limit of ", max_members, " members");
        break;
      }
      const std::string place =
          join(above, above.empty() ? "" : ": ", "member ", in_quotes(source));
      try {
        visit(find_listed(index, source), place);
      } catch (const input_error& error) {
        if (first_error_.empty()) first_error_ = join(place, ": ", error.what());
      }
    }
    open_.pop_back();
  }

  void visit(const fs::path& path, const std::string& place) {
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
    leaves.push_back({path, place});
    for (fs::path& piece : piece_files(path)) files.push_back(std::move(piece));
  }

  std::vector<fs::path> open_;
  std::string first_error_;
  count_t visited_ = 0;
};

dataset read_members(const fs::path& index, const std::vector<std::string>& members,
                     const field_filter& fields) {
  const member_walk walk(index, members);
  walk.finish();
  std::vector<block> blocks(walk.leaves.size());
  for_each_task(std::ssize(blocks), [&](count_t i) {
    const leaf& each = walk.leaves[i];
    blocks[i] = {each.place, within(each.place, [&] { return read_grid(each.path, fields); })};
  });
  return join_blocks(std::move(blocks), fields.needed);
}

}  // namespace

std::optional<collection> parse_collection(std::string_view bytes) {
  static const std::set<std::string> types{"collection", "vtkmultiblockdataset",
                                           "vtkmultipiecedataset", "vtkpartitioneddataset",
                                           "vtkpartitioneddatasetcollection"};
  std::string spare;
  bytes = plain_bytes(bytes, spare);
  if (!types.contains(xml_type_of(bytes))) return {};
  const read_options options;
  const xml_document file(bytes, options);
  collection result;
  std::map<double, std::vector<std::string>> by_time;
  std::set<std::pair<double, std::string_view>> seen;
  pugi::xml_node untimed;
  count_t count = 0;
  file.root().find_node([&](pugi::xml_node node) {
    const std::string_view source = trimmed(attribute(node, "file"));
    if (source.empty()) return false;  // a group, or a block that holds nothing
    if (++count > max_members) fail("more than the limit of ", max_members, " members");
    const std::string_view stated = trimmed(attribute(node, "timestep"));
    const double time = stated.empty() ? 0 : file.at(node, [&] { return time_in(stated); });
    result.timed |= !stated.empty();
    if (stated.empty() && !untimed) untimed = node;
    // A run that was restarted lists some of its files again.
    if (stated.empty() || seen.emplace(time, source).second) by_time[time].emplace_back(source);
    return false;
  });
  if (result.timed && untimed) file.at(untimed, [] { fail("it has no timestep, but others do"); });
  if (by_time.empty()) result.steps.emplace_back();
  for (auto& [time, members] : by_time) {
    result.steps.push_back({std::ssize(result.steps), time, std::move(members)});
  }
  return result;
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
                                : read_members(path, step.members, fields);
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
    const member_walk walk(path, step ? step->members : only_step(*listed));
    files.insert(files.end(), walk.files.begin(), walk.files.end());
    walk.finish();
  });
}

}  // namespace ferry::contour::detail
