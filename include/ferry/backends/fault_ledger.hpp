// Tracks which host threads must throw a kernel's fault, for one queue of a device.
#pragma once

#include <cstdint>
#include <ferry/core/host/thread_state.hpp>
#include <ferry/core/types/errors.hpp>
#include <string>
#include <utility>
#include <vector>

namespace ferry::detail {

// A device cannot tell which launch has failed, and it skips those that were queued behind. So a
// fault goes to every thread that has launches not yet waited for, and to whichever asks first. The
// device's mutex guards the ledger.
class fault_ledger {
 public:
  // The number of launches so far. A wait that starts now covers all of them.
  std::uint64_t launches() const { return launches_; }

  void note_launch() {
    const std::uint64_t thread = thread_number();
    std::erase_if(unfinished_, [thread](const launcher& each) { return each.thread == thread; });
    unfinished_.push_back({thread, ++launches_});
  }

  void note_finished(std::uint64_t launches) {
    std::erase_if(unfinished_, [launches](const launcher& each) { return each.last <= launches; });
  }

  bool has_unfinished() const { return !unfinished_.empty(); }

  // A cause that no one has seen yet stays, since later ones may be its consequences.
  void add_fault(std::string cause) {
    for (const launcher& each : unfinished_) uninformed_.push_back(each.thread);
    unfinished_.clear();
    if (!std::exchange(is_unseen_, true)) cause_ = std::move(cause);
  }

  // Throws a fault that the calling thread is owed or that no thread has seen yet.
  void throw_fault(std::string (*device_name)(int), int ordinal) {
    const bool is_owed = !uninformed_.empty() && std::erase(uninformed_, thread_number()) > 0;
    if (!std::exchange(is_unseen_, false) && !is_owed) return;
    throw kernel_fault("a kernel on " + device_name(ordinal) + ": " + cause_);
  }

  // A queue that is being destroyed hands on a fault that no thread has seen.
  void pass_fault_to(fault_ledger& successor) {
    if (is_unseen_) successor.add_fault(std::move(cause_));
  }

 private:
  struct launcher {
    std::uint64_t thread;
    std::uint64_t last;  // the number of the thread's latest launch
  };

  std::uint64_t launches_ = 0;
  std::vector<launcher> unfinished_;
  std::vector<std::uint64_t> uninformed_;
  std::string cause_;
  bool is_unseen_ = false;
};

// Gives a device's fault to each queue that may have caused it, or else to the one that found it.
template <class Queue>
void deliver_fault(const std::string& cause, const std::vector<Queue*>& queues, Queue& finder) {
  bool delivered = false;
  for (Queue* each : queues) {
    if (!each->ledger.has_unfinished()) continue;
    each->ledger.add_fault(cause);
    delivered = true;
  }
  if (!delivered) finder.ledger.add_fault(cause);
}

}  // namespace ferry::detail
