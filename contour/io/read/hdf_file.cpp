// Calls the HDF5 library, and checks the sizes and types that a file claims.
#include "io/read/hdf_file.hpp"

#include <hdf5.h>

#include <cmath>

#include "io/model/dataset.hpp"
#include "io/read/numbers.hpp"
#include "io/util/errors.hpp"

namespace ferry::contour::detail {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>, "ferry-contour needs HDF5 1.10 or later");

std::mutex hdf_mutex;

/// Returns `status`, or throws HDF5's message if `status` stands for a failure.
template <class Status>
Status hdf_checked(Status status) {
  if (status >= 0) return status;
  std::string cause;
  const H5E_walk2_t note = [](unsigned, const H5E_error2_t* error, void* out) {
    // The innermost message is the most exact, except after a failed search for a filter's plug-in,
    // where the message that names the filter says more.
    auto& text = *static_cast<std::string*>(out);
    const std::string_view said = error->desc != nullptr ? error->desc : "";
    if (text.empty() || said.starts_with("required filter")) text = said;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note, &cause);
  fail("HDF5 cannot read it: ", in_quotes(cause));
}

hid_t open_hdf(const std::filesystem::path& path, std::string_view bytes) {
  H5dont_atexit();  // HDF5's clean-up can print, or hang, after a damaged file
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const hdf_handle access(H5Pcreate(H5P_FILE_ACCESS));
  if (path.empty()) {
    hdf_checked(H5Pset_fapl_core(access, 1 << 16, false));
    hdf_checked(H5Pset_file_image(access, const_cast<char*>(bytes.data()), bytes.size()));
  }
  return hdf_checked(
      H5Fopen(path.empty() ? "input in memory" : path.c_str(), H5F_ACC_RDONLY, access));
}

hid_t native_type(number_type type) {
  const std::array types{H5T_NATIVE_INT8,  H5T_NATIVE_UINT8,  H5T_NATIVE_INT16, H5T_NATIVE_UINT16,
                         H5T_NATIVE_INT32, H5T_NATIVE_UINT32, H5T_NATIVE_INT64, H5T_NATIVE_UINT64,
                         H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
  return types.at(static_cast<std::size_t>(type));
}

/// Fetches a name from an HDF5 function that returns the name's length, and fills a buffer if it is
/// given one.
std::string fetched_name(const auto& call) {
  std::string name(hdf_checked(call(nullptr, 0)), '\0');
  hdf_checked(call(name.data(), name.size() + 1));
  return name;
}

}  // namespace

hdf_handle::hdf_handle(std::int64_t id) : id_(hdf_checked(id)) {}

hdf_handle::~hdf_handle() { H5Idec_ref(id_); }

hdf_file::hdf_file(const std::filesystem::path& path, std::string_view bytes)
    : lock_(hdf_mutex),
      notice_(join("ferry-contour: ", path.empty() ? "the input" : path.string(),
                   ": the file is damaged: the HDF5 library crashed on it\n")),
      id_(open_hdf(path, bytes)) {}

hdf_object::hdf_object(std::int64_t parent, const std::string& name, std::string place)
    : place_(std::move(place)), id_(within(in_quotes(place_), [&] {
        return hdf_checked(H5Oopen(parent, name.c_str(), H5P_DEFAULT));
      })) {}

hdf_object hdf_object::operator[](const std::string& name) const {
  if (!has(name)) fail(in_quotes(join(place_, '/', name)), " is missing");
  return {id_, name, join(place_, '/', name)};
}

bool hdf_object::has(const std::string& name) const {
  for (std::size_t end = name.find('/');; end = name.find('/', end + 1)) {
    const htri_t found = H5Lexists(id_, name.substr(0, end).c_str(), H5P_DEFAULT);
    if (within(in_quotes(place_), [&] { return hdf_checked(found); }) == 0) return false;
    if (end == std::string::npos) return true;
  }
}

bool hdf_object::is_group() const { return H5Iget_type(id_) == H5I_GROUP; }

std::vector<std::string> hdf_object::members() const {
  return within(in_quotes(place_), [&] {
    std::vector<std::string> names;
    const H5L_iterate_t add = [](hid_t, const char* name, const H5L_info_t*, void* out) {
      auto& list = *static_cast<std::vector<std::string>*>(out);
      list.emplace_back(name);
      return herr_t{std::ssize(list) > max_components ? 1 : 0};
    };
    if (hdf_checked(H5Literate(id_, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names)) > 0) {
      fail("more than the limit of ", max_components, " members");
    }
    return names;
  });
}

std::vector<double> hdf_object::numbers(const char* name) const {
  return within(join(in_quotes(place_), ", attribute ", name), [&] {
    if (hdf_checked(H5Aexists(id_, name)) == 0) return std::vector<double>();
    const hdf_handle attribute(H5Aopen(id_, name, H5P_DEFAULT));
    const auto count =
        hdf_checked(H5Sget_simple_extent_npoints(hdf_handle(H5Aget_space(attribute))));
    if (count == 0 || count > 9) fail("it has ", count, " values");
    std::vector<double> values(count);
    hdf_checked(H5Aread(attribute, H5T_NATIVE_DOUBLE, values.data()));
    return values;
  });
}

std::string hdf_object::text(const char* name) const {
  return within(join(in_quotes(place_), ", attribute ", name), [&] {
    if (hdf_checked(H5Aexists(id_, name)) == 0) return std::string();
    const hdf_handle attribute(H5Aopen(id_, name, H5P_DEFAULT));
    const hdf_handle type(H5Aget_type(attribute));
    if (H5Tget_class(type) != H5T_STRING || H5Tget_size(type) > 1024 ||
        H5Sget_simple_extent_npoints(hdf_handle(H5Aget_space(attribute))) != 1) {
      fail("it must be one short string");
    }
    std::string value(H5Tget_size(type), '\0');
    if (H5Tis_variable_str(type) > 0) {
      char* held = nullptr;
      hdf_checked(H5Aread(attribute, type, static_cast<void*>(&held)));
      value = held != nullptr ? held : "";
      H5free_memory(held);
    } else {
      hdf_checked(H5Aread(attribute, type, value.data()));
    }
    return std::string(trimmed(value.c_str()));
  });
}

std::vector<count_t> hdf_object::shape() const {
  return within(in_quotes(place_), [&] {
    if (H5Iget_type(id_) != H5I_DATASET) fail("it is not an array");
    std::array<hsize_t, H5S_MAX_RANK> sizes{};
    const int rank = hdf_checked(
        H5Sget_simple_extent_dims(hdf_handle(H5Dget_space(id_)), sizes.data(), nullptr));
    double product = 1;
    for (int axis = 0; axis < rank; ++axis) product *= std::max(1.0, double(sizes[axis]));
    if (product > 0x1p52) fail("it claims ", product, " values");
    if (rank == 0) return std::vector<count_t>{1};
    return std::vector<count_t>(sizes.begin(), sizes.begin() + rank);
  });
}

count_t hdf_object::rows() const { return shape()[0]; }

bool hdf_object::is_unwritten() const {
  return H5Iget_type(id_) == H5I_DATASET && H5Dget_storage_size(id_) == 0 &&
         H5Pget_layout(hdf_handle(H5Dget_create_plist(id_))) != H5D_VIRTUAL;
}

std::optional<number_type> hdf_object::type() const {
  if (H5Iget_type(id_) != H5I_DATASET) return {};
  const hdf_handle stored(H5Dget_type(id_));
  const std::size_t size = H5Tget_size(stored);
  if (H5Tget_class(stored) == H5T_FLOAT) {
    return size <= 4 ? number_type::float32 : number_type::float64;
  }
  if (H5Tget_class(stored) != H5T_INTEGER) return {};
  const int width = size == 1 ? 0 : size == 2 ? 1 : size <= 4 ? 2 : 3;
  return static_cast<number_type>(2 * width + (H5Tget_sign(stored) == H5T_SGN_NONE ? 1 : 0));
}

/// Throws unless the file really stores the array and could hold `bytes` of it. HDF5 would make up
/// values for whatever was never written, and for a source that it cannot find.
void hdf_object::check_storage(double bytes) const {
  const hdf_handle layout(H5Dget_create_plist(id_));
  if (H5Pget_external_count(layout) > 0) fail("its data lies in a raw file outside this one");
  hsize_t own = 0;
  hdf_checked(H5Fget_filesize(hdf_handle(H5Iget_file_id(id_)), &own));
  auto held = static_cast<double>(own);
  std::size_t sources = 0;
  if (H5Pget_layout(layout) == H5D_VIRTUAL) hdf_checked(H5Pget_virtual_count(layout, &sources));
  for (std::size_t i = 0; i < sources; ++i) {
    const std::string source = fetched_name(
        [&](char* out, std::size_t size) { return H5Pget_virtual_filename(layout, i, out, size); });
    if (source == ".") continue;
    const std::filesystem::path self =
        fetched_name([&](char* out, std::size_t size) { return H5Fget_name(id_, out, size); });
    const std::filesystem::path named = source;
    std::error_code error;
    std::uintmax_t size = 0;
    for (const auto& path :
         {self.parent_path() / named, self.parent_path() / named.filename(), named}) {
      size = std::filesystem::file_size(path, error);
      if (!error) break;
    }
    if (error) fail("member ", in_quotes(source), ": cannot open it: ", error.message());
    held += static_cast<double>(size);
  }
  if (H5Pget_layout(layout) == H5D_CHUNKED) {
    std::array<hsize_t, H5S_MAX_RANK> chunk{};
    double values = 1;
    for (int axis = H5Pget_chunk(layout, H5S_MAX_RANK, chunk.data()); axis > 0; --axis) {
      values *= static_cast<double>(chunk[axis - 1]);
    }
    bytes = std::max(bytes, values);
  }
  constexpr double best_ratio = 1032;  // of zlib
  if (bytes > best_ratio * held) fail("it claims ", bytes, " bytes, which the file cannot hold");
  if (is_unwritten()) fail("its values were never written");
}

column hdf_object::read(count_t first, count_t count, std::optional<number_type> wanted) const {
  const std::vector<count_t> sizes = shape();
  return within(in_quotes(place_), [&] {
    const std::optional<number_type> stored = type();
    if (!stored) fail("it must hold numbers");
    if (first > sizes[0] || count > sizes[0] - first) {
      fail("it has ", sizes[0], " rows, but needs ", first + count);
    }
    std::vector<hsize_t> start(sizes.size());
    std::vector<hsize_t> extent(sizes.begin(), sizes.end());
    start[0] = first;
    extent[0] = count;
    count_t total = 1;
    for (const hsize_t size : extent) total *= static_cast<count_t>(size);
    if (total == 0) return column(wanted.value_or(*stored), 0);
    check_storage(static_cast<double>(total * size_of(*stored)));
    const hdf_handle space(H5Dget_space(id_));
    if (H5Sget_simple_extent_type(space) == H5S_NULL) fail("it holds nothing");
    if (H5Sget_simple_extent_type(space) == H5S_SIMPLE) {
      hdf_checked(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, extent.data(),
                                      nullptr));
    }
    const hdf_handle memory(
        H5Screate_simple(static_cast<int>(extent.size()), extent.data(), nullptr));
    column values(*stored, total);
    std::memset(values.address(), 0, values.bytes().size());  // HDF5 may pass over unwritten parts
    hdf_checked(H5Dread(id_, native_type(*stored), memory, space, H5P_DEFAULT, values.address()));
    values.convert(wanted.value_or(*stored));
    return values;
  });
}

std::vector<count_t> hdf_object::entries(count_t first, count_t count, count_t place_in_row) const {
  const column values = read(first, count);
  std::vector<count_t> result;
  for (count_t i = 0; i < count; ++i) {
    const count_t width = values.size() / count;
    const double value = place_in_row < width ? values[i * width + place_in_row] : -1;
    if (!(value >= 0 && value < 0x1p40) || value != std::floor(value)) {
      fail(in_quotes(place_), ": row ", first + i, " must hold whole numbers from 0 up");
    }
    result.push_back(static_cast<count_t>(value));
  }
  return result;
}

}  // namespace ferry::contour::detail
