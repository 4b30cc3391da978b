// The directory of all blocks, and the dependencies by which one keeps another alive.
#pragma once

#include <ferry/core/host/growable.hpp>
#include <ferry/core/host/process.hpp>
#include <ferry/core/util/address_map.hpp>
#include <ferry/memory/blocks/block.hpp>
#include <mutex>

namespace ferry::detail {

// Every block that Ferry owns, by its address. The mutex also guards all blocks' dependencies.
struct block_directory {
  static constexpr const char* process_name = "blocks";
  static block_directory& instance() { return process_wide<block_directory>(); }

  std::mutex mutex;
  address_map<block*> blocks;
};

struct block::dependency_set {
  using blocks = address_map<std::shared_ptr<block>>;

  static dependency_set& of(block& owner) {
    return *(owner.dependencies ? owner.dependencies : owner.dependencies = new dependency_set);
  }

  FERRY_DETAIL_RARE static bool add(blocks& set, const std::shared_ptr<block>& other) {
    const bool is_new = set.find(to_uintptr(other.get())) == nullptr;
    if (is_new) set.add(to_uintptr(other.get()), other);
    return is_new;
  }

  template <class F>
  void for_each(const F& f) const {
    kept.for_each(f);
    row_sources.for_each(f);
  }

  blocks kept;
  // The blocks whose rows an algorithm or a kernel may have put here. See row_sources.hpp.
  blocks row_sources;
  std::size_t row_source_bytes = 0;
  std::size_t used_bytes = 0;        // of the row sources that the last walk found in use
  std::size_t recount_at_bytes = 0;  // a long list is not counted again below this many bytes
  int writers_in_progress = 0;
  std::size_t version = 0;
};

[[gnu::noinline]] FERRY_DETAIL_COMPILED void block::release_dependencies() noexcept {
  delete dependencies;
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED std::shared_ptr<block> block::share(block* made) {
  return std::shared_ptr<block>(made);
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void block::enter_directory() {
  const std::lock_guard lock(block_directory::instance().mutex);
  block_directory::instance().blocks.add(to_uintptr(data_), this);
  in_directory_ = true;
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void block::leave_directory() noexcept {
  const std::lock_guard lock(block_directory::instance().mutex);
  block_directory::instance().blocks.erase(to_uintptr(data_));
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void block::keep_alive(
    const std::shared_ptr<block>& other) {
  if (other == nullptr || other.get() == this) return;
  const std::lock_guard lock(block_directory::instance().mutex);
  dependency_set::add(dependency_set::of(*this).kept, other);
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED growable<std::shared_ptr<block>> block::kept_blocks()
    const {
  growable<std::shared_ptr<block>> all;
  const std::lock_guard lock(block_directory::instance().mutex);
  if (dependencies != nullptr)
    dependencies->kept.for_each([&](const std::shared_ptr<block>& each) { all.push_back(each); });
  return all;
}

// `released` outlives the lock, which a block's destructor takes too.
FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void block::let_go(const block& other) noexcept {
  std::shared_ptr<block> released;
  const std::lock_guard lock(block_directory::instance().mutex);
  if (auto* const kept = dependencies ? dependencies->kept.find(to_uintptr(&other)) : nullptr) {
    released.swap(*kept);
    dependencies->kept.erase(to_uintptr(&other));
  }
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED std::shared_ptr<block> block::as_nested(
    std::shared_ptr<block> memory) {
  block* const self = memory.get();
  return {self, [memory = std::move(memory)](block* unused) mutable {
            std::unique_lock lock(block_directory::instance().mutex);
            const dependency_set* const released = std::exchange(unused->dependencies, nullptr);
            lock.unlock();
            delete released;
            memory.reset();
          }};
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED std::shared_ptr<block> block::around(
    const void* address, std::size_t bytes, std::span<const std::shared_ptr<block>> roots) {
  block_directory& all = block_directory::instance();
  const std::lock_guard lock(all.mutex);
  if (block* const* found = all.blocks.at_or_before(to_uintptr(address))) {
    if ((*found)->holds(address, bytes)) return (*found)->weak_from_this().lock();
  }
  growable<const std::shared_ptr<block>*> pending;
  const auto search = [&](const std::shared_ptr<block>& next) { pending.push_back(&next); };
  for (const auto& root : roots) search(root);
  address_map<bool> seen;
  std::shared_ptr<block> anywhere;
  while (!pending.empty()) {
    const std::shared_ptr<block>& next = *pending.back();
    pending.pop_back();
    if (next == nullptr) continue;
    if (next->holds(address, bytes)) {
      if (!next->is_all_host_memory()) return next;
      anywhere = next;
    }
    if (next->dependencies == nullptr || seen.find(to_uintptr(next.get())) != nullptr) continue;
    seen.add(to_uintptr(next.get()));
    next->dependencies->for_each(search);
  }
  return anywhere;
}

}  // namespace ferry::detail
