// Turns a message into a value's wire form, from which the value is built or updated. No count,
// flag or number in the message is trusted.
#pragma once

#include <cstdint>
#include <cstring>
#include <ferry/interop/message/description.hpp>
#include <ferry/interop/message/envelope.hpp>
#include <ferry/memory/copy/copy.hpp>
#include <ferry/memory/to_host/to_host.hpp>
#include <string>
#include <utility>
#include <vector>

namespace ferry::detail::message {

// The state of reading one message. The value points into both this object and the message.
struct read_pass {
  struct shared_object {
    void* address;
    const void* type;
  };

  bytes rest;
  const std::string& subject;
  // Every element has a byte of its own, so a message cannot make the receiver allocate more
  // elements than it has bytes, however they nest.
  std::size_t elements_left = rest.size();
  worklist work{worklist::one_thread};
  type_identities types{};
  std::vector<shared_object> objects{};
  bool has_raw_pointers = false;
  std::vector<const void*> referents{};  // in the writer's order
  std::vector<std::pair<stored_raw_pointer*, std::uint64_t>> raw_pointers{};

  void add_referent(const void* address) {
    if (has_raw_pointers) referents.push_back(address);
  }

  [[noreturn]] void fail(text_pieces why) const { throw_damaged(subject, why); }

  const std::byte* take(std::size_t count) {
    if (count > rest.size()) fail({"it ends within its value"});
    return std::exchange(rest, rest.subspan(count)).data();
  }

  template <class Number>
  Number take_as() {
    Number number{};
    std::memcpy(&number, take(sizeof(number)), sizeof(number));
    return number;
  }

  bool take_flag() {
    const auto flag = take_as<std::uint8_t>();
    if (flag > 1) fail({"it has ", flag, " for a bool"});
    return flag == 1;
  }

  index_t take_shape(std::vector<index_t>& shape, std::size_t least_bytes) {
    for (index_t& extent : shape) extent = take_as<index_t>();
    const auto fail_with_shape = [&](const char* why) {
      fail({why, " an array of the shape ", shape_text(shape.data(), shape.size())});
    };
    index_t product = 1;
    index_t count = 1;
    for (const index_t extent : shape) {
      if (extent < 0 || __builtin_mul_overflow(product, extent > 0 ? extent : 1, &product))
        fail_with_shape("it has");
      count *= extent;
    }
    const auto size = static_cast<std::size_t>(count);
    if (size > rest.size() / least_bytes || size > elements_left)
      fail_with_shape("it is too short for");
    elements_left -= size;
    return count;
  }

  void* make_blank(const type_descriptor& type, index_t count) {
    const std::size_t size = static_cast<std::size_t>(count) * type.size;
    return std::memset(work.allocate(size, type.alignment), 0, size);
  }
};

class parser final : public part_visitor {
 public:
  explicit parser(read_pass& pass) : pass_(&pass), work_(&pass.work) {}

  void part(step /*taken*/, const void* blank, const type_descriptor& type) override {
    const type_schema& schema = *type.schema;
    void* const object = const_cast<void*>(blank);
    if (schema.any_bytes) {
      // An empty field may share its byte with another.
      const std::byte* const from = pass_->take(type.size);
      if (!schema.is_empty) std::memcpy(object, from, type.size);
    } else if (schema.kind == type_schema::boolean) {
      *static_cast<bool*>(object) = pass_->take_flag();
    } else if (schema.kind == type_schema::raw_pointer) {
      const auto [number, bytes, offset] = pass_->take_as<std::array<std::uint64_t, 3>>();
      if (number != 0)
        pass_->raw_pointers.emplace_back(::new (object) stored_raw_pointer{nullptr, bytes, offset},
                                         number);
    } else if (schema.point != nullptr) {
      schema.kind == type_schema::pointer ? read_pointer(object, schema)
                                          : read_range(object, schema);
    } else if (schema.kind == type_schema::custom) {
      if (nesting_ == 63)
        throw error("a message cannot nest classes with ferry_adapt more than 63 deep");
      parser inner = *this;
      inner.custom_ = {
          static_cast<std::byte*>(std::memcpy(object, pass_->take(type.size), type.size)),
          type.size};
      ++inner.nesting_;
      type.open(object, inner);
    } else {
      if (schema.is_class) pass_->add_referent(object);
      if (schema.kind == type_schema::optional && pass_->take_flag()) schema.choose(object, 0);
      if (schema.kind == type_schema::variant) {
        const auto held = pass_->take_as<std::uint32_t>();
        if (held >= schema.parts.size()) pass_->fail({"a variant has no alternative ", held});
        schema.choose(object, held);
      }
      type.open(object, *this);
    }
  }

  bool member(const void* object, const type_descriptor& type) override {
    worklist now(*work_, worklist::one_thread);
    parser inner = *this;
    inner.work_ = &now;
    inner.part({}, object, type);
    now.finish();
    return true;
  }
  void shell(const void* bytes) override { std::memcpy(custom_.data(), bytes, custom_.size()); }

 private:
  // Plain elements that are aligned in the message are used where they lie, unless `place` is set.
  void* read_elements(const type_descriptor& type, index_t count, void* place = nullptr) {
    if (count == 0) return nullptr;
    if (type.schema->any_bytes) {
      const std::size_t size = static_cast<std::size_t>(count) * type.size;
      const std::byte* const from = pass_->take(size);
      if (place != nullptr) {
        std::memcpy(place, from, size);
      } else {
        place = to_uintptr(from) % type.alignment == 0 ? const_cast<std::byte*>(from)
                                                       : work_->save(from, size, type.alignment);
      }
      return pass_->add_referent(place), place;
    }
    auto* const first =
        static_cast<std::byte*>(place != nullptr ? place : pass_->make_blank(type, count));
    pass_->add_referent(first);
    work_->each(count, depth_, [outer = *this, first, &type](chunk some) {
      parser inner = outer;
      inner.depth_ = some.depth;
      for (index_t i = some.first; i < some.last; ++i)
        inner.part({}, first + static_cast<std::size_t>(i) * type.size, type);
    });
    return first;
  }

  // A map has its keys, and then its values.
  void read_range(void* object, const type_schema& schema) {
    const type_descriptor& first = schema.parts[0].type();
    std::vector<index_t> shape(schema.length);
    const index_t count = pass_->take_shape(shape, first.schema->any_bytes ? first.size : 1);
    void* const elements = read_elements(first, count);
    schema.point(object, elements,
                 schema.parts.size() > 1 ? read_elements(schema.parts[1].type(), count) : nullptr,
                 shape.data());
  }

  void read_pointer(void* object, const type_schema& schema) {
    const type_descriptor& type = schema.parts[0].type();
    auto& objects = pass_->objects;
    const std::uint64_t number =
        schema.shared ? pass_->take_as<std::uint64_t>() : std::uint64_t{pass_->take_flag()};
    void* target = nullptr;
    if (number > 0 && (!schema.shared || number == objects.size() + 1)) {
      target = pass_->make_blank(type, 1);
      if (schema.shared) objects.push_back({target, pass_->types.of(type)});
      read_elements(type, 1, target);
    } else if (number > 0) {
      if (number > objects.size() || objects[number - 1].type != pass_->types.of(type))
        pass_->fail({"a shared pointer refers to no object of its type"});
      target = objects[number - 1].address;
    }
    const index_t count = target != nullptr ? 1 : 0;
    schema.point(object, target, nullptr, &count);
  }

  read_pass* pass_;
  worklist* work_;
  int depth_ = 0;
  int nesting_ = 0;
  std::span<std::byte> custom_;  // the class with ferry_adapt that is open
};

// Parses all the pass's bytes as the given type, and returns the object.
inline void* parse(read_pass& pass, const type_descriptor& type) {
  void* const object = pass.make_blank(type, 1);
  pass.has_raw_pointers = (type.facts & fact::has_raw_pointer) != 0;
  parser(pass).part({}, object, type);
  pass.work.finish();
  for (const auto& [pointer, number] : pass.raw_pointers) {
    if (number > pass.referents.size() || pointer->offset > pointer->referent_bytes)
      pass.fail({"a raw pointer refers to nothing in it"});
    pointer->referent = pass.referents[number - 1];
  }
  if (!pass.rest.empty()) pass.fail({"it goes on after its value"});
  compiler_barrier();
  return object;
}

// Returns use(the message's value, in T's wire form). `subject` names the message in errors.
template <class T, class Use>
auto with_contents(bytes whole, const std::string& subject, const Use& use) {
  read_pass pass{unseal(whole, description<T>(), subject), subject};
  const void* const object = parse(pass, schema_of<wire_form<T>>());
  try {
    return use(*static_cast<const wire_form<T>*>(object));
  } catch (const copy_mismatch&) {
    throw;
  } catch (const shape_mismatch& refusal) {
    pass.fail({without_prefix(refusal.what())});
  }
}

// Builds a T from a message. T must be a host type that owns its data.
template <class T>
T decode(bytes whole, const std::string& subject) {
  return with_contents<T>(whole, subject,
                          [](const wire_form<T>& x) { return build_on_host<T>(x); });
}

}  // namespace ferry::detail::message
