// Writes to a temporary file, and renames it when it is complete.
#include "io/write/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <utility>

#include "io/util/errors.hpp"
#include "io/util/signals.hpp"

namespace ferry::contour::detail {

output_file::output_file(const std::filesystem::path& path) : path_(path) {
  std::error_code error;
  target_ = std::filesystem::weakly_canonical(path, error);
  if (error) refuse(error.value());
  struct stat earlier{};
  const bool exists = stat(target_.c_str(), &earlier) == 0;
  if (exists && !S_ISREG(earlier.st_mode)) {
    fail(path_.string(), ": cannot write it: it is not a regular file");
  }
  if (exists && access(target_.c_str(), W_OK) != 0) refuse(errno);
  static std::atomic<unsigned> attempts = 0;
  while (descriptor_ < 0) {
    partial_ = target_.parent_path() / join(".ferry-contour-", getpid(), '-', attempts++);
    descriptor_ = open(partial_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST) refuse(errno);
  }
  note_ = &note_unfinished(partial_.c_str());
  if (exists) fchmod(descriptor_, earlier.st_mode & 0777);
}

output_file::~output_file() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!partial_.empty()) unlink(partial_.c_str());
  if (note_ != nullptr) *note_ = nullptr;
}

void output_file::refuse(int error) const {
  fail(path_.string(), ": cannot write it: ", std::strerror(error));
}

void output_file::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) refuse(errno);
    if (count > 0) bytes.remove_prefix(count);
  }
}

void output_file::remove_earlier() const {
  if (unlink(target_.c_str()) != 0 && errno != ENOENT) refuse(errno);
}

void output_file::finish() {
  if (descriptor_ >= 0 && close(std::exchange(descriptor_, -1)) != 0) refuse(errno);
}

void output_file::commit() {
  finish();
  if (rename(partial_.c_str(), target_.c_str()) != 0) refuse(errno);
  *std::exchange(note_, nullptr) = nullptr;
  partial_.clear();
}

}  // namespace ferry::contour::detail
