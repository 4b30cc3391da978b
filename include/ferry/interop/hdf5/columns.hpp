// How a type lies in a checkpoint: a tree of columns, each with all the values of one field.
// docs/reference/checkpoints.md states the format.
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

  const type_descriptor* type;  // of the wire form
  std::size_t number;
  kind_type kind = numbers;
  std::vector<column*> parts{};
  // The range's elements, or a map's values, lie in a table: a column that several ranges use.
  // Shared objects and recursive types need one.
  bool uses_table = false;

  const type_schema& schema() const { return *type->schema; }
  std::size_t rank() const { return schema().length; }
  bool is_map() const { return schema().kind == type_schema::map; }
  bool is_pointer() const { return schema().kind == type_schema::pointer; }
  // True for a soa, which wraps its columns in one field with no name and gets no group for it.
  bool is_unnamed() const {
    return kind == fields && parts.size() == 1 && schema().parts[0].name.empty();
  }

  object number_type() const {
    return type_for(schema().kind == type_schema::opaque ? schema().underlying : schema().kind,
                    type->size);
  }

  // True if the values are stored as bytes, to which only their type's name gives a meaning.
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
  // Two types share a table if the file's format gives them the same `type_text`.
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

// Calls f(index, address, type) for each direct part of x. A bit-field is passed as a temporary,
// which is written back if f changes it.
template <class F>
void for_each_part(any_value x, const F& f) {
  struct visitor final : part_visitor {
    explicit visitor(const F& f) : call(f) {}
    void part(step /*taken*/, const void* object, const type_descriptor& type) override {
      call(next++, const_cast<void*>(object), type);
    }
    const F& call;
    std::size_t next = 0;
  } each(f);
  if (x.type->open != nullptr) x.type->open(x.object, each);
}

struct part_place {
  std::size_t offset;  // meaningless for a bit-field
  const type_descriptor* type;
  bool is_bit_field;
};

inline std::vector<part_place> places_of_parts(const void* sample, const type_descriptor& whole) {
  std::vector<part_place> places;
  for_each_part({sample, &whole}, [&](std::size_t, void* part, const type_descriptor& type) {
    const std::size_t offset = to_uintptr(part) - to_uintptr(sample);
    places.push_back({offset, &type, offset > whole.size});
  });
  return places;
}

// Assigns to field k of x, which may be a bit-field.
inline void set_field(any_value x, std::size_t k, const void* value) {
  for_each_part(x, [&](std::size_t i, void* field, const type_descriptor& type) {
    if (i == k) std::memcpy(field, value, type.size);
  });
}

// The objects that the reader fills from one column: evenly spaced, or listed one by one.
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

// Returns the first `rank` extents of a dataset or a group. A group that another program wrote may
// not state its shape, which is then taken from one of its members.
inline shape leading_extents(const object& from, const column& own, std::size_t rank) {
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
    from.fail({own.kind == column::numbers ? "is a group, and should be a dataset"
                                           : "lacks the attribute shape"});
  }
  if (found.size() < rank) {
    from.fail({"has ", shape_in_words(found), ", and should have ", rank,
               rank == 1 ? " dimension" : " dimensions"});
  }
  found.resize(rank);
  count_in(from, found);
  return found;
}

}  // namespace ferry::detail::checkpoint
