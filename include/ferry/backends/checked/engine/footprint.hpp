// What one launch does to one allocation: its bytes before and after, and who wrote each.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ferry/backends/checked/engine/heap.hpp>
#include <utility>

namespace ferry::detail::checked {

// The last write to one byte.
struct mark {
  static constexpr std::uint32_t atomic = 1;
  static constexpr std::uint32_t maybe_padding = 2;  // once written as what may be padding
  static constexpr std::uint32_t flags = 3;
  static constexpr std::uint32_t phase_step = 4;

  std::uint32_t writer;  // 1 + the item's number in the whole launch, or 0
  std::uint32_t state;   // the flags, and how many barriers and fences the writer's unit had passed

  std::uint32_t phase() const { return state & ~flags; }
};

// The first position from `from` on at which two buffers differ, or `end`.
[[gnu::noinline]] inline std::size_t next_difference(const byte* a, const byte* b, std::size_t from,
                                                     std::size_t end) {
  if (from < end && a[from] != b[from]) return from;
  for (const std::size_t stride : {std::size_t{2048}, std::size_t{8}}) {
    while (end - from >= stride && std::memcmp(a + from, b + from, stride) == 0) from += stride;
  }
  while (from < end && a[from] == b[from]) ++from;
  return from;
}

class footprint {
 public:
  footprint(allocation& memory, bool is_local) : block(memory), local(is_local) {}

  // A reference to one element can be turned into a pointer to all, so the whole block is saved.
  FERRY_DETAIL_RARE void make_writable() {
    if (writable()) return;
    before_ = copy_of(block.data);
    flip_unset(bytes_in(before_));
  }
  bool writable() const { return before_.data() != nullptr; }

  // Puts `poison` in the unset bytes below `limit`, until the next rewind.
  void repoison(byte poison, std::size_t limit) {
    flip_ = poison ^ unset_poison;
    flip_limit_ = block.unset.empty() ? 0 : std::min(limit, block.bytes);
    flip_unset(block.data);
  }
  byte poison_at(std::size_t offset) const {
    return offset < flip_limit_ ? unset_poison ^ flip_ : unset_poison;
  }

  // Local memory is unset again for each group.
  void start_group() {
    std::memset(block.data, unset_poison, block.bytes);
    std::memset(block.data, unset_poison ^ flip_, flip_limit_);
  }

  // Saves the result of the first run, which is the one that the program sees.
  void keep_result() {
    if (!writable() || local) return;
    const bool same = std::memcmp(block.data, before(), block.bytes) == 0;
    result_ = same ? host_buffer() : copy_of(block.data);
    still_unset_.clear();
    still_unset_count_ = 0;
  }
  bool changed() const { return result_.data() != nullptr; }
  const byte* before() const { return bytes_in(before_); }
  const byte* result() const { return changed() ? bytes_in(result_) : before(); }

  void rewind() { restore(before()); }

  // After the second run, finds the bytes that are still unset: those that held each run's poison.
  void find_unset() {
    if (!writable() || block.unset.empty() || local) return;
    const byte* const first = result();
    std::size_t at = next_difference(first, block.data, 0, block.bytes);
    if (at < block.bytes) still_unset_.extend(block.bytes);
    for (; at < block.bytes; at = next_difference(first, block.data, at + 1, block.bytes)) {
      if (block.unset[at] == 0 || first[at] != unset_poison || block.data[at] != poison_at(at)) {
        continue;
      }
      still_unset_[at] = unset_poison;
      ++still_unset_count_;
    }
  }
  bool never_written() const {
    return (writable() ? still_unset_count_ : block.unset_count) == block.bytes;
  }

  // The next byte at which this run's result is not the first run's, or the block's size.
  [[gnu::noinline]] std::size_t next_disagreement(std::size_t at) const {
    if (!writable() || local) return block.bytes;
    for (;; ++at) {
      at = next_difference(result(), block.data, at, block.bytes);
      if (at == block.bytes || still_unset_count_ == 0) return at;
      if (still_unset_[at] == 0 || block.data[at] != poison_at(at)) return at;
    }
  }

  // False for padding, which holds whatever was on the stack and cannot be compared between runs.
  bool is_value(std::size_t offset) const {
    if (!values.empty()) return values[offset] != 0;
    if (typed && !padded) return true;
    const mark last = mark_of(offset);
    return last.writer != 0 && (last.state & mark::maybe_padding) == 0;
  }

  // Leaves the first run's result in the block.
  FERRY_DETAIL_RARE void commit() {
    restore(result());
    adopt_unset();
  }

  // Updates the block's unset bytes. If find_unset did not run, a writable block counts as set.
  FERRY_DETAIL_RARE void adopt_unset() {
    if (!writable()) return;
    if (still_unset_count_ == 0) return block.set_all();
    block.unset = std::move(still_unset_);
    block.unset_count = still_unset_count_;
  }

  mark mark_of(std::size_t offset) const {
    const mark* page = pages_.empty() ? nullptr : pages_[offset / page_bytes];
    return page != nullptr ? page[offset % page_bytes] : mark{};
  }

  mark& mark_at(std::size_t offset) {
    if (pages_.empty() || pages_[offset / page_bytes] == nullptr) [[unlikely]] {
      add_page(offset / page_bytes);
    }
    return pages_[offset / page_bytes][offset % page_bytes];
  }

  allocation& block;
  bool local;
  growable<byte> values;            // for a block with object images: 0 for each byte of padding
  bool typed = false;               // reached through a writable view, not only by raw pointers
  bool padded = false;              // its elements may have padding
  bool read_only = false;           // reached through a read-only view
  bool has_other_pointers = false;  // the job or an object image points into it, with no view
  std::size_t widest_use = 0;       // the most bytes that a view has handed out at once

 private:
  static constexpr std::size_t page_bytes = 256;
  static constexpr std::size_t slab_pages = huge_page / (page_bytes * sizeof(mark));

  static byte* bytes_in(const host_buffer& buffer) {
    return reinterpret_cast<byte*>(buffer.data());
  }

  host_buffer copy_of(const byte* data) const {
    host_buffer copy(block.bytes);
    std::memcpy(copy.data(), data, block.bytes);
    return copy;
  }

  FERRY_DETAIL_RARE void restore(const byte* saved) {
    if (writable()) {
      std::memcpy(block.data, saved, block.bytes);
    } else {
      flip_unset(block.data);
    }
    flip_ = 0;
    flip_limit_ = 0;
  }

  // Switches the unset bytes between the usual poison and this run's. A second call undoes it.
  [[gnu::noinline]] void flip_unset(byte* data) const {
    if (flip_ == 0) return;
    const byte* const unset = block.unset.begin();
    const std::size_t end = flip_limit_;
    const std::uint64_t flips = flip_ * 0x0101010101010101U;
    std::size_t at = 0;
    for (; at + 8 <= end; at += 8) {
      std::uint64_t word = 0;
      std::uint64_t flags = 0;
      std::memcpy(&word, data + at, 8);
      std::memcpy(&flags, unset + at, 8);
      word ^= flags & flips;
      std::memcpy(data + at, &word, 8);
    }
    for (; at < end; ++at) data[at] ^= unset[at] & flip_;
  }

  // Marks take eight times the bytes that they describe, so only pages that change have them.
  FERRY_DETAIL_RARE void add_page(std::size_t page) {
    if (pages_.empty()) pages_.extend((block.bytes - 1) / page_bytes + 1);
    if (spare_pages_ == 0) {
      const std::size_t count = std::min(slab_pages, pages_.size());
      slabs_.push_back(host_buffer(count * page_bytes * sizeof(mark)));
      spare_pages_ = count;
    }
    pages_[page] = reinterpret_cast<mark*>(slabs_.back().data()) + --spare_pages_ * page_bytes;
    std::memset(pages_[page], 0, page_bytes * sizeof(mark));
  }

  host_buffer before_;
  host_buffer result_;  // empty if the first run changed nothing
  growable<byte> still_unset_;
  std::size_t still_unset_count_ = 0;
  byte flip_ = 0;
  std::size_t flip_limit_ = 0;
  growable<mark*> pages_;
  growable<host_buffer> slabs_;
  std::size_t spare_pages_ = 0;
};

// Keeps footprints in the order in which they were added, at stable addresses.
class footprint_list {
  struct node {
    footprint value;
    node* next = nullptr;
  };

 public:
  struct iterator {
    node* at;

    footprint& operator*() const { return at->value; }
    void operator++() { at = at->next; }
    bool operator==(const iterator&) const = default;
  };

  footprint_list() = default;
  footprint_list(const footprint_list&) = delete;
  footprint_list& operator=(const footprint_list&) = delete;
  FERRY_DETAIL_RARE ~footprint_list() {
    while (first_ != nullptr) delete std::exchange(first_, first_->next);
  }

  iterator begin() const { return {first_}; }
  iterator end() const { return {nullptr}; }

  footprint& add(allocation& memory, bool is_local) {
    node* const added = *end_ = new node{{memory, is_local}};
    end_ = &added->next;
    return added->value;
  }

 private:
  node* first_ = nullptr;
  node** end_ = &first_;
};

}  // namespace ferry::detail::checked
