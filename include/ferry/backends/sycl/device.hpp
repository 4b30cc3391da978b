// One SYCL device in one context: its queues, its memory, and the faults of its kernels.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <ferry/backends/sycl/devices.hpp>
#include <ferry/backends/sycl/mail.hpp>
#include <ferry/backends/sycl/pool.hpp>
#include <ferry/backends/sycl/queue.hpp>
#include <ferry/core/backend/backend.hpp>
#include <ferry/core/host/process.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace ferry::detail::on_sycl {

class device {
 public:
  device(int ordinal, const sycl::context& context, const sycl::device& native)
      : ordinal(ordinal),
        context(context),
        native(native),
        facts(native),
        main_queue(context, native),
        pool_(context, native, facts.largest_allocation) {}

  const int ordinal;
  const sycl::context context;
  const sycl::device native;
  const device_facts facts;
  counters totals;
  queue main_queue;

  void release_cached_memory() {
    const std::lock_guard lock(mutex_);
    trim();
  }

  void* allocate(std::size_t bytes, std::size_t alignment) {
    // Some runtimes give more than the limit that they state, so it only explains a failure.
    const auto refusal = [&] {
      std::string text = "cannot allocate " + std::to_string(bytes) + " bytes on " +
                         device_name(ordinal) + ", which has " + std::to_string(facts.memory);
      if (bytes <= facts.memory && pool::padded(bytes, alignment) > facts.largest_allocation) {
        text += " but allows " + std::to_string(facts.largest_allocation) +
                " in one allocation (max_mem_alloc_size). Split the data into smaller arrays.";
      }
      return out_of_memory(text);
    };
    if (bytes > facts.memory) throw refusal();
    const std::lock_guard lock(mutex_);
    void* data = pool_.take(bytes, alignment);
    if (data == nullptr) {
      trim();
      data = pool_.take(bytes, alignment);
    }
    if (data == nullptr) throw refusal();
    return data;
  }

  // With one queue, whatever uses the block next comes after the work that uses it now.
  void release(void* data, std::size_t bytes, std::size_t alignment) noexcept {
    try {
      const std::lock_guard lock(mutex_);
      std::vector<sycl::event> users;
      if (queues_.size() > 1) {
        for (queue* each : queues_) users.push_back(mark_end(each->native));
      }
      pool_.put(data, bytes, alignment, std::move(users));
      if (pool_.idle_bytes() > facts.memory / 8) trim();
    } catch (...) {
      return;  // the block may be in use, so it is leaked
    }
  }

  // A small upload is sent from a copy, so that the host need not wait for the work before it.
  void upload(queue& target, void* to, const void* from, std::size_t bytes) {
    constexpr std::size_t largest_copy = std::size_t{1} << 18;
    constexpr std::size_t most_in_copies = std::size_t{1} << 24;
    if (bytes <= largest_copy) {
      const std::lock_guard lock(mutex_);
      target.drop_sent_uploads();
      if (target.upload_bytes < most_in_copies) {
        const auto* const first = static_cast<const std::byte*>(from);
        auto& kept = target.uploads.emplace_back(queue::upload{{first, first + bytes}, {}});
        target.upload_bytes += bytes;
        kept.sent = target.native.memcpy(to, kept.bytes.data(), bytes);
        return;
      }
    }
    target.native.memcpy(to, from, bytes).wait();
  }

  // Submits under the lock, so that no kernel starts while the mailbox is being emptied.
  template <class Commands>
  void launch(queue& target, const Commands& commands) {
    const std::lock_guard lock(mutex_);
    mail_.connect(main_queue.native);
    target.ledger.throw_fault(device_name, ordinal);
    target.ledger.note_launch();
    const mailbox_ref mail = mail_.ref_for_next_launch();
    target.native.submit([&](sycl::handler& handler) {
      reserve_mailbox_slot(handler);
      commands(handler, mail);
    });
  }

  std::uint64_t launches_of(const queue& target) {
    const std::lock_guard lock(mutex_);
    return target.ledger.launches();
  }

  void wait(queue& target) {
    const std::uint64_t launches = launches_of(target);
    target.finish();
    report(target, launches);
  }

  // Prints and throws what kernels left, after a wait for the queue's first `launches` launches.
  void report(queue& target, std::uint64_t launches) {
    const std::lock_guard lock(mutex_);
    collect_mail(target);
    target.ledger.note_finished(launches);
    target.drop_sent_uploads();
    if (auto cause = target.fault->take()) target.ledger.add_fault(std::move(*cause));
    target.ledger.throw_fault(device_name, ordinal);
  }

  void order_after(queue& target, const sycl::event& earlier) {
    const std::lock_guard lock(mutex_);
    mark_end(target.native, {earlier});
  }

  // Returns an event after all that the queue holds, with a time if the device has a clock.
  // Profiling slows every command of a queue, so a separate queue takes the time.
  sycl::event mark_time(queue& target) {
    const std::lock_guard lock(mutex_);
    sycl::event reached = mark_end(target.native);
    if (!native.has(sycl::aspect::queue_profiling)) return reached;
    if (!clock_) {
      clock_.emplace(context, native, main_queue.handler(),
                     sycl::property_list{sycl::property::queue::enable_profiling{}});
    }
    const sycl::event timed = mark_end(*clock_, {reached});
    mark_end(target.native, {timed});
    return timed;
  }

  // The new queue starts after the work that `parent` holds now.
  std::shared_ptr<queue> add_queue(std::unique_ptr<queue> added, queue& parent) {
    std::shared_ptr<queue> shared(added.release(), [this](queue* last) { retire(last); });
    const std::lock_guard lock(mutex_);
    mark_end(shared->native, {mark_end(parent.native)});
    queues_.push_back(shared.get());
    return shared;
  }

  // Wraps the caller's sycl::queue, once. Returns null if it is the main queue.
  std::shared_ptr<queue> adopt_queue(const sycl::queue& given) {
    if (given == main_queue.native) return nullptr;
    const std::lock_guard adopting(adoption_mutex_);
    {
      const std::lock_guard lock(mutex_);
      for (queue* known : queues_) {
        if (known->native != given) continue;
        if (auto alive = known->weak_from_this().lock()) return alive;
      }
    }
    return add_queue(std::make_unique<queue>(given), main_queue);
  }

  // The runtime must not shut down under running kernels, and what they printed has to appear.
  void finish_at_exit() noexcept {
    try {
      const std::lock_guard lock(mutex_);
      finish_all();
      collect_mail(main_queue);
    } catch (...) {
      return;
    }
  }

 private:
  // SYCL 2020 has no marker, so the smallest command that needs no kernel stands in.
  sycl::event mark_end(sycl::queue& target, const std::vector<sycl::event>& after = {}) {
    if (marker_byte_ == nullptr) marker_byte_ = pool_.take(1, 1);
    if (marker_byte_ == nullptr) throw out_of_memory(device_name(ordinal) + " is full");
    return target.memset(marker_byte_, 0, 1, after);
  }

  // Avoids wait_and_throw, which runs the user's error handler, and that might call Ferry.
  void finish_all() {
    for (queue* each : queues_) each->native.wait();
  }

  void trim() {
    finish_all();
    pool_.free_idle();
  }

  void collect_mail(queue& finder) {
    if (!mail_.may_have_mail()) return;
    finish_all();
    if (const auto cause = mail_.collect(main_queue.native)) deliver_fault(*cause, queues_, finder);
  }

  // Later releases no longer wait for this queue, so its work has to finish now. A fault that no
  // one has seen passes to the main queue.
  void retire(queue* last) noexcept {
    const std::unique_ptr<queue> retired(last);
    last->finish();
    const std::lock_guard lock(mutex_);
    try {
      collect_mail(*last);
    } catch (...) {
      last->fault->offer(std::current_exception());
    }
    if (auto cause = last->fault->take()) main_queue.fault->offer(std::move(*cause));
    last->ledger.pass_fault_to(main_queue.ledger);
    std::erase(queues_, last);
  }

  std::mutex mutex_;
  std::mutex adoption_mutex_;
  pool pool_;
  mail_collector mail_;
  std::vector<queue*> queues_{&main_queue};
  std::optional<sycl::queue> clock_;
  void* marker_byte_ = nullptr;
};

// Devices are set up at their first use and never destroyed: the runtime may shut down before
// static objects that hold arrays.
class open_devices {
 public:
  // Returns the device in its default context, which a sycl::queue made from it alone has.
  static device& numbered(int ordinal) {
    const auto matches = [ordinal](const entry& each) {
      return each.numbered && each.state.ordinal == ordinal;
    };
    return find_or_add(matches, [ordinal] {
      return translating_errors(ordinal, [&] {
        const sycl::device& native = find_device(ordinal);
        return new entry{device(ordinal, sycl::queue(native).get_context(), native), true, nullptr};
      });
    });
  }

  // Memory belongs to a context, so a queue in another one counts as another device.
  static device& behind(const sycl::queue& given, int ordinal) {
    const sycl::context context = given.get_context();
    const sycl::device native = given.get_device();
    numbered(ordinal);
    const auto matches = [&](const entry& each) {
      return each.state.native == native && share_memory(each.state.context, context);
    };
    return find_or_add(matches,
                       [&] { return new entry{device(ordinal, context, native), false, nullptr}; });
  }

 private:
  struct entry {
    device state;
    bool numbered;
    entry* next;
  };

  struct list {
    static constexpr const char* process_name = "SYCL";
    std::atomic<entry*> newest{nullptr};
    std::mutex opening;
  };
  static std::atomic<entry*>& newest() { return process_wide<list>().newest; }

  template <class Matches>
  static entry* find(const Matches& matches) {
    entry* each = newest();
    while (each != nullptr && !matches(*each)) each = each->next;
    return each;
  }

  template <class Matches, class Make>
  static device& find_or_add(const Matches& matches, const Make& make) {
    entry* const known = find(matches);
    return known != nullptr ? known->state : add(matches, make);
  }

  // This is out of line to keep the look-up small, which every launch makes several times.
  template <class Matches, class Make>
  [[gnu::cold, gnu::noinline]] static device& add(Matches matches, Make make) {
    const std::lock_guard lock(process_wide<list>().opening);
    if (entry* known = find(matches)) return known->state;
    entry* const added = make();
    added->next = newest();
    newest() = added;
    std::atexit([] {
      for (entry* each = newest(); each != nullptr; each = each->next) each->state.finish_at_exit();
    });
    return added->state;
  }
};

struct active_queue {
  device& owner;
  queue& target;
};

}  // namespace ferry::detail::on_sycl
