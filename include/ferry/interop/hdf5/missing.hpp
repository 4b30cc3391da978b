// Fills the fields that a file lacks, from the object that it is loaded into, or else from a
// struct's default value. Both are first brought into the form in which the file was read.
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

// By a struct's `original`: makes a message with its default value. With `as_soa`, with a soa of
// one such row.
using default_makers = std::map<std::pair<const void*, bool>, message::packet (*)()>;

template <class T>
message::packet encode_default() {
  std::unique_ptr<T> made;
  if constexpr (is_instance<T, soa>) {
    made = std::make_unique<T>();
    made->resize(1);
  } else if constexpr (std::is_default_constructible_v<T>) {
    made = std::make_unique<T>();
  } else {
    made.reset(new T{});
  }
  return message::encode_as({}, {made.get(), &schema_of<T>()});
}

// For each struct in the host type T. `Form` is the one in which it is read.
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

// What it fills in lasts as long as it does.
class missing_fields {
 public:
  // `target` is a message with the value that is loaded into, or is empty.
  missing_fields(const reading& file, message::packet target, default_makers makers)
      : missing_(file.missing()), makers_(std::move(makers)) {
    leads_there_ = columns_leading_to(file.tree(), [&](const column& x) { return is_missing(x); });
    has_pointers_ = columns_leading_to(file.tree(), [](const column& x) {
      return x.kind == column::raw_pointer || x.schema().shared;
    });
    for (std::size_t i = 0; i < missing_.size(); ++i)
      keeps_pointers_ = keeps_pointers_ || (has_pointers_[i] && is_missing(file.tree()[i]));
    const column& root = file.tree().root();
    merge(root, file.value(), target.size > 0 ? parse(std::move(target), *root.type) : nullptr);
    for (; !waiting_.empty(); waiting_.pop_front()) {
      const auto [own, value, old] = waiting_.front();
      merge_elements(*own, value, old);
    }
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
  // The place of an old object or range in the file's value.
  struct successor {
    const void* address;
    index_t old_count;
    index_t count;
  };
  struct parsed {
    message::packet bytes;
    std::unique_ptr<message::read_pass> pass;
  };

  static std::byte* bytes_of(any_value x) {
    return static_cast<std::byte*>(const_cast<void*>(x.object));
  }

  bool is_missing(const column& own) const { return !missing_[own.number].empty(); }

  // By the columns' numbers: it passes the test, or a column inside it does. Tables make cycles.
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

  const std::byte* parse(message::packet bytes, const type_descriptor& type) {
    message::header front{};
    std::memcpy(&front, bytes.memory.data(), sizeof(front));
    const message::bytes value = bytes.contents().subspan(sizeof(front) + front.description_size);
    std::unique_ptr<message::read_pass> pass(new message::read_pass{value, subject_});
    sources_.push_back({std::move(bytes), std::move(pass)});
    return static_cast<const std::byte*>(message::parse(*sources_.back().pass, type));
  }

  // Null if there is none. One with pointers serves only once, or its users would share objects.
  const std::byte* default_for(const column& own, bool as_soa = false) {
    const type_descriptor& type = *own.type;
    const auto maker = makers_.find({type.schema->original, as_soa});
    if (maker == makers_.end()) return nullptr;
    const std::byte*& known = defaults_[&type];
    if (known == nullptr || has_pointers_[own.number]) known = parse(maker->second(), type);
    return known;
  }

  const part_places& places_in(const column& own, const std::byte* sample) {
    return places_.try_emplace(&own, sample, *own.type).first->second;
  }

  // `old` is null for a value that has no counterpart in the target.
  void merge(const column& own, std::byte* value, const std::byte* old) {
    if (!leads_there_[own.number] && !(keeps_pointers_ && old != nullptr && own.type->refers))
      return;
    if (own.is_unnamed()) {
      const std::size_t offset = places_in(own, value).all[0].offset;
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
      successors_.insert({old, {value, 1, 1}});
    const part_places& places = places_in(own, value);
    for (std::size_t k = 0; k < own.parts.size(); ++k) {
      const column& part = *own.parts[k];
      const auto [offset, type, is_bit_field] = places.all[k];
      if (!is_missing(part)) {
        if (!is_bit_field) merge(part, value + offset, old != nullptr ? old + offset : nullptr);
      } else if (old == nullptr) {
        fail(part);
      } else if (is_bit_field) {
        std::uint64_t bits[2] = {};
        field_access::get({old, own.type}, k, bits);
        field_access::set({value, own.type}, k, bits);
      } else {
        keep({value + offset, type}, old + offset);
      }
    }
  }

  void merge_elements(const column& own, std::byte* value, const std::byte* old) {
    const wire_object now({value, own.type});
    const wire_object before({old != nullptr ? old : value, own.type});
    const bool are_values = own.parts.size() == 2;
    if (own.is_map() && leads_there_[own.parts[0]->number]) {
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
      successors_.insert({before.element(0, are_values).object, {first, old_count, now.count}});
    const column& element = *own.parts.back();
    if (!leads_there_[element.number] && !(keeps_pointers_ && element.type->refers)) return;
    std::optional<message::key_finder> keys;
    if (are_values && old_count > 0) keys.emplace(before);
    for (index_t i = 0; i < now.count; ++i) {
      const index_t place = keys ? keys->take(now.element(i)) : i < old_count ? i : -1;
      merge(element, bytes_of(now.element(i, are_values)),
            place >= 0 ? bytes_of(before.element(place, are_values)) : nullptr);
    }
  }

  // The number of rows of a soa, from any column that the file has. -1 if it has none.
  index_t rows_in(const column& own, std::byte* value) {
    if (is_missing(own)) return -1;
    if (own.kind == column::range) return wire_object({value, own.type}).count;
    index_t rows = -1;
    for (std::size_t k = 0; k < own.parts.size() && rows < 0; ++k)
      rows = rows_in(*own.parts[k], value + places_in(own, value).all[k].offset);
    return rows;
  }

  // A soa's missing column gets as many rows as the others.
  void merge_columns(const column& own, std::byte* value, const std::byte* old) {
    if (!leads_there_[own.number]) return merge(own, value, old);
    const index_t rows = rows_in(own, value);
    if (rows < 0) return merge_fields(own, value, old);
    fill_columns(own, value, old, rows, default_for(own, true), nullptr);
  }

  void fill_columns(const column& own, std::byte* value, const std::byte* old, index_t rows,
                    const std::byte* default_row, const column* lacked) {
    if (lacked == nullptr && is_missing(own)) lacked = &own;
    if (own.kind == column::fields) {
      for (std::size_t k = 0; k < own.parts.size(); ++k) {
        const std::size_t offset = places_in(own, value).all[k].offset;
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
    if (moved.type->schema->is_class) successors_.insert({old, {moved.object, 1, 1}});
    for (const any_value& part : wire_object(moved).parts) {
      if (part.type->refers && part.object != nullptr)
        note_classes(part, old + (bytes_of(part) - bytes_of(moved)));
    }
  }

  // A kept pointer that led to something which the file has now leads to the file's.
  void redirect(any_value x) {
    const type_schema& schema = *x.type->schema;
    if (schema.kind == type_schema::raw_pointer) {
      auto& raw_pointer = *static_cast<stored_raw_pointer*>(const_cast<void*>(x.object));
      const auto found = successors_.find(raw_pointer.referent);
      if (found == successors_.end()) return;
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
      const auto found = successors_.find(opened.element(0).object);
      if (found != successors_.end())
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
  std::vector<bool> leads_there_;   // by the columns' numbers: it is missing, or a part of it is
  std::vector<bool> has_pointers_;  // raw or shared ones
  bool keeps_pointers_ = false;
  std::vector<parsed> sources_;
  worklist memory_{worklist::one_thread};
  std::unordered_map<const type_descriptor*, const std::byte*> defaults_;
  std::unordered_map<const column*, part_places> places_;
  std::unordered_map<const void*, successor> successors_;
  std::set<const void*> merged_;  // shared objects
  std::deque<range_pair> waiting_;
  std::vector<any_value> kept_;
};

}  // namespace ferry::detail::checkpoint
