// Keeps alive the blocks that a nested array's rows point into. Only `_impl` headers include this.
//
// Assigning a row copies its pointer and not its elements. The block that holds the row (the
// dependent) then needs the block that holds the elements (a row source). Each possible source is
// recorded when the work is queued. Now and then a walk of the rows drops the unused ones.
#pragma once

#include <ferry/core/util/address_set.hpp>
#include <ferry/memory/blocks/block_impl.hpp>
#include <ferry/memory/keep_alive/real_storage.hpp>

namespace ferry::detail {

// Returns the one owner that all dependents of a source share, so that use counts show whether
// anything else keeps it. It holds the memory alone: holding the handle could make a cycle.
inline std::shared_ptr<block> owner_for_dependents(const std::shared_ptr<block>& source) {
  std::shared_ptr<std::shared_ptr<block>> shared = source->dependents_owner.lock();
  if (shared == nullptr) {
    shared = std::make_shared<std::shared_ptr<block>>(
        source->is_borrowed() ? source : source->shared_from_this());
    source->dependents_owner = shared;
  }
  return {shared, source.get()};
}

inline bool has_only_dependents(const block& source) {
  return source.dependents_owner.lock()->use_count() == 1;
}

// The size that a source counts for. A tiny one counts for the cost of listing it.
inline std::size_t counted_bytes(const block& source) {
  return source.bytes() < 256 || source.is_all_host_memory() ? 256 : source.bytes();
}

// Makes `dependent` keep `first` and all that `first` depends on, since a block releases its own
// dependencies with its last handle. The caller holds the directory's lock.
inline void add_row_source(block& dependent, const std::shared_ptr<block>& first) {
  block::dependency_set& dependencies = block::dependency_set::of(dependent);
  const auto is_kept = [&](const std::shared_ptr<block>& each) {
    return each.get() == &dependent ||
           dependencies.row_sources.find(to_uintptr(each.get())) != nullptr;
  };
  bool has_all = is_kept(first);
  if (first.get() != &dependent && first->dependencies != nullptr) {
    first->dependencies->row_sources.for_each(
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
    if (next.get() == &dependent || seen.find(to_uintptr(next.get())) != nullptr) continue;
    seen.add(to_uintptr(next.get()));
    if (next->bytes() > 0 && !is_kept(next)) {
      block::dependency_set::add(dependencies.row_sources, owner_for_dependents(next));
      dependencies.row_source_bytes += counted_bytes(*next);
      ++dependencies.version;
    }
    if (next->dependencies != nullptr)
      next->dependencies->for_each(
          [&](const std::shared_ptr<block>& each) { pending.push_back(&each); });
  }
}

// A walk costs about as much as the block and the sources in use, so it is worth it only when the
// sources that nothing but dependents keep are larger. The caller holds the directory's lock.
inline bool is_worth_a_walk(const block& dependent) {
  block::dependency_set& dependencies = *dependent.dependencies;
  const std::size_t cost = dependent.bytes() + 2 * dependencies.used_bytes;
  if (dependencies.writers_in_progress > 0 || dependencies.row_source_bytes <= cost ||
      dependencies.row_source_bytes < dependencies.recount_at_bytes)
    return false;
  std::size_t dropped = 0;
  std::size_t count = 0;
  dependencies.row_sources.for_each([&](const std::shared_ptr<block>& source) {
    if (has_only_dependents(*source)) dropped += counted_bytes(*source);
    ++count;
  });
  dependencies.recount_at_bytes =
      count > 32 && dropped <= cost
          ? dependencies.row_source_bytes + dependencies.row_source_bytes / 4
          : 0;
  return dropped > cost;
}

// Adds to `used` the blocks that the ranges and raw pointers in `rows` point into.
FERRY_DETAIL_RARE inline void find_used_blocks(const std::shared_ptr<block>& dependent,
                                               any_value rows,
                                               block::dependency_set::blocks& used) {
  host_copies copies;
  copies.add_root(dependent);
  std::shared_ptr<block> last;
  address_set on_heap;  // addresses that may lie in a real object's containers
  for_each_region(rows, copies, [&](const region& r) {
    if (r.is_raw_pointer ? r.data == nullptr : !r.is_range || r.count == 0) return true;
    if (last != nullptr && !last->is_all_host_memory() && last->holds(r.data, r.bytes()))
      return true;
    last = block::around(r.data, r.bytes(), {&dependent, 1});
    // A pointer may be just past its block.
    if (last == nullptr && r.is_raw_pointer)
      last = block::around(static_cast<const char*>(r.data) - 1, 1, {&dependent, 1});
    if (last == nullptr) return false;
    block::dependency_set::add(used, last);
    if (last->is_all_host_memory() && (r.is_raw_pointer || r.held != holding::owned))
      on_heap.add(static_cast<const char*>(r.data) - 1, r.bytes() + 2);
    return true;
  });
  if (on_heap.size() == 0) return;
  growable<std::shared_ptr<block>> real_objects;
  {
    const std::lock_guard lock(block_directory::instance().mutex);
    dependent->dependencies->row_sources.for_each([&](const std::shared_ptr<block>& each) {
      if (each->real != nullptr) real_objects.push_back(each);
    });
  }
  // A real object that still has a handle may be in another thread's launch, so it counts as used.
  for (const std::shared_ptr<block>& each : real_objects) {
    std::unique_lock lock(block_directory::instance().mutex);
    bool is_used = !has_only_dependents(*each);
    lock.unlock();
    for_each_region(each->real->object(), copies, [&](const region& r) {
      if (!is_used) is_used = on_heap.meets(r.data, r.bytes());
      return !is_used;
    });
    if (is_used) block::dependency_set::add(used, each);
  }
}

// Walks the rows, if that is worth it, and releases the sources that none points into. `root`
// reaches the whole block if `is_whole`, and otherwise views some of its outermost elements.
inline void drop_unused_sources(const std::shared_ptr<block>& dependent, any_value root,
                                bool is_whole) {
  std::unique_lock lock(block_directory::instance().mutex);
  block::dependency_set& dependencies = block::dependency_set::of(*dependent);
  if (!is_worth_a_walk(*dependent)) return;
  const std::size_t version = dependencies.version;
  lock.unlock();

  element_range rows;
  if (!is_whole) {
    const std::span<const std::byte> all = dependent->outermost;
    for_each_outer_range(root, [&](const region& r) { rows = r; });
    if (to_uintptr(rows.data) - to_uintptr(all.data()) >= all.size() ||
        (rows.rank == 0 && rows.bytes() != all.size()))
      return;
    rows.data = all.data();
    rows.count = static_cast<index_t>(all.size() / rows.element->size);
    root = one_range(rows);
  }
  block::dependency_set::blocks used;
  find_used_blocks(dependent, root, used);

  block::dependency_set::blocks still_kept;
  std::size_t bytes = 0;
  lock.lock();
  if (dependencies.version != version || dependencies.writers_in_progress > 0) return lock.unlock();
  dependencies.row_sources.for_each([&](const std::shared_ptr<block>& source) {
    if (used.find(to_uintptr(source.get())) == nullptr) return;
    block::dependency_set::add(still_kept, source);
    bytes += counted_bytes(*source);
  });
  dependencies.row_sources.swap(still_kept);
  dependencies.row_source_bytes = dependencies.used_bytes = bytes;
  lock.unlock();
}

}  // namespace ferry::detail
