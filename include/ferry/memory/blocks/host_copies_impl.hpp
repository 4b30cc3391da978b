// Finds and downloads the block around an address.
#pragma once

#include <ferry/core/host/growable.hpp>
#include <ferry/core/host/host_memory.hpp>
#include <ferry/core/util/address_map.hpp>
#include <ferry/memory/blocks/host_copies.hpp>
#include <mutex>

namespace ferry::detail {

struct host_copies::state {
  struct entry : host_copy {
    std::shared_ptr<block> owner;
    host_buffer buffer;
  };

  std::mutex mutex;
  growable<std::shared_ptr<block>> roots;
  address_map<entry> copies;
};

[[gnu::noinline]] FERRY_DETAIL_COMPILED host_copies::host_copies() : state_(new state) {}
[[gnu::noinline]] FERRY_DETAIL_COMPILED host_copies::~host_copies() { delete state_; }

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void host_copies::add_root(
    const std::shared_ptr<block>& root) {
  const std::lock_guard lock(state_->mutex);
  state_->roots.push_back(root);
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED const host_copy& host_copies::around(const void* address,
                                                                             std::size_t bytes,
                                                                             bool read) {
  const std::lock_guard lock(state_->mutex);
  const std::shared_ptr<block> source =
      block::around(address, bytes, {state_->roots.begin(), state_->roots.size()});
  if (source == nullptr) {
    throw error(
        "a view refers to memory that no array holds. Keep an array alive for as long as "
        "elements that a kernel assigned from it are in use");
  }
  const std::uintptr_t key = to_uintptr(source.get());
  state::entry* copy = state_->copies.find(key);
  if (copy == nullptr)
    copy = &state_->copies.add(key, host_copy{source.get(), nullptr}, source, host_buffer());
  // Other threads read `bytes` without the lock, so it is set only once.
  if (copy->bytes == nullptr && (source->real != nullptr || source->is_all_host_memory()))
    copy->bytes = source->data();
  if (!read || copy->bytes != nullptr) return *copy;
  // Elements are aligned no more strictly than their block.
  const std::uintptr_t start = to_uintptr(source->data()) | huge_page;
  copy->buffer = host_buffer(source->bytes(), start & (~start + 1));
  source->read(copy->buffer.data(), source->data(), source->bytes());
  copy->bytes = copy->buffer.data();
  return *copy;
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED const host_copy& host_copies::with_copy_at(
    const void* here) {
  const std::lock_guard lock(state_->mutex);
  const host_copy* found = nullptr;
  state_->copies.for_each([&](const host_copy& copy) {
    if (copy.bytes != nullptr && to_uintptr(here) - to_uintptr(copy.bytes) < copy.source->bytes() &&
        (found == nullptr || !copy.source->is_all_host_memory()))
      found = &copy;
  });
  if (found == nullptr) throw error("an object on a back end lies outside every array");
  return *found;
}

}  // namespace ferry::detail
