// A run of a back end's memory with shared ownership, and the counted transfers to and from it.
#pragma once

#include <cstddef>
#include <ferry/core/backend/backend.hpp>
#include <ferry/core/backend/profile.hpp>
#include <ferry/core/compiler/compiled.hpp>
#include <ferry/core/host/growable.hpp>
#include <ferry/core/types/meta.hpp>
#include <memory>
#include <span>

namespace ferry::detail {

template <class Backend>
void upload(const Backend& backend, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  const driver<Backend> device{backend};
  device.upload(to, from, bytes);
  count(device.totals().transfers, 1);
  count(device.totals().bytes_to_device, bytes);
}

// Waits for the queue, even if there are no bytes to download.
template <class Backend>
void download(const Backend& backend, void* to, const void* from, std::size_t bytes) {
  const driver<Backend> device{backend};
  if (bytes == 0) return device.wait();
  device.download(to, from, bytes);
  count(device.totals().transfers, 1);
  count(device.totals().bytes_to_host, bytes);
}

class real_storage;

// Guards an array that was selected from a real object: throws if a kernel has freed its memory.
struct storage_watch {
  virtual void expect_current() const = 0;

 protected:
  ~storage_watch() = default;
};

class block : public std::enable_shared_from_this<block> {
 public:
  block(void* data, std::size_t bytes, bool on_host)
      : data_(static_cast<std::byte*>(data)), bytes_(bytes), on_host_(on_host) {}
  block(const block&) = delete;
  block& operator=(const block&) = delete;
  [[gnu::noinline]] virtual ~block() { release_dependencies(); }

  std::byte* data() const { return data_; }
  std::size_t bytes() const { return bytes_; }
  bool on_host() const { return on_host_; }
  bool is_borrowed() const { return !in_directory_; }

  bool holds(const void* address, std::size_t bytes) const {
    const auto offset =
        reinterpret_cast<std::size_t>(address) - reinterpret_cast<std::size_t>(data_);
    return offset < bytes_ && bytes <= bytes_ - offset;
  }

  // These transfer in the queue of the block's back end, in whose memory `address` lies.
  virtual void read(void* to, const void* address, std::size_t bytes) const = 0;
  virtual void write(void* address, const void* from, std::size_t bytes) const = 0;
  // Returns the block's back end if its type has this type_key, and otherwise null.
  virtual const void* backend_as(const void* type) const = 0;

  // The other blocks that this block's elements point into. block_impl.hpp defines the set.
  struct dependency_set;
  dependency_set* dependencies = nullptr;

  // Keeps `other` alive for as long as this block has a handle.
  void keep_alive(const std::shared_ptr<block>& other);

  // The blocks that `keep_alive` has added. `let_go` removes one, if it is among them.
  growable<std::shared_ptr<block>> kept_blocks() const;
  void let_go(const block& other) noexcept;

  // What a block holds for a field of another block's object. See containers/resend/.
  enum class role : unsigned char { none, one_array, fields };
  role field_role = role::none;
  std::size_t used_field_bytes = 0;  // of its field blocks that the last survey found in use

  // Makes the owner for a block whose elements hold pointers. Two such blocks may come to depend on
  // each other, so a block drops its dependencies with its last handle, not with its memory.
  static std::shared_ptr<block> as_nested(std::shared_ptr<block> memory);

  // The block around an address, or null. A kernel may point an element at any array's memory, so
  // all that Ferry owns is searched; borrowed memory is found only through `roots`.
  static std::shared_ptr<block> around(const void* address, std::size_t bytes,
                                       std::span<const std::shared_ptr<block>> roots);

  // Takes ownership of a new block. make_shared would compile a control block for each back end.
  static std::shared_ptr<block> share(block* made);

  // The one owner that all blocks with rows in this one share. See keep_alive/row_sources.hpp.
  std::weak_ptr<std::shared_ptr<block>> dependents_owner;

  // These serve the real objects of real_object.hpp. Their containers lie on the heap, so each
  // depends on one block that stands for all of the host's memory.
  real_storage* real = nullptr;
  const storage_watch* watch = nullptr;
  bool is_all_host_memory() const { return bytes_ == all_bytes; }
  static constexpr std::size_t all_bytes = ~std::size_t{0} / 2;

  // The outermost elements of a nested array, which lead to all the rest. Empty if not known.
  std::span<const std::byte> outermost;

 protected:
  void enter_directory();
  void leave_directory() noexcept;

  std::byte* data_;
  std::size_t bytes_;

 private:
  void release_dependencies() noexcept;

  bool on_host_;
  bool in_directory_ = false;
};

inline void expect_current(const std::shared_ptr<block>& owner) {
  if (owner != nullptr && owner->watch != nullptr) owner->watch->expect_current();
}

// A block over memory that the user owns.
template <class Backend>
class borrowed_block : public block {
 public:
  borrowed_block(const Backend& backend, void* data, std::size_t bytes)
      : block(data, bytes, !is_gpu<Backend>), backend(backend) {}

  void read(void* to, const void* address, std::size_t bytes) const override {
    download(backend, to, address, bytes);
  }
  void write(void* address, const void* from, std::size_t bytes) const override {
    upload(backend, address, from, bytes);
  }
  const void* backend_as(const void* type) const override {
    return type == &type_key<Backend> ? &backend : nullptr;
  }

  const Backend backend;
};

template <class Backend>
class owned_block : public borrowed_block<Backend> {
 public:
  owned_block(const Backend& backend, std::size_t bytes, std::size_t alignment)
      : borrowed_block<Backend>(backend, driver<Backend>{backend}.allocate(bytes, alignment),
                                bytes),
        alignment_(alignment) {
    const driver<Backend> device{backend};
    try {
      this->enter_directory();
    } catch (...) {
      device.release(this->data_, bytes, alignment);
      throw;
    }
    count(device.totals().allocations, 1);
    count(device.totals().live_bytes, bytes);
  }

  ~owned_block() override {
    this->leave_directory();
    const driver<Backend> device{this->backend};
    device.release(this->data_, this->bytes_, alignment_);
    count(device.totals().live_bytes, -static_cast<index_t>(this->bytes_));
  }

 private:
  std::size_t alignment_;
};

// Allocates a block, or returns null if `bytes` is 0.
template <class Backend>
[[gnu::noinline]] std::shared_ptr<block> new_block(const Backend& backend, std::size_t bytes,
                                                   std::size_t alignment) {
  if (bytes == 0) return nullptr;
  if (is_profiling()) add_to_profile(backend.name(), driver<Backend>{backend}.totals());
  return block::share(new owned_block<Backend>(backend, bytes, alignment));
}

}  // namespace ferry::detail

#if FERRY_DETAIL_DEFINES_COMPILED
#include <ferry/memory/blocks/block_impl.hpp>
#endif
