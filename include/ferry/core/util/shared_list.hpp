// A list to which several threads append. It grows by chunks, so it needs little more memory than
// its elements do.
#pragma once

#include <atomic>
#include <cstddef>
#include <ferry/core/host/growable.hpp>
#include <mutex>
#include <utility>

namespace ferry::detail {

// A number that tends to differ between threads. Each shared library may count for itself.
inline std::size_t number_of_this_thread() {
  static std::atomic<std::size_t> next{0};
  thread_local const std::size_t own = next++;
  return own;
}

template <class T>
class shared_list {
 public:
  [[gnu::noinline]] void push_back(const T& value) {
    shard& own = shards_[number_of_this_thread() % shard_count];
    const std::lock_guard lock(own.mutex);
    if (own.chunks.empty() || own.chunks.back().size() == own.room) {
      const std::size_t room =
          own.chunks.empty() ? 16 : own.room * (own.room < longest_chunk ? 8 : 1);
      growable<T> chunk;
      chunk.reserve(room);
      own.chunks.push_back(std::move(chunk));
      own.room = room;
    }
    own.chunks.back().push_back(value);
  }

  // No thread may append meanwhile.
  template <class F>
  void for_each(const F& f) const {
    for (const shard& each : shards_) {
      for (const growable<T>& chunk : each.chunks) {
        for (const T& value : chunk) f(value);
      }
    }
  }

  // Empties the list and returns its chunks. What one thread has added stays in order.
  growable<growable<T>> take() {
    growable<growable<T>> all;
    for (shard& each : shards_) {
      for (growable<T>& chunk : each.chunks) all.push_back(std::move(chunk));
      each.chunks.clear();
    }
    return all;
  }

 private:
  static constexpr std::size_t shard_count = 16;
  // The host heap keeps a few long chunks for reuse. Their unused ends are never touched.
  static constexpr std::size_t longest_chunk = 1 << 19;

  struct shard {
    std::mutex mutex;
    growable<growable<T>> chunks;
    std::size_t room = 0;         // of the last chunk
    std::byte apart[cache_line];  // keeps two threads' shards out of one cache line
  };

  shard shards_[shard_count];
};

}  // namespace ferry::detail
