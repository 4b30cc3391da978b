// Records the blocks of an algorithm's inputs as row sources of its output's blocks.
#pragma once

#include <ferry/memory/keep_alive/for_algorithms.hpp>
#include <ferry/memory/keep_alive/row_sources.hpp>

namespace ferry::detail {

// The block that holds a range, or null for a view of memory that Ferry does not own.
inline std::shared_ptr<block> block_under(const region& r) {
  return r.handle != nullptr ? *r.handle->owner : block::around(r.data, r.bytes(), {});
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED algorithm_keep_alive::algorithm_keep_alive(
    any_value out, std::initializer_list<any_value> inputs) {
  growable<std::shared_ptr<block>> sources;
  for (const any_value& in : inputs) {
    if (in.object == nullptr) continue;
    for_each_outer_range(in, [&](const region& r) {
      if (auto found = block_under(r)) sources.push_back(std::move(found));
    });
  }
  for_each_outer_range(out, [&](const region& r) {
    if (auto found = r.element->refers ? block_under(r) : nullptr)
      drop_unused_sources(dependents_.push_back(std::move(found)), one_range(r), false);
  });
  const std::lock_guard lock(block_directory::instance().mutex);
  for (const auto& dependent : dependents_) {
    for (const auto& source : sources) add_row_source(*dependent, source);
  }
  for (const auto& dependent : dependents_) {
    block::dependency_set& dependencies = *dependent->dependencies;
    ++dependencies.writers_in_progress;
    ++dependencies.version;
  }
}

FERRY_DETAIL_COMPILED algorithm_keep_alive::~algorithm_keep_alive() {
  const std::lock_guard lock(block_directory::instance().mutex);
  for (const auto& dependent : dependents_) --dependent->dependencies->writers_in_progress;
}

}  // namespace ferry::detail
