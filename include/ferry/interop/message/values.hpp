// Reads a value of any form through its descriptor, to store it or to compare it with a stored one.
#pragma once

#include <algorithm>
#include <ferry/memory/inspect/regions.hpp>
#include <string>
#include <unordered_map>
#include <vector>

namespace ferry::detail::message {

// The base of the visitors that read a value in any form. It waits for each handle's back end, and
// reads device memory through host copies. A visitor copies itself for each object that it opens.
class value_visitor : public part_visitor {
 protected:
  value_visitor(worklist& work, host_copy_cursor source) : work_(&work), source_(source) {}
  ~value_visitor() = default;

  const host_copy_cursor* cursor() const final { return &source_; }

  void handle(const handle_info& info, const void* root, const type_descriptor& type) final {
    info.wait(info.backend);
    source_.copies->add_root(*info.owner);
    is_box_ = info.holds_one_object;
    type.open(root, *this);
  }

  // Calls `part` for each element, now or when the worklist comes to it.
  template <class Self>
  static void visit_each(const Self& self, const untyped_elements& all, index_t count) {
    self.work_->each(count, self.depth_, [self, all](chunk some) {
      Self inner = self;
      inner.depth_ = some.depth;
      for (index_t i = some.first; i < some.last; ++i) inner.part({}, all[i], *all.type);
    });
  }

  worklist* work_;
  host_copy_cursor source_;
  int depth_ = 0;
  bool is_box_ = false;  // the open object is a handle, and its one element is the value
};

// Gives the bytes that make up a value, which are the same in all its forms and so can be compared.
// Padding, raw pointers and the sharing of objects are left out.
class value_bytes final : public value_visitor {
 public:
  static std::string of(any_value x, host_copy_cursor source) {
    std::string bytes;
    worklist work(worklist::one_thread);
    value_bytes(bytes, work, source).part({}, x.object, *x.type);
    work.finish();
    return bytes;
  }

  void part(step /*taken*/, const void* object, const type_descriptor& type) override {
    const type_schema& schema = *type.schema;
    if (schema.is_empty || schema.kind == type_schema::raw_pointer) return;
    if (type.open != nullptr) {
      value_bytes inner = *this;
      inner.is_box_ = false;
      return type.open(object, inner);
    }
    append(object, type.size);
    const unsigned char* const mask = schema.value_mask != nullptr ? schema.value_mask() : nullptr;
    char* const last = bytes_->data() + bytes_->size() - type.size;
    for (std::size_t i = 0; mask != nullptr && i < type.size; ++i)
      last[i] = static_cast<char>(last[i] & mask[i]);
  }

  void choice(std::size_t index) override { append(&index, sizeof(index)); }

  void elements(const void* holder, const element_range& range) override {
    const untyped_elements all(holder, range, source_, *work_);
    if (is_box_) return range.count > 0 ? part({}, all[0], *all.type) : void();
    append(range.shape, static_cast<std::size_t>(std::max(range.rank, 1)) * sizeof(index_t));
    if (range.count == 0) return;
    const auto kind = all.type->schema->kind;
    if (all.table == nullptr && kind > type_schema::opaque && kind < type_schema::fields)
      return append(all.first, range.bytes());
    if (all.table == nullptr && (all.type->facts & fact::recursive) != 0 &&
        !work_->is_first_visit({range.data, range.bytes()}))
      return;
    visit_each(*this, all, range.count);
  }

 private:
  value_bytes(std::string& bytes, worklist& work, host_copy_cursor source)
      : value_visitor(work, source), bytes_(&bytes) {}

  void append(const void* first, std::size_t size) const {
    if (size > 0) bytes_->append(static_cast<const char*>(first), size);
  }

  std::string* bytes_;
};

// The direct parts or elements of one object of a wire form.
class wire_object final : part_visitor {
 public:
  explicit wire_object(any_value x) : whole_(x) {
    if (x.type->open != nullptr) x.type->open(x.object, *this);
  }

  // A bit-field has a null address here.
  std::vector<any_value> parts;
  std::size_t choice_made = no_part;
  // A range has a shape and a count. For a map, `element` gives keys unless `is_value` is set.
  std::vector<index_t> shape;
  index_t count = 0;

  any_value element(index_t i, bool is_value = false) const {
    const any_value& first = ranges_[is_value ? 1 : 0];
    return {static_cast<const std::byte*>(first.object) +
                static_cast<std::size_t>(i) * first.type->size,
            first.type};
  }

 private:
  void part(step /*taken*/, const void* object, const type_descriptor& type) override {
    const bool inside = to_uintptr(object) - to_uintptr(whole_.object) <= whole_.type->size;
    parts.push_back({inside ? object : nullptr, &type});
  }
  void choice(std::size_t index) override { choice_made = index; }
  void elements(const void* /*holder*/, const element_range& range) override {
    ranges_[range.are_values ? 1 : 0] = {range.data, range.element};
    shape.assign(range.shape, range.shape + std::max(range.rank, 1));
    count = range.count;
  }

  any_value whole_;
  any_value ranges_[2] = {};
};

// Finds entries by key in a map's wire form. Entries with equal keys come in order, once each.
class key_finder {
 public:
  explicit key_finder(const wire_object& map) {
    for (index_t i = map.count; i-- > 0;) places_[value_bytes::of(map.element(i), {})].push_back(i);
  }

  // Returns the index of the next entry with that key, or -1 if none is left.
  index_t take(any_value key, host_copy_cursor source = {}) {
    const auto found = places_.find(value_bytes::of(key, source));
    if (found == places_.end() || found->second.empty()) return -1;
    const index_t place = found->second.back();
    found->second.pop_back();
    return place;
  }

 private:
  std::unordered_map<std::string, std::vector<index_t>> places_;
};

}  // namespace ferry::detail::message
