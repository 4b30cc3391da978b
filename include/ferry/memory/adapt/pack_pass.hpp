// The part of packing that knows no types: it finds a place in one block for each range.
//
// A job walks some elements twice in the same order: once to measure, once to write. A short range
// that it meets goes into the job's own part of the block, its heap. A long or deep one gets a
// section, with jobs of its own. Jobs write to disjoint bytes, so they run in parallel.
#pragma once

#include <cstddef>
#include <ferry/core/host/growable.hpp>
#include <ferry/core/util/worklist.hpp>
#include <ferry/memory/adapt/overlaps.hpp>
#include <ferry/memory/inspect/reader.hpp>
#include <ferry/memory/inspect/relocation_table.hpp>

namespace ferry::detail {

class pack_pass;
struct pack_job;
struct shared_slot;

// The state that all blocks of one `adapt` have in common, so that fields can share memory.
struct pack_context {
  template <class Backend>
  [[gnu::noinline]] FERRY_DETAIL_RARE pack_context(const Backend& backend, bool shares_arrays)
      : target(backend, shares_arrays),
        totals(driver<Backend>{backend}.totals()),
        allocate([](const void* on, std::size_t bytes, std::size_t alignment) {
          const Backend& where = *static_cast<const Backend*>(on);
          return bytes > 0 ? new_block(where, bytes, alignment)
                           : block::share(new borrowed_block<Backend>(where, nullptr, 0));
        }) {}

  destination target;
  counters& totals;
  std::shared_ptr<block> (*allocate)(const void* backend, std::size_t bytes, std::size_t alignment);
  host_copies sources;
  overlap_table overlaps;
  bool root_overlaps = false;  // the last block's outermost elements are a part of others
  growable<std::shared_ptr<block>> blocks_with_shared_slots;
  worklist work{worklist::all_threads};

  // The rest is used only if the value holds a FERRY_CLASS.
  bool has_images = false;
  virtual_table tables = virtual_table::kept;
  redzone_function redzone = nullptr;
  relocation_table* relocations = nullptr;  // if there are raw pointers
  bool repeats = false;    // one value is copied many times, so it has no one place
  bool will_move = false;  // a real object's bytes will be moved, so no pointer may lead into them
  // With `relocations`, returns a block's staging bytes, and holds them until its pointers are
  // known.
  std::byte* (*stage)(relocation_table& relocations,
                      const std::shared_ptr<block>& target) = nullptr;
};

// Elements to be packed.
struct pack_source {
  // `out` is null while measuring.
  using writer = void (*)(pack_pass& pass, const void* elements, void* out, index_t first,
                          index_t last);

  const void* elements;
  index_t count;
  std::size_t size;  // of one, in the block
  std::size_t alignment;
  writer write = nullptr;   // null for bytes that are copied as they are
  bool is_image = false;    // the elements keep their layout
  std::size_t tail = 0;     // zeros after them
  std::size_t redzone = 0;  // and then bytes that the checked back end watches
};

class pack_pass {
 public:
  static constexpr std::size_t long_array = 4096;  // bytes

  // Runs `root` in both passes, with `result` as its `out`, and returns the new block. Returns null
  // if the value needs no memory.
  static std::shared_ptr<block> pack(pack_context& context, pack_source::writer root,
                                     const void* state, void* result);

  // `place` and `place_range` return the address on the back end, or null while measuring.
  void* place(const pack_source& what, shared_slot* slot = nullptr, std::size_t lead = 0);
  // Places a contiguous range, which may be reached twice. A source element has `source_size`
  // bytes.
  void* place_range(pack_source what, std::size_t source_size, bool shared,
                    const element_kind& kind);
  void* on_device(std::size_t offset) const { return writing() ? device + offset : nullptr; }

  void keep_alive(const std::shared_ptr<block>& other);
  std::size_t take_heap(std::size_t bytes, std::size_t alignment) {
    if (alignment > heap_alignment) heap_alignment = alignment;
    const std::size_t offset = (cursor + alignment - 1) & ~(alignment - 1);
    cursor = offset + bytes;
    return offset;
  }
  // On the checked back end an object image's ranges have redzones, and the first few are long.
  std::size_t next_redzone() {
    return context.redzone == nullptr ? 0 : long_redzones-- > 0 ? 1 << 16 : 256;
  }
  bool writing() const { return staging != nullptr; }
  // Whether measuring has left that many elements with a writer to other jobs, if they came next.
  bool has_put_off(index_t count) const {
    return writing() && urgent == 0 && context.work.should_delay(count, depth_);
  }

  pack_context& context;
  reader source;
  std::byte* staging;  // where the pass writes, or null while it measures
  std::byte* device;
  std::size_t cursor;  // in the job's heap
  std::size_t heap_alignment = 1;
  int long_redzones;
  int urgent = 0;  // nothing is put off while this is positive

 private:
  friend struct pack_job;
  pack_pass(pack_job& job, std::byte* staging, std::byte* device);
  void* place_shared(pack_source what, std::size_t source_size, bool shared);
  void end_range(const pack_source& what, std::size_t offset);
  void* delay(const pack_source& what, shared_slot* slot);

  pack_job& job_;
  int depth_;
  std::size_t next_section_ = 0;
  std::size_t next_claim_ = 0;
};

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/memory/adapt/pack_pass_impl.hpp>
#endif
