// Turns a file's columns into a view form, from which a value is built or updated like any other.
// It finds each by its name, and trusts no count, flag or offset.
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

// The objects that a column fills: evenly spaced, or listed.
struct targets {
  std::byte* first = nullptr;
  std::size_t stride = 0;
  std::size_t count = 0;
  std::vector<std::byte*> listed{};

  std::byte* operator[](std::size_t i) const {
    return listed.empty() ? first + i * stride : listed[i];
  }
  void push_back(std::byte* object) { listed.push_back(object), ++count; }

  targets shifted(std::size_t offset) const {
    targets parts = *this;
    if (first != nullptr) parts.first += offset;
    for (std::byte*& part : parts.listed) part += offset;
    return parts;
  }
};

// What it makes lasts as long as it does.
class reading {
 public:
  reading(const std::filesystem::path& path, const type_descriptor& type, bool allows_missing)
      : has_raw_pointers_((type.facts & fact::has_raw_pointer) != 0),
        allows_missing_(allows_missing) {
    std::error_code cause;
    if (!std::filesystem::is_regular_file(path, cause))
      throw failure{cause ? cause.message() : "it is no regular file"};
    const library_turn turn;
    const hid_t opened = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
    if (opened < 0) throw failure{"it is damaged, in use, or no HDF5 file: " + last_cause()};
    const object file(opened, "");
    if (const auto version = read_numbers(file, version_attribute)) format_ = version->front();
    if (format_ < 1 || format_ > format_version) {
      throw failure{join(
          {"it has the format ", format_, ", and this Ferry reads only 1 to ", format_version})};
    }
    const column& root = tree_.emplace(type, format_).root();
    filled_.resize(tree_->size());
    missing_.resize(tree_->size());
    if (has_raw_pointers_ && format_ == 1) {
      const auto layout = read_numbers(file, layout_attribute);
      has_same_type_ = layout && format_1::has_layout(type, layout->front());
    }

    root_ = blank(type, 1);
    const column* top = &root;
    while (top->is_unnamed()) top = top->parts[0];
    top->kind == column::fields ? read(root, file, {}, root_)
                                : read(root, open_member(file, "value"), {}, root_);
    finish_relocations();
  }

  std::byte* value() const { return root_.first; }
  const column_tree& tree() const { return *tree_; }
  // By the columns' numbers: the path of a field that the file lacks, or an empty string.
  const std::vector<std::string>& missing() const { return missing_; }
  bool lacks_fields() const {
    return std::any_of(missing_.begin(), missing_.end(), [](const auto& x) { return !x.empty(); });
  }

 private:
  struct filled {
    targets objects;  // of a table, or where raw pointers may need them
    std::optional<index_t> table;
    std::vector<bool> has_owner;
  };
  struct pending_pointer {
    std::byte* object;
    stored_pointer to;  // in format 1, `count` and `index` are in bytes
  };
  struct pointer_referent {
    const column* in;
    std::string path;
    value_layout stored;
    value_layout own;
  };

  [[noreturn]] static void fail(const object& where, const char* why) {
    throw failure{join({where.path, " ", why})};
  }

  static std::size_t count_in(const object& where, const shape& extents) {
    try {
      return checked_bytes(extents.data(), extents.size(), 1);
    } catch (const error&) {
      fail(where, "has an impossible shape");
    }
  }

  targets blank(const type_descriptor& type, std::size_t count) {
    if (count == 0) return {};
    const std::size_t bytes = checked_bytes(extents<1>{static_cast<index_t>(count)}, type.size);
    auto* const first = static_cast<std::byte*>(work_.allocate(bytes, type.alignment));
    if (type.schema->kind > type_schema::complex_number || type.schema->is_empty)
      std::memset(first, 0, bytes);
    return {first, type.size, count};
  }

  // The first `rank` extents of what an object holds. A group that another program wrote may not
  // state them, and then a member tells.
  static shape leading_extents(const object& from, const column& own, std::size_t rank) {
    shape found;
    if (is_dataset(from)) {
      found = shape_of_space(object(H5Dget_space(from), from.path));
    } else if (const auto stated = read_numbers(from, "shape")) {
      found = *stated;
    } else if (own.is_unnamed() || own.kind == column::array) {
      return leading_extents(from, *own.parts[0], rank);
    } else if (own.kind == column::fields && !own.parts.empty()) {
      return leading_extents(open_member(from, own.part_name(0)), *own.parts[0], rank);
    } else if (own.kind == column::range && rank == 1) {
      found = {leading_extents(open_member(from, "offsets"), own, 1)[0] - 1};
    } else {
      fail(from, own.kind == column::numbers ? "is a group, and should be a dataset"
                                             : "lacks the attribute shape");
    }
    if (found.size() < rank) {
      throw failure{join({from.path, " has ", shape_in_words(found), ", and should have ", rank,
                          rank == 1 ? " dimension" : " dimensions"})};
    }
    found.resize(rank);
    count_in(from, found);
    return found;
  }

  template <class Number>
  static std::vector<Number> numbers_in(const object& from, const shape& extents) {
    const object type = type_for(
        sizeof(Number) == 1 ? type_schema::boolean : type_schema::signed_number, sizeof(Number));
    expect_dataset(from, type, extents);
    std::vector<Number> numbers(count_in(from, extents));
    read_dataset(from, type, numbers.data(), numbers.size() * sizeof(Number));
    return numbers;
  }

  static shape with(shape extents, std::size_t last) {
    extents.push_back(static_cast<index_t>(last));
    return extents;
  }

  void read(const column& own, const object& from, const shape& extents, const targets& to) {
    if (has_raw_pointers_) note_target(own, from, to);
    switch (own.kind) {
      case column::numbers:
        return read_numbers_of(own, from, extents, to);
      case column::raw_pointer:
        return read_raw_pointers(from, extents, to);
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

  // All the values that an object holds, in new memory.
  targets read_all(const column& own, const object& from, const shape& extents) {
    targets made = blank(*own.type, count_in(from, extents));
    read(own, from, extents, made);
    return made;
  }

  // A list of so many.
  targets read_list(const column& own, const object& from, index_t count) {
    if (leading_extents(from, own, 1)[0] != count)
      throw failure{join({from.path, " should have ", count, " values"})};
    return read_all(own, from, {count});
  }

  static void read_numbers_of(const column& own, const object& from, const shape& extents,
                              const targets& to) {
    const object type = own.number_type();
    expect_dataset(from, type, extents);
    for (const std::string& stored : read_names(from, type_attribute)) {
      if (own.schema().mangled_name == nullptr || stored == message::opaque_name(own.schema()))
        continue;
      throw failure{join(
          {from.path, " holds ", stored, ", and should hold ", message::opaque_name(own.schema()),
           ". If the type was only renamed, delete the attribute ", type_attribute})};
    }
    const std::size_t size = own.type->size;
    const bool is_dense = to.listed.empty() && to.stride == size;
    const host_buffer staged(is_dense ? 1 : to.count * size + 1);
    std::byte* const all = is_dense ? to.first : staged.data();
    read_dataset(from, type, all, to.count * size);
    for (std::size_t i = 0; i < to.count && own.schema().kind == type_schema::boolean; ++i) {
      if (all[i] > std::byte{1}) fail(from, "holds a bool that is neither true nor false");
    }
    for (std::size_t i = 0; i < to.count && !is_dense; ++i)
      copy_few_bytes(to[i], all + i * size, size);
  }

  void note_target(const column& own, const object& from, const targets& to) {
    filled_[own.number].objects = to;
    if (format_ == 1) return;
    const auto numbers = read_numbers(from, value_layout::attribute_of(own).c_str());
    if (!numbers || numbers->size() < 2) return;
    const value_layout stored(*numbers);
    // A vector that is alone has the object of its elements, which come later.
    referents_.insert_or_assign(
        numbers->front(),
        pointer_referent{&own, from.path, stored, value_layout(own, stored.size())});
  }

  void read_raw_pointers(const object& from, const shape& extents, const targets& to) {
    const std::size_t width = format_ == 1 ? 4 : numbers_in_pointer;
    const auto all = numbers_in<index_t>(from, with(extents, width));
    for (std::size_t i = 0; i < to.count; ++i) {
      const index_t* const raw_pointer = &all[width * i];
      if (raw_pointer[0] == -1) continue;
      if (format_ == 1 && !has_same_type_)
        fail(from,
             "has raw pointers of format 1, which load only into exactly the type that was saved");
      raw_pointers_.push_back({to[i],
                               {raw_pointer[0], raw_pointer[1], raw_pointer[2], raw_pointer[3],
                                raw_pointer[width - 1]}});
    }
  }

  void finish_relocations() const {
    for (const auto& [object, to] : raw_pointers_)
      ::new (object) stored_raw_pointer(format_ == 1 ? pointer_of_format_1(to) : pointer_of(to));
  }

  [[noreturn]] static void fail_pointer() {
    throw failure{"a raw pointer refers to nothing in it"};
  }

  const std::byte* first_target(std::size_t column, index_t first) const {
    if (column >= filled_.size() ||
        static_cast<std::size_t>(first) >= filled_[column].objects.count)
      fail_pointer();
    return filled_[column].objects[static_cast<std::size_t>(first)];
  }

  stored_raw_pointer pointer_of_format_1(const stored_pointer& to) const {
    if (to.index < 0 || to.index > to.count) fail_pointer();
    return {first_target(static_cast<std::size_t>(to.column), to.first),
            static_cast<std::size_t>(to.count), static_cast<std::size_t>(to.index)};
  }

  stored_raw_pointer pointer_of(const stored_pointer& to) const {
    const auto found = referents_.find(to.column);
    if (found == referents_.end()) fail_pointer();
    const pointer_referent& target = found->second;
    const std::byte* const first = first_target(target.in->number, to.first);
    const bool is_whole = to.byte == stored_pointer::whole_value;
    const auto values = static_cast<index_t>(filled_[target.in->number].objects.count);
    if (to.count < 1 || to.count > values - to.first || to.index < 0 ||
        to.index > to.count - (is_whole ? 0 : 1))
      fail_pointer();
    const auto byte = is_whole ? 0 : target.own.place_of(to.byte, target.stored);
    if (!byte) {
      throw failure{join({"a raw pointer leads into ", target.path.empty() ? "/" : target.path,
                          ", to a field that has changed"})};
    }
    const auto size = static_cast<std::size_t>(target.own.size());
    return {first, static_cast<std::size_t>(to.count) * size,
            static_cast<std::size_t>(to.index) * size + static_cast<std::size_t>(*byte)};
  }

  void read_fields(const column& own, const object& from, const shape& extents, const targets& to) {
    if (own.parts.empty()) return;
    const part_places parts(to.count > 0 ? to[0] : blank(*own.type, 1).first, *own.type);
    if (own.is_unnamed())
      return read(*own.parts[0], from, extents, to.shifted(parts.all[0].offset));
    for (std::size_t k = 0; k < own.parts.size(); ++k) {
      if (allows_missing_ && !is_dataset(from) && !has_member(from, own.part_name(k))) {
        missing_[own.parts[k]->number] = from.path_of(own.part_name(k));
        continue;
      }
      const object member = open_member(from, own.part_name(k));
      if (!parts.all[k].is_bit_field) {
        read(*own.parts[k], member, extents, to.shifted(parts.all[k].offset));
        continue;
      }
      const targets values = read_all(*own.parts[k], member, extents);
      for (std::size_t i = 0; i < to.count; ++i) field_access::set({to[i], own.type}, k, values[i]);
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
    read(*own.parts[0], from, with(extents, own.rank()), parts);
  }

  // Optionals, variants, and pointers that alone have their objects.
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
        fail(from, "names an alternative that its type lacks");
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
             chosen.shifted(part_places(chosen[0], *own.type).all[0].offset));
      }
    }
  }

  filled& read_table(const column& table, const object& from) {
    filled& known = filled_[table.number];
    const auto number = read_numbers(from, table_attribute);
    if (!number) fail(from, "should be a table of shared or recursive values");
    if (!known.table) {
      known.table = number->front();
      const shape size = leading_extents(from, table, 1);
      known.objects = blank(*table.type, count_in(from, size));
      known.has_owner.resize(known.objects.count);
      read(table, from, size, targets(known.objects));
    }
    if (known.table != number->front()) fail(from, "should be the table that another field has");
    return known;
  }

  // Where each range's elements start in its table. Only shared ones may have two owners.
  std::vector<std::byte*> starts_in_table(const column& own, const object& from,
                                          const shape& extents,
                                          const std::vector<index_t>& offsets) {
    const auto places = numbers_in<index_t>(open_member(from, "index"), extents);
    filled& table =
        read_table(*own.parts.back(), open_member(from, own.part_name(own.parts.size() - 1)));
    std::vector<std::byte*> starts(places.size());
    for (std::size_t i = 0; i < places.size(); ++i) {
      const auto count = static_cast<std::size_t>(own.is_pointer() ? (places[i] != -1 ? 1 : 0)
                                                                   : offsets[i + 1] - offsets[i]);
      const auto first = static_cast<std::size_t>(places[i]);
      if (count == 0) continue;
      if (first >= table.objects.count || count > table.objects.count - first)
        fail(from, "has an index that lies outside its table");
      for (std::size_t k = first; k < first + count && !own.schema().shared; ++k) {
        if (table.has_owner[k]) fail(from, "has an index of values that something else owns");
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
        fail(from, "has offsets that do not rise from 0");
    }
    std::vector<index_t> shapes;
    if (own.rank() > 1)
      shapes = numbers_in<index_t>(open_member(from, "shapes"), with({count}, own.rank()));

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
        fail(from, "has shapes that do not fit its offsets");
      std::byte* parts[2] = {};
      for (std::size_t k = 0; k < own.parts.size() && size > 0; ++k) {
        const bool in_table = own.uses_table && k + 1 == own.parts.size();
        parts[k] = in_table ? starts[i] : lists[k][static_cast<std::size_t>(offsets[i])];
      }
      point(to[i], parts[0], parts[1], stored_shape);
    }
  }

  index_t format_ = format_version;
  std::optional<column_tree> tree_;
  worklist work_{worklist::one_thread};
  std::vector<filled> filled_;  // by the columns' numbers
  std::vector<std::string> missing_;
  bool has_raw_pointers_;
  bool allows_missing_;
  bool has_same_type_ = false;                     // as a file of format 1
  std::map<index_t, pointer_referent> referents_;  // by the numbers of the file's columns
  targets root_;
  std::vector<pending_pointer> raw_pointers_;
};

}  // namespace ferry::detail::checkpoint
