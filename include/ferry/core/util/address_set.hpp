// Tells whether some bytes lie in any of many intervals of memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <ferry/core/host/growable.hpp>
#include <ferry/core/types/index.hpp>
#include <utility>

namespace ferry::detail {

// All intervals are added before the first question.
class address_set {
 public:
  void add(const void* first, std::size_t bytes) {
    if (bytes == 0) return;
    const interval added{to_uintptr(first), to_uintptr(first) + bytes};
    if (!intervals_.empty() && intervals_.back().end == added.first) {
      intervals_.back().end = added.end;  // as packed rows do
    } else {
      intervals_.push_back(added);
    }
    if (added.first < hull_.first) hull_.first = added.first;
    if (added.end > hull_.end) hull_.end = added.end;
  }

  bool meets(const void* address, std::size_t bytes) {
    const interval asked{to_uintptr(address), to_uintptr(address) + bytes};
    if (bytes == 0 || asked.end <= hull_.first || hull_.end <= asked.first) return false;
    if (!std::exchange(merged_, true)) merge();
    const auto compare = [](const void* key, const void* each) {
      const auto& a = *static_cast<const interval*>(key);
      const auto& b = *static_cast<const interval*>(each);
      return a.end <= b.first ? -1 : b.end <= a.first ? 1 : 0;
    };
    return std::bsearch(&asked, intervals_.begin(), intervals_.size(), sizeof(interval), compare) !=
           nullptr;
  }

  std::size_t size() const { return intervals_.size(); }

 private:
  struct interval {
    std::uintptr_t first;
    std::uintptr_t end;
  };

  // Into disjoint intervals, in order.
  void merge() {
    sort_by_address<&interval::first>(intervals_);
    interval* last = intervals_.begin();
    for (const interval next : intervals_) {
      if (next.first > last->end) *++last = next;
      if (next.end > last->end) last->end = next.end;
    }
    intervals_.shorten(static_cast<std::size_t>(last + 1 - intervals_.begin()));
  }

  growable<interval> intervals_;
  interval hull_{UINTPTR_MAX, 0};
  bool merged_ = false;
};

}  // namespace ferry::detail
