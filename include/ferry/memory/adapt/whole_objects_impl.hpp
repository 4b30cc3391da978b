// Collects the shared_ptrs that may point into another object, and then looks for such objects.
#pragma once

#include <ferry/core/util/address_set.hpp>
#include <ferry/memory/adapt/whole_objects.hpp>
#include <memory>

namespace ferry::detail {

class part_search {
 public:
  explicit part_search(any_value x) : value_(x) {}

  void run() {
    walk([&](const region& r) {
      if (r.shared && r.count > 0 && may_be_part(r))
        parts_.push_back({r.data, r.element, r.control_block, r.read_only});
      return (r.element->facts & fact::sharing) != 0;
    });
    if (parts_.empty()) return;
    sort_by_address<&part::data>(parts_);
    walk([&](const region& r) {
      if (r.held != holding::owned || r.is_field || r.list != nullptr) return true;
      const part* const before = last_at_or_before<&part::data>(parts_, to_uintptr(r.data) - 1);
      const part* next = before != nullptr ? before + 1 : parts_.begin();
      for (; next != parts_.end() && to_uintptr(next->data) - to_uintptr(r.data) < r.bytes();
           ++next)
        if (!is_object_of(*next, r) && !(next->read_only && r.read_only)) refuse(*next, r);
      return true;
    });
  }

 private:
  struct part {
    const void* data;
    const type_descriptor* type;
    const void* control_block;
    bool read_only;
  };

  template <class F>
  void walk(const F& f) {
    for_each_region(value_, unused_,
                    [&](const region& r) { return r.held != holding::viewed && f(r); });
  }

  // Every standard library holds two addresses in a shared_ptr: the object's, and the counts'.
  static std::uintptr_t distance_from_counts(const void* pointer, const void* object) {
    const auto* const words = static_cast<const std::byte*>(pointer);
    const std::uintptr_t first = first_word(words);
    return to_uintptr(object) -
           (first == to_uintptr(object) ? first_word(words + sizeof(void*)) : first);
  }

  // Whether a shared_ptr may point into another object. One that points just after its counts, as
  // from make_shared, cannot, unless a pointer of another type has that address: a first field.
  bool may_be_part(const region& r) {
    static const std::uintptr_t beside = [] {
      const auto made = std::make_shared<char>();
      return distance_from_counts(&made, made.get());
    }();
    if (distance_from_counts(r.holder, r.data) != beside) return true;
    return r.control_block != nullptr && first_types_.claim({r.data, 0}, r.element) != r.element;
  }

  // Whether r is the pointer's own object, which through a cycle may be the root value. A pointer
  // to a base reports no control block, and its type differs from its object's.
  static bool is_object_of(const part& pointer, const region& r) {
    if (pointer.data != r.data || (!r.shared && r.path->outer != nullptr)) return false;
    if (!r.shared && r.is_range) return false;
    return pointer.type == r.element || (r.shared && r.control_block == nullptr) ||
           (pointer.control_block == nullptr && (pointer.type->facts & fact::class_inside) != 0);
  }

  [[noreturn]] FERRY_DETAIL_RARE void refuse(const part& pointer, const region& whole) {
    std::string name;
    walk([&](const region& r) {
      if (r.shared && r.data == pointer.data && r.element == pointer.type && name.empty())
        name = text_of(r.path);
      return true;
    });
    const std::string outer = text_of(whole.path);
    throw error(join({name, " points into ", outer.empty() ? "the object itself" : outer.c_str(),
                      ", but a shared_ptr's object travels by itself. Use an index, a std::span or "
                      "a FERRY_CLASS's raw pointer, or leave the field out with skip"}));
  }

  any_value value_;
  host_copies unused_;
  growable<part> parts_;
  worklist first_types_{worklist::one_thread};  // only its table is used
};

FERRY_DETAIL_COMPILED void expect_whole_objects(any_value x) { part_search(x).run(); }

}  // namespace ferry::detail
