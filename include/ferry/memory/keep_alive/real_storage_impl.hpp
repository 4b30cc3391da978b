// Owns a real object's storage, and checks that selected arrays still refer to it.
#pragma once

#include <cstring>
#include <ferry/memory/blocks/block_impl.hpp>
#include <ferry/memory/keep_alive/real_storage.hpp>
#include <string>

namespace ferry::detail {

struct real_storage::selection final : storage_watch {
  std::shared_ptr<block> whole;
  std::shared_ptr<block> elements;
  std::span<const std::byte> field;
  std::string field_before;
  std::string_view name;
  std::shared_ptr<void> old_storage;

  // Whether the object still has the elements. A swap may have given them to another field.
  bool is_current() const {
    bool found = std::memcmp(field.data(), field_before.data(), field.size()) == 0;
    if (found) return true;
    for_each_outer_range(whole->real->object_, [&](const region& r) {
      found |= r.data == elements->data() && r.bytes() >= elements->bytes();
    });
    return found;
  }

  std::string error_text() const {
    return join({"a kernel has resized ", name,
                 ", and an array from ferry::select still refers to its old elements. Select it "
                 "again after such a launch"});
  }

  void expect_current() const override {
    if (!is_current()) throw error(error_text());
  }
};

// Two real objects may come to keep each other, so the last handle releases the sources that are
// real objects. Other sources stay, as `release` must tell their memory from the object's own.
FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED std::shared_ptr<block> real_storage::adopt(
    std::shared_ptr<block> memory, any_value object, storage_releaser::piece contents) {
  object_ = object;
  contents_ = contents;
  block* const self = memory.get();
  self->outermost = {self->data(), self->bytes()};
  return {self, [memory = std::move(memory)](block* unused) mutable {
            if (unused->dependencies != nullptr) {
              std::unique_lock lock(block_directory::instance().mutex);
              block::dependency_set::blocks all;
              all.swap(unused->dependencies->row_sources);
              lock.unlock();
              all.for_each([](std::shared_ptr<block>& each) {
                if (each->real != nullptr) each = nullptr;
              });
              unused->real->row_sources_.swap(all);
            }
            memory.reset();
          }};
}

// If there is no memory for the releaser's list, the remaining storage leaks.
FERRY_DETAIL_COMPILED void real_storage::release(const block& memory) noexcept {
  if (contents_.release == nullptr) return;
  try {
    storage_releaser releaser(has_swapped_storage_ ||
                              (memory.dependencies != nullptr && memory.dependencies->version > 0));
    releaser.run(contents_);
    for (const storage_releaser::piece& each : shared_) releaser.run(each);
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

FERRY_DETAIL_COMPILED void real_storage::add_shared(const storage_releaser::piece& object) {
  const std::lock_guard lock(mutex_);
  try {
    shared_.push_back(object);
  } catch (...) {
    storage_releaser(false).run(object);
    throw;
  }
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED std::shared_ptr<block> real_storage::select(
    std::shared_ptr<block> whole, std::shared_ptr<block> elements, std::span<const std::byte> field,
    std::string_view name) {
  const auto made = std::make_shared<selection>();
  made->whole = std::move(whole);
  made->elements = std::move(elements);
  made->field = field;
  made->field_before.assign(reinterpret_cast<const char*>(field.data()), field.size());
  made->name = name;
  made->elements->watch = made.get();
  const std::lock_guard lock(mutex_);
  was_selected_ = true;
  std::weak_ptr<selection>* place = selections_.begin();
  while (place != selections_.end() && !place->expired()) ++place;
  (place != selections_.end() ? *place : selections_.push_back({})) = made;
  return {made, made->elements.get()};
}

FERRY_DETAIL_COMPILED void real_storage::leave_to_selections(const std::shared_ptr<void>& old) {
  const std::lock_guard lock(mutex_);
  for (std::weak_ptr<selection>& each : selections_) {
    const std::shared_ptr<selection> alive = each.lock();
    if (alive == nullptr || alive->is_current()) continue;
    alive->old_storage = old;
    alive->elements->watch = nullptr;
    each.reset();
  }
}

FERRY_DETAIL_COMPILED void real_storage::expect_selections() {
  if (!was_selected_) return;
  const std::lock_guard lock(mutex_);
  for (std::weak_ptr<selection>& each : selections_) {
    const std::shared_ptr<selection> alive = each.lock();
    if (alive == nullptr || alive->is_current()) continue;
    each.reset();
    throw kernel_fault(alive->error_text());
  }
}

}  // namespace ferry::detail
