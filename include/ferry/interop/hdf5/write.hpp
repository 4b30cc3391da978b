// The second step of saving: writes the columns to a new file, which then replaces any old one.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <ferry/interop/hdf5/gather.hpp>
#include <filesystem>
#include <random>
#include <string>
#include <system_error>

namespace ferry::detail::checkpoint {

class writer {
 public:
  writer(const object& file, const gatherer& values)
      : file_(file), columns_(values.columns), tables_(columns_.size()) {}

  // A struct's fields lie at the top of the file.
  void write_root(const column& own) {
    if (own.is_unnamed()) return write_root(*own.parts[0]);
    if (own.kind != column::fields) return void(write(own, file_, "value", {}));
    write_members(own, file_, {});
    write_attributes(own, file_);
  }

 private:
  // `extents` is the shape of the column's values. It is empty for a single value.
  object write(const column& own, const object& parent, const std::string& name, shape extents) {
    object made = write_values(own, parent, name, std::move(extents));
    write_attributes(own, made);
    return made;
  }

  void write_attributes(const column& own, const object& made) const {
    if (own.is_opaque()) write_names(made, type_attribute, {message::opaque_name(own.schema())});
    if (own.kind == column::variant)
      write_names(made, alternatives_attribute, own.alternative_names(), true);
    if (const index_t size = columns_[own.number].value_size; size > 0) {
      write_numbers(made, value_layout::attribute_of(own).c_str(),
                    value_layout(own, size).numbers(own), true);
    }
  }

  object write_values(const column& own, const object& parent, const std::string& name,
                      shape extents) {
    const column_data& values = columns_[own.number];
    if (own.is_unnamed()) return write(*own.parts[0], parent, name, extents);
    if (own.kind == column::numbers)
      return put(parent, name, own.number_type(), extents, values.values);
    if (own.kind == column::raw_pointer) {
      extents.push_back(numbers_in_pointer);
      return put(parent, name, index_type(), extents, values.values);
    }
    if (own.kind == column::array) {
      extents.push_back(static_cast<index_t>(own.rank()));
      return write(*own.parts[0], parent, name, extents);
    }
    if (own.kind == column::range && extents.empty() && !own.uses_table && !own.is_map()) {
      extents.assign(own.rank(), values.elements);
      if (own.rank() > 1) std::memcpy(extents.data(), values.shapes.data(), values.shapes.size());
      return write(*own.parts[0], parent, name, extents);
    }
    object group(H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT),
                 parent.path_of(name));
    if (!extents.empty()) write_numbers(group, "shape", extents, true);
    write_members(own, group, extents);
    return group;
  }

  void write_members(const column& own, const object& group, const shape& extents) {
    const column_data& values = columns_[own.number];
    if (own.kind == column::optional) {
      put(group, "present", type_for(type_schema::boolean, 1), extents, values.values);
    } else if (own.kind == column::variant) {
      put(group, "index", index_type(), extents, values.values);
    } else if (own.kind == column::range) {
      write_bounds(own, group, extents);
    }
    for (std::size_t i = 0; i < own.parts.size(); ++i) {
      const column& part = *own.parts[i];
      const index_t count = columns_[part.number].count;
      if (own.uses_table && i + 1 == own.parts.size()) {
        write_table(part, group, own.part_name(i));
      } else if (own.kind == column::fields) {
        write(part, group, own.part_name(i), extents);
      } else if (own.kind == column::range || !extents.empty()) {
        write(part, group, own.part_name(i), {count});
      } else if (count > 0) {
        write(part, group, own.part_name(i), {});
      }
    }
  }

  void write_bounds(const column& own, const object& group, const shape& extents) {
    const column_data& values = columns_[own.number];
    if (own.uses_table) put(group, "index", index_type(), extents, values.places);
    if (own.is_pointer() || (extents.empty() && !own.uses_table)) return;
    byte_buffer none;
    none.append(index_t{0});
    put(group, "offsets", index_type(), {values.count + 1},
        values.count > 0 ? values.values : none);
    if (own.rank() > 1) {
      put(group, "shapes", index_type(), {values.count, static_cast<index_t>(own.rank())},
          values.shapes);
    }
  }

  // A table is written in the first group that uses it. The other groups get an HDF5 hard link.
  void write_table(const column& table, const object& group, const std::string& name) {
    std::string& path = tables_[table.number];
    if (!path.empty()) {
      check(H5Lcreate_hard(file_, path.c_str(), group, name.c_str(), H5P_DEFAULT, H5P_DEFAULT),
            path);
      return;
    }
    path = group.path_of(name);
    write_numbers(write(table, group, name, {columns_[table.number].count}), table_attribute,
                  {static_cast<index_t>(table.number)});
  }

  static object index_type() { return type_for(type_schema::signed_number, sizeof(index_t)); }

  static object put(const object& parent, const std::string& name, const object& type,
                    const shape& extents, const byte_buffer& bytes) {
    return write_dataset(parent, name, type, extents, bytes.data(), bytes.size());
  }

  const object& file_;
  const std::vector<column_data>& columns_;
  std::vector<std::string> tables_;  // by column number: the path at which a table was written
};

inline void flush_to_disk(const std::filesystem::path& path) {
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int cause = file >= 0 && ::fsync(file) == 0 ? 0 : errno;
  if (file >= 0) ::close(file);
  if (cause != 0) throw failure{std::generic_category().message(cause)};
}

inline void write_file(const std::filesystem::path& path, const column_tree& tree,
                       const gatherer& values) {
  const library_lock lock;
  // From version 1.8 of its file format on, HDF5 keeps checksums of its own structures.
  const object access(H5Pcreate(H5P_FILE_ACCESS), "");
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18), "");
  object created(H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, access), "");
  // A file that fails to close keeps its identifier, on which HDF5 crashes at exit. A dataset gives
  // its identifier up. So an anonymous dataset holds the file open, and is closed last.
  object holder(
      H5Dcreate_anon(created, H5T_NATIVE_INT8, space_for({0}, ""), H5P_DEFAULT, H5P_DEFAULT), "");
  object file(std::move(created));
  write_numbers(file, version_attribute, {format_version});
  writer(file, values).write_root(tree.root());
  file.close();
  holder.close();
}

// Saves x through a temporary file in the same folder. `stored` describes the wire form of x.
inline void save(const std::filesystem::path& given, any_value x, const type_descriptor& stored,
                 bool durable) {
  namespace fs = std::filesystem;
  const column_tree tree(stored);
  const gatherer values(tree, x);
  fs::path partial;
  const auto fail = [&](const std::string& cause) {
    std::error_code ignored;
    fs::remove(partial, ignored);
    throw error(join({"cannot write ", given.string(), ": ", cause}));
  };
  try {
    const fs::path path = fs::weakly_canonical(fs::absolute(given));  // follows a symlink
    const fs::file_status old = fs::status(path);
    if (fs::exists(old) && !fs::is_regular_file(old)) throw failure{"it is no regular file"};
    if (!fs::is_directory(path.parent_path())) throw failure{"its folder does not exist"};
    partial =
        path.parent_path() / join({"ferry-", std::random_device{}(), "-", getpid(), ".partial"});
    write_file(partial, tree, values);
    if (fs::exists(old)) fs::permissions(partial, old.permissions());
    if (durable) flush_to_disk(partial);
    fs::rename(partial, path);
    if (durable) flush_to_disk(path.parent_path());
  } catch (const failure& cause) {
    fail(cause.text);
  } catch (const fs::filesystem_error& cause) {
    fail(cause.code().message());
  } catch (const std::bad_alloc& cause) {
    fail(cause.what());
  }
}

}  // namespace ferry::detail::checkpoint
