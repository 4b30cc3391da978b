// Watches the images of FERRY_CLASS objects, whose containers report nothing.
//
// Each array in an image lies between redzones of unset bytes. A write there is an index out of
// range or a container that grew, and a result that depends on one is a read out of range. To find
// races, all the images are compared before and after each of a run's first items.
#pragma once

#include <cstring>
#include <ferry/backends/checked/engine/runner.hpp>
#include <ferry/core/backend/virtual_tables.hpp>
#include <string>

namespace ferry::detail::checked {

class image_checks final : public image_watch {
 public:
  FERRY_DETAIL_RARE image_checks(runner& runs, const growable<argument>& arguments, heap& memory)
      : image_watch{on_event, on_name_redzone},
        runs_(runs),
        arguments_(arguments),
        memory_(memory),
        map_(arguments, memory, true) {
    for (const region_map::region& r : map_.regions()) {
      allocation* const block = r.holder != nullptr ? memory.around(r.data) : nullptr;
      if (block == nullptr || block->freed ||
          (r.held == holding::viewed && !r.element->holds_image))
        continue;
      footprint& place = runs.footprint_of(*block);
      if (place.values.empty()) start_watching(place);
      if (r.held == holding::owned && sizes_.find(to_uintptr(r.data)) == nullptr)
        sizes_.add(to_uintptr(r.data), r.count);
      if (r.count == 0 || !block->holds(r.data, r.bytes())) continue;
      watched_.push_back({&r, &place});
      item_cost_ += r.bytes() + 64;
    }
    // A raw pointer may lead into a block that holds no image.
    for (const void* const pointer : map_.raw_pointers) {
      allocation* const block = memory.around(first_word(pointer));
      if (block != nullptr && !block->freed && runs.footprint_of(*block).values.empty())
        start_watching(runs.footprint_of(*block));
    }
    for (const region_map::region& r : map_.regions()) mark_values(r, false);
  }

 private:
  static bool on_event(image_watch& watch, event what) {
    auto& self = static_cast<image_checks&>(watch);
    if (what == start_run) return self.before_run();
    if (what == end_item) return self.after_item();
    if (what == end_run) return self.explain(self.broken_redzone(SIZE_MAX));
    if (what == crash) return self.after_crash();
    what == start_item ? self.before_item() : delete &self;
    return true;
  }

  static std::string on_name_redzone(const image_watch& watch, const void* address) {
    return static_cast<const image_checks&>(watch).name_use(address);
  }

  FERRY_DETAIL_RARE bool before_run() {
    budget_ = std::size_t{1} << 26;
    return addresses_are_sound(map_);
  }

  void before_item() {
    watches_item_ = budget_ >= item_cost_;
    if (!watches_item_) return;
    budget_ -= item_cost_;
    for (const auto& [r, place] : watched_)
      runs_.log.note(*place, static_cast<byte*>(const_cast<void*>(r->data)), r->bytes(),
                     *r->element);
  }

  bool after_item() {
    const byte* const broken = watches_item_ ? broken_redzone(16) : nullptr;
    return broken == nullptr || explain(broken);
  }

  // The images may be in any state, so nothing in them is followed before they are restored.
  FERRY_DETAIL_RARE bool after_crash() {
    const std::string_view cause = runs_.log.found.cause;
    const byte* const broken = broken_redzone(SIZE_MAX);
    for (footprint* place : blocks_) place->rewind();
    if (broken != nullptr)
      return fail(join({"it writes ", name_use(broken), ", and then ", cause}));
    if (cause == follows_null) return fail(join({cause, null_pointers()}));
    if (cause == follows_skipped) return fail(join({cause, skipped_field(runs_.log.found.data)}));
    return false;
  }

  // Names the first few pointers that were null at the launch. A `sized` one is in raw_pointers.
  FERRY_DETAIL_RARE std::string null_pointers() const {
    int left = 4;
    std::string names;
    const auto add = [&](const std::string& name) {
      names = join({names, names.empty() ? ". It may be " : " or ", name});
    };
    for (const region_map::region& r : map_.regions()) {
      if (r.holder != nullptr && r.data == nullptr && r.held != holding::borrowed && left-- > 0)
        add(map_.name(r));
    }
    for (const void* const pointer : map_.raw_pointers) {
      if (first_word(pointer) == 0 && left-- > 0) add(name_memory(map_, pointer));
    }
    return names;
  }

  // Names the skipped field whose pointer is nearest to `address`.
  FERRY_DETAIL_RARE std::string skipped_field(const void* address) const {
    std::string_view name;
    std::size_t least = SIZE_MAX;
    for (const footprint* place : blocks_) {
      for (const checked::redzone& redzone : place->block.redzones) {
        if (redzone.bytes > 0) continue;
        const std::size_t after =
            to_uintptr(address) - first_word(place->block.data + redzone.offset);
        if (std::min(after, 0 - after) >= least) continue;
        least = std::min(after, 0 - after);
        name = redzone.skipped;
      }
    }
    return join({name.empty() ? "" : ", in the skipped field ", name});
  }

  FERRY_DETAIL_RARE std::string name_use(const void* address) const {
    const allocation* const block = memory_.around(address);
    for (const checked::redzone& redzone : block->redzones) {
      if (block->offset_of(address) - redzone.offset >= redzone.bytes) continue;
      return redzone.skipped.empty()
                 ? name_beyond(*block, address)
                 : join({"the skipped field ", redzone.skipped, ", which stays on the host"});
    }
    return {};
  }

  static constexpr std::size_t unset_prefix = 256;  // the bytes of a redzone that count as unset

  struct watched_region {
    const region_map::region* region;
    footprint* place;
  };

  FERRY_DETAIL_RARE void start_watching(footprint& place) {
    allocation& block = place.block;
    for (const checked::redzone& redzone : block.redzones) {
      std::memset(block.data + redzone.offset, unset_poison, redzone.bytes);
      block.assign_unset(redzone.offset,
                         redzone.bytes < unset_prefix ? redzone.bytes : unset_prefix,
                         block.data + redzone.offset);
    }
    place.make_writable();
    place.typed = true;
    place.values.extend(block.bytes);
    blocks_.push_back(&place);
    item_cost_ += 256 * block.redzones.size();
  }

  // Marks the bytes that are not padding. Runs `again` after a kernel, which may change a variant.
  FERRY_DETAIL_RARE void mark_values(const region_map::region& r, bool again) {
    footprint* const place =
        r.holder != nullptr && r.count > 0 ? runs_.footprint_at(r.data, r.bytes()) : nullptr;
    if (place == nullptr || place->values.empty()) return;
    byte* const flags = &place->values[place->block.offset_of(r.data)];
    if (r.element->dense) return void(std::memset(flags, 1, r.bytes()));
    value_mask mask;
    for (std::size_t at = 0; at < r.bytes(); at += r.element->size) {
      mask.find(static_cast<const byte*>(r.data) + at, *r.element);
      for (std::size_t i = 0; i < r.element->size; ++i)
        flags[at + i] = again && flags[at + i] == 0 ? 0 : mask[i];
    }
  }

  // Returns the first byte that was written among the first `most` of each redzone, or null.
  const byte* broken_redzone(std::size_t most) const {
    for (const footprint* place : blocks_) {
      for (const checked::redzone& redzone : place->block.redzones) {
        const byte* const first = place->block.data + redzone.offset;
        const std::size_t end = redzone.bytes < most ? redzone.bytes : most;
        const std::size_t unset = end < unset_prefix ? end : unset_prefix;
        for (std::size_t i = 0; i < unset; ++i) {
          if (first[i] != place->poison_at(redzone.offset + i)) return first + i;
        }
        const std::size_t at = next_difference(first, place->before() + redzone.offset, unset, end);
        if (at < end) return first + at;
      }
    }
    return nullptr;
  }

  // Records a fault and restores the images, which the host could not safely follow otherwise.
  FERRY_DETAIL_RARE bool fail(const std::string& cause) {
    cause_ = cause;
    runs_.log.found = {fault::kind::stated, cause_.c_str()};
    for (footprint* place : blocks_) place->rewind();
    return false;
  }

  FERRY_DETAIL_RARE bool explain(const byte* broken) {
    try {
      const region_map now(arguments_, memory_, true);
      for (const region_map::region& r : now.regions()) {
        const index_t* const size =
            r.held == holding::owned && r.rank > 0 ? sizes_.find(to_uintptr(r.data)) : nullptr;
        if (size == nullptr || *size == r.count) continue;
        return fail(join({now.name(r), r.count > *size ? " grew" : " shrank", " from ", *size,
                          " to ", r.count, " elements, but a kernel cannot resize a container"}));
      }
      if (broken != nullptr) return fail(join({"it writes ", name_use(broken)}));
      if (!addresses_are_sound(now)) return false;
      for (const region_map::region& r : now.regions()) mark_values(r, true);
      return true;
    } catch (const shape_mismatch& negative) {
      return fail(negative.what() + std::string_view("ferry: ").size());
    }
  }

  FERRY_DETAIL_RARE bool addresses_are_sound(const region_map& map) {
    for (const region_map::region& r : map.regions()) {
      if (r.holder == nullptr || r.count == 0 ||
          (r.held == holding::viewed && !r.element->holds_image))
        continue;
      if (const char* const objection = memory_.objection(r.data, r.bytes()))
        return fail(join({map.name(r), " ", objection}));
      for (std::size_t at = 0; r.element->may_hide_pointers && at < r.bytes();
           at += r.element->size) {
        if (const void* const part = hidden_pointer_finder::find(
                static_cast<const byte*>(r.data) + at, *r.element, memory_))
          return fail(join({name_memory(map, part), " ", hides_host_memory}));
      }
    }
    for (const void* const pointer : map.raw_pointers) {
      const void* address = nullptr;
      std::memcpy(&address, pointer, sizeof(address));
      if (address != nullptr && memory_.around(address) == nullptr)
        return fail(
            join({name_memory(map, pointer), " points to host memory, which a GPU cannot reach"}));
    }
    return true;
  }

  // Names an address as an out-of-range index into the block's nearest array.
  FERRY_DETAIL_RARE std::string name_beyond(const allocation& block, const void* address) const {
    const region_map::region* nearest = nullptr;
    std::size_t least = SIZE_MAX;
    for (const region_map::region& r : map_.regions()) {
      if (r.holder == nullptr || r.rank == 0 || !block.holds(r.data, 0)) continue;
      const std::size_t after = to_uintptr(address) - to_uintptr(r.data) - r.bytes();
      const std::size_t before = to_uintptr(r.data) - to_uintptr(address);
      if (std::min(after, before) >= least) continue;
      least = std::min(after, before);
      nearest = &r;
    }
    if (nearest == nullptr) return "memory beyond the end of an array";
    return map_.name_outside(*nearest, address);
  }

  runner& runs_;
  const growable<argument>& arguments_;
  heap& memory_;
  const region_map map_;  // the regions as they were before the launch
  growable<watched_region> watched_;
  growable<footprint*> blocks_;
  address_map<index_t> sizes_;  // each container's size, by the address of its first element
  std::size_t item_cost_ = 0;   // the bytes compared for each watched item
  std::size_t budget_ = 0;
  bool watches_item_ = false;
  std::string cause_;
};

}  // namespace ferry::detail::checked
