// Adds lenders to a block, and finds those that it no longer needs. For the `_impl` headers.
#pragma once

#include <ferry/core/util/address_set.hpp>
#include <ferry/memory/blocks/block_impl.hpp>
#include <ferry/memory/keep_alive/real_storage.hpp>

namespace ferry::detail {

// All borrowers share one owner of a lender, so its count tells whether anything else has one. To
// keep a handle, and not just the memory, could make a cycle.
inline std::shared_ptr<block> lent_owner(const std::shared_ptr<block>& lender) {
  std::shared_ptr<std::shared_ptr<block>> shared = lender->loan.lock();
  if (shared == nullptr) {
    shared = std::make_shared<std::shared_ptr<block>>(
        lender->is_borrowed() ? lender : lender->shared_from_this());
    lender->loan = shared;
  }
  return {shared, lender.get()};
}

inline bool has_only_borrowers(const block& lender) { return lender.loan.lock()->use_count() == 1; }

// Tiny lenders count for what it costs to list them.
inline std::size_t lent_size(const block& lender) {
  return lender.bytes() < 256 || lender.is_all_host_memory() ? 256 : lender.bytes();
}

// A block forgets its links with its last handle, so those are taken over too. The caller holds the
// directory's lock.
inline void add_lender(block& borrower, const std::shared_ptr<block>& first) {
  block::dependency_set& dependencies = block::dependency_set::of(borrower);
  const auto is_kept = [&](const std::shared_ptr<block>& each) {
    return each.get() == &borrower || dependencies.lenders.find(to_uintptr(each.get())) != nullptr;
  };
  bool has_all = is_kept(first);
  if (first.get() != &borrower && first->dependencies != nullptr) {
    first->dependencies->lenders.for_each(
        [&](const auto& each) { has_all = has_all && is_kept(each); });
    first->dependencies->kept.for_each([&](const auto& each) {
      has_all = has_all && is_kept(each) && each->dependencies == nullptr;
    });
  }
  if (has_all) return;
  address_map<bool> seen;
  growable<const std::shared_ptr<block>*> pending;
  for (pending.push_back(&first); !pending.empty();) {
    const std::shared_ptr<block>& next = *pending.back();
    pending.pop_back();
    if (next.get() == &borrower || seen.find(to_uintptr(next.get())) != nullptr) continue;
    seen.add(to_uintptr(next.get()));
    if (next->bytes() > 0 && !is_kept(next)) {
      block::dependency_set::add(dependencies.lenders, lent_owner(next));
      dependencies.lent_bytes += lent_size(*next);
      ++dependencies.version;
    }
    if (next->dependencies != nullptr)
      next->dependencies->for_each(
          [&](const std::shared_ptr<block>& each) { pending.push_back(&each); });
  }
}

// A walk costs about as much as the block and the lenders in use, so it waits until those that only
// borrowers keep are larger. The caller holds the directory's lock.
inline bool is_worth_a_walk(const block& borrower) {
  block::dependency_set& dependencies = *borrower.dependencies;
  const std::size_t cost = borrower.bytes() + 2 * dependencies.used_bytes;
  if (dependencies.loans > 0 || dependencies.lent_bytes <= cost ||
      dependencies.lent_bytes < dependencies.next_look)
    return false;
  std::size_t dropped = 0;
  std::size_t count = 0;
  dependencies.lenders.for_each([&](const std::shared_ptr<block>& lender) {
    if (has_only_borrowers(*lender)) dropped += lent_size(*lender);
    ++count;
  });
  dependencies.next_look =
      count > 32 && dropped <= cost ? dependencies.lent_bytes + dependencies.lent_bytes / 4 : 0;
  return dropped > cost;
}

// Gives the blocks that a value's ranges and raw pointers lead into.
FERRY_DETAIL_RARE inline void find_used_blocks(const std::shared_ptr<block>& borrower,
                                               any_value rows,
                                               block::dependency_set::blocks& used) {
  host_copies copies;
  copies.add_root(borrower);
  std::shared_ptr<block> last;
  address_set on_heap;  // what may lie in a real object's storage
  for_each_region(rows, copies, [&](const region& r) {
    if (r.is_raw_pointer ? r.data == nullptr : !r.is_range || r.count == 0) return true;
    if (last != nullptr && !last->is_all_host_memory() && last->holds(r.data, r.bytes()))
      return true;
    last = block::around(r.data, r.bytes(), {&borrower, 1});
    // A pointer may be just past its block.
    if (last == nullptr && r.is_raw_pointer)
      last = block::around(static_cast<const char*>(r.data) - 1, 1, {&borrower, 1});
    if (last != nullptr) block::dependency_set::add(used, last);
    if (last != nullptr && last->is_all_host_memory() &&
        (r.is_raw_pointer || r.held != holding::owned))
      on_heap.add(static_cast<const char*>(r.data) - 1, r.bytes() + 2);
    return last != nullptr;
  });
  if (on_heap.size() == 0) return;
  growable<std::shared_ptr<block>> real_objects;
  {
    const std::lock_guard lock(block_directory::instance().mutex);
    borrower->dependencies->lenders.for_each([&](const std::shared_ptr<block>& each) {
      if (each->real != nullptr) real_objects.push_back(each);
    });
  }
  // One that has a handle may be in another thread's launch, and is not read.
  for (const std::shared_ptr<block>& each : real_objects) {
    std::unique_lock lock(block_directory::instance().mutex);
    bool is_used = !has_only_borrowers(*each);
    lock.unlock();
    for_each_region(each->real->object(), copies, [&](const region& r) {
      if (!is_used) is_used = on_heap.meets(r.data, r.bytes());
      return !is_used;
    });
    if (is_used) block::dependency_set::add(used, each);
  }
}

// `root` is a view of the block's outermost elements or of some of them, unless it `is_whole`.
inline void drop_unused_lenders(const std::shared_ptr<block>& borrower, any_value root,
                                bool is_whole) {
  std::unique_lock lock(block_directory::instance().mutex);
  block::dependency_set& dependencies = block::dependency_set::of(*borrower);
  if (!is_worth_a_walk(*borrower)) return;
  const std::size_t version = dependencies.version;
  lock.unlock();

  element_range rows;
  if (!is_whole) {
    const std::span<const std::byte> all = borrower->outermost;
    for_each_outer_range(root, [&](const region& r) { rows = r; });
    if (to_uintptr(rows.data) - to_uintptr(all.data()) >= all.size() ||
        (rows.rank == 0 && rows.bytes() != all.size()))
      return;
    rows.data = all.data();
    rows.count = static_cast<index_t>(all.size() / rows.element->size);
    root = one_range(rows);
  }
  block::dependency_set::blocks used;
  find_used_blocks(borrower, root, used);

  block::dependency_set::blocks still_kept;
  std::size_t bytes = 0;
  lock.lock();
  if (dependencies.version != version || dependencies.loans > 0) return lock.unlock();
  dependencies.lenders.for_each([&](const std::shared_ptr<block>& lender) {
    if (used.find(to_uintptr(lender.get())) == nullptr) return;
    block::dependency_set::add(still_kept, lender);
    bytes += lent_size(*lender);
  });
  dependencies.lenders.swap(still_kept);
  dependencies.lent_bytes = dependencies.used_bytes = bytes;
  lock.unlock();
}

}  // namespace ferry::detail
