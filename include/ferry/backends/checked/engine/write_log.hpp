// Finds what each item wrote, and the writes that race.
//
// A view hands out real references, so a write cannot be seen when it happens. The write_log notes
// an element's bytes when an item reaches it, and compares them when the item ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ferry/backends/checked/engine/fault.hpp>
#include <ferry/backends/checked/engine/fence_order.hpp>
#include <ferry/backends/checked/engine/footprint.hpp>

namespace ferry::detail::checked {

// For each byte of an object, the size of the number that it is part of, as far as that is known,
// or 0 if it may be padding.
class value_mask final : part_visitor {
 public:
  [[gnu::noinline]] void find(const void* object, const type_descriptor& type) {
    object_ = to_uintptr(object);
    flags_.clear();
    flags_.extend(type.size);
    part({}, object, type);
  }

  byte operator[](std::size_t offset) const { return flags_[offset]; }

 private:
  void part(step /*taken*/, const void* object, const type_descriptor& type) override {
    if (type.dense && type.grain != 0) {
      std::memset(&flags_[to_uintptr(object) - object_], type.grain, type.size);
    } else if (type.open != nullptr) {
      grain_ = type.grain != 0 ? type.grain : 1;
      type.open(object, *this);
    }
  }
  void value_byte(const void* address) override { flags_[to_uintptr(address) - object_] = grain_; }

  std::uintptr_t object_ = 0;
  byte grain_ = 1;
  growable<byte> flags_;
};

class write_log {
 public:
  // One item reached a number that another writes. It may only have taken the address, so this is
  // no fault in itself, but it explains a result that depends on the order.
  struct read_hazard {
    const void* address = nullptr;
    std::uint32_t reader = 0;
    std::uint32_t writer = 0;
  };

  bool finds_races = true;
  bool finds_hazards = false;
  bool saw_unset = false;          // an item reached unset bytes and left them so
  bool items_may_overlap = false;  // with `finds_hazards`: an item reached what another writes
  read_hazard first_hazard;
  fault found;
  fence_order fences;

  void start_unit(index_t unit, index_t group_size) {
    group_size_ = static_cast<std::uint32_t>(group_size);
    first_in_group_ = static_cast<std::uint32_t>(unit * group_size + 1);
    writer_ = first_in_group_;
    phase_ = barrier_phase_ = 0;
    held_ = 0;
    fences.start_unit(static_cast<std::size_t>(unit));
    drop_entries();
  }

  // A negative rank stands for a group's code outside for_each_item.
  void start_item(index_t rank) {
    writer_ = rank < 0 ? 0 : first_in_group_ + static_cast<std::uint32_t>(rank);
    fences.start_item(rank < 0);
  }

  // The running item, where a group's own code counts as its first.
  std::uint32_t reader() const { return writer_ != 0 ? writer_ : first_in_group_; }

  // In a forward run: true for an earlier item's ordinary write that nothing orders before this
  // one.
  bool may_be_unseen(const footprint& place, mark last) const {
    return (last.state & mark::atomic) == 0 && last.writer < reader() && is_unordered(place, last);
  }

  // Saves an element's bytes. Returns true if the log is so long that it should be settled early.
  bool note(footprint& place, byte* address, std::size_t bytes, const type_descriptor& type) {
    if (bytes > sizeof(std::uint64_t)) return note_large(place, address, bytes, type);
    entry& next = new_entry();
    next = {address, bytes, &type, &place, load(address, bytes)};
    return count_ > most_entries;
  }

  // Records the writes to the noted elements. This and the next three return false after a fault.
  bool settle() {
    for (std::size_t i = 0; i < count_; ++i) {
      entry& e = entries_[i];
      if (finds_hazards) look_for_hazard(e);
      const bool small = e.bytes <= sizeof(std::uint64_t);
      if (small ? load(e.address, e.bytes) == e.saved
                : std::memcmp(e.address, &large_[e.saved], e.bytes) == 0) {
        if (!e.place->block.unset.empty()) look_at_read(e);
        continue;
      }
      byte* const saved = small ? reinterpret_cast<byte*>(&e.saved) : &large_[e.saved];
      if (!record_writes(e, saved)) return false;
      if (i < held_) std::memcpy(saved, e.address, e.bytes);
    }
    drop_entries();
    return true;
  }

  // What the group's own code has reached stays noted, since its items may capture the references.
  bool pass_barrier() {
    held_ = std::min(count_, most_held);
    barrier_phase_ = phase_ += mark::phase_step;
    fences.pass_barrier();
    return settle();
  }

  // The first entries stay noted, since the item may go on using those references.
  FERRY_DETAIL_RARE bool pass_fence() {
    const std::size_t held_by_group = std::exchange(held_, std::min(count_, most_held));
    const bool clean = settle();
    held_ = held_by_group;
    fences.pass_fence(phase_ += mark::phase_step);
    return clean;
  }

  bool note_atomic(footprint& place, const void* address, std::size_t bytes) {
    const std::size_t offset = place.block.offset_of(address);
    for (std::size_t at = offset; at < offset + bytes; ++at) {
      mark& last = place.mark_at(at);
      const bool plain = (last.state & mark::atomic) == 0;
      if (writer_ == 0 || (plain && finds_races && is_unordered(place, last))) {
        return refuse(place, at, last);
      }
      last = {writer_, phase_ | mark::atomic | (last.state & mark::maybe_padding)};
    }
    return true;
  }

 private:
  struct entry {
    byte* address;
    std::size_t bytes;
    const type_descriptor* type;
    footprint* place;
    std::uint64_t saved;  // the bytes themselves if they fit, else where they are in `large_`
  };

  static constexpr std::size_t most_entries = std::size_t{1} << 18;
  static constexpr std::size_t most_large_bytes = std::size_t{128} << 20;
  static constexpr std::size_t most_held = 32;

  template <std::size_t Bytes>
  static std::uint64_t load(const byte* address) {
    std::uint64_t value = 0;
    std::memcpy(&value, address, Bytes);
    return value;
  }

  // The usual sizes are constants, so that they take one instruction.
  static std::uint64_t load(const byte* address, std::size_t bytes) {
    if (bytes == 4) return load<4>(address);
    if (bytes == 8) return load<8>(address);
    if (bytes == 1) return load<1>(address);
    if (bytes == 2) return load<2>(address);
    std::uint64_t value = 0;
    std::memcpy(&value, address, bytes);
    return value;
  }

  entry& new_entry() {
    if (count_ == entries_.size()) [[unlikely]] {
      grow();
    }
    return entries_[count_++];
  }

  [[gnu::noinline]] void grow() { entries_.extend(entries_.size() + 16); }

  [[gnu::noinline]] bool note_large(footprint& place, byte* address, std::size_t bytes,
                                    const type_descriptor& type) {
    // A loop may ask for one element, or for end(), again and again.
    for (std::size_t i = count_; i > 0 && i + 8 > count_; --i) {
      if (entries_[i - 1].address == address && entries_[i - 1].bytes == bytes) return false;
    }
    const std::size_t at = large_.size();
    std::memcpy(large_.extend(bytes), address, bytes);
    new_entry() = {address, bytes, &type, &place, at};
    return count_ > most_entries || large_.size() > most_large_bytes;
  }

  void drop_entries() {
    for (std::size_t i = held_; !large_.empty() && i < count_; ++i) {
      if (entries_[i].bytes <= sizeof(std::uint64_t)) continue;
      large_.shorten(entries_[i].saved);
      break;
    }
    count_ = held_;
  }

  // True if no barrier or fence orders the write `last` and the running item. Local memory is per
  // group.
  bool is_unordered(const footprint& place, mark last) const {
    if (last.writer == 0 || last.writer == writer_) return false;
    if (fences.has_acquired() && fences.is_published((last.writer - 1) / group_size_, last.phase()))
      return false;
    return last.writer - first_in_group_ < group_size_ ? is_since_barrier(last) : !place.local;
  }

  bool is_since_barrier(mark last) const {
    return last.phase() >= barrier_phase_ && last.phase() <= phase_;
  }

  [[gnu::noinline]] void look_at_read(const entry& e) {
    const footprint& place = *e.place;
    const std::size_t offset = place.block.offset_of(e.address);
    saw_unset |= place.block.unset[offset] != 0 && *e.address == place.poison_at(offset);
  }

  FERRY_DETAIL_RARE void look_for_hazard(const entry& e) {
    const std::size_t offset = e.place->block.offset_of(e.address);
    const bool is_number = e.bytes == e.type->size && e.type->scalar && writer_ != 0;
    for (std::size_t at = offset; at < offset + e.bytes && first_hazard.address == nullptr; ++at) {
      const mark last = e.place->mark_of(at);
      if (!is_unordered(*e.place, last)) continue;
      items_may_overlap = true;
      if (!is_number) return;
      first_hazard = {e.address, writer_, last.writer};
    }
    items_may_overlap |= first_hazard.address != nullptr;
  }

  // Marks outlast a run. So two items that write the same value are found too, although only the
  // first changes it: in reverse order the other is the first.
  bool record_writes(const entry& e, const byte* saved) {
    footprint& place = *e.place;
    const std::size_t offset = place.block.offset_of(e.address);
    const bool uniform = e.type->dense && e.type->grain != 0;
    std::size_t element_end = 0;
    for (std::size_t i = 0; i < e.bytes;) {
      if (e.address[i] == saved[i]) {
        i = e.bytes - i > 64 ? next_difference(e.address, saved, i, e.bytes) : i + 1;
        continue;
      }
      std::size_t grain = e.type->grain;
      std::size_t within = i;
      if (!uniform) {
        within = i % e.type->size;
        if (i >= element_end) {
          mask_.find(e.address + i - within, *e.type);
          element_end = i - within + e.type->size;
        }
        grain = mask_[within];
      }
      const std::uint32_t maybe_padding = grain == 0 ? mark::maybe_padding : 0;
      // A number is stored whole, although only some of its bytes may change. Elements that were
      // reached through data() may validly be written as single bytes.
      if (grain == 0 || e.bytes != e.type->size) grain = 1;
      i -= within & (grain - 1);
      for (const std::size_t end = i + grain; i < end; ++i) {
        mark& last = place.mark_at(offset + i);
        const bool own_atomic = last.writer == writer_ && is_since_barrier(last);
        if (own_atomic && (last.state & mark::atomic) != 0) continue;
        if (writer_ == 0 || (finds_races && is_unordered(place, last))) {
          return refuse(place, offset + i, last);
        }
        last = {writer_, phase_ | (last.state & mark::maybe_padding) | maybe_padding};
      }
    }
    return true;
  }

  FERRY_DETAIL_RARE bool refuse(const footprint& place, std::size_t offset, mark last) {
    found = {};
    found.what = writer_ == 0 ? fault::kind::outside_write : fault::kind::race;
    found.address = place.block.data + offset;
    found.other = last.writer;
    return false;
  }

  growable<entry> entries_;
  std::size_t count_ = 0;
  std::size_t held_ = 0;  // how many leading entries last as long as the group
  growable<byte> large_;
  value_mask mask_;
  std::uint32_t writer_ = 0;
  std::uint32_t first_in_group_ = 0;
  std::uint32_t group_size_ = 1;
  std::uint32_t phase_ = 0;
  std::uint32_t barrier_phase_ = 0;
};

}  // namespace ferry::detail::checked
