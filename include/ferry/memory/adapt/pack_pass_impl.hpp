// Where everything in one packed block goes, and the two passes that find and fill it.
#pragma once

#include <cstddef>
#include <cstring>
#include <ferry/core/host/host_memory.hpp>
#include <ferry/core/host/threads.hpp>
#include <ferry/memory/adapt/pack_pass.hpp>

namespace ferry::detail {

// The size of the redzone before an object image's array, on the checked back end. If a kernel
// frees the array, `free` reads the redzone as the allocation's header, and refuses it.
inline std::size_t front_redzone(const pack_context& context, const pack_source& what,
                                 std::size_t alignment) {
  return context.redzone != nullptr && what.is_image ? round_up(std::size_t{16}, alignment) : 0;
}

struct pack_section {
  pack_source what;
  std::size_t begin = 0;
  growable<pack_job*> jobs{};
};

// Records where elements that may be reached twice were put.
struct shared_slot {
  const pack_section* section = nullptr;  // else they are in the heap of the job that claimed them
  std::size_t heap_offset = 0;
  std::uintptr_t address = 0;  // once their block is allocated
  bool is_image = false;
};

struct pack_job {
  struct claim {
    shared_slot* slot;
    bool first;
  };

  pack_context& context;
  const pack_section& section;
  chunk part;
  bool reads_device;
  std::size_t heap_begin = 0;
  std::size_t heap_bytes = 0;
  std::size_t heap_alignment = 1;
  // What measuring found, in the order in which writing meets it again.
  growable<pack_section*> sections{};
  growable<claim> claims{};
  growable<std::shared_ptr<block>> kept{};
  bool uses_earlier_block = false;

  std::size_t section_end() const {
    return section.begin + static_cast<std::size_t>(part.last) * section.what.size +
           (part.last == section.what.count ? section.what.tail + section.what.redzone : 0);
  }

  [[gnu::noinline]] void run(std::byte* staging, std::byte* device) {
    pack_pass pass(*this, staging, device);
    write(section.what, pass, staging != nullptr ? staging + section.begin : nullptr, part);
    if (staging == nullptr) heap_bytes = pass.cursor, heap_alignment = pass.heap_alignment;
  }

  static void write(const pack_source& what, pack_pass& pass, std::byte* out, chunk part) {
    if (what.write != nullptr) return what.write(pass, what.elements, out, part.first, part.last);
    if (out == nullptr || part.last == 0) return;
    const auto skipped = static_cast<std::size_t>(part.first) * what.size;
    std::memcpy(out + skipped, static_cast<const char*>(what.elements) + skipped,
                static_cast<std::size_t>(part.last - part.first) * what.size);
  }
};

FERRY_DETAIL_COMPILED pack_pass::pack_pass(pack_job& job, std::byte* staging, std::byte* device)
    : context(job.context),
      source{{&job.context.sources, job.reads_device}},
      staging(staging),
      device(device),
      cursor(job.heap_begin),
      long_redzones(job.part.depth == 0 ? 16 : 0),
      job_(job),
      depth_(job.part.depth) {}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void pack_pass::keep_alive(
    const std::shared_ptr<block>& other) {
  if (!writing() && other != nullptr) job_.kept.push_back(other);
}

[[gnu::noinline]] FERRY_DETAIL_COMPILED void* pack_pass::place(const pack_source& what,
                                                               shared_slot* slot,
                                                               std::size_t lead) {
  if (what.count == 0 && what.tail + what.redzone == 0) return nullptr;
  const std::size_t bytes = static_cast<std::size_t>(what.count) * what.size;
  const bool is_long =
      what.write != nullptr ? context.work.should_delay(what.count, depth_) : bytes > 1 << 18;
  // Long arrays start where vector loads and a GPU's memory transactions do.
  const std::size_t alignment = bytes >= long_array && what.alignment < 128 ? 128 : what.alignment;
  if (is_long && what.count > 0 && urgent == 0 && lead == 0) {
    pack_source aligned = what;
    aligned.alignment = alignment;
    return delay(aligned, slot);
  }
  const std::size_t front = front_redzone(context, what, alignment);
  const std::size_t offset =
      take_heap(front + lead + bytes + what.tail + what.redzone, alignment) + front + lead;
  if (writing() && front > 0) context.redzone(device + offset - front - lead, front + lead, {});
  if (writing() && what.tail + what.redzone > 0) end_range(what, offset);
  if (slot != nullptr) slot->heap_offset = offset;
  ++depth_;
  pack_job::write(what, *this, writing() ? staging + offset : nullptr,
                  {0, what.count, depth_, false});
  --depth_;
  return on_device(offset);
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void pack_pass::end_range(const pack_source& what,
                                                                  std::size_t offset) {
  const std::size_t end = offset + static_cast<std::size_t>(what.count) * what.size;
  if (what.tail > 0) std::memset(staging + end, 0, what.tail);
  if (what.redzone > 0) context.redzone(device + end + what.tail, what.redzone, {});
}

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED void* pack_pass::delay(const pack_source& what,
                                                               shared_slot* slot) {
  if (writing()) {
    const std::size_t begin = job_.sections[next_section_++]->begin;
    if (const std::size_t front = front_redzone(context, what, what.alignment))
      context.redzone(device + begin - front, front, {});
    return end_range(what, begin), on_device(begin);
  }
  pack_section& section = *job_.sections.push_back(&context.work.make<pack_section>(what));
  if (slot != nullptr) slot->section = &section;
  const index_t length = what.write != nullptr ? worklist::task_length(what.count)
                                               : static_cast<index_t>((1 << 18) / what.size + 1);
  for (index_t first = 0; first < what.count; first += length) {
    const chunk part{first, what.count - first > length ? first + length : what.count, 1, true};
    pack_job* const job = section.jobs.push_back(
        &context.work.make<pack_job>(context, section, part, source.on_device));
    if (what.write == nullptr) continue;
    context.work.delay(
        [](const void* self, chunk) {
          static_cast<pack_job*>(const_cast<void*>(self))->run(nullptr, nullptr);
        },
        job, {});
  }
  return nullptr;
}

// If there are raw pointers, a spare byte after each range tells its end from the next one's start.
[[gnu::noinline]] FERRY_DETAIL_COMPILED void* pack_pass::place_range(pack_source what,
                                                                     std::size_t source_size,
                                                                     bool shared,
                                                                     const element_kind& kind) {
  if (context.relocations == nullptr || what.elements == nullptr)
    return place_shared(what, source_size, shared);
  if (what.tail + what.redzone == 0) what.tail = 1;
  void* const address = place_shared(what, source_size, shared);
  if (writing() && !context.repeats && (what.write == nullptr || what.is_image))
    context.relocations->add_referent(what.elements,
                                      static_cast<std::size_t>(what.count) * source_size, address,
                                      true, true, &kind);
  return address;
}

// The first job to reach shared elements packs them. Claiming them before that also ends a cycle.
FERRY_DETAIL_COMPILED void* pack_pass::place_shared(pack_source what, std::size_t source_size,
                                                    bool shared) {
  const bool flat = what.write == nullptr;
  const std::size_t size = what.size;
  std::size_t bytes = static_cast<std::size_t>(what.count) * source_size;
  std::size_t before = 0;
  const overlap* whole = context.overlaps.around(what.elements, bytes, flat);
  // An empty row of an image keeps its place among the others, at their end too.
  if (what.count == 0 && what.is_image && whole == nullptr && what.elements != nullptr)
    whole = context.overlaps.around(static_cast<const char*>(what.elements) - 1, 0, flat);
  if (what.count == 0 && (whole == nullptr || !what.is_image)) return place(what);
  if (whole != nullptr) {
    if (depth_ == 0 && bytes != whole->bytes) context.root_overlaps = true;
    if (whole->stays_in != nullptr)
      return keep_alive(whole->stays_in), const_cast<void*>(what.elements);
    before = to_uintptr(what.elements) - to_uintptr(whole->first);
    bytes = whole->bytes;
    what.elements = whole->first;
    what.count = static_cast<index_t>(flat ? bytes : bytes / source_size);
    if (flat) what.size = 1, what.alignment = whole->alignment;
    // One of the overlapping ranges may be a string, which needs its terminator.
    if (flat && context.has_images && what.tail < sizeof(char32_t)) what.tail = sizeof(char32_t);
  }
  const void* const start = std::exchange(what.elements, source.resolve(what.elements, bytes));
  if (whole == nullptr && !shared) return place(what);

  if (!writing()) {
    const identity key{start, whole != nullptr ? 0 : source_size, whole};
    void* slot = context.work.claim(key, nullptr);
    void* const offered = slot != nullptr ? nullptr
                                          : ::new (context.work.allocate<shared_slot>(1))
                                                shared_slot{.is_image = what.is_image};
    if (slot == nullptr) slot = context.work.claim(key, offered);
    if (!flat && static_cast<shared_slot*>(slot)->is_image != what.is_image) {
      throw error(
          "a FERRY_CLASS shares structs or containers with something outside it, where they have "
          "another form on a back end. Give their type FERRY_CLASS too");
    }
    job_.uses_earlier_block |=
        job_.claims.push_back({static_cast<shared_slot*>(slot), slot == offered}).slot->address !=
        0;
  }
  const pack_job::claim claim = job_.claims[next_claim_++];
  if (claim.first)
    place(what, writing() ? nullptr : claim.slot, flat ? to_uintptr(start) % what.alignment : 0);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<void*>(claim.slot->address +
                                 (flat ? before : before / source_size * size));
}

class pack_layout {
 public:
  FERRY_DETAIL_RARE explicit pack_layout(pack_job& root) {
    jobs.push_back(&root);
    for (std::size_t done = 0; done < jobs.size(); ++done) {
      for (pack_section* section : jobs[done]->sections) {
        const pack_source& what = section->what;
        bytes += front_redzone(root.context, what, what.alignment);
        section->begin =
            reserve(static_cast<std::size_t>(what.count) * what.size + what.tail + what.redzone,
                    what.alignment);
        for (pack_job* job : section->jobs) jobs.push_back(job);
      }
    }
    heaps_begin_ = bytes;
    for (pack_job* job : jobs) job->heap_begin = reserve(job->heap_bytes, job->heap_alignment);
  }

  FERRY_DETAIL_RARE void write(const std::shared_ptr<block>& owner, pack_context& context) const {
    const block& target = *owner;
    counters& totals = context.totals;
    for (const pack_job* job : jobs) {
      for (const auto& [slot, first] : job->claims) {
        if (!first) continue;
        slot->address =
            to_uintptr(target.data()) +
            (slot->section != nullptr ? slot->section->begin : job->heap_begin + slot->heap_offset);
      }
    }
    if (!target.on_host() && context.relocations == nullptr) return write_in_batches(target);
    run(0, jobs.size(),
        context.relocations != nullptr ? context.stage(*context.relocations, owner) : target.data(),
        target.data());
    if (!target.on_host()) return;
    count(totals.transfers, 1);
    count(totals.bytes_to_device, bytes);
  }

  growable<pack_job*> jobs;
  std::size_t bytes = 0;
  std::size_t alignment = 1;

 private:
  [[gnu::noinline]] void run(std::size_t first, std::size_t last, std::byte* staging,
                             std::byte* device) const {
    parallel_tasks(static_cast<index_t>(last - first), [&](index_t i) {
      jobs[first + static_cast<std::size_t>(i)]->run(staging, device);
    });
  }

  std::size_t reserve(std::size_t more, std::size_t aligned_to) {
    const std::size_t begin = round_up(bytes, aligned_to);
    bytes = begin + more;
    if (aligned_to > alignment) alignment = aligned_to;
    return begin;
  }

  // Sections and heaps both lie in the order of their jobs, so each batch of jobs completes one run
  // of each. Those two runs are uploaded while the next batch is written.
  FERRY_DETAIL_RARE void write_in_batches(const block& target) const {
    constexpr std::size_t batch_bytes = std::size_t{8} << 20;
    const host_buffer staging(bytes, alignment);
    const auto send = [&](std::size_t& done, std::size_t end) {
      target.write(target.data() + done, staging.data() + done, end - done);
      done = end;
    };
    std::size_t sections_done = 0;
    std::size_t heaps_done = heaps_begin_;
    if (bytes <= batch_bytes) {
      run(0, jobs.size(), staging.data(), target.data());
      return send(sections_done, bytes);
    }
    for (std::size_t first = 0, last = 1; first < jobs.size(); ++last) {
      const pack_job& job = *jobs[last - 1];
      const std::size_t heaps_end = job.heap_begin + job.heap_bytes;
      const std::size_t ready = job.section_end() - sections_done + heaps_end - heaps_done;
      if (ready < batch_bytes && last < jobs.size()) continue;
      run(first, last, staging.data(), target.data());
      send(sections_done, job.section_end());
      send(heaps_done, heaps_end);
      first = last;
    }
  }

  std::size_t heaps_begin_ = 0;
};

FERRY_DETAIL_RARE FERRY_DETAIL_COMPILED std::shared_ptr<block> pack_pass::pack(
    pack_context& context, pack_source::writer root, const void* state, void* result) {
  const auto run_root = [&](pack_pass& pass) { root(pass, state, result, 0, 0); };
  const pack_section start{
      {&run_root, 0, 0, 1, [](pack_pass& pass, const void* f, void*, index_t, index_t) {
         (*static_cast<decltype(&run_root)>(f))(pass);
       }}};
  context.root_overlaps = false;
  pack_job first{context, start, {}, false};
  first.run(nullptr, nullptr);
  context.work.finish();
  const pack_layout layout(first);
  // A value that lies wholly in other blocks needs no bytes, but needs a block to keep those alive.
  if (layout.bytes == 0 && !first.uses_earlier_block && first.kept.empty()) return nullptr;
  std::shared_ptr<block> owner =
      block::as_nested(context.allocate(context.target.backend, layout.bytes, layout.alignment));
  // With no bytes to write, measuring has found the addresses.
  if (layout.bytes > 0) layout.write(owner, context);
  bool has_shared_slots = false;
  bool uses_earlier_block = false;
  for (const pack_job* job : layout.jobs) {
    for (const auto& kept : job->kept) owner->keep_alive(kept);
    has_shared_slots |= !job->claims.empty();
    uses_earlier_block |= job->uses_earlier_block;
  }
  for (const auto& earlier : context.blocks_with_shared_slots) {
    if (uses_earlier_block) owner->keep_alive(earlier);
  }
  if (has_shared_slots) context.blocks_with_shared_slots.push_back(owner);
  return owner;
}

}  // namespace ferry::detail
