// Runs a launch once, item by item, and receives the kernel's accesses, atomics and faults.
#pragma once

#include <cstddef>
#include <exception>
#include <ferry/backends/checked/engine/captures.hpp>
#include <ferry/backends/checked/engine/crash_trap.hpp>
#include <ferry/backends/checked/engine/skipped_addresses.hpp>
#include <ferry/backends/checked/engine/stack.hpp>
#include <ferry/backends/checked/engine/stale_reads.hpp>
#include <ferry/backends/checked/engine/write_log.hpp>
#include <ferry/backends/kernel_support.hpp>
#include <ferry/core/host/fault_catcher.hpp>
#include <ferry/core/host/thread_state.hpp>
#include <ferry/core/system/jump.hpp>
#include <string>

namespace ferry::detail::checked {

inline runner* current_runner() { return this_thread().hooks.runner; }

// How one run differs from the others.
struct plan {
  // As `poison`, this gives each allocation its own small number: small so that a float addition
  // changes it, and its own so that a copy from one unset array to another shows.
  static constexpr int varied = -1;

  bool reverse = false;
  int poison = unset_poison;
  std::size_t poison_limit = SIZE_MAX;  // bytes to poison, over all footprints end to end
  bool only_never_written = false;      // the other footprints keep the usual poison
  bool finds_races = false;
  bool finds_hazards = false;
  byte on_stack = 0;              // what an unset variable holds, with runner::resets_stack
  const byte* watched = nullptr;  // the run stops at the unit that changes this byte
  std::size_t stale_limit = 0;    // how many unordered writes to hide from their readers
};

class runner {
 public:
  FERRY_DETAIL_RARE runner(const launch& job, heap& memory) : work(job), memory_(memory) {
    const auto items = static_cast<std::size_t>(work.units * work.group_size);
    largest_noted_ = std::max(std::size_t{4096}, (std::size_t{1} << 26) / items);
    if (work.local_bytes == 0) return;
    local_ = memory.allocate(work.local_bytes, cache_line);
    add_footprint(*memory.around(local_), true);
  }
  runner(const runner&) = delete;
  runner& operator=(const runner&) = delete;
  FERRY_DETAIL_RARE ~runner() {
    if (local_ != nullptr) memory_.release(local_);
    notify(image_watch::end);
  }

  std::byte* local_memory() const { return static_cast<std::byte*>(local_); }

  // Returns false after a fault, which is then in `log.found`.
  FERRY_DETAIL_RARE bool run(const plan& how) {
    plan_ = how;
    log.finds_races = how.finds_races;
    log.finds_hazards = how.finds_hazards;
    log.saw_unset = false;
    log.fences.start_run();
    stale.start_run(how.stale_limit);
    log.items_may_overlap = false;
    poisoned_bytes_ = 0;
    poisoned_blocks_ = 0;
    for (footprint& place : footprints) poison(place);
    const hooks_scope hooks({on_fault, on_atomic, nullptr, this, runs_++ > 0, on_overflow});
    try {
      return run_until_fault();
    } catch (const std::exception& thrown) {
      thrown_ = join({"it throws, which a GPU cannot: ", thrown.what()});
    } catch (...) {
      thrown_ = "it throws, which a GPU cannot";
    }
    log.found = {fault::kind::stated, thrown_.c_str()};
    return false;
  }

  FERRY_DETAIL_RARE footprint& footprint_of(allocation& block) {
    if (footprint* const* known = by_address_.find(to_uintptr(block.data))) return **known;
    footprint& added = add_footprint(block, false);
    poison(added);
    return added;
  }

  // Returns null if the launch has not reached the block that holds those bytes.
  [[gnu::noinline]] footprint* footprint_at(const void* address, std::size_t bytes) const {
    footprint* const* found = by_address_.at_or_before(to_uintptr(address));
    return found != nullptr && (*found)->block.holds(address, bytes) ? *found : nullptr;
  }

  // The running kernel calls the functions from here on. `key` is the start of the view.

  void read(const void* key, const void* address, std::size_t bytes) {
    cached_block& cached = readable_[slot_of(key)];
    if (!cached.holds(address, bytes) && !find(cached, address, bytes, false)) return;
    if (bytes > cached.place->widest_use) cached.place->widest_use = bytes;
    if (cached.unset != nullptr)
      log.saw_unset |= cached.unset[to_uintptr(address) - cached.first] != 0;
  }

  void may_write(const void* key, void* address, std::size_t bytes, const type_descriptor& type) {
    cached_block& cached = writable_[slot_of(key)];
    if (!cached.holds(address, bytes) && !find(cached, address, bytes, true)) return;
    if (bytes > cached.place->widest_use) cached.place->widest_use = bytes;
    if (!type.dense) cached.place->padded = true;
    log.items_may_overlap |= bytes > largest_noted_;
    if (bytes > largest_noted_) return;
    if (used_atomics && bytes == type.size && (stale.hides() || stale.met == 0))
      stale.reach(log, *cached.place, static_cast<byte*>(address), bytes);
    if (stale.hides()) return;  // the marks of the first run serve
    if (log.note(*cached.place, static_cast<byte*>(address), bytes, type) && !log.settle()) leave();
  }

  void look_inside(const void* element, const type_descriptor& type) {
    if (is_private(element)) return;
    if (const void* part = hidden_pointer_finder::find(element, type, memory_)) {
      fail({fault::kind::bad_memory, hides_host_memory, part});
    }
  }

  // Leaves the kernel by longjmp, because an exception could not leave a user's noexcept function.
  [[noreturn]] FERRY_DETAIL_RARE void fail(const fault& what) {
    log.found = what;
    leave();
  }

  // The handler that crash_trap calls.
  FERRY_DETAIL_RARE static void on_crash(int signal, const void* address) {
    runner* const self = current_runner();
    if (self == nullptr) return;
    if (signal == crash_trap::freeing && self->memory_.around(address) == nullptr) return;
    self->crashed_ = true;
    self->fail(self->fault_for(signal, address));
  }

  // The frames above this one belong to the group's kernel, and only its items run below.
  [[gnu::noinline]] void for_each_item(void (*call)(const void*, index_t), const void* context) {
    run_items(call, context, __builtin_frame_address(0));
    __asm__ __volatile__("" ::: "memory");  // a tail call would reuse this frame
  }

  void expect_whole_group() {
    if (rank < 0) return;
    fail({fault::kind::stated,
          "a loop of the group, a per_item or a collective is inside for_each_item, "
          "for_each_index, reduce_over or once, where a GPU would not bring the whole group to "
          "its barrier"});
  }

  const launch& work;
  image_watch* watch = nullptr;  // owned by the runner
  footprint_list footprints;
  write_log log;
  stale_reads stale;
  kernel_memory item_memory;  // holds the per_item values
  bool resets_stack = false;  // fill the stack before each item, which is slow
  bool used_atomics = false;
  bool used_fences = false;
  const char* overflow = nullptr;  // the message of the first container that was full
  index_t unit = 0;
  index_t rank = -1;  // the running item's rank in its group, or -1

 private:
  // Caches the allocation that a view last led to.
  struct cached_block {
    std::uintptr_t first;
    std::size_t bytes;
    const byte* unset;
    footprint* place;

    bool holds(const void* address, std::size_t size) const {
      const std::size_t offset = to_uintptr(address) - first;
      return offset < bytes && size <= bytes - offset;
    }
  };

  static constexpr int slot_bits = 7;
  static std::size_t slot_of(const void* key) {
    return static_cast<std::size_t>(to_uintptr(key) * 0x9e3779b97f4a7c15U >> (64 - slot_bits));
  }

  static void on_fault(const char* cause, const void* object) {
    current_runner()->fail({fault::kind::stated, cause, object});
  }

  static void on_overflow(const char* cause) {
    if (current_runner()->overflow == nullptr) current_runner()->overflow = cause;
  }

  static void on_atomic(const void* address, std::size_t bytes, bool writes) {
    runner& self = *current_runner();
    self.used_atomics = true;
    self.stale.reveal();
    if (address == nullptr && !writes) {
      self.used_fences = true;
      if (!self.log.pass_fence()) self.leave();
      return;
    }
    self.log.fences.pass_atomic(writes);
    if (!writes) return;
    footprint* const place = self.footprint_at(address, bytes);
    if (place != nullptr && !self.log.note_atomic(*place, address, bytes)) self.leave();
  }

  FERRY_DETAIL_RARE fault fault_for(int signal, const void* address) const {
    const auto stated = [](const char* cause, const void* object = nullptr) {
      return fault{fault::kind::stated, cause, object};
    };
    if (signal == crash_trap::freeing || signal == SIGABRT) return stated(frees_or_aborts);
    if (signal == SIGFPE)
      return stated("it divides an integer by zero, or raises SIGFPE otherwise");
    if (signal == SIGILL) return stated("it reaches a trap instruction");
    constexpr std::uintptr_t near_null = 1 << 20;
    if (to_uintptr(address) + near_null < 2 * near_null) return stated(follows_null);
    if (to_uintptr(address) >= skipped_bits)
      return {fault::kind::stated, follows_skipped, nullptr, address};
    if (const allocation* const block = memory_.overrun_at(address)) {
      return stated("it runs past the end of an allocation", block->data + block->bytes - 1);
    }
    return stated("it uses an address at which there is no memory, or overflows the stack");
  }

  FERRY_DETAIL_RARE footprint& add_footprint(allocation& block, bool is_local) {
    footprint& added = footprints.add(block, is_local);
    by_address_.add(to_uintptr(block.data), &added);
    return added;
  }

  bool notify(image_watch::event what) const {
    return watch == nullptr || watch->notify(*watch, what);
  }

  [[noreturn]] void leave() { jump_from_anywhere(exit_); }

  FERRY_DETAIL_RARE void poison(footprint& place) {
    const int value = plan_.poison == plan::varied ? 1 + poisoned_blocks_++ % 32 : plan_.poison;
    const bool spared = plan_.only_never_written && !place.never_written();
    const std::size_t limit = plan_.poison_limit - std::min(plan_.poison_limit, poisoned_bytes_);
    place.repoison(static_cast<byte>(value), spared ? 0 : limit);
    poisoned_bytes_ += place.block.bytes;
  }

  // Fills `cached`. Returns false for a view of the kernel's own variables, which is not watched.
  [[gnu::noinline]] bool find(cached_block& cached, const void* address, std::size_t bytes,
                              bool writes) {
    if (const char* objection = memory_.objection(address, bytes)) {
      if (is_private(address)) return false;
      fail({fault::kind::bad_memory, objection, address});
    }
    allocation& block = *memory_.around(address);
    footprint& place = footprint_of(block);
    if (writes) place.make_writable();
    (writes ? place.typed : place.read_only) = true;
    cached = {to_uintptr(block.data), block.bytes,
              block.unset.empty() ? nullptr : block.unset.begin(), &place};
    return true;
  }

  bool is_private(const void* address) const {
    return stack_.holds(address) || to_uintptr(address) - to_uintptr(work.job) < work.job_bytes;
  }

  [[gnu::noinline]] bool run_until_fault() {
    if (setjmp(exit_) != 0) {
      if (std::exchange(crashed_, false)) notify(image_watch::crash);
      return false;
    }
    unit = -1;
    fill_stack(0);
    if (!notify(image_watch::start_run)) return false;
    run_units();
    return notify(image_watch::end_run);
  }

  [[gnu::noinline]] void run_units() {
    stack_.top = __builtin_frame_address(0);
    rank = -1;
    const bool groups = work.has_groups();
    const byte unchanged = plan_.watched != nullptr ? *plan_.watched : 0;
    // The counter is a member, so what the kernel finds in registers does not depend on the order.
    for (unit = plan_.reverse ? work.units - 1 : 0; unit >= 0 && unit < work.units;
         unit += plan_.reverse ? -1 : 1) {
      log.start_unit(unit, work.group_size);
      if (groups) log.start_item(-1);
      if (local_ != nullptr) (*footprints.begin()).start_group();
      if (resets_stack) fill_stack(plan_.on_stack);
      if (!groups) notify(image_watch::start_item);
      work.run(unit, local_memory());
      stale.reveal();
      if (!groups && !notify(image_watch::end_item)) leave();
      if (!log.settle() || (plan_.watched != nullptr && *plan_.watched != unchanged)) leave();
    }
  }

  [[gnu::noinline]] void run_items(void (*call)(const void*, index_t), const void* context,
                                   const void* frame) {
    expect_whole_group();
    stale.reveal();
    if (!log.pass_barrier()) leave();
    stack_.save(frame);
    for (rank = plan_.reverse ? work.group_size - 1 : 0; rank >= 0 && rank < work.group_size;
         rank += plan_.reverse ? -1 : 1) {
      log.start_item(rank);
      if (resets_stack) fill_stack(plan_.on_stack);
      notify(image_watch::start_item);
      call(context, rank);
      stale.reveal();
      if (!notify(image_watch::end_item)) leave();
      if (!log.settle()) leave();
    }
    rank = -1;
    log.start_item(rank);
    if (!stack_.changed(frame)) return;
    fail({fault::kind::stated,
          "for_each_item, for_each_index, reduce_over or once writes a variable that it captured, "
          "of which each item on a GPU has its own. Use the result of reduce_over or of a "
          "collective, or local memory"});
  }

  heap& memory_;
  void* local_ = nullptr;
  std::size_t largest_noted_ = 0;  // comparing more bytes after each item would take too long
  plan plan_;
  int runs_ = 0;
  bool crashed_ = false;
  std::size_t poisoned_bytes_ = 0;
  int poisoned_blocks_ = 0;
  cached_block readable_[1 << slot_bits] = {};
  cached_block writable_[1 << slot_bits] = {};
  stack_guard stack_;
  address_map<footprint*> by_address_;
  std::string thrown_;
  std::jmp_buf exit_;
};

}  // namespace ferry::detail::checked
