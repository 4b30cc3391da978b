// Picks the reader for a file that holds a grid.
#include "io/read/read.hpp"

#include "io/model/cells.hpp"
#include "io/read/input_file.hpp"
#include "io/read/numbers.hpp"
#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

dataset read_text_or_binary(std::string_view bytes, const read_options& options) {
  const std::string_view content = trimmed(bytes);
  if (content.empty()) fail("the file is empty");
  if (content[0] == '<') return read_xml(bytes, options);
  if (content[0] == '#') return read_legacy(bytes, options);
  if (bytes.starts_with("\x1f\x8b")) fail("this is a gzip archive. Unpack it first");
  if (is_hdf(bytes)) return read_vtkhdf(bytes, options);
  if (bytes.starts_with("version https://git-lfs")) {
    fail("this is a Git LFS pointer, not the data. Run git lfs pull");
  }
  fail("not a VTK file: it starts with ", in_quotes(content.substr(0, 20)),
       ", not with \"# vtk DataFile\" or \"<VTKFile\"");
}

dataset read_path(const std::filesystem::path& path, read_options options) {
  const input_file file(path);
  options.done_with = [&](std::string_view part) { file.evict(part); };
  if (file.is_mapped()) options.path = path;
  return read_bytes(file.bytes(), options);
}

}  // namespace

dataset read_bytes(std::string_view bytes, const read_options& options) {
  std::string spare;
  dataset result = read_text_or_binary(plain_bytes(bytes, spare), options);
  compact_cells(result);
  return result;
}

dataset read_grid(const std::filesystem::path& path, const field_filter& fields,
                  std::optional<count_t> step) {
  const auto read_piece = [&](std::string_view source) {
    return read_path(find_listed(path, source), {.fields = fields});
  };
  return read_path(path, {.fields = fields, .read_piece = read_piece, .step = step});
}

std::vector<std::filesystem::path> piece_files(const std::filesystem::path& path) {
  std::vector<std::filesystem::path> files;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return files;
  const input_file file(path);
  std::string spare;
  if (!is_parallel_type(xml_type_of(plain_bytes(file.bytes(), spare)))) return files;
  read_options options;
  options.list_piece = [&](std::string_view source) {
    within("piece " + in_quotes(source), [&] { files.push_back(find_listed(path, source)); });
  };
  read_bytes(file.bytes(), options);
  return files;
}

}  // namespace ferry::contour::detail
