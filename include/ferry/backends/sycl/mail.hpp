// The host's side of backends/sycl/mailbox.hpp: tells kernels where the mailbox is, and empties it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <ferry/backends/sycl/mailbox.hpp>
#include <ferry/core/types/errors.hpp>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <sycl/sycl.hpp>

namespace ferry::detail::on_sycl {

template <class T>
T decode(const char*& from) {
  T value;
  std::memcpy(static_cast<void*>(&value), from, sizeof(T));
  from += sizeof(T);
  return value;
}

// The formats hold only the conversions that backends/print_line.hpp writes.
inline void print_records(const std::string& records) {
  const char* from = records.c_str();
  const auto next_string = [&] {
    const char* const text = from;
    from += std::strlen(text) + 1;
    return text;
  };
  while (from < records.c_str() + records.size()) {
    for (std::string_view format = next_string(); !format.empty();) {
      const auto next_is = [&](std::string_view conversion) {
        if (!format.starts_with(conversion)) return false;
        format.remove_prefix(conversion.size());
        return true;
      };
      if (next_is("%s")) {
        std::fputs(next_string(), stdout);
      } else if (next_is("%c")) {
        std::putchar(decode<char>(from));
      } else if (next_is("%.7g")) {
        std::printf("%.7g", static_cast<double>(decode<float>(from)));
      } else if (next_is("%.15g")) {
        std::printf("%.15g", decode<double>(from));
      } else if (next_is("%p")) {
        std::printf("%p", decode<const void*>(from));
      } else if (next_is("%lld")) {
        std::printf("%lld", decode<long long>(from));
      } else if (next_is("%llu")) {
        std::printf("%llu", decode<unsigned long long>(from));
      } else {
        format.remove_prefix(1);
      }
    }
  }
  std::fflush(stdout);
}

class mail_collector {
 public:
  // This is a template so that its kernel is compiled only in files that launch one.
  template <class Mailbox = mailbox>
  void connect(sycl::queue& queue) {
    if (connected_) return;
    if (box_ == nullptr) box_ = sycl::aligned_alloc_device<mailbox>(64, 1, queue);
    if (box_ == nullptr) throw out_of_memory("cannot allocate a SYCL device's buffer for faults");
    if (raised_ == nullptr && queue.get_device().has(sycl::aspect::usm_host_allocations)) {
      raised_ = sycl::malloc_host<std::uint32_t>(1, queue);
    }
    reset(queue);
#if FERRY_DETAIL_SYCL_DEVICE_GLOBAL
    Mailbox* const box = box_;
    queue.single_task([box] { device_mailbox.get() = box; }).wait();
#endif
    connected_ = true;
  }

  mailbox_ref ref_for_next_launch() { return {box_, ++launches_}; }

  bool may_have_mail() const {
    return connected_ &&
           (raised_ == nullptr || *static_cast<volatile std::uint32_t*>(raised_) != 0);
  }

  // Prints the text and returns the fault. No kernel may be running.
  std::optional<std::string> collect(sycl::queue& queue) {
    mailbox::summary head{};
    queue.memcpy(&head, &box_->head, sizeof(head)).wait();
    if (head.faulted == 0 && head.text_bytes == 0 && head.lost_prints == 0) return std::nullopt;
    std::string records(head.text_bytes, '\0');
    if (!records.empty()) queue.memcpy(records.data(), box_->text, records.size()).wait();
    reset(queue);
    print_records(records);
    if (head.lost_prints > 0) {
      std::fprintf(stderr, "ferry: %u prints did not fit the device's buffer. Wait more often.\n",
                   head.lost_prints);
    }
    if (head.faulted == 0) return std::nullopt;
    return head.cause;
  }

 private:
  void reset(sycl::queue& queue) {
    if (raised_ != nullptr) *raised_ = 0;
    mailbox::summary head{};
    head.raised = raised_;
    queue.memset(box_->spare, 0, sizeof(mailbox::spare));
    queue.memcpy(&box_->head, &head, sizeof(head)).wait();
  }

  mailbox* box_ = nullptr;
  std::uint32_t* raised_ = nullptr;
  std::uint32_t launches_ = 0;
  bool connected_ = false;
};

}  // namespace ferry::detail::on_sycl
