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
    if (own.chunks.empty() || own.chunks.back().size() == chunk_length) {
      const std::size_t room = own.chunks.empty() ? 8 : chunk_length;
      own.chunks.push_back({}).reserve(room);
    }
    own.chunks.back().push_back(value);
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
  static constexpr std::size_t chunk_length = 1024;

  struct shard {
    std::mutex mutex;
    growable<growable<T>> chunks;
    std::byte apart[cache_line];  // keeps two threads' shards out of one cache line
  };

  shard shards_[shard_count];
};

}  // namespace ferry::detail
