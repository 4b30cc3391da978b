// Device memory and small jobs for testing the CUDA driver below the array layer.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <ferry/backends/gpu/services.hpp>
#include <ferry/core/backend/queues.hpp>
#include <ferry/memory/blocks/page_lock.hpp>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

namespace cuda_test {

using ferry::cuda_backend;
using ferry::index_t;
using driver = ferry::detail::driver<cuda_backend>;

inline constexpr std::size_t staging_bytes = ferry::detail::gpu::staging::buffer_bytes;

template <class T>
class device_vector {
 public:
  device_vector(const cuda_backend& backend, std::size_t count)
      : owner_{backend},
        count_(count),
        data_(static_cast<T*>(owner_.allocate(bytes(), alignof(T)))) {}
  device_vector(const cuda_backend& backend, const std::vector<T>& values)
      : device_vector(backend, values.size()) {
    owner_.upload(data_, values.data(), bytes());
  }
  device_vector(const device_vector&) = delete;
  device_vector& operator=(const device_vector&) = delete;
  ~device_vector() { owner_.release(data_, bytes(), alignof(T)); }

  T* data() const { return data_; }
  std::size_t bytes() const { return count_ * sizeof(T); }

  std::vector<T> read() const { return read(owner_.backend); }
  std::vector<T> read(const cuda_backend& queue) const {
    std::vector<T> values(count_);
    driver{queue}.download(values.data(), data_, bytes());
    return values;
  }

 private:
  driver owner_;
  std::size_t count_;
  T* data_;
};

inline std::vector<int> counting(std::size_t count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

struct job {
  static std::string_view name() { return "test_job"; }
};

struct add_to : job {
  int* to;
  const int* from;
  __device__ void operator()(index_t i) const { to[i] += from[i]; }
};

struct fail_at : job {
  index_t bad;
  int* visited;
  __device__ void operator()(index_t i) const {
    FERRY_ASSERT(i != bad);
    visited[i] = 1;
  }
};

// Too large for a kernel parameter.
struct look_up : job {
  static constexpr int size = 10000;
  int* to;
  int table[size];
  __device__ void operator()(index_t i) const { to[i] = table[i]; }
};

// Writes each item's rank through the far end of its group's local memory.
struct through_local_memory : job {
  int* to;
  std::size_t bytes;
  template <class Group>
  __device__ void operator()(Group& group) const {
    int* const end = reinterpret_cast<int*>(group.local_memory() + bytes);
    group.for_each_item([&](auto item) { end[-1 - item.rank] = static_cast<int>(item.rank); });
    group.for_each_item([&](auto item) { to[item.global] = end[item.rank - group.size()]; });
  }
};

// The message of the Error that f throws.
template <class Error, class F>
std::string message_of(const F& f) {
  try {
    f();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

#define EXPECT_MENTIONS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

// Runs each test on every CUDA device, or skips it.
class on_each_device : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    if (driver::available().empty()) GTEST_SKIP() << "no CUDA device";
  }

  cuda_backend backend{GetParam()};
  driver device{backend};
};

inline auto each_device() {
  return testing::Range(0, std::max(1, static_cast<int>(driver::available().size())));
}

}  // namespace cuda_test
