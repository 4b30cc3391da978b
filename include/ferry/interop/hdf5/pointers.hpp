// Raw pointers in a file. Each names a value of a column and a byte in it, and that column states
// where its fields lay, so that the pointer finds its field again in another layout.
#pragma once

#include <ferry/interop/hdf5/columns.hpp>
#include <optional>
#include <string>
#include <vector>

namespace ferry::detail::checkpoint {

struct stored_pointer {
  static constexpr index_t whole_value = -1;

  index_t column = -1;  // -1 for null
  index_t first = 0;    // the values of the array or the object that it points into
  index_t count = 0;
  index_t index = 0;  // among those
  index_t byte = 0;   // in that value, or `whole_value`
};
inline constexpr std::size_t numbers_in_pointer = sizeof(stored_pointer) / sizeof(index_t);

// The bytes of one value of a column, on the host.
class value_layout {
 public:
  // The wire form of a container does not show its size, so `size` stands in there.
  value_layout(const column& own, index_t size) : size_(size) {
    const type_schema& schema = own.schema();
    if (schema.host_size > 0 || !own.type->refers)
      size_ = static_cast<index_t>(schema.host_size > 0 ? schema.host_size : own.type->size);
    std::vector<type_schema::field_bytes> places(schema.host_fields.begin(),
                                                 schema.host_fields.end());
    if (places.empty() && own.kind == column::fields && !own.type->refers) {
      const host_buffer sample(own.type->size, own.type->alignment);
      std::memset(sample.data(), 0, own.type->size);
      for (const auto& part : part_places(sample.data(), *own.type).all)
        places.push_back({part.offset, part.is_bit_field ? 0 : part.type->size});
    }
    if (places.empty()) add("", *own.type, {0, static_cast<std::size_t>(size_)});
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (places[i].size > 0) add(schema.parts[i].name, schema.parts[i].type(), places[i]);
    }
  }

  // From the numbers of an attribute.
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

  // An array's column and that of its elements have one dataset.
  static std::string attribute_of(const column& own) {
    int arrays = 0;
    for (const column* each = &own; each->kind == column::array; each = each->parts[0]) ++arrays;
    return arrays == 0 ? layout_attribute : join({layout_attribute, "_", arrays});
  }

  index_t size() const { return size_; }

  // Where a byte of the stored layout lies in this one. Just past an array it is that array's end
  // as well as the next field's start, and the two must still meet.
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
    index_t hash;  // of its name and its type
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

}  // namespace ferry::detail::checkpoint
