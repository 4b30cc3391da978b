// Translates raw pointers by range. A traversal notes where each range and each FERRY_CLASS goes,
// and which pointers it has met. When it is done, each pointer gets its place in the copy.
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

// A pointer may be the end of one range or the start of another, and their copies lie apart.
class ambiguous_pointer : public error {
 public:
  using error::error;
};

class relocation_table {
 public:
  struct referent {
    std::uintptr_t from;
    std::size_t bytes;
    std::uintptr_t to;
    bool is_range;
    const element_kind* kind;  // null if it is not known
  };

  static constexpr const char* stays_behind =
      " points to memory that does not travel with it as it is. Send what it points into in "
      "the same call, list it as sized(pointer, count) or skip(pointer), or set it to null";

  static constexpr const char* cannot_repeat =
      " is a raw pointer, which full cannot give to each copy. Adapt a vector of such objects";

  static constexpr const char* lies_between =
      " points where one array ends and another starts, so it could belong to either. Keep an "
      "index or a std::span in its place";

  // Both sides have one layout. Otherwise only a pointer from a message can use it.
  [[gnu::noinline]] FERRY_DETAIL_RARE void add_referent(const void* from, std::size_t bytes,
                                                        const void* to, bool is_range,
                                                        bool same_layout = true,
                                                        const element_kind* kind = nullptr) {
    const std::lock_guard lock(mutex_);
    if (from != nullptr)
      referents_[same_layout ? 0 : 1].push_back(
          {to_uintptr(from), bytes, to_uintptr(to), is_range, kind});
  }

  // `place` lasts, and the host can write it.
  void add_pointer(void* place, stored_raw_pointer value, const void* pointee) {
    const std::lock_guard lock(mutex_);
    pointers_.push_back({place, value, pointee});
  }

  // Those bytes of the copy will be moved.
  [[gnu::noinline]] FERRY_DETAIL_RARE void forbid(const void* first, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    moving_.add(first, bytes);
  }

  // The anchor in which an address lies, else the one that it ends. No more may then be added.
  const referent* around(std::uintptr_t address) {
    if (!std::exchange(is_sorted_, true)) sort();
    for (const growable<referent>* all : {&moved_out_, &referents_[0]}) {
      const referent* const found = last_from(*all, address);
      if (found != nullptr && address - found->from <= found->bytes) return found;
    }
    return nullptr;
  }

  // The anchor that a pointer to that `pointee_of` belongs to, where anchors go to numbers and not
  // to addresses, as in a message or a file. It throws as `finish` does.
  const referent& numbered_referent(std::uintptr_t address, const void* pointee, any_value source,
                                    host_copies& copies) {
    const referent* const found = meant_referent(address, pointee, source, copies, false);
    if (found == nullptr) refuse(source, copies, address, stays_behind);
    return *found;
  }

  // `source` is searched for the name of a pointer that has no place, and it throws.
  void finish(any_value source, host_copies& copies, const char* cause = stays_behind) {
    for (const pointer& next : pointers_) {
      const std::uintptr_t address = to_uintptr(next.value.referent) + next.value.offset;
      const referent* const found =
          next.value.referent_bytes > 0
              ? stated_referent(next.value)
              : meant_referent(address, next.pointee, source, copies, true);
      if (found == nullptr) refuse(source, copies, address, cause);
      const std::uintptr_t translated = found->to + (address - found->from);
      if (moving_.meets(std::bit_cast<const void*>(translated), 1)) {
        refuse(
            source, copies, address,
            " points into an object that would be moved after it is filled. Use ferry::copy into "
            "an object of the same shape");
      }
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
    if (std::string_view(cause) == lies_between) throw ambiguous_pointer(text);
    throw error(text);
  }

 private:
  struct pointer {
    void* place;
    stored_raw_pointer value;
    const void* pointee;
  };

  // The anchor that ends at the address, if `found`, from `around`, starts there. Else null.
  const referent* ending_before(const referent& found, std::uintptr_t address) const {
    if (address != found.from || to_uintptr(&found) - to_uintptr(referents_[0].begin()) >=
                                     referents_[0].size() * sizeof(referent))
      return nullptr;
    const referent* const before = last_from(referents_[0], address - 1);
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

  // Just past a range, only a pointer to what the range holds is its end. Null if there is none.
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
    if (may_start(*found, pointee)) refuse(source, copies, address, lies_between);
    return before;
  }

  // A pointer that was read from a message or a file says which range it belongs to.
  const referent* stated_referent(const stored_raw_pointer& raw_pointer) {
    const referent* const found = around(to_uintptr(raw_pointer.referent));
    if (const referent* const read = stored_referent(raw_pointer)) return read;
    const bool holds_it =
        found != nullptr && raw_pointer.offset <= raw_pointer.referent_bytes &&
        to_uintptr(raw_pointer.referent) - found->from + raw_pointer.referent_bytes <= found->bytes;
    return holds_it ? found : nullptr;
  }

  static const referent* last_from(const growable<referent>& all, std::uintptr_t address) {
    std::size_t low = 0;
    for (std::size_t high = all.size(); low < high;) {
      const std::size_t middle = (low + high) / 2;
      all[middle].from <= address ? low = middle + 1 : high = middle;
    }
    return low > 0 ? &all[low - 1] : nullptr;
  }

  const referent* stored_referent(const stored_raw_pointer& raw_pointer) const {
    if (raw_pointer.offset > raw_pointer.referent_bytes) return nullptr;
    const referent* match = nullptr;
    for (const referent* next = last_from(referents_[1], to_uintptr(raw_pointer.referent));
         next != nullptr && next->from == to_uintptr(raw_pointer.referent);
         next = next != referents_[1].begin() ? next - 1 : nullptr) {
      if (next->bytes == raw_pointer.referent_bytes) match = next;
    }
    return match;
  }

  // What lies within an earlier anchor is dropped, so the last that starts before an address
  // reaches the furthest. A range counts before an object in it, which may yet move into that
  // range.
  void sort() {
    for (growable<referent>& all : referents_) {
      if (all.size() < 2) continue;
      std::qsort(all.begin(), all.size(), sizeof(referent), [](const void* a, const void* b) {
        const referent& left = *static_cast<const referent*>(a);
        const referent& right = *static_cast<const referent*>(b);
        if (left.from != right.from) return left.from < right.from ? -1 : 1;
        if (left.bytes != right.bytes) return left.bytes > right.bytes ? -1 : 1;
        return int{right.is_range} - int{left.is_range};
      });
    }
    std::size_t kept = 0;
    for (const referent next : referents_[0]) {
      const referent* const last = kept > 0 ? &referents_[0][kept - 1] : nullptr;
      if (last == nullptr || next.from + next.bytes > last->from + last->bytes) {
        referents_[0][kept++] = next;
      } else if (next.is_range && next.bytes > 0 && next.to - next.from != last->to - last->from) {
        moved_out_.push_back(next);
      }
    }
    referents_[0].shorten(kept);
  }

  std::mutex mutex_;
  growable<referent> referents_[2];
  growable<referent> moved_out_;  // of the object around them, as a short string's letters are
  growable<pointer> pointers_;
  address_set moving_;
  bool is_sorted_ = false;
};

inline stored_raw_pointer stored_pointer_from(const stored_raw_pointer& raw_pointer) {
  return raw_pointer;
}
inline stored_raw_pointer stored_pointer_from(const volatile void* pointer) {
  return {const_cast<const void*>(pointer), 0, 0};
}

}  // namespace ferry::detail
