// How a type lies in a checkpoint: a tree of columns, each with all the values of one field.
// docs/checkpoints.md states the format.
#pragma once

#include <cstring>
#include <deque>
#include <ferry/interop/hdf5/format_1.hpp>
#include <ferry/interop/hdf5/library.hpp>
#include <ferry/interop/message/description.hpp>
#include <ferry/memory/inspect/regions.hpp>
#include <map>
#include <vector>

namespace ferry::detail::checkpoint {

inline constexpr index_t format_version = 2;
inline constexpr const char* version_attribute = "ferry_format";
inline constexpr const char* table_attribute = "ferry_table";
inline constexpr const char* layout_attribute = "ferry_layout";
inline constexpr const char* type_attribute = "ferry_type";
inline constexpr const char* alternatives_attribute = "ferry_alternatives";

struct column {
  enum kind_type { numbers, raw_pointer, fields, array, optional, variant, range };

  const type_descriptor* type;  // in the form in which it is read
  std::size_t number;
  kind_type kind = numbers;
  std::vector<column*> parts{};
  // Its elements, or a map's values, are in a table that other columns use too. That is so for
  // shared objects, and where a type holds itself.
  bool uses_table = false;

  const type_schema& schema() const { return *type->schema; }
  std::size_t rank() const { return schema().length; }
  bool is_map() const { return schema().kind == type_schema::map; }
  bool is_pointer() const { return schema().kind == type_schema::pointer; }
  // A soa, which adds nothing to its columns.
  bool is_unnamed() const {
    return kind == fields && parts.size() == 1 && schema().parts[0].name.empty();
  }

  object number_type() const {
    return type_for(schema().kind == type_schema::opaque ? schema().underlying : schema().kind,
                    type->size);
  }

  // It is stored as bytes, which only the name of its type gives a meaning.
  bool is_opaque() const {
    return kind == numbers && schema().mangled_name != nullptr &&
           schema().underlying == type_schema::opaque;
  }

  std::vector<std::string> alternative_names() const {
    std::vector<std::string> names;
    names.reserve(parts.size());
    for (const column* part : parts) names.push_back(message::alternative_name(*part->type));
    return names;
  }

  std::string part_name(std::size_t i) const {
    if (kind == fields) return std::string(schema().parts[i].name);
    if (kind == variant) return join({i});
    if (kind == optional) return "value";
    return is_map() && i == 0 ? "keys" : "values";
  }
};

class column_tree {
 public:
  // Two types share a table if the format's texts for them are the same.
  explicit column_tree(const type_descriptor& type, index_t format = format_version) {
    if (format == 1) identities_ = message::type_identities(format_1::text_of<>);
    fill(add(type));
  }

  const column& root() const { return all_.front(); }
  std::size_t size() const { return all_.size(); }
  const column& operator[](std::size_t number) const { return all_[number]; }

 private:
  column& add(const type_descriptor& type) { return all_.emplace_back(column{&type, all_.size()}); }

  static column::kind_type kind_of(const type_descriptor& type) {
    const type_schema& schema = *type.schema;
    std::size_t listed = 0;
    switch (schema.kind) {
      case type_schema::fields:
        for (const auto& part : schema.parts) listed += part.type().size;
        return schema.may_hide_fields && listed < type.size ? column::numbers : column::fields;
      case type_schema::raw_pointer:
        return column::raw_pointer;
      case type_schema::fixed_array:
        return column::array;
      case type_schema::optional:
        return column::optional;
      case type_schema::variant:
        return column::variant;
      default:
        return schema.kind > type_schema::fields ? column::range
               : schema.is_empty                 ? column::fields
                                                 : column::numbers;
    }
  }

  void fill(column& own) {
    own.kind = kind_of(*own.type);
    if (own.kind == column::numbers) return;
    const bool may_recur = (own.type->facts & fact::recursive) != 0;
    enclosing_.push_back(may_recur ? identities_.of(*own.type) : nullptr);
    for (const auto& part : own.schema().parts) {
      const type_descriptor& type = part.type();
      const bool holds_elements = own.kind == column::range && &part == &own.schema().parts.back();
      if (holds_elements && (own.schema().shared || (may_recur && encloses(type)))) {
        own.uses_table = true;
        column*& table = tables_[{identities_.of(type), own.schema().shared}];
        if (table == nullptr) fill(*(table = &add(type)));
        own.parts.push_back(table);
      } else {
        fill(*own.parts.emplace_back(&add(type)));
      }
    }
    if (own.is_pointer() && !own.uses_table) own.kind = column::optional;
    enclosing_.pop_back();
  }

  bool encloses(const type_descriptor& type) {
    return std::find(enclosing_.begin(), enclosing_.end(), identities_.of(type)) !=
           enclosing_.end();
  }

  std::deque<column> all_;
  message::type_identities identities_;
  std::vector<const void*> enclosing_;
  std::map<std::pair<const void*, bool>, column*> tables_;
};

// Where the fields or elements of a product lie. A bit-field has no place.
class part_places final : part_visitor {
 public:
  struct place {
    std::size_t offset;
    const type_descriptor* type;
    bool is_bit_field;
  };

  part_places(const void* sample, const type_descriptor& type) : sample_(sample), size_(type.size) {
    if (type.open != nullptr) type.open(sample, *this);
  }

  std::vector<place> all;
  bool has_bit_field = false;

 private:
  void part(step /*taken*/, const void* object, const type_descriptor& type) override {
    const std::size_t offset = to_uintptr(object) - to_uintptr(sample_);
    all.push_back({offset, &type, offset > size_});
    has_bit_field = has_bit_field || offset > size_;
  }

  const void* sample_;
  std::size_t size_;
};

// Copies one of an object's fields in or out by opening the object, which a bit-field needs.
class field_access final : part_visitor {
 public:
  static void get(any_value whole, std::size_t field, void* value) {
    field_access reader(field, value, nullptr);
    whole.type->open(whole.object, reader);
  }
  static void set(any_value whole, std::size_t field, const void* value) {
    field_access writer(field, nullptr, value);
    whole.type->open(whole.object, writer);
  }

 private:
  field_access(std::size_t field, void* out, const void* in) : left_(field), out_(out), in_(in) {}

  void part(step /*taken*/, const void* object, const type_descriptor& type) override {
    if (left_-- != 0) return;
    if (out_ != nullptr) std::memcpy(out_, object, type.size);
    if (in_ != nullptr) std::memcpy(const_cast<void*>(object), in_, type.size);
  }

  std::size_t left_;
  void* out_;
  const void* in_;
};

}  // namespace ferry::detail::checkpoint
