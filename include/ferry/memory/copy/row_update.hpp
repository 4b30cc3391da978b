// Plans the copy of many short rows of plain elements by batches, on all threads. A change for each
// row would cost several times as much as the row's bytes do.
#pragma once

#include <ferry/core/host/threads.hpp>
#include <ferry/memory/copy/copy_plan.hpp>

namespace ferry::detail {

// Each batch's sources are gathered into staged bytes. Packed targets then take those in one write.
// Containers that own their storage take them row by row at the commit.
template <class To, class From>
class row_update {
 public:
  static constexpr index_t batch_length = 2048;

  // `to` and `from` are readable, and the readers tell where their rows' elements lie.
  row_update(To* to, const reader& target, const From* from, const reader& source)
      : to_(to), from_(from), source_(source), on_device_(target.on_device) {}

  // Calls one_by_one(first, last) for the batches that it does not plan: those with long rows, rows
  // of other shapes, or targets that should be packed and are not.
  template <class F>
  void run(copy_plan& plan, index_t count, const path_node* path, const F& one_by_one) const {
    // The plan does not list the rows that are scattered, so nothing else may write to them.
    if (scatters() && plan.settings.may_alias) return one_by_one(0, count);
    const index_t batch_count = ceil_div(count, batch_length);
    batch* const batches = plan.work.allocate<batch>(batch_count);
    std::size_t total = 0;
    for (index_t b = 0; b < batch_count; ++b) {
      const index_t last = b + 1 < batch_count ? (b + 1) * batch_length : count;
      batches[b] = scatters() ? measure(from_, b * batch_length, last)
                              : measure(to_, b * batch_length, last);
      batches[b].offset = total;
      total += batches[b].bytes;
    }
    auto* const staged = plan.work.allocate<std::byte>(static_cast<index_t>(total));
    parallel_tasks(batch_count, [&](index_t b) {
      if (batches[b].bytes > 0 && !gather(batches[b], staged)) batches[b].bytes = 0;
    });
    for (const batch& next : std::span(batches, static_cast<std::size_t>(batch_count))) {
      const block* const target =
          on_device_ && next.bytes > 0 ? plan.block_around(next.start, 1) : nullptr;
      if (next.bytes == 0 || (target != nullptr && !target->holds(next.start, next.bytes))) {
        one_by_one(next.first, next.last);
      } else if (!scatters()) {
        plan.write(next.start, target, staged + next.offset, next.bytes, false, path);
      }
    }
    if (!scatters()) return;
    plan.transfer_last([self = *this, batches, batch_count, staged] {
      parallel_tasks(batch_count, [&](index_t b) { self.scatter(batches[b], staged); });
    });
  }

 private:
  struct batch {
    index_t first;
    index_t last;
    void* start = nullptr;   // of the packed side's elements
    std::size_t bytes = 0;   // from there to their end, or 0 if the batch is not staged
    std::size_t offset = 0;  // in the staged bytes
  };

  bool scatters() const { return is_owner<To> && !on_device_; }

  template <class Row>
  static batch measure(const Row* rows, index_t first, index_t last) {
    constexpr std::size_t most_bytes = 256 * std::size_t{batch_length};
    batch all{first, last};
    while (first < last && bytes_of(rows[first]) == 0) ++first;
    while (first < last && bytes_of(rows[last - 1]) == 0) --last;
    if (first == last) return all;
    all.start = address_of(rows[first]);
    const std::size_t bytes =
        to_uintptr(address_of(rows[last - 1])) + bytes_of(rows[last - 1]) - to_uintptr(all.start);
    all.bytes = bytes <= most_bytes ? bytes : 0;
    return all;
  }

  bool gather(const batch some, std::byte* staged) const {
    const row_update self = *this;  // a copy stays in registers while bytes are written
    reader source = source_;
    std::size_t used = 0;
    for (index_t i = some.first; i < some.last; ++i) {
      const To& to = self.to_[i];
      const std::size_t bytes = bytes_of(to);
      if (bytes > some.bytes - used) return false;
      if constexpr (rule_of<To>::rank == 1) {
        if (bytes != bytes_of(self.from_[i])) return false;
      } else {
        if (shape_of(to) != shape_of(self.from_[i])) return false;
      }
      if (!self.scatters() && bytes > 0 &&
          to_uintptr(address_of(to)) != to_uintptr(some.start) + used)
        return false;
      if (i + 32 < some.last) __builtin_prefetch(address_of(self.from_[i + 32]));
      copy_few_bytes(staged + some.offset + used, source.begin(self.from_[i]), bytes);
      used += bytes;
    }
    return true;
  }

  void scatter(const batch some, const std::byte* staged) const {
    const To* const to = to_;
    const std::byte* next = staged + some.offset;
    for (index_t i = some.first; i < some.last && some.bytes > 0; ++i) {
      const std::size_t bytes = bytes_of(to[i]);
      if (i + 32 < some.last) __builtin_prefetch(address_of(to[i + 32]), 1);
      copy_few_bytes(static_cast<std::byte*>(address_of(to[i])), next, bytes);
      next += bytes;
    }
  }

  To* to_;
  const From* from_;
  reader source_;
  bool on_device_;  // whether the targets are
};

}  // namespace ferry::detail
