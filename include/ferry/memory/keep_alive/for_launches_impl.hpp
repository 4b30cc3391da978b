// Lends each block of a launch to those whose rows could point into it.
#pragma once

#include <cstring>
#include <ferry/memory/keep_alive/for_launches.hpp>
#include <ferry/memory/keep_alive/lending.hpp>
#include <ferry/memory/keep_alive/real_storage.hpp>

namespace ferry::detail {

FERRY_DETAIL_COMPILED void launch_keep_alive::add(const std::shared_ptr<block>& owner,
                                                  row_types types, any_value root, bool is_whole) {
  if (owner == nullptr) return;
  if (owner->real != nullptr) types.gives &= ~row_types::swapped;  // a swap hands its storage over
  if (entries_.empty()) entries_.reserve(6);
  entry& added = entries_.push_back({owner, {0, types.gives}, nullptr, is_whole, false, {}});
  if (types.takes == 0) return;
  if (root.type->size <= sizeof(added.root))
    std::memcpy(added.root, root.object, (added.root_type = root.type)->size);
  const std::lock_guard lock(block_directory::instance().mutex);
  ++block::dependency_set::of(*owner).loans;
  added.types = types;
}

FERRY_DETAIL_COMPILED void launch_keep_alive::lend() {
  if (std::exchange(has_lent_, true)) return;
  const std::lock_guard lock(block_directory::instance().mutex);
  for (const entry& borrower : entries_) {
    if (borrower.types.takes != 0) --borrower.owner->dependencies->loans;
  }
  for (entry& borrower : entries_) {
    if (borrower.types.takes == 0) continue;
    for (const entry& lender : entries_) {
      if (&lender != &borrower && (borrower.types.takes & lender.types.gives) != 0)
        add_lender(*borrower.owner, lender.owner);
    }
    borrower.needs_walk = borrower.root_type != nullptr && is_worth_a_walk(*borrower.owner);
  }
}

FERRY_DETAIL_COMPILED void launch_keep_alive::finish() {
  lend();
  for (const entry& each : entries_) {
    if (each.types.takes == 0) continue;
    if (each.owner->real != nullptr) each.owner->real->expect_selections();
    if (each.needs_walk)
      drop_unused_lenders(each.owner, {each.root, each.root_type}, each.is_whole);
  }
}

// A kernel that has failed may still have assigned rows.
FERRY_DETAIL_COMPILED launch_keep_alive::~launch_keep_alive() {
  try {
    lend();
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace ferry::detail
