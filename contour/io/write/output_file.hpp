// A file that is written whole or not at all.
#pragma once

#include <atomic>
#include <cstring>
#include <filesystem>
#include <string>
#include <string_view>

namespace ferry::contour::detail {

/// Writes beside `path` under another name, and moves that into place on `commit`. Until then an
/// earlier file stays as it is. Failures throw `input_error`, with the path and the cause.
class output_file {
 public:
  explicit output_file(const std::filesystem::path& path);
  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;
  ~output_file();

  void write(std::string_view bytes);

  /// Closes the file before `commit`, so that many files can wait without using up descriptors.
  void finish();
  void commit();

  /// Removes the existing file at the path. An old index must go before the files that it lists are
  /// replaced.
  void remove_earlier() const;

 private:
  [[noreturn]] void refuse(int error) const;

  std::filesystem::path path_;
  std::filesystem::path target_;  // `path_` with symbolic links followed
  std::string partial_;
  int descriptor_ = -1;
  std::atomic<const char*>* note_ = nullptr;  // for the signal handler
};

}  // namespace ferry::contour::detail
