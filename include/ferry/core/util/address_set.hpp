// The binary search among sorted intervals of memory, and a set of addresses that is built on it.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <ferry/core/host/growable.hpp>
#include <ferry/core/types/index.hpp>
#include <utility>

namespace ferry::detail {

// The last entry whose `Start` is at or before `address`, or null. The list is sorted by `Start`.
template <auto Start, class T>
const T* last_at_or_before(const growable<T>& list, std::uintptr_t address) {
  std::size_t low = 0;
  for (std::size_t high = list.size(); low < high;) {
    const std::size_t middle = (low + high) / 2;
    const auto start = std::bit_cast<std::uintptr_t>(list[middle].*Start);
    start <= address ? low = middle + 1 : high = middle;
  }
  return low > 0 ? &list[low - 1] : nullptr;
}

// A union of intervals of memory. All must be added before the first call of `meets`.
class address_set {
 public:
  void add(const void* first, std::size_t bytes) {
    if (bytes == 0) return;
    const interval added{to_uintptr(first), to_uintptr(first) + bytes};
    if (!intervals_.empty() && intervals_.back().end == added.first) {
      intervals_.back().end = added.end;  // packed rows follow each other, and so make one interval
    } else {
      intervals_.push_back(added);
    }
    if (added.first < hull_.first) hull_.first = added.first;
    if (added.end > hull_.end) hull_.end = added.end;
  }

  // Whether any of those bytes is in the set.
  bool meets(const void* address, std::size_t bytes) {
    const interval asked{to_uintptr(address), to_uintptr(address) + bytes};
    if (bytes == 0 || asked.end <= hull_.first || hull_.end <= asked.first) return false;
    if (!std::exchange(merged_, true)) merge();
    const interval* const last = last_at_or_before<&interval::first>(intervals_, asked.end - 1);
    return last != nullptr && asked.first < last->end;
  }

  std::size_t size() const { return intervals_.size(); }

 private:
  struct interval {
    std::uintptr_t first;
    std::uintptr_t end;
  };

  // Sorts the intervals, and joins those that overlap or touch.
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
  interval hull_{UINTPTR_MAX, 0};  // the smallest interval that holds all the others
  bool merged_ = false;
};

}  // namespace ferry::detail
