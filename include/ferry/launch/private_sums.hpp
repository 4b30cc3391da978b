// The CPU threads' own copies of an array that they only add to.
#pragma once

#include <atomic>
#include <cstring>
#include <ferry/backends/kernel_support.hpp>
#include <ferry/core/host/host_memory.hpp>
#include <ferry/core/host/small_loops.hpp>
#include <memory>

namespace ferry::detail {

template <class Number>
class private_sums {
 public:
  static constexpr index_t most_bytes = index_t{64} << 20;  // of all copies together

  // Threads that get no copy use atomics on the target.
  private_sums(Number* target, index_t size, index_t items) : target_(target), size_(size) {
    if (size == 0) return;
    const index_t affordable = most_bytes / index_t{sizeof(Number)} / size;
    const index_t threads = affordable < thread_limit() ? affordable : thread_limit();
    // Clearing and reading a number costs far less than an atomic, but is done for every number of
    // every copy. A launch with few items therefore gets no copies.
    if (threads == 0 || (threads * size - 16384) / 64 > items) return;
    copies_ = std::make_unique<copy[]>(static_cast<std::size_t>(threads));
    count_ = threads;
  }
  private_sums(const private_sums&) = delete;
  private_sums& operator=(const private_sums&) = delete;

  // Adds the copies to the target, also after a fault, since a kernel's writes stay written. It
  // uses atomics, as another host thread's launch may be adding to the target too.
  ~private_sums() {
    if (count_ == 0 || copies_[0].owner == nullptr) return;
    const auto add_up = [this](index_t first, index_t last) {
      for (index_t i = first; i < last; ++i) {
        wrapping sum = 0;
        for (index_t c = 0; c < count_; ++c) {
          if (const Number* const numbers = copies_[c].numbers())
            sum += static_cast<wrapping>(numbers[i]);
        }
        if (sum != 0) atomic_update<atomic_op::add>(target_ + i, static_cast<Number>(sum));
      }
    };
    size_ < 256 ? add_up(0, size_)
                : parallel_if_worthwhile(size_, size_, as_span_work(add_up, false));
  }

  using wrapping = std::conditional_t<std::is_integral_v<Number>, atomic_word<Number>, Number>;

  // Returns this thread's copy, zeroed at first use, or null if other threads have them all.
  [[gnu::noinline]] Number* of_this_thread() {
    const thread_state* const self = &this_thread();
    for (index_t c = 0; c < count_; ++c) {
      const thread_state* owner = copies_[c].owner.load(std::memory_order_relaxed);
      if (owner == nullptr && copies_[c].owner.compare_exchange_strong(owner, self)) {
        const std::size_t bytes = static_cast<std::size_t>(size_) * sizeof(Number);
        copies_[c].memory = host_buffer(round_up(bytes, cache_line));
        std::memset(copies_[c].memory.data(), 0, bytes);
        owner = self;
      }
      if (owner == self) return copies_[c].numbers();
    }
    return nullptr;
  }

 private:
  struct copy {
    std::atomic<const thread_state*> owner{nullptr};
    host_buffer memory;

    Number* numbers() const { return reinterpret_cast<Number*>(memory.data()); }
  };

  Number* target_;
  index_t size_;
  std::unique_ptr<copy[]> copies_;
  index_t count_ = 0;
};

}  // namespace ferry::detail
