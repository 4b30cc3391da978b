// Every run of elements that a launch's arguments reach, and the names of the bytes in them.
#pragma once

#include <cstddef>
#include <ferry/backends/checked/engine/heap.hpp>
#include <ferry/backends/checked/engine/launch.hpp>
#include <string>

namespace ferry::detail::checked {

// Follows the parts of one object down to an address.
class path_finder final : part_visitor {
 public:
  // Returns a path such as ".position.x". The path does not continue into a view's elements.
  FERRY_DETAIL_RARE static std::string find(const void* object, const type_descriptor& type,
                                            const void* address) {
    path_finder finder(address);
    const type_descriptor* inside = &type;
    for (; inside->open != nullptr; inside = finder.type_) {
      finder.type_ = nullptr;
      inside->open(object, finder);
      if (finder.type_ == nullptr) break;
      object = finder.object_;
    }
    if (!inside->scalar && address != object) {
      return join({finder.path_, " (byte ", to_uintptr(address) - to_uintptr(object), ")"});
    }
    return finder.path_;
  }

 private:
  explicit path_finder(const void* address) : address_(address) {}

  FERRY_DETAIL_RARE void part(step taken, const void* object,
                              const type_descriptor& type) override {
    // An empty field may share its address with another.
    const bool empty = type.size == 1 && !type.dense;
    if (type_ != nullptr || empty || to_uintptr(address_) - to_uintptr(object) >= type.size) return;
    if (!taken.name.empty()) path_ = join({path_, ".", taken.name});
    if (taken.position >= 0) path_ = join({path_, "[", taken.position, "]"});
    object_ = object;
    type_ = &type;
  }

  const void* address_;
  const void* object_ = nullptr;
  const type_descriptor* type_ = nullptr;
  std::string path_;
};

class region_map final : part_visitor {
 public:
  // The elements of a view, or an argument itself.
  struct region : element_range {
    const void* holder;  // the view; null for an argument
    std::size_t parent;  // the region in which the view lies
    int number;          // the argument's number
    static constexpr int most_extents = 8;
    index_t extents[most_extents] = {};

    bool holds(const void* address) const {
      return to_uintptr(address) - to_uintptr(data) < bytes();
    }
  };

  // Without `deep`, the map stops at the views that the arguments hold directly.
  FERRY_DETAIL_RARE region_map(const growable<argument>& arguments, heap& memory, bool deep) {
    for (const argument& root : arguments) {
      regions_.push_back({{root.address(), root.type}, nullptr, 0, root.number});
    }
    address_map<address_map<bool>> opened;  // regions seen, by start, then by size and constness
    for (; current_ < (deep ? regions_.size() : arguments.size()); ++current_) {
      region next = regions_[current_];
      if (!next.element->refers || next.bytes() == 0) continue;
      if (next.holder != nullptr) {
        // A kernel may have stored anything in a view, and pointers may form a cycle.
        if (memory.objection(next.data, next.bytes()) != nullptr) continue;
        if (next.element->real_type != nullptr) {
          next.element = regions_[current_].element = next.element->real_type(next.data);
          if (memory.objection(next.data, next.bytes()) != nullptr) continue;
        }
        if (next.element->open == nullptr) continue;
        auto* kinds = opened.find(to_uintptr(next.data));
        if (kinds == nullptr) kinds = &opened.add(to_uintptr(next.data));
        const std::uintptr_t kind = 2 * next.bytes() + (next.read_only ? 1 : 0);
        if (kinds->find(kind) != nullptr) continue;
        kinds->add(kind);
      }
      for (std::size_t at = 0; at < next.bytes(); at += next.element->size) {
        open(static_cast<const byte*>(next.data) + at, *next.element);
      }
    }
  }

  growable<const void*> raw_pointers;  // the address of each raw pointer in an object image

  const growable<region>& regions() const { return regions_; }

  // The name of the view itself: "argument 1, bags[3].items".
  FERRY_DETAIL_RARE std::string name(const region& view) const { return name(view, std::string()); }

  // The name of what lies at an address in a region: "argument 1, bags[3].items[42].x".
  FERRY_DETAIL_RARE std::string name(const region& within, const void* address) const {
    return name(within, path_in(within, address));
  }

  // Names an address beside a region: "argument 1, values[4], which is out of range (size 4)".
  FERRY_DETAIL_RARE std::string name_outside(const region& r, const void* address) const {
    const auto offset = static_cast<index_t>(to_uintptr(address) - to_uintptr(r.data));
    const auto size = static_cast<index_t>(r.element->size);
    return join({name(r), "[", offset >= 0 ? offset / size : -((size - 1 - offset) / size),
                 "], which is out of range (size ", r.count, ")"});
  }

  // Names an address in whichever region has it, preferring a writable one. Empty if none has it.
  FERRY_DETAIL_RARE std::string name_at(const void* address) const {
    const region* best = nullptr;
    for (const region& r : regions_) {
      if (r.holds(address) && (best == nullptr || (best->read_only && !r.read_only))) best = &r;
    }
    return best != nullptr ? name(*best, path_in(*best, address)) : std::string();
  }

 private:
  void part(step /*taken*/, const void* object, const type_descriptor& type) override {
    if (type.refers) open(object, type);
  }

  void open(const void* object, const type_descriptor& type) {
    const bool outer = std::exchange(interleaved_, interleaved_ || type.interleaved);
    type.open(object, *this);
    interleaved_ = outer;
  }

  bool wants_elements() const override { return true; }
  void raw_pointer(const void* pointer) override { raw_pointers.push_back(pointer); }

  FERRY_DETAIL_RARE void elements(const void* holder, const element_range& range) override {
    // The rows of a jagged field follow the table of their addresses.
    if (regions_[current_].holds(holder))
      parent_ = current_;
    else if (!regions_[parent_].holds(holder))
      parent_ = regions_.size() - 1;
    region& added = regions_.push_back({range, holder, parent_, regions_[current_].number});
    if (interleaved_) added.read_only = false;  // another argument may write between its elements
    if (added.rank > region::most_extents) added.rank = 1;
    for (int d = 0; d < added.rank; ++d) added.extents[d] = range.shape[d];
  }

  FERRY_DETAIL_RARE static std::string path_in(const region& r, const void* address) {
    const std::size_t index = (to_uintptr(address) - to_uintptr(r.data)) / r.element->size;
    const void* element = static_cast<const byte*>(r.data) + index * r.element->size;
    const std::string inside = path_finder::find(element, *r.element, address);
    if (r.rank == 0) return join({inside});
    if (r.rank == 1) return join({"[", index, "]", inside});
    return join(
        {position_text(r.extents, static_cast<std::size_t>(r.rank), static_cast<index_t>(index)),
         inside});
  }

  FERRY_DETAIL_RARE std::string name(const region& last, std::string path) const {
    constexpr std::size_t longest = 240;  // a linked list may have a million nodes
    const region* r = &last;
    for (; r->holder != nullptr && path.size() < longest; r = &regions_[r->parent]) {
      path = join({path_in(regions_[r->parent], r->holder), path});
    }
    if (r->holder != nullptr) path = join({"...", path});
    const bool field = path[0] == '.';
    return join({argument_text(last.number), field ? ", " : "", path.c_str() + (field ? 1 : 0)});
  }

  growable<region> regions_;
  std::size_t current_ = 0;
  std::size_t parent_ = 0;
  bool interleaved_ = false;
};

}  // namespace ferry::detail::checked
