// Turns any form of a value into a message, which holds counts and no addresses. Parts are written
// depth first, except for the elements that the worklist defers. The reader defers the same ones.
//
// Parts come depth first, except for the elements that the worklist puts off. The reader's worklist
// puts off the same ones.
#pragma once

#include <cstdint>
#include <ferry/containers/box.hpp>
#include <ferry/interop/message/description.hpp>
#include <ferry/interop/message/envelope.hpp>
#include <ferry/interop/message/writer_base.hpp>
#include <ferry/memory/adapt/whole_objects.hpp>
#include <ferry/memory/to_host/to_host.hpp>
#include <utility>

namespace ferry::detail::message {

// The state of one pass over a value. The first pass has an empty target, and only measures.
struct write_pass {
  std::span<std::byte> target;
  std::size_t cursor;
  host_copies& copies;
  // Null if the type has no raw pointers. The measuring pass notes their possible referents here.
  pointer_places* places;
  worklist work{worklist::one_thread};
  type_identities types{};
  index_t objects = 0;  // how many shared objects have been written

  void put_at(std::size_t offset, const void* from, std::size_t count) const {
    if (target.empty()) return;
    if (offset + count > target.size()) throw error("a value has changed while it was being sent");
    copy_bytes(target.data() + offset, from, count);
  }
  bool notes_places() const { return places != nullptr && target.empty(); }

  void put(const void* from, std::size_t count) {
    put_at(std::exchange(cursor, cursor + count), from, count);
  }

  template <class Number, class Value>
  void put_as(Value value) {
    const auto number = static_cast<Number>(value);
    put(&number, sizeof(number));
  }
};

class writer final : public writer_base {
 public:
  explicit writer(write_pass& pass) : writer_base(pass.work, {&pass.copies}), pass_(&pass) {}

  void part(step /*taken*/, const void* object, const type_descriptor& type) override {
    if (type.schema->any_bytes || type.open == nullptr) return pass_->put(object, type.size);
    writer inner = *this;
    inner.type_ = &type;
    inner.start_ = pass_->cursor;
    inner.is_box_ = false;
    if (type.schema->is_class) {
      inner.in_class_ = true;
      if (pass_->notes_places()) pass_->places->add_object(source_.original(object), type);
    }
    if (type.schema->kind == type_schema::custom) pass_->cursor += type.size;
    type.open(object, inner);
  }

  void choice(std::size_t index) override {
    if (type_->schema->kind == type_schema::optional)
      return pass_->put_as<std::uint8_t>(index != no_part);
    pass_->put_as<std::uint32_t>(checked_alternative(index));
  }

  // Writes the referent's number (from 1, or 0 for null), its size, and the offset into it.
  void raw_pointer(const void* pointer) override {
    std::uint64_t words[3] = {};
    if (first_word(pointer) != 0 && !pass_->target.empty()) {
      const auto [referent, bytes, offset] =
          pass_->places->find(first_word(pointer), type_->schema->pointee);
      words[0] = referent + 1, words[1] = bytes, words[2] = offset;
    }
    pass_->put(words, sizeof(words));
  }

  // A class with ferry_adapt is written as the bytes of its view form, and then its containers.
  bool member(const void* object, const type_descriptor& type) override {
    worklist now(*work_, worklist::one_thread);
    writer inner = *this;
    inner.work_ = &now;
    inner.source_.on_device = false;
    inner.part({}, object, type);
    now.finish();
    return false;
  }
  void shell(const void* bytes) override { pass_->put_at(start_, bytes, type_->size); }

  void elements(const void* holder, const element_range& range) override {
    if (!is_box_ && !range.are_values && !put_head(range)) return;
    const untyped_elements all(holder, range, source_, *work_);
    if (is_box_) return part({}, all[0], *all.type);
    if (range.count > 0 && pass_->notes_places())
      pass_->places->add_range(can_be_referent(range) ? range.data : nullptr, range);
    if (!all.type->schema->any_bytes) {
      visit_each(*this, all, range.count);
    } else if (all.table == nullptr) {
      pass_->put(all.first, range.bytes());
    } else {
      for (index_t i = 0; i < range.count; ++i) pass_->put(all[i], all.type->size);
    }
  }

 private:
  // Writes a range's shape, a unique pointer's flag, or a shared object's number (from 1, or 0 for
  // null). Returns false for a shared object that was written before, whose value is left out.
  bool put_head(const element_range& range) {
    if (range.rank > 0) {
      pass_->put(range.shape, static_cast<std::size_t>(range.rank) * sizeof(index_t));
    } else if (!range.shared) {
      pass_->put_as<std::uint8_t>(range.count);
    } else {
      const index_t next = pass_->objects + 1;
      const index_t number =
          range.count > 0 ? shared_number(range.data, pass_->types.of(*range.element), next) : 0;
      pass_->put_as<std::uint64_t>(number);
      if (number != next) return number == 0;
      pass_->objects = next;
    }
    return true;
  }

  write_pass* pass_;
  std::size_t start_ = 0;  // where the open object starts in the message
};

inline packet encode_as(const std::string& type, any_value x) {
  host_copies copies;
  pointer_places places(x, copies);
  const auto run = [&](std::span<std::byte> target) {
    write_pass pass{target, sizeof(header) + type.size(), copies,
                    (x.type->facts & fact::has_raw_pointer) != 0 ? &places : nullptr};
    writer(pass).part({}, x.object, *x.type);
    pass.work.finish();
    return pass.cursor;
  };
  packet result(run({}));
  run({result.memory.data(), result.size});
  seal({result.memory.data(), result.size}, type);
  return result;
}

// Such an array is copied to the host first, as the writer would download its whole block.
template <class T>
concept is_flat_array_on_gpu = is_flat_array<T> && is_gpu<typename rule_of<T>::backend>;

template <class T>
packet encode(const T& x) {
  if constexpr (!can_carry<T>()) {
    return {};
  } else if constexpr (is_foreign<T> && has_any<T, fact::has_stand_in_part>) {
    return encode(rule_of<T>::borrow(x));
  } else if constexpr (has_any<T, fact::has_stand_in_part> || is_flat_array_on_gpu<T> ||
                       (is_instance<T, box> && has_any<T, fact::custom>)) {
    return encode(detail::temporary_on_host(x).get());
  } else if constexpr (!has_any<T, fact::custom>) {
    expect_whole_objects_in(x);
    return encode_as(description<T>(), {__builtin_addressof(x), &schema_of<T>()});
  } else {
    // The forms of a class with ferry_adapt may differ in anything, so the view form is sent.
    const box<T, cpu_backend> packed(cpu_backend{}, x);
    return encode_as(description<T>(), {address_of(packed), &schema_of<host_view_t<T>>()});
  }
}

}  // namespace ferry::detail::message
