// Host copies of whole blocks, each downloaded once, when an address in it is first needed.
#pragma once

#include <cstddef>
#include <ferry/memory/blocks/block.hpp>
#include <memory>

namespace ferry::detail {

struct host_copy {
  const block* source;
  std::byte* bytes;

  std::byte* on_backend(const void* here) const {
    return source->data() + (static_cast<const std::byte*>(here) - bytes);
  }
};

class host_copies {
 public:
  host_copies();
  host_copies(const host_copies&) = delete;
  host_copies& operator=(const host_copies&) = delete;
  ~host_copies();

  // Borrowed memory is in no directory, so it is found only through the blocks added here.
  void add_root(const std::shared_ptr<block>& root);
  // The copy of the block that holds these bytes. It is downloaded only if `read` is true.
  const host_copy& around(const void* address, std::size_t bytes, bool read = true);
  // The copy in whose bytes this host address lies.
  const host_copy& with_copy_at(const void* here);

 private:
  struct state;
  state* state_;
};

// Translates addresses for one thread, and remembers the last block that it used. The addresses
// that it returns are valid for as long as the host_copies live.
struct host_copy_cursor {
  host_copies* copies;
  bool on_device = false;  // the addresses that it is given are a back end's
  const host_copy* last = nullptr;

  // The reverse of `resolve`: the back end's address for an address in a host copy.
  const void* original(const void* here) const {
    if (!on_device) return here;
    const bool in_last =
        last != nullptr && to_uintptr(here) - to_uintptr(last->bytes) < last->source->bytes();
    return (in_last ? *last : copies->with_copy_at(here)).on_backend(here);
  }

  void* resolve(const void* address, std::size_t bytes) {
    if (!on_device || bytes == 0) return const_cast<void*>(address);
    if (last == nullptr || !last->source->holds(address, bytes))
      last = &copies->around(address, bytes);
    return last->bytes + (static_cast<const std::byte*>(address) - last->source->data());
  }
};

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/memory/blocks/host_copies_impl.hpp>
#endif
