// A line on the terminal that says what the tool is doing, once that takes a while.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <ostream>
#include <string>
#include <thread>

namespace ferry::contour::detail {

class progress_line {
 public:
  /// Draws on `terminal`, if there is one, every `period` until it is destroyed.
  explicit progress_line(std::ostream* terminal,
                         std::chrono::milliseconds period = std::chrono::milliseconds(400)) {
    if (terminal != nullptr) thread_ = std::thread([=, this] { draw(*terminal, period); });
  }
  progress_line(const progress_line&) = delete;
  progress_line& operator=(const progress_line&) = delete;

  ~progress_line() {
    show("");
    changed_.notify_one();
    if (thread_.joinable()) thread_.join();
  }

  void show(std::string activity) {
    const std::lock_guard lock(mutex_);
    activity_ = std::move(activity);
  }

 private:
  void draw(std::ostream& terminal, std::chrono::milliseconds period) {
    constexpr const char* erase = "\r\x1b[K";
    const auto start = std::chrono::steady_clock::now();
    std::unique_lock lock(mutex_);
    bool drawn = false;
    for (; !changed_.wait_for(lock, period, [&] { return activity_.empty(); }); drawn = true) {
      const auto seconds = (std::chrono::steady_clock::now() - start) / std::chrono::seconds(1);
      terminal << erase << activity_ << " (" << seconds << " s)" << std::flush;
    }
    if (drawn) terminal << erase << std::flush;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::string activity_ = "starting";
  std::thread thread_;
};

}  // namespace ferry::contour::detail
