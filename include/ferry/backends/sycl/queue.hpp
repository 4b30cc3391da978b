// An in-order sycl::queue, with the errors that have come in for it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <ferry/backends/fault_ledger.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <sycl/sycl.hpp>
#include <utility>
#include <vector>

namespace ferry::detail::on_sycl {

inline bool is_complete(const sycl::event& event) {
  return event.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}

// Keeps the first of the runtime's asynchronous errors that no call has thrown yet.
class fault_slot {
 public:
  void offer(std::string cause) {
    const std::lock_guard lock(mutex_);
    if (!cause_) cause_ = std::move(cause);
  }

  void offer(const std::exception_ptr& failure) {
    try {
      std::rethrow_exception(failure);
    } catch (const std::exception& known) {
      offer(std::string(known.what()));
    } catch (...) {
      offer(std::string("an exception of unknown type"));
    }
  }

  std::optional<std::string> take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(cause_, std::nullopt);
  }

 private:
  std::mutex mutex_;
  std::optional<std::string> cause_;
};

struct queue : std::enable_shared_from_this<queue> {
  // Wraps the caller's queue, whose asynchronous errors go to its own handler first.
  explicit queue(sycl::queue given) : native(std::move(given)) {}

  queue(const sycl::context& context, const sycl::device& device)
      : native(context, device, handler(), sycl::property::queue::in_order{}) {}

  // The handler co-owns the slot, because the caller may keep a copy of the sycl::queue for longer.
  sycl::async_handler handler() const {
    return [slot = fault](const sycl::exception_list& failures) {
      for (const std::exception_ptr& failure : failures) slot->offer(failure);
    };
  }

  // Waits for the queue, and keeps any error as the queue's fault.
  void finish() {
    try {
      native.wait_and_throw();
    } catch (...) {
      fault->offer(std::current_exception());
    }
  }

  // Forgets the copies of host data that have been sent.
  void drop_sent_uploads() {
    for (; !uploads.empty() && is_complete(uploads.front().sent); uploads.pop_front()) {
      upload_bytes -= uploads.front().bytes.size();
    }
  }

  struct upload {
    std::vector<std::byte> bytes;
    sycl::event sent;
  };

  std::shared_ptr<fault_slot> fault = std::make_shared<fault_slot>();
  sycl::queue native;
  // The device's mutex guards the rest.
  fault_ledger ledger;
  std::deque<upload> uploads;
  std::size_t upload_bytes = 0;
};

}  // namespace ferry::detail::on_sycl
