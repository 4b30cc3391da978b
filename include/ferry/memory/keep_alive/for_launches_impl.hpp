// Records each block of a launch as a row source of those whose rows could point into it.
#pragma once

#include <cstring>
#include <ferry/memory/keep_alive/for_launches.hpp>
#include <ferry/memory/keep_alive/row_sources.hpp>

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
  ++block::dependency_set::of(*owner).writers_in_progress;
  added.types = types;
}

FERRY_DETAIL_COMPILED void launch_keep_alive::add_sources() {
  if (std::exchange(has_added_sources_, true)) return;
  const std::lock_guard lock(block_directory::instance().mutex);
  for (const entry& dependent : entries_) {
    if (dependent.types.takes != 0) --dependent.owner->dependencies->writers_in_progress;
  }
  for (entry& dependent : entries_) {
    if (dependent.types.takes == 0) continue;
    for (const entry& source : entries_) {
      if (&source != &dependent && (dependent.types.takes & source.types.gives) != 0)
        add_row_source(*dependent.owner, source.owner);
    }
    dependent.needs_walk = dependent.root_type != nullptr && is_worth_a_walk(*dependent.owner);
  }
}

FERRY_DETAIL_COMPILED void launch_keep_alive::finish() {
  add_sources();
  for (const entry& each : entries_) {
    if (each.types.takes == 0) continue;
    if (each.owner->real != nullptr) each.owner->real->expect_selections();
    if (each.needs_walk)
      drop_unused_sources(each.owner, {each.root, each.root_type}, each.is_whole);
  }
}

// A kernel that has failed may still have assigned rows.
FERRY_DETAIL_COMPILED launch_keep_alive::~launch_keep_alive() {
  try {
    add_sources();
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

}  // namespace ferry::detail
