// Writes what was read from a message or a file into an existing object.
#pragma once

#include <ferry/interop/message/values.hpp>
#include <ferry/memory/copy/copy.hpp>
#include <ferry/memory/inspect/schema.hpp>

namespace ferry::detail::message {

// `copy` leaves const fields and read-only spans alone. This check throws unless they already have
// the stored values, as a const count would otherwise be left at odds with its array.
class read_only_check final : public value_visitor {
 public:
  static void run(any_value target, any_value stored) {
    host_copies copies;
    worklist work(worklist::one_thread);
    read_only_check(work, copies).visit({}, target, stored, false);
    work.finish();
  }

 private:
  read_only_check(worklist& work, host_copies& copies) : value_visitor(work, {&copies}) {}

  static bool may_hold_any(const type_descriptor& type) {
    return (type.facts & (fact::const_part | fact::read_only | fact::has_handle)) != 0;
  }

  void visit(step next, any_value target, any_value stored, bool is_const) const {
    const type_schema& schema = *target.type->schema;
    const path_node here{path_, next};
    if (is_const) return compare(&here, target, stored);
    // These containers need no check: they hold plain values, or `copy` builds them anew.
    const bool is_rebuilt =
        schema.kind == type_schema::custom ||
        (schema.kind == type_schema::foreign && (target.type->facts & fact::unbuildable) == 0);
    if (!may_hold_any(*target.type) || schema.summary != nullptr || is_rebuilt) return;
    const wire_object opened(stored);
    read_only_check inner = *this;
    inner.path_ = &here;
    inner.target_ = target;
    inner.stored_ = stored;
    inner.opened_ = &opened;
    inner.next_part_ = 0;
    target.type->open(target.object, inner);
  }

  void compare(const path_node* path, any_value target, any_value stored) const {
    if ((target.type->facts & (fact::custom | fact::has_stand_in_part)) != 0) return;
    if (stored.object == nullptr) return;
    if (value_bytes::of(target, source_) == value_bytes::of(stored, {})) return;
    const std::string name = text_of(path);
    throw copy_mismatch(join({name.empty() ? "the target" : name.c_str(),
                              " is read-only, and differs from the source. Make a new object, or "
                              "leave the field out with ferry::select or skip"}));
  }

  void choice(std::size_t index) override { chosen_ = index; }

  void part(step taken, const void* object, const type_descriptor& type) override {
    const type_schema& schema = *target_.type->schema;
    if (schema.is_wrapper) return visit(taken, {object, &type}, stored_, false);
    const bool is_sum = schema.kind == type_schema::optional || schema.kind == type_schema::variant;
    if (is_sum && chosen_ != opened_->choice_made) return;
    const std::size_t declared = is_sum                               ? chosen_
                                 : schema.kind == type_schema::fields ? next_part_
                                                                      : 0;
    visit(taken, {object, &type}, opened_->parts[next_part_++], schema.parts[declared].is_const);
  }

  void elements(const void* holder, const element_range& range) override {
    const type_schema& schema = *target_.type->schema;
    const bool are_keys = stored_.type->schema->kind == type_schema::map && !range.are_values;
    if (schema.is_wrapper) {
      if (range.count == 0 || !may_hold_any(*range.element)) return;
      const untyped_elements all(holder, range, source_, *work_);
      return visit({}, {all[0], all.type}, stored_, false);
    }
    if (are_keys) return match_keys(holder, range);
    if (range.read_only) {
      // A smart pointer on the host gets another const object if it needs one.
      if (range.held != holding::owned || source_.on_device) compare(path_, target_, stored_);
      return;
    }
    if (!may_hold_any(*range.element) || range.count == 0) return;
    // In a container of another shape, elements that cannot be assigned are all made anew.
    const bool is_alike =
        range.are_values ? has_same_keys_
                         : std::equal(opened_->shape.begin(), opened_->shape.end(), range.shape);
    if (!is_alike && (range.rank > 1 || !range.element->schema->is_assignable)) return;
    if (opened_->count == 0) return;
    const any_value first = opened_->element(0, range.are_values);
    if (range.list == nullptr && (range.element->facts & fact::recursive) != 0 &&
        !work_->is_first_visit({range.data, range.bytes(), first.object}))
      return;
    const untyped_elements all(holder, range, source_, *work_);
    const index_t* const places = range.are_values ? places_ : nullptr;
    work_->each(places != nullptr ? range.count : std::min(range.count, opened_->count), depth_,
                [outer = *this, all, first, places, numbered = range.rank > 0](chunk some) {
                  read_only_check inner = outer;
                  inner.depth_ = some.depth;
                  if (some.resumed) inner.path_ = &elided_path;
                  for (index_t i = some.first; i < some.last; ++i) {
                    const index_t place = places != nullptr ? places[i] : i;
                    if (place < 0) continue;
                    const void* const stored = static_cast<const std::byte*>(first.object) +
                                               static_cast<std::size_t>(place) * first.type->size;
                    inner.visit({{}, numbered ? i : -1}, {all[i], all.type}, {stored, first.type},
                                false);
                  }
                });
  }

  void match_keys(const void* holder, const element_range& range) {
    if (!may_hold_any(stored_.type->schema->parts.back().type())) return;
    const untyped_elements keys(holder, range, source_, *work_);
    key_finder finder(*opened_);
    places_ = work_->allocate<index_t>(range.count);
    has_same_keys_ = range.count == opened_->count;
    for (index_t i = 0; i < range.count; ++i) {
      places_[i] = finder.take({keys[i], keys.type}, source_);
      has_same_keys_ = has_same_keys_ && places_[i] >= 0;
    }
  }

  const path_node* path_ = nullptr;
  // The remaining fields describe the object that is open.
  any_value target_{};
  any_value stored_{};
  const wire_object* opened_ = nullptr;
  std::size_t next_part_ = 0;
  std::size_t chosen_ = no_part;
  index_t* places_ = nullptr;  // for each of a map's keys: its stored entry's index, or -1
  bool has_same_keys_ = false;
};

template <class To, class Stored>
void update_from_stored(To& to, const Stored& stored) {
  constexpr unsigned fixed = fact::const_part | fact::read_only;
  if constexpr (has_any<To, fixed> || has_any<host_t<To>, fixed>) {
    read_only_check::run({__builtin_addressof(to), &schema_of<To>()},
                         {__builtin_addressof(stored), &schema_of<Stored>()});
  }
  update(to, stored, true);
}

}  // namespace ferry::detail::message
