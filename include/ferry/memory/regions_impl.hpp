// The visitor behind walk_regions.
#pragma once

#include <bit>
#include <ferry/adapt/classes.hpp>
#include <ferry/core/worklist.hpp>
#include <ferry/memory/regions.hpp>

namespace ferry::detail {

struct region_walk final : part_visitor {
  region_walk(bool (*found)(const void*, const region&), const void* state, worklist& work,
              block_images& images)
      : found(found), state(state), work(&work), source{&images} {}

  bool (*found)(const void*, const region&);
  const void* state;
  worklist* work;
  image_cursor source;
  const path* way = nullptr;
  const handle_info* owner = nullptr;
  int depth = 0;

  void part(step next, const void* object, const type_descriptor& type) override {
    const path here{way, next};
    if (!found(
            state,
            {{.data = object, .element = &type, .held = holding::owned}, false, nullptr, &here}) ||
        !type.refers) {
      return;
    }
    way = &here;
    type.open(object, *this);
    way = here.outer;
  }

  void handle(const handle_info& info, const void* root, const type_descriptor& type) override {
    if (*info.owner != nullptr && !(*info.owner)->on_host()) source.images->add_root(*info.owner);
    owner = &info;
    type.open(root, *this);
    owner = nullptr;
  }

  void link(const void* pointer) override {
    static constexpr type_descriptor unknown{};
    const auto* const address = std::bit_cast<const void*>(first_word(pointer));
    found(state, {{.data = address, .element = &unknown, .count = 0}, false, nullptr, way, true});
  }

  void unlisted_class(std::string_view base, const char* real) override {
    throw_unlisted_class(text_of(way), base, real);
  }

  const image_cursor* cursor() const override { return &source; }

  bool member(const void* object, const type_descriptor& type) override {
    worklist now(*work, worklist::one_thread);
    region_walk inner = *this;
    inner.work = &now;
    inner.source.on_device = false;
    inner.part({}, object, type);
    now.finish();
    return false;
  }

  void elements(const void* holder, const element_range& range) override {
    const bool apart = range.list != nullptr;
    // A shared object is told of once. A kernel or a span may also have made a cycle of other
    // ranges.
    const bool may_recur = range.shared || (range.held != holding::owned && !apart &&
                                            (range.element->facts & fact::recursive) != 0);
    if (may_recur && range.count > 0 &&
        !work->is_first_visit({range.data, range.bytes(), range.element}))
      return;
    if (!found(state, {range, true, owner, way}) || (!apart && !range.element->refers)) return;
    region_walk outer = *this;
    outer.owner = nullptr;
    const untyped_elements all(holder, range, outer.source, *work);
    work->each(range.count, depth, [outer, all, numbered = range.rank > 0](stretch some) {
      region_walk inner = outer;
      inner.depth = some.depth;
      for (index_t i = some.first; i < some.last; ++i) {
        const path here{some.resumed ? &far_inside : outer.way, {{}, numbered ? i : -1}};
        inner.way = &here;
        all.table != nullptr ? inner.part({}, all[i], *all.type) : all.type->open(all[i], inner);
      }
    });
  }
};

FERRY_DETAIL_COMPILED void walk_regions(any_value root, block_images& images,
                                        bool (*found)(const void*, const region&),
                                        const void* state) {
  worklist work(worklist::one_thread);
  region_walk walk(found, state, work, images);
  walk.part({}, root.object, *root.type);
  work.finish();
}

}  // namespace ferry::detail
