// How a SYCL kernel leaves a fault or printed text for the host.
//
// SYCL 2020 gives a function inside a kernel no global variable to find such a place by. DPC++ has
// them as an extension, the only one that Ferry uses. AdaptiveCpp's `omp` targets run kernels as
// host code, which has thread-local ones. On its other targets any function can find the start of
// the group's local memory, so each kernel puts the mailbox's address there.
#pragma once

#include <ferry/core/compiler/macros.hpp>

#if FERRY_DETAIL_HAS_SYCL
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <sycl/sycl.hpp>
#include <type_traits>

#if defined(SYCL_EXT_ONEAPI_DEVICE_GLOBAL)
#define FERRY_DETAIL_SYCL_DEVICE_GLOBAL 1
#else
#define FERRY_DETAIL_SYCL_DEVICE_GLOBAL 0
#endif

namespace ferry::detail::on_sycl {

template <class T>
using atomic = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device>;

// Each device has one mailbox, in its own memory.
struct mailbox {
  static constexpr std::uint32_t longest_cause = 507;
  static constexpr std::uint32_t text_capacity = 1U << 20;

  struct summary {
    std::uint32_t* raised;  // null, or a host flag that spares a wait with no mail its copy
    std::uint32_t faulted;
    std::uint32_t failed_launch;  // ~N for the first launch N that saw `faulted`, or 0
    std::uint32_t text_bytes;
    std::uint32_t lost_prints;
    char cause[longest_cause + 1];  // the text of the first fault
  };

  summary head;
  // For each print, its printf format and then its arguments. Strings keep their final zero.
  char text[text_capacity];
  // After a fault, an item goes on with these zeros in place of an element that does not exist.
  alignas(64) std::byte spare[16384];
  alignas(16) std::byte spare_view[16];  // an empty view of `spare`
};

// find_mailbox finds the mailbox only during a call of `with_mailbox`. Each launch first calls
// reserve_mailbox_slot, which takes `mailbox_slot_bytes` of local memory.
#if FERRY_DETAIL_SYCL_DEVICE_GLOBAL
inline sycl::ext::oneapi::experimental::device_global<mailbox*> device_mailbox;

inline constexpr std::size_t mailbox_slot_bytes = 0;
inline void reserve_mailbox_slot(sycl::handler& /*commands*/) {}

inline mailbox* find_mailbox() { return device_mailbox.get(); }

template <class F>
void with_mailbox(mailbox* /*box*/, const F& item) {
  item();
}
#else
// This is a count, as the items of a group take turns on one thread, from barrier to barrier. That
// is also why a fault cannot throw: the others would wait for the item for ever.
inline thread_local int items_on_this_thread = 0;
inline thread_local mailbox* thread_mailbox = nullptr;

// The user's own kernels have other data in this place, or no local memory. The seal tells.
struct mailbox_slot {
  mailbox* box;
  std::uintptr_t seal;

  static mailbox_slot* of_this_group() {
    return sycl::detail::local_memory::get_ptr<mailbox_slot>(0);
  }
  static std::uintptr_t seal_for(const mailbox* box) {
    return reinterpret_cast<std::uintptr_t>(box) ^ 0x9e3779b97f4a7c15U;
  }
  static mailbox* read() {
    const mailbox_slot* const slot = of_this_group();
    return slot != nullptr && slot->seal == seal_for(slot->box) ? slot->box : nullptr;
  }
};

inline constexpr std::size_t mailbox_slot_bytes = sizeof(mailbox_slot);

// A command's first local accessor lies at the start, whether or not the kernel holds it.
inline void reserve_mailbox_slot(sycl::handler& commands) {
  (void)sycl::local_accessor<mailbox_slot>(1, commands);
}

inline mailbox* find_mailbox() {
  FERRY_DETAIL_ON_SYCL_DEVICE(return mailbox_slot::read();)
  FERRY_DETAIL_OFF_SYCL_DEVICE(if (items_on_this_thread > 0) return thread_mailbox;)
  return nullptr;
}

// All items of a group write the same slot with the same bytes, which spares them a barrier.
template <class F>
void with_mailbox(mailbox* box, const F& item) {
  FERRY_DETAIL_ON_SYCL_DEVICE(*mailbox_slot::of_this_group() = {box, mailbox_slot::seal_for(box)};)
  FERRY_DETAIL_OFF_SYCL_DEVICE(thread_mailbox = box; ++items_on_this_thread;)
  item();
  FERRY_DETAIL_OFF_SYCL_DEVICE(--items_on_this_thread;)
}
#endif

// Each kernel holds a mailbox_ref, and runs its item through it unless the launch follows a fault.
// The function that faults does not know its launch, so `run` records that when the item returns.
struct mailbox_ref {
  mailbox* box;
  std::uint32_t launch;

  bool follows_a_fault() const { return box->head.failed_launch > ~launch; }

  template <class F>
  void run(const F& item) const {
    with_mailbox(box, item);
    if (box->head.faulted != 0) atomic<std::uint32_t>(box->head.failed_launch).fetch_max(~launch);
  }
};

inline void raise_flag(const mailbox& box) {
  if (box.head.raised != nullptr) *static_cast<volatile std::uint32_t*>(box.head.raised) = 1;
}

inline void post_fault(const char* cause) {
  mailbox* const box = find_mailbox();
  if (box == nullptr) return;
  const atomic<std::uint32_t> faulted(box->head.faulted);
  if (faulted.load() != 0 || faulted.exchange(1) != 0) return;
  std::uint32_t length = 0;
  for (; length < mailbox::longest_cause && cause[length] != '\0'; ++length) {
    box->head.cause[length] = cause[length];
  }
  box->head.cause[length] = '\0';
  raise_flag(*box);
}

// Returns how many bytes the value takes, and writes them unless `to` is null.
template <class T>
std::uint32_t encode(char* to, T value) {
  if constexpr (std::is_same_v<T, const char*> || std::is_same_v<T, char*>) {
    const char* const text = value != nullptr ? value : "(null)";
    for (std::uint32_t length = 0;; ++length) {
      if (to != nullptr) to[length] = text[length];
      if (text[length] == '\0') return length + 1;
    }
  } else {
    if (to != nullptr) std::memcpy(to, &value, sizeof(T));
    return sizeof(T);
  }
}

// The host does the formatting, so that printing a float takes no double.
template <class... Part>
void post_print(Part... parts) {
  mailbox* const box = find_mailbox();
  if (box == nullptr) return;
  raise_flag(*box);
  const std::uint32_t bytes = (encode(nullptr, parts) + ...);
  const atomic<std::uint32_t> used(box->head.text_bytes);
  std::uint32_t start = used.load();
  do {
    if (bytes > mailbox::text_capacity - start) {
      atomic<std::uint32_t>(box->head.lost_prints).fetch_add(1U);
      return;
    }
  } while (!used.compare_exchange_strong(start, start + bytes));
  ((start += encode(box->text + start, parts)), ...);
}

}  // namespace ferry::detail::on_sycl
#endif
