// The worklist's scheduler, table and memory.
#pragma once

#include <cstdint>
#include <cstring>
#include <ferry/core/host/host_memory.hpp>
#include <ferry/core/host/threads.hpp>
#include <ferry/core/util/worklist.hpp>
#include <mutex>

namespace ferry::detail {

struct worklist::store {
  struct entry {
    identity key;
    const void* value;  // null for a free place
  };

  // Locks only once threads have started, which most traversals never do.
  std::unique_lock<std::mutex> lock() {
    return is_shared ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
  }

  // Finds the key's entry, or a free one. The size is a power of two, and at most half is in use.
  entry& place_of(const identity& key) const {
    const auto word = to_uintptr(key.address) + key.kind;
    for (std::size_t at = word * 0x9e3779b97f4a7c15U >> 24;; ++at) {
      entry& found = table[at & (table.size() - 1)];
      if (found.value == nullptr || found.key == key) return found;
    }
  }

  std::mutex mutex;
  bool is_shared = false;
  growable<entry> table;
  std::size_t entries = 0;
  growable<host_buffer> chunks;
  std::uintptr_t free = 0;
  std::uintptr_t end = 0;
  destruction* newest = nullptr;
};

FERRY_DETAIL_COMPILED worklist::worklist(threads_type threads)
    : store_(new store), threads_(threads), owns_store_(true) {}

[[gnu::noinline]] FERRY_DETAIL_COMPILED worklist::~worklist() {
  if (!owns_store_) return;
  for (const destruction* next = store_->newest; next != nullptr; next = next->next) {
    next->destroy(next->object);
  }
  delete store_;
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void worklist::schedule(task_function call,
                                                                const void* state, index_t count,
                                                                int depth) {
  if (count == 0) return;
  if (!should_delay(count, depth)) return call(state, {0, count, depth + 1, false});
  const index_t length = threads_ == one_thread ? count : task_length(count);
  for (index_t first = 0; first < count; first += length) {
    delay(call, state, {first, count - first > length ? first + length : count, 1, true});
  }
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void worklist::delay(task_function call, const void* state,
                                                             chunk part) {
  const auto lock = store_->lock();
  later_.push_back({call, state, part});
}

FERRY_DETAIL_COMPILED void worklist::finally(task_function call, const void* state) {
  const auto lock = store_->lock();
  last_.push_back({call, state, {}});
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void worklist::finish() {
  while (!later_.empty()) {
    const growable<task> wave = std::move(later_);
    const auto run = [&](index_t i) {
      const task& next = wave[static_cast<std::size_t>(i)];
      next.call(next.state, next.part);
    };
    const auto count = static_cast<index_t>(wave.size());
    if (threads_ == all_threads && count > 1) {
      if (!store_->is_shared) store_->is_shared = true;
      parallel_tasks(count, run);
    } else {
      for (index_t i = 0; i < count; ++i) run(i);
    }
  }
  for (; !last_.empty(); last_.pop_back()) last_.back().call(last_.back().state, {});
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void* worklist::allocate(std::size_t bytes,
                                                                 std::size_t alignment) {
  const auto lock = store_->lock();
  std::uintptr_t start = (store_->free + alignment - 1) & ~(alignment - 1);
  if (start + bytes >= store_->end) {
    const std::size_t usual = store_->chunks.empty() ? 1 << 10 : 1 << 16;
    const std::size_t size = bytes < usual ? usual : bytes;
    start = to_uintptr(store_->chunks.push_back(host_buffer(size, alignment)).data());
    store_->end = start + size;
  }
  store_->free = start + bytes;
  return reinterpret_cast<void*>(start);  // NOLINT(performance-no-int-to-ptr)
}

FERRY_DETAIL_COMPILED void* worklist::save(const void* from, std::size_t bytes,
                                           std::size_t alignment) {
  return std::memcpy(allocate(bytes, alignment), from, bytes);
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void worklist::adopt(destruction* entry) noexcept {
  const auto lock = store_->lock();
  entry->next = std::exchange(store_->newest, entry);
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void* worklist::claim(const identity& key,
                                                              const void* value) {
  const auto lock = store_->lock();
  if (2 * store_->entries >= store_->table.size()) {
    growable<store::entry> other;
    other.extend(store_->entries == 0 ? 16 : 2 * store_->table.size());
    std::swap(other, store_->table);
    for (const store::entry& known : other) {
      if (known.value != nullptr) store_->place_of(known.key) = known;
    }
  }
  store::entry& found = store_->place_of(key);
  if (found.value == nullptr && value != nullptr) {
    found = {key, value};
    ++store_->entries;
  }
  return const_cast<void*>(found.value);
}

}  // namespace ferry::detail
