// Lends the blocks of an algorithm's inputs to those of its output.
#pragma once

#include <ferry/memory/keep_alive/for_algorithms.hpp>
#include <ferry/memory/keep_alive/lending.hpp>

namespace ferry::detail {

// Null for a view of other memory.
inline std::shared_ptr<block> block_under(const region& r) {
  return r.handle != nullptr ? *r.handle->owner : block::around(r.data, r.bytes(), {});
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED algorithm_keep_alive::algorithm_keep_alive(
    any_value out, std::initializer_list<any_value> inputs) {
  growable<std::shared_ptr<block>> lenders;
  for (const any_value& in : inputs) {
    if (in.object == nullptr) continue;
    for_each_outer_range(in, [&](const region& r) {
      if (auto found = block_under(r)) lenders.push_back(std::move(found));
    });
  }
  for_each_outer_range(out, [&](const region& r) {
    if (auto found = r.element->refers ? block_under(r) : nullptr)
      drop_unused_lenders(borrowers_.push_back(std::move(found)), one_range(r), false);
  });
  const std::lock_guard lock(block_directory::instance().mutex);
  for (const auto& borrower : borrowers_) {
    for (const auto& lender : lenders) add_lender(*borrower, lender);
  }
  for (const auto& borrower : borrowers_) {
    block::dependency_set& dependencies = *borrower->dependencies;
    ++dependencies.loans;
    ++dependencies.version;
  }
}

FERRY_DETAIL_COMPILED algorithm_keep_alive::~algorithm_keep_alive() {
  const std::lock_guard lock(block_directory::instance().mutex);
  for (const auto& borrower : borrowers_) --borrower->dependencies->loans;
}

}  // namespace ferry::detail
