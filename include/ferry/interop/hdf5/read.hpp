// Turns a file's columns into a value's wire form, from which the value is built or updated.
// Columns are found by name, and no count, flag or offset in the file is trusted.
#pragma once

#include <cstring>
#include <ferry/interop/hdf5/alternatives.hpp>
#include <ferry/interop/hdf5/pointers.hpp>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ferry::detail::checkpoint {

// Reads a whole file in its constructor, and owns the memory of the value that it has read.
class file_reader {
 public:
  file_reader(const std::filesystem::path& path, const type_descriptor& type, bool allows_missing)
      : allows_missing_(allows_missing) {
    std::error_code cause;
    if (!std::filesystem::is_regular_file(path, cause))
      throw failure{cause ? cause.message() : "it is no regular file"};
    const library_lock lock;
    const hid_t opened = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
    if (opened < 0) throw failure{"it is damaged, in use, or no HDF5 file: " + last_cause()};
    const object file(opened, "");
    const auto version = read_numbers(file, version_attribute);
    const index_t format = version ? version->front() : format_version;
    if (format < 1 || format > format_version) {
      throw failure{join(
          {"it has the format ", format, ", and this Ferry reads only 1 to ", format_version})};
    }
    const column& root = tree_.emplace(type, format).root();
    tables_.resize(tree_->size());
    missing_.resize(tree_->size());
    pointers_.emplace(file, *tree_, format);

    root_ = blank(type, 1);
    const column* top = &root;
    while (top->is_unnamed()) top = top->parts[0];
    top->kind == column::fields ? read(root, file, {}, root_)
                                : read(root, open_member(file, "value"), {}, root_);
    pointers_->finish();
  }

  std::byte* value() const { return root_.first; }
  const column_tree& tree() const { return *tree_; }
  // By column number: the path of a field that the file lacks, or an empty string.
  const std::vector<std::string>& missing() const { return missing_; }
  bool lacks_fields() const {
    return std::any_of(missing_.begin(), missing_.end(), [](const auto& x) { return !x.empty(); });
  }

 private:
  struct loaded_table {
    targets objects;
    std::optional<index_t> number;  // the table's number in the file, once it has been read
    std::vector<bool> has_owner;
  };

  targets blank(const type_descriptor& type, std::size_t count) {
    if (count == 0) return {};
    const std::size_t bytes = checked_bytes(extents<1>{static_cast<index_t>(count)}, type.size);
    auto* const first = static_cast<std::byte*>(work_.allocate(bytes, type.alignment));
    if (type.schema->kind > type_schema::complex_number || type.schema->is_empty)
      std::memset(first, 0, bytes);
    return {first, type.size, count};
  }

  void read(const column& own, const object& from, const shape& extents, const targets& to) {
    pointers_->note_column(own, from, to);
    switch (own.kind) {
      case column::numbers:
        return read_numbers_of(own, from, extents, to);
      case column::raw_pointer:
        return pointers_->read(from, extents, to);
      case column::fields:
        return read_fields(own, from, extents, to);
      case column::array:
        return read_arrays(own, from, extents, to);
      case column::range:
        return read_ranges(own, from, extents, to);
      default:
        return read_choices(own, from, extents, to);
    }
  }

  // Reads all the values of a dataset or a group into new memory.
  targets read_all(const column& own, const object& from, const shape& extents) {
    targets made = blank(*own.type, count_in(from, extents));
    read(own, from, extents, made);
    return made;
  }

  // Reads a list into new memory, and fails unless it has `count` values.
  targets read_list(const column& own, const object& from, index_t count) {
    if (leading_extents(from, own, 1)[0] != count) from.fail({"should have ", count, " values"});
    return read_all(own, from, {count});
  }

  static void read_numbers_of(const column& own, const object& from, const shape& extents,
                              const targets& to) {
    const object type = own.number_type();
    expect_dataset(from, type, extents);
    for (const std::string& stored : read_names(from, type_attribute)) {
      if (own.schema().mangled_name == nullptr || stored == message::opaque_name(own.schema()))
        continue;
      from.fail({"holds ", stored, ", and should hold ", message::opaque_name(own.schema()),
                 ". If the type was only renamed, delete the attribute ", type_attribute});
    }
    const std::size_t size = own.type->size;
    const bool is_dense = to.listed.empty() && to.stride == size;
    const host_buffer staged(is_dense ? 1 : to.count * size + 1);
    std::byte* const all = is_dense ? to.first : staged.data();
    read_dataset(from, type, all, to.count * size);
    for (std::size_t i = 0; i < to.count && own.schema().kind == type_schema::boolean; ++i) {
      if (all[i] > std::byte{1}) from.fail({"holds a bool that is neither true nor false"});
    }
    for (std::size_t i = 0; i < to.count && !is_dense; ++i)
      copy_few_bytes(to[i], all + i * size, size);
  }

  void read_fields(const column& own, const object& from, const shape& extents, const targets& to) {
    if (own.parts.empty()) return;
    const auto parts = places_of_parts(to.count > 0 ? to[0] : blank(*own.type, 1).first, *own.type);
    if (own.is_unnamed()) return read(*own.parts[0], from, extents, to.shifted(parts[0].offset));
    for (std::size_t k = 0; k < own.parts.size(); ++k) {
      if (allows_missing_ && !is_dataset(from) && !has_member(from, own.part_name(k))) {
        missing_[own.parts[k]->number] = from.path_of(own.part_name(k));
        continue;
      }
      const object member = open_member(from, own.part_name(k));
      if (!parts[k].is_bit_field) {
        read(*own.parts[k], member, extents, to.shifted(parts[k].offset));
        continue;
      }
      const targets values = read_all(*own.parts[k], member, extents);
      for (std::size_t i = 0; i < to.count; ++i) set_field({to[i], own.type}, k, values[i]);
    }
  }

  void read_arrays(const column& own, const object& from, const shape& extents, const targets& to) {
    const std::size_t size = own.parts[0]->type->size;
    targets parts;
    if (to.listed.empty() && to.stride == size * own.rank()) {
      parts = {to.first, size, to.count * own.rank()};
    } else {
      for (std::size_t i = 0; i < to.count * own.rank(); ++i)
        parts.push_back(to[i / own.rank()] + i % own.rank() * size);
    }
    read(*own.parts[0], from, appended(extents, own.rank()), parts);
  }

  // Reads optionals, variants, and pointers that are the only owners of their objects.
  void read_choices(const column& own, const object& from, const shape& extents,
                    const targets& to) {
    std::vector<index_t> choices;
    if (own.kind == column::variant) {
      choices = numbers_in<index_t>(open_member(from, "index"), extents);
    } else {
      for (const auto flag : numbers_in<std::uint8_t>(open_member(from, "present"), extents))
        choices.push_back(flag == 0 ? -1 : index_t{flag} - 1);
    }
    std::optional<stored_alternatives> alternatives;
    if (own.kind == column::variant) alternatives.emplace(own, from, !extents.empty());
    std::vector<targets> holders(alternatives ? alternatives->size() : 1);
    for (std::size_t i = 0; i < to.count; ++i) {
      if (choices[i] == -1 && own.kind == column::optional) continue;
      if (static_cast<std::size_t>(choices[i]) >= holders.size())
        from.fail({"names an alternative that its type lacks"});
      holders[static_cast<std::size_t>(choices[i])].push_back(to[i]);
    }
    for (std::size_t stored = 0; stored < holders.size(); ++stored) {
      const targets& chosen = holders[stored];
      if (chosen.count == 0) continue;
      const std::size_t k = alternatives ? alternatives->find(stored) : 0;
      const object member = open_member(from, own.part_name(stored));
      const shape size = extents.empty() ? shape{} : shape{static_cast<index_t>(chosen.count)};
      if (own.is_pointer()) {
        const targets objects = read_all(*own.parts[k], member, size);
        const index_t one = 1;
        for (std::size_t i = 0; i < chosen.count; ++i)
          own.schema().point(chosen[i], objects[i], nullptr, &one);
      } else {
        for (std::byte* const holder : chosen.listed) own.schema().choose(holder, k);
        read(*own.parts[k], member, size,
             chosen.shifted(places_of_parts(chosen[0], *own.type)[0].offset));
      }
    }
  }

  loaded_table& read_table(const column& table, const object& from) {
    loaded_table& known = tables_[table.number];
    const auto number = read_numbers(from, table_attribute);
    if (!number) from.fail({"should be a table of shared or recursive values"});
    if (!known.number) {
      known.number = number->front();
      const shape size = leading_extents(from, table, 1);
      known.objects = blank(*table.type, count_in(from, size));
      known.has_owner.resize(known.objects.count);
      read(table, from, size, targets(known.objects));
    }
    if (known.number != number->front()) from.fail({"should be the table that another field has"});
    return known;
  }

  // Returns where each range starts in its table. Only shared elements may have two owners.
  std::vector<std::byte*> starts_in_table(const column& own, const object& from,
                                          const shape& extents,
                                          const std::vector<index_t>& offsets) {
    const auto places = numbers_in<index_t>(open_member(from, "index"), extents);
    loaded_table& table =
        read_table(*own.parts.back(), open_member(from, own.part_name(own.parts.size() - 1)));
    std::vector<std::byte*> starts(places.size());
    for (std::size_t i = 0; i < places.size(); ++i) {
      const auto count = static_cast<std::size_t>(own.is_pointer() ? (places[i] != -1 ? 1 : 0)
                                                                   : offsets[i + 1] - offsets[i]);
      const auto first = static_cast<std::size_t>(places[i]);
      if (count == 0) continue;
      if (first >= table.objects.count || count > table.objects.count - first)
        from.fail({"has an index that lies outside its table"});
      for (std::size_t k = first; k < first + count && !own.schema().shared; ++k) {
        if (table.has_owner[k]) from.fail({"has an index of values that something else owns"});
        table.has_owner[k] = true;
      }
      starts[i] = table.objects[first];
    }
    return starts;
  }

  void read_ranges(const column& own, const object& from, const shape& extents, const targets& to) {
    const auto point = own.schema().point;
    const column& first_part = *own.parts[0];
    const bool is_single = extents.empty() && !own.uses_table;
    if (is_single && !own.is_map()) {
      const shape size = leading_extents(from, first_part, own.rank());
      return point(to[0], read_all(first_part, from, size).first, nullptr, size.data());
    }

    const auto count = static_cast<index_t>(to.count);
    std::vector<index_t> offsets;
    if (is_single) {
      offsets = {0, leading_extents(open_member(from, "keys"), first_part, 1)[0]};
    } else if (!own.is_pointer()) {
      offsets = numbers_in<index_t>(open_member(from, "offsets"), {count + 1});
      if (offsets[0] != 0 || !std::is_sorted(offsets.begin(), offsets.end()))
        from.fail({"has offsets that do not rise from 0"});
    }
    std::vector<index_t> shapes;
    if (own.rank() > 1)
      shapes = numbers_in<index_t>(open_member(from, "shapes"), appended({count}, own.rank()));

    targets lists[2];
    for (std::size_t k = 0; k + (own.uses_table ? 1 : 0) < own.parts.size(); ++k)
      lists[k] = read_list(*own.parts[k], open_member(from, own.part_name(k)), offsets.back());
    std::vector<std::byte*> starts;
    if (own.uses_table) starts = starts_in_table(own, from, extents, offsets);

    for (std::size_t i = 0; i < to.count; ++i) {
      const index_t size =
          own.is_pointer() ? (starts[i] != nullptr ? 1 : 0) : offsets[i + 1] - offsets[i];
      const index_t* const stored_shape = own.rank() > 1 ? &shapes[i * own.rank()] : &size;
      if (own.rank() > 1 && count_in(from, {stored_shape, stored_shape + own.rank()}) !=
                                static_cast<std::size_t>(size))
        from.fail({"has shapes that do not fit its offsets"});
      std::byte* parts[2] = {};
      for (std::size_t k = 0; k < own.parts.size() && size > 0; ++k) {
        const bool in_table = own.uses_table && k + 1 == own.parts.size();
        parts[k] = in_table ? starts[i] : lists[k][static_cast<std::size_t>(offsets[i])];
      }
      point(to[i], parts[0], parts[1], stored_shape);
    }
  }

  std::optional<column_tree> tree_;
  worklist work_{worklist::one_thread};
  std::vector<loaded_table> tables_;  // by column number
  std::vector<std::string> missing_;
  bool allows_missing_;
  std::optional<pointer_reader> pointers_;
  targets root_;
};

}  // namespace ferry::detail::checkpoint
