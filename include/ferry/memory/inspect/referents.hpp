// The ranges and objects that raw pointers may point into, and the search among them.
#pragma once

#include <cstdint>
#include <ferry/core/util/address_set.hpp>
#include <ferry/core/util/shared_list.hpp>
#include <ferry/core/util/sort_by_number.hpp>
#include <ferry/memory/inspect/element_kind.hpp>

namespace ferry::detail {

// A range or an object, and the place of its copy.
struct referent {
  std::uintptr_t from;
  std::size_t bytes : 63;
  std::size_t is_range : 1;
  std::uintptr_t to;
  const element_kind* kind;  // null if it is not known

  std::uintptr_t end() const { return from + static_cast<std::size_t>(bytes); }
};

// Addresses that can mean only one referent, so that a pointer to one moves by `shift`.
struct address_window {
  std::uintptr_t first = 0;
  std::size_t bytes = 0;
  std::uintptr_t shift = 0;

  bool holds(std::uintptr_t address) const { return address - first < bytes; }
};

// Empties `added` into one list, by address. A range comes before an object in it, which may yet
// move into that range.
inline growable<referent> sorted_referents(shared_list<referent>& added) {
  const growable<growable<referent>> chunks = added.take();
  growable<referent> all;
  std::size_t count = 0;
  for (const growable<referent>& chunk : chunks) count += chunk.size();
  all.reserve(count);
  for (const growable<referent>& chunk : chunks) {
    for (const referent& next : chunk) all.push_back(next);
  }
  sort_by_number<&referent::from>(all.begin(), all.size(), [](const void* a, const void* b) {
    const referent& left = *static_cast<const referent*>(a);
    const referent& right = *static_cast<const referent*>(b);
    if (left.bytes != right.bytes) return left.bytes > right.bytes ? -1 : 1;
    return static_cast<int>(right.is_range) - static_cast<int>(left.is_range);
  });
  return all;
}

class referent_index {
 public:
  // Drops the referents inside another, so that a search needs only the last start before an
  // address.
  void fill(shared_list<referent>& added) {
    all_ = sorted_referents(added);
    std::size_t kept = 0;
    for (const referent next : all_) {
      const referent* const last = kept > 0 ? &all_[kept - 1] : nullptr;
      if (last == nullptr || next.end() > last->end()) {
        all_[kept++] = next;
      } else if (next.is_range && next.bytes > 0 && next.to - next.from != last->to - last->from) {
        moved_out_.push_back(next);
      }
    }
    all_.shorten(kept);
  }

  // The referent that holds an address, else one that ends there, else null.
  const referent* around(std::uintptr_t address) const {
    for (const growable<referent>* list : {&moved_out_, &all_}) {
      const referent* const found = last_at_or_before<&referent::from>(*list, address);
      if (found != nullptr && address <= found->end()) return found;
    }
    return nullptr;
  }

  // If `found` starts at the address, returns the referent that ends there. Otherwise null.
  const referent* ending_before(const referent& found, std::uintptr_t address) const {
    const std::size_t position = (to_uintptr(&found) - to_uintptr(all_.begin())) / sizeof(found);
    if (address != found.from || position == 0 || position >= all_.size()) return nullptr;
    return all_[position - 1].end() == address ? &all_[position - 1] : nullptr;
  }

  // A window that holds the address, unless that is outside all referents or on an edge.
  address_window window_at(std::uintptr_t address) const {
    const address_window window = window_of(last_at_or_before<&referent::from>(all_, address));
    if (moved_out_.empty() || !window.holds(address)) return window;
    return is_moved_out(address) ? address_window{} : address_window{address, 1, window.shift};
  }

 private:
  bool is_moved_out(std::uintptr_t address) const {
    const referent* const inner = last_at_or_before<&referent::from>(moved_out_, address);
    return inner != nullptr && address <= inner->end();
  }

  address_window window_of(const referent* found) const {
    if (found == nullptr) return {};
    const bool shares_start = found != all_.begin() && found[-1].end() == found->from;
    const bool is_overlapped = found + 1 != all_.end() && found[1].from < found->end();
    const std::uintptr_t first = found->from + (shares_start ? 1 : 0);
    const std::uintptr_t end = is_overlapped ? found[1].from : found->end();
    return {first, end > first ? end - first : 0, found->to - found->from};
  }

  growable<referent> all_;
  growable<referent> moved_out_;  // inner ranges copied elsewhere, like a short string's letters
};

}  // namespace ferry::detail
