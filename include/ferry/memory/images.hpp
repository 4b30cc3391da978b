// Host copies of whole blocks, each downloaded once, when an address in it is first needed.
#pragma once

#include <cstddef>
#include <ferry/memory/block.hpp>
#include <memory>

namespace ferry::detail {

struct block_image {
  const block* source;
  std::byte* bytes;

  std::byte* on_backend(const void* here) const {
    return source->data() + (static_cast<const std::byte*>(here) - bytes);
  }
};

class block_images {
 public:
  block_images();
  block_images(const block_images&) = delete;
  block_images& operator=(const block_images&) = delete;
  ~block_images();

  // Where borrowed memory is sought.
  void add_root(const std::shared_ptr<block>& root);
  // Its `bytes` may be null unless they are to be `read`.
  const block_image& around(const void* address, std::size_t bytes, bool read = true);
  // The image in whose bytes this host address lies.
  const block_image& with_copy_at(const void* here);

 private:
  struct state;
  state* state_;
};

// One thread's place in the images. What it returns lasts as long as they do.
struct image_cursor {
  block_images* images;
  bool on_device = false;  // the addresses that it is given are a back end's
  const block_image* last = nullptr;

  // The address that `resolve` was given.
  const void* original(const void* here) const {
    if (!on_device) return here;
    const bool in_last =
        last != nullptr && number_of(here) - number_of(last->bytes) < last->source->bytes();
    return (in_last ? *last : images->with_copy_at(here)).on_backend(here);
  }

  void* resolve(const void* address, std::size_t bytes) {
    if (!on_device || bytes == 0) return const_cast<void*>(address);
    if (last == nullptr || !last->source->holds(address, bytes))
      last = &images->around(address, bytes);
    return last->bytes + (static_cast<const std::byte*>(address) - last->source->data());
  }
};

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/memory/images_impl.hpp>
#endif
