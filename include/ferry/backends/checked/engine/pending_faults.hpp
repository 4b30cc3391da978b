// The faults that have yet to be thrown. Each goes to the first thread that waits, and also to the
// thread that queued the failed work.
#pragma once

#include <cstdint>
#include <ferry/core/host/growable.hpp>
#include <ferry/core/host/thread_state.hpp>
#include <string>
#include <utility>

namespace ferry::detail::checked {

// Not thread-safe: the queue's lock guards it.
class pending_faults {
 public:
  // Only a thread's first fault is kept. Its later ones may be mere consequences.
  FERRY_DETAIL_RARE void add(std::uint64_t thread, std::string text) {
    if (text.empty()) return;
    entry* const earlier = find(thread);
    (earlier != nullptr ? *earlier : entries_.push_back({thread, std::move(text)})).thrown = false;
  }

  // True if the thread has yet to throw a fault, and so may launch nothing. The next thread to wait
  // then hears of that fault again, as it might count on the launch.
  bool stops_launch_of(std::uint64_t thread) {
    entry* const earlier = find(thread);
    if (earlier != nullptr) earlier->thrown = false;
    return earlier != nullptr;
  }

  // Returns the message that this thread must throw, or an empty string.
  FERRY_DETAIL_RARE std::string take() {
    std::string text = first_not_thrown();
    for (entry& each : entries_) each.thrown = true;
    if (entry* const own = find(thread_number())) {
      text = std::move(own->text);
      std::swap(*own, entries_.back());
      entries_.pop_back();
    }
    return text;
  }

  FERRY_DETAIL_RARE std::string first_not_thrown() const {
    for (const entry& each : entries_) {
      if (!each.thrown) return each.text;
    }
    return {};
  }

 private:
  struct entry {
    std::uint64_t thread;
    std::string text;
    bool thrown = false;  // true once another thread has thrown it
  };

  entry* find(std::uint64_t thread) const {
    for (entry& each : entries_) {
      if (each.thread == thread) return &each;
    }
    return nullptr;
  }

  growable<entry> entries_;
};

}  // namespace ferry::detail::checked
