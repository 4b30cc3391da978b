// Translates raw pointers from a source to its copy. A traversal records where the pointers are,
// and where each range and each FERRY_CLASS goes. `finish` then sets the copy's pointers.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstring>
#include <ferry/core/compiler/prefetch.hpp>
#include <ferry/core/host/growable.hpp>
#include <ferry/core/util/address_set.hpp>
#include <ferry/memory/inspect/addresses.hpp>
#include <ferry/memory/inspect/referents.hpp>
#include <ferry/memory/inspect/regions.hpp>
#include <ferry/memory/inspect/start_index.hpp>
#include <ferry/rules/kinds/classes.hpp>
#include <mutex>

namespace ferry::detail {

// Thrown if a pointer may be the end of one range or the start of another, whose copies lie apart.
class ambiguous_pointer : public error {
 public:
  using error::error;
};

// A search (rules/base/search.hpp) for the raw pointers in an object's own bytes.
struct own_pointer_check {
  static constexpr bool needs_no_path = true;
  template <class T>
  static constexpr bool enters = has_any<T, fact::has_raw_pointer> && !is_indirect<T>;

  template <class T, class... Path>
  static constexpr auto violations() {
    return std::conditional_t<is_raw_pointer<T>, type_list<T>, type_list<>>{};
  }
};

class relocation_table {
 public:
  using referent = detail::referent;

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
  void add_referent(const void* from, std::size_t bytes, const void* to, bool is_range,
                    bool same_layout = true, const element_kind* kind = nullptr) {
    if (from == nullptr) return;
    (same_layout ? added_ : added_with_other_layout_)
        .push_back({to_uintptr(from), bytes, is_range, to_uintptr(to), kind});
  }

  // Records a pointer to be written at `place`, which must be host memory that lasts until
  // `finish`.
  void add_pointer(void* place, stored_raw_pointer value, const void* pointee) {
    pointers_.push_back({place, value, pointee});
  }

  // Records objects that are copies of the source's bytes, and so still hold its pointers. Those
  // are translated where they are, with no record for each. `table` is null if there are none.
  template <class T>
  static void add_holders([[maybe_unused]] relocation_table* table, [[maybe_unused]] T* first,
                          [[maybe_unused]] index_t count) {
    if constexpr (violations_in<own_pointer_check, T>::size > 0) {
      if (count > 0) table->holders_.push_back({first, count, translate_each<T>});
    }
  }

  // Marks bytes of the copy that will still be moved, so that a pointer into them is refused.
  [[gnu::noinline]] FERRY_DETAIL_RARE void forbid(const void* first, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    moving_.add(first, bytes);
  }

  // Finds a pointer's referent for a message or a file, where `to` is a number and not an address.
  // `pointee` comes from `pointee_of`. It throws as `finish` does.
  const referent& numbered_referent(std::uintptr_t address, const void* pointee, any_value source,
                                    host_copies& copies) {
    sort();
    const referent* const found = meant_referent(address, pointee, source, copies, false);
    if (found == nullptr) refuse(source, copies, address, stays_behind);
    return *found;
  }

  // Writes all the pointers. If one has no referent it throws, with that pointer's name in
  // `source`.
  void finish(any_value source, host_copies& copies, const char* cause = stays_behind) {
    starts_.fill(added_);
    const translator blank{*this, source, copies, cause};
    translator serial = blank;
    for (const growable<pointer>& chunk : pointers_.take()) {
      for (const pointer& next : chunk) {
        const std::uintptr_t address = to_uintptr(next.value.referent) + next.value.offset;
        const std::uintptr_t translated =
            address + (next.value.referent_bytes > 0
                           ? serial.shift_to(stated_referent(next.value), address)
                           : serial.shift_of(address, next.pointee));
        if (moving_.meets(std::bit_cast<const void*>(translated), 1))
          refuse(source, copies, address, would_move);
        std::memcpy(next.place, &translated, sizeof(translated));
      }
    }
    translate_holders(blank);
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

  static constexpr std::size_t batch = 128;

  // A visitor for for_each_address that translates pointers in place. Each task has its own.
  struct translator {
    relocation_table& table;
    any_value source;
    host_copies& copies;
    const char* cause;
    address_window recent{};
    address_window earlier{};
    // Pointers outside both windows wait here, so that their cache misses overlap.
    struct waiting_pointer {
      void* place;
      const void* pointee;
    } waiting[batch] = {};
    std::size_t waiting_count = 0;
    int in_sum = 0;

    std::uintptr_t shift_to(const referent* found, std::uintptr_t address) const {
      if (found == nullptr) refuse(source, copies, address, cause);
      return found->to - found->from;
    }

    std::uintptr_t shift_of(std::uintptr_t address, const void* pointee) {
      if (recent.holds(address)) return recent.shift;
      if (earlier.holds(address)) return earlier.shift;
      const start_index& starts = table.starts_;
      const std::uintptr_t copy = starts.copy_in(starts.entry(starts.cell_at(address), address));
      return copy != 0 ? copy - address : look_up(address, pointee);
    }

    [[gnu::noinline]] std::uintptr_t look_up(std::uintptr_t address, const void* pointee) {
      table.sort();
      earlier = std::exchange(recent, table.referents_.window_at(address));
      if (recent.holds(address)) return recent.shift;
      return shift_to(table.meant_referent(address, pointee, source, copies, true), address);
    }

    void translate(void* place, const void* pointee) {
      const std::uintptr_t address = first_word(place) + shift_of(first_word(place), pointee);
      std::memcpy(place, &address, sizeof(address));
    }

    [[gnu::noinline]] void flush() {
      const start_index& starts = table.starts_;
      const std::size_t count = std::exchange(waiting_count, 0);
      const start_index::cell* cells[batch];
      const std::uintptr_t* entries[batch];
      for (std::size_t i = 0; i < count; ++i)
        prefetch(cells[i] = &starts.cell_at(first_word(waiting[i].place)));
      for (std::size_t i = 0; i < count; ++i)
        prefetch(entries[i] = starts.entry(*cells[i], first_word(waiting[i].place)));
      for (std::size_t i = 0; i < count; ++i) {
        const std::uintptr_t copy = start_index::copy_in(entries[i]);
        if (copy == 0) {
          translate(waiting[i].place, waiting[i].pointee);
        } else {
          std::memcpy(waiting[i].place, &copy, sizeof(copy));
        }
      }
    }

    template <class Pointer>
    void raw_pointer(const Pointer& held) {
      void* const place = const_cast<void*>(static_cast<const void*>(&held));
      const std::uintptr_t address = first_word(place);
      if (recent.holds(address) || earlier.holds(address)) return translate(place, nullptr);
      if (address == 0) return;
      waiting[waiting_count++] = {place, pointee_of<Pointer>};
      if (waiting_count == batch) flush();
    }
    void range(const auto& /*x*/, const auto& /*header*/) {}
    template <class Field>
    void counted(const auto& /*x*/) {}
    template <class Field>
    void skipped(const auto& /*x*/) {}
    void first_word_of(const auto& /*x*/) {}
  };

  struct holders {
    const void* first;
    index_t count;
    void (*translate)(translator&, const void* first, index_t count);
  };

  template <class T>
  static void translate_each(translator& visitor, const void* first, index_t count) {
    for (index_t i = 0; i < count; ++i) for_each_address(visitor, static_cast<const T*>(first)[i]);
  }

  // Threads take runs of records that have enough objects to be worth a task.
  void translate_holders(const translator& blank) {
    const growable<growable<holders>> chunks = holders_.take();
    growable<std::span<const holders>> tasks;
    for (const growable<holders>& chunk : chunks) {
      const holders* first = chunk.begin();
      index_t objects = 0;
      for (const holders* next = first; next != chunk.end();) {
        objects += next++->count;
        if (objects < 8192 && next != chunk.end()) continue;
        tasks.push_back({std::exchange(first, next), next});
        objects = 0;
      }
    }
    parallel_tasks(static_cast<index_t>(tasks.size()), [&](index_t i) {
      translator own = blank;
      const std::span<const holders> all = tasks[static_cast<std::size_t>(i)];
      for (std::size_t k = 0; k < all.size(); ++k) {
        if (k + 16 < all.size()) prefetch(all[k + 16].first);
        all[k].translate(own, all[k].first, all[k].count);
      }
      own.flush();
    });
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
                                 host_copies& copies, bool goes_to_addresses) const {
    const referent* const found = referents_.around(address);
    if (found == nullptr) return nullptr;
    if (found->bytes > 0 && address == found->end()) {
      const bool is_end =
          may_end(*found, pointee) || pointee == nullptr || pointee == found->kind->type;
      return is_end ? found : nullptr;
    }
    const referent* const before = referents_.ending_before(*found, address);
    if (before == nullptr || !may_end(*before, pointee)) return found;
    if (goes_to_addresses && before->to + before->bytes == found->to) return found;
    if (may_start(*found, pointee)) refuse(source, copies, address, is_ambiguous);
    return before;
  }

  // Finds the referent of a pointer from a message or a file, which states its own range.
  const referent* stated_referent(const stored_raw_pointer& stated) {
    sort();
    const std::uintptr_t start = to_uintptr(stated.referent);
    const referent* const found = referents_.around(start);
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

  // The first pointer that `starts_` does not know calls this. No referent may be added afterwards.
  void sort() {
    if (is_sorted_.load(std::memory_order_acquire)) return;
    const std::lock_guard lock(mutex_);
    if (is_sorted_.load(std::memory_order_relaxed)) return;
    referents_.fill(added_);
    other_layout_ = sorted_referents(added_with_other_layout_);
    is_sorted_.store(true, std::memory_order_release);
  }

  shared_list<referent> added_;
  shared_list<referent> added_with_other_layout_;
  start_index starts_;
  referent_index referents_;
  growable<referent> other_layout_;  // ranges whose copies have another layout
  shared_list<pointer> pointers_;
  shared_list<holders> holders_;
  std::mutex mutex_;  // for moving_ and the sort
  address_set moving_;
  std::atomic<bool> is_sorted_ = false;
};

inline stored_raw_pointer stored_pointer_from(const stored_raw_pointer& stored) { return stored; }
inline stored_raw_pointer stored_pointer_from(const volatile void* pointer) {
  return {const_cast<const void*>(pointer), 0, 0};
}

}  // namespace ferry::detail
