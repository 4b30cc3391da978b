// Raw pointers in a checkpoint. Each names a value of a column and a byte in that value. The column
// records its fields' offsets, so that the pointer finds its field again in another layout.
#pragma once

#include <ferry/interop/hdf5/columns.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ferry::detail::checkpoint {

struct stored_pointer {
  static constexpr index_t whole_value = -1;

  index_t column = -1;  // -1 for null
  index_t first = 0;    // `first` and `count` give the referent's values in that column
  index_t count = 0;
  index_t index = 0;  // the value that is pointed into, counted from `first`
  index_t byte = 0;   // the offset in that value, or `whole_value`
};
inline constexpr std::size_t numbers_in_pointer = sizeof(stored_pointer) / sizeof(index_t);

// The size of one value of a column on the host, and the places of its fields.
class value_layout {
 public:
  // `size` is used only for a container, whose wire form does not show its size on the host.
  value_layout(const column& own, index_t size) : size_(size) {
    const type_schema& schema = own.schema();
    if (schema.host_size > 0 || !own.type->refers)
      size_ = static_cast<index_t>(schema.host_size > 0 ? schema.host_size : own.type->size);
    std::vector<type_schema::field_bytes> places(schema.host_fields.begin(),
                                                 schema.host_fields.end());
    if (places.empty() && own.kind == column::fields && !own.type->refers) {
      const host_buffer sample(own.type->size, own.type->alignment);
      std::memset(sample.data(), 0, own.type->size);
      for (const auto& part : places_of_parts(sample.data(), *own.type))
        places.push_back({part.offset, part.is_bit_field ? 0 : part.type->size});
    }
    if (places.empty()) add("", *own.type, {0, static_cast<std::size_t>(size_)});
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (places[i].size > 0) add(schema.parts[i].name, schema.parts[i].type(), places[i]);
    }
  }

  // Reads back what `numbers` gave: the column, the size, and three numbers for each field.
  explicit value_layout(const std::vector<index_t>& numbers) : size_(numbers[1]) {
    for (std::size_t i = 2; i + 2 < numbers.size(); i += 3)
      fields_.push_back({numbers[i], numbers[i + 1], numbers[i + 2]});
  }

  std::vector<index_t> numbers(const column& own) const {
    std::vector<index_t> all{static_cast<index_t>(own.number), size_};
    for (const field& each : fields_) {
      for (const index_t number : {each.hash, each.offset, each.size}) all.push_back(number);
    }
    return all;
  }

  // An array shares its dataset with its elements, so each level has its own attribute name.
  static std::string attribute_of(const column& own) {
    int arrays = 0;
    for (const column* each = &own; each->kind == column::array; each = each->parts[0]) ++arrays;
    return arrays == 0 ? layout_attribute : join({layout_attribute, "_", arrays});
  }

  index_t size() const { return size_; }

  // Translates an offset in the stored layout to this one, or gives nothing if its field changed.
  // An offset just past an array is also the next field's start, so the two must still be adjacent.
  std::optional<index_t> place_of(index_t byte, const value_layout& stored) const {
    std::optional<index_t> inside;
    std::optional<index_t> end;
    bool ends_array = false;
    for (const field& old : stored.fields_) {
      if (old.offset < 0 || byte < old.offset || byte - old.offset > old.size) continue;
      const auto own = std::find_if(fields_.begin(), fields_.end(), [&](const field& each) {
        return each.hash == old.hash && each.size == old.size;
      });
      const bool is_end = byte - old.offset == old.size;
      if (own == fields_.end() && !is_end) return std::nullopt;
      if (own == fields_.end()) continue;
      (is_end ? end : inside) = own->offset + (byte - old.offset);
      ends_array = ends_array || (is_end && own->is_array);
    }
    if (inside && ends_array && inside != end) return std::nullopt;
    if (!inside && !ends_array && byte == stored.size_) return size_;
    return inside ? inside : end;
  }

 private:
  struct field {
    index_t hash;  // of the field's name and type
    index_t offset;
    index_t size;
    bool is_array = false;
  };

  void add(std::string_view name, const type_descriptor& type, type_schema::field_bytes place) {
    const std::string text = join({name, ": ", message::type_text::of(type)});
    fields_.push_back({checksum_of(text.data(), text.size()), static_cast<index_t>(place.offset),
                       static_cast<index_t>(place.size),
                       type.schema->kind == type_schema::fixed_array});
  }

  index_t size_;
  std::vector<field> fields_;
};

// Collects a file's raw pointers while its columns are read, and resolves them at the end.
class pointer_reader {
 public:
  pointer_reader(const object& file, const column_tree& tree, index_t format)
      : format_(format),
        has_raw_pointers_((tree.root().type->facts & fact::has_raw_pointer) != 0),
        objects_(tree.size()) {
    if (!has_raw_pointers_ || format != 1) return;
    const auto hash = read_numbers(file, layout_attribute);
    has_same_type_ = hash && format_1::has_layout(*tree.root().type, hash->front());
  }

  void note_column(const column& own, const object& from, const targets& to) {
    if (!has_raw_pointers_) return;
    objects_[own.number] = to;
    if (format_ == 1) return;
    const auto numbers = read_numbers(from, value_layout::attribute_of(own).c_str());
    if (!numbers || numbers->size() < 2) return;
    const value_layout stored(*numbers);
    // A lone vector shares its dataset with its elements, which are noted later and replace it.
    referents_.insert_or_assign(
        numbers->front(), referent{&own, from.path, stored, value_layout(own, stored.size())});
  }

  void read(const object& from, const shape& extents, const targets& to) {
    const std::size_t width = format_ == 1 ? 4 : numbers_in_pointer;
    const auto all = numbers_in<index_t>(from, appended(extents, width));
    for (std::size_t i = 0; i < to.count; ++i) {
      const index_t* const words = &all[width * i];
      if (words[0] == -1) continue;
      if (format_ == 1 && !has_same_type_)
        from.fail(
            {"has raw pointers of format 1, which load only into exactly the type that was saved"});
      pending_.push_back({to[i], {words[0], words[1], words[2], words[3], words[width - 1]}});
    }
  }

  // Sets the pointers, once every column has been read.
  void finish() const {
    for (const auto& [object, to] : pending_)
      ::new (object) stored_raw_pointer(format_ == 1 ? pointer_of_format_1(to) : pointer_of(to));
  }

 private:
  struct pending_pointer {
    std::byte* object;
    stored_pointer to;  // in format 1, `count` and `index` are in bytes
  };
  struct referent {
    const column* in;
    std::string path;
    value_layout stored;  // in the file
    value_layout own;     // in this program
  };

  [[noreturn]] static void fail_pointer() {
    throw failure{"a raw pointer refers to nothing in it"};
  }

  const std::byte* first_target(std::size_t column, index_t first) const {
    if (column >= objects_.size() || static_cast<std::size_t>(first) >= objects_[column].count)
      fail_pointer();
    return objects_[column][static_cast<std::size_t>(first)];
  }

  stored_raw_pointer pointer_of_format_1(const stored_pointer& to) const {
    if (to.index < 0 || to.index > to.count) fail_pointer();
    return {first_target(static_cast<std::size_t>(to.column), to.first),
            static_cast<std::size_t>(to.count), static_cast<std::size_t>(to.index)};
  }

  stored_raw_pointer pointer_of(const stored_pointer& to) const {
    const auto found = referents_.find(to.column);
    if (found == referents_.end()) fail_pointer();
    const referent& target = found->second;
    const std::byte* const first = first_target(target.in->number, to.first);
    const bool is_whole = to.byte == stored_pointer::whole_value;
    const auto values = static_cast<index_t>(objects_[target.in->number].count);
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

  index_t format_;
  bool has_raw_pointers_;
  bool has_same_type_ = false;             // a file of format 1 was saved from exactly this type
  std::vector<targets> objects_;           // by this program's column numbers
  std::map<index_t, referent> referents_;  // by the file's column numbers
  std::vector<pending_pointer> pending_;
};

}  // namespace ferry::detail::checkpoint
