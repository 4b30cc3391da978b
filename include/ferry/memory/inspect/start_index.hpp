// Finds the copy of a range from the address of its start, with no sort and no search. Most
// pointers to one of many small objects point to its start.
//
// Each page of the source that has a start gets one bit for each word. The number of set bits
// before a start's own is its position in the list of copies. That is a fraction of a hash table's
// size, so it mostly stays in the cache, and it is filled in nearly the order of the addresses.
#pragma once

#include <bit>
#include <cstdint>
#include <ferry/memory/inspect/referents.hpp>

namespace ferry::detail {

class start_index {
 public:
  struct cell {
    std::uint32_t starts = 0;  // one bit for each of 32 words
    std::uint32_t before = 0;  // the number of starts in all earlier cells
  };

  // A start is left out if it is also a referent's end, or if it has two copies.
  void fill(const shared_list<referent>& all) {
    add_page(~std::uintptr_t{0});  // this one stays empty, and stands for every other page
    std::uint32_t count = 0;
    all.for_each([&](const referent& next) {
      if (!is_likely(next) || count == UINT32_MAX) return;
      if (slot_of(next.from / page_bytes) == 0) add_page(next.from / page_bytes);
      cell_at(next.from).starts |= bit_of(next.from);
      ++count;
    });
    count = 0;
    for (cell& each : cells_) each.before = std::exchange(count, count + count_ones(each.starts));
    copies_.extend(count);
    all.for_each([&](const referent& next) {
      if (next.bytes == 0) return;
      if (std::uintptr_t* const copy = entry(cell_at(next.end()), next.end())) *copy = left_out;
      std::uintptr_t* const copy = next.is_range ? entry(cell_at(next.from), next.from) : nullptr;
      if (copy != nullptr) *copy = *copy == 0 || *copy == next.to ? next.to : left_out;
    });
  }

  // A look-up has three steps, so that a caller can prefetch between them.
  cell& cell_at(std::uintptr_t address) const {
    return cells_[slot_of(address / page_bytes) * page_cells + address / cell_bytes % page_cells];
  }
  std::uintptr_t* entry(cell where, std::uintptr_t address) const {
    const std::uint32_t bit = bit_of(address);
    if ((where.starts & bit) == 0 || address % word_bytes != 0) return nullptr;
    return &copies_[where.before + count_ones(where.starts & (bit - 1))];
  }
  // Returns the address of the copy, or 0 if the index does not know it.
  static std::uintptr_t copy_in(const std::uintptr_t* entry) {
    return entry == nullptr || *entry == left_out ? 0 : *entry;
  }

 private:
  static constexpr std::size_t word_bytes = 8;
  static constexpr std::size_t cell_bytes = 32 * word_bytes;
  static constexpr std::size_t page_cells = 1024;
  static constexpr std::size_t page_bytes = page_cells * cell_bytes;
  static constexpr std::uintptr_t left_out = 1;

  // Few pointers lead to an array of raw pointers. An object that is no range may yet move.
  static bool is_likely(const referent& next) {
    return next.is_range && next.bytes > 0 && next.from % word_bytes == 0 && next.kind != nullptr &&
           (next.kind->is_plain || next.kind->has_parts);
  }
  static std::uint32_t bit_of(std::uintptr_t address) { return 1U << (address / word_bytes % 32); }

  // std::popcount is a call into the compiler's library, unless the program asks for a newer CPU.
  static std::uint32_t count_ones(std::uint32_t bits) {
    bits -= bits >> 1 & 0x55555555U;
    bits = (bits & 0x33333333U) + (bits >> 2 & 0x33333333U);
    return ((bits + (bits >> 4)) & 0x0f0f0f0fU) * 0x01010101U >> 24;
  }

  // Returns the place in a hash table that has the page's position in `pages_`, or else 0.
  std::uint32_t& slot_of(std::uintptr_t page) const {
    for (std::size_t at = page * 0x9e3779b97f4a7c15U >> hash_shift_;; ++at) {
      std::uint32_t& slot = slots_[at & (slots_.size() - 1)];
      if (pages_[slot] == page || slot == 0) return slot;
    }
  }

  [[gnu::noinline]] void add_page(std::uintptr_t page) {
    pages_.push_back(page);
    cells_.extend(page_cells);
    std::size_t first = pages_.size() - 1;
    if (4 * pages_.size() > slots_.size()) {
      slots_.clear();
      slots_.extend(std::bit_ceil(8 * pages_.size()));
      hash_shift_ = std::countl_zero(slots_.size()) + 1;
      first = 0;
    }
    for (std::size_t i = first; i < pages_.size(); ++i)
      slot_of(pages_[i]) = static_cast<std::uint32_t>(i);
  }

  growable<std::uintptr_t> pages_;
  growable<std::uint32_t> slots_;
  growable<cell> cells_;
  growable<std::uintptr_t> copies_;
  int hash_shift_ = 0;
};

}  // namespace ferry::detail
