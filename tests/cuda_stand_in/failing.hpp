// Fails each runtime call of a piece of work in turn.
#pragma once

#include <functional>
#include <set>
#include <stand_in.hpp>
#include <string>

#include "../backends/cuda/support.hpp"

namespace cuda_test {

inline bool gets_memory(const std::string& call) {
  for (const char* word : {"alloc", "Alloc", "Create", "HostRegister"}) {
    if (call.find(word) != std::string::npos) return true;
  }
  return false;
}

// Fails each runtime call of `work` in turn, and returns their names. The work either throws what
// the failure deserves or completes, and `settle` then finds the resources as they were.
inline std::set<std::string> fail_each_call(const std::function<void()>& work,
                                            const std::function<void(bool threw)>& settle) {
  std::set<std::string> failed;
  for (int successes = 0;; ++successes) {
    std::string message;
    bool lacked_memory = false;
    stand_in::fail_after(successes);
    try {
      work();
    } catch (const ferry::error& error) {
      message = error.what();
      lacked_memory = dynamic_cast<const ferry::out_of_memory*>(&error) != nullptr;
      EXPECT_EQ(dynamic_cast<const ferry::kernel_fault*>(&error), nullptr) << message;
    }
    const std::string call = stand_in::stop_failing();
    SCOPED_TRACE("call " + std::to_string(successes) + ", " + call);
    if (!message.empty()) {
      EXPECT_MENTIONS(message, "from " + call + ")");
      EXPECT_EQ(lacked_memory, gets_memory(call)) << message;
    }
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
    cudaSetDevice(0);
    settle(!message.empty());
    if (call.empty()) return failed;
    failed.insert(call);
  }
}

inline void expect_among(const std::set<std::string>& failed,
                         std::initializer_list<const char*> calls) {
  for (const char* call : calls) EXPECT_TRUE(failed.contains(call)) << call << " never failed";
}

// Leaves out the queues' spare blocks, which a lack of memory frees at any point of the work.
inline stand_in::resources resources_in_use() {
  for (const cuda_backend& each : driver::available()) ferry::release_cached_memory(each);
  return stand_in::live_resources();
}

// Checks that nothing leaks from one run of `work` to the next.
inline std::set<std::string> fail_each_call(const std::function<void()>& work) {
  work();
  const stand_in::resources before = resources_in_use();
  return fail_each_call(work, [&](bool) { EXPECT_TRUE(resources_in_use() == before); });
}

}  // namespace cuda_test
