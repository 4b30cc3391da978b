// Transfers between pageable host memory and a device, through two page-locked buffers: the host
// fills or empties one while the other is on the bus.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <ferry/backends/gpu/handles.hpp>
#include <ferry/core/host/threads.hpp>
#include <mutex>

namespace ferry::detail::FERRY_DETAIL_GPU {

// Serves one stream, whose device must be current.
class staging {
 public:
  static constexpr std::size_t buffer_bytes = std::size_t{4} << 20;

  explicit staging(stream_handle stream) : stream_(stream) {}

  // Small uploads share a buffer, so a struct of many arrays does not wait for a running kernel.
  void upload(std::byte* to, const std::byte* from, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    prepare();
    for (std::size_t done = 0; done < bytes;) {
      if (used_ >= buffer_bytes) switch_buffer();
      const std::size_t piece = std::min(bytes - done, buffer_bytes - used_);
      std::byte* const place = buffer(current_) + used_;
      copy_bytes(place, from + done, piece);
      used_ = round_up(used_ + piece, natural_alignment);
      copy_to_device(to + done, place, piece, stream_).check();
      done += piece;
    }
  }

  // `finish` waits for the stream and may throw; nothing is written to `to` before it returns.
  template <class Finish>
  void download(std::byte* to, const std::byte* from, std::size_t bytes, const Finish& finish) {
    const std::lock_guard lock(mutex_);
    prepare();
    const auto size_at = [&](std::size_t offset) { return std::min(bytes - offset, buffer_bytes); };
    // Uploads that still have to read the buffers are ahead of these copies in the stream.
    download_in_flight_ = true;
    copy_to_host(buffer(0), from, size_at(0), stream_).check();
    finish();
    std::size_t side = 0;
    for (std::size_t done = 0; done < bytes; done += buffer_bytes, side ^= 1) {
      if (const std::size_t next = done + buffer_bytes; next < bytes) {
        copy_to_host(buffer(side ^ 1), from + next, size_at(next), stream_).check();
        record(idle_[side ^ 1].get(), stream_).check();
      }
      if (done > 0) wait_for_event(idle_[side].get()).check();
      copy_bytes(to + done, buffer(side), size_at(done));
    }
    download_in_flight_ = false;
    used_ = 0;
  }

 private:
  std::byte* buffer(std::size_t side) const { return memory_.get() + side * buffer_bytes; }

  void prepare() {
    if (!memory_) {
      for (owned_event& event : idle_) event = new_event();
      memory_ = new_pinned(2 * buffer_bytes);
    }
    // A download that threw may have left a copy that has yet to write to a buffer.
    if (download_in_flight_) wait_for_stream(stream_).check();
    download_in_flight_ = false;
  }

  void switch_buffer() {
    record(idle_[current_].get(), stream_).check();
    wait_for_event(idle_[current_ ^ 1].get()).check();
    current_ ^= 1;
    used_ = 0;
  }

  stream_handle stream_;
  std::mutex mutex_;
  pinned_bytes memory_;
  std::array<owned_event, 2> idle_;  // each marks when the stream is done with that buffer
  std::size_t current_ = 0;
  std::size_t used_ = 0;
  bool download_in_flight_ = false;
};

}  // namespace ferry::detail::FERRY_DETAIL_GPU
