// The groups, attributes and arrays of an HDF5 file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "io/model/column.hpp"
#include "io/util/signals.hpp"

namespace ferry::contour::detail {

/// Owns an HDF5 identifier. The constructor throws HDF5's message if `id` stands for a failure.
class hdf_handle {
 public:
  explicit hdf_handle(std::int64_t id);
  hdf_handle(const hdf_handle&) = delete;
  hdf_handle& operator=(const hdf_handle&) = delete;
  ~hdf_handle();

  operator std::int64_t() const { return id_; }

 private:
  std::int64_t id_;
};

/// A group or an array in an HDF5 file. Error messages include its path.
class hdf_object {
 public:
  hdf_object(std::int64_t parent, const std::string& name, std::string place);

  hdf_object operator[](const std::string& name) const;

  /// Whether the group has the member `name`, which may be a path.
  bool has(const std::string& name) const;
  bool is_group() const;
  std::vector<std::string> members() const;

  // These two read an attribute. The result is empty if the attribute is missing.
  std::vector<double> numbers(const char* name) const;
  std::string text(const char* name) const;

  std::vector<count_t> shape() const;
  count_t rows() const;

  /// Whether the array was created but never written.
  bool is_unwritten() const;

  /// The array's number type, or nothing if it does not hold numbers.
  std::optional<number_type> type() const;

  /// Reads `count` rows along the first axis, as `wanted` or else in their own type. Throws before
  /// allocating unless they exist, and the file could hold them.
  column read(count_t first, count_t count, std::optional<number_type> wanted = {}) const;

  /// Reads one entry from each of `count` rows of an array of counts or offsets. Throws unless they
  /// are whole numbers from 0 up.
  std::vector<count_t> entries(count_t first, count_t count, count_t place_in_row = 0) const;

  const std::string& place() const { return place_; }

 private:
  void check_storage(double bytes) const;

  std::string place_;
  hdf_handle id_;
};

/// An open HDF5 file. A lock lets only one be open at a time, as HDF5 may be built without thread
/// safety.
class hdf_file {
 public:
  /// Opens `path`, or if that is empty a copy of `bytes`.
  hdf_file(const std::filesystem::path& path, std::string_view bytes);

  hdf_object root() const { return {id_, "/", ""}; }

 private:
  std::unique_lock<std::mutex> lock_;
  crash_notice notice_;
  hdf_handle id_;
};

}  // namespace ferry::contour::detail
