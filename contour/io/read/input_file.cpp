// Maps or reads a file, and converts wide text to UTF-8.
#include "io/read/input_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <functional>
#include <pugixml.hpp>

#include "io/util/errors.hpp"

namespace ferry::contour::detail {

input_file::input_file(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail("cannot open it: ", std::strerror(errno));
  const int error = try_map(descriptor) ? 0 : read_all(descriptor);
  close(descriptor);
  if (error != 0) fail("cannot read it: ", std::strerror(error));
}

input_file::~input_file() {
  if (mapped_ != nullptr) munmap(mapped_, size_);
}

void input_file::evict(std::string_view part) const {
  if (mapped_ == nullptr || part.size() < 1 << 20) return;
  if (std::less{}(part.data(), mapped_) || !std::less{}(part.data(), mapped_ + size_)) return;
  const std::size_t offset = part.data() - mapped_;
  const std::size_t slack = offset % static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  madvise(mapped_ + offset - slack, part.size() + slack, MADV_DONTNEED);
}

bool input_file::try_map(int descriptor) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return false;
  size_ = static_cast<std::size_t>(status.st_size);
  void* memory = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (memory != MAP_FAILED) mapped_ = static_cast<char*>(memory);
  return mapped_ != nullptr;
}

int input_file::read_all(int descriptor) {
  std::array<char, 1 << 16> block{};
  while (true) {
    const ssize_t count = read(descriptor, block.data(), block.size());
    if (count == 0) return 0;
    if (count < 0 && errno != EINTR) return errno;
    if (count > 0) copy_.append(block.data(), count);
    if (copy_.starts_with('\0')) return 0;  // no VTK file, and perhaps a device without end
  }
}

std::string_view plain_bytes(std::string_view bytes, std::string& spare) {
  constexpr std::pair<pugi::xml_encoding, const char*> wide[] = {
      {pugi::encoding_utf16_le, "UTF-16LE"},
      {pugi::encoding_utf16_be, "UTF-16BE"},
      {pugi::encoding_utf32_le, "UTF-32LE"},
      {pugi::encoding_utf32_be, "UTF-32BE"}};
  // pugixml tells the encoding from the first four bytes, also of a file that is not XML.
  const std::string_view start = bytes.substr(0, 4);
  const auto found = pugi::xml_document().load_buffer(start.data(), start.size()).encoding;
  for (const auto& [encoding, name] : wide) {
    if (found == encoding) bytes = spare = as_utf8(bytes, name);
  }
  return bytes.substr(bytes.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

std::filesystem::path find_listed(const std::filesystem::path& index, std::string_view source) {
  std::string relative(source);
  std::replace(relative.begin(), relative.end(), '\\', '/');  // as written on Windows
  std::filesystem::path piece = index.parent_path() / relative;
  std::error_code error;
  if (!std::filesystem::is_regular_file(piece, error)) {
    fail("cannot open it: ", error ? error.message() : "it is not a regular file");
  }
  return piece;
}

}  // namespace ferry::contour::detail
