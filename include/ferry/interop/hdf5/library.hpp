// Wraps the HDF5 library: identifiers, errors, attributes, and datasets with checksums.
#pragma once

#include <hdf5.h>

#include <algorithm>
#include <ferry/core/host/process.hpp>
#include <ferry/core/host/threads.hpp>
#include <ferry/core/util/type_descriptor.hpp>
#include <ferry/interop/message/envelope.hpp>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace ferry::detail::checkpoint {

using shape = std::vector<index_t>;

// An error with a path inside the file. `save` and `load` catch it and add the file's name.
struct failure {
  std::string text;
};

// Serialises Ferry's calls to HDF5, and keeps HDF5 from printing errors meanwhile.
class library_lock {
 public:
  library_lock() {
    H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_state_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  library_lock(const library_lock&) = delete;
  library_lock& operator=(const library_lock&) = delete;
  ~library_lock() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_state_); }

 private:
  struct library_mutex : std::mutex {
    static constexpr const char* process_name = "hdf5";
  };

  std::lock_guard<std::mutex> lock_{process_wide<library_mutex>()};
  H5E_auto2_t printer_ = nullptr;
  void* printer_state_ = nullptr;
};

// Returns the innermost message on HDF5's error stack.
inline std::string last_cause() {
  std::string cause = "the HDF5 library gives no cause";
  const auto keep = [](unsigned depth, const H5E_error2_t* entry, void* text) -> herr_t {
    if (depth == 0 && entry->desc != nullptr) *static_cast<std::string*>(text) = entry->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep, &cause);
  std::erase(cause, '\n');
  return cause;
}

template <class Result>
Result check(Result result, const std::string& path) {
  if (result < 0) throw failure{join({path, path.empty() ? "" : ": ", last_cause()})};
  return result;
}

// Owns an HDF5 identifier: a file, group, dataset, attribute, type, space or property list.
class object {
 public:
  object(hid_t id, std::string where) : path(std::move(where)), id_(check(id, path)) {}
  object(object&& other) noexcept
      : path(std::move(other.path)), id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  object& operator=(object&&) = delete;
  ~object() {
    if (id_ >= 0) release(id_);
  }

  operator hid_t() const { return id_; }

  // Closing writes to the file and can fail. Unlike the destructor, this reports the failure.
  void close() { check(release(std::exchange(id_, H5I_INVALID_HID)), path); }

  std::string path_of(std::string_view name) const { return join({path, "/", name}); }

  [[noreturn]] void fail(text_pieces why) const { throw failure{join({path, " ", join(why)})}; }

  std::string path;

 private:
  // H5Dclose gives up its identifier even if it fails.
  static int release(hid_t id) {
    return H5Iget_type(id) == H5I_DATASET ? H5Dclose(id) : H5Idec_ref(id);
  }

  hid_t id_;
};

// Names an HDF5 type for comparisons and errors. Numbers are spelled as NumPy spells them.
inline std::string name_of_type(hid_t type) {
  const std::size_t size = H5Tget_size(type);
  switch (H5Tget_class(type)) {
    case H5T_INTEGER:
      return join({H5Tget_sign(type) == H5T_SGN_NONE ? "uint" : "int", 8 * size});
    case H5T_FLOAT:
      return join({"float", 8 * size});
    case H5T_ENUM:
      return size == 1 && H5Tget_nmembers(type) == 2 ? "bool" : "an HDF5 enum";
    case H5T_COMPOUND:
      return H5Tget_nmembers(type) == 2 && H5Tget_member_index(type, "r") == 0 &&
                     H5Tget_member_index(type, "i") == 1
                 ? join({"complex", 8 * size})
                 : "an HDF5 compound";
    case H5T_STRING:
      return size == 1 && H5Tis_variable_str(type) == 0 ? "char" : "an HDF5 string";
    case H5T_OPAQUE:
      return join({size, " opaque bytes"});
    default:
      return "another HDF5 type";
  }
}

// Returns the HDF5 type for a number. Booleans and complex numbers are as h5py writes them.
inline object type_for(type_schema::kind_type kind, std::size_t size) {
  const auto copy_of = [](hid_t known) { return object(H5Tcopy(known), ""); };
  const bool is_signed = kind == type_schema::signed_number;
  if ((is_signed || kind == type_schema::unsigned_number) && size <= 8) {
    object type = copy_of(size == 1   ? H5T_NATIVE_INT8
                          : size == 2 ? H5T_NATIVE_INT16
                          : size == 4 ? H5T_NATIVE_INT32
                                      : H5T_NATIVE_INT64);
    if (!is_signed) check(H5Tset_sign(type, H5T_SGN_NONE), "");
    return type;
  }
  if (kind == type_schema::real_number && (size == 4 || size == 8))
    return copy_of(size == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE);
  if (kind == type_schema::boolean) {
    object type(H5Tenum_create(H5T_NATIVE_INT8), "");
    for (const std::int8_t value : {std::int8_t{0}, std::int8_t{1}})
      check(H5Tenum_insert(type, value != 0 ? "TRUE" : "FALSE", &value), "");
    return type;
  }
  if (kind == type_schema::character) {
    object type = copy_of(H5T_C_S1);
    check(H5Tset_strpad(type, H5T_STR_NULLPAD), "");
    return type;
  }
  if (kind == type_schema::complex_number && (size == 8 || size == 16)) {
    object type(H5Tcreate(H5T_COMPOUND, size), "");
    const hid_t part = size == 8 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
    check(H5Tinsert(type, "r", 0, part), "");
    check(H5Tinsert(type, "i", size / 2, part), "");
    return type;
  }
  return {H5Tcreate(H5T_OPAQUE, size), ""};
}

inline object space_for(const shape& extents, const std::string& path) {
  const std::vector<hsize_t> sizes(extents.begin(), extents.end());
  return {sizes.empty() ? H5Screate(H5S_SCALAR)
                        : H5Screate_simple(static_cast<int>(sizes.size()), sizes.data(), nullptr),
          path};
}

inline shape shape_of_space(const object& space) {
  if (H5Sget_simple_extent_type(space) == H5S_NULL) space.fail({"holds nothing"});
  std::vector<hsize_t> sizes(
      static_cast<std::size_t>(check(H5Sget_simple_extent_ndims(space), space.path)));
  check(H5Sget_simple_extent_dims(space, sizes.data(), nullptr), space.path);
  return {sizes.begin(), sizes.end()};
}

inline std::string shape_in_words(const shape& extents) {
  return extents.empty() ? "one value" : "the shape " + shape_text(extents.data(), extents.size());
}

// Writes `count` values as a list, or with no count one value as a scalar.
inline void write_attribute(const object& owner, const char* name, hid_t stored_type, hid_t type,
                            const shape& count, const void* data) {
  const object attribute(
      H5Acreate2(owner, name, stored_type, space_for(count, owner.path), H5P_DEFAULT, H5P_DEFAULT),
      owner.path);
  check(H5Awrite(attribute, type, data), owner.path);
}

inline void write_numbers(const object& owner, const char* name,
                          const std::vector<index_t>& numbers, bool is_list = false) {
  write_attribute(owner, name, H5T_STD_I64LE, H5T_NATIVE_INT64,
                  is_list ? shape{std::ssize(numbers)} : shape{}, numbers.data());
}

inline void write_names(const object& owner, const char* name,
                        const std::vector<std::string>& names, bool is_list = false) {
  std::size_t width = 1;
  for (const std::string& each : names) width = std::max(width, each.size());
  std::string padded;
  for (const std::string& each : names) padded.append(each).append(width - each.size(), '\0');
  const object type(H5Tcopy(H5T_C_S1), owner.path);
  check(H5Tset_size(type, width), owner.path);
  check(H5Tset_strpad(type, H5T_STR_NULLPAD), owner.path);
  write_attribute(owner, name, type, type, is_list ? shape{std::ssize(names)} : shape{},
                  padded.data());
}

inline object open_attribute(const object& owner, const char* name) {
  std::string path = join({"the attribute ", name, " of ", owner.path.empty() ? "/" : owner.path});
  return {H5Aopen(owner, name, H5P_DEFAULT), std::move(path)};
}

inline std::size_t count_in_attribute(const object& attribute) {
  const hssize_t count =
      H5Sget_simple_extent_npoints(object(H5Aget_space(attribute), attribute.path));
  if (count < 1 || count > 1 << 16) attribute.fail({"holds ", count, " values"});
  return static_cast<std::size_t>(count);
}

inline std::optional<std::vector<index_t>> read_numbers(const object& owner, const char* name) {
  if (check(H5Aexists(owner, name), owner.path) == 0) return std::nullopt;
  const object attribute = open_attribute(owner, name);
  std::vector<index_t> numbers(count_in_attribute(attribute));
  check(H5Aread(attribute, H5T_NATIVE_INT64, numbers.data()), attribute.path);
  return numbers;
}

// Returns no names if the attribute is absent. It also takes h5py's strings of variable length.
inline std::vector<std::string> read_names(const object& owner, const char* name) {
  if (check(H5Aexists(owner, name), owner.path) == 0) return {};
  const object attribute = open_attribute(owner, name);
  const object type(H5Aget_type(attribute), attribute.path);
  const std::size_t count = count_in_attribute(attribute);
  const std::size_t width = H5Tget_size(type);
  if (H5Tget_class(type) != H5T_STRING || width > 1 << 16) attribute.fail({"holds no names"});
  std::vector<std::string> names(count);
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> texts(count);
    check(H5Aread(attribute, type, texts.data()), attribute.path);
    for (std::size_t i = 0; i < count; ++i) {
      if (texts[i] != nullptr) names[i] = texts[i];
      H5free_memory(texts[i]);
    }
  } else {
    std::string padded(count * width, '\0');
    check(H5Aread(attribute, type, padded.data()), attribute.path);
    for (std::size_t i = 0; i < count; ++i) names[i] = padded.substr(i * width, width).c_str();
  }
  return names;
}

// Files store this checksum, so it must never change.
inline index_t checksum_of(const void* data, std::size_t bytes) {
  if (bytes == 0) return 0;
  return static_cast<index_t>(
      message::checksum_of_block({static_cast<const std::byte*>(data), bytes}));
}

inline constexpr const char* checksum_attribute = "ferry_checksum";

inline object write_dataset(const object& parent, const std::string& name, const object& type,
                            const shape& extents, const void* data, std::size_t bytes) {
  const std::string path = parent.path_of(name);
  object dataset(H5Dcreate2(parent, name.c_str(), type, space_for(extents, path), H5P_DEFAULT,
                            H5P_DEFAULT, H5P_DEFAULT),
                 path);
  // Item 0 writes, on this thread. For a large dataset, item 1 runs meanwhile on another thread.
  index_t checksum = 0;
  const auto share = [&](index_t first, index_t last) {
    if (first == 0 && bytes > 0)
      check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data), path);
    if (last == 2) checksum = checksum_of(data, bytes);
  };
  bytes < std::size_t{1} << 18 ? share(0, 2) : parallel_for_static(2, as_span_work(share, false));
  write_numbers(dataset, checksum_attribute, {checksum});
  return dataset;
}

inline bool is_dataset(const object& x) { return H5Iget_type(x) == H5I_DATASET; }

inline bool has_member(const object& parent, const std::string& name) {
  return check(H5Lexists(parent, name.c_str(), H5P_DEFAULT), parent.path_of(name)) > 0;
}

inline std::size_t count_members(const object& group) {
  H5G_info_t info{};
  check(H5Gget_info(group, &info), group.path);
  return info.nlinks;
}

inline object open_member(const object& parent, const std::string& name) {
  if (is_dataset(parent))
    parent.fail({"is a dataset, and should be a group with the member ", name});
  if (!has_member(parent, name)) throw failure{parent.path_of(name) + " is missing"};
  return {H5Oopen(parent, name.c_str(), H5P_DEFAULT), parent.path_of(name)};
}

// Checks a dataset's type and shape, so that a wrong one is refused before it is read.
inline void expect_dataset(const object& dataset, const object& type, const shape& extents) {
  const std::string wanted = name_of_type(type);
  if (!is_dataset(dataset)) dataset.fail({"is a group, and should be a dataset of ", wanted});
  const std::string found = name_of_type(object(H5Dget_type(dataset), dataset.path));
  if (found != wanted) dataset.fail({"holds ", found, ", and should hold ", wanted});
  const shape stored = shape_of_space(object(H5Dget_space(dataset), dataset.path));
  if (stored != extents) {
    dataset.fail({"has ", shape_in_words(stored), ", and should have ", shape_in_words(extents)});
  }
}

inline void read_dataset(const object& dataset, const object& type, void* data, std::size_t bytes) {
  if (bytes > 0) check(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data), dataset.path);
  const auto checksum = read_numbers(dataset, checksum_attribute);
  if (checksum && checksum->front() != checksum_of(data, bytes)) {
    dataset.fail(
        {"is damaged: its checksum is wrong. If it was changed on purpose, delete its attribute ",
         checksum_attribute});
  }
}

// Returns how many values a shape has, and refuses one that is negative or overflows.
inline std::size_t count_in(const object& where, const shape& extents) {
  try {
    return checked_bytes(extents.data(), extents.size(), 1);
  } catch (const error&) {
    where.fail({"has an impossible shape"});
  }
}

// Reads a dataset of flags or of indices.
template <class Number>
std::vector<Number> numbers_in(const object& from, const shape& extents) {
  const object type = type_for(
      sizeof(Number) == 1 ? type_schema::boolean : type_schema::signed_number, sizeof(Number));
  expect_dataset(from, type, extents);
  std::vector<Number> numbers(count_in(from, extents));
  read_dataset(from, type, numbers.data(), numbers.size() * sizeof(Number));
  return numbers;
}

inline shape appended(shape extents, std::size_t last) {
  extents.push_back(static_cast<index_t>(last));
  return extents;
}

}  // namespace ferry::detail::checkpoint
