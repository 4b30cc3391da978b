// A file that is read, and the files that it names.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ferry::contour::detail {

/// A file's bytes: mapped where that works, else read, as for a pipe.
class input_file {
 public:
  explicit input_file(const std::filesystem::path& path);
  input_file(const input_file&) = delete;
  input_file& operator=(const input_file&) = delete;
  ~input_file();

  std::string_view bytes() const { return mapped_ ? std::string_view(mapped_, size_) : copy_; }

  /// Whether the file is mapped, and so is a regular file that can be opened again.
  bool is_mapped() const { return mapped_ != nullptr; }

  /// Releases the mapped pages of a `part` that has been decoded, so that they no longer count
  /// toward the memory in use.
  void evict(std::string_view part) const;

 private:
  bool try_map(int descriptor);
  int read_all(int descriptor);

  char* mapped_ = nullptr;
  std::size_t size_ = 0;
  std::string copy_;
};

/// `bytes` without a byte-order mark. UTF-16 and UTF-32 are converted, into `spare`. Any other
/// file may hold binary data, so only its names are decoded, one by one.
std::string_view plain_bytes(std::string_view bytes, std::string& spare);

/// The file that `index` names as `source`. Throws unless that is a regular file.
std::filesystem::path find_listed(const std::filesystem::path& index, std::string_view source);

}  // namespace ferry::contour::detail
