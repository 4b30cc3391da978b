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

  /// Ends the writing early, so that many files can wait for their `commit`.
  void finish();
  void commit();

  /// For an earlier file that must not outlive those that it refers to.
  void remove_earlier() const;

 private:
  [[noreturn]] void refuse(int error) const;

  std::filesystem::path path_;
  std::filesystem::path target_;  // `path_` with links followed
  std::string partial_;
  int descriptor_ = -1;
  std::atomic<const char*>* note_ = nullptr;  // for the signal handler
};

}  // namespace ferry::contour::detail
