// Adds lenders to a block, and finds those that it no longer needs.
#pragma once

#include <ferry/memory/block_impl.hpp>
#include <ferry/memory/lenders.hpp>

namespace ferry::detail {

// Null for a view of other memory.
inline std::shared_ptr<block> block_under(const region& r) {
  return r.handle != nullptr ? *r.handle->owner : block::around(r.data, r.bytes(), {});
}

// A block forgets its links with its last handle, so those are taken over too. The caller holds the
// directory's lock.
FERRY_DETAIL_RARE inline void add_lender(block& borrower, const std::shared_ptr<block>& first) {
  block::link_set& links = block::link_set::of(borrower);
  address_map<bool> seen;
  growable<const std::shared_ptr<block>*> pending;
  for (pending.push_back(&first); !pending.empty();) {
    const std::shared_ptr<block>& next = *pending.back();
    pending.pop_back();
    if (next.get() == &borrower || seen.find(number_of(next.get())) != nullptr) continue;
    seen.add(number_of(next.get()));
    // To keep a handle, and not just the memory, could make a cycle.
    if (next->bytes() > 0 &&
        block::link_set::add(links.lenders,
                             next->is_borrowed() ? next : next->shared_from_this())) {
      links.lent_bytes += next->bytes();
    }
    if (next->links != nullptr)
      next->links->for_each([&](const std::shared_ptr<block>& each) { pending.push_back(&each); });
  }
}

// The walk costs about as much as the block's rows, so it waits until what is kept has doubled.
FERRY_DETAIL_RARE inline void drop_unused_lenders(const std::shared_ptr<block>& borrower,
                                                  const region& rows) {
  const std::span<const std::byte> all = borrower->outermost;
  std::unique_lock lock(block_directory::instance().mutex);
  block::link_set& links = block::link_set::of(*borrower);
  if (links.lent_bytes <= links.lent_limit || links.loans > 0 ||
      number_of(rows.data) - number_of(all.data()) >= all.size())
    return;
  const std::size_t version = links.version;
  lock.unlock();

  // A value whose one range is all the rows.
  element_range whole = rows;
  whole.data = all.data();
  whole.count = static_cast<index_t>(all.size() / rows.element->size);
  const type_descriptor holder{
      .size = 1, .refers = true, .open = [](const void* range, part_visitor& visitor) {
        visitor.elements(range, *static_cast<const element_range*>(range));
      }};
  block_images images;
  images.add_root(borrower);
  block::link_set::blocks used;
  std::shared_ptr<block> last;
  for_each_region({&whole, &holder}, images, [&](const region& r) {
    if (!r.is_range || r.count == 0 || (last != nullptr && last->holds(r.data, r.bytes())))
      return true;
    last = block::around(r.data, r.bytes(), {&borrower, 1});
    if (last != nullptr) block::link_set::add(used, last);
    return last != nullptr;
  });

  block::link_set::blocks still_used;
  std::size_t bytes = 0;
  lock.lock();
  if (links.version != version) return lock.unlock();
  links.lenders.for_each([&](const std::shared_ptr<block>& lender) {
    if (used.find(number_of(lender.get())) == nullptr) return;
    block::link_set::add(still_used, lender);
    bytes += lender->bytes();
  });
  links.lenders.swap(still_used);
  links.lent_bytes = bytes;
  links.lent_limit = 2 * bytes + borrower->bytes();
  lock.unlock();
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED
row_loan::row_loan(any_value out, std::initializer_list<any_value> inputs) {
  growable<std::shared_ptr<block>> lenders;
  for (const any_value& in : inputs) {
    if (in.object == nullptr) continue;
    for_each_outer_range(in, [&](const region& r) {
      if (auto found = block_under(r)) lenders.push_back(std::move(found));
    });
  }
  for_each_outer_range(out, [&](const region& r) {
    if (auto found = r.element->refers ? block_under(r) : nullptr)
      drop_unused_lenders(borrowers_.push_back(std::move(found)), r);
  });
  const std::lock_guard lock(block_directory::instance().mutex);
  for (const auto& borrower : borrowers_) {
    for (const auto& lender : lenders) add_lender(*borrower, lender);
  }
  for (const auto& borrower : borrowers_) {
    block::link_set& links = *borrower->links;
    if (links.lent_limit == 0) links.lent_limit = 2 * links.lent_bytes + borrower->bytes();
    ++links.loans;
    ++links.version;
  }
}

FERRY_DETAIL_COMPILED row_loan::~row_loan() {
  const std::lock_guard lock(block_directory::instance().mutex);
  for (const auto& borrower : borrowers_) --borrower->links->loans;
}

}  // namespace ferry::detail
