// A run of a back end's memory with shared ownership, and the counted transfers to and from it.
#pragma once

#include <cstddef>
#include <ferry/core/address_map.hpp>
#include <ferry/core/backend.hpp>
#include <ferry/core/growable.hpp>
#include <ferry/core/process.hpp>
#include <memory>
#include <mutex>

namespace ferry::detail {

template <class Backend>
void upload(const Backend& backend, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  const driver<Backend> device{backend};
  device.upload(to, from, bytes);
  count(device.totals().transfers, 1);
  count(device.totals().bytes_to_device, bytes);
}

// Waits, even for nothing.
template <class Backend>
void download(const Backend& backend, void* to, const void* from, std::size_t bytes) {
  const driver<Backend> device{backend};
  if (bytes == 0) return device.wait();
  device.download(to, from, bytes);
  count(device.totals().transfers, 1);
  count(device.totals().bytes_to_host, bytes);
}

class block : public std::enable_shared_from_this<block> {
 public:
  block() = default;
  block(const block&) = delete;
  block& operator=(const block&) = delete;
  [[gnu::noinline]] virtual ~block() = default;

  std::byte* data() const { return data_; }
  std::size_t bytes() const { return bytes_; }

  bool holds(const void* address, std::size_t bytes) const {
    const auto offset =
        reinterpret_cast<std::size_t>(address) - reinterpret_cast<std::size_t>(data_);
    return offset < bytes_ && bytes <= bytes_ - offset;
  }

  virtual void read_all(void* to) const = 0;
  virtual void write_all(const void* from) const = 0;

  // This block's elements point into `other`.
  void keep_alive(const std::shared_ptr<block>& other) {
    if (other == nullptr) return;
    const std::lock_guard lock(directory::instance().mutex);
    keep(other);
  }

  // This block's elements were assigned from those of `other`, and so point where those do.
  void keep_targets_of(block& other) {
    if (&other == this) return;
    const std::lock_guard lock(directory::instance().mutex);
    if (other.packed_) keep(other.shared_from_this());
    other.kept_.for_each([this](const std::shared_ptr<block>& kept) { keep(kept); });
  }

  // The owner for a block whose elements point into the block itself. Two such blocks may come to
  // keep each other, so what one keeps is let go with its last handle, not with its memory.
  static std::shared_ptr<block> as_packed(std::shared_ptr<block> memory) {
    block* self = memory.get();
    self->packed_ = true;
    return {self, [memory = std::move(memory)](block* unused) mutable {
              decltype(kept_) released;
              {
                const std::lock_guard lock(directory::instance().mutex);
                released.swap(unused->kept_);
              }
              memory.reset();
            }};
  }

  // The block around an address. A kernel may point an element at any array's memory, so all that
  // Ferry owns is searched; borrowed memory is found only through `roots`.
  static std::shared_ptr<block> around(const void* address, std::size_t bytes,
                                       const growable<std::shared_ptr<block>>& roots) {
    directory& all = directory::instance();
    const std::lock_guard lock(all.mutex);
    if (block* const* found = all.blocks.at_or_before(number_of(address))) {
      if ((*found)->holds(address, bytes)) return (*found)->weak_from_this().lock();
    }
    growable<const std::shared_ptr<block>*> pending;
    const auto search = [&](const std::shared_ptr<block>& next) { pending.push_back(&next); };
    for (const auto& root : roots) search(root);
    address_map<bool> seen;
    while (!pending.empty()) {
      const std::shared_ptr<block>& next = *pending.back();
      pending.pop_back();
      if (next->holds(address, bytes)) return next;
      if (seen.find(number_of(next.get())) != nullptr) continue;
      seen.add(number_of(next.get()));
      next->kept_.for_each(search);
    }
    return nullptr;
  }

 protected:
  [[gnu::noinline]] void enter_directory() {
    const std::lock_guard lock(directory::instance().mutex);
    directory::instance().blocks.add(number_of(data_), this);
  }

  [[gnu::noinline]] void leave_directory() {
    const std::lock_guard lock(directory::instance().mutex);
    directory::instance().blocks.erase(number_of(data_));
  }

  std::byte* data_ = nullptr;
  std::size_t bytes_ = 0;

 private:
  struct directory {
    static constexpr const char* process_name = "blocks";
    static directory& instance() { return process_wide<directory>(); }

    std::mutex mutex;
    address_map<block*> blocks;
  };

  void keep(const std::shared_ptr<block>& other) {
    const std::uintptr_t key = number_of(other.get());
    if (other.get() != this && kept_.find(key) == nullptr) kept_.add(key, other);
  }

  address_map<std::shared_ptr<block>> kept_;
  bool packed_ = false;
};

// Memory that the user owns.
template <class Backend>
class borrowed_block : public block {
 public:
  borrowed_block(const Backend& backend, void* data, std::size_t bytes) : backend_(backend) {
    data_ = static_cast<std::byte*>(data);
    bytes_ = bytes;
  }

  void read_all(void* to) const override { download(backend_, to, data_, bytes_); }
  void write_all(const void* from) const override { upload(backend_, data_, from, bytes_); }

 protected:
  Backend backend_;
};

template <class Backend>
class owned_block : public borrowed_block<Backend> {
 public:
  owned_block(const Backend& backend, std::size_t bytes, std::size_t alignment)
      : borrowed_block<Backend>(backend, nullptr, bytes), alignment_(alignment) {
    const driver<Backend> device{backend};
    this->data_ = static_cast<std::byte*>(device.allocate(bytes, alignment));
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
    const driver<Backend> device{this->backend_};
    device.release(this->data_, this->bytes_, alignment_);
    count(device.totals().live_bytes, -static_cast<index_t>(this->bytes_));
  }

 private:
  std::size_t alignment_;
};

// One kind of shared_ptr for all kinds of block, which make_shared would not give.
[[gnu::noinline]] inline std::shared_ptr<block> share(block* made) {
  return std::shared_ptr<block>(made);
}

// Null for no bytes.
template <class Backend>
[[gnu::noinline]] std::shared_ptr<block> new_block(const Backend& backend, std::size_t bytes,
                                                   std::size_t alignment) {
  if (bytes == 0) return nullptr;
  return share(new owned_block<Backend>(backend, bytes, alignment));
}

}  // namespace ferry::detail
