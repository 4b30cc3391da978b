// The visitor behind walk_regions.
#pragma once

#include <bit>
#include <ferry/memory/inspect/regions.hpp>
#include <ferry/rules/kinds/classes.hpp>

namespace ferry::detail {

struct region_walk final : part_visitor {
  region_walk(bool (*found)(const void*, const region&), const void* state, worklist& work,
              host_copies& copies)
      : found(found), state(state), work(&work), source{&copies} {}

  bool (*found)(const void*, const region&);
  const void* state;
  worklist* work;
  host_copy_cursor source;
  const path_node* path = nullptr;
  const handle_info* owner = nullptr;
  int depth = 0;
  std::span<const std::byte> around;  // the bytes of the object that is being opened
  bool is_const = false;              // whether a read-only range holds that object

  void part(step next, const void* object, const type_descriptor& type) override {
    const path_node here{path, next};
    const bool is_field = to_uintptr(object) - to_uintptr(around.data()) < around.size();
    const element_range one{
        .data = object, .element = &type, .read_only = is_const, .held = holding::owned};
    if (!found(state, {one, false, nullptr, &here, false, is_field}) || !type.refers) return;
    const std::span<const std::byte> before = around;
    around = {static_cast<const std::byte*>(object), type.size};
    path = &here;
    type.open(object, *this);
    path = here.outer;
    around = before;
  }

  void handle(const handle_info& info, const void* root, const type_descriptor& type) override {
    if (*info.owner != nullptr && !(*info.owner)->on_host()) source.copies->add_root(*info.owner);
    owner = &info;
    type.open(root, *this);
    owner = nullptr;
  }

  void raw_pointer(const void* pointer) override {
    static constexpr type_descriptor unknown{};
    const auto* const address = std::bit_cast<const void*>(first_word(pointer));
    found(state, {{.data = address, .element = &unknown, .count = 0}, false, nullptr, path, true});
  }

  void unlisted_class(std::string_view base, const char* real) override {
    throw_unlisted_class(text_of(path), base, real);
  }

  const host_copy_cursor* cursor() const override { return &source; }

  bool member(const void* object, const type_descriptor& type) override {
    worklist now(*work, worklist::one_thread);
    region_walk inner = *this;
    inner.work = &now;
    inner.source.on_device = false;
    inner.part({}, object, type);
    now.finish();
    return false;
  }

  // Whether a shared_ptr is its object's only owner, and so needs no entry in the table. A null
  // `control_block` does not prove that for a pointer to a base, which never reports one, nor for a
  // pointer in an image, which has a null word in place of its counts.
  static bool is_only_owner(const void* holder, const element_range& range) {
    return range.held == holding::owned && range.control_block == nullptr &&
           (range.element->facts & (fact::class_inside | fact::recursive)) == 0 &&
           first_word(holder) != 0 && first_word(static_cast<const void* const*>(holder) + 1) != 0;
  }

  void elements(const void* holder, const element_range& given) override {
    element_range range = given;
    range.read_only |= is_const && range.held == holding::owned && range.rank > 0;
    const bool apart = range.list != nullptr;
    // A shared object is reported once. So is a borrowed range of a recursive type, since a kernel
    // or a span may have made a cycle.
    const bool may_recur =
        (range.shared && !is_only_owner(holder, range)) ||
        (range.held != holding::owned && !apart && (range.element->facts & fact::recursive) != 0);
    if (may_recur && range.count > 0 &&
        !work->is_first_visit({range.data, 2 * range.bytes() + range.read_only, range.element}))
      return;
    if (!found(state, {range, true, owner, path, false, false, holder}) ||
        (!apart && !range.element->refers))
      return;
    region_walk outer = *this;
    outer.owner = nullptr;
    outer.is_const = range.read_only;
    const untyped_elements all(holder, range, outer.source, *work);
    work->each(range.count, depth, [outer, all, numbered = range.rank > 0](chunk some) {
      region_walk inner = outer;
      inner.depth = some.depth;
      for (index_t i = some.first; i < some.last; ++i) {
        const path_node here{some.resumed ? &elided_path : outer.path, {{}, numbered ? i : -1}};
        inner.path = &here;
        inner.around = {static_cast<const std::byte*>(all[i]),
                        all.table != nullptr ? 0 : all.type->size};
        all.table != nullptr ? inner.part({}, all[i], *all.type) : all.type->open(all[i], inner);
      }
    });
  }
};

FERRY_DETAIL_COMPILED void walk_regions(any_value root, host_copies& copies,
                                        bool (*found)(const void*, const region&),
                                        const void* state) {
  worklist work(worklist::one_thread);
  region_walk walk(found, state, work, copies);
  walk.part({}, root.object, *root.type);
  work.finish();
}

}  // namespace ferry::detail
