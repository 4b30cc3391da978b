// Finds the array or the object that a raw pointer belongs to, by the rules of `adapt`.
#pragma once

#include <bit>
#include <ferry/memory/inspect/relocation_table.hpp>

namespace ferry::detail::message {

class pointer_places {
 public:
  struct place {
    std::size_t referent;  // its number, from 0
    std::size_t bytes;
    std::size_t offset;
  };

  pointer_places(any_value whole, host_copies& copies) : whole_(whole), copies_(&copies) {}

  void add_object(const void* address, const type_descriptor& type) {
    add(address, type.size, false, type.schema->alone);
  }

  // With a null address it only takes a number.
  void add_range(const void* address, const element_range& range) {
    const type_schema& schema = *range.element->schema;
    // The object behind a base class is an anchor of its own.
    if (schema.kind == type_schema::variant && schema.is_polymorphic) address = nullptr;
    add(address, range.bytes(), true, range.rank > 0 ? schema.in_array : schema.alone);
  }

  // Once all are added. It throws if the address belongs to nothing, or could belong to two arrays.
  place find(std::uintptr_t address, const void* pointee) {
    const relocation_table::referent& found =
        relocations_.numbered_referent(address, pointee, whole_, *copies_);
    return {~found.to, found.bytes, address - found.from};
  }

 private:
  // The numbers fall, or the table could take an inner range for one that stays in its object.
  void add(const void* address, std::size_t bytes, bool is_range, const element_kind* kind) {
    relocations_.add_referent(address, bytes, std::bit_cast<const void*>(~count_++), is_range, true,
                              kind);
  }

  any_value whole_;
  host_copies* copies_;
  relocation_table relocations_;
  std::uintptr_t count_ = 0;
};

}  // namespace ferry::detail::message
