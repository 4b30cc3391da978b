// What the writers of messages and of checkpoints share.
#pragma once

#include <bit>
#include <ferry/interop/message/values.hpp>
#include <ferry/memory/inspect/relocation_table.hpp>

namespace ferry::detail::message {

// Finds the array or object that a raw pointer points into, by the same rules as `adapt`.
class pointer_places {
 public:
  struct place {
    std::size_t referent;  // referents are numbered from 0, in the order of adding
    std::size_t bytes;
    std::size_t offset;
  };

  pointer_places(any_value whole, host_copies& copies) : whole_(whole), copies_(&copies) {}

  void add_object(const void* address, const type_descriptor& type) {
    add(address, type.size, false, type.schema->alone);
  }

  // A range with a null address uses up a number, and no pointer can refer to it.
  void add_range(const void* address, const element_range& range) {
    const type_schema& schema = *range.element->schema;
    // The object behind a pointer to a base class is added by `add_object`, with its real size.
    if (schema.kind == type_schema::variant && schema.is_polymorphic) address = nullptr;
    add(address, range.bytes(), true, range.rank > 0 ? schema.in_array : schema.alone);
  }

  // Call this after adding all referents. It throws if the address lies in none, or fits two.
  place find(std::uintptr_t address, const void* pointee) {
    const relocation_table::referent& found =
        relocations_.numbered_referent(address, pointee, whole_, *copies_);
    return {~found.to, found.bytes, address - found.from};
  }

 private:
  // The number takes the place of the copy's address. It is inverted, because with rising numbers
  // the table could mistake an inner range for one that stays inside its object, and drop it.
  void add(const void* address, std::size_t bytes, bool is_range, const element_kind* kind) {
    relocations_.add_referent(address, bytes, std::bit_cast<const void*>(~count_++), is_range, true,
                              kind);
  }

  any_value whole_;
  host_copies* copies_;
  relocation_table relocations_;
  std::uintptr_t count_ = 0;
};

// The base of both writers' visitors. It refuses what neither format can hold.
class writer_base : public value_visitor {
 protected:
  using value_visitor::value_visitor;
  ~writer_base() = default;

  void unlisted_class(std::string_view base, const char* real) final {
    throw_unlisted_class("", base, real);
  }

  static std::size_t checked_alternative(std::size_t index) {
    if (index == no_part) throw error("a std::variant has lost its value to an exception");
    return index;
  }

  // Returns the number of a shared object. An object that is met for the first time gets `next`.
  index_t shared_number(const void* object, const void* type, index_t next) const {
    if (work_->claim({object, 1}, type) != type) {
      throw error(
          "two shared_ptrs of different types point to one object, which a message or a checkpoint "
          "cannot keep shared. Give them one type, or make one a raw pointer");
    }
    const void* known = work_->claim({object, 0, type}, nullptr);
    if (known == nullptr)
      known = work_->claim({object, 0, type}, work_->save(&next, sizeof(next), alignof(index_t)));
    return *static_cast<const index_t*>(known);
  }

  // Whether a raw pointer may point into these elements. Outside a FERRY_CLASS, the reader may give
  // another layout to elements that are not plain.
  bool can_be_referent(const element_range& range) const {
    return in_class_ || !range.element->refers;
  }

  bool in_class_ = false;                  // the open object is, or lies in, a FERRY_CLASS
  const type_descriptor* type_ = nullptr;  // the open object's type
};

}  // namespace ferry::detail::message
