// Turns any form of a value into a message. It holds counts and no addresses.
//
// Parts come depth first, except for the elements that the worklist puts off. The reader's worklist
// puts off the same ones.
#pragma once

#include <cstdint>
#include <ferry/containers/box.hpp>
#include <ferry/interop/message/description.hpp>
#include <ferry/interop/message/envelope.hpp>
#include <ferry/interop/message/pointer_places.hpp>
#include <ferry/memory/adapt/whole_objects.hpp>
#include <ferry/memory/inspect/regions.hpp>
#include <ferry/memory/to_host/to_host.hpp>
#include <utility>

namespace ferry::detail::message {

// One pass over a value. With no target it only measures.
struct write_pass {
  std::span<std::byte> target;
  std::size_t cursor;
  host_copies& copies;
  // Null without raw pointers. Measuring notes the ranges and classes that they may lead to.
  pointer_places* places;
  worklist work{worklist::one_thread};
  type_identities types{};
  std::uint64_t objects = 0;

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

class writer final : public part_visitor {
 public:
  explicit writer(write_pass& pass) : pass_(&pass), work_(&pass.work), source_{&pass.copies} {}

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
    if (index == no_part) throw error("a std::variant has lost its value to an exception");
    pass_->put_as<std::uint32_t>(index);
  }

  // The number and size of its anchor, and its place there.
  void raw_pointer(const void* pointer) override {
    std::uint64_t words[3] = {};
    if (first_word(pointer) != 0 && !pass_->target.empty()) {
      const auto [referent, bytes, offset] =
          pass_->places->find(first_word(pointer), type_->schema->pointee);
      words[0] = referent + 1, words[1] = bytes, words[2] = offset;
    }
    pass_->put(words, sizeof(words));
  }

  void unlisted_class(std::string_view base, const char* real) override {
    throw_unlisted_class("", base, real);
  }
  const host_copy_cursor* cursor() const override { return &source_; }

  void handle(const handle_info& info, const void* root, const type_descriptor& type) override {
    info.wait(info.backend);
    pass_->copies.add_root(*info.owner);
    is_box_ = info.holds_one_object;
    type.open(root, *this);
  }

  // A class with ferry_adapt is the bytes of its view form, and then its containers.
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
    // Outside a class, the receiver may lay out elements that are not plain in another way.
    if (range.count > 0 && pass_->notes_places())
      pass_->places->add_range(in_class_ || !all.type->refers ? range.data : nullptr, range);
    if (!all.type->schema->any_bytes) {
      work_->each(range.count, depth_, [outer = *this, all](chunk some) {
        writer inner = outer;
        inner.depth_ = some.depth;
        for (index_t i = some.first; i < some.last; ++i) inner.part({}, all[i], *all.type);
      });
    } else if (all.table == nullptr) {
      pass_->put(all.first, range.bytes());
    } else {
      for (index_t i = 0; i < range.count; ++i) pass_->put(all[i], all.type->size);
    }
  }

 private:
  // Shared objects are numbered from 1, and each follows the first mention of its number. False for
  // a later one.
  bool put_head(const element_range& range) {
    if (range.rank > 0) {
      pass_->put(range.shape, static_cast<std::size_t>(range.rank) * sizeof(index_t));
    } else if (!range.shared) {
      pass_->put_as<std::uint8_t>(range.count);
    } else if (range.count == 0) {
      pass_->put_as<std::uint64_t>(0);
    } else {
      const identity object{range.data, 0, pass_->types.of(*range.element)};
      expect_one_type(*work_, range.data, object.partner);
      const void* const known = work_->claim(object, nullptr);
      pass_->put(known != nullptr
                     ? known
                     : work_->claim(object, &work_->make<std::uint64_t>(++pass_->objects)),
                 sizeof(std::uint64_t));
      return known == nullptr;
    }
    return true;
  }

  write_pass* pass_;
  worklist* work_;
  host_copy_cursor source_;
  int depth_ = 0;
  // Of the object that is open.
  const type_descriptor* type_ = nullptr;
  std::size_t start_ = 0;
  bool is_box_ = false;
  bool in_class_ = false;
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

// It may be a small part of its block, which the writer would download whole.
template <class T>
concept is_flat_array_on_gpu = is_flat_array<T> && is_gpu<typename rule_of<T>::backend>;

template <class T>
packet encode(const T& x) {
  if constexpr (!can_carry<T>()) {
    return {};
  } else if constexpr (is_foreign<T> && has_any<T, fact::standing_in>) {
    return encode(rule_of<T>::borrow(x));
  } else if constexpr (has_any<T, fact::standing_in> || is_flat_array_on_gpu<T>) {
    return encode(detail::temporary_on_host(x).get());
  } else if constexpr (!has_any<T, fact::custom>) {
    expect_whole_objects_in(x);
    return encode_as(description<T>(), {__builtin_addressof(x), &schema_of<T>()});
  } else if constexpr (is_instance<T, box>) {
    return encode(detail::temporary_on_host(x).get());
  } else {
    // The forms of such a class may differ in anything, so the reader's is made first.
    const box<T, cpu_backend> packed(cpu_backend{}, x);
    return encode_as(description<T>(), {address_of(packed), &schema_of<host_view_t<T>>()});
  }
}

}  // namespace ferry::detail::message
