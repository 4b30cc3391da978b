// Fills the fields that a file lacks, from the object that it is loaded into, or else from a
// struct's default value. Both are first turned into the wire form, by way of a message.
#pragma once

#include <deque>
#include <ferry/containers/soa.hpp>
#include <ferry/interop/hdf5/read.hpp>
#include <ferry/interop/message/read.hpp>
#include <ferry/interop/message/values.hpp>
#include <ferry/interop/message/write.hpp>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>

namespace ferry::detail::checkpoint {

// Functions that encode a struct's default value as a message. The key is the struct's
// `type_schema::original`, and whether the message holds a soa with one such row.
using default_makers = std::map<std::pair<const void*, bool>, message::packet (*)()>;

template <class T>
message::packet encode_default() {
  std::unique_ptr<T> made;
  if constexpr (std::is_default_constructible_v<T>) {
    made = std::make_unique<T>();
  } else {
    made.reset(new T{});
  }
  if constexpr (is_instance<T, soa>) made->resize(1);
  return message::encode_as({}, {made.get(), &schema_of<T>()});
}

// Adds a maker for each struct in the host type T. `Form` gives the struct's wire form.
template <class Form, class T>
void list_defaults(default_makers& makers, std::set<const void*>& seen) {
  if (!seen.insert(&type_key<T>).second) return;
  if constexpr (has_fields<T> && !has_own_rule<T> &&
                (std::is_default_constructible_v<T> || requires { T{}; })) {
    using read = typename origin<std::remove_const_t<form_t<Form, T>>>::type;
    makers[{&type_key<read>, false}] = encode_default<T>;
  }
  const auto enter = [&]<class... Part>(type_list<Part...>) {
    (list_defaults<Form, std::remove_const_t<Part>>(makers, seen), ...);
  };
  if constexpr (is_instance<T, soa>) {
    using row = typename T::value_type;
    if constexpr (requires { row{}; }) makers[{&type_key<row>, true}] = encode_default<T>;
    enter(type_list<row>{});
  } else if constexpr (has_fields<T>) {
    enter(typename opening_rule<T>::parts{});
  } else if constexpr (!is_proxy<T>) {
    enter(typename rule_of<T>::parts{});
  }
}

template <class T>
default_makers defaults_in() {
  default_makers makers;
  std::set<const void*> seen;
  list_defaults<view_form<host_access, false, has_any<T, fact::has_object_image>>, host_t<T>>(
      makers, seen);
  return makers;
}

// Fills the reader's value in its constructor, and owns the memory that the filled fields use.
class missing_fields {
 public:
  // `target` is a message with the value that is loaded into, or is empty.
  missing_fields(const file_reader& file, message::packet target, default_makers makers)
      : missing_(file.missing()), makers_(std::move(makers)) {
    holds_missing_ =
        columns_leading_to(file.tree(), [&](const column& x) { return is_missing(x); });
    has_pointers_ = columns_leading_to(file.tree(), [](const column& x) {
      return x.kind == column::raw_pointer || x.schema().shared;
    });
    for (std::size_t i = 0; i < missing_.size(); ++i)
      keeps_pointers_ = keeps_pointers_ || (has_pointers_[i] && is_missing(file.tree()[i]));
    const column& root = file.tree().root();
    merge(root, file.value(), target.size > 0 ? parse(std::move(target), *root.type) : nullptr);
    for (; !waiting_.empty(); waiting_.pop_front())
      merge_elements(*waiting_.front().own, waiting_.front().value, waiting_.front().old);
    while (!kept_.empty()) {
      const any_value next = kept_.back();
      kept_.pop_back();
      redirect(next);
    }
    compiler_barrier();
  }

 private:
  using wire_object = message::wire_object;

  struct range_pair {
    const column* own;
    std::byte* value;
    const std::byte* old;
  };
  // What stands in the file's value for an object or a range of the target.
  struct replacement {
    const void* address;
    index_t old_count;
    index_t count;
  };

  static std::byte* bytes_of(any_value x) {
    return static_cast<std::byte*>(const_cast<void*>(x.object));
  }

  bool is_missing(const column& own) const { return !missing_[own.number].empty(); }

  // Marks each column that passes the test or holds one that does. Tables make cycles, so it loops.
  template <class Test>
  static std::vector<bool> columns_leading_to(const column_tree& tree, const Test& test) {
    std::vector<bool> found(tree.size());
    for (bool changed = true; std::exchange(changed, false);) {
      for (std::size_t i = tree.size(); i-- > 0;) {
        bool leads = test(tree[i]);
        for (const column* part : tree[i].parts) leads = leads || found[part->number];
        changed = changed || leads != found[i];
        found[i] = leads;
      }
    }
    return found;
  }

  // The value points into the message and into the pass, so `memory_` keeps both.
  const std::byte* parse(message::packet packet, const type_descriptor& type) {
    const message::bytes whole = memory_.make<message::packet>(std::move(packet)).contents();
    message::header front{};
    std::memcpy(&front, whole.data(), sizeof(front));
    auto& pass = memory_.make<message::read_pass>(
        whole.subspan(sizeof(front) + front.description_size), subject_);
    return static_cast<const std::byte*>(message::parse(pass, type));
  }

  // Returns a struct's default value, or null if it has none. A value with pointers is made anew
  // each time, or the structs that take it would share objects.
  const std::byte* default_for(const column& own, bool as_soa = false) {
    const type_descriptor& type = *own.type;
    const auto maker = makers_.find({type.schema->original, as_soa});
    if (maker == makers_.end()) return nullptr;
    const std::byte*& known = defaults_[&type];
    if (known == nullptr || has_pointers_[own.number]) known = parse(maker->second(), type);
    return known;
  }

  const std::vector<part_place>& places_in(const column& own, const std::byte* sample) {
    std::vector<part_place>& known = places_[&own];
    if (known.empty()) known = places_of_parts(sample, *own.type);
    return known;
  }

  // `old` is null for a value that has no counterpart in the target.
  void merge(const column& own, std::byte* value, const std::byte* old) {
    if (!holds_missing_[own.number] && !(keeps_pointers_ && old != nullptr && own.type->refers))
      return;
    if (own.is_unnamed()) {
      const std::size_t offset = places_in(own, value)[0].offset;
      merge_columns(*own.parts[0], value + offset, old != nullptr ? old + offset : nullptr);
    } else if (own.kind == column::fields) {
      merge_fields(own, value, old);
    } else if (own.kind == column::array) {
      const std::size_t size = own.parts[0]->type->size;
      for (std::size_t i = 0; i < own.rank(); ++i)
        merge(*own.parts[0], value + i * size, old != nullptr ? old + i * size : nullptr);
    } else if (own.kind == column::range || own.is_pointer()) {
      waiting_.push_back({&own, value, old});
    } else if (const wire_object now({value, own.type}); !now.parts.empty()) {
      const wire_object before({old != nullptr ? old : value, own.type});
      const bool is_same = old != nullptr && before.choice_made == now.choice_made;
      merge(*own.parts[now.choice_made], bytes_of(now.parts[0]),
            is_same ? bytes_of(before.parts[0]) : nullptr);
    }
  }

  void merge_fields(const column& own, std::byte* value, const std::byte* old) {
    if (old == nullptr) old = default_for(own);
    if (keeps_pointers_ && old != nullptr && own.schema().is_class)
      replacements_.insert({old, {value, 1, 1}});
    const auto& places = places_in(own, value);
    for (std::size_t k = 0; k < own.parts.size(); ++k) {
      const column& part = *own.parts[k];
      const auto [offset, type, is_bit_field] = places[k];
      if (!is_missing(part)) {
        if (!is_bit_field) merge(part, value + offset, old != nullptr ? old + offset : nullptr);
      } else if (old == nullptr) {
        fail(part);
      } else if (is_bit_field) {
        for_each_part({old, own.type}, [&](std::size_t i, void* bits, const type_descriptor&) {
          if (i == k) set_field({value, own.type}, k, bits);
        });
      } else {
        keep({value + offset, type}, old + offset);
      }
    }
  }

  void merge_elements(const column& own, std::byte* value, const std::byte* old) {
    const wire_object now({value, own.type});
    const wire_object before({old != nullptr ? old : value, own.type});
    const bool are_values = own.parts.size() == 2;
    if (own.is_map() && holds_missing_[own.parts[0]->number]) {
      for (index_t i = 0; i < now.count; ++i)
        merge(*own.parts[0], bytes_of(now.element(i)), nullptr);
    }
    if (now.count == 0 || (own.is_map() && !are_values)) return;
    const void* const first = now.element(0, are_values).object;
    const bool has_rows_alike =
        std::equal(now.shape.begin() + 1, now.shape.end(), before.shape.begin() + 1);
    const index_t old_count = old != nullptr && has_rows_alike ? before.count : 0;
    if (own.schema().shared && !merged_.insert(first).second) return;
    if (keeps_pointers_ && old_count > 0)
      replacements_.insert({before.element(0, are_values).object, {first, old_count, now.count}});
    const column& element = *own.parts.back();
    if (!holds_missing_[element.number] && !(keeps_pointers_ && element.type->refers)) return;
    std::optional<message::key_finder> keys;
    if (are_values && old_count > 0) keys.emplace(before);
    for (index_t i = 0; i < now.count; ++i) {
      const index_t place = keys ? keys->take(now.element(i)) : i < old_count ? i : -1;
      merge(element, bytes_of(now.element(i, are_values)),
            place >= 0 ? bytes_of(before.element(place, are_values)) : nullptr);
    }
  }

  // Returns a soa's number of rows, from any column that the file has, or -1 if it has none.
  index_t rows_in(const column& own, std::byte* value) {
    if (is_missing(own)) return -1;
    if (own.kind == column::range) return wire_object({value, own.type}).count;
    index_t rows = -1;
    for (std::size_t k = 0; k < own.parts.size() && rows < 0; ++k)
      rows = rows_in(*own.parts[k], value + places_in(own, value)[k].offset);
    return rows;
  }

  // A soa's missing column gets as many rows as the others.
  void merge_columns(const column& own, std::byte* value, const std::byte* old) {
    if (!holds_missing_[own.number]) return merge(own, value, old);
    const index_t rows = rows_in(own, value);
    if (rows < 0) return merge_fields(own, value, old);
    fill_columns(own, value, old, rows, default_for(own, true), nullptr);
  }

  void fill_columns(const column& own, std::byte* value, const std::byte* old, index_t rows,
                    const std::byte* default_row, const column* lacked) {
    if (lacked == nullptr && is_missing(own)) lacked = &own;
    if (own.kind == column::fields) {
      for (std::size_t k = 0; k < own.parts.size(); ++k) {
        const std::size_t offset = places_in(own, value)[k].offset;
        fill_columns(*own.parts[k], value + offset, old != nullptr ? old + offset : nullptr, rows,
                     default_row != nullptr ? default_row + offset : nullptr, lacked);
      }
      return;
    }
    if (lacked == nullptr) return merge(own, value, old);
    const wire_object before({old != nullptr ? old : value, own.type});
    if (rows > before.count && default_row == nullptr) fail(*lacked);
    const type_descriptor& type = *own.parts[0]->type;
    const void* const blank =
        rows > before.count ? wire_object({default_row, own.type}).element(0).object : nullptr;
    auto* const cells = static_cast<std::byte*>(
        memory_.allocate(static_cast<std::size_t>(rows + 1) * type.size, type.alignment));
    for (index_t i = 0; i < rows; ++i) {
      keep({cells + static_cast<std::size_t>(i) * type.size, &type},
           i < before.count ? before.element(i).object : blank);
    }
    own.schema().point(value, cells, nullptr, &rows);
  }

  [[noreturn]] void fail(const column& part) const {
    throw failure{missing_[part.number] +
                  " is missing, and a new struct has no default constructor to give it a value"};
  }

  void keep(any_value field, const void* old) {
    if (field.type->schema->is_empty) return;
    std::memcpy(bytes_of(field), old, field.type->size);
    if (!keeps_pointers_) return;
    note_classes(field, static_cast<const std::byte*>(old));
    kept_.push_back(field);
  }

  void note_classes(any_value moved, const std::byte* old) {
    if (moved.type->schema->is_class) replacements_.insert({old, {moved.object, 1, 1}});
    for (const any_value& part : wire_object(moved).parts) {
      if (part.type->refers && part.object != nullptr)
        note_classes(part, old + (bytes_of(part) - bytes_of(moved)));
    }
  }

  // Moves a kept pointer from an object of the target to the file's object that replaces it.
  void redirect(any_value x) {
    const type_schema& schema = *x.type->schema;
    if (schema.kind == type_schema::raw_pointer) {
      auto& raw_pointer = *static_cast<stored_raw_pointer*>(const_cast<void*>(x.object));
      const auto found = replacements_.find(raw_pointer.referent);
      if (found == replacements_.end()) return;
      const auto [address, old_count, count] = found->second;
      raw_pointer.referent = address;
      raw_pointer.referent_bytes = raw_pointer.referent_bytes /
                                   static_cast<std::size_t>(old_count) *
                                   static_cast<std::size_t>(count);
      if (raw_pointer.offset <= raw_pointer.referent_bytes) return;
      throw failure{"a raw pointer that it lacks leads past the end of an array that it has"};
    }
    if (!x.type->refers) return;
    const wire_object opened(x);
    for (const any_value& part : opened.parts) {
      if (part.object != nullptr) kept_.push_back(part);
    }
    if (opened.count == 0) return;
    if (schema.shared) {
      const auto found = replacements_.find(opened.element(0).object);
      if (found != replacements_.end())
        return schema.point(bytes_of(x), const_cast<void*>(found->second.address), nullptr,
                            &opened.count);
      if (!merged_.insert(opened.element(0).object).second) return;
    }
    if (schema.parts.back().type().schema->any_bytes) return;
    for (index_t i = 0; i < opened.count; ++i)
      kept_.push_back(opened.element(i, schema.parts.size() == 2));
  }

  const std::vector<std::string>& missing_;
  const default_makers makers_;
  const std::string subject_ = "the target";
  std::vector<bool> holds_missing_;  // by column number: the column or a part of it is missing
  std::vector<bool> has_pointers_;   // by column number: it holds raw or shared pointers
  bool keeps_pointers_ = false;
  worklist memory_{worklist::one_thread};
  std::unordered_map<const type_descriptor*, const std::byte*> defaults_;
  std::unordered_map<const column*, std::vector<part_place>> places_;
  std::unordered_map<const void*, replacement> replacements_;
  std::set<const void*> merged_;  // the shared objects that were already visited
  std::deque<range_pair> waiting_;
  std::vector<any_value> kept_;
};

}  // namespace ferry::detail::checkpoint
