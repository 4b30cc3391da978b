// When an imported GPU tensor goes back to its producer. The stand-in runs a stream's work only
// when something waits for it, so a wait that is missing always shows.
#include <backends/cuda/support.hpp>
#include <cstdint>
#include <ferry/interop/dlpack.hpp>
#include <ferry/launch/launch.hpp>
#include <optional>
#include <stand_in.hpp>

namespace cuda_test {

FERRY_KERNEL(write, index_t i, auto& numbers, bool sound) {
  numbers[i] = 7;
  FERRY_ASSERT(sound);
}

// A producer that notes how much work a second queue still holds when the deleter runs.
class imported_tensor : public testing::Test {
 protected:
  imported_tensor() {
    managed.dl_tensor = {memory.data(), {kDLCUDA, 0}, 1, {kDLInt, 32, 1}, &count, nullptr, 0};
    managed.manager_ctx = this;
    managed.deleter = [](DLManagedTensor* tensor) {
      auto& self = *static_cast<imported_tensor*>(tensor->manager_ctx);
      self.pending = stand_in::pending_work(self.stream);
    };
  }

  auto in_use_on_the_other_queue(bool sound = true) {
    auto numbers = ferry::from_dlpack<int>(backend, &managed);
    ferry::launch(other, write, count, numbers, sound);
    return numbers;
  }

  cuda_backend backend;
  std::int64_t count = 4;
  device_vector<int> memory{backend, 4};
  cuda_backend other = ferry::make_queue(backend);
  cudaStream_t stream = ferry::native_stream(other);
  DLManagedTensor managed{};
  std::optional<std::size_t> pending;
};

TEST_F(imported_tensor, goes_back_only_when_every_queue_has_finished) {
  auto numbers = in_use_on_the_other_queue();
  ASSERT_GT(stand_in::pending_work(stream), 0U);
  EXPECT_FALSE(pending);
  numbers = {};
  EXPECT_EQ(pending, 0U);
  EXPECT_EQ(memory.read(), std::vector<int>(4, 7));
}

TEST_F(imported_tensor, leaves_a_fault_to_the_next_wait) {
  in_use_on_the_other_queue(false);
  EXPECT_EQ(pending, 0U);
  EXPECT_THROW(ferry::synchronize(other), ferry::kernel_fault);
}

TEST_F(imported_tensor, still_waits_when_a_runtime_call_fails) {
  for (int successes = 0;; ++successes) {
    auto numbers = in_use_on_the_other_queue();
    pending.reset();
    stand_in::fail_after(successes);
    numbers = {};
    const std::string failed = stand_in::stop_failing();
    EXPECT_EQ(pending, 0U) << "after " << failed << " failed";
    if (failed.empty()) break;
  }
}

}  // namespace cuda_test
