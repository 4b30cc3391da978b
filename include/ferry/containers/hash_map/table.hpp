// A hash map's table, which many items search and fill at once. It uses open addressing, with a
// word in each slot that says whether its key can be read.
#pragma once

#include <ferry/containers/hash_map/dropped_keys.hpp>
#include <ferry/containers/hash_map/keys.hpp>
#include <ferry/core/backend/sort_items.hpp>
#include <ferry/core/host/thread_state.hpp>
#include <ferry/memory/forms/view.hpp>
#include <new>

namespace ferry::detail {

inline constexpr const char* const map_is_full =
    "a hash map is full, and has dropped keys. Its wanted() says how many to reserve";

template <class Key, class Value>
struct hash_slot {
  using key_type = Key;
  using mapped_type = Value;

  unsigned state;  // empty, being written, or else some bits of the key's hash
  Key first;
  Value second;
};

// The capacity is dealt out among several counters, each in a cache line of its own, so that
// threads seldom want the same one.
struct map_counters {
  static constexpr unsigned count = 32;
  static constexpr index_t spacing = 8;
  static constexpr index_t capacity = count * spacing;  // offset of the capacity
  static constexpr index_t dropped = capacity + spacing;
  static constexpr index_t size = dropped + dropped_keys::size;

  FERRY_FN static constexpr index_t quota(index_t room, unsigned counter) {
    return room / count + (counter < room % count ? 1 : 0);
  }

  // Counts the keys. A counter may have run past its quota, and is then capped.
  template <class Numbers>
  FERRY_FN static index_t keys_in(const Numbers& numbers) {
    index_t keys = 0;
    for (unsigned c = 0; c < count; ++c)
      keys += at_most(numbers[c * spacing], quota(numbers[capacity], c));
    return keys;
  }
};

// After the slots come two more: one whose value stands in for those of dropped keys, and one that
// never changes.
inline constexpr index_t spare_slots = 2;

// Returns a power of two, of which at most two thirds are ever used, plus the spare slots.
inline index_t slots_for(index_t capacity) {
  if (capacity < 0) throw shape_mismatch(join({"a hash map cannot have the capacity ", capacity}));
  if (capacity > index_t{1} << 56) throw out_of_memory("a hash map exceeds the address space");
  index_t slots = 2;
  while (2 * slots < 3 * capacity) slots *= 2;
  return slots + spare_slots;
}

// On the host, threads that wrote to one spare value would be in a data race.
template <class Value>
Value* spare_of_this_thread() {
  alignas(Value) static thread_local unsigned char bytes[sizeof(Value)];
  return reinterpret_cast<Value*>(bytes);
}

// Slots and Numbers are views.
template <class Slots, class Numbers>
class hash_table {
  using slot = typename Slots::element_type;
  using key_type = typename slot::key_type;
  static constexpr unsigned empty = 0;
  static constexpr unsigned being_written = 1;

 public:
  using access = typename rule_of<Slots>::access;

  FERRY_FN hash_table(const Slots& slots, const Numbers& numbers)
      : slots_(rule_of<Slots>::begin(slots)),
        mask_(slots.size() - spare_slots - 1),
        numbers_(numbers) {
    // The checked back end watches only the values, but must know that the table is in use.
    if constexpr (access::checks) {
      if (slots_ != nullptr) (void)slots[slots.size() - 1];
    }
  }

  // Returns null for an absent key. A key that another item is inserting may or may not be found.
  FERRY_FN slot* find(const key_type& key) const {
    if (slots_ == nullptr) return nullptr;
    const std::uint64_t hash = by_fields::hash(key);
    for (index_t i = start_of(hash);; i = (i + 1) & mask_) {
      const unsigned state = state_of(slots_[i]);
      if (state == empty) return nullptr;
      if (state == tag_of(hash) && holds(slots_[i], key)) return slots_ + i;
    }
  }

  struct outcome {
    slot* place;  // null if the key is dropped
    bool is_new;
  };

  // An item waits for one that is writing a slot. Where the two run in lock step, the writer must
  // not leave the loop to do that, so it goes round once more and reads the state as any other.
  FERRY_FN outcome insert(const key_type& key, const typename slot::mapped_type& value) const {
    static_assert(!std::is_const_v<slot>,
                  "ferry: this hash map is read-only. Pass it without const.");
    if (slots_ == nullptr) return note_overflow(map_is_full), outcome{nullptr, false};
    if constexpr (access::checks) observe_atomic(&slots_->state, false);
    const std::uint64_t hash = by_fields::hash(key);
    bool is_new = false;
    bool is_dropped = false;
    for (index_t i = start_of(hash);;) {
      slot& here = slots_[i];
      const unsigned state = state_of(here);
      if (state == being_written) continue;
      if (is_new) return {&here, true};
      if (state == empty) {
        if (is_dropped) break;
        if (relaxed_compare_swap(&here.state, empty, being_written) != empty) continue;
        is_new = claim_capacity(hash);
        is_dropped = !is_new;
        if (is_new) {
          ::new (static_cast<void*>(&here.first)) key_type(key);
          ::new (static_cast<void*>(&here.second)) typename slot::mapped_type(value);
        }
        releasing_store(&here.state, is_new ? tag_of(hash) : empty);
      } else if (state == tag_of(hash) && holds(here, key)) {
        return {&here, false};
      } else {
        i = (i + 1) & mask_;
      }
    }
    dropped_keys::note(numbers_, map_counters::dropped, hash);
    return note_overflow(map_is_full), outcome{nullptr, false};
  }

  FERRY_FN static auto& value_in(slot& place) { return access::element(&place.second, 0); }

  FERRY_FN auto& spare_value() const {
    if (slots_ != nullptr) {
      auto* spare = &slots_[mask_ + 1].second;
      if constexpr (!access::checks) {
        FERRY_DETAIL_ON_HOST(spare = spare_of_this_thread<typename slot::mapped_type>();)
      }
      return *spare;
    }
    return element_after_fault<typename slot::mapped_type>(
        "a hash map has no table. Make it with ferry::make_hash_map", nullptr, nullptr, true);
  }

 private:
  FERRY_FN index_t start_of(std::uint64_t hash) const {
    return static_cast<index_t>(hash >> 32 | hash << 32) & mask_;
  }
  FERRY_FN static unsigned tag_of(std::uint64_t hash) {
    return static_cast<unsigned>(hash >> 8) | 2U;
  }

  FERRY_FN static unsigned state_of(slot& place) {
    if constexpr (std::is_const_v<slot>) {
      return place.state;
    } else {
      return relaxed_load(&place.state);
    }
  }

  // Only a slot whose tag agrees has its key read, so no other probe pays for ordering.
  FERRY_FN static bool holds(slot& place, const key_type& key) {
    if constexpr (!std::is_const_v<slot>) (void)acquiring_load(&place.state);
    return by_fields::matches(place.first, key);
  }

  // A CPU thread stays with a counter until that runs out, or another thread is seen to use it.
  FERRY_FN bool claim_capacity(std::uint64_t hash) const {
    auto by_hash = static_cast<unsigned>(hash >> 20);
    unsigned* next = &by_hash;
    if constexpr (access::host_memory) {
      FERRY_DETAIL_ON_HOST(next = &this_thread().counter;)
    }
    const index_t room = numbers_[map_counters::capacity];
    for (unsigned tried = 0; tried < map_counters::count; ++tried, ++*next) {
      const unsigned counter = *next % map_counters::count;
      const index_t quota = map_counters::quota(room, counter);
      index_t* const taken = &numbers_[counter * map_counters::spacing];
      const index_t before = relaxed_load(taken);
      if (before >= quota) continue;
      const index_t ticket = atomic_update<atomic_op::add>(taken, index_t{1});
      if (ticket >= quota) continue;
      if (ticket != before) *next += 13;
      return true;
    }
    return false;
  }

  slot* slots_;
  index_t mask_;
  Numbers numbers_;
};

}  // namespace ferry::detail
