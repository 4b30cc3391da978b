// Writes the text that `describe` prints, from a value's schema.
#pragma once

#include <ferry/memory/inspect/describe.hpp>

namespace ferry::detail {

class describer final : public part_visitor {
 public:
  std::string text;

  FERRY_DETAIL_RARE void part(step taken, const void* object,
                              const type_descriptor& type) override {
    const type_schema& schema = *type.schema;
    const path_node here{nullptr, taken};
    const std::string label = text_of(&here);
    start_line({label, label.empty() ? "" : ": ", name_of(schema)});
    ++depth_;
    in_class_ += schema.is_class ? 1 : 0;
    if (schema.summary != nullptr) {
      text += schema.summary(object);
    } else if (is_container(schema)) {
      add_container(object, type);
      add_element(type, nullptr);
    } else if (schema.kind == type_schema::refused) {
      if (in_class_ == 0 || (type.facts & fact::has_raw_pointer) == 0)
        text += ", cannot go to a kernel";
    } else {
      if (!type.refers) text += bytes_text(type.size);
      if (type.refers || schema.kind == type_schema::fields) type.open(object, *this);
    }
    in_class_ -= schema.is_class ? 1 : 0;
    --depth_;
  }

  void choice(std::size_t index) override { text += index == no_part ? ", empty" : ""; }

 private:
  struct enclosing {
    const enclosing* outer;
    const type_descriptor* type;
  };

  static bool is_container(const type_schema& schema) {
    return schema.kind >= type_schema::sequence && schema.kind <= type_schema::handle;
  }

  static std::string bytes_text(std::size_t bytes) {
    return join({", ", bytes, bytes == 1 ? " byte" : " bytes"});
  }

  // A type's name, without the template arguments that only Ferry or the standard library needs.
  FERRY_DETAIL_RARE static std::string name_of(const type_schema& schema) {
    if (schema.kind == type_schema::handle && schema.shown.empty()) return name_of(schema.parts[0]);
    if (schema.kind < type_schema::fields) return join({schema.name});
    std::string name = join({schema.name.substr(0, schema.name.find('<'))});
    if (name.starts_with("std::__")) name = join({"std", name.c_str() + name.rfind("::")});
    for (const auto& argument : schema.shown) {
      name = join({name, &argument == schema.shown.data() ? "<" : ", ", name_of(argument)});
    }
    return join({name, schema.shown.empty() ? "" : ">"});
  }
  FERRY_DETAIL_RARE static std::string name_of(const type_schema::part_type& part) {
    return join({part.is_const ? "const " : "", name_of(*part.type().schema)});
  }

  FERRY_DETAIL_RARE void start_line(text_pieces pieces) {
    if (!text.empty()) text += '\n';
    text.append(2 * depth_, ' ').append(join(pieces));
  }

  // Lists only the types of the elements' fields, since each element may have another shape.
  FERRY_DETAIL_RARE void add_element(const type_descriptor& type, const enclosing* outer) {
    const type_schema& schema = *type.schema;
    for (const enclosing* each = outer; each != nullptr; each = each->outer) {
      if (each->type == &type) return;
    }
    if (is_container(schema)) return add_element(schema.parts.back().type(), outer);
    if (schema.kind != type_schema::fields) return;
    const enclosing here{outer, &type};
    for (const auto& field : schema.parts) {
      start_line({field.name, ": ", name_of(field)});
      ++depth_;
      add_element(field.type(), &here);
      --depth_;
    }
  }

  FERRY_DETAIL_RARE void add_container(const void* object, const type_descriptor& type) {
    const bool packs = (type.facts & (fact::refused | fact::has_handle | fact::viewing)) == 0;
    std::string shape;
    std::string place;
    std::size_t bytes = 0;
    std::size_t packed_bytes = 0;
    // A map has two ranges, keys and values, and the last one gives the text.
    for_each_outer_range({object, &type}, [&](const region& r) {
      shape = r.rank > 0 ? join({", shape ", r.shape[0]}) : join({r.count == 0 ? ", null" : ""});
      for (int d = 1; d < r.rank; ++d) shape = join({shape, " x ", r.shape[d]});
      const bool in_place = r.list == nullptr && !r.element->refers;
      bytes = r.bytes();
      if (r.handle != nullptr) {
        const block* const owner = r.handle->owner->get();
        if (owner != nullptr && (!in_place || type.schema->shown.empty())) bytes = owner->bytes();
        place = join({" on ", r.handle->backend_name(r.handle->backend)});
      } else if (r.held == holding::viewed) {
        place = type.schema->anywhere ? "" : r.on_device ? " on a device" : " on host";
      } else {
        place = in_place || !packs ? " on host" : " when packed, on host";
        packed_bytes = in_place || !packs ? 0 : size_when_packed({object, &type});
      }
    });
    text += join({shape, bytes_text(packed_bytes > 0 ? packed_bytes : bytes), place});
  }

  // The bytes that x would take on a back end, without the gaps that align its parts.
  FERRY_DETAIL_RARE static std::size_t size_when_packed(any_value x) {
    std::size_t bytes = 0;
    host_copies unused;
    for_each_region(x, unused, [&](const region& r) {
      if (r.is_range) bytes += static_cast<std::size_t>(r.count) * r.element->schema->stored_size;
      return r.element->refers;
    });
    return bytes;
  }

  std::size_t depth_ = 0;
  int in_class_ = 0;
};

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED std::string description_of(any_value x) {
  describer tree;
  tree.part({}, x.object, *x.type);
  return join({tree.text, "\n"});
}

}  // namespace ferry::detail
