// Launches that show how many threads run them.
#pragma once

#include <unistd.h>

#include <atomic>
#include <ferry/launch/launch.hpp>
#include <functional>

using item_function = std::function<void(ferry::index_t)>;

// These settings never keep a launch on the calling thread.
inline void on_threads(ferry::index_t items, const item_function& f) {
  ferry::launch(
      ferry::cpu_backend{}, [&f](ferry::index_t i) { f(i); },
      ferry::with_settings(items, {.group_size = 1, .dynamic = true}));
}

// Launches one item for each thread, and returns whether all of them ran at once.
inline bool all_threads_meet(const item_function& then = [](ferry::index_t /*i*/) {}) {
  const int threads = ferry::cpu_threads();
  std::atomic<int> arrived{0};
  std::atomic<bool> met{true};
  on_threads(threads, [&](ferry::index_t i) {
    ++arrived;
    for (int patience = 50'000; arrived < threads && patience > 0; --patience) usleep(200);
    if (arrived < threads) met = false;
    then(i);
  });
  return met;
}
