// One GPU: its queues, its memory, and the faults of its kernels.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <ferry/backends/device_support.hpp>
#include <ferry/backends/gpu/faults.hpp>
#include <ferry/backends/gpu/queue.hpp>
#include <ferry/backends/gpu/stack.hpp>
#include <ferry/core/backend/backend.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace ferry::detail::FERRY_DETAIL_GPU {

inline bool has_one_device() {
  int count = 0;
  count_devices(count).check();
  return count == 1;
}

// Unless a member says otherwise, the caller has made the device current.
class device {
 public:
  device(int ordinal, device_facts known)
      : ordinal(ordinal),
        facts(std::move(known)),
        pool_(facts.has_pools && !is_switched_on("FERRY_NO_POOL") ? new_pool(ordinal) : nullptr) {}

  const int ordinal;
  const device_facts facts;
  const bool is_only_device = has_one_device();
  counters totals;
  queue main_queue{new_main_stream()};
  stack_limit stack;

  void* allocate(std::size_t bytes, std::size_t alignment) {
    const std::size_t padding = alignment > natural_alignment ? alignment - natural_alignment : 0;
    if (bytes > static_cast<std::size_t>(facts.memory)) {
      throw out_of_memory(cannot_allocate(bytes) + ", which has " + std::to_string(facts.memory));
    }
    const std::lock_guard lock(mutex_);
    void* block = nullptr;
    if (released_bytes_ >= release_batch) bound_pool();
    status result = try_allocate(block, bytes + padding);
    if (result.lacks_memory() && give_back_unused()) result = try_allocate(block, bytes + padding);
    if (!result.ok()) result.raise(cannot_allocate(bytes));
    try {
      // Any queue may use the block next, which is safe only once the allocation has completed.
      if (pool_ && has_extra_queues()) wait_for_stream(allocations_.get()).check();
      void* const data = padding == 0 ? block : align(block, alignment);
      most_live_bytes_ = std::max(most_live_bytes_, live_bytes_ += bytes);
      return data;
    } catch (...) {
      free_after_waiting(block);
      throw;
    }
  }

  void release_cached_memory() {
    const std::lock_guard lock(mutex_);
    give_back_unused();
  }

  // Needs no current device.
  void release(void* data, std::size_t bytes, std::size_t alignment) noexcept {
    const std::lock_guard lock(mutex_);
    release_block(alignment > natural_alignment ? padded_.extract(data).mapped() : data, bytes);
  }

  // Throws a fault that the calling thread has yet to see, as the launch may depend on lost work.
  void before_launch(queue& target, name_function kernel) {
    mailbox_.connect_modules(target.stream);
    const std::lock_guard lock(mutex_);
    target.ledger.throw_fault(device_name, ordinal);
    target.ledger.note_launch();
    target.last_kernel = kernel;
  }

  fault_flags* flags() const { return mailbox_.flags(); }

  std::uint64_t launches_of(const queue& target) {
    const std::lock_guard lock(mutex_);
    return target.ledger.launches();
  }

  void wait(queue& target) {
    const std::uint64_t launches = launches_of(target);
    report(target, wait_for_stream(target.stream), launches);
  }

  // Reports no fault, and lets other threads use the device meanwhile. Needs no current device.
  void wait_for_every_queue() {
    try {
      const device_scope scope(ordinal);
      const owned_event end = new_event();
      std::unique_lock lock(mutex_);
      record(end.get(), stream_after_all_work()).check();
      lock.unlock();
      wait_for_event(end.get()).check();
    } catch (const error&) {
      const std::lock_guard lock(mutex_);
      wait_for_all().drop();
    }
  }

  // Throws any fault or error after a wait that covered the queue's first `launches` launches.
  void report(queue& target, status waited, std::uint64_t launches) {
    const std::lock_guard lock(mutex_);
    collect_fault(target);
    if (waited.ok()) target.ledger.note_finished(launches);
    // A recorded fault comes first: a crash that follows one is most likely its consequence.
    target.ledger.throw_fault(device_name, ordinal);
    if (waited.ok()) return;
    const name_function last = target.last_kernel;
    if (last == nullptr || !waited.kernel_crashed()) waited.raise(device_name(ordinal));
    waited.raise("kernel " + std::string(last()) + " or an earlier one on " + device_name(ordinal));
  }

  // The new queue starts after the work that `parent` holds now.
  std::shared_ptr<queue> add_queue(std::unique_ptr<queue> added, queue& parent) {
    std::shared_ptr<queue> shared(added.release(), [this](queue* last) { retire(last); });
    const std::lock_guard lock(mutex_);
    if (!releases_) {
      allocations_ = new_stream();
      releases_ = new_stream();
    }
    if (const status tried = record(shared->marker.get(), shared->stream); !tried.ok()) {
      tried.raise("cannot queue work for " + device_name(ordinal) + " on this stream");
    }
    order_after_queue(shared->stream, parent);
    queues_.push_back(shared.get());
    return shared;
  }

  // Returns the extra queue on this stream, or null. Needs no current device.
  std::shared_ptr<queue> find_queue(stream_handle stream) {
    const std::lock_guard lock(mutex_);
    for (queue* known : queues_) {
      if (known->stream != stream) continue;
      if (auto alive = known->weak_from_this().lock()) return alive;
    }
    return nullptr;
  }

 private:
  static constexpr std::size_t release_batch = std::size_t{64} << 20;

  void release_block(void* block, std::size_t bytes) noexcept {
    live_bytes_ -= bytes;
    try {
      const device_scope scope(ordinal, is_only_device);
      if (pool_ && has_extra_queues()) released_bytes_ += bytes;
      if (pool_) return free_in_order(block, stream_after_all_work()).check();
      wait_for_all().check();
      free_now(block).drop();
    } catch (...) {
      free_after_waiting(block);
    }
  }

  void release_spares(queue& holder) noexcept {
    holder.spares.clear([this](void* block, std::size_t size) { release_block(block, size); });
  }

  // A pool need not reuse what another stream releases, and on an H100 it can grow with every array
  // of a loop. Once the host has waited for the releases, trimming the pool is certain to work.
  void bound_pool() {
    wait_for_stream(releases_.get()).check();
    trim_pool(pool_.get(), 2 * (most_live_bytes_ + release_batch)).check();
    released_bytes_ = 0;
  }

  bool has_extra_queues() const { return queues_.size() > 1; }

  std::string cannot_allocate(std::size_t bytes) const {
    return "cannot allocate " + std::to_string(bytes) + " bytes on " + device_name(ordinal);
  }

  // Returns false if there was nothing to give back.
  bool give_back_unused() {
    const std::size_t held = live_bytes_;
    for (queue* each : queues_) release_spares(*each);
    if (!pool_) return live_bytes_ < held;
    // Memory whose release is still queued cannot be given back or merged.
    wait_for_all().check();
    trim_pool(pool_.get(), 0).check();
    return true;
  }

  status try_allocate(void*& block, std::size_t bytes) {
    if (!pool_) return allocate_now(block, bytes);
    return allocate_in_order(block, bytes, pool_.get(),
                             has_extra_queues() ? allocations_.get() : main_queue.stream);
  }

  void* align(void* block, std::size_t alignment) {
    const auto address = reinterpret_cast<std::size_t>(block);
    void* const data = static_cast<std::byte*>(block) + (round_up(address, alignment) - address);
    padded_.emplace(data, block);
    return data;
  }

  static void order_after_queue(stream_handle stream, queue& earlier) {
    record(earlier.marker.get(), earlier.stream).check();
    order_after(stream, earlier.marker.get()).check();
  }

  // Returns a stream that waits for all queues, since any may have work on an array. It is a
  // separate stream, so that releasing memory does not make one queue wait for another.
  stream_handle stream_after_all_work() {
    if (!has_extra_queues()) return main_queue.stream;
    for (queue* each : queues_) order_after_queue(releases_.get(), *each);
    return releases_.get();
  }

  status wait_for_all() {
    status result = wait_for_stream(main_queue.stream);
    const auto also = [&](stream_handle stream) {
      if (result.ok()) result = wait_for_stream(stream);
    };
    for (std::size_t i = 1; i < queues_.size(); ++i) also(queues_[i]->stream);
    if (releases_) {
      also(allocations_.get());
      also(releases_.get());
    }
    return result;
  }

  // Frees a block after an error. If this wait fails too, the block may be in use and is leaked.
  // After a crash, or once the runtime has shut down at exit, it has gone with its context.
  void free_after_waiting(void* block) noexcept {
    try {
      const device_scope scope(ordinal);
      if (wait_for_all().ok()) free_now(block).drop();
    } catch (...) {
      return;
    }
  }

  // The launches behind a fault all have to be skipped before the mailbox is cleared.
  void collect_fault(queue& finder) {
    if (!mailbox_.has_fault()) return;
    const status waited = wait_for_all();
    deliver_fault(mailbox_.cause(), queues_, finder);
    if (waited.ok()) mailbox_.clear(main_queue.stream).drop();
  }

  // Later releases no longer wait for this queue, so its work has to finish now. A fault that no
  // one has seen passes to the main queue. Needs no current device.
  void retire(queue* last) noexcept {
    const std::unique_ptr<queue> retired(last);
    try {
      const device_scope scope(ordinal);
      wait_for_stream(last->stream).check();
    } catch (...) {
      wait_for_stream(last->stream).drop();
    }
    const std::lock_guard lock(mutex_);
    collect_fault(*last);
    last->ledger.pass_fault_to(main_queue.ledger);
    std::erase(queues_, last);
    release_spares(*last);
  }

  // Null where the driver has no pools, as on some virtual GPUs, or with FERRY_NO_POOL, which
  // exists because CUDA-aware MPI often cannot use memory from a pool.
  owned_pool pool_;
  fault_mailbox mailbox_{main_queue.stream};
  std::mutex mutex_;
  std::vector<queue*> queues_{&main_queue};
  owned_stream allocations_;        // orders allocations while there are extra queues
  owned_stream releases_;           // orders releases while there are extra queues
  std::size_t released_bytes_ = 0;  // freed on `releases_` since the host last waited for it
  std::size_t live_bytes_ = 0;
  std::size_t most_live_bytes_ = 0;
  std::map<void*, void*> padded_;  // from an over-aligned address to the start of its block
};

// Throws backend_unavailable, with the reason, unless the device exists. Creates no context.
inline device_facts find_device(int ordinal) {
  const std::string subject = device_name(ordinal) + " is not available: ";
  int count = 0;
  if (const status result = count_devices(count); !result.ok()) {
    throw backend_unavailable(subject + "no usable " + maker_name +
                              " driver or GPU: " + result.text());
  }
  if (ordinal < 0 || ordinal >= count) {
    throw backend_unavailable(subject + "this machine has " + std::to_string(count) + " " +
                              runtime_name + (count == 1 ? " device" : " devices"));
  }
  device_facts facts;
  if (const status result = get_facts(facts, ordinal); !result.ok()) {
    throw backend_unavailable(subject + result.text());
  }
  return facts;
}

// Devices are never destroyed: the runtime may shut down before static objects that hold arrays.
struct open_devices {
  static constexpr const char* process_name = runtime_name;

  struct entry {
    device state;
    entry* next;
  };
  std::atomic<entry*> newest{nullptr};
  std::mutex opening;
};

// Sets a device up at its first use. A failure is not remembered, so a later call tries again.
inline device& open_device(int ordinal) {
  using entry = open_devices::entry;
  open_devices& all = process_wide<open_devices>();
  std::atomic<entry*>& opened = all.newest;
  const auto find = [&]() -> device* {
    for (entry* each = opened; each != nullptr; each = each->next) {
      if (each->state.ordinal == ordinal) return &each->state;
    }
    return nullptr;
  };
  if (device* known = find()) return *known;

  const std::lock_guard lock(all.opening);
  if (device* known = find()) return *known;
  device_facts facts = find_device(ordinal);
  const device_scope scope(ordinal);
  opened = new entry{device(ordinal, std::move(facts)), opened};
  return opened.load()->state;
}

// A queue and its device, which need not be current. It supplies memory for the work of that queue
// alone.
struct device_queue {
  device_queue(int ordinal, queue* extra)
      : owner(open_device(ordinal)), target(extra != nullptr ? *extra : owner.main_queue) {}

  void* allocate(std::size_t bytes, std::size_t alignment) const {
    const std::size_t size = spare_blocks::size_for(bytes, alignment);
    if (void* const spare = size > 0 ? target.spares.take(size) : nullptr) return spare;
    const device_scope scope(owner.ordinal, owner.is_only_device);
    return owner.allocate(std::max(size, bytes), alignment);
  }

  void release(void* data, std::size_t bytes, std::size_t alignment) const noexcept {
    const std::size_t size = spare_blocks::size_for(bytes, alignment);
    if (size == 0 || !target.spares.keep(data, size))
      owner.release(data, std::max(size, bytes), alignment);
  }

  device& owner;
  queue& target;
};

// The same, with the device current during this object's lifetime.
struct active_queue : device_queue {
  using device_queue::device_queue;

  device_scope scope{owner.ordinal, owner.is_only_device};
};

}  // namespace ferry::detail::FERRY_DETAIL_GPU
