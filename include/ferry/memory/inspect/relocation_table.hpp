// Translates raw pointers from a source to its copy. A traversal records each pointer that it
// meets, and where each range and each FERRY_CLASS goes. `finish` then sets the copy's pointers.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <ferry/core/host/growable.hpp>
#include <ferry/core/util/address_set.hpp>
#include <ferry/memory/inspect/element_kind.hpp>
#include <ferry/memory/inspect/regions.hpp>
#include <ferry/rules/kinds/classes.hpp>
#include <mutex>

namespace ferry::detail {

// Thrown if a pointer may be the end of one range or the start of another, whose copies lie apart.
class ambiguous_pointer : public error {
 public:
  using error::error;
};

class relocation_table {
 public:
  // A range or an object that raw pointers may point into, and the place of its copy.
  struct referent {
    std::uintptr_t from;
    std::size_t bytes;
    std::uintptr_t to;
    bool is_range;
    const element_kind* kind;  // null if it is not known
  };

  // Each of these error texts follows the name of a pointer.
  static constexpr const char* stays_behind =
      " points to memory that does not travel with it as it is. Send what it points into in "
      "the same call, list it as sized(pointer, count) or skip(pointer), or set it to null";
  static constexpr const char* cannot_repeat =
      " is a raw pointer, which full cannot give to each copy. Adapt a vector of such objects";
  static constexpr const char* would_move =
      " points into an object that would be moved after it is filled. Use ferry::copy into "
      "an object of the same shape";
  static constexpr const char* is_ambiguous =
      " points where one array ends and another starts, so it could belong to either. Keep an "
      "index or a std::span in its place";

  // Without `same_layout`, offsets in the source mean nothing in the copy, so only a pointer that
  // was read from a message or a file can use the referent.
  [[gnu::noinline]] FERRY_DETAIL_RARE void add_referent(const void* from, std::size_t bytes,
                                                        const void* to, bool is_range,
                                                        bool same_layout = true,
                                                        const element_kind* kind = nullptr) {
    const std::lock_guard lock(mutex_);
    growable<referent>& all = same_layout ? referents_ : other_layout_;
    if (from != nullptr) all.push_back({to_uintptr(from), bytes, to_uintptr(to), is_range, kind});
  }

  // Records a pointer to be written at `place`, which must be host memory that lasts until
  // `finish`.
  void add_pointer(void* place, stored_raw_pointer value, const void* pointee) {
    const std::lock_guard lock(mutex_);
    pointers_.push_back({place, value, pointee});
  }

  // Marks bytes of the copy that will still be moved, so that a pointer into them is refused.
  [[gnu::noinline]] FERRY_DETAIL_RARE void forbid(const void* first, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    moving_.add(first, bytes);
  }

  // The referent that holds an address, else one that ends there, else null. Add none after this.
  const referent* around(std::uintptr_t address) {
    if (!std::exchange(is_sorted_, true)) sort();
    for (const growable<referent>* all : {&moved_out_, &referents_}) {
      const referent* const found = last_at_or_before<&referent::from>(*all, address);
      if (found != nullptr && address - found->from <= found->bytes) return found;
    }
    return nullptr;
  }

  // Finds a pointer's referent for a message or a file, where `to` is a number and not an address.
  // `pointee` comes from `pointee_of`. It throws as `finish` does.
  const referent& numbered_referent(std::uintptr_t address, const void* pointee, any_value source,
                                    host_copies& copies) {
    const referent* const found = meant_referent(address, pointee, source, copies, false);
    if (found == nullptr) refuse(source, copies, address, stays_behind);
    return *found;
  }

  // Writes all the pointers. If one has no referent it throws, with that pointer's name in
  // `source`.
  void finish(any_value source, host_copies& copies, const char* cause = stays_behind) {
    for (const pointer& next : pointers_) {
      const std::uintptr_t address = to_uintptr(next.value.referent) + next.value.offset;
      const referent* const found =
          next.value.referent_bytes > 0
              ? stated_referent(next.value)
              : meant_referent(address, next.pointee, source, copies, true);
      if (found == nullptr) refuse(source, copies, address, cause);
      const std::uintptr_t translated = found->to + (address - found->from);
      if (moving_.meets(std::bit_cast<const void*>(translated), 1))
        refuse(source, copies, address, would_move);
      std::memcpy(next.place, &translated, sizeof(translated));
    }
  }

  [[noreturn]] FERRY_DETAIL_RARE static void refuse(any_value source, host_copies& copies,
                                                    std::uintptr_t address, const char* cause) {
    std::string name;
    for_each_region(source, copies, [&](const region& r) {
      if (r.is_raw_pointer && to_uintptr(r.data) == address && name.empty()) name = text_of(r.path);
      return (r.element->facts & fact::has_raw_pointer) != 0;
    });
    const std::string text = join({name.empty() ? "a raw pointer" : name.c_str(), cause});
    if (std::string_view(cause) == is_ambiguous) throw ambiguous_pointer(text);
    throw error(text);
  }

 private:
  struct pointer {
    void* place;
    stored_raw_pointer value;
    const void* pointee;
  };

  // If `found` starts at the address, returns the referent that ends there. Otherwise null.
  const referent* ending_before(const referent& found, std::uintptr_t address) const {
    const std::size_t position =
        (to_uintptr(&found) - to_uintptr(referents_.begin())) / sizeof(found);
    if (address != found.from || position >= referents_.size()) return nullptr;
    const referent* const before = last_at_or_before<&referent::from>(referents_, address - 1);
    return before != nullptr && before->from + before->bytes == address ? before : nullptr;
  }

  static bool may_end(const referent& range, const void* pointee) {
    const element_kind* const kind = range.kind;
    if (kind == nullptr) return true;
    if (pointee == kind->type) return !kind->is_single;
    return (pointee != nullptr && pointee == kind->in_array) ||
           (kind->is_plain && (kind->has_parts || pointee == nullptr));
  }

  static bool may_start(const referent& range, const void* pointee) {
    const element_kind* const kind = range.kind;
    return kind == nullptr || kind->has_parts || pointee == nullptr || pointee == kind->type;
  }

  // Decides from its type which referent a pointer means, or returns null. A pointer just past a
  // range belongs to it only if it can point to that range's elements.
  const referent* meant_referent(std::uintptr_t address, const void* pointee, any_value source,
                                 host_copies& copies, bool goes_to_addresses) {
    const referent* const found = around(address);
    if (found == nullptr) return nullptr;
    if (found->bytes > 0 && address == found->from + found->bytes) {
      const bool is_end =
          may_end(*found, pointee) || pointee == nullptr || pointee == found->kind->type;
      return is_end ? found : nullptr;
    }
    const referent* const before = ending_before(*found, address);
    if (before == nullptr || !may_end(*before, pointee)) return found;
    if (goes_to_addresses && before->to + before->bytes == found->to) return found;
    if (may_start(*found, pointee)) refuse(source, copies, address, is_ambiguous);
    return before;
  }

  // Finds the referent of a pointer from a message or a file, which states its own range.
  const referent* stated_referent(const stored_raw_pointer& stated) {
    const std::uintptr_t start = to_uintptr(stated.referent);
    const referent* const found = around(start);
    if (stated.offset > stated.referent_bytes) return nullptr;
    const referent* match = nullptr;
    for (const referent* next = last_at_or_before<&referent::from>(other_layout_, start);
         next != nullptr && next->from == start;
         next = next != other_layout_.begin() ? next - 1 : nullptr) {
      if (next->bytes == stated.referent_bytes) match = next;
    }
    if (match != nullptr || found == nullptr) return match;
    return start - found->from + stated.referent_bytes <= found->bytes ? found : nullptr;
  }

  // Sorts the referents and drops those inside another, so that a search needs only the last start
  // before an address. A range sorts before an object in it, which may yet move into that range.
  void sort() {
    for (growable<referent>* all : {&referents_, &other_layout_}) {
      if (all->size() < 2) continue;
      std::qsort(all->begin(), all->size(), sizeof(referent), [](const void* a, const void* b) {
        const referent& left = *static_cast<const referent*>(a);
        const referent& right = *static_cast<const referent*>(b);
        if (left.from != right.from) return left.from < right.from ? -1 : 1;
        if (left.bytes != right.bytes) return left.bytes > right.bytes ? -1 : 1;
        return int{right.is_range} - int{left.is_range};
      });
    }
    std::size_t kept = 0;
    for (const referent next : referents_) {
      const referent* const last = kept > 0 ? &referents_[kept - 1] : nullptr;
      if (last == nullptr || next.from + next.bytes > last->from + last->bytes) {
        referents_[kept++] = next;
      } else if (next.is_range && next.bytes > 0 && next.to - next.from != last->to - last->from) {
        moved_out_.push_back(next);
      }
    }
    referents_.shorten(kept);
  }

  std::mutex mutex_;
  growable<referent> referents_;
  growable<referent> other_layout_;  // ranges whose copies have another layout
  growable<referent> moved_out_;     // inner ranges copied elsewhere, like a short string's letters
  growable<pointer> pointers_;
  address_set moving_;
  bool is_sorted_ = false;
};

inline stored_raw_pointer stored_pointer_from(const stored_raw_pointer& stored) { return stored; }
inline stored_raw_pointer stored_pointer_from(const volatile void* pointer) {
  return {const_cast<const void*>(pointer), 0, 0};
}

}  // namespace ferry::detail
