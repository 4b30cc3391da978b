// The search for overlaps. Two owners never overlap, so it first collects the ranges that own
// nothing, and then examines only the regions that meet those.
#pragma once

#include <ferry/memory/adapt/overlaps.hpp>

namespace ferry::detail {

class overlap_search {
 public:
  overlap_search(any_value x, const destination& target, host_copies& copies)
      : value_(x), target_(target), copies_(copies) {}

  void run(growable<overlap>& nested, growable<overlap>& flat, bool joins_owners) {
    bool may_meet_owners = joins_owners;
    bool any_copied = false;
    walk([&](const region& r) {
      if (r.is_range && r.held != holding::owned && r.count > 0 && r.list == nullptr) {
        const block* const owner = r.handle != nullptr ? r.handle->owner->get() : nullptr;
        borrowed_[r.element->refers ? 0 : 1].add(r.data, r.bytes());
        may_meet_owners |= !r.on_device && (owner == nullptr || owner->is_borrowed());
        any_copied |= !stays(r);
      }
      if (r.is_raw_pointer && joins_owners && r.data != nullptr) {
        for (address_set& each : borrowed_) each.add(static_cast<const char*>(r.data) - 1, 2);
      }
      return (r.element->facts & (fact::aliasing | (joins_owners ? fact::has_raw_pointer : 0U))) !=
             0;
    });
    if (!may_meet_owners && !any_copied) return;
    growable<piece> pieces[2];
    for_each_piece(may_meet_owners, [&](const region& r, std::size_t number) {
      const auto* const first = static_cast<const std::byte*>(r.data);
      const block* const stays_in = owners_.push_back(stays(r) ? *r.handle->owner : nullptr).get();
      pieces[r.element->refers ? 0 : 1].push_back({first, first + r.bytes(), r.element, stays_in,
                                                   number, r.is_range, r.read_only,
                                                   r.held == holding::owned});
    });
    add_groups(pieces[0], may_meet_owners, nested);
    add_groups(pieces[1], may_meet_owners, flat);
  }

 private:
  struct piece {
    const std::byte* first;
    const std::byte* end;
    const type_descriptor* type;
    const block* stays_in;  // null if the piece is copied
    std::size_t number;
    bool is_range;
    bool read_only;
    bool owned;  // owned by a container, and not joined to a neighbour
  };

  // Adds one overlap for each run of pieces that overlap or are joined.
  void add_groups(growable<piece>& pieces, bool with_owners, growable<overlap>& all) {
    if (pieces.size() < 2) return;
    sort_by_address<&piece::first>(pieces);
    for (piece *first = pieces.begin(), *last = first; first != pieces.end(); first = last) {
      const piece* furthest = last++;
      for (; last != pieces.end() &&
             (to_uintptr(last->first) < to_uintptr(furthest->end) || are_joined(*furthest, *last));
           ++last) {
        if (last->first == furthest->end) last->owned = false;
        if (to_uintptr(last->end) > to_uintptr(furthest->end)) furthest = last;
      }
      if (last - first > 1) add_group({first, last}, furthest->end, with_owners, all);
    }
  }

  // Neighbours stay together if a raw pointer may be the end of one or the start of the other.
  bool are_joined(const piece& a, const piece& b) {
    return a.end == b.first && a.is_range && b.is_range && a.stays_in == nullptr &&
           b.stays_in == nullptr && (!a.type->refers || a.type == b.type) && is_pointed_to(a.end);
  }

  // The raw pointers are collected only if there are such neighbours, as they may be millions.
  bool is_pointed_to(const void* address) {
    if (!std::exchange(knows_raw_pointers_, true)) {
      walk([&](const region& r) {
        if (r.is_raw_pointer) raw_pointers_.add(r.data, 1);
        return (r.element->facts & fact::has_raw_pointer) != 0;
      });
    }
    return raw_pointers_.meets(address, 1);
  }

  bool stays(const region& r) const {
    return r.handle != nullptr && target_.shares(r.handle->backend_type, r.handle->backend);
  }

  template <class F>
  void walk(const F& f) {
    for_each_region(value_, copies_, [&](const region& r) { return f(r) && !stays(r); });
  }

  // Calls f(region, its number) for each region that meets borrowed memory. Plain and nested
  // regions are matched only with borrowed ranges of their own kind.
  template <class F>
  void for_each_piece(bool with_owners, const F& f) {
    std::size_t number = 0;
    walk([&](const region& r) {
      const bool refers = r.element->refers;
      if (r.list == nullptr && borrowed_[refers ? 0 : 1].meets(r.data, r.bytes())) f(r, number++);
      // Elements whose only addresses are raw pointers matter only if a span points into a field.
      constexpr unsigned leads_on = fact::owning | fact::aliasing | fact::custom | fact::sharing;
      if (r.is_range && r.list == nullptr && (r.element->facts & leads_on) == 0 &&
          !borrowed_[1].meets(r.data, r.bytes()))
        return false;
      return with_owners || (r.element->facts & fact::aliasing) != 0;
    });
  }

  void add_group(std::span<const piece> group, const std::byte* end, bool with_owners,
                 growable<overlap>& all) {
    overlap whole{group[0].first, static_cast<std::size_t>(end - group[0].first), 1, nullptr};
    const piece* lead = nullptr;  // the first range that borrows
    for (const piece& each : group) {
      if (lead == nullptr && !each.owned) lead = &each;
    }
    if (lead == nullptr) return;
    const bool refers = lead->type->refers;
    std::size_t copied = 0;
    const piece* staying = nullptr;
    const piece* obstacle = nullptr;
    bool writable = false;
    for (const piece& each : group) {
      // An object that holds the elements, or a field within one of them, is no obstacle.
      if (refers && !each.is_range && each.type != lead->type) continue;
      writable |= !each.read_only;
      const auto offset =
          static_cast<std::size_t>(each.first - lead->first + (lead->first - whole.first));
      const bool fits =
          !refers || (each.type->size == lead->type->size && offset % lead->type->size == 0);
      if (!each.is_range || !fits) obstacle = &each;
      if (each.stays_in != nullptr &&
          (staying == nullptr || each.stays_in->holds(whole.first, whole.bytes)))
        staying = &each;
      copied += each.stays_in == nullptr ? 1 : 0;
      if (each.type->alignment > whole.alignment) whole.alignment = each.type->alignment;
    }
    if (obstacle == nullptr && staying != nullptr && copied > 0) {
      whole.stays_in = owners_[staying->number];
      if (!whole.stays_in->holds(whole.first, whole.bytes))
        obstacle = &group[&group[0] == lead ? 1 : 0];
    }
    if (obstacle != nullptr && writable) refuse(*lead, *obstacle, with_owners);
    if (obstacle == nullptr && copied > 0) all.push_back(std::move(whole));
  }

  [[noreturn]] FERRY_DETAIL_RARE void refuse(const piece& a, const piece& b, bool with_owners) {
    std::string names[2];
    for_each_piece(with_owners, [&](const region& r, std::size_t number) {
      if (number == a.number || number == b.number)
        names[number == a.number ? 0 : 1] = text_of(r.path);
    });
    throw error(
        join({names[0], " points into ", names[1].empty() ? "the object itself" : names[1].c_str(),
              ", and the two cannot share memory on a back end. Keep those elements in one "
              "vector, or leave a field out with ferry::select"}));
  }

  any_value value_;
  const destination& target_;
  host_copies& copies_;
  address_set borrowed_[2];  // the memory of nested and of flat ranges that own nothing
  address_set raw_pointers_;
  bool knows_raw_pointers_ = false;
  growable<std::shared_ptr<block>> owners_;  // of each piece's `stays_in`, by its number
};

FERRY_DETAIL_COMPILED void overlap_table::fill(any_value x, const destination& target,
                                               host_copies& copies, bool joins_owners) {
  overlap_search(x, target, copies).run(found_[0], found_[1], joins_owners);
}

}  // namespace ferry::detail
